// Words an uncaught error, with its source line and its stack.

#include "engine/shell/error_report.h"

#include <vector>
#include "engine/report/source_lines.h"

namespace tercel::shell {
namespace {

// Causes may form a cycle.
constexpr int kMaxCauses = 8;

std::string describe_place(const tercel_location& place) {
  if (place.line == 0) return "<anonymous>";
  return std::string(place.file) + ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
}

std::string quote_place(const tercel_location& place, std::span<const Source> sources) {
  const std::string text = find_source(place.file, sources);
  const std::vector<std::string_view> lines = report::split_lines(text);
  if (place.line > lines.size()) return "";
  const report::Quote quote = report::quote_line(lines[place.line - 1], place.column);
  return quote.text + "\n" + quote.indent + "^\n";
}

std::string describe_stack(const tercel_error& error) {
  std::string text;
  for (const tercel_location& frame : std::span(error.frames, error.frame_count)) {
    text += "\n    at ";
    text += *frame.function ? std::string(frame.function) + " (" + describe_place(frame) + ")"
                            : describe_place(frame);
  }
  return text;
}

// An object with a `toString` of its own knows best how to read; anything else is inspected.
std::string describe_other(tercel_context* context, tercel_value value) {
  std::string text;
  tercel_value message;
  const bool is_like_error = tercel_kind_of(context, value) == TERCEL_KIND_OBJECT &&
                             tercel_get(context, value, "message", &message) == TERCEL_OK &&
                             tercel_kind_of(context, message) == TERCEL_KIND_STRING;
  if (is_like_error && append_text(context, value, text) == TERCEL_OK && !text.starts_with("[object ")) {
    return text;
  }
  text.clear();
  if (append_shown(context, value, false, text) == TERCEL_OK) return text;
  return tercel_describe_error(context, value)->message.data;
}

// What an error has been given besides its message and cause, as in ` { code: 'ENOENT' }`.
tercel_status append_properties(tercel_context* context, tercel_value error, std::string& text) {
  const tercel_value shown = tercel_new_object(context);
  bool is_empty = true;
  const auto copy = [&](tercel_value key) {
    std::string name;
    TRY_STATUS(append_text(context, key, name));
    if (name == "name" || name == "message" || name == "stack" || name == "cause") return TERCEL_OK;
    tercel_value value;
    TRY_STATUS(tercel_get_at(context, error, key, &value));
    is_empty = false;
    return tercel_put_at(context, shown, key, value);
  };
  tercel_value keys;
  TRY_STATUS(tercel_keys(context, error, &keys));
  TRY_STATUS(for_each_element(context, keys, copy));
  // That of an AggregateError is not enumerable.
  tercel_value errors;
  TRY_STATUS(tercel_get(context, error, "errors", &errors));
  if (tercel_kind_of(context, errors) == TERCEL_KIND_ARRAY) {
    TRY_STATUS(put(context, shown, "errors", errors));
    is_empty = false;
  }
  std::string properties = " ";
  if (!is_empty) TRY_STATUS(append_shown(context, shown, false, properties));
  if (!is_empty) text += properties;
  tercel_release(context, shown);
  return TERCEL_OK;
}

std::string describe_value(tercel_context* context, tercel_value value) {
  if (tercel_kind_of(context, value) != TERCEL_KIND_ERROR) return describe_other(context, value) + "\n";
  const tercel_error& error = *tercel_describe_error(context, value);
  std::string text = error.name;
  if (!text.empty() && error.message.size > 0) text += ": ";
  text.append(error.message.data, error.message.size).append(describe_stack(error));
  // A getter that throws leaves them out.
  append_properties(context, value, text);
  return text + "\n";
}

}  // namespace

std::string report_error(tercel_context* context, tercel_value thrown, std::span<const Source> sources) {
  std::string text;
  const tercel_error& error = *tercel_describe_error(context, thrown);
  for (const tercel_location& frame : std::span(error.frames, error.frame_count)) {
    // Builtins and the shell's own scripts have no line to show.
    if (frame.line == 0 || std::string_view(frame.file).starts_with("tercel:")) continue;
    text = describe_place(frame) + "\n" + quote_place(frame, sources);
    break;
  }
  if (tercel_kind_of(context, thrown) != TERCEL_KIND_ERROR) text += "Uncaught ";
  text += describe_value(context, thrown);

  std::vector<tercel_value> held;
  for (int i = 0; i < kMaxCauses && tercel_kind_of(context, thrown) == TERCEL_KIND_ERROR; ++i) {
    if (tercel_get(context, thrown, "cause", &thrown) != TERCEL_OK) break;
    held.push_back(thrown);
    if (tercel_kind_of(context, thrown) == TERCEL_KIND_UNDEFINED) break;
    text += "Caused by: " + describe_value(context, thrown);
  }
  for (const tercel_value cause : held) tercel_release(context, cause);
  return text;
}

}  // namespace tercel::shell
