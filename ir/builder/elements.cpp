#include <bit>

#include "engine/object/typed_array.h"
#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

constexpr int kMaxModes = 4;

constexpr uint32_t bit(ElementMode mode) { return 1U << static_cast<int>(mode); }
constexpr uint32_t modes_between(ElementMode first, ElementMode last) { return 2 * bit(last) - bit(first); }
constexpr uint32_t kWritableModes = modes_between(ElementMode::kInt32, ElementMode::kValue);
constexpr uint32_t kDenseModes = modes_between(ElementMode::kInt32, ElementMode::kFrozen);
constexpr uint32_t kTypedModes = modes_between(ElementMode::kInt8Array, ElementMode::kFloat64Array);
constexpr uint32_t kAnyIndex = ElementFeedback::kOutOfBounds | ElementFeedback::kDoubleKey;

constexpr Places kDensePlaces = only(Place::kMode) | only(Place::kElements) | only(Place::kUsed) |
                                only(Place::kArrayLength) | only(Place::kDenseData);

Access typed_data(ElementMode mode) {
  constexpr Width kWidths[] = {Width::kInt8,  Width::kUint8, Width::kUint8,   Width::kInt16,  Width::kUint16,
                               Width::kInt32, Width::kInt32, Width::kFloat32, Width::kFloat64};
  return {0, kWidths[static_cast<int>(mode) - static_cast<int>(ElementMode::kInt8Array)], Place::kTypedData};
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

Type type_in(ElementMode mode) {
  return mode == ElementMode::kInt32 ? kInt32Type : mode == ElementMode::kDouble ? kNumberType : kAnyType;
}

ElementMode lowest_mode(uint32_t modes) { return static_cast<ElementMode>(std::countr_zero(modes)); }

}  // namespace

// Whether the site has seen one name and nothing else. If so, this checks that the key is that name.
bool Builder::is_named_access(const KeyedCache& cache, Node* key) {
  if (!cache.name || cache.elements.seen != 0 || !speculates()) return false;
  check_constant(key, PropertyKey::from_name(cache.name).pack(), Reason::kKey);
  return true;
}

bool Builder::is_indexed_access(const KeyedCache& cache, uint32_t allowed) {
  const uint32_t seen = cache.elements.seen & ~kAnyIndex;
  return cache.state == CacheState::kUnreached && seen != 0 && (seen & ~allowed) == 0 &&
         std::popcount(seen) <= kMaxModes && (input(1)->type & kNumberType) && speculates();
}

Node* Builder::dispatch_mode(Node* object, uint32_t modes, ModeBuilder build_case) {
  const Object* fixed = constant_object(object);
  if (fixed && (modes & bit(fixed->element_mode()))) {
    // Only dense elements change their mode.
    if (is_typed(fixed->element_mode())) return build_case(fixed->element_mode(), nullptr);
    modes &= ~(bit(fixed->element_mode()) - 1);
  }
  if (fixed && (modes & kDenseModes)) modes &= kDenseModes;
  Node* actual =
      load_int32(object, modes & kDenseModes ? field::kMode
                                             : Access{field::kMode.offset, Width::kUint8, Place::kImmutable});
  std::vector<Path> done;
  for (; modes != 0 && path_.block; modes &= modes - 1) {
    Node* matches = equals(actual, static_cast<int>(lowest_mode(modes)));
    if (std::has_single_bit(modes)) {
      Node* token = guard(matches, Reason::kElementKind);
      done.push_back(leave(build_case(lowest_mode(modes), token)));
      break;
    }
    Path other = split(matches);
    if (path_.block) done.push_back(leave(build_case(lowest_mode(modes), anchor())));
    path_ = std::move(other);
  }
  return merge(std::move(done));
}

Node* Builder::to_index(Node* key, uint32_t seen) {
  if (key->rep == Rep::kBool) key = box(key);
  return to_int32(key->rep == Rep::kValue && (seen & ElementFeedback::kDoubleKey) ? to_double(key) : key,
                  false);
}

