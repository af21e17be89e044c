// Tercel's C API. doc/embedding.md is the guide.
//
// Runtimes. A runtime has one heap and any number of contexts, each with its own global object. One thread
// uses a runtime at a time; only tercel_interrupt may be called from another.
//
// Values. A tercel_value is a small handle, passed by value, that keeps what it names alive. It works in
// every context of its runtime, and in no other runtime. One that you get inside a callback is released when
// the callback returns. Any other lasts until tercel_release, or until the runtime is destroyed. Numbers,
// booleans, null and undefined need no release. Releasing twice does nothing, and using a released value is a
// TypeError.
//
// Failure. A function that can fail returns a tercel_status, and writes its result only with TERCEL_OK. Pass
// NULL for a tercel_value result that you do not want.
//
// Text is UTF-8. Ill-formed bytes on the way in, and lone surrogates on the way out, become U+FFFD.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TERCEL_API __attribute__((visibility("default")))

typedef struct tercel_runtime tercel_runtime;
typedef struct tercel_context tercel_context;
// A script or module that belongs to no runtime; see servers.h.
typedef struct tercel_program tercel_program;
// These two are in diagnostics.h.
typedef struct tercel_sample_details tercel_sample_details;
typedef struct tercel_source_map tercel_source_map;

// Filled with zeros, it is undefined.
typedef struct tercel_value {
  uint64_t opaque;
} tercel_value;

typedef enum tercel_status {
  TERCEL_OK,
  // Something was thrown. tercel_take_exception gives it.
  TERCEL_EXCEPTION,
  // The rest are stops. No script can catch one, the context's pending jobs and timers are dropped, and the
  // runtime stays usable.
  TERCEL_INTERRUPTED,
  TERCEL_TIMEOUT,
  TERCEL_MEMORY_LIMIT,
} tercel_status;

// Text that the engine owns. It ends in a NUL, which `size` does not count, and may hold others. As a result,
// it lasts until the runtime next gives a tercel_text as a result.
typedef struct tercel_text {
  const char* data;
  size_t size;
} tercel_text;

// Frees the host's data. It runs exactly once: in a collection, or at the latest when the runtime is
// destroyed. Of the API it may call only tercel_release and tercel_context_release. It may be NULL.
typedef void (*tercel_finalizer)(void* data);

// Such as "0.1.0".
TERCEL_API const char* tercel_version(void);

// ---- Options and hooks

typedef enum tercel_tier {
  TERCEL_TIER_INTERPRETER,
  TERCEL_TIER_TEMPLATE,
  TERCEL_TIER_OPTIMIZING
} tercel_tier;

// Bits of tercel_options.trace.
enum {
  TERCEL_TRACE_TIER = 1,
  TERCEL_TRACE_EXIT = 2,
  TERCEL_TRACE_IC = 4,
  TERCEL_TRACE_MEMO = 8,
  TERCEL_TRACE_GC = 16,
  TERCEL_TRACE_ALL = 31,
};
// Bits of tercel_options.dump.
enum { TERCEL_DUMP_BYTECODE = 1, TERCEL_DUMP_IR = 2, TERCEL_DUMP_LLVM = 4, TERCEL_DUMP_ASM = 8 };
// Bits of tercel_options.stress, which force rare paths for testing.
enum {
  TERCEL_STRESS_GC = 1,
  TERCEL_STRESS_EXITS = 2,
  TERCEL_STRESS_FEEDBACK = 4,
  TERCEL_STRESS_EFFECTS = 8,
  TERCEL_STRESS_QUICK = 16
};

// A place in a script. Lines and columns count from 1; line 0 means a builtin, or no place at all.
typedef struct tercel_location {
  const char* function;
  const char* file;
  uint32_t line;
  uint32_t column;
} tercel_location;

// A detail of a trace event: `text`, or `number` if that is NULL.
typedef struct tercel_trace_field {
  const char* name;
  const char* text;
  int64_t number;
} tercel_trace_field;

// One decision of the engine, timed from the creation of the runtime.
typedef struct tercel_trace_event {
  const char* event;
  uint64_t time_us;
  tercel_location location;
  const tercel_trace_field* fields;
  size_t field_count;
} tercel_trace_event;

