#pragma once

// Strings and symbols. A string is flat, a slice of a flat one, or a rope of two others.

#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "engine/value/result.h"
#include "gc/heap.h"

namespace tercel {

// The code units of a string. Holding one on the native stack keeps the string's characters alive.
class StringView {
 public:
  StringView() = default;
  StringView(const void* data, size_t length, bool wide) : data_(data), length_(length), wide_(wide) {}
  // Each byte is one Latin-1 code unit.
  StringView(std::string_view text) : StringView(text.data(), text.size(), false) {}
  StringView(const char* text) : StringView(std::string_view(text)) {}
  StringView(std::u16string_view text) : StringView(text.data(), text.size(), true) {}

  uint32_t length() const { return length_; }
  bool empty() const { return length_ == 0; }
  bool is_wide() const { return wide_; }
  bool is_ascii() const;
  std::span<const uint8_t> latin1() const { return {static_cast<const uint8_t*>(data_), length_}; }
  std::span<const char16_t> utf16() const { return {static_cast<const char16_t*>(data_), length_}; }
  char16_t operator[](size_t index) const { return wide_ ? utf16()[index] : latin1()[index]; }
  StringView substring(size_t begin, size_t end) const {
    return {static_cast<const char*>(data_) + (begin << wide_), end - begin, wide_};
  }

  // Calls `function` with latin1() or utf16(), whichever this is.
  template <class Function>
  auto visit(Function function) const {
    return wide_ ? function(utf16()) : function(latin1());
  }

  bool operator==(const StringView& other) const;
  // Negative, zero or positive, by code units.
  int compare(StringView other) const;
  // The same for equal text of either width, and never zero.
  uint32_t hash() const;
  // Copies into Latin-1 memory only when every unit fits.
  void copy_to(void* destination, bool wide) const {
    wide == wide_ ? copy_bytes(static_cast<char*>(destination)) : convert_to(destination);
  }
  // Lone surrogates become U+FFFD.
  std::string to_utf8() const;
  std::u16string to_utf16() const;

 private:
  // Most pieces of text are so short that a call of memcpy would take longer than the copy.
  [[gnu::always_inline]] void copy_bytes(char* to) const {
    const auto* from = static_cast<const char*>(data_);
    const size_t size = size_t{length_} << wide_;
    const auto copy_ends = [&](size_t piece) __attribute__((always_inline)) {
      std::memcpy(to, from, piece);
      std::memcpy(to + size - piece, from + size - piece, piece);
    };
    if (size > 16) {
      std::memcpy(to, from, size);
    } else if (size >= 4) {
      size >= 8 ? copy_ends(8) : copy_ends(4);
    } else if (size > 0) {
      copy_ends(1);
      to[size / 2] = from[size / 2];
    }
  }
  // To the other width.
  void convert_to(void* destination) const;

  const void* data_ = "";
  uint32_t length_ = 0;
  bool wide_ = false;
};

// What strings and symbols share, so that a keyed cache treats them alike.
class Name : public Cell {
 public:
  // Bits of `mode`, for an atom or a symbol. engine/object/lasting_names.h explains the last three.
  static constexpr uint8_t kIsNoIndex = 1;      // It is known not to spell an array index.
  static constexpr uint8_t kIsFolded = 2;       // Optimized code has relied on a property of this name.
  static constexpr uint8_t kHasChanged = 4;     // Such a property has then changed, so no more code does.
  static constexpr uint8_t kIsOverwritten = 8;  // Caches and tables may write such a property unseen.

  uint32_t cached_hash = 0;
  // The interned string with this text, once known. An atom or a symbol refers to itself.
  Ref<Name> atom;
};

// Latin-1 or UTF-16 text: flat (characters follow the header), a slice of a flat string, or a rope.
// A wide string may hold only Latin-1 characters.
class String : public Name {
 public:
  static constexpr CellKind kKind = CellKind::kString;
  // The byte length of the longest string fits an int32, and so does the sum of two lengths.
  static constexpr uint32_t kMaxLength = (1U << 30) - 25;

  // Bits of `flags`.
  static constexpr uint8_t kWide = 1;
  static constexpr uint8_t kSlice = 2;
  static constexpr uint8_t kRope = 4;
  static constexpr uint8_t kAppendable = 8;  // A flat string that only slices see, with room to grow.

  static constexpr uint32_t kCharsOffset = 16;
  static constexpr uint32_t kFirstOffset = 16;   // A slice's base, or a rope's left part.
  static constexpr uint32_t kSecondOffset = 20;  // A slice's start, or a rope's right part.

  struct Parts {
    Ref<String> rope;
    Ref<String> left;
    Ref<String> right;
  };

  // For text whose length is known to be modest. Wide text that fits Latin-1 is narrowed.
  static String* create(StringView text);
  // Ill-formed bytes become U+FFFD.
  static String* from_utf8(std::string_view text);
  static String* from_code_unit(char16_t unit);
  static String* empty();
  // The interned string with this text.
  static String* intern(StringView text);

