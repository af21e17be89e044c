// Builds a case for each element mode that a site has met, with its bounds check.

#include "ir/builder/elements.h"

#include <bit>

#include "engine/object/typed_array.h"
#include "engine/vm/feedback/cached_access.h"
#include "ir/builder/bigints.h"
#include "ir/builder/intrinsics.h"
#include "ir/builder/observers.h"
#include "ir/builder/odd_elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/truncation.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/parts/words.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

constexpr int kMaxModes = 4;

constexpr uint32_t kFloatModes = mode_set(ElementMode::kFloat32Array, ElementMode::kFloat64Array);
constexpr uint32_t kAnyIndex = ElementFeedback::kOutOfBounds | ElementFeedback::kDoubleKey;

constexpr Places kDensePlaces = only(Place::kMode) | only(Place::kElements) | only(Place::kUsed) |
                                only(Place::kArrayLength) | only(Place::kDenseData);

constexpr MemoryAccess kTypedWord = {0, Width::kWord, Place::kTypedData};

MemoryAccess typed_data(ElementMode mode) {
  const auto as = [](Width width) { return MemoryAccess{0, width, Place::kTypedData}; };
  switch (mode) {
    case ElementMode::kInt8Array: return as(Width::kInt8);
    case ElementMode::kUint8Array:
    case ElementMode::kUint8ClampedArray: return as(Width::kUint8);
    case ElementMode::kInt16Array: return as(Width::kInt16);
    case ElementMode::kUint16Array: return as(Width::kUint16);
    case ElementMode::kFloat32Array: return as(Width::kFloat32);
    case ElementMode::kFloat64Array: return as(Width::kFloat64);
    case ElementMode::kBigInt64Array:
    case ElementMode::kBigUint64Array: return kTypedWord;
    default: return as(Width::kInt32);
  }
}

Range range_in(Width width) {
  switch (width) {
    case Width::kInt8: return {INT8_MIN, INT8_MAX};
    case Width::kUint8: return {0, UINT8_MAX};
    case Width::kInt16: return {INT16_MIN, INT16_MAX};
    case Width::kUint16: return {0, UINT16_MAX};
    default: return {};
  }
}

ElementMode lowest_mode(uint32_t modes) { return static_cast<ElementMode>(std::countr_zero(modes)); }

// Whether the site has seen one name and nothing else. If so, this checks that the key is that name.
bool is_named_access(Builder& b, const KeyedCache& cache, Node* key) {
  if (!cache.name || cache.elements.seen != 0 || !b.cursor.speculates()) return false;
  check_constant(b, key, PropertyKey::from_name(cache.name).pack(), Reason::kKey);
  return true;
}

bool is_indexed_access(Builder& b, const KeyedCache& cache, uint32_t allowed) {
  const uint32_t seen = cache.elements.seen & ~kAnyIndex;
  return cache.state == CacheState::kUnreached && seen != 0 && (seen & ~allowed) == 0 &&
         std::popcount(seen) <= kMaxModes && (b.registers.input(1)->type & kNumberType) &&
         b.cursor.speculates();
}

Node* typed_pointer(Builder& b, Node* view, Node* token) {
  // The code keeps a constant alive.
  return load(b, view,
              {offsetof(BufferView, data), Width::kWord,
               view->is_constant() ? Place::kImmutable : Place::kTypedPointer},
              Rep::kWord, 0, token);
}

// The first guess is that a signed one is not negative, and so can stay a word.
Node* bigint_of_element(Builder& b, Node* word, ElementMode mode) {
  if (mode == ElementMode::kBigUint64Array) return box_word(b, word);
  if (b.cursor.failures() > 0) return call_helper(b, bigint_of_signed, Rep::kValue, kBigIntType, {word});
  guard(b, compare(b, Condition::kLessEqual, b.graph.word(0), word), Reason::kOverflow);
  return box_word(b, word);
}