// The stack of a running script, for a profiler.
typedef struct tercel_sample {
  // Innermost first, inlined calls included. Each is the place where its function starts.
  const tercel_location* frames;
  size_t frame_count;
  // The tier that runs the innermost.
  tercel_tier tier;
  const tercel_sample_details* details;
} tercel_sample;

// How a module's source is read. An import chooses with its `type` attribute.
typedef enum tercel_module_type { TERCEL_MODULE_JAVASCRIPT, TERCEL_MODULE_JSON } tercel_module_type;

// A script's wish for a module.
typedef struct tercel_import {
  // For tercel_resolve_import or tercel_reject_import. Retain it to answer after the hook has returned.
  tercel_value request;
  tercel_text specifier;
  // The name of the script or module that asks; empty if there is none.
  const char* referrer;
  tercel_module_type type;
} tercel_import;

// Which method of `console` wrote a line. `assert` and `trace` count as errors, and the rest as `log`.
typedef enum tercel_log_level {
  TERCEL_LOG_DEBUG,
  TERCEL_LOG_INFO,
  TERCEL_LOG_WARNING,
  TERCEL_LOG_ERROR,
} tercel_log_level;

// Start from tercel_options_init. Every hook may be NULL, and what its pointer arguments refer to lasts
// until it returns.
typedef struct tercel_options {
  // sizeof(tercel_options) as the host was compiled, which lets later versions add members.
  size_t size;

  // The most bytes that the heap, buffers and compiled code may take together; 0 for no limit.
  size_t memory_limit;
  // The bytes of stack for script calls, which set the recursion limit. Kept between 16 KiB and 1 GiB.
  size_t stack_size;

  tercel_tier max_tier;
  // Compiles early and on the calling thread, so that runs repeat exactly.
  bool eager;
  // Remembers the results of pure recursive functions.
  bool memoize;
  // Lets scripts compile text, with `eval` and the Function constructors.
  bool allow_eval;
  // Lets the optimizing tier compile on a background thread, and another help the collector.
  bool use_threads;
  uint32_t stress;
  uint32_t trace;
  uint32_t dump;
  // Dumps only functions of this name; NULL for all.
  const char* dump_only;

  // The first argument of every hook.
  void* hook_data;
  // These three may not call the API.
  void (*on_trace)(void* data, const tercel_trace_event* event);
  void (*on_dump)(void* data, const char* text, size_t size);
  // Receives what `console` writes, without a final newline.
  void (*on_log)(void* data, tercel_log_level level, const char* text, size_t size);
  // Answers an import, now or later. TERCEL_EXCEPTION rejects it. Without this hook, a specifier must be the
  // name of a module that the context knows.
  tercel_status (*on_import)(void* data, tercel_context* context, const tercel_import* import);
  // Fills a module's `import.meta` when it is first read.
  void (*on_import_meta)(void* data, tercel_context* context, tercel_value meta, const char* module_name);
  // Called once for each promise that is rejected and has no handler when the jobs have drained.
  void (*on_unhandled_rejection)(void* data, tercel_context* context, tercel_value promise,
                                 tercel_value reason);
  // Answers tercel_request_sample with up to `sample_depth` frames, and may not call the API. Setting it
  // slows calls a little.
  void (*on_sample)(void* data, const tercel_sample* sample);
  size_t sample_depth;

  // The default locale, such as "de-CH", and time zone, such as "Europe/Zurich", of Date, Intl and Temporal.
  // NULL means that of the process's environment.
  const char* locale;
  const char* time_zone;

  // Is shown each script, module or function that the host gives as text, before it is used. For a cache of
  // compiled code, it may load the program, and retain it to save it later. It may call nothing else.
  void (*on_program)(void* data, tercel_program* program);

  // Gives a script's source map, or NULL. It is asked once, when a place in the script is first shown in a
  // stack, an event or a sample. `url` is from the script's `//# sourceMappingURL=` comment, and is empty
  // without one. The engine releases the map. Of the API, the hook may call only the functions of source
  // maps.
  tercel_source_map* (*on_source_map)(void* data, const char* script_name, const char* url);

  // How long the collector should stop a script at a time; 1 by default. With 0 it does each collection in
  // one pause.
  double pause_target_ms;
} tercel_options;

// Sets the defaults: `tercel_options_init(&options, sizeof options)`.
TERCEL_API void tercel_options_init(tercel_options* options, size_t size);

// ---- Runtimes and contexts

