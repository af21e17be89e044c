#pragma once

// Shorthands over the C API.

#include <span>
#include <string>
#include <string_view>

#include "tercel/tercel.h"

// Returns a status other than TERCEL_OK from the enclosing function.
#define TRY_STATUS(...)                                                                             \
  do {                                                                                              \
    if (const tercel_status try_status = (__VA_ARGS__); try_status != TERCEL_OK) return try_status; \
  } while (false)

namespace tercel {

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

tercel_status define_functions(tercel_context* context, tercel_value object,
                               std::span<const HostFunction> functions, void* data);
// Defines `parent[name]` as a new object with these functions.
tercel_status define_namespace(tercel_context* context, tercel_value parent, const char* name,
                               std::span<const HostFunction> functions, void* data,
                               tercel_value* result = nullptr);

tercel_status new_string(tercel_context* context, std::string_view text, tercel_value* result);
// Appends `String(value)`.
tercel_status append_text(tercel_context* context, tercel_value value, std::string& text);

}  // namespace tercel
