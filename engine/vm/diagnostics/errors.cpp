// Making and throwing errors, and describing values in their messages.

#include "engine/vm/diagnostics/errors.h"

#include "engine/value/bigint.h"
#include "engine/value/number.h"
#include "engine/value/upcalls.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/error_stack.h"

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

String* peek_string(Object* object, PropertyKey key) {
  const Value value = object->peek(key);
  return value.is_string() ? value.as_string() : nullptr;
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
  attach_stack(realm, error, below);
  if (message) error->put(names().message, message, kMethodAttributes);
  return error;
}

ErrorObject* create_error(Realm& realm, Intrinsic prototype, std::string_view message) {
  return create_error(realm, realm.intrinsic(prototype), String::from_utf8(message));
}

Result<String*> error_to_string(Realm& realm, Object* error) {
  String* name = TRY(string_property(realm, error, names().name, "Error"));
  String* message = TRY(string_property(realm, error, names().message, ""));
  StringBuilder text;
  text.append(name);
  if (name->length() != 0 && message->length() != 0) text.append(": ");
  text.append(message);
  return text.finish();
}

Thrown throw_error(Realm& realm, Intrinsic prototype, std::string_view message) {
  return runtime().throw_value(create_error(realm, prototype, message));
}

Thrown throw_type_error(Realm& realm, std::string_view message) {
  return throw_error(realm, Intrinsic::kTypeErrorPrototype, message);
}

Thrown throw_range_error(std::string_view message) {
  return throw_range_error(runtime().current_realm(), message);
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
