#pragma once

// Borrowed characters, in Latin-1 or UTF-16.

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/hash_seed.h"

namespace tercel::syntax {

// A borrowed run of Latin-1 or UTF-16 code units. Equality and hash ignore the width.
class Text {
 public:
  constexpr Text() = default;
  constexpr Text(std::string_view latin1) : data_(latin1.data()), length_(latin1.size()) {}
  constexpr Text(std::span<const uint8_t> latin1) : data_(latin1.data()), length_(latin1.size()) {}
  constexpr Text(std::u16string_view units) : data_(units.data()), length_(units.size()), wide_(true) {}
  constexpr Text(std::span<const char16_t> units) : data_(units.data()), length_(units.size()), wide_(true) {}

  uint32_t length() const { return length_; }
  bool is_wide() const { return wide_; }
  std::span<const uint8_t> latin1() const { return {static_cast<const uint8_t*>(data_), length_}; }
  std::u16string_view utf16() const { return {static_cast<const char16_t*>(data_), length_}; }
  char16_t operator[](uint32_t index) const { return wide_ ? utf16()[index] : latin1()[index]; }

  // The units from `start` up to, but not including, `end`.
  Text slice(uint32_t start, uint32_t end) const {
    return wide_ ? Text(utf16().substr(start, end - start)) : Text(latin1().subspan(start, end - start));
  }

  bool operator==(const Text& other) const;
  // An order that is quick to decide: by length first.
  bool precedes(Text other) const {
    if (length_ != other.length_) return length_ < other.length_;
    for (uint32_t i = 0; i < length_; i++) {
      if ((*this)[i] != other[i]) return (*this)[i] < other[i];
    }
    return false;
  }
  uint32_t hash() const;
  std::u16string to_utf16() const;
  // For messages, so a long one is cut short. A lone surrogate becomes U+FFFD.
  std::string to_utf8() const;

  // Computes `hash` a unit at a time, so that the lexer can hash as it scans.
  class Hasher {
   public:
    // Without the rotation this is a polynomial, and some names would collide whatever the seed.
    void add(char16_t unit) { state_ = (std::rotl(state_, 29) ^ unit) * 0x9E3779B97F4A7C15; }
    uint32_t hash() const { return state_ >> 32; }

   private:
    uint64_t state_ = hash_seed();
  };

 private:
  const void* data_ = "";
  uint32_t length_ = 0;
  bool wide_ = false;
};

// Whether the code point ends a line of source.
constexpr bool is_line_terminator(int32_t c) { return c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029; }

}  // namespace tercel::syntax
