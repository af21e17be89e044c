// ECMA-402, the operations on options.

#include "engine/builtins/intl/options.h"

#include <absl/strings/str_format.h>

#include <cmath>

namespace tercel::intl {

Result<std::string> to_name(Realm& realm, Value value) {
  String* string = TRY(to_string(realm, value));
  if (string->length() <= kMaxNameLength) return string->to_utf8();
  return throw_range_error(
      realm, absl::StrFormat("A locale, a code or an option may have at most %d characters", kMaxNameLength));
}

Result<void> Options::open(Value options, OptionsArgument argument) {
  if (options.is_undefined()) return {};
  if (options.is_null() || (argument == OptionsArgument::kObject && !options.is_object())) {
    return throw_type_error(
        realm, "The options for " + std::string(owner_) + " must be an object, not " + describe(options));
  }
  object_ = TRY(to_object(realm, options));
  return {};
}

Result<Value> Options::get(std::string_view name) {
  if (!object_) return Value::undefined();
  return object_->get(realm, PropertyKey::from_text(name));
}

Result<Choice> Options::choice(std::string_view name, std::span<const Choice> values, Choice fallback) {
  const Value value = TRY(get(name));
  if (value.is_undefined()) return fallback;
  return to_choice(name, value, values);
}

Result<Choice> Options::to_choice(std::string_view name, Value value, std::span<const Choice> values) {
  String* string = TRY(to_string(realm, value));
  for (const Choice candidate : values) {
    if (string->view() != candidate) continue;
    note(name, candidate);
    return candidate;
  }
  return throw_out_of_range(name, string->to_utf8());
}

Result<std::optional<bool>> Options::boolean(std::string_view name) {
  const Value value = TRY(get(name));
  if (value.is_undefined()) return std::nullopt;
  note(name, to_boolean(value) ? "true" : "false");
  return to_boolean(value);
}

Result<std::string> Options::text(std::string_view name, bool (*is_valid)(std::string_view)) {
  const Value value = TRY(get(name));
  if (value.is_undefined()) return std::string();
  std::string text = TRY(to_name(realm, value));
  if (!is_valid(text)) return throw_out_of_range(name, text);
  note(name, text);
  return text;
}

Result<std::optional<int>> Options::number(std::string_view name, int minimum, int maximum) {
  return to_number(name, TRY(get(name)), minimum, maximum);
}

// ECMA-402, DefaultNumberOption
Result<std::optional<int>> Options::to_number(std::string_view name, Value value, int minimum, int maximum) {
  if (value.is_undefined()) return std::nullopt;
  const double number = TRY(tercel::to_number(realm, value));
  if (!(number >= minimum && number <= maximum))
    return throw_out_of_range(name, number_to_string(number)->to_utf8());
  const auto integer = static_cast<int>(std::floor(number));
  note(name, std::to_string(integer));
  return integer;
}

Thrown Options::throw_out_of_range(std::string_view name, std::string_view value) const {
  return throw_range_error(
      realm, absl::StrFormat("Value %s out of range for %s options property %s", value, owner_, name));
}

void Options::note(std::string_view name, std::string_view value) {
  answers_.append(1, ' ').append(name).append(1, '=').append(value);
}

Description& Description::add(std::string_view name, Value value) {
  if (!value.is_undefined()) object_->put(PropertyKey::from_text(name), value);
  return *this;
}

Description& Description::add(std::string_view name, std::string_view text) {
  return text.empty() ? *this : add(name, Value(String::intern(text)));
}

Description& Description::add(std::string_view name, std::optional<int> number) {
  return number ? add(name, Value::int32(*number)) : *this;
}

Array* create_array_of(Realm& realm, std::span<const std::string> strings) {
  ValueVector values;
  for (const std::string& text : strings) values.push_back(String::from_utf8(text));
  return Array::create(realm, values);
}

}  // namespace tercel::intl