Node* Builder::array_length(Node* array, Node* token) {
  Node* length = load_int32(array, field::kArrayLength, token);
  if (length->range.min < 0)
    guard(compare(Condition::kLessEqual, graph_.int32(0), length), Reason::kOverflow);
  return length;
}

// The length of a typed array or DataView on a buffer that is not resizable.
Node* Builder::typed_length(Node* array, Node* token) {
  if (!assume(Invariant::kNoDetachedBuffers)) {
    Node* buffer = load_cell(array, {offsetof(BufferView, buffer), Width::kInt32, Place::kImmutable}, token);
    guard(equals(load_int32(buffer, {offsetof(ArrayBuffer, is_detached), Width::kUint8, Place::kFlags}), 0),
          Reason::kOutOfBounds);
  }
  Node* length = load(array, {offsetof(BufferView, fixed_length), Width::kWord, Place::kImmutable},
                      Rep::kWord, 0, token);
  guard(compare(Condition::kBelowEqual, length, graph_.word(INT32_MAX)), Reason::kOverflow);
  return convert(length, Rep::kInt32);
}

Node* Builder::typed_pointer(Node* view, Node* token) {
  // The code keeps a constant alive.
  return load(view,
              {offsetof(BufferView, data), Width::kWord,
               view->is_constant() ? Place::kImmutable : Place::kTypedPointer},
              Rep::kWord, 0, token);
}

Node* Builder::within(Node* index, Node* length, bool may_miss, absl::FunctionRef<Node*(Node*)> inside,
                      absl::FunctionRef<Node*()> outside) {
  Node* is_inside = compare(Condition::kBelow, index, length);
  if (!may_miss) return inside(guard(is_inside, Reason::kOutOfBounds));
  return choose(is_inside, [&] { return inside(anchor()); }, outside, Likelihood::kLikely);
}

Node* Builder::read_dense(Node* object, ElementMode mode, Node* index, bool may_miss, Node* token) {
  Node* elements = load_cell(object, field::kElements, token);
  const auto absent = [&] {
    // A negative index is a name.
    Node* is_plain = has_flags(object, field::kFlags, Object::kPlainArray, Object::kPlainArray);
    guard(compute(Op::kAnd, is_plain, compare(Condition::kLessEqual, graph_.int32(0), index)),
          Reason::kOutOfBounds);
    return undefined();
  };
  const auto present = [&](Node* in_bounds) {
    Node* value = load(elements, field::dense_data(mode), rep_for(type_in(mode)),
                       type_in(mode) == kAnyType ? kScriptType | kHoleType : type_in(mode), in_bounds, index);
    if (may_miss)
      return choose(has_type(value, kHoleType), absent, [&] { return value; }, Likelihood::kUnlikely);
    if (value->type & kHoleType) guard(invert(has_type(value, kHoleType)), Reason::kHole);
    return value;
  };
  return within(index, load_int32(elements, field::kUsed, nullptr, kLengthRange), may_miss, present, absent);
}

Node* Builder::read_typed(Node* pointer, ElementMode mode, Node* index, Node* token, bool may_be_large) {
  const Access access = typed_data(mode);
  if (mode >= ElementMode::kFloat32Array) {
    graph_.reads_foreign_doubles = true;
    return load(pointer, access, Rep::kDouble, kNumberType, token, index);
  }
  Node* value = load(pointer, access, Rep::kInt32, kInt32Type, token, index, range_in(access.width));
  if (mode != ElementMode::kUint32Array) return value;
  return may_be_large ? as_unsigned(value) : to_int32(as_unsigned(value));
}

Node* Builder::fit_typed(Node* value, ElementMode mode, uint8_t seen) {
  if (mode >= ElementMode::kFloat32Array) return to_double(value);
  if (mode != ElementMode::kUint8ClampedArray) return truncate(value, seen & kSawDouble);
  if (value->rep == Rep::kDouble || (value->rep != Rep::kInt32 && (seen & kSawDouble)))
    return call_pure(clamp_double, Rep::kInt32, kInt32Type, {to_double(value)});
  value = to_int32(value);
  Node* highest = graph_.int32(UINT8_MAX);
  value = select(compare(Condition::kLess, highest, value), highest, value);
  return select(compare(Condition::kLess, value, graph_.int32(0)), graph_.int32(0), value);
}

