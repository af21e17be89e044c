// Tells indexes from names, and turns keys back into values.

#include "engine/value/property_key.h"

#include "engine/value/number.h"

namespace tercel {

PropertyKey PropertyKey::classify(String* string) {
  if (!string->atom || !(string->atom->mode & Name::kIsNoIndex)) {
    if (const auto index = parse_array_index(string->view())) return from_index(*index);
    string->to_atom()->mode |= Name::kIsNoIndex;
  }
  return PropertyKey(Value(string->to_atom()));
}

PropertyKey PropertyKey::from_text(StringView text) {
  if (const auto index = parse_array_index(text)) return from_index(*index);
  String* atom = String::intern(text);
  atom->mode |= Name::kIsNoIndex;
  return PropertyKey(Value(atom));
}

PropertyKey PropertyKey::from_large_index(uint64_t index) { return from_string(number_to_string(index)); }

Value PropertyKey::to_value() const { return is_index() ? number_to_string(as_index()) : bits_; }

std::string PropertyKey::describe() const {
  if (is_index()) return std::to_string(as_index());
  if (is_string()) return as_string()->to_utf8();
  const std::string text = as_symbol()->description ? as_symbol()->description->to_utf8() : "";
  return is_private() ? text : "Symbol(" + text + ")";
}

}  // namespace tercel