// `options` may be NULL. Returns NULL if no address space can be reserved, or if the locale or the time zone
// is not valid; `errno` is then ENOMEM or EINVAL.
TERCEL_API tercel_runtime* tercel_runtime_create(const tercel_options* options);
// Frees the runtime with all its contexts and values. Not from one of its own callbacks.
TERCEL_API void tercel_runtime_destroy(tercel_runtime* runtime);
// The `hook_data` of its options.
TERCEL_API void* tercel_runtime_data(tercel_runtime* runtime);

// A global object with the standard builtins and nothing else.
TERCEL_API tercel_context* tercel_context_create(tercel_runtime* runtime);
// Lets you use a context until one more release, such as one that a callback was given. Returns it.
TERCEL_API tercel_context* tercel_context_retain(tercel_context* context);
// Ends your use of the pointer. The last release drops the context's jobs and timers, and it is collected
// once no value refers to it.
TERCEL_API void tercel_context_release(tercel_context* context);
// Drops its jobs and timers, interrupts it if it is running, and releases every handle that was made through
// it. From then on, what can fail with it is a TypeError. You still release the context itself.
TERCEL_API void tercel_context_close(tercel_context* context);
TERCEL_API tercel_runtime* tercel_context_runtime(tercel_context* context);
TERCEL_API tercel_value tercel_global(tercel_context* context);

// Stops the running script, or else the next one to run, with TERCEL_INTERRUPTED. Any thread or signal
// handler may call it.
TERCEL_API void tercel_interrupt(tercel_runtime* runtime);
// Takes back an interrupt that has not stopped a script yet, such as one that came too late.
TERCEL_API void tercel_withdraw_interrupt(tercel_runtime* runtime);
// Does the same once, with TERCEL_TIMEOUT, after this much time. It replaces an earlier timeout; 0 cancels.
// The first timeout of a process starts one sleeping thread. Returns false if that cannot be started.
TERCEL_API bool tercel_set_timeout(tercel_runtime* runtime, double milliseconds);
// The same beside any other timeouts; the first to run out counts. It gives an id, or 0 for false. One that a
// callback adds and removes stops only the calls in between.
TERCEL_API uint64_t tercel_add_timeout(tercel_runtime* runtime, double milliseconds);
TERCEL_API void tercel_remove_timeout(tercel_runtime* runtime, uint64_t timeout);
// Asks for a call of `on_sample`, which comes before the running function next calls, returns or changes
// tier. So the time since the last sample belongs to that function. Any thread or signal handler may call it.
TERCEL_API void tercel_request_sample(tercel_runtime* runtime);
// Collects all garbage now.
TERCEL_API void tercel_collect_garbage(tercel_runtime* runtime);
// Lets the collector work for up to this long, in time that the host has to spare. True if it has nothing
// left to do; calls that follow each other come to that, and give free memory back to the system.
TERCEL_API bool tercel_collect_for(tercel_runtime* runtime, double milliseconds);
// The bytes that count against the memory limit, with garbage that has not been collected yet.
TERCEL_API size_t tercel_memory_used(tercel_runtime* runtime);
// For memory that the host takes on a script's behalf: TERCEL_MEMORY_LIMIT unless this many more bytes would
// fit.
TERCEL_API tercel_status tercel_require_memory(tercel_context* context, size_t size);

// Gives the bounds of a fiber's or a coroutine's stack. On a stack that is neither that nor a thread's own,
// running a script is a RangeError. A callback may wait while other stacks or threads use the runtime, and
// those that wait may go on in any order.
TERCEL_API void tercel_add_stack(tercel_runtime* runtime, void* start, size_t size);
// Call it before you free the stack. Calls that wait there are given up, and must not be resumed.
TERCEL_API void tercel_remove_stack(tercel_runtime* runtime, void* start);

// ---- Values

typedef enum tercel_kind {
  TERCEL_KIND_UNDEFINED,
  TERCEL_KIND_NULL,
  TERCEL_KIND_BOOLEAN,
  TERCEL_KIND_NUMBER,
  TERCEL_KIND_BIGINT,
  TERCEL_KIND_STRING,
  TERCEL_KIND_SYMBOL,
  // Compiled code, or an import request. Scripts cannot be given one.
  TERCEL_KIND_INTERNAL,
  TERCEL_KIND_RELEASED,
  // From here on they are objects. Later versions may add kinds at the end.
  TERCEL_KIND_OBJECT,
  TERCEL_KIND_ARRAY,
  TERCEL_KIND_FUNCTION,
  TERCEL_KIND_ERROR,
  TERCEL_KIND_PROMISE,
  // A buffer, a typed array or a DataView.
  TERCEL_KIND_BYTES,
} tercel_kind;

