#pragma once

// Reads an `options` argument, and writes the result of `resolvedOptions`. An option that is one of several
// strings stays that string, as a view of a literal; the empty string stands for undefined.

#include <optional>
#include <string>

#include "engine/builtins/common/builtin.h"

namespace tercel::intl {

using Choice = std::string_view;

// No real tag, and no value of an option, comes near this length. It bounds the work and memory for one.
constexpr uint32_t kMaxNameLength = 1024;

// ToString, for a tag, a code or a name.
Result<std::string> to_name(Realm& realm, Value value);

// ECMA-402, CoerceOptionsToObject; and GetOptionsObject, which the newer constructors use.
enum class OptionsArgument : uint8_t { kCoerced, kObject };

// It lives on the native stack.
class Options {
 public:
  // `owner` names the class in messages.
  Options(Realm& realm, std::string_view owner) : realm(realm), owner_(owner) {}

  Result<void> open(Value options, OptionsArgument argument);

  Result<Value> get(std::string_view name);

  // ECMA-402, GetOption
  Result<Choice> choice(std::string_view name, std::span<const Choice> values, Choice fallback = {});
  Result<Choice> choice(std::string_view name, std::initializer_list<Choice> values, Choice fallback = {}) {
    return choice(name, std::span(values), fallback);
  }
  Result<std::optional<bool>> boolean(std::string_view name);
  // Any string that `is_valid` accepts.
  Result<std::string> text(std::string_view name, bool (*is_valid)(std::string_view));
  // ECMA-402, GetNumberOption
  Result<std::optional<int>> number(std::string_view name, int minimum, int maximum);

  // The same, for a value that has been read with `get`.
  Result<Choice> to_choice(std::string_view name, Value value, std::span<const Choice> values);
  Result<std::optional<int>> to_number(std::string_view name, Value value, int minimum, int maximum);

  Thrown throw_out_of_range(std::string_view name, std::string_view value) const;

  // Adds to the fingerprint something that was not read through the methods above.
  void note(std::string_view name, std::string_view value);
  // Equal for two readers of one class only if they have given the same answers.
  std::string fingerprint() const { return std::string(owner_) + answers_; }

  Realm& realm;

 private:
  std::string_view owner_;
  Object* object_ = nullptr;
  std::string answers_;
};

// An ordinary object that is filled in order. What is undefined is left out.
class Description {
 public:
  explicit Description(Realm& realm) : object_(Object::create(realm)) {}

  Description& add(std::string_view name, Value value);
  Description& add(std::string_view name, std::string_view text);
  Description& add(std::string_view name, std::optional<int> number);
  Object* object() const { return object_; }

 private:
  Object* object_;
};

Array* create_array_of(Realm& realm, std::span<const std::string> strings);

}  // namespace tercel::intl