Node* read_typed(Builder& b, Node* pointer, ElementMode mode, Node* index, Node* token, bool may_be_large) {
  const MemoryAccess access = typed_data(mode);
  if (is_in(mode, kBigIntModes))
    return bigint_of_element(b, load(b, pointer, access, Rep::kWord, 0, token, index), mode);
  if (is_in(mode, kFloatModes)) {
    b.graph.reads_foreign_doubles = true;
    return load(b, pointer, access, Rep::kDouble, kNumberType, token, index);
  }
  Node* value = load(b, pointer, access, Rep::kInt32, kInt32Type, token, index, range_in(access.width));
  if (mode != ElementMode::kUint32Array) return value;
  return may_be_large ? as_unsigned(b, value) : to_int32(b, as_unsigned(b, value));
}

// Adding 2^52 leaves no room for a fraction, so the processor rounds it away, ties to even.
Node* clamp_double(Builder& b, Node* number) {
  Node* raised = reinterpret(b, compute(b, Op::kAdd, number, b.graph.number(0x1p52)), Rep::kWord);
  Node* unless_low = select(b, compare(b, Condition::kLess, number, b.graph.number(UINT8_MAX)),
                            convert(b, raised, Rep::kInt32), b.graph.int32(UINT8_MAX));
  return select(b, compare(b, Condition::kLess, b.graph.number(0), number), unless_low, b.graph.int32(0));
}

Node* fit_typed(Builder& b, Node* value, ElementMode mode, uint8_t seen) {
  if (is_in(mode, kBigIntModes)) return low_word(b, value);
  if (is_in(mode, kFloatModes)) return to_double(b, value);
  if (mode != ElementMode::kUint8ClampedArray) return truncate(b, value, seen & kSawDouble);
  if (value->rep == Rep::kDouble || (value->rep != Rep::kInt32 && (seen & kSawDouble)))
    return clamp_double(b, to_double(b, value));
  value = to_int32(b, value);
  Node* highest = b.graph.int32(UINT8_MAX);
  value = select(b, compare(b, Condition::kLess, highest, value), highest, value);
  return select(b, compare(b, Condition::kLess, value, b.graph.int32(0)), b.graph.int32(0), value);
}

// Swapping all four bytes leaves a narrower value at the top.
Node* spare_bits(Builder& b, MemoryAccess access) { return b.graph.int32(32 - 8 * size_of(access.width)); }

Node* read_big_endian(Builder& b, Node* pointer, ElementMode mode, Node* token) {
  if (is_in(mode, kFloatModes)) b.graph.reads_foreign_doubles = true;
  if (mode == ElementMode::kFloat64Array) {
    return call_pure(b, from_big_endian_double, Rep::kDouble, kNumberType,
                     {load(b, pointer, kTypedWord, Rep::kWord, 0, token)});
  }
  const MemoryAccess access =
      typed_data(mode == ElementMode::kFloat32Array ? ElementMode::kInt32Array : mode);
  Node* bytes = load_int32(b, pointer, access, token);
  if (mode == ElementMode::kFloat32Array)
    return call_pure(b, from_big_endian_float, Rep::kDouble, kNumberType, {bytes});
  Node* value = compute(b, Op::kSwapBytes, bytes);
  if (mode == ElementMode::kUint32Array) return as_unsigned(b, value);
  return compute(b, mode == ElementMode::kUint16Array ? Op::kShiftRightUnsigned : Op::kShiftRight, value,
                 spare_bits(b, access), range_in(access.width));
}

void write_big_endian(Builder& b, Node* pointer, ElementMode mode, Node* value) {
  if (mode == ElementMode::kFloat64Array)
    return store(b, pointer, kTypedWord, call_pure(b, to_big_endian_double, Rep::kWord, 0, {value}));
  const bool is_float = mode == ElementMode::kFloat32Array;
  const MemoryAccess access = typed_data(is_float ? ElementMode::kInt32Array : mode);
  store(b, pointer, access,
        is_float
            ? call_pure(b, to_big_endian_float, Rep::kInt32, kInt32Type, {value})
            : compute(b, Op::kShiftRightUnsigned, compute(b, Op::kSwapBytes, value), spare_bits(b, access)));
}