TERCEL_API tercel_kind tercel_kind_of(tercel_context* context, tercel_value value);
// A second handle for the value, which outlives any callback and lasts until it is released.
TERCEL_API tercel_value tercel_retain(tercel_context* context, tercel_value value);
// A second handle that lasts as a new value's would: inside a callback, until that returns.
TERCEL_API tercel_value tercel_copy_handle(tercel_context* context, tercel_value value);
TERCEL_API void tercel_release(tercel_context* context, tercel_value value);
// `Object.is(left, right)`
TERCEL_API bool tercel_same_value(tercel_context* context, tercel_value left, tercel_value right);

TERCEL_API tercel_value tercel_undefined(void);
TERCEL_API tercel_value tercel_null(void);
TERCEL_API tercel_value tercel_boolean(bool value);
TERCEL_API tercel_value tercel_number(double value);
TERCEL_API tercel_value tercel_new_bigint(tercel_context* context, int64_t value);
TERCEL_API tercel_status tercel_new_string(tercel_context* context, const char* text, size_t size,
                                           tercel_value* result);
TERCEL_API tercel_value tercel_new_object(tercel_context* context);
TERCEL_API tercel_status tercel_new_array(tercel_context* context, const tercel_value* items, size_t count,
                                          tercel_value* result);

// Converts as `if` does.
TERCEL_API bool tercel_to_boolean(tercel_context* context, tercel_value value);
// Converts as unary `+` does.
TERCEL_API tercel_status tercel_to_number(tercel_context* context, tercel_value value, double* result);
// Converts as `String(value)` does.
TERCEL_API tercel_status tercel_to_text(tercel_context* context, tercel_value value, tercel_text* result);

// `JSON.parse` and `JSON.stringify`, whatever scripts have done to those. A value that has no JSON, such as
// undefined, is a TypeError.
TERCEL_API tercel_status tercel_from_json(tercel_context* context, const char* text, size_t size,
                                          tercel_value* result);
TERCEL_API tercel_status tercel_to_json(tercel_context* context, tercel_value value, tercel_text* result);

// ---- Properties. A `key` is any value, converted as in `object[key]`.

// `object[name]`
TERCEL_API tercel_status tercel_get(tercel_context* context, tercel_value object, const char* name,
                                    tercel_value* result);
TERCEL_API tercel_status tercel_get_at(tercel_context* context, tercel_value object, tercel_value key,
                                       tercel_value* result);
// `object[name] = value`, in strict mode.
TERCEL_API tercel_status tercel_set(tercel_context* context, tercel_value object, const char* name,
                                    tercel_value value);
TERCEL_API tercel_status tercel_set_at(tercel_context* context, tercel_value object, tercel_value key,
                                       tercel_value value);
// Makes an own property, as `{[key]: value}` does. No setter runs, so any key is safe, even "__proto__".
TERCEL_API tercel_status tercel_put_at(tercel_context* context, tercel_value object, tercel_value key,
                                       tercel_value value);
// These make properties like those of builtins: configurable, but not enumerable. The getter or the setter
// may be undefined.
TERCEL_API tercel_status tercel_define(tercel_context* context, tercel_value object, const char* name,
                                       tercel_value value);
TERCEL_API tercel_status tercel_define_accessor(tercel_context* context, tercel_value object,
                                                const char* name, tercel_value getter, tercel_value setter);
// `Object.keys(object)`
TERCEL_API tercel_status tercel_keys(tercel_context* context, tercel_value object, tercel_value* result);

// ---- Bytes

typedef struct tercel_bytes {
  uint8_t* data;
  size_t size;
  // Whether it is a SharedArrayBuffer's memory, which other threads may change.
  bool is_shared;
} tercel_bytes;

// A Uint8Array with a copy of the bytes, or of zeros if `data` is NULL.
TERCEL_API tercel_status tercel_new_bytes(tercel_context* context, const void* data, size_t size,
                                          tercel_value* result);
