// Tercel's C API.
//
// Runtimes. A runtime has one heap and any number of contexts, each with its own global object. One thread
// uses a runtime at a time; only tercel_interrupt may be called from another.
//
// Values. A tercel_value is a small handle, passed by value, that keeps what it names alive. One that you
// are given inside a callback is released when the callback returns. Any other lasts until tercel_release,
// or until the runtime is destroyed. Numbers, booleans, null and undefined need no release. Releasing twice
// does nothing, and using a released value is a TypeError.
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

// Filled with zeros, it is undefined.
typedef struct tercel_value {
  uint64_t opaque;
} tercel_value;

typedef enum tercel_status {
  TERCEL_OK,
  // Something was thrown. tercel_take_exception gives it.
  TERCEL_EXCEPTION,
  // The rest are stops. No script can catch one, pending jobs are dropped, and the runtime stays usable.
  TERCEL_INTERRUPTED,
  TERCEL_TIMEOUT,
  TERCEL_MEMORY_LIMIT,
} tercel_status;

// Text that the engine owns. It ends in a NUL, which `size` does not count, and may hold others.
typedef struct tercel_text {
  const char* data;
  size_t size;
} tercel_text;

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
enum { TERCEL_STRESS_GC = 1, TERCEL_STRESS_EXITS = 2 };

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
  // Compiles at once and on the calling thread, so that runs repeat exactly.
  bool eager;
  // Remembers the results of pure recursive functions.
  bool memoize;
  // Lets scripts compile text, with `eval` and the Function constructors.
  bool allow_eval;
  // Lets the optimizing tier compile on a background thread.
  bool use_threads;
  uint32_t stress;
  uint32_t trace;
  uint32_t dump;
  // Dumps only functions of this name; NULL for all.
  const char* dump_only;

  // The first argument of every hook.
  void* hook_data;
  // These two may not call the API.
  void (*on_trace)(void* data, const tercel_trace_event* event);
  void (*on_dump)(void* data, const char* text, size_t size);
  // Answers an import, now or later. TERCEL_EXCEPTION rejects it. Without this hook every import fails.
  tercel_status (*on_import)(void* data, tercel_context* context, const tercel_import* import);
  // Fills a module's `import.meta` when it is first read.
  void (*on_import_meta)(void* data, tercel_context* context, tercel_value meta, const char* module_name);
  // Called once for each promise that is rejected and has no handler when the jobs have drained.
  void (*on_unhandled_rejection)(void* data, tercel_context* context, tercel_value promise,
                                 tercel_value reason);
} tercel_options;

// Sets the defaults: `tercel_options_init(&options, sizeof options)`.
TERCEL_API void tercel_options_init(tercel_options* options, size_t size);

// ---- Runtimes and contexts

// `options` may be NULL. Returns NULL if no address space can be reserved.
TERCEL_API tercel_runtime* tercel_runtime_create(const tercel_options* options);
// Frees the runtime with all its contexts and values. Not from one of its own callbacks.
TERCEL_API void tercel_runtime_destroy(tercel_runtime* runtime);

// A global object with the standard builtins and nothing else.
TERCEL_API tercel_context* tercel_context_create(tercel_runtime* runtime);
// Lets the context be collected once no value refers to it.
TERCEL_API void tercel_context_release(tercel_context* context);
TERCEL_API tercel_runtime* tercel_context_runtime(tercel_context* context);
TERCEL_API tercel_value tercel_global(tercel_context* context);

// Stops the running script, or else the next one to run, with TERCEL_INTERRUPTED. Any thread may call it.
TERCEL_API void tercel_interrupt(tercel_runtime* runtime);
// Does the same once, with TERCEL_TIMEOUT, after this much time. It replaces an earlier timeout; 0 cancels.
TERCEL_API void tercel_set_timeout(tercel_runtime* runtime, double milliseconds);
// Collects all garbage now.
TERCEL_API void tercel_collect_garbage(tercel_runtime* runtime);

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
  // From here on they are objects.
  TERCEL_KIND_OBJECT,
  TERCEL_KIND_FUNCTION,
  TERCEL_KIND_ERROR,
  TERCEL_KIND_PROMISE,
} tercel_kind;

TERCEL_API tercel_kind tercel_kind_of(tercel_context* context, tercel_value value);
// A second handle for the value, which outlives any callback and lasts until it is released.
TERCEL_API tercel_value tercel_retain(tercel_context* context, tercel_value value);
TERCEL_API void tercel_release(tercel_context* context, tercel_value value);

