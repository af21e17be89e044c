// Work on many elements of a typed array at once.

#include "engine/builtins/binary/bulk.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "engine/object/element_type.h"

namespace tercel {
namespace {

// Calls `function` with a zero of the unsigned integer type that is as wide as the array's elements.
template <class Function>
auto visit_width(const TypedArray* array, Function function) {
  switch (element_size(array->type)) {
    case 1: return function(uint8_t{});
    case 2: return function(uint16_t{});
    case 4: return function(uint32_t{});
    default: return function(uint64_t{});
  }
}

bool is_float(ElementMode type) {
  return visit_element_type(type, []<class E>(E) { return E::kIsFloat; });
}

// Whether converting an element leaves its bits as they are.
bool converts_bitwise(ElementMode from, ElementMode to) {
  if (from == to) return true;
  if (element_size(from) != element_size(to) || is_float(from) || is_float(to)) return false;
  return from != ElementMode::kInt8Array || to != ElementMode::kUint8ClampedArray;
}

// Conversions go through int32 or double, which takes a loop for each type instead of each pair of types.
template <class Number>
void store_numbers(TypedArray* target, size_t offset, const Number* numbers, size_t count) {
  visit_element_type(target->type, [=]<class E>(E) {
    if constexpr (!E::kIsBigInt) {
      auto* out = reinterpret_cast<typename E::Raw*>(target->data) + offset;
      for (size_t i = 0; i < count; ++i) {
        if constexpr (std::is_same_v<Number, double>) {
          out[i] = E::from_double(numbers[i]);
        } else {
          out[i] = E::from_int32(numbers[i]);
        }
      }
    }
  });
}

template <class E>
Result<void> convert_elements(TypedArray* target, size_t offset, const typename E::Raw* source,
                              size_t count) {
  using Number = std::conditional_t<E::kIsFloat || std::is_same_v<E, Uint32Element>, double, int32_t>;
  constexpr size_t kBatchLength = 256;  // Stays in the first-level cache.
  for (size_t begin = 0; begin < count; begin += kBatchLength) {
    TRY(runtime().poll());
    const size_t length = std::min(kBatchLength, count - begin);
    Number batch[kBatchLength];
    for (size_t i = 0; i < length; ++i) {
      batch[i] = E::kIsFloat ? static_cast<Number>(E::to_double(source[begin + i])) : source[begin + i];
    }
    store_numbers(target, offset + begin, batch, length);
  }
  return {};
}

// The element that equals `wanted`, if the type has one.
template <class E>
std::optional<typename E::Raw> exact_element(Value wanted) {
  if (E::kIsBigInt ? !wanted.is_bigint() : !wanted.is_number()) return std::nullopt;
  const auto raw = E::from_value(wanted);
  const bool exact = E::kIsBigInt ? wanted.as_bigint()->compare(E::to_value(raw).as_bigint()) == 0
                                  : E::to_double(raw) == wanted.as_number();
  return exact ? std::optional(raw) : std::nullopt;
}

// The index of the first or last item in [begin, end) for which `matches` holds, or -1.
template <class Bits, class Matches>
Result<int64_t> scan(const Bits* items, size_t begin, size_t end, bool backwards, Matches matches) {
  while (begin < end) {
    const size_t length = std::min(kStripLength, end - begin);
    if (backwards) {
      for (const size_t stop = end - length; end > stop;) {
        if (matches(items[--end])) return end;
      }
    } else {
      for (const size_t stop = begin + length; begin < stop; ++begin) {
        if (matches(items[begin])) return begin;
      }
    }
    TRY(runtime().poll());
  }
  return -1;
}

Result<int64_t> find_byte(const uint8_t* bytes, size_t begin, size_t end, uint8_t wanted) {
  for (; begin < end; begin += kStripLength) {
    const void* found = std::memchr(bytes + begin, wanted, std::min(kStripLength, end - begin));
    if (found) return static_cast<const uint8_t*>(found) - bytes;
    TRY(runtime().poll());
  }
  return -1;
}

template <class Bits>
constexpr Bits kSignBit = Bits{1} << (8 * sizeof(Bits) - 1);

// The bits of infinity in the floating-point type of this width. Greater magnitudes are NaN.
template <class Bits>
constexpr Bits kInfinityBits = static_cast<Bits>(sizeof(Bits) == 2   ? 0x7C00
                                                 : sizeof(Bits) == 4 ? 0x7F800000
                                                                     : 0x7FF0000000000000);

template <class Bits>
bool is_nan_bits(Bits bits) {
  return static_cast<Bits>(bits & ~kSignBit<Bits>) > kInfinityBits<Bits>;
}

// Up to this many elements a comparison sort beats the fixed cost of a radix sort's tables: 32 for
// bytes, and four times as many each time the width doubles.
template <class Bits>
constexpr size_t kMaxComparisonSort = size_t{32} << 2 * std::countr_zero(sizeof(Bits));

// Sorts by each byte in turn from the lowest, skipping those in which all keys agree.
template <class Bits>
Result<void> radix_sort(Bits* keys, Bits* scratch, size_t count) {
  size_t counts[sizeof(Bits)][256] = {};
  TRY(in_strips(count, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Bits key = keys[i];
      for (size_t digit = 0; digit < sizeof(Bits); ++digit) ++counts[digit][(key >> 8 * digit) & 0xFF];
    }
  }));
  Bits* from = keys;
  Bits* to = scratch;
  for (size_t digit = 0; digit < sizeof(Bits); ++digit) {
    size_t* positions = counts[digit];
    if (positions[(from[0] >> 8 * digit) & 0xFF] == count) continue;
    for (size_t byte = 0, total = 0; byte < 256; ++byte) total += std::exchange(positions[byte], total);
    TRY(in_strips(count, [=](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const Bits key = from[i];
        to[positions[(key >> 8 * digit) & 0xFF]++] = key;
      }
    }));
    std::swap(from, to);
  }
  if (from == keys) return {};
  return move_bytes(reinterpret_cast<uint8_t*>(keys), reinterpret_cast<uint8_t*>(from), count * sizeof(Bits));
}