// A Uint8Array over the host's memory, which is aligned to 8 bytes and does not count against the limit.
// Runtimes that wrap the same shared bytes can use Atomics on them. `finalize(owner)` runs when the memory is
// no longer used, and at once if this fails.
TERCEL_API tercel_status tercel_wrap_bytes(tercel_context* context, const tercel_bytes* bytes,
                                           tercel_finalizer finalize, void* owner, tercel_value* result);
// The memory of a TERCEL_KIND_BYTES, without a copy. It stays in place while you hold the value, unless a
// script or tercel_detach_bytes detaches or shrinks the buffer.
TERCEL_API tercel_status tercel_get_bytes(tercel_context* context, tercel_value value, tercel_bytes* result);
// Takes the memory away from the buffer and all its views, which become empty. A shared one is a TypeError.
TERCEL_API tercel_status tercel_detach_bytes(tercel_context* context, tercel_value value);

// ---- Functions and host objects

// What a host function was called with.
typedef struct tercel_call_info {
  void* data;
  // `this`. A constructor gets instead the prototype for its new object, which may be that of a subclass.
  tercel_value receiver;
  // Reads undefined from `count` up to the function's `length`.
  const tercel_value* arguments;
  size_t count;
} tercel_call_info;

// `*result` starts as undefined. To throw, return what tercel_throw or a failed call returned. Neither a C++
// exception nor a longjmp may leave it.
typedef tercel_status (*tercel_function)(tercel_context* context, const tercel_call_info* call,
                                         tercel_value* result);

// A function for scripts to call.
TERCEL_API tercel_value tercel_new_function(tercel_context* context, const char* name, uint16_t length,
                                            tercel_function function, void* data, tercel_finalizer finalize);
// The same for a function of `length` numbers that gives a number, which optimized code calls directly. Any
// other argument is a TypeError that names it. Release the handles that you make in it.
typedef tercel_status (*tercel_numeric_function)(tercel_context* context, void* data, const double* arguments,
                                                 double* result);
TERCEL_API tercel_value tercel_new_numeric_function(tercel_context* context, const char* name,
                                                    uint16_t length, tercel_numeric_function function,
                                                    void* data, tercel_finalizer finalize);
// A class, with an empty `prototype`. Scripts must call it with `new`, and `function` must give an object.
// It becomes the context's class for host objects of this `type`.
TERCEL_API tercel_value tercel_new_constructor(tercel_context* context, const char* name, uint16_t length,
                                               const void* type, tercel_function function, void* data,
                                               tercel_finalizer finalize);
TERCEL_API tercel_status tercel_call(tercel_context* context, tercel_value function, tercel_value receiver,
                                     const tercel_value* arguments, size_t count, tercel_value* result);
// `new constructor(...arguments)`
TERCEL_API tercel_status tercel_construct(tercel_context* context, tercel_value constructor,
                                          const tercel_value* arguments, size_t count, tercel_value* result);

// An object that holds the host's `data`. `type` is any address that stands for its type, and `size` bytes
// count against the memory limit while it lives. Unless `prototype` is an object, it is that of the
// context's class for the type, or else Object.prototype.
TERCEL_API tercel_value tercel_new_host_object(tercel_context* context, tercel_value prototype,
                                               const void* type, void* data, size_t size,
                                               tercel_finalizer finalize);
// NULL unless the value is a host object of this type.
TERCEL_API void* tercel_host_data(tercel_context* context, tercel_value value, const void* type);
// The standard's [[IsHTMLDDA]] object, as for `document.all`: a function that gives null, and that `typeof`,
// `if` and `==` take for undefined. Making one slows those operators in the whole runtime.
TERCEL_API tercel_value tercel_new_html_dda(tercel_context* context);

// ---- Errors

typedef enum tercel_error_type {
  TERCEL_PLAIN_ERROR,
  TERCEL_TYPE_ERROR,
  TERCEL_RANGE_ERROR,
  TERCEL_SYNTAX_ERROR,
} tercel_error_type;

// Something thrown, as data.
typedef struct tercel_error {
  // Empty unless it is an Error object.
  const char* name;
  // For anything but an Error object, a short description of the value.
  tercel_text message;
  // Where the error was made, innermost call first. For a syntax error, the first is the faulty token.
  const tercel_location* frames;
  size_t frame_count;
} tercel_error;

TERCEL_API tercel_value tercel_new_error(tercel_context* context, tercel_error_type type,
                                         const char* message);
