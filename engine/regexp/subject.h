// Reading a subject of either width: the steps that the matcher's instructions and its search are made of.
#pragma once

#include <algorithm>
#include <cstring>

#include "engine/regexp/program.h"
#include "engine/regexp/unicode.h"

namespace tercel::regexp {

// The text being matched. Functions that move return the new position, or null if they cannot.
template <typename Char>
struct Subject {
  static constexpr bool kIsWide = sizeof(Char) == 2;

  const Char* begin;
  const Char* end;

  static uint32_t slot_of(Char unit) { return std::min<uint32_t>(unit, kWideSlot); }
  uint32_t next_slot(const Char* at) const { return at == end ? kEndSlot : slot_of(*at); }

  // Whether a position lies between the halves of a surrogate pair.
  bool splits_pair(const Char* at) const {
    return kIsWide && at != end && is_trail_surrogate(*at) && at != begin && is_lead_surrogate(at[-1]);
  }

  // Reads the character at a position before the end, and moves past it.
  char32_t read(const Char*& at, bool pairs) const {
    const char32_t unit = *at++;
    return kIsWide && pairs && splits_pair(at) ? combine_surrogates(unit, *at++) : unit;
  }

  // Consumes one character of a class.
  const Char* take(const Char* at, const CharClass& members) const {
    return at != end && members.contains(read(at, members.reads_pairs)) ? at : nullptr;
  }

  const Char* take_behind(const Char* at, const CharClass& members) const {
    if (at == begin) return nullptr;
    --at;
    if (members.reads_pairs && splits_pair(at)) --at;
    return take(at, members) != nullptr ? at : nullptr;
  }

  // Consumes up to `max` characters of a class, and sets `shortest` to the position after `min` of them.
  [[gnu::always_inline]] const Char* take_run(const Char* at, const CharClass& members, uint32_t min,
                                              uint32_t max, const Char*& shortest) const {
    if (kIsWide && members.reads_pairs) {
      for (uint32_t count = 0;; ++count) {
        if (count == min) shortest = at;
        const Char* next = count < max ? take(at, members) : nullptr;
        if (next == nullptr) return count < min ? nullptr : at;
        at = next;
      }
    }
    const Char* const start = at;
    const Char* const limit = at + std::min<size_t>(max, end - at);
    while (at != limit && members.contains(*at)) ++at;
    if (static_cast<size_t>(at - start) < min) return nullptr;
    shortest = start + min;
    return at;
  }

  // Whether the units at a position, of which there are enough, equal a text.
  static bool has_text(const Char* at, const char16_t* text, uint32_t length) {
    for (uint32_t i = 0; i < length; ++i) {
      if (at[i] != text[i]) return false;
    }
    return true;
  }

  static bool is_line_terminator(char32_t c) { return c == '\n' || c == '\r' || (c | 1) == 0x2029; }

  bool is_word_boundary(const Char* at, CaseMode mode) const {
    const auto is_word = [mode](char32_t c) {
      return is_ascii_word(c) || (kIsWide && mode == CaseMode::kFolded && (c == kLongS || c == kKelvinSign));
    };
    return (at != begin && is_word(at[-1])) != (at != end && is_word(*at));
  }

  // Whether two stretches of equal length hold the same characters. Folding keeps a character in its plane.
  bool has_same_text(const Char* a, const Char* b, size_t length, CaseMode mode) const {
    if (mode == CaseMode::kExact) return std::equal(a, a + length, b);
    const bool pairs = mode == CaseMode::kFolded;
    for (const Char* const stop = a + length; a < stop;) {
      const char32_t left = read(a, pairs);
      const char32_t right = read(b, pairs);
      if (left != right && canonicalize(left, mode) != canonicalize(right, mode)) return false;
    }
    return true;
  }

  // Consumes the text of the group that a BackReference names.
  const Char* take_reference(const Char* at, const Instruction& reference, const int32_t* registers,
                             bool by_code_point) const {
    const int32_t from = registers[size_t{2} * reference.a];
    const int32_t to = registers[size_t{2} * reference.a + 1];
    if (from < 0 || to < 0) return at;
    const ptrdiff_t length = to - from;
    const bool backward = reference.c != 0;
    if (length > (backward ? at - begin : end - at)) return nullptr;
    const Char* const other_end = backward ? at - length : at + length;
    if (by_code_point && splits_pair(other_end)) return nullptr;
    const auto mode = static_cast<CaseMode>(reference.b);
    return has_same_text(begin + from, std::min(at, other_end), length, mode) ? other_end : nullptr;
  }

  // Whether a match may begin at a position that has at least the filter's width after it.
  static bool passes(const StartFilter& filter, const Char* at) {
    for (uint32_t offset = 0; offset < filter.width; ++offset) {
      if ((filter.masks[slot_of(at[offset])] >> offset & 1) == 0) return false;
    }
    return true;
  }

  // The first position from `at` to `last` that holds a unit.
  static const Char* find_unit(const Char* at, const Char* last, char16_t unit) {
    if constexpr (kIsWide) {
      using Lanes = uint16_t __attribute__((vector_size(16)));
      for (; last - at >= 8; at += 8) {
        Lanes lanes;
        std::memcpy(&lanes, at, sizeof lanes);
        if (__builtin_reduce_or(lanes == static_cast<uint16_t>(unit)) != 0) break;
      }
      while (at <= last && *at != unit) ++at;
      return at <= last ? at : nullptr;
    } else {
      return unit > kMaxLatin1 ? nullptr : static_cast<const Char*>(std::memchr(at, unit, last - at + 1));
    }
  }

  // The first position from `at` to `last` that passes a filter.
  static const Char* find_start(const StartFilter& filter, const Char* at, const Char* last) {
    if (filter.first_unit != StartFilter::kNone && at != last) {
      for (; at <= last; ++at) {
        at = find_unit(at, last, filter.first_unit);
        if (at == nullptr || passes(filter, at)) return at;
      }
      return nullptr;
    }
    const uint32_t width = filter.width;
    if (width == 0) return at;
    while (at <= last) {
      // A unit that fits no offset rules out every start whose window holds it.
      if (filter.masks[slot_of(at[width - 1])] == 0) {
        at += width;
      } else if (passes(filter, at)) {
        return at;
      } else {
        ++at;
      }
    }
    return nullptr;
  }
};

}  // namespace tercel::regexp
