// Making an error records its frames and little else. `stack` is an own accessor, the same one on every error
// of a realm, whose getter turns the frames into text when it is first asked.

#include "engine/vm/errors.h"

#include <algorithm>

#include "engine/value/bigint.h"
#include "engine/vm/operations.h"
#include "engine/vm/stack_trace.h"

namespace tercel {
namespace {

// A message stays readable, and cheap to make, whatever value it mentions.
constexpr size_t kMaxDescribedLength = 100;
// The most limbs of a BigInt whose digits are worth computing for a message.
constexpr size_t kMaxDescribedLimbs = 16;

Result<String*> string_property(Realm& realm, Object* object, PropertyKey key, StringView if_undefined) {
  const Value value = TRY(object->get(realm, key));
  if (value.is_undefined()) return String::intern(if_undefined);
  return to_string(realm, value);
}

// `name` and `message` are read from the error where they are null.
Result<void> append_header(Realm& realm, StringBuilder& text, Object* error, String* name, String* message) {
  if (!name) name = TRY(string_property(realm, error, names().name, "Error"));
  if (!message) message = TRY(string_property(realm, error, names().message, ""));
  text.append(name);
  if (name->length() != 0 && message->length() != 0) text.append(": ");
  text.append(message);
  return {};
}

std::string format_frame(const SourceLocation& location) {
  std::string place = location.line == 0 || location.file.empty() ? "<anonymous>" : location.file;
  if (location.line != 0)
    place += ':' + std::to_string(location.line) + ':' + std::to_string(location.column);
  return "\n    at " + (location.function.empty() ? place : location.function + " (" + place + ')');
}

Result<String*> format_stack(Realm& realm, Object* error, String* name, String* message, Value frames) {
  StringBuilder text;
  TRY(append_header(realm, text, error, name, message));
  for (const SourceLocation& location : locate_frames(frames))
    text.append(String::from_utf8(format_frame(location)));
  return text.finish();
}

// The error whose `stack` a receiver sees: itself, a proxy's target, or one that it inherits from.
ErrorObject* find_stack_holder(Value receiver) {
  Object* object = receiver.is_object() ? receiver.as_object() : nullptr;
  while (const Proxy* proxy = object ? object->try_as<Proxy>() : nullptr) object = proxy->target;
  while (object && object->kind() != CellKind::kError) object = object->prototype();
  return static_cast<ErrorObject*>(object);
}

Result<Value> get_stack(Realm& realm, CallArgs args) {
  ErrorObject* error = find_stack_holder(args.receiver());
  if (!error) return Value::undefined();
  if (error->stack.is_hole())
    error->stack.set(error,
                     TRY(format_stack(realm, error, error->name, error->message, error->frames.get())));
  return error->stack.get();
}

Result<Value> set_stack(Realm& realm, CallArgs args) {
  if (auto* error = args.receiver().try_as<ErrorObject>()) {
    error->stack.set(error, args[0]);
  } else if (args.receiver().is_object()) {
    TRY(args.receiver().as_object()->define_own_property(
        realm, names().stack, PropertyDescriptor::data(args[0], kMethodAttributes)));
  }
  return Value::undefined();
}

// The realm keeps it in its Error constructor.
Accessor* stack_accessor(Realm& realm) {
  auto* constructor = static_cast<NativeFunction*>(realm.intrinsic(Intrinsic::kError));
  Slot& accessor = constructor->captured[0];
  if (!accessor.is_cell()) [[unlikely]] {
    accessor.set(constructor, Value::cell(Accessor::create(NativeFunction::create(realm, get_stack, 0),
                                                           NativeFunction::create(realm, set_stack, 1))));
  }
  return accessor.as<Accessor>();
}

// Nothing if Error.stackTraceLimit is not a number, which switches `stack` off.
std::optional<size_t> stack_trace_limit(Realm& realm) {
  const Value limit = realm.intrinsic(Intrinsic::kError)->peek(names().stackTraceLimit);
  if (!limit.is_number()) return std::nullopt;
  return limit.as_number() > 0 ? static_cast<size_t>(std::min<double>(limit.as_number(), UINT32_MAX)) : 0;
}

String* peek_string(Object* object, PropertyKey key) {
  const Value value = object->peek(key);
  return value.is_string() ? value.as_string() : nullptr;
}

void record_stack(Realm& realm, ErrorObject* error, String* message, Object* below) {
  const std::optional<size_t> limit = stack_trace_limit(realm);
  error->frames.set(error, limit ? capture_frames(*limit, below) : List().value());
  error->stack.set(error, limit ? Value::hole() : Value::undefined());
  error->name.set(error, peek_string(error, names().name));
  error->message.set(error, message ? message : peek_string(error, names().message));
}

std::string abbreviate(String* string) {
  if (string->length() <= kMaxDescribedLength) return string->to_utf8();
  return string->view().substring(0, kMaxDescribedLength).to_utf8() + "...";
}

std::string function_name(Value function) {
  String* name = is_callable(function) ? peek_string(function.as_object(), names().name) : nullptr;
  return name ? abbreviate(name) : "";
}

std::string describe_bigint(const BigInt* bigint) {
  if (bigint->limbs().size() > kMaxDescribedLimbs) return "<a large BigInt>";
  const Result<String*> digits = bigint->to_string();
  return digits.threw() ? "<a BigInt>" : abbreviate(digits.value());
}

std::string describe_object(Object* object) {
  if (object->kind() == CellKind::kArray) return "[object Array]";
  if (object->is_callable()) {
    const std::string name = function_name(object);
    return "function " + (name.empty() ? "(anonymous)" : name);
  }
  const std::string name = function_name(object->peek(names().constructor));
  return "#<" + (name.empty() ? "Object" : name) + '>';
}

}  // namespace

ErrorObject* create_error(Realm& realm, Object* prototype, String* message, Object* below) {
  auto* error = Object::create_as<ErrorObject>(prototype);
  error->put(names().stack, Value::cell(stack_accessor(realm)), kAccessor | kConfigurable);
  if (message) error->put(names().message, message, kMethodAttributes);
  record_stack(realm, error, message, below);
  return error;
}

ErrorObject* create_error(Realm& realm, Intrinsic prototype, std::string_view message) {
  return create_error(realm, realm.intrinsic(prototype), String::from_utf8(message));
}

Result<void> capture_stack_trace(Realm& realm, Object* object, Object* below) {
  if (auto* error = object->try_as<ErrorObject>()) {
    const Accessor* accessor = stack_accessor(realm);
    TRY(error->define_property_or_throw(
        realm, names().stack,
        PropertyDescriptor::accessor(accessor->getter.get(), accessor->setter.get(), kConfigurable)));
    record_stack(realm, error, nullptr, below);
    return {};
  }
  // Other objects have nowhere to keep frames, so they get the text at once.
  Value stack;
  if (const std::optional<size_t> limit = stack_trace_limit(realm))
    stack = TRY(format_stack(realm, object, nullptr, nullptr, capture_frames(*limit, below)));
  return object->define_property_or_throw(realm, names().stack,
                                          PropertyDescriptor::data(stack, kMethodAttributes));
}

Result<String*> error_to_string(Realm& realm, Object* error) {
  StringBuilder text;
  TRY(append_header(realm, text, error, nullptr, nullptr));
  return text.finish();
}

Thrown throw_error(Realm& realm, Intrinsic prototype, std::string_view message) {
  return runtime().throw_value(create_error(realm, prototype, message));
}

Thrown throw_error_at(Realm& realm, Intrinsic prototype, std::string_view message,
                      const SourceLocation& location) {
  ErrorObject* error = create_error(realm, prototype, message);
  StringBuilder stack;
  TRY(append_header(realm, stack, error, error->name, error->message));
  stack.append(String::from_utf8(format_frame(location)));
  error->stack.set(error, TRY(stack.finish()));
  return runtime().throw_value(error);
}

Thrown throw_type_error(Realm& realm, std::string_view message) {
  return throw_error(realm, Intrinsic::kTypeErrorPrototype, message);
}

Thrown throw_range_error(Realm& realm, std::string_view message) {
  return throw_error(realm, Intrinsic::kRangeErrorPrototype, message);
}

Thrown throw_reference_error(Realm& realm, std::string_view message) {
  return throw_error(realm, Intrinsic::kReferenceErrorPrototype, message);
}

Thrown throw_syntax_error(Realm& realm, std::string_view message) {
  return throw_error(realm, Intrinsic::kSyntaxErrorPrototype, message);
}

std::string describe(Value value) {
  if (value.is_object()) return describe_object(value.as_object());
  if (value.is_string()) return '"' + abbreviate(value.as_string()) + '"';
  if (value.is_number()) return number_to_string(value.as_number())->to_utf8();
  if (value.is_bigint()) return describe_bigint(value.as_bigint());
  if (value.is_boolean()) return value.is_true() ? "true" : "false";
  if (value.is_symbol()) {
    String* description = value.as_symbol()->description;
    return "Symbol(" + (description ? abbreviate(description) : "") + ')';
  }
  return value.is_null() ? "null" : "undefined";
}

}  // namespace tercel
