// The console, after the WHATWG Console standard and Node.

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <cmath>

#include "engine/builtins/collections/hash_table.h"
#include "engine/library/conversions.h"
#include "engine/library/library.h"
#include "engine/library/library_host.h"
#include "engine/vm/diagnostics/error_stack.h"

namespace tercel::library {
namespace {

// Deeper groups are not indented further, so that a line cannot grow without limit.
constexpr int kMaxIndentedGroups = 64;

// One call of a method. The methods share a record, which each captures.
class Console {
 public:
  enum Field : uint8_t { kColor, kGroupDepth, kCounts, kTimes, kFieldCount };

  Console(Realm& realm, CallArgs args)
      : realm_(realm), args_(args), state_(args.captured().as<ValueArray>()) {}

  template <LogLevel kLevel>
  Result<Value> log() {
    return write(kLevel, TRY(format(kLevel, args_.from(0))));
  }

  Result<Value> assert_true() {
    if (to_boolean(args_[0])) return Value::undefined();
    if (args_.size() < 2) return write(LogLevel::kError, "Assertion failed");
    const char* head = args_[1].is_string() ? "Assertion failed: " : "Assertion failed ";
    return write(LogLevel::kError, head + TRY(format(LogLevel::kError, args_.from(1))));
  }

  Result<Value> trace() {
    std::string text = args_.size() ? "Trace: " + TRY(format(LogLevel::kError, args_.from(0))) : "Trace";
    // Only the calls are wanted, so Error.prepareStackTrace has no say.
    const ErrorObject* holder = create_error(realm_, nullptr, nullptr, args_.callee());
    StringBuilder frames;
    TRY(append_frames(frames, holder->frames.get()));
    return write(LogLevel::kError, text + TRY(frames.finish())->to_utf8());
  }

  Result<Value> dir() { return write_inspected("inspect"); }
  Result<Value> table() { return write_inspected("table"); }

  Result<Value> group() {
    if (args_.size()) TRY(log<LogLevel::kInfo>());
    state_->set(kGroupDepth, Value::number(state_->get(kGroupDepth).as_number() + 1));
    return Value::undefined();
  }
  Result<Value> group_end() {
    state_->set(kGroupDepth, Value::number(std::max(state_->get(kGroupDepth).as_number() - 1, 0.0)));
    return Value::undefined();
  }

  Result<Value> count() {
    String* name = TRY(label());
    const auto* entry = labels(kCounts)->find(name);
    const double total = entry ? entry->value.as_number() + 1 : 1;
    TRY(labels(kCounts)->put(name, Value::number(total)));
    return write(LogLevel::kInfo, absl::StrFormat("%s: %.0f", name->to_utf8(), total));
  }
  Result<Value> count_reset() {
    TRY(labels(kCounts)->remove(TRY(label())));
    return Value::undefined();
  }

  Result<Value> time() {
    String* name = TRY(label());
    if (labels(kTimes)->find(name))
      return write(LogLevel::kWarning, "Timer '" + name->to_utf8() + "' already exists");
    TRY(labels(kTimes)->put(name, Value::integer(runtime().microseconds())));
    return Value::undefined();
  }
  template <bool kEnds>
  Result<Value> time_log() {
    String* name = TRY(label());
    const auto* entry = labels(kTimes)->find(name);
    if (!entry) return write(LogLevel::kWarning, "Timer '" + name->to_utf8() + "' does not exist");
    const double elapsed = (runtime().microseconds() - entry->value.as_number()) / 1000;
    std::string text = elapsed < 1000 ? absl::StrFormat("%s: %.3fms", name->to_utf8(), elapsed)
                                      : absl::StrFormat("%s: %.3fs", name->to_utf8(), elapsed / 1000);
    if (kEnds) {
      TRY(labels(kTimes)->remove(name));
    } else if (args_.size() > 1) {
      text += " " + TRY(format(LogLevel::kInfo, args_.from(1)));
    }
    return write(LogLevel::kInfo, text);
  }

