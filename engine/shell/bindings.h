#pragma once

// Shorthands over the C API.

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "engine/shell/descriptors.h"
#include "tercel/tercel.h"

// Returns a status other than TERCEL_OK from the enclosing function.
#define TRY_STATUS(...)                                                                             \
  do {                                                                                              \
    if (const tercel_status try_status = (__VA_ARGS__); try_status != TERCEL_OK) return try_status; \
  } while (false)

namespace tercel::shell {

// A row of a table of host functions.
struct HostFunction {
  const char* name;
  uint16_t length;
  tercel_function function;
};

// A member function `(context, call, result)` as a host function whose data is the object.
template <class T, tercel_status (T::*Member)(tercel_context*, const tercel_call_info&, tercel_value*)>
tercel_status call_member(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  return (static_cast<T*>(call->data)->*Member)(context, *call, result);
}

// A finalizer for data that was made with `new`.
template <class T>
void delete_data(void* data) {
  delete static_cast<T*>(data);
}

// These make enumerable properties, and run no setter.
tercel_status put(tercel_context* context, tercel_value object, std::string_view name, tercel_value value);
tercel_status put(tercel_context* context, tercel_value object, std::string_view name, std::string_view text);
tercel_status put_functions(tercel_context* context, tercel_value object,
                            std::span<const HostFunction> functions, void* data);

tercel_status call_method(tercel_context* context, tercel_value object, const char* name,
                          std::initializer_list<tercel_value> arguments, tercel_value* result);
// Runs a script of the shell's own in a new context, whose builtins the user cannot change.
tercel_status evaluate_apart(tercel_context* context, std::string_view source, const char* name,
                             tercel_value* result);

// Throws an error that has a `code`.
tercel_status throw_coded(tercel_context* context, tercel_error_type type, const char* code,
                          const std::string& message);
// Gives the problem's stop, or throws an error such as "Cannot read a.txt: ...", or does nothing if there is
// none.
tercel_status raise_problem(tercel_context* context, const std::string& verb, const std::string& path,
                            const Problem& problem);
// Takes the exception, and gives its message.
std::string take_message(tercel_context* context);
// Passes on the status of parsing JSON, whose errors give a line but no file.
tercel_status name_file_in_error(tercel_context* context, const std::string& file, tercel_status status);

tercel_status define_functions(tercel_context* context, tercel_value object,
                               std::span<const HostFunction> functions, void* data);
// Defines `parent[name]` as a new object with these functions.
tercel_status define_namespace(tercel_context* context, tercel_value parent, const char* name,
                               std::span<const HostFunction> functions, void* data,
                               tercel_value* result = nullptr);

tercel_status new_string(tercel_context* context, std::string_view text, tercel_value* result);
tercel_status new_strings(tercel_context* context, std::span<const std::string> texts, tercel_value* array);
// Appends `String(value)`.
tercel_status append_text(tercel_context* context, tercel_value value, std::string& text);

// Appends a string as it is, and anything else as the console shows it.
tercel_status append_shown(tercel_context* context, tercel_value value, bool color, std::string& text);

// Calls `visit(element)`, which returns a status, for each element of an array.
template <class Visit>
tercel_status for_each_element(tercel_context* context, tercel_value array, Visit visit) {
  tercel_value item;
  double length = 0;
  TRY_STATUS(tercel_get(context, array, "length", &item));
  TRY_STATUS(tercel_to_number(context, item, &length));
  for (size_t i = 0; i < length; ++i) {
    TRY_STATUS(tercel_get_at(context, array, tercel_number(i), &item));
    const tercel_status status = visit(item);
    tercel_release(context, item);
    TRY_STATUS(status);
  }
  return TERCEL_OK;
}

// Defines `print` and the whole library in a context.
tercel_status install_common_globals(tercel_context* context);
// The hook that writes what `console` gives: warnings and errors to standard error.
void write_log(void* data, tercel_log_level level, const char* text, size_t size);

// Runs tasks as they come due, and `after_each` after each, until none is left.
template <class After>
tercel_status run_tasks(tercel_context* context, After after_each) {
  for (double due = 0; (due = tercel_time_to_next_task(tercel_context_runtime(context))) >= 0;) {
    TRY_STATUS(tercel_wait(context, due));
    TRY_STATUS(tercel_run_task(context));
    TRY_STATUS(after_each());
  }
  return TERCEL_OK;
}

}  // namespace tercel::shell