// What the cases of all dense modes begin with. Ahead of them it can leave a loop, and they then share it.
void check_dense_bounds(Builder& b, Node* object, Node* index) {
  Node* position = compute(b, Op::kSubtract, load_int32(b, object, field::kMode),
                           b.graph.int32(std::countr_zero(kDenseModes)));
  Node* is_dense =
      guard(b, compare(b, Condition::kBelow, position, b.graph.int32(std::popcount(kDenseModes))),
            Reason::kElementKind);
  Node* used =
      load_int32(b, load_cell(b, object, field::kElements, is_dense), field::kUsed, nullptr, kLengthRange);
  guard(b, compare(b, Condition::kBelow, index, used), Reason::kOutOfBounds);
}

Absent where_absent(Builder& b, uint32_t seen) {
  const uint8_t stored = b.cursor.instruction().types_seen;
  if (!(seen & ElementFeedback::kOutOfBounds)) return stored & kSawHole ? Absent::kHole : Absent::kNever;
  return (stored & kSawGrowth) || b.cursor.failures() > 0 ? Absent::kAnywhere : Absent::kAtEnd;
}

uint32_t take_feedback(Builder& b, const KeyedCache& cache) {
  if (cache.elements.seen != 0) b.cursor.instruction().types_seen |= kKeepsModes;
  return cache.elements.seen;
}

}  // namespace

Node* dispatch_mode(Builder& b, Node* object, uint32_t modes, ModeBuilder build_case) {
  const Object* fixed = constant_object(object);
  if (fixed && (modes & mode_set(fixed->element_mode()))) {
    // Only dense elements change their mode.
    if (is_typed(fixed->element_mode())) return build_case(fixed->element_mode(), nullptr);
    modes &= ~(mode_set(fixed->element_mode()) - 1);
  }
  if (fixed && (modes & kDenseModes)) modes &= kDenseModes;
  Node* actual =
      load_int32(b, object,
                 modes & kDenseModes ? field::kMode
                                     : MemoryAccess{field::kMode.offset, Width::kUint8, Place::kImmutable});
  // A virtual array may have a wider mode than those that the lower tiers made.
  if (actual->is_constant() && (modes & kDenseModes) && is_dense(static_cast<ElementMode>(actual->int32())))
    modes = mode_set(static_cast<ElementMode>(actual->int32()));
  std::vector<Path> done;
  for (; modes != 0 && b.flow.is_reachable(); modes &= modes - 1) {
    Node* matches = equals(b, actual, static_cast<int>(lowest_mode(modes)));
    if (std::has_single_bit(modes)) {
      Node* token = guard(b, matches, Reason::kElementKind);
      done.push_back(b.flow.leave(build_case(lowest_mode(modes), token)));
      break;
    }
    Path other = b.flow.split(matches);
    if (b.flow.is_reachable()) done.push_back(b.flow.leave(build_case(lowest_mode(modes), anchor(b))));
    b.flow.resume(std::move(other));
  }
  return b.flow.merge(std::move(done));
}

Node* to_index(Builder& b, Node* key, uint32_t seen) {
  if (key->rep == Rep::kBool) key = box(b, key);
  return to_int32(
      b, key->rep == Rep::kValue && (seen & ElementFeedback::kDoubleKey) ? to_double(b, key) : key, false);
}

Node* array_length(Builder& b, Node* array, Node* token) {
  Node* length = load_int32(b, array, field::kArrayLength, token);
  if (length->range.min < 0)
    guard(b, compare(b, Condition::kLessEqual, b.graph.int32(0), length), Reason::kOverflow);
  return length;
}

// The length of a typed array or DataView on a buffer that is not resizable.
Node* typed_length(Builder& b, Node* array, Node* token) {
  if (!b.assume(Invariant::kNoDetachedBuffers)) {
    Node* buffer =
        load_cell(b, array, {offsetof(BufferView, buffer), Width::kInt32, Place::kImmutable}, token);
    guard(b,
          equals(b, load_int32(b, buffer, {offsetof(ArrayBuffer, is_detached), Width::kUint8, Place::kFlags}),
                 0),
          Reason::kOutOfBounds);
  }
  Node* length = load(b, array, {offsetof(BufferView, fixed_length), Width::kWord, Place::kImmutable},
                      Rep::kWord, 0, token);
  guard(b, compare(b, Condition::kBelowEqual, length, b.graph.word(INT32_MAX)), Reason::kOverflow);
  return convert(b, length, Rep::kInt32);
}