 private:
  bool has_color(LogLevel level) const {
    return (level == LogLevel::kDebug || level == LogLevel::kInfo) && state_->get(kColor).is_true();
  }

  Result<String*> label() {
    return args_[0].is_undefined() ? String::create("default") : to_string(realm_, args_[0]);
  }

  // A table by label, made on first need.
  MapObject* labels(Field field) {
    if (!state_->get(field).is_object())
      state_->set(field, Object::create_as<MapObject>(static_cast<Object*>(nullptr)));
    return state_->get(field).as<MapObject>();
  }

  // Most lines are strings and numbers, for which the inspector is never loaded.
  Result<std::string> format(LogLevel level, Values values) {
    std::string line;
    for (size_t i = 0; i < values.size(); ++i) {
      const Value value = values[i];
      const bool is_plain = value.is_string() || (!has_color(level) && !value.is_cell());
      if (!is_plain || (i == 1 && line.find('%') != std::string::npos)) {
        return call_inspector(realm_, "format", has_color(level), values);
      }
      if (i > 0) line += ' ';
      if (value.is_double() && value.as_double() == 0 && std::signbit(value.as_double())) line += '-';
      line += TRY(string_to_host(TRY(to_string(realm_, value))));
      if (line.size() > String::kMaxLength) return throw_range_error(realm_, "Invalid string length");
      TRY(require_room(line.size()));
    }
    return line;
  }

  Result<Value> write_inspected(const char* function) {
    return write(LogLevel::kInfo,
                 TRY(call_inspector(realm_, function, has_color(LogLevel::kInfo), args_.from(0))));
  }

  Result<Value> write(LogLevel level, std::string text) {
    if (const double depth = state_->get(kGroupDepth).as_number(); depth > 0) {
      const std::string indent(2 * static_cast<size_t>(std::min<double>(depth, kMaxIndentedGroups)), ' ');
      TRY(require_room(text.size() + std::ranges::count(text, '\n') * indent.size()));
      text = indent + absl::StrReplaceAll(text, {{"\n", "\n" + indent}});
    }
    LibraryHost::current().log(level, text);
    return Value::undefined();
  }

  Realm& realm_;
  CallArgs args_;
  ValueArray* state_;
};

template <Result<Value> (Console::*kMethod)()>
Result<Value> method(Realm& realm, CallArgs args) {
  return (Console(realm, args).*kMethod)();
}

constexpr Method kMethods[] = {
    {"log", 0, method<&Console::log<LogLevel::kInfo>>},
    {"info", 0, method<&Console::log<LogLevel::kInfo>>},
    {"debug", 0, method<&Console::log<LogLevel::kDebug>>},
    {"warn", 0, method<&Console::log<LogLevel::kWarning>>},
    {"error", 0, method<&Console::log<LogLevel::kError>>},
    {"assert", 0, method<&Console::assert_true>},
    {"trace", 0, method<&Console::trace>},
    {"dir", 0, method<&Console::dir>},
    {"table", 0, method<&Console::table>},
    {"group", 0, method<&Console::group>},
    {"groupCollapsed", 0, method<&Console::group>},
    {"groupEnd", 0, method<&Console::group_end>},
    {"count", 0, method<&Console::count>},
    {"countReset", 0, method<&Console::count_reset>},
    {"time", 0, method<&Console::time>},
    {"timeLog", 0, method<&Console::time_log<false>>},
    {"timeEnd", 0, method<&Console::time_log<true>>},
};

}  // namespace

void define_console(Realm& realm, Object* globals, bool color) {
  ValueArray* state = ValueArray::create(Console::kFieldCount);
  state->set(Console::kColor, Value::boolean(color));
  Object* console = Object::create(realm);
  for (const Method& entry : kMethods) {
    NativeFunction* function = create_method(realm, entry);
    function->captured[0].set(function, Value::cell(state));
    console->put(PropertyKey::from_text(entry.name), function);
  }
  define_to_string_tag(console, "console");
  globals->put("console"_key, console);
}

}  // namespace tercel::library