// Elements are sorted as unsigned keys of the same order. The keys are a copy, so neither another thread nor
// a stop can make the array hold anything but its elements.
template <class Bits>
Result<void> sort_as_keys(Realm& realm, Bits* items, size_t count, bool floats, bool is_signed) {
  const Bits flip = is_signed || floats ? kSignBit<Bits> : 0;
  const auto to_key = [=](Bits bits) -> Bits {
    if (floats && is_nan_bits(bits)) return bits | kSignBit<Bits>;
    return floats && (bits & kSignBit<Bits>) ? ~bits : bits ^ flip;
  };
  const auto from_key = [=](Bits key) -> Bits {
    return floats && !(key & kSignBit<Bits>) ? ~key : key ^ flip;
  };

  if (count <= kMaxComparisonSort<Bits>) {
    Bits keys[kMaxComparisonSort<Bits>];
    std::transform(items, items + count, keys, to_key);
    std::sort(keys, keys + count);
    std::transform(keys, keys + count, items, from_key);
    return {};
  }
  const ArrayBuffer* key_buffer = TRY(ArrayBuffer::create(realm, count * sizeof(Bits)));
  const ArrayBuffer* scratch = TRY(ArrayBuffer::create(realm, count * sizeof(Bits)));
  auto* keys = reinterpret_cast<Bits*>(key_buffer->data);
  TRY(in_strips(count, [=](size_t begin, size_t end) {
    std::transform(items + begin, items + end, keys + begin, to_key);
  }));
  TRY(radix_sort(keys, reinterpret_cast<Bits*>(scratch->data), count));
  TRY(in_strips(count, [=](size_t begin, size_t end) {
    std::transform(keys + begin, keys + end, items + begin, from_key);
  }));
  keep_alive(key_buffer);
  keep_alive(scratch);
  return {};
}

}  // namespace

Result<void> move_bytes(uint8_t* target, const uint8_t* source, size_t count) {
  const bool backwards = target > source;
  return in_strips(count, [=](size_t begin, size_t end) {
    const size_t offset = backwards ? count - end : begin;
    std::memmove(target + offset, source + offset, end - begin);
  });
}