Node* changing_length(Builder& b, Node* array) {
  return call_helper(b, length_of_typed_array, Rep::kInt32, kInt32Type, {box(b, array)});
}

Node* within(Builder& b, Node* index, Node* length, bool may_miss, absl::FunctionRef<Node*(Node*)> inside,
             absl::FunctionRef<Node*()> outside) {
  Node* is_inside = compare(b, Condition::kBelow, index, length);
  if (!may_miss) return inside(guard(b, is_inside, Reason::kOutOfBounds));
  return choose(b, is_inside, [&] { return inside(anchor(b)); }, outside, Likelihood::kLikely);
}

Node* read_dense(Builder& b, Node* object, ElementMode mode, Node* index, bool may_miss, Node* token) {
  Node* elements = load_cell(b, object, field::kElements, token);
  const auto absent = [&] {
    // A negative index is a name.
    Node* is_plain = has_flags(b, object, field::kFlags, Object::kPlainArray, Object::kPlainArray);
    guard(b, compute(b, Op::kAnd, is_plain, compare(b, Condition::kLessEqual, b.graph.int32(0), index)),
          Reason::kOutOfBounds);
    return undefined(b);
  };
  const auto present = [&](Node* in_bounds) {
    Node* value = load(b, elements, field::dense_data(mode), rep_for(type_in(mode)),
                       type_in(mode) == kAnyType ? kScriptType | kHoleType : type_in(mode), in_bounds, index);
    if (may_miss)
      return choose(b, has_type(b, value, kHoleType), absent, [&] { return value; }, Likelihood::kUnlikely);
    if (value->type & kHoleType) guard(b, invert(b, has_type(b, value, kHoleType)), Reason::kHole);
    return value;
  };
  return within(b, index, load_int32(b, elements, field::kUsed, nullptr, kLengthRange), may_miss, present,
                absent);
}

Node* read_typed_element(Builder& b, Node* array, ElementMode mode, Node* index, Node* token) {
  report_typed_read(b, array);
  return read_typed(b, typed_pointer(b, array, token), mode, index, token, b.cursor.failures() > 0);
}

void write_typed_element(Builder& b, Node* array, ElementMode mode, Node* index, Node* number) {
  Node* fitted = fit_typed(b, number, mode, kSawDouble);
  store(b, typed_pointer(b, array, anchor(b)), typed_data(mode), fitted, index);
}

Node* character_code(Builder& b, Node* string, Node* index, Node* token) {
  if (auto* known = constant_as<String>(string);
      known && !known->is_rope() && index->is_constant() && index->constant_bits() < known->length())
    return b.graph.int32(known->view()[index->int32()]);
  Node* characters = emit(b, {.op = Op::kStringData, .rep = Rep::kWord, .inputs = {string}});
  const auto read = [&](Width width, Node* safe) {
    return load(b, characters, {0, width, Place::kImmutable}, Rep::kInt32, kInt32Type, safe, index,
                range_in(width));
  };
  return choose(
      b, has_flags(b, string, field::kFixedFlags, String::kWide, 0),
      [&] { return read(Width::kUint8, anchor(b)); }, [&] { return read(Width::kUint16, anchor(b)); },
      Likelihood::kLikely);
}

Node* is_surrogate(Builder& b, Node* code) {
  return equals(b, compute(b, Op::kAnd, code, b.graph.int32(0xF800)), 0xD800);
}

Node* string_from_code(Builder& b, Node* code) {
  const auto make = [&] {
    return unbox(b, call_helper(b, string_of_code, Rep::kValue, kStringType, {code}), kStringType);
  };
  return choose(
      b, compare(b, Condition::kBelow, code, b.graph.int32(std::size(runtime().single_characters))),
      [&] {
        Node* known = load(b, address(b, runtime().single_characters), {0, Width::kInt32, Place::kVolatile},
                           Rep::kRef, kStringType | kNullType, anchor(b), code);
        return choose(
            b, has_type(b, known, kStringType), [&] { return unbox(b, known, kStringType, anchor(b)); }, make,
            Likelihood::kLikely);
      },
      make, Likelihood::kLikely);
}

