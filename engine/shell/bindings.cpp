// Helpers for the functions that the shell gives to scripts.

#include "engine/shell/bindings.h"

#include <vector>

#include "engine/shell/output.h"

namespace tercel::shell {
namespace {

// A line of the arguments, each converted as String() does.
tercel_status print(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string line;
  for (size_t i = 0; i < call->count; ++i) {
    if (i > 0) line += ' ';
    TRY_STATUS(append_text(context, call->arguments[i], line));
  }
  return write_output(line += '\n');
}

}  // namespace

tercel_status define_functions(tercel_context* context, tercel_value object,
                               std::span<const HostFunction> functions, void* data) {
  for (const auto& [name, length, function] : functions) {
    TRY_STATUS(tercel_define(context, object, name,
                             tercel_new_function(context, name, length, function, data, nullptr)));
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

tercel_status new_strings(tercel_context* context, std::span<const std::string> texts, tercel_value* array) {
  std::vector<tercel_value> items;
  for (const std::string& text : texts) TRY_STATUS(new_string(context, text, &items.emplace_back()));
  return tercel_new_array(context, items.data(), items.size(), array);
}

tercel_status append_shown(tercel_context* context, tercel_value value, bool color, std::string& text) {
  if (tercel_kind_of(context, value) == TERCEL_KIND_STRING) return append_text(context, value, text);
  tercel_text piece;
  TRY_STATUS(tercel_inspect(context, value, color, &piece));
  text.append(piece.data, piece.size);
  return TERCEL_OK;
}

tercel_status install_common_globals(tercel_context* context) {
  static constexpr HostFunction kGlobals[] = {{"print", 0, print}};
  TRY_STATUS(define_functions(context, tercel_global(context), kGlobals, nullptr));
  return tercel_install_library(context,
                                TERCEL_LIBRARY_ALL | (output_has_color() ? TERCEL_LIBRARY_COLOR : 0));
}

void write_log(void*, tercel_log_level level, const char* text, size_t size) {
  const std::string line = std::string(text, size) + '\n';
  if (level >= TERCEL_LOG_WARNING) return write_error(line);
  write_output(line);
}

}  // namespace tercel::shell
