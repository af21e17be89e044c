#pragma once

// Making and comparing strings with no call, and with no branch on their length, which a processor cannot
// predict.
//
// A header of one block comes before the characters of any string. So the block that *ends* where some text
// ends lies in that string's cell, however short the text is, and it can be copied whole to where the text is
// to end. That spoils what lies before the text, so pieces go from right to left, and the header comes last.

#include "engine/value/string.h"

namespace tercel {

constexpr uint32_t kTextBlock = 16;
static_assert(kTextBlock == String::kCharsOffset);

// Below this length a copy is no larger than a rope or a slice, and is quicker to read. So a string of at
// most one block is flat.
constexpr uint32_t kMinSharingLength = kTextBlock + 1;

template <class Char>
void copy_block_before(Char* to_end, const uint8_t* from_end) {
  using Narrow = uint8_t __attribute__((ext_vector_type(kTextBlock)));
  using Units = Char __attribute__((ext_vector_type(kTextBlock)));
  Narrow block;
  std::memcpy(&block, from_end - kTextBlock, sizeof block);
  const Units units = __builtin_convertvector(block, Units);
  std::memcpy(to_end - kTextBlock, &units, sizeof units);
}

inline String* write_string_header(String* string, uint32_t length, uint8_t flags) {
  string->at<uint64_t>(0)[0] = Cell::header(length, static_cast<uint8_t>(String::kKind), flags, 0);
  string->at<uint64_t>(0)[1] = 0;
  return string;
}

// String::create, for at most a block of some string's characters.
inline String* copy_short_part(StringView text) {
  const uint32_t length = text.length();
  if (length < 2 || text.is_wide()) return String::create(text);
  auto* string = Heap::current().make<String>(String::kCharsOffset + length);
  copy_block_before(string->chars<uint8_t>() + length, text.latin1().data() + length);
  return write_string_header(string, length, 0);
}

// For the ends of two parts of strings, of at most a block each: bit n says that their units n differ.
inline uint32_t find_differences(const uint8_t* left_end, const uint8_t* right_end, uint32_t length) {
  using Block = uint8_t __attribute__((ext_vector_type(kTextBlock)));
  using Bits = bool __attribute__((ext_vector_type(kTextBlock)));
  Block left;
  Block right;
  std::memcpy(&left, left_end - kTextBlock, sizeof left);
  std::memcpy(&right, right_end - kTextBlock, sizeof right);
  return uint32_t{std::bit_cast<uint16_t>(__builtin_convertvector(left != right, Bits))} >>
         (kTextBlock - length);
}

// The same for the starts of two strings that are flat and narrow.
inline uint32_t find_differences(const String* left, const String* right, uint32_t length) {
  return find_differences(left->chars<uint8_t>() + length, right->chars<uint8_t>() + length, length);
}

inline bool are_flat_and_narrow(const String* left, const String* right) {
  return !((left->flags | right->flags) & (String::kWide | String::kSlice | String::kRope));
}

// String::concat, or null if that takes more.
[[gnu::always_inline]] inline String* concat_quickly(String* left, String* right) {
  const uint32_t start = left->length();
  const uint32_t length = start + right->length();
  if (start == 0 || start == length) return start == 0 ? right : left;
  const uint8_t wide = (left->flags | right->flags) & String::kWide;
  Heap& heap = Heap::current();
  if (length < kMinSharingLength) {
    auto* string = wide ? nullptr : heap.make_without_collecting<String>(String::kCharsOffset + length);
    if (!string) return nullptr;
    copy_block_before(string->chars<uint8_t>() + length, right->chars<uint8_t>() + (length - start));
    copy_block_before(string->chars<uint8_t>() + start, left->chars<uint8_t>() + start);
    return write_string_header(string, length, 0);
  }
  const size_t flat_size = String::kCharsOffset + size_t{2} * length;
  if (length > String::kMaxLength || flat_size > heap.limit() || flat_size > heap.max_unfailing_size())
    return nullptr;
  const uint64_t parts = left->index() | uint64_t{right->index()} << 32;
  auto* rope = heap.make_without_collecting<String>(String::kFirstOffset + sizeof parts);
  if (!rope) return nullptr;
  *rope->at<uint64_t>(String::kFirstOffset) = parts;
  return write_string_header(rope, length, String::kRope | wide);
}

}  // namespace tercel