Node* visit_get_element(Builder& b, const KeyedCache& cache) {
  const uint32_t seen = take_feedback(b, cache);
  if (exit_if_unreached(b, seen == 0 && cache.state == CacheState::kUnreached)) return nullptr;
  if (is_named_access(b, cache, b.registers.input(1)))
    return read_property(b, cache, b.registers.input(0), nullptr);
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  if (is_indexed_access(b, cache, ElementFeedback::kString) && !may_miss) {
    Node* string = check(b, b.registers.input(0), kStringType);
    Node* index = to_index(b, b.registers.input(1), seen);
    Node* token = guard(
        b, compare(b, Condition::kBelow, index, load_int32(b, string, field::kSize, nullptr, kLengthRange)),
        Reason::kOutOfBounds);
    return string_from_code(b, character_code(b, string, index, token));
  }
  if (!is_indexed_access(b, cache, kDenseModes | kInlineTypedModes | kBigIntModes) ||
      (may_miss && !b.assume(Invariant::kNoInheritedElements)))
    return read_where_present(b, seen);
  Node* object = check(b, b.registers.input(0), kObjectType);
  Node* index = to_index(b, b.registers.input(1), seen);
  const Object* fixed = constant_object(object);
  if (fixed && fixed->element_mode() == ElementMode::kFrozen && index->is_constant() &&
      !fixed->dense_element(index->constant_bits()).is_hole()) {
    return constant(b, fixed->dense_element(index->constant_bits()));
  }
  if (const uint32_t modes = seen & ElementFeedback::kModes;
      std::popcount(modes) > 1 && (modes & ~kDenseModes) == 0 && !may_miss)
    check_dense_bounds(b, object, index);
  return dispatch_mode(b, object, seen & ElementFeedback::kModes, [&](ElementMode mode, Node* token) {
    if (is_dense(mode)) return read_dense(b, object, mode, index, may_miss, token);
    report_typed_read(b, object);
    Node* pointer = typed_pointer(b, object, token);
    const bool may_be_large = (b.cursor.instruction().types_seen & kSawDouble) || b.cursor.failures() > 0;
    return within(
        b, index, typed_length(b, object, token), may_miss,
        [&](Node* in_bounds) { return read_typed(b, pointer, mode, index, in_bounds, may_be_large); },
        [&] { return undefined(b); });
  });
}

Node* fit_dense(Builder& b, Node* value, ElementMode mode) {
  return mode == ElementMode::kInt32 && value->rep == Rep::kDouble ? to_int32(b, value)
                                                                   : check(b, value, type_in(mode));
}

