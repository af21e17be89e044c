// Hashes text.

#include "engine/syntax/text.h"

#include <unicode/ustring.h>

#include <cstring>

namespace tercel::syntax {

bool Text::operator==(const Text& other) const {
  if (length_ != other.length_) return false;
  if (length_ == 0) return true;
  if (wide_ == other.wide_) return std::memcmp(data_, other.data_, size_t{length_} << wide_) == 0;
  for (uint32_t i = 0; i < length_; i++) {
    if ((*this)[i] != other[i]) return false;
  }
  return true;
}

uint32_t Text::hash() const {
  Hasher hasher;
  for (uint32_t i = 0; i < length_; i++) hasher.add((*this)[i]);
  return hasher.hash();
}

std::u16string Text::to_utf16() const {
  if (wide_) return std::u16string(utf16());
  return {latin1().begin(), latin1().end()};
}

std::string Text::to_utf8() const {
  constexpr uint32_t kMaxQuotedLength = 1 << 16;
  Text start = *this;
  start.length_ = std::min(length_, kMaxQuotedLength);
  const std::u16string units = start.to_utf16();
  UErrorCode status = U_ZERO_ERROR;
  int32_t size = 0;
  u_strToUTF8WithSub(nullptr, 0, &size, units.data(), units.size(), 0xFFFD, nullptr, &status);
  std::string bytes(size, '\0');
  status = U_ZERO_ERROR;
  u_strToUTF8WithSub(bytes.data(), size, nullptr, units.data(), units.size(), 0xFFFD, nullptr, &status);
  return bytes;
}

}  // namespace tercel::syntax
