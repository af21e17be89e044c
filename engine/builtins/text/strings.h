#pragma once

// What the files of String and RegExp builtins share.

#include <algorithm>

#include "engine/builtins/common/builtin.h"
#include "engine/regexp/unicode.h"

namespace tercel {

[[gnu::cold]] Thrown throw_nullish_receiver(Realm& realm, CallArgs args);
[[gnu::cold]] Thrown throw_invalid_string_length(Realm& realm);

// ToString(RequireObjectCoercible(this)), for a method that reads it.
inline Result<String*> receiver_string(Realm& realm, CallArgs args) {
  if (args.receiver().is_string()) [[likely]]
    return args.receiver().as_string()->try_flatten();
  if (args.receiver().is_nullish()) return throw_nullish_receiver(realm, args);
  return to_string_slowly(realm, args.receiver());
}

// ECMA-262, CodePointAt
inline char32_t code_point_at(StringView text, uint32_t index) {
  const char16_t first = text[index];
  if (!regexp::is_lead_surrogate(first) || index + 1 == text.length() ||
      !regexp::is_trail_surrogate(text[index + 1]))
    return first;
  return regexp::combine_surrogates(first, text[index + 1]);
}

inline uint32_t code_unit_count(char32_t code_point) { return code_point > 0xFFFF ? 2 : 1; }

inline bool is_surrogate(char32_t code_point) {
  return code_point >= regexp::kFirstSurrogate && code_point <= regexp::kLastSurrogate;
}

// ECMA-262, AdvanceStringIndex
inline int64_t advance_string_index(StringView text, int64_t index, bool by_code_point) {
  return index + (by_code_point && index < text.length() ? code_unit_count(code_point_at(text, index)) : 1);
}

// For strings that are usually a few units long.
inline bool has_unit(String* string, char wanted) {
  return string->view().visit([&](auto units) { return std::ranges::find(units, wanted) != units.end(); });
}

// An empty array with room for a few strings.
inline Result<Array*> create_string_array(Realm& realm) {
  constexpr uint32_t kCapacity = 4;
  Array* array = TRY(Array::create_with_length(realm, kCapacity, nullptr, ElementMode::kValue));
  array->length = 0;
  return array;
}

// The `limit` argument of `split`.
inline Result<uint32_t> to_split_limit(Realm& realm, Value limit) {
  if (limit.is_undefined()) return UINT32_MAX;
  return to_uint32(realm, limit);
}

// Parts of String.prototype: the methods that take a pattern, and those that need Unicode's tables.
void define_string_pattern_methods(Realm& realm, Object* prototype);
void define_string_unicode_methods(Realm& realm, Object* prototype);

// ECMA-262, String.prototype[Symbol.iterator]
Result<Value> create_string_iterator(Realm& realm, CallArgs args);

}  // namespace tercel