TERCEL_API tercel_value tercel_undefined(void);
TERCEL_API tercel_value tercel_null(void);
TERCEL_API tercel_value tercel_boolean(bool value);
TERCEL_API tercel_value tercel_number(double value);
TERCEL_API tercel_status tercel_new_string(tercel_context* context, const char* text, size_t size,
                                           tercel_value* result);
TERCEL_API tercel_value tercel_new_object(tercel_context* context);
TERCEL_API tercel_status tercel_new_array(tercel_context* context, const tercel_value* items, size_t count,
                                          tercel_value* result);

// Converts as unary `+` does.
TERCEL_API tercel_status tercel_to_number(tercel_context* context, tercel_value value, double* result);
// Converts as `String(value)` does. The text lasts until the runtime's next call of this function.
TERCEL_API tercel_status tercel_to_text(tercel_context* context, tercel_value value, tercel_text* result);

// `object[name]`
TERCEL_API tercel_status tercel_get(tercel_context* context, tercel_value object, const char* name,
                                    tercel_value* result);
// `object[name] = value`, in strict mode.
TERCEL_API tercel_status tercel_set(tercel_context* context, tercel_value object, const char* name,
                                    tercel_value value);
// Defines a property like those of builtins: writable and configurable, but not enumerable.
TERCEL_API tercel_status tercel_define(tercel_context* context, tercel_value object, const char* name,
                                       tercel_value value);

// ---- Functions

// What a host function was called with.
typedef struct tercel_call_info {
  void* data;
  tercel_value receiver;
  // Reads undefined from `count` up to the function's `length`.
  const tercel_value* arguments;
  size_t count;
} tercel_call_info;

// `*result` starts as undefined. To throw, return what tercel_throw or a failed call returned.
typedef tercel_status (*tercel_function)(tercel_context* context, const tercel_call_info* call,
                                         tercel_value* result);

// A function for scripts to call. It is not a constructor.
TERCEL_API tercel_value tercel_new_function(tercel_context* context, const char* name, uint16_t length,
                                            tercel_function function, void* data);
TERCEL_API tercel_status tercel_call(tercel_context* context, tercel_value function, tercel_value receiver,
                                     const tercel_value* arguments, size_t count, tercel_value* result);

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

// Checks a classic script's syntax and runs nothing. `source` is a string.
TERCEL_API tercel_status tercel_compile_script(tercel_context* context, tercel_value source, const char* name,
                                               tercel_value* script);
TERCEL_API tercel_status tercel_run_script(tercel_context* context, tercel_value script,
                                           tercel_value* result);

// The same for a module, which the context then knows by its name and type.
TERCEL_API tercel_status tercel_compile_module(tercel_context* context, tercel_value source, const char* name,
                                               tercel_module_type type, tercel_value* module);
// False if the context has compiled no such module.
TERCEL_API bool tercel_find_module(tercel_context* context, const char* name, tercel_module_type type,
                                   tercel_value* module);
// Starts to load, link and evaluate a module; jobs carry it on. The promise settles with the outcome, and is
// never reported as an unhandled rejection.
TERCEL_API tercel_status tercel_run_module(tercel_context* context, tercel_value module,
                                           tercel_value* promise);

// Answer an import, once. Loading goes on in a job.
TERCEL_API tercel_status tercel_resolve_import(tercel_context* context, tercel_value request,
                                               tercel_value module);
TERCEL_API tercel_status tercel_reject_import(tercel_context* context, tercel_value request,
                                              tercel_value error);

// ---- Jobs and promises. The host owns the event loop.

// Runs jobs until none is left, then reports unhandled rejections. A job that throws leaves the rest queued.
TERCEL_API tercel_status tercel_run_jobs(tercel_context* context);
// Queues a call of `function`, as `queueMicrotask` does.
TERCEL_API tercel_status tercel_enqueue_job(tercel_context* context, tercel_value function);

// Whether an `Atomics.waitAsync` is pending, which another thread or the passing of time may end.
TERCEL_API bool tercel_has_async_waits(tercel_runtime* runtime);
// Sleeps for this long, which may be infinite, or until such a wait ends or the runtime is stopped. Run the
// jobs afterwards.
TERCEL_API tercel_status tercel_wait(tercel_context* context, double milliseconds);

typedef enum tercel_promise_state { TERCEL_PENDING, TERCEL_FULFILLED, TERCEL_REJECTED } tercel_promise_state;

// `result` receives the value or the reason, or undefined while the promise is pending.
TERCEL_API tercel_status tercel_get_promise_state(tercel_context* context, tercel_value promise,
                                                  tercel_promise_state* state, tercel_value* result);

#ifdef __cplusplus
}
#endif
