// Hashing, comparing and copying characters of either width.

#include <unicode/ustring.h>

#include <algorithm>
#include <cstring>

#include "engine/base/hash_seed.h"
#include "engine/value/string.h"

namespace tercel {

namespace {

uint64_t mix(uint64_t state, uint64_t word) {
  const __uint128_t product = static_cast<__uint128_t>(state ^ word) * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// From 1 to 8 bytes, by loads that may overlap.
uint64_t load_bytes(const uint8_t* bytes, size_t count) {
  if (count < sizeof(uint32_t))
    return bytes[0] | uint64_t{bytes[count / 2]} << 8 * (count / 2) |
           uint64_t{bytes[count - 1]} << 8 * (count - 1);
  uint32_t first = 0;
  uint32_t last = 0;
  std::memcpy(&first, bytes, sizeof first);
  std::memcpy(&last, bytes + count - sizeof last, sizeof last);
  return first | uint64_t{last} << 8 * (count - sizeof last);
}

// Hashes the low bytes of eight units at a time, and their high bytes only if any is set.
template <class Char>
uint64_t hash_units(std::span<const Char> units) {
  uint64_t state = hash_seed() + units.size();
  for (size_t i = 0; i < units.size(); i += 8) {
    const size_t count = std::min<size_t>(8, units.size() - i);
    uint64_t low = 0;
    uint64_t high = 0;
    if constexpr (sizeof(Char) == 1) {
      low = load_bytes(&units[i], count);
    } else {
#pragma clang loop vectorize(disable) unroll(disable)
      for (size_t j = 0; j < count; ++j) {
        low |= static_cast<uint64_t>(units[i + j] & 0xFF) << (8 * j);
        high |= static_cast<uint64_t>(units[i + j] >> 8) << (8 * j);
      }
    }
    state = mix(state, low);
    if (high != 0) state = mix(state, high);
  }
  return state;
}

}  // namespace

bool StringView::operator==(const StringView& other) const {
  if (length_ != other.length_) return false;
  if (wide_ == other.wide_) return std::memcmp(data_, other.data_, size_t{length_} << wide_) == 0;
  return compare(other) == 0;
}

int StringView::compare(StringView other) const {
  const size_t common = std::min(length_, other.length_);
  const int order = !wide_ && !other.wide_ ? std::memcmp(data_, other.data_, common) : visit([&](auto left) {
    return other.visit([&](auto right) {
      const auto [a, b] = std::mismatch(left.begin(), left.begin() + common, right.begin());
      return a == left.begin() + common ? 0 : *a - *b;
    });
  });
  return order != 0 ? order : (length_ > other.length_) - (length_ < other.length_);
}

uint32_t StringView::hash() const {
  const uint64_t state = visit([](auto units) { return hash_units(units); });
  return std::max<uint32_t>(state ^ state >> 32, 1);
}

void StringView::convert_to(void* destination) const {
  if (wide_) {
    std::copy_n(utf16().data(), length_, static_cast<uint8_t*>(destination));
  } else {
    std::copy_n(latin1().data(), length_, static_cast<char16_t*>(destination));
  }
}

std::u16string StringView::to_utf16() const {
  std::u16string text(length_, 0);
  copy_to(text.data(), true);
  return text;
}

bool StringView::is_ascii() const {
  return visit([](auto units) {
    typename decltype(units)::value_type all = 0;
    for (const auto unit : units) all |= unit;
    return all < 0x80;
  });
}

std::string StringView::to_utf8() const {
  if (is_ascii()) {
    std::string text(length_, '\0');
    copy_to(text.data(), false);
    return text;
  }
  return visit([](auto units) {
    // Only a pair of surrogates takes less than this counts. Three times the longest string fits 32 bits.
    uint32_t size = units.size();
    for (const char16_t unit : units) size += (unit >= 0x80) + (unit >= 0x800);
    std::string text(size, '\0');
    char* bytes = text.data();
    size_t count = 0;
    for (size_t i = 0; i < units.size();) {
      UChar32 code_point = 0;
      U16_NEXT_OR_FFFD(units.data(), i, units.size(), code_point);
      U8_APPEND_UNSAFE(bytes, count, code_point);
    }
    text.resize(count);
    return text;
  });
}

}  // namespace tercel