Result<void> copy_elements(Realm& realm, TypedArray* target, size_t offset, TypedArray* source,
                           size_t count) {
  const size_t source_bytes = count * element_size(source->type);
  if (converts_bitwise(source->type, target->type)) {
    return move_bytes(element_address(target, offset), source->data, source_bytes);
  }
  if (source->data < element_address(target, offset + count) &&
      element_address(target, offset) < source->data + source_bytes) {
    source = TRY(clone_elements(realm, source, count));
  }
  TRY(visit_element_type(source->type, [=]<class E>(E) -> Result<void> {
    if constexpr (E::kIsBigInt) {
      TERCEL_UNREACHABLE();
    } else {
      return convert_elements<E>(target, offset, reinterpret_cast<const typename E::Raw*>(source->data),
                                 count);
    }
  }));
  keep_alive(source);
  return {};
}

Result<TypedArray*> clone_elements(Realm& realm, const TypedArray* source, size_t count) {
  TypedArray* copy = TRY(TypedArray::create(realm, source->type, count));
  TRY(move_bytes(copy->data, source->data, count * element_size(source->type)));
  return copy;
}

bool is_packed_with_numbers(const Array* array) {
  const ElementMode mode = array->element_mode();
  return (mode == ElementMode::kInt32 || mode == ElementMode::kDouble) &&
         array->elements->used == array->length;
}

Result<void> copy_numbers(TypedArray* target, size_t offset, const Array* source) {
  return in_strips(source->length, [=](size_t begin, size_t end) {
    if (source->element_mode() == ElementMode::kInt32) {
      store_numbers(target, offset + begin, source->elements->int32s() + begin, end - begin);
    } else {
      store_numbers(target, offset + begin, source->elements->doubles() + begin, end - begin);
    }
  });
}

Result<void> fill_elements(TypedArray* array, size_t begin, size_t end, Value element) {
  if (begin >= end) return {};
  return visit_element_type(array->type, [=]<class E>(E) {
    auto* items = reinterpret_cast<typename E::Raw*>(array->data) + begin;
    const auto raw = E::from_value(element);
    return in_strips(end - begin, [=](size_t from, size_t to) { std::fill(items + from, items + to, raw); });
  });
}

Result<void> reverse_elements(TypedArray* array, size_t count) {
  return visit_width(array, [=]<class Bits>(Bits) {
    auto* items = reinterpret_cast<Bits*>(array->data);
    return in_strips(count / 2, [=](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) std::swap(items[i], items[count - 1 - i]);
    });
  });
}

Result<void> sort_elements(Realm& realm, TypedArray* array, size_t count) {
  const bool is_signed =
      visit_element_type(array->type, []<class E>(E) { return std::is_signed_v<typename E::Raw>; });
  TRY(visit_width(array, [&]<class Bits>(Bits) {
    return sort_as_keys(realm, reinterpret_cast<Bits*>(array->data), count, is_float(array->type), is_signed);
  }));
  keep_alive(array);
  return {};
}

Result<int64_t> find_element(const TypedArray* array, size_t begin, size_t end, Value wanted, Search search) {
  const bool floats = is_float(array->type);
  const bool wants_nan =
      search == Search::kFirstAllowingNaN && floats && wanted.is_double() && std::isnan(wanted.as_double());
  uint64_t wanted_bits = 0;
  const bool representable = visit_element_type(array->type, [&]<class E>(E) {
    const auto raw = exact_element<E>(wanted);
    if (raw) std::memcpy(&wanted_bits, &*raw, sizeof(*raw));
    return raw.has_value();
  });
  if (!representable && !wants_nan) return -1;

  return visit_width(array, [&]<class Bits>(Bits) {
    const auto* items = reinterpret_cast<const Bits*>(array->data);
    if (wants_nan) return scan(items, begin, end, false, [](Bits bits) { return is_nan_bits(bits); });
    // Equal elements have equal bits, but for the sign of a zero.
    const Bits ignored = floats && wanted.as_number() == 0 ? kSignBit<Bits> : 0;
    const Bits pattern = wanted_bits | ignored;
    if (sizeof(Bits) == 1 && search != Search::kLast) return find_byte(array->data, begin, end, pattern);
    return scan(items, begin, end, search == Search::kLast,
                [=](Bits bits) { return static_cast<Bits>(bits | ignored) == pattern; });
  });
}

}  // namespace tercel
