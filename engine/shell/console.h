#pragma once

#include "engine/shell/bindings.h"

namespace tercel {

// The global `print`: a line of its arguments, each converted as String() does.
tercel_status print(tercel_context* context, const tercel_call_info* call, tercel_value* result);

// `print` and `console`, for one runtime.
class Console {
 public:
  tercel_status install(tercel_context* context, tercel_value global);

  // Appends the values as `console.log` writes them, without the newline.
  tercel_status format(tercel_context* context, std::span<const tercel_value> values, std::string& text);

 private:
  tercel_status log(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status error(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  tercel_status load_inspector(tercel_context* context);

  // The function that inspect.js makes. It is undefined until something needs it.
  tercel_value inspector_{};
};

}  // namespace tercel