// These two return TERCEL_EXCEPTION, for a callback to return in turn.
TERCEL_API tercel_status tercel_throw(tercel_context* context, tercel_value value);
TERCEL_API tercel_status tercel_throw_error(tercel_context* context, tercel_error_type type,
                                            const char* message);
// The value behind the last TERCEL_EXCEPTION, which the runtime then forgets.
TERCEL_API tercel_value tercel_take_exception(tercel_context* context);
// Runs no script. The result lasts until the runtime's next call of this function.
TERCEL_API const tercel_error* tercel_describe_error(tercel_context* context, tercel_value value);

// ---- Scripts and modules

// Runs a classic script, and gives its completion value. `name` is the file in stacks, and the referrer of
// its imports.
TERCEL_API tercel_status tercel_eval(tercel_context* context, const char* source, size_t size,
                                     const char* name, tercel_value* result);

// Checks a classic script's syntax and runs nothing. `source` is a string. The script runs in the context
// that compiled it.
TERCEL_API tercel_status tercel_compile_script(tercel_context* context, tercel_value source, const char* name,
                                               tercel_value* script);
TERCEL_API tercel_status tercel_run_script(tercel_context* context, tercel_value script,
                                           tercel_value* result);
// A function with this body, as for a CommonJS module. `parameters` is such as "exports, require". If `scope`
// is an object, the function also sees its present properties as variables.
TERCEL_API tercel_status tercel_compile_function(tercel_context* context, tercel_value body, const char* name,
                                                 const char* parameters, tercel_value scope,
                                                 tercel_value* function);

// Checks a module's syntax and runs nothing. The context then knows it by its name and type.
TERCEL_API tercel_status tercel_compile_module(tercel_context* context, tercel_value source, const char* name,
                                               tercel_module_type type, tercel_value* module);
// The same for a module whose exports are the present properties of an object.
TERCEL_API tercel_status tercel_new_module(tercel_context* context, const char* name, tercel_value exports,
                                           tercel_value* module);
// The same for a module whose exports are not known until it runs. In its turn among the imports it calls
// `run`, and exports the properties of the result. An import that it then lacks is undefined if it is
// lenient, and otherwise a SyntaxError.
TERCEL_API tercel_status tercel_new_open_module(tercel_context* context, const char* name, tercel_value run,
                                                bool is_lenient, tercel_value* module);
// The context no longer knows a module of this name, of any type. Its importers keep it.
TERCEL_API void tercel_forget_module(tercel_context* context, const char* name);
// False if the context knows no such module. If one that replaced another has failed, this gives the other.
TERCEL_API bool tercel_find_module(tercel_context* context, const char* name, tercel_module_type type,
                                   tercel_value* module);
// Starts to load, link and evaluate a module; jobs carry it on. The promise settles with the outcome, and is
// never reported as an unhandled rejection.
TERCEL_API tercel_status tercel_run_module(tercel_context* context, tercel_value module,
                                           tercel_value* promise);
// Runs a module to its end with no jobs, also inside a callback, and gives its namespace. It throws if an
// import is answered late, or if a module that is needed has a top-level `await` or is running.
TERCEL_API tercel_status tercel_require_module(tercel_context* context, tercel_value module,
                                               tercel_value* exports);
// The namespace of a module that has been run.
TERCEL_API tercel_status tercel_module_exports(tercel_context* context, tercel_value module,
                                               tercel_value* result);

// Answer an import, once. Loading goes on in a job.
TERCEL_API tercel_status tercel_resolve_import(tercel_context* context, tercel_value request,
                                               tercel_value module);
TERCEL_API tercel_status tercel_reject_import(tercel_context* context, tercel_value request,
                                              tercel_value error);

// ---- Promises, jobs and tasks. The host owns the event loop. Jobs, tasks and their errors belong to
// the context that the host had called into when they were made.

typedef enum tercel_promise_state { TERCEL_PENDING, TERCEL_FULFILLED, TERCEL_REJECTED } tercel_promise_state;

// A pending promise. Only the first resolution or rejection has an effect.
TERCEL_API tercel_value tercel_new_promise(tercel_context* context);
TERCEL_API tercel_status tercel_resolve_promise(tercel_context* context, tercel_value promise,
                                                tercel_value value);
