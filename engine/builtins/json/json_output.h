#pragma once

// Where JSON.stringify puts its text.
//
// That text comes in pieces of a few bytes. They go into a buffer on the native stack, after one test for
// room for each item, and are copied by whole blocks: what follows a piece overwrites any excess. Each full
// buffer becomes a string, so nothing is copied again as the text grows.

#include <cstring>

#include "engine/builtins/json/json_text.h"
#include "engine/value/short_text.h"
#include "engine/value/value_runtime.h"

namespace tercel {

class JsonOutput {
 public:
  // How many bytes the `put` functions may take in all, after make_room().
  static constexpr uint32_t kRoom = 192;
  static constexpr uint32_t kMaxPadded = 64;

  Result<void> make_room() { return cursor_ <= buffer_ + kCapacity - kRoom ? Result<void>() : flush(); }

  void put(char unit) { *cursor_++ = unit; }
  void put(std::string_view text) {
    StringView(text).copy_to(cursor_, false);
    cursor_ += text.size();
  }
  // For at most kMaxPadded bytes, after which a block more may be read.
  void put_padded(const char* text, uint32_t length) {
    char* to = std::exchange(cursor_, cursor_ + length);
    std::memcpy(to, text, kTextBlock);
    for (uint32_t done = kTextBlock; done < length; done += kTextBlock) {
      std::memcpy(to + done, text + done, kTextBlock);
    }
  }

  // Puts a string in quotes. False, with nothing put, unless it is short and needs no escape.
  [[gnu::always_inline]] bool put_if_plain(String* string) {
    const uint32_t length = string->length();
    if (length - 1 >= kMaxPlain || (string->flags & (String::kWide | String::kRope))) return false;
    char* to = cursor_;
    *to++ = '"';
    if (length < kMinSharingLength) {
      // Its cell is a whole number of words.
      const auto* words = string->chars<uint64_t>();
      const uint64_t block[] = {words[0], words[length > sizeof(uint64_t)]};
      if (copy_block(to, block) & ((1U << length) - 1)) return false;
    } else {
      const uint8_t* from = string->view().latin1().data();
      uint32_t specials = copy_block(to + length - kTextBlock, from + length - kTextBlock);
      for (uint32_t done = 0; done + kTextBlock < length; done += kTextBlock)
        specials |= copy_block(to + done, from + done);
      if (specials != 0) return false;
    }
    to[length] = '"';
    cursor_ = to + length + 1;
    return true;
  }

  // For any text. It leaves room as make_room() does.
  Result<void> append(StringView text) {
    if (!text.is_wide() && text.length() <= static_cast<size_t>(buffer_ + kCapacity - cursor_)) {
      text.copy_to(std::exchange(cursor_, cursor_ + text.length()), false);
      return make_room();
    }
    rest_.append(take_buffer());
    rest_.append(text);
    return check_rest();
  }

  Result<String*> finish() {
    TRY(flush());
    return TRY(String::concat(start_, TRY(rest_.finish())))->try_flatten();
  }

 private:
  static constexpr uint32_t kCapacity = 2032;
  static constexpr uint32_t kMaxPlain = 96;
  static_assert(kMaxPadded + kMaxPlain + kTextBlock + sizeof(",: \"\"") <= kRoom);

  // Bit n of the result says whether is_json_special accepts byte n.
  static uint32_t copy_block(char* to, const void* from) {
    using Block = uint8_t __attribute__((ext_vector_type(kTextBlock)));
    using Bits = bool __attribute__((ext_vector_type(kTextBlock)));
    Block block;
    std::memcpy(&block, from, sizeof block);
    std::memcpy(to, &block, sizeof block);
    return std::bit_cast<uint16_t>(
        __builtin_convertvector((block < ' ') | (block == '"') | (block == '\\'), Bits));
  }

  StringView take_buffer() { return std::string_view(buffer_, std::exchange(cursor_, buffer_)); }

  Result<void> check_rest() {
    if (rest_.failed()) TRY(rest_.finish());
    return value_runtime().poll();
  }

  [[gnu::noinline]] Result<void> flush() {
    if (rest_.length() == 0) {
      start_ = TRY(String::concat(start_, TRY(String::try_create(take_buffer()))));
    } else {
      rest_.append(take_buffer());
    }
    return check_rest();
  }

  // The text is these three in turn. The second is empty until a piece is wide, or too long for the buffer.
  String* start_ = String::empty();
  StringBuilder rest_;
  char buffer_[kCapacity];
  char* cursor_ = buffer_;
};

}  // namespace tercel
