#include "engine/shell/console.h"

#include <cmath>
#include <cstring>

#include "engine/shell/output.h"

namespace tercel {

// The text of inspect.js, which the build embeds.
extern const char kInspectSource[];

namespace {

// For the inspector: [state, result] for a promise, and undefined for anything else.
tercel_status promise_details(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  if (tercel_kind_of(context, call->arguments[0]) != TERCEL_KIND_PROMISE) return TERCEL_OK;
  tercel_promise_state state = TERCEL_PENDING;
  tercel_value details[2];
  TRY_STATUS(tercel_get_promise_state(context, call->arguments[0], &state, &details[1]));
  details[0] = tercel_number(state);
  return tercel_new_array(context, details, std::size(details), result);
}

tercel_status append_primitive(tercel_context* context, tercel_value value, std::string& text) {
  const tercel_kind kind = tercel_kind_of(context, value);
  if (kind == TERCEL_KIND_NUMBER) {
    double number = 0;
    TRY_STATUS(tercel_to_number(context, value, &number));
    if (number == 0 && std::signbit(number)) text += '-';
  }
  TRY_STATUS(append_text(context, value, text));
  if (kind == TERCEL_KIND_BIGINT) text += 'n';
  return TERCEL_OK;
}

}  // namespace

tercel_status print(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string line;
  for (size_t i = 0; i < call->count; ++i) {
    if (i > 0) line += ' ';
    TRY_STATUS(append_text(context, call->arguments[i], line));
  }
  write_output(line += '\n');
  return TERCEL_OK;
}

tercel_status Console::install(tercel_context* context, tercel_value global) {
  static constexpr HostFunction kGlobals[] = {{"print", 0, print}};
  static constexpr tercel_function kLog = call_member<Console, &Console::log>;
  static constexpr tercel_function kError = call_member<Console, &Console::error>;
  static constexpr HostFunction kMethods[] = {
      {"log", 0, kLog}, {"info", 0, kLog}, {"debug", 0, kLog}, {"warn", 0, kError}, {"error", 0, kError}};
  TRY_STATUS(define_functions(context, global, kGlobals, nullptr));
  return define_namespace(context, global, "console", kMethods, this);
}

tercel_status Console::format(tercel_context* context, std::span<const tercel_value> values,
                              std::string& text) {
  // Primitives with no format specifiers need no inspector.
  std::string line;
  size_t done = 0;
  for (; done < values.size() && tercel_kind_of(context, values[done]) < TERCEL_KIND_OBJECT; ++done) {
    if (done == 1 && line.find('%') != std::string::npos) break;
    if (done > 0) line += ' ';
    TRY_STATUS(append_primitive(context, values[done], line));
  }
  if (done == values.size()) {
    text += line;
    return TERCEL_OK;
  }
  if (tercel_kind_of(context, inspector_) == TERCEL_KIND_UNDEFINED) TRY_STATUS(load_inspector(context));
  tercel_value formatted;
  TRY_STATUS(tercel_call(context, inspector_, tercel_undefined(), values.data(), values.size(), &formatted));
  return append_text(context, formatted, text);
}

tercel_status Console::load_inspector(tercel_context* context) {
  // A context of its own, whose builtins no script has changed.
  tercel_context* own = tercel_context_create(tercel_context_runtime(context));
  tercel_value create;
  TRY_STATUS(tercel_eval(own, kInspectSource, std::strlen(kInspectSource), "tercel:inspect", &create));
  const tercel_value details = tercel_new_function(own, "promiseDetails", 1, promise_details, nullptr);
  tercel_value inspector;
  TRY_STATUS(tercel_call(own, create, tercel_undefined(), &details, 1, &inspector));
  inspector_ = tercel_retain(own, inspector);
  return TERCEL_OK;
}

tercel_status Console::log(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  std::string line;
  TRY_STATUS(format(context, {call.arguments, call.count}, line));
  write_output(line += '\n');
  return TERCEL_OK;
}

tercel_status Console::error(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  std::string line;
  TRY_STATUS(format(context, {call.arguments, call.count}, line));
  write_error(line += '\n');
  return TERCEL_OK;
}

}  // namespace tercel