Node* Builder::character_code(Node* string, Node* index, Node* token) {
  Node* characters = emit({.op = Op::kStringData, .rep = Rep::kWord, .inputs = {string}});
  const auto read = [&](Width width, Node* safe) {
    return load(characters, {0, width, Place::kImmutable}, Rep::kInt32, kInt32Type, safe, index,
                range_in(width));
  };
  return choose(
      has_flags(string, field::kFixedFlags, String::kWide, 0), [&] { return read(Width::kUint8, anchor()); },
      [&] { return read(Width::kUint16, anchor()); }, Likelihood::kLikely);
}

Node* Builder::string_from_code(Node* code) {
  const auto make = [&] {
    return unbox(call_helper(string_of_code, Rep::kValue, kStringType, {code}), kStringType);
  };
  return choose(
      compare(Condition::kBelow, code, graph_.int32(std::size(runtime().single_characters))),
      [&] {
        Node* known = load(address(runtime().single_characters), {0, Width::kInt32, Place::kVolatile},
                           Rep::kRef, kStringType | kNullType, anchor(), code);
        return choose(
            has_type(known, kStringType), [&] { return unbox(known, kStringType, anchor()); }, make,
            Likelihood::kLikely);
      },
      make, Likelihood::kLikely);
}

Node* Builder::visit_get_element(const KeyedCache& cache) {
  const uint32_t seen = cache.elements.seen;
  if (exit_if_unreached(seen == 0 && cache.state == CacheState::kUnreached)) return nullptr;
  if (is_named_access(cache, input(1))) return read_property(cache, input(0), nullptr);
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  if (is_indexed_access(cache, ElementFeedback::kString) && !may_miss) {
    Node* string = check(input(0), kStringType);
    Node* index = to_index(input(1), seen);
    Node* token =
        guard(compare(Condition::kBelow, index, load_int32(string, field::kSize, nullptr, kLengthRange)),
              Reason::kOutOfBounds);
    return string_from_code(character_code(string, index, token));
  }
  if (!is_indexed_access(cache, kDenseModes | kTypedModes) ||
      (may_miss && !assume(Invariant::kNoInheritedElements)))
    return generic();
  Node* object = check(input(0), kObjectType);
  Node* index = to_index(input(1), seen);
  const Object* fixed = constant_object(object);
  if (fixed && fixed->element_mode() == ElementMode::kFrozen && index->is_constant() &&
      !fixed->dense_element(index->bits).is_hole()) {
    return constant(fixed->dense_element(index->bits));
  }
  return dispatch_mode(object, seen & ElementFeedback::kModes, [&](ElementMode mode, Node* token) {
    if (is_dense(mode)) return read_dense(object, mode, index, may_miss, token);
    guard_memo_read(object);
    Node* pointer = typed_pointer(object, token);
    const bool may_be_large = (scope_->instruction->seen & kSawDouble) || failures() > 0;
    return within(
        index, typed_length(object, token), may_miss,
        [&](Node* in_bounds) { return read_typed(pointer, mode, index, in_bounds, may_be_large); },
        [&] { return undefined(); });
  });
}

Node* Builder::fit_dense(Node* value, ElementMode mode) {
  return mode == ElementMode::kInt32 && value->rep == Rep::kDouble ? to_int32(value)
                                                                   : check(value, type_in(mode));
}

