#pragma once

// Plain arrays and lists of values or bytes, for the engine's own use.

#include <initializer_list>
#include <span>

#include "engine/value/result.h"
#include "gc/heap.h"

namespace tercel {

using Values = std::span<const Value>;

// A cell of a fixed number of values: out-of-line properties, lists, and any internal record.
class ValueArray : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kValueArray;
  static constexpr uint32_t kDataOffset = sizeof(Cell);

  // The values start as +0.
  static ValueArray* create(size_t size) {
    auto* array = Heap::current().make<ValueArray>(kDataOffset + size * sizeof(Value));
    array->word = size;
    return array;
  }
  static ValueArray* create(Values values, size_t size);
  static ValueArray* of(std::initializer_list<Value> values) { return create(values, values.size()); }

  uint32_t size() const { return word; }
  Value* data() const { return at<Value>(kDataOffset); }
  Values values() const { return {data(), size()}; }
  Value get(size_t index) const { return data()[index]; }
  void set(size_t index, Value value) { at<Slot>(kDataOffset)[index].set(this, value); }

  void trace(Marker& marker) const {
    for (const Value value : values()) marker.mark(value);
  }
  void trace_part(Marker& marker, size_t begin, size_t end) const;
};

// A cell of bytes that holds no references.
class Bytes : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kBytes;
  uint8_t* data() const { return at<uint8_t>(sizeof(Cell)); }
};

// An immutable sequence in one value: arguments, bound arguments, keys. Its length is in the value's
// tag, and the empty list has no cell. Past kMaxLength the value refers to a ValueArray instead.
class List {
 public:
  static constexpr size_t kMaxLength = 0xFFFF;

  List() = default;
  explicit List(Value value) : value_(value) {}
  static List create(Values items);

  Value value() const { return value_; }
  size_t size() const {
    return value_.is_list() ? value_.tag() & kMaxLength : value_.as<ValueArray>()->size();
  }
  Values items() const { return {value_.as<ValueArray>()->data(), size()}; }

 private:
  Value value_ = Value::tagged(kListTag, 0);
};

// A growable sequence that the collector sees. It must live on the native stack.
class ValueVector {
 public:
  ValueVector() = default;
  ValueVector(const ValueVector&) = delete;
  ValueVector& operator=(const ValueVector&) = delete;

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Value* begin() const { return data_; }
  const Value* end() const { return data_ + size_; }
  Value operator[](size_t index) const { return data_[index]; }
  Value back() const { return data_[size_ - 1]; }
  operator Values() const { return {data_, size_}; }

  // It never fails, so a loop that a script controls must poll: that is where the memory limit stops it.
  void push_back(Value value) {
    if (size_ == capacity_) [[unlikely]]
      grow();
    set(size_++, value);
  }
  void set(size_t index, Value value) {
    data_[index] = value;
    if (cell_) cell_->barrier(data_ + index);
  }
  void truncate(size_t size) { size_ = size; }

 private:
  static constexpr size_t kInlineCapacity = 8;
  void grow();

  Value inline_[kInlineCapacity];
  Value* data_ = inline_;
  ValueArray* cell_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = kInlineCapacity;
};

// A value that malloc memory holds, rooted for as long as this exists.
class RootedValue final : Root {
 public:
  explicit RootedValue(Value value = {}) : Root(Heap::current()), value(value) {}
  Value value;

 private:
  void trace(Marker& marker) override { marker.mark(value); }
};

}  // namespace tercel
