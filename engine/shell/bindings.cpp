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

tercel_status put(tercel_context* context, tercel_value object, std::string_view name, tercel_value value) {
  tercel_value key;
  TRY_STATUS(new_string(context, name, &key));
  return tercel_put_at(context, object, key, value);
}

tercel_status put(tercel_context* context, tercel_value object, std::string_view name,
                  std::string_view text) {
  tercel_value value;
  TRY_STATUS(new_string(context, text, &value));
  return put(context, object, name, value);
}

tercel_status put_functions(tercel_context* context, tercel_value object,
                            std::span<const HostFunction> functions, void* data) {
  for (const auto& [name, length, function] : functions)
    TRY_STATUS(
        put(context, object, name, tercel_new_function(context, name, length, function, data, nullptr)));
  return TERCEL_OK;
}

tercel_status call_method(tercel_context* context, tercel_value object, const char* name,
                          std::initializer_list<tercel_value> arguments, tercel_value* result) {
  tercel_value method;
  TRY_STATUS(tercel_get(context, object, name, &method));
  const tercel_status status =
      tercel_call(context, method, object, arguments.begin(), arguments.size(), result);
  tercel_release(context, method);
  return status;
}

tercel_status evaluate_apart(tercel_context* context, std::string_view source, const char* name,
                             tercel_value* result) {
  tercel_context* own = tercel_context_create(tercel_context_runtime(context));
  const tercel_status status = tercel_eval(own, source.data(), source.size(), name, result);
  tercel_context_release(own);
  return status;
}

tercel_status throw_coded(tercel_context* context, tercel_error_type type, const char* code,
                          const std::string& message) {
  const tercel_value error = tercel_new_error(context, type, message.c_str());
  TRY_STATUS(put(context, error, "code", code));
  return tercel_throw(context, error);
}

tercel_status raise_problem(tercel_context* context, const std::string& verb, const std::string& path,
                            const Problem& problem) {
  if (!problem || problem.stop != TERCEL_OK) return problem.stop;
  return throw_coded(context, TERCEL_PLAIN_ERROR, problem.code(),
                     "Cannot " + verb + " " + path + ": " + problem.text);
}

std::string take_message(tercel_context* context) {
  return tercel_describe_error(context, tercel_take_exception(context))->message.data;
}

tercel_status name_file_in_error(tercel_context* context, const std::string& file, tercel_status status) {
  if (status != TERCEL_EXCEPTION) return status;
  return tercel_throw_error(context, TERCEL_SYNTAX_ERROR, (file + ": " + take_message(context)).c_str());
}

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
  return tercel_install_library(
      context, TERCEL_LIBRARY_ALL | TERCEL_LIBRARY_WEB | (output_has_color() ? TERCEL_LIBRARY_COLOR : 0));
}

void write_log(void*, tercel_log_level level, const char* text, size_t size) {
  const std::string line = std::string(text, size) + '\n';
  if (level >= TERCEL_LOG_WARNING) return write_error(line);
  write_output(line);
}

}  // namespace tercel::shell
