#include "engine/shell/bindings.h"

namespace tercel {

tercel_status define_functions(tercel_context* context, tercel_value object,
                               std::span<const HostFunction> functions, void* data) {
  for (const auto& [name, length, function] : functions) {
    TRY_STATUS(
        tercel_define(context, object, name, tercel_new_function(context, name, length, function, data)));
  }
  return TERCEL_OK;
}

tercel_status define_namespace(tercel_context* context, tercel_value parent, const char* name,
                               std::span<const HostFunction> functions, void* data, tercel_value* result) {
  const tercel_value object = tercel_new_object(context);
  if (result) *result = object;
  TRY_STATUS(define_functions(context, object, functions, data));
  return tercel_define(context, parent, name, object);
}

tercel_status new_string(tercel_context* context, std::string_view text, tercel_value* result) {
  return tercel_new_string(context, text.data(), text.size(), result);
}

tercel_status append_text(tercel_context* context, tercel_value value, std::string& text) {
  tercel_text piece;
  TRY_STATUS(tercel_to_text(context, value, &piece));
  text.append(piece.data, piece.size);
  return TERCEL_OK;
}

}  // namespace tercel
