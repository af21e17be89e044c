#pragma once

// What names a property: an index, an interned string or a symbol.

#include "engine/base/numbers.h"
#include "engine/value/string.h"

namespace tercel {

// An array index, an interned string that is not one, or a symbol. Equal keys have equal bits.
class PropertyKey {
 public:
  PropertyKey() = default;
  PropertyKey(const Symbol* symbol) : bits_(symbol) {}
  static PropertyKey from_index(uint64_t index) {
    return index <= kMaxArrayIndex ? PropertyKey(Value::tagged(kInt32Tag, index)) : from_large_index(index);
  }
  static PropertyKey from_string(String* string) {
    return string->is_atom() && is_known_name(string) ? PropertyKey(Value(string)) : classify(string);
  }
  static PropertyKey from_text(StringView text);
  // Whether this atom has been a key already, and was no index.
  static bool is_known_name(const String* atom) { return atom->mode & Name::kIsNoIndex; }
  // For a symbol, or an atom that is known not to be an array index.
  static PropertyKey from_name(const Name* name) {
    return PropertyKey(
        Value::tagged(kind_of(name) == CellKind::kSymbol ? kSymbolTag : kStringTag, name->index()));
  }
  // Keys travel in lists and vectors in this form, which is not a script's value when the key is an index.
  static PropertyKey unpack(Value packed) { return PropertyKey(packed); }
  Value pack() const { return bits_; }

  bool is_index() const { return bits_.is_int32(); }
  bool is_symbol() const { return bits_.is_symbol(); }
  // False for an index.
  bool is_string() const { return bits_.is_string(); }
  bool is_private() const { return is_symbol() && as_symbol()->is_private(); }
  uint32_t as_index() const { return bits_.payload(); }
  String* as_string() const { return bits_.as_string(); }
  Symbol* as_symbol() const { return bits_.as_symbol(); }
  Name* as_name() const { return bits_.as<Name>(); }

  // The string or symbol that a script sees.
  Value to_value() const;
  // For messages: `name`, `3` or `Symbol(description)`.
  std::string describe() const;

  uint32_t cell_index_or_zero() const { return bits_.cell_index_or_zero(); }
  bool operator==(const PropertyKey&) const = default;

 private:
  explicit PropertyKey(Value bits) : bits_(bits) {}
  static PropertyKey from_large_index(uint64_t index);
  static PropertyKey classify(String* string);

  Value bits_;
};

// Interns on each use. Hot code takes its keys from names().
inline PropertyKey operator""_key(const char* text, size_t length) {
  return PropertyKey::from_text(std::string_view(text, length));
}

}  // namespace tercel