TERCEL_API tercel_status tercel_reject_promise(tercel_context* context, tercel_value promise,
                                               tercel_value reason);
// `result` receives the value or the reason, or undefined while the promise is pending.
TERCEL_API tercel_status tercel_get_promise_state(tercel_context* context, tercel_value promise,
                                                  tercel_promise_state* state, tercel_value* result);
// As `await`: runs jobs and tasks until the value has settled, and gives or throws its result. It throws an
// Error if they run out first. Like the two functions that run jobs, it refuses to run inside a callback.
TERCEL_API tercel_status tercel_await(tercel_context* context, tercel_value value, tercel_value* result);

// Runs its jobs until none is left, then reports unhandled rejections. A job that throws leaves the rest
// queued.
TERCEL_API tercel_status tercel_run_jobs(tercel_context* context);

// A task is a timer, or the end of an `Atomics.waitAsync`. This gives the milliseconds until the next is due:
// infinity if only another thread can bring one, and a negative number if none is pending, or only those of
// `AbortSignal.timeout`.
TERCEL_API double tercel_time_to_next_task(tercel_runtime* runtime);
// The context of that task; NULL if none is pending. It is not retained.
TERCEL_API tercel_context* tercel_next_task_context(tercel_runtime* runtime);
// Runs the context's next task if it is due, and then its jobs. If none is due it does that for another
// context, which then keeps the first error for its own next run of jobs.
TERCEL_API tercel_status tercel_run_task(tercel_context* context);
// Sleeps for this long, which may be infinite, or until an `Atomics.waitAsync` ends or the runtime is
// stopped.
TERCEL_API tercel_status tercel_wait(tercel_context* context, double milliseconds);

// ---- The optional library, and help for consoles

// Bits for tercel_install_library.
enum {
  // `console`, which writes to tercel_options.on_log.
  TERCEL_LIBRARY_CONSOLE = 1,
  // setTimeout, setInterval, clearTimeout, clearInterval, queueMicrotask and performance.now.
  TERCEL_LIBRARY_TIMERS = 2,
  // TextEncoder, TextDecoder, atob and btoa.
  TERCEL_LIBRARY_TEXT = 4,
  // structuredClone.
  TERCEL_LIBRARY_CLONE = 8,
  // The four above.
  TERCEL_LIBRARY_ALL = 15,
  // URL and URLSearchParams.
  TERCEL_LIBRARY_URL = 16,
  // crypto.getRandomValues and crypto.randomUUID, with DOMException.
  TERCEL_LIBRARY_CRYPTO = 32,
  // Event, CustomEvent, EventTarget, AbortController and AbortSignal, with DOMException.
  TERCEL_LIBRARY_EVENTS = 64,
  // MessageChannel, MessagePort and MessageEvent, with DOMException.
  TERCEL_LIBRARY_MESSAGES = 128,
  // setImmediate and clearImmediate.
  TERCEL_LIBRARY_IMMEDIATE = 256,
  // `self`, which is the global object.
  TERCEL_LIBRARY_SELF = 512,
  // The six above.
  TERCEL_LIBRARY_WEB = 1008,
  // Not a part: makes `console` colour values for a terminal, at the levels below a warning.
  TERCEL_LIBRARY_COLOR = 0x10000,
};

TERCEL_API tercel_status tercel_install_library(tercel_context* context, uint32_t parts);
// A value written out for a person to read, as Node.js does it.
TERCEL_API tercel_status tercel_inspect(tercel_context* context, tercel_value value, bool color,
                                        tercel_text* result);

// Runs what was typed at a prompt, as a script whose declarations may be made again. A context's first input
// is named "[input 1]", and so on. It may have `import` declarations and use `await`; then this waits as
// tercel_await does.
TERCEL_API tercel_status tercel_eval_input(tercel_context* context, const char* source, size_t size,
                                           tercel_value* result);
// Whether such input fails to parse only because it ends too early.
TERCEL_API bool tercel_is_input_incomplete(tercel_context* context, const char* source, size_t size);
// An array of the names that top-level `let`, `const` and `class` have declared, which the global object
// lacks.
TERCEL_API tercel_status tercel_lexical_names(tercel_context* context, tercel_value* result);

#ifdef __cplusplus
}
#endif

#include "tercel/bindings.h"
#include "tercel/classes.h"
#include "tercel/diagnostics.h"
#include "tercel/servers.h"