// Has a fast path for each of `modes` that is sure to hold the value, and for the widest. The rest, such as
// growing or widening the elements, goes to a helper.
void Builder::write_dense(Node* object, Node* index, Node* value, uint32_t modes, bool may_append) {
  const bool has_helper = may_append || !std::has_single_bit(modes);
  const bool can_fill = assume(Invariant::kNoInheritedElements);
  checkpoint();
  std::vector<Path> done;
  std::vector<Path> slow;
  const auto require = [&](Node* condition, Reason reason) {
    if (!has_helper) return guard(condition, reason);
    slow.push_back(split(condition, Likelihood::kLikely));
    return path_.block ? anchor() : nullptr;
  };
  const auto is_plain = [&] {
    return can_fill ? has_flags(object, field::kFlags, Object::kPlainArray, Object::kPlainArray)
                    : graph_.boolean(false);
  };
  const auto write = [&](ElementMode mode, Node* token) {
    Node* fitted = nullptr;
    if (!has_helper) {
      fitted = fit_dense(value, mode);
    } else if (Node* fits = require(has_type(value, type_in(mode)), Reason::kType)) {
      fitted = mode == ElementMode::kValue ? value : unbox(value, type_in(mode), fits);
    } else {
      return;
    }
    Node* elements = load_cell(object, field::kElements, token);
    Node* used = load_int32(elements, field::kUsed, nullptr, kLengthRange);
    Path past_end = may_append ? split(compare(Condition::kBelow, index, used)) : Path();
    Node* in_bounds = !path_.block ? nullptr
                      : may_append ? anchor()
                                   : require(compare(Condition::kBelow, index, used), Reason::kOutOfBounds);
    if (path_.block && mode == ElementMode::kValue) {
      Node* old = load(elements, field::dense_data(mode), Rep::kValue, kAnyType, in_bounds, index);
      require(
          compute(Op::kOr, may_append ? is_plain() : graph_.boolean(false), invert(has_type(old, kHoleType))),
          Reason::kHole);
    }
    if (path_.block) store(elements, field::dense_data(mode), fitted, index);
    done.push_back(leave());

    path_ = std::move(past_end);
    if (!path_.block) return;
    Node* has_room =
        compute(Op::kAnd, compare(Condition::kEqual, index, used),
                compare(Condition::kBelow, used, load_int32(elements, field::kSize, nullptr, kLengthRange)));
    Node* is_array = require(compute(Op::kAnd, has_room, is_plain()), Reason::kOutOfBounds);
    if (!is_array) return;
    Node* next = compute(Op::kAdd, used, graph_.int32(1), kLengthRange);
    Node* length = load_int32(object, field::kArrayLength, is_array);
    store(elements, field::dense_data(mode), fitted, index);
    store(elements, field::kUsed, next);
    store(object, field::kArrayLength, select(compare(Condition::kBelow, length, next), next, length));
    done.push_back(leave());
  };

  Node* actual = load_int32(object, field::kMode);
  for (; modes != 0 && path_.block; modes &= modes - 1) {
    const ElementMode mode = lowest_mode(modes);
    Node* matches = equals(actual, static_cast<int>(mode));
    if (!has_helper) {
      write(mode, guard(matches, Reason::kElementKind));
    } else if (std::has_single_bit(modes) || is_within(value->type, type_in(mode)) ||
               (value->rep == Rep::kValue && mode == ElementMode::kInt32)) {
      Path other = split(matches);
      if (path_.block) write(mode, anchor());
      path_ = std::move(other);
    }
  }
  slow.push_back(leave());
  merge(std::move(slow));
  if (path_.block) {
    guard(equals(call_helper(put_dense_element, Rep::kInt32, kInt32Type, {box(object), index, box(value)},
                             kDensePlaces),
                 1),
          Reason::kOutOfBounds);
    path_.checkpoint = nullptr;
    done.push_back(leave());
  }
  merge(std::move(done));
}

void Builder::visit_set_element(const KeyedCache& cache, bool defines) {
  const uint32_t seen = cache.elements.seen;
  const uint8_t stored = scope_->instruction->seen;
  if (exit_if_unreached(seen == 0 && cache.state == CacheState::kUnreached)) return;
  if (is_named_access(cache, input(1))) return write_property(cache, input(0), input(2));
  const bool is_typed_access = !defines && !(stored & kSawObject) && is_indexed_access(cache, kTypedModes);
  if (!is_typed_access && !is_indexed_access(cache, kWritableModes)) {
    generic();
    return;
  }
  const bool may_miss = seen & ElementFeedback::kOutOfBounds;
  Node* object = check(input(0), kObjectType);
  Node* index = to_index(input(1), seen);
  Node* value = input(2);
  if (!is_typed_access) return write_dense(object, index, value, seen & kWritableModes, may_miss);
  dispatch_mode(object, seen & kTypedModes, [&](ElementMode mode, Node* token) {
    Node* fitted = fit_typed(value, mode, stored);
    Node* pointer = typed_pointer(object, token);
    const auto write = [&](Node*) -> Node* {
      store(pointer, typed_data(mode), fitted, index);
      return nullptr;
    };
    return within(index, typed_length(object, token), may_miss, write, []() -> Node* { return nullptr; });
  });
}