  // These throw RangeError past kMaxLength, and stop the script past the memory limit.
  static Result<String*> try_create(StringView text);
  // A flat string whose characters the caller writes at once, through chars().
  static Result<String*> allocate(size_t length, bool wide);
  static Result<String*> concat(String* left, String* right);

  uint32_t length() const { return word; }
  bool is_wide() const { return flags & kWide; }
  bool is_rope() const { return flags & kRope; }
  bool is_atom() const { return atom.index() == index(); }
  template <class Char>
  Char* chars() const {
    return at<Char>(kCharsOffset);
  }

  // Flattens a rope, or stops the script if that would pass the memory limit. It gives this string.
  Result<String*> try_flatten() { return is_rope() ? try_flatten_rope() : this; }
  // Makes Runtime::overdrawn_rope a rope again.
  static void restore_overdrawn_rope();
  // Flattens a rope, so it may allocate, and pass the memory limit. Call try_flatten first where that can be
  // done.
  StringView view() {
    if (flags & (kSlice | kRope)) {
      if (flags & kRope) flatten();
      return {cell_at<String>(first())->chars<char>() + (size_t{second()} << is_wide()), length(), is_wide()};
    }
    return {chars<char>(), length(), is_wide()};
  }
  String* substring(uint32_t begin, uint32_t end);
  uint32_t hash() { return cached_hash ? cached_hash : cached_hash = view().hash(); }
  String* to_atom() { return atom ? static_cast<String*>(atom.get()) : find_atom(); }
  bool equals(String* other) {
    if (atom && other->atom) return atom.index() == other->atom.index();
    return this == other || (length() == other->length() && equals_slowly(other));
  }
  // For a name or a message, which is cut short after this many code units.
  static constexpr uint32_t kMaxQuotedLength = 1 << 20;
  std::string to_utf8();

  void trace(Marker& marker) const {
    marker.mark(atom);
    if (flags & (kSlice | kRope)) marker.mark_index(first());
    if (flags & kRope) marker.mark_index(second());
  }

 private:
  uint32_t& first() const { return *at<uint32_t>(kFirstOffset); }
  uint32_t& second() const { return *at<uint32_t>(kSecondOffset); }
  static String* create_pair(uint8_t flags, uint32_t length, uint32_t first, uint32_t second);
  Result<String*> try_flatten_rope();
  void flatten();
  // Null if there is no room, and then the script has been asked to stop.
  String* find_buffer(uint32_t& present);
  void move_into(String* buffer, uint32_t present);
  String* find_atom();
  bool equals_slowly(String* other);
};

class Symbol : public Name {
 public:
  static constexpr CellKind kKind = CellKind::kSymbol;

  // Bits of `flags`.
  static constexpr uint8_t kPrivate = 1;     // A `#name`: own, unlisted, and unseen by proxies.
  static constexpr uint8_t kRegistered = 2;  // From Symbol.for.

  static Symbol* create(String* description, uint8_t flags = 0);
  bool is_private() const { return flags & kPrivate; }
  void trace(Marker& marker) const { marker.mark(description); }

  Field<String> description;  // May be null.
};

// Builds a string piece by piece. Failure is remembered, and reported by finish(). It lives on the native
// stack.
class StringBuilder {
 public:
  StringBuilder() = default;
  StringBuilder(const StringBuilder&) = delete;
  StringBuilder& operator=(const StringBuilder&) = delete;

  void append(char16_t unit) {
    if (length_ == capacity_ || (unit > 0xFF && !wide_)) [[unlikely]] {
      if (!reserve(1, unit > 0xFF)) return;
    }
    if (wide_) {
      static_cast<char16_t*>(data_)[length_++] = unit;
    } else {
      static_cast<uint8_t*>(data_)[length_++] = unit;
    }
  }
  void append(StringView text) {
    if (wide_ || text.is_wide() || text.length() > capacity_ - length_) [[unlikely]]
      return append_slowly(text);
    text.copy_to(static_cast<char*>(data_) + length_, false);
    length_ += text.length();
  }
  void append(String* string) { append(string->view()); }
  void append_code_point(char32_t code_point);

  size_t length() const { return length_; }
  StringView view() const { return {data_, length_, wide_}; }
  void truncate(size_t length) { length_ = length; }
  // True once the text is too long or memory has run out; finish() then throws.
  bool failed() const { return failed_; }
  Result<String*> finish();

 private:
  static constexpr size_t kInlineBytes = 128;
  bool reserve(size_t extra, bool wide);
  void append_slowly(StringView text);

  alignas(char16_t) char inline_[kInlineBytes];
  void* data_ = inline_;
  size_t length_ = 0;
  size_t capacity_ = kInlineBytes;
  bool wide_ = false;
  bool failed_ = false;
};

// WhiteSpace or LineTerminator.
bool is_white_space(char16_t unit);

}  // namespace tercel
