// A search compares the whole needle only where its first and last units both fit, which rules out nearly
// every place in real text. If too many of those comparisons fail late, Knuth-Morris-Pratt takes over.

#include "engine/builtins/text/search.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "engine/value/short_text.h"

namespace tercel {
namespace {

// How many units failed comparisons may read for each unit of progress, and before any progress.
constexpr size_t kWastePerUnit = 8;
constexpr size_t kFreeWaste = 256;

constexpr size_t kLanes = 16;

// Bit n says whether `units[n]` is `wanted`.
template <class Char>
uint16_t lanes_equal(const Char* units, Char wanted) {
  using Unit = std::conditional_t<sizeof(Char) == 1, uint8_t, uint16_t>;
  using Units = Unit __attribute__((ext_vector_type(kLanes)));
  using Bits = bool __attribute__((ext_vector_type(kLanes)));
  Units block;
  std::memcpy(&block, units, sizeof block);
  return std::bit_cast<uint16_t>(__builtin_convertvector(block == static_cast<Unit>(wanted), Bits));
}

// The offset of the first occurrence, in the direction of the iterators.
template <class Text, class Needle>
[[gnu::noinline]] int32_t knuth_morris_pratt(const Text& text, size_t length, const Needle& needle,
                                             size_t needle_length) {
  std::vector<uint32_t> border(needle_length);
  const auto extend = [&](uint32_t matched, char16_t unit) {
    while (matched > 0 && needle[matched] != unit) matched = border[matched - 1];
    return matched + (needle[matched] == unit);
  };
  for (size_t i = 1; i < needle_length; ++i) border[i] = extend(border[i - 1], needle[i]);
  for (size_t i = 0, matched = 0; i < length; ++i) {
    matched = extend(matched, text[i]);
    if (matched == needle_length) return i + 1 - needle_length;
  }
  return kNotFound;
}

template <class Char, class NeedleChar>
size_t common_prefix(const Char* text, std::span<const NeedleChar> needle) {
  return std::mismatch(needle.begin(), needle.end(), text).first - needle.begin();
}

template <class Char, class NeedleChar>
int32_t find_forward(std::span<const Char> text, std::span<const NeedleChar> needle, size_t from) {
  const size_t span = needle.size() - 1;
  const size_t end = text.size() - span;
  size_t waste = 0;
  size_t at = from;
  for (; at + kLanes <= end; at += kLanes) {
    uint32_t candidates =
        lanes_equal<Char>(&text[at], needle.front()) & lanes_equal<Char>(&text[at + span], needle.back());
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t start = at + std::countr_zero(candidates);
      const size_t matched = common_prefix(&text[start], needle);
      if (matched == needle.size()) return start;
      waste += matched;
    }
    if (waste > kFreeWaste + (at - from) * kWastePerUnit) [[unlikely]] {
      const int32_t offset = knuth_morris_pratt(&text[at], text.size() - at, needle.data(), needle.size());
      return offset == kNotFound ? kNotFound : at + offset;
    }
  }
  for (; at < end; ++at) {
    if (text[at] == needle.front() && common_prefix(&text[at], needle) == needle.size()) return at;
  }
  return kNotFound;
}

template <class Char, class NeedleChar>
int32_t find_backward(std::span<const Char> text, std::span<const NeedleChar> needle, size_t from) {
  size_t waste = 0;
  for (size_t at = from + 1; at-- > 0;) {
    if (text[at] != needle.front()) continue;
    const size_t matched = common_prefix(&text[at], needle);
    if (matched == needle.size()) return at;
    waste += matched;
    if (waste > kFreeWaste + (from - at) * kWastePerUnit) [[unlikely]] {
      const std::span<const Char> rest = text.first(at + needle.size());
      const int32_t offset = knuth_morris_pratt(rest.rbegin(), rest.size(), needle.rbegin(), needle.size());
      return offset == kNotFound ? kNotFound : at - offset;
    }
  }
  return kNotFound;
}

}  // namespace

int32_t string_index_of(StringView text, StringView wanted, uint32_t from) {
  if (from + wanted.length() > text.length()) return kNotFound;
  if (wanted.empty()) return from;
  if (wanted.length() == 1 && !text.is_wide() && !wanted.is_wide()) {
    const uint8_t* units = text.latin1().data();
    const void* found = std::memchr(units + from, wanted.latin1()[0], text.length() - from);
    return found ? static_cast<const uint8_t*>(found) - units : kNotFound;
  }
  return text.visit([&](auto units) {
    return wanted.visit([&](auto needle) { return find_forward(units, needle, from); });
  });
}

bool occurs_at(String* string, String* wanted, int64_t start) {
  const uint32_t length = wanted->length();
  if (start < 0 || start + length > string->length()) return false;
  const StringView part = string->view().substring(start, start + length);
  if (length > kTextBlock || string->is_wide() || wanted->is_wide()) return part == wanted->view();
  return find_differences(part.latin1().data() + length, wanted->chars<uint8_t>() + length, length) == 0;
}

int32_t string_last_index_of(StringView text, StringView wanted, uint32_t from) {
  if (wanted.length() > text.length()) return kNotFound;
  from = std::min(from, text.length() - wanted.length());
  if (wanted.empty()) return from;
  return text.visit([&](auto units) {
    return wanted.visit([&](auto needle) { return find_backward(units, needle, from); });
  });
}

}  // namespace tercel
