#pragma once

// Operations on runs of bytes and elements. They run no script, and throw only when the script is stopped or
// scratch memory cannot be had. The caller has checked the ranges.

#include <algorithm>

#include "engine/object/array.h"
#include "engine/object/typed_array.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// How many items a tight loop handles between polls: about a millisecond of work.
constexpr size_t kStripLength = size_t{1} << 20;

// Calls `work(begin, end)` on consecutive parts of [0, count), and polls between them.
template <class Work>
Result<void> in_strips(size_t count, Work work) {
  for (size_t begin = 0; begin < count; begin += kStripLength) {
    if (begin != 0) TRY(runtime().poll());
    work(begin, std::min(count, begin + kStripLength));
  }
  return {};
}

inline uint8_t* element_address(const TypedArray* array, size_t index) {
  return array->data + index * element_size(array->type);
}

// As memmove.
Result<void> move_bytes(uint8_t* target, const uint8_t* source, size_t count);
// Copies the first `count` elements of `source` to `offset` in `target`, converting them. The arrays may
// overlap; both hold numbers, or both BigInts.
Result<void> copy_elements(Realm& realm, TypedArray* target, size_t offset, TypedArray* source, size_t count);
// A new array of the same type with the first `count` elements.
Result<TypedArray*> clone_elements(Realm& realm, const TypedArray* source, size_t count);
// Whether the array holds only unboxed numbers and no holes, so that reading it runs no script.
bool is_packed_with_numbers(const Array* array);
// Copies all of such an array to `offset` in a typed array of numbers.
Result<void> copy_numbers(TypedArray* target, size_t offset, const Array* source);
// `element` is as TypedArray::to_element gives it.
Result<void> fill_elements(TypedArray* array, size_t begin, size_t end, Value element);
Result<void> reverse_elements(TypedArray* array, size_t count);
// Sorts the first `count` elements by value, with -0 before +0 and NaN last.
Result<void> sort_elements(Realm& realm, TypedArray* array, size_t count);

enum class Search : uint8_t { kFirst, kLast, kFirstAllowingNaN };
// The index of an element in [begin, end) that equals `wanted`, or -1.
Result<int64_t> find_element(const TypedArray* array, size_t begin, size_t end, Value wanted, Search search);

}  // namespace tercel