// Has a fast path for each of `modes` that is sure to hold the value, and for the widest. The rest, such as
// growing or widening the elements, goes to a helper.
void write_dense(Builder& b, Node* object, Node* index, Node* value, uint32_t modes, Absent absent) {
  const bool may_append = absent >= Absent::kAtEnd;
  const bool has_helper = absent == Absent::kAnywhere || !std::has_single_bit(modes);
  const bool can_fill = b.assume(Invariant::kNoInheritedElements);
  b.checkpoints.current();
  std::vector<Path> done;
  std::vector<Path> slow;
  const auto require = [&](Node* condition, Reason reason) {
    if (!has_helper) return guard(b, condition, reason);
    slow.push_back(b.flow.split(condition, Likelihood::kLikely));
    return b.flow.is_reachable() ? anchor(b) : nullptr;
  };
  const auto is_plain = [&] {
    return can_fill ? has_flags(b, object, field::kFlags, Object::kPlainArray, Object::kPlainArray)
                    : b.graph.boolean(false);
  };
  const auto write = [&](ElementMode mode, Node* token) {
    Node* fitted = nullptr;
    if (!has_helper) {
      fitted = fit_dense(b, value, mode);
    } else if (Node* fits = require(has_type(b, value, type_in(mode)), Reason::kType)) {
      fitted = mode == ElementMode::kValue ? value : unbox(b, value, type_in(mode), fits);
    } else {
      return;
    }
    Node* elements = load_cell(b, object, field::kElements, token);
    Node* used = load_int32(b, elements, field::kUsed, nullptr, kLengthRange);
    Path past_end = may_append ? b.flow.split(compare(b, Condition::kBelow, index, used)) : Path();
    Node* in_bounds = !b.flow.is_reachable() ? nullptr
                      : may_append
                          ? anchor(b)
                          : require(compare(b, Condition::kBelow, index, used), Reason::kOutOfBounds);
    if (b.flow.is_reachable() && absent == Absent::kHole && !has_helper && b.cursor.failures() == 0) {
      // This test, unlike that of the element, can move out of a loop.
      guard(b, is_plain(), Reason::kHole);
    } else if (b.flow.is_reachable() && mode == ElementMode::kValue) {
      Node* old = load(b, elements, field::dense_data(mode), Rep::kValue, kAnyType, in_bounds, index);
      require(compute(b, Op::kOr, absent != Absent::kNever ? is_plain() : b.graph.boolean(false),
                      invert(b, has_type(b, old, kHoleType))),
              Reason::kHole);
    }
    if (b.flow.is_reachable()) store(b, elements, field::dense_data(mode), fitted, index);
    done.push_back(b.flow.leave());

    b.flow.resume(std::move(past_end));
    if (!b.flow.is_reachable()) return;
    Node* has_room = compute(
        b, Op::kAnd, compare(b, Condition::kEqual, index, used),
        compare(b, Condition::kBelow, used, load_int32(b, elements, field::kSize, nullptr, kLengthRange)));
    require(compute(b, Op::kAnd, has_room, is_plain()), Reason::kOutOfBounds);
    if (!b.flow.is_reachable()) return;
    Node* is_array = anchor(b);
    Node* next = compute(b, Op::kAdd, used, b.graph.int32(1), kLengthRange);
    Node* length = load_int32(b, object, field::kArrayLength, is_array);
    store(b, elements, field::dense_data(mode), fitted, index);
    store(b, elements, field::kUsed, next);
    store(b, object, field::kArrayLength,
          select(b, compare(b, Condition::kBelow, length, next), next, length));
    done.push_back(b.flow.leave());
  };

  Node* actual = load_int32(b, object, field::kMode);
  for (; modes != 0 && b.flow.is_reachable(); modes &= modes - 1) {
    const ElementMode mode = lowest_mode(modes);
    Node* matches = equals(b, actual, static_cast<int>(mode));
    if (!has_helper) {
      write(mode, guard(b, matches, Reason::kElementKind));
    } else if (std::has_single_bit(modes) || is_within(value->type, type_in(mode)) ||
               (value->rep == Rep::kValue && mode == ElementMode::kInt32)) {
      Path other = b.flow.split(matches);
      if (b.flow.is_reachable()) write(mode, anchor(b));
      b.flow.resume(std::move(other));
    }
  }
  slow.push_back(b.flow.leave());
  b.flow.merge(std::move(slow));
  if (b.flow.is_reachable()) {
    guard(b,
          equals(b,
                 call_helper(b, put_dense_element, Rep::kInt32, kInt32Type,
                             {box(b, object), index, box(b, value)}, kDensePlaces),
                 1),
          Reason::kOutOfBounds);
    b.checkpoints.note_effect();
    done.push_back(b.flow.leave());
  }
  b.flow.merge(std::move(done));
}

