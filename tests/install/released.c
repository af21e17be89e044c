// What a host that was compiled against a release relies on. This fails to compile if the header has changed
// any of it. Add to it; never change or remove a line. A struct whose size is not here may grow at its end.

#include <tercel/tercel.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define MEMBER(type, name, offset, size) \
  _Static_assert(offsetof(type, name) == (offset) && sizeof(((type*)0)->name) == (size), #name)

// NOLINTBEGIN(readability-redundant-declaration, readability-named-parameter, bugprone-sizeof-expression)
VALUE(TERCEL_OK, 0);
VALUE(TERCEL_EXCEPTION, 1);
VALUE(TERCEL_INTERRUPTED, 2);
VALUE(TERCEL_TIMEOUT, 3);
VALUE(TERCEL_MEMORY_LIMIT, 4);
VALUE(TERCEL_TIER_INTERPRETER, 0);
VALUE(TERCEL_TIER_TEMPLATE, 1);
VALUE(TERCEL_TIER_OPTIMIZING, 2);
VALUE(TERCEL_TRACE_TIER, 1);
VALUE(TERCEL_TRACE_EXIT, 2);
VALUE(TERCEL_TRACE_IC, 4);
VALUE(TERCEL_TRACE_MEMO, 8);
VALUE(TERCEL_TRACE_GC, 16);
VALUE(TERCEL_TRACE_ALL, 31);
VALUE(TERCEL_DUMP_BYTECODE, 1);
VALUE(TERCEL_DUMP_IR, 2);
VALUE(TERCEL_DUMP_LLVM, 4);
VALUE(TERCEL_DUMP_ASM, 8);
VALUE(TERCEL_STRESS_GC, 1);
VALUE(TERCEL_STRESS_EXITS, 2);
VALUE(TERCEL_STRESS_FEEDBACK, 4);
VALUE(TERCEL_STRESS_EFFECTS, 8);
VALUE(TERCEL_MODULE_JAVASCRIPT, 0);
VALUE(TERCEL_MODULE_JSON, 1);
VALUE(TERCEL_LOG_DEBUG, 0);
VALUE(TERCEL_LOG_INFO, 1);
VALUE(TERCEL_LOG_WARNING, 2);
VALUE(TERCEL_LOG_ERROR, 3);
VALUE(TERCEL_KIND_UNDEFINED, 0);
VALUE(TERCEL_KIND_NULL, 1);
VALUE(TERCEL_KIND_BOOLEAN, 2);
VALUE(TERCEL_KIND_NUMBER, 3);
VALUE(TERCEL_KIND_BIGINT, 4);
VALUE(TERCEL_KIND_STRING, 5);
VALUE(TERCEL_KIND_SYMBOL, 6);
VALUE(TERCEL_KIND_INTERNAL, 7);
VALUE(TERCEL_KIND_RELEASED, 8);
VALUE(TERCEL_KIND_OBJECT, 9);
VALUE(TERCEL_KIND_ARRAY, 10);
VALUE(TERCEL_KIND_FUNCTION, 11);
VALUE(TERCEL_KIND_ERROR, 12);
VALUE(TERCEL_KIND_PROMISE, 13);
VALUE(TERCEL_KIND_BYTES, 14);
VALUE(TERCEL_PLAIN_ERROR, 0);
VALUE(TERCEL_TYPE_ERROR, 1);
VALUE(TERCEL_RANGE_ERROR, 2);
VALUE(TERCEL_SYNTAX_ERROR, 3);
VALUE(TERCEL_PENDING, 0);
VALUE(TERCEL_FULFILLED, 1);
VALUE(TERCEL_REJECTED, 2);
VALUE(TERCEL_LIBRARY_CONSOLE, 1);
VALUE(TERCEL_LIBRARY_TIMERS, 2);
VALUE(TERCEL_LIBRARY_TEXT, 4);
VALUE(TERCEL_LIBRARY_CLONE, 8);
VALUE(TERCEL_LIBRARY_ALL, 15);
VALUE(TERCEL_LIBRARY_COLOR, 65536);

VALUE(sizeof(tercel_value), 8);
MEMBER(tercel_value, opaque, 0, 8);

VALUE(sizeof(tercel_text), 16);
MEMBER(tercel_text, data, 0, 8);
MEMBER(tercel_text, size, 8, 8);

VALUE(sizeof(tercel_location), 24);
MEMBER(tercel_location, function, 0, 8);
MEMBER(tercel_location, file, 8, 8);
MEMBER(tercel_location, line, 16, 4);
MEMBER(tercel_location, column, 20, 4);

VALUE(sizeof(tercel_trace_field), 24);
MEMBER(tercel_trace_field, name, 0, 8);
MEMBER(tercel_trace_field, text, 8, 8);
MEMBER(tercel_trace_field, number, 16, 8);

MEMBER(tercel_trace_event, event, 0, 8);
MEMBER(tercel_trace_event, time_us, 8, 8);
MEMBER(tercel_trace_event, location, 16, 24);
MEMBER(tercel_trace_event, fields, 40, 8);
MEMBER(tercel_trace_event, field_count, 48, 8);

MEMBER(tercel_sample, frames, 0, 8);
MEMBER(tercel_sample, frame_count, 8, 8);
MEMBER(tercel_sample, tier, 16, 4);

MEMBER(tercel_import, request, 0, 8);
MEMBER(tercel_import, specifier, 8, 16);
MEMBER(tercel_import, referrer, 24, 8);
MEMBER(tercel_import, type, 32, 4);

MEMBER(tercel_options, size, 0, 8);
MEMBER(tercel_options, memory_limit, 8, 8);
MEMBER(tercel_options, stack_size, 16, 8);
MEMBER(tercel_options, max_tier, 24, 4);
MEMBER(tercel_options, eager, 28, 1);
MEMBER(tercel_options, memoize, 29, 1);
MEMBER(tercel_options, allow_eval, 30, 1);
MEMBER(tercel_options, use_threads, 31, 1);
MEMBER(tercel_options, stress, 32, 4);
MEMBER(tercel_options, trace, 36, 4);
MEMBER(tercel_options, dump, 40, 4);
MEMBER(tercel_options, dump_only, 48, 8);
MEMBER(tercel_options, hook_data, 56, 8);
MEMBER(tercel_options, on_trace, 64, 8);
MEMBER(tercel_options, on_dump, 72, 8);
MEMBER(tercel_options, on_log, 80, 8);
MEMBER(tercel_options, on_import, 88, 8);
MEMBER(tercel_options, on_import_meta, 96, 8);
MEMBER(tercel_options, on_unhandled_rejection, 104, 8);
MEMBER(tercel_options, on_sample, 112, 8);
MEMBER(tercel_options, sample_depth, 120, 8);

VALUE(sizeof(tercel_bytes), 24);
MEMBER(tercel_bytes, data, 0, 8);
MEMBER(tercel_bytes, size, 8, 8);
MEMBER(tercel_bytes, is_shared, 16, 1);

MEMBER(tercel_call_info, data, 0, 8);
MEMBER(tercel_call_info, receiver, 8, 8);
MEMBER(tercel_call_info, arguments, 16, 8);
MEMBER(tercel_call_info, count, 24, 8);

MEMBER(tercel_error, name, 0, 8);
MEMBER(tercel_error, message, 8, 16);
MEMBER(tercel_error, frames, 24, 8);
MEMBER(tercel_error, frame_count, 32, 8);

typedef void (*tercel_finalizer)(void* data);
typedef tercel_status (*tercel_function)(tercel_context* context, const tercel_call_info* call,
                                         tercel_value* result);
typedef tercel_status (*tercel_numeric_function)(tercel_context* context, void* data, const double* arguments,
                                                 double* result);

const char* tercel_version(void);
void tercel_options_init(tercel_options*, size_t);
tercel_runtime* tercel_runtime_create(const tercel_options*);
void tercel_runtime_destroy(tercel_runtime*);
void* tercel_runtime_data(tercel_runtime*);
tercel_context* tercel_context_create(tercel_runtime*);
tercel_context* tercel_context_retain(tercel_context*);
void tercel_context_release(tercel_context*);
tercel_runtime* tercel_context_runtime(tercel_context*);
tercel_value tercel_global(tercel_context*);
void tercel_interrupt(tercel_runtime*);
bool tercel_set_timeout(tercel_runtime*, double);
void tercel_request_sample(tercel_runtime*);
void tercel_collect_garbage(tercel_runtime*);
size_t tercel_memory_used(tercel_runtime*);
tercel_kind tercel_kind_of(tercel_context*, tercel_value);
tercel_value tercel_retain(tercel_context*, tercel_value);
tercel_value tercel_copy_handle(tercel_context*, tercel_value);
void tercel_release(tercel_context*, tercel_value);
bool tercel_same_value(tercel_context*, tercel_value, tercel_value);
tercel_value tercel_undefined(void);
tercel_value tercel_null(void);
tercel_value tercel_boolean(bool);
tercel_value tercel_number(double);
tercel_value tercel_new_bigint(tercel_context*, int64_t);
tercel_status tercel_new_string(tercel_context*, const char*, size_t, tercel_value*);
tercel_value tercel_new_object(tercel_context*);
tercel_status tercel_new_array(tercel_context*, const tercel_value*, size_t, tercel_value*);
bool tercel_to_boolean(tercel_context*, tercel_value);
tercel_status tercel_to_number(tercel_context*, tercel_value, double*);
tercel_status tercel_to_text(tercel_context*, tercel_value, tercel_text*);
tercel_status tercel_from_json(tercel_context*, const char*, size_t, tercel_value*);
tercel_status tercel_to_json(tercel_context*, tercel_value, tercel_text*);
tercel_status tercel_get(tercel_context*, tercel_value, const char*, tercel_value*);
tercel_status tercel_get_at(tercel_context*, tercel_value, tercel_value, tercel_value*);
tercel_status tercel_set(tercel_context*, tercel_value, const char*, tercel_value);
tercel_status tercel_set_at(tercel_context*, tercel_value, tercel_value, tercel_value);
tercel_status tercel_put_at(tercel_context*, tercel_value, tercel_value, tercel_value);
tercel_status tercel_define(tercel_context*, tercel_value, const char*, tercel_value);
tercel_status tercel_define_accessor(tercel_context*, tercel_value, const char*, tercel_value, tercel_value);
tercel_status tercel_keys(tercel_context*, tercel_value, tercel_value*);
tercel_status tercel_new_bytes(tercel_context*, const void*, size_t, tercel_value*);
tercel_status tercel_wrap_bytes(tercel_context*, const tercel_bytes*, tercel_finalizer, void*, tercel_value*);
tercel_status tercel_get_bytes(tercel_context*, tercel_value, tercel_bytes*);
tercel_status tercel_detach_bytes(tercel_context*, tercel_value);
tercel_value tercel_new_function(tercel_context*, const char*, uint16_t, tercel_function, void*,
                                 tercel_finalizer);
tercel_value tercel_new_numeric_function(tercel_context*, const char*, uint16_t, tercel_numeric_function,
                                         void*, tercel_finalizer);
tercel_value tercel_new_constructor(tercel_context*, const char*, uint16_t, const void*, tercel_function,
                                    void*, tercel_finalizer);
tercel_status tercel_call(tercel_context*, tercel_value, tercel_value, const tercel_value*, size_t,
                          tercel_value*);
tercel_status tercel_construct(tercel_context*, tercel_value, const tercel_value*, size_t, tercel_value*);
tercel_value tercel_new_host_object(tercel_context*, tercel_value, const void*, void*, size_t,
                                    tercel_finalizer);
void* tercel_host_data(tercel_context*, tercel_value, const void*);
tercel_value tercel_new_html_dda(tercel_context*);
tercel_value tercel_new_error(tercel_context*, tercel_error_type, const char*);
tercel_status tercel_throw(tercel_context*, tercel_value);
tercel_status tercel_throw_error(tercel_context*, tercel_error_type, const char*);
tercel_value tercel_take_exception(tercel_context*);
const tercel_error* tercel_describe_error(tercel_context*, tercel_value);
tercel_status tercel_eval(tercel_context*, const char*, size_t, const char*, tercel_value*);
tercel_status tercel_compile_script(tercel_context*, tercel_value, const char*, tercel_value*);
tercel_status tercel_run_script(tercel_context*, tercel_value, tercel_value*);
tercel_status tercel_compile_module(tercel_context*, tercel_value, const char*, tercel_module_type,
                                    tercel_value*);
tercel_status tercel_new_module(tercel_context*, const char*, tercel_value, tercel_value*);
bool tercel_find_module(tercel_context*, const char*, tercel_module_type, tercel_value*);
tercel_status tercel_run_module(tercel_context*, tercel_value, tercel_value*);
tercel_status tercel_module_exports(tercel_context*, tercel_value, tercel_value*);
tercel_status tercel_resolve_import(tercel_context*, tercel_value, tercel_value);
tercel_status tercel_reject_import(tercel_context*, tercel_value, tercel_value);
tercel_value tercel_new_promise(tercel_context*);
tercel_status tercel_resolve_promise(tercel_context*, tercel_value, tercel_value);
tercel_status tercel_reject_promise(tercel_context*, tercel_value, tercel_value);
tercel_status tercel_get_promise_state(tercel_context*, tercel_value, tercel_promise_state*, tercel_value*);
tercel_status tercel_await(tercel_context*, tercel_value, tercel_value*);
tercel_status tercel_run_jobs(tercel_context*);
double tercel_time_to_next_task(tercel_runtime*);
tercel_status tercel_run_task(tercel_context*);
tercel_status tercel_wait(tercel_context*, double);
tercel_status tercel_install_library(tercel_context*, uint32_t);
tercel_status tercel_inspect(tercel_context*, tercel_value, bool, tercel_text*);
tercel_status tercel_eval_input(tercel_context*, const char*, size_t, tercel_value*);
bool tercel_is_input_incomplete(tercel_context*, const char*, size_t);
// NOLINTEND(readability-redundant-declaration, readability-named-parameter, bugprone-sizeof-expression)
