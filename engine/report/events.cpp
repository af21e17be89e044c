// Fields are few, so they are found by a search.

#include "engine/report/events.h"

#include <absl/strings/str_format.h>

#include <span>

namespace tercel::report {
namespace {

const tercel_trace_field& field_of(const tercel_trace_event& event, std::string_view name) {
  static constexpr tercel_trace_field kAbsent{};
  for (const tercel_trace_field& field : std::span(event.fields, event.field_count)) {
    if (field.name == name) return field;
  }
  return kAbsent;
}

}  // namespace

std::string_view text_in(const tercel_trace_event& event, std::string_view name) {
  const char* text = field_of(event, name).text;
  return text ? text : "";
}

int64_t number_in(const tercel_trace_event& event, std::string_view name) {
  return field_of(event, name).number;
}

std::string escape_controls(std::string_view text, std::string_view also) {
  std::string escaped;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      escaped += absl::StrFormat("\\u%04x", static_cast<int>(c));
      continue;
    }
    if (also.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string json_string(std::string_view text) { return '"' + escape_controls(text, "\"\\") + '"'; }

}  // namespace tercel::report
