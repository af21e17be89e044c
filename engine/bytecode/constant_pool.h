#pragma once

// The constants of one function, as plain data. Each realm that calls it makes its own values from them.

#include <span>
#include <vector>

#include "engine/syntax/text.h"

namespace tercel {

namespace syntax {
struct FunctionSummary;
}

// Names an entry of the pool, or nothing.
struct Pooled {
  explicit operator bool() const { return number != 0; }
  bool operator==(const Pooled&) const = default;

  uint32_t number = 0;  // From 1.
};

// A constant value.
class Literal {
 public:
  enum class Kind : uint8_t { kUndefined, kNull, kFalse, kTrue, kHole, kInt32, kPooled };

  Literal() = default;
  Literal(Pooled entry) : kind_(Kind::kPooled), number_(static_cast<int32_t>(entry.number)) {}
  static Literal undefined() { return {}; }
  static Literal null() { return {Kind::kNull, 0}; }
  static Literal hole() { return {Kind::kHole, 0}; }
  static Literal boolean(bool value) { return {value ? Kind::kTrue : Kind::kFalse, 0}; }
  static Literal int32(int32_t value) { return {Kind::kInt32, value}; }

  Kind kind() const { return kind_; }
  bool is_undefined() const { return kind_ == Kind::kUndefined; }
  bool is_nullish() const { return is_undefined() || kind_ == Kind::kNull; }
  bool is_int32() const { return kind_ == Kind::kInt32; }
  int32_t as_int32() const { return number_; }
  Pooled as_pooled() const { return {static_cast<uint32_t>(number_)}; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(kind_, number_);
  }

 private:
  Literal(Kind kind, int32_t number) : kind_(kind), number_(number) {}

  Kind kind_ = Kind::kUndefined;
  int32_t number_ = 0;
};

class ConstantPool {
 public:
  enum class Kind : uint8_t {
    kNumber,
    kString,
    kBigInt,  // Its text is that of the literal, without the `n`.
    kList,
    // The object of a tagged template. Its items are each piece's cooked text or undefined, and then its raw
    // text.
    kTemplate,
  };

  Pooled add_number(double value);
  // For kString and kBigInt.
  Pooled add_text(Kind kind, syntax::Text text);
  // For kList and kTemplate.
  Pooled add_items(Kind kind, std::span<const Literal> items);

  size_t count() const { return entries_.size(); }
  Kind kind_of(Pooled entry) const { return at(entry).kind; }
  double number_of(Pooled entry) const;
  // These two are good until the next addition.
  syntax::Text text_of(Pooled entry) const;
  std::span<const Literal> items_of(Pooled entry) const;

  // The hash of a text. `compute` gives it, and is called only by the first who ask.
  template <class Compute>
  uint32_t hash_of(Pooled entry, Compute compute) const {
    uint32_t* const known = &at(entry).hash;
    uint32_t hash = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (hash == 0) __atomic_store_n(known, hash = compute(), __ATOMIC_RELAXED);
    return hash;
  }

  void shrink();
  size_t bytes() const;
  // Hands its fields to what saves or loads it.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(entries_, bytes_, wide_text_, items_);
  }

 private:
  struct Entry {
    template <class Archive>
    void transfer(Archive& archive) {
      archive(kind, is_wide, begin, size);
    }

    Kind kind;
    bool is_wide;
    // A range of one of the arrays below.
    uint32_t begin;
    uint32_t size;
    mutable uint32_t hash = 0;  // It is not saved, since each process has its own seed.
  };

  const Entry& at(Pooled entry) const { return entries_[entry.number - 1]; }
  Pooled add(Entry entry);

  std::vector<Entry> entries_;
  std::vector<uint8_t> bytes_;  // Latin-1 text, and numbers.
  std::vector<char16_t> wide_text_;
  std::vector<Literal> items_;
};

}  // namespace tercel