void visit_set_element(Builder& b, const KeyedCache& cache, bool defines) {
  const uint32_t seen = take_feedback(b, cache);
  const uint8_t stored = b.cursor.instruction().types_seen;
  if (exit_if_unreached(b, seen == 0 && cache.state == CacheState::kUnreached)) return;
  if (is_named_access(b, cache, b.registers.input(1)))
    return write_property(b, cache, b.registers.input(0), b.registers.input(2));
  // Anything but a number is noted as an object.
  const bool is_typed_access =
      !defines && is_indexed_access(b, cache, stored & kSawObject ? kBigIntModes : kInlineTypedModes);
  if (!is_typed_access && !is_indexed_access(b, cache, kWritableDenseModes))
    return write_where_present(b, cache);
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  Node* object = check(b, b.registers.input(0), kObjectType);
  Node* index = to_index(b, b.registers.input(1), seen);
  Node* value = b.registers.input(2);
  if (!is_typed_access)
    return write_dense(b, object, index, value, seen & kWritableDenseModes, where_absent(b, seen));
  dispatch_mode(b, object, seen & kAllTypedModes, [&](ElementMode mode, Node* token) {
    Node* fitted = fit_typed(b, value, mode, stored);
    Node* pointer = typed_pointer(b, object, token);
    const auto write = [&](Node*) -> Node* {
      store(b, pointer, typed_data(mode), fitted, index);
      return nullptr;
    };
    return within(b, index, typed_length(b, object, token), may_miss, write,
                  []() -> Node* { return nullptr; });
  });
}

Node* visit_has_element(Builder& b, const KeyedCache& cache) {
  const uint32_t seen = take_feedback(b, cache);
  if (exit_if_unreached(b, seen == 0 && cache.state == CacheState::kUnreached)) return nullptr;
  if (is_named_access(b, cache, b.registers.input(1))) return has_property(b, cache, b.registers.input(0));
  Name* name = constant_name(b.registers.input(1));
  if (Node* known = name ? has_by_shape(b, b.registers.input(0), name) : nullptr) return known;
  if (!is_indexed_access(b, cache, kDenseModes) || (seen & ElementFeedback::kOutOfBounds))
    return has_where_present(b, seen);
  Node* object = check(b, b.registers.input(0), kObjectType);
  Node* index = to_index(b, b.registers.input(1), seen);
  return dispatch_mode(b, object, seen & kDenseModes, [&](ElementMode mode, Node* token) {
    read_dense(b, object, mode, index, false, token);
    return b.graph.boolean(true);
  });
}

Node* data_view_intrinsic(Builder& b, const NativeFunction& function, const CallInfo& info) {
  const auto mode = static_cast<ElementMode>(function.captured[0].as_int32());
  const bool writes = function.known == KnownBuiltin::kDataViewSet;
  if (!(mode_set(mode) & kInlineTypedModes)) return nullptr;
  const MemoryAccess access = typed_data(mode);
  Node* order = info.arguments.size() > 1 + writes ? info.arguments[1 + writes] : b.graph.boolean(false);

  Node* view = check(b, info.receiver, kObjectType);
  Node* token = check_kind(b, view, CellKind::kDataView);
  Node* buffer = load_cell(b, view, {offsetof(BufferView, buffer), Width::kInt32, Place::kImmutable}, token);
  guard(b,
        equals(b,
               load_int32(b, buffer, {offsetof(ArrayBuffer, is_resizable), Width::kUint8, Place::kImmutable}),
               0),
        Reason::kElementKind);
  Node* index = to_index(b, info.arguments[0], 0);
  Node* value = writes ? fit_typed(b, info.arguments[1], mode, kSawDouble) : nullptr;
  Node* end = compute(b, Op::kAdd, convert(b, index, Rep::kWord), b.graph.word(size_of(access.width)));
  Node* fits = compare(b, Condition::kLessEqual, end, convert(b, typed_length(b, view, token), Rep::kWord));
  Node* in_bounds =
      guard(b, compute(b, Op::kAnd, compare(b, Condition::kLessEqual, b.graph.int32(0), index), fits),
            Reason::kOutOfBounds);
  Node* pointer = compute(b, Op::kAdd, typed_pointer(b, view, token), convert(b, index, Rep::kWord));
  const auto in_order = [&] {
    if (!writes) return read_typed(b, pointer, mode, nullptr, in_bounds, true);
    store(b, pointer, access, value);
    return undefined(b);
  };
  if (size_of(access.width) == 1) return in_order();
  return choose(b, truthiness(b, order), in_order, [&] {
    if (!writes) return read_big_endian(b, pointer, mode, in_bounds);
    write_big_endian(b, pointer, mode, value);
    return undefined(b);
  });
}

}  // namespace tercel::ir