Node* Builder::visit_has_element(const KeyedCache& cache) {
  const uint32_t seen = cache.elements.seen;
  if (exit_if_unreached(seen == 0 && cache.state == CacheState::kUnreached)) return nullptr;
  if (is_named_access(cache, input(1))) return has_property(cache, input(0));
  if (!is_indexed_access(cache, kDenseModes) || (seen & ElementFeedback::kOutOfBounds)) return generic();
  Node* object = check(input(0), kObjectType);
  Node* index = to_index(input(1), seen);
  return dispatch_mode(object, seen & kDenseModes, [&](ElementMode mode, Node* token) {
    read_dense(object, mode, index, false, token);
    return graph_.boolean(true);
  });
}

Node* Builder::data_view_intrinsic(const NativeFunction& function, const CallInfo& info) {
  const auto mode = static_cast<ElementMode>(function.captured[0].as_int32());
  const bool writes = function.known == KnownBuiltin::kDataViewSet;
  if (!(bit(mode) & kTypedModes) || info.arguments.size() < (writes ? 2 : 1)) return nullptr;
  const Access access = typed_data(mode);
  Node* order = info.arguments.size() > 1 + writes ? info.arguments[1 + writes] : graph_.boolean(false);
  const bool is_swapped = size_of(access.width) > 1 && order != graph_.boolean(true);
  if (!order->is_constant() || (order->rep != Rep::kBool) ||
      (is_swapped && mode >= ElementMode::kFloat32Array))
    return nullptr;

  Node* view = check(info.receiver, kObjectType);
  Node* token = check_kind(view, CellKind::kDataView);
  Node* buffer = load_cell(view, {offsetof(BufferView, buffer), Width::kInt32, Place::kImmutable}, token);
  guard(
      equals(load_int32(buffer, {offsetof(ArrayBuffer, is_resizable), Width::kUint8, Place::kImmutable}), 0),
      Reason::kElementKind);
  Node* index = to_index(info.arguments[0], 0);
  Node* value = writes ? fit_typed(info.arguments[1], mode, kSawDouble) : nullptr;
  Node* end = compute(Op::kAdd, convert(index, Rep::kWord), graph_.word(size_of(access.width)));
  Node* fits = compare(Condition::kLessEqual, end, convert(typed_length(view, token), Rep::kWord));
  Node* in_bounds = guard(compute(Op::kAnd, compare(Condition::kLessEqual, graph_.int32(0), index), fits),
                          Reason::kOutOfBounds);
  Node* pointer = compute(Op::kAdd, typed_pointer(view, token), convert(index, Rep::kWord));
  // Swapping all four bytes leaves a narrower value at the top.
  Node* spare_bits = graph_.int32(32 - 8 * std::min(size_of(access.width), 4U));
  if (writes) {
    store(pointer, access,
          is_swapped ? compute(Op::kShiftRightUnsigned, compute(Op::kSwapBytes, value), spare_bits) : value);
    return undefined();
  }
  if (!is_swapped) return read_typed(pointer, mode, nullptr, in_bounds, true);
  value = compute(Op::kSwapBytes, load_int32(pointer, access, in_bounds));
  if (mode == ElementMode::kUint32Array) return as_unsigned(value);
  return compute(mode == ElementMode::kUint16Array ? Op::kShiftRightUnsigned : Op::kShiftRight, value,
                 spare_bits, range_in(access.width));
}

}  // namespace tercel::ir
