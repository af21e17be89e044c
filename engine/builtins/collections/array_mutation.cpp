// The methods of Array.prototype that change their receiver.

#include <cstring>

#include "engine/builtins/collections/array_access.h"

namespace tercel {
namespace {

// Moves dense elements within their cell. The ranges may overlap.
void move_elements(Elements* elements, uint32_t to, uint32_t from, uint32_t count) {
  if (count == 0 || to == from) return;
  if (elements->holds_int32s()) {
    std::memmove(elements->int32s() + to, elements->int32s() + from, count * sizeof(int32_t));
    return;
  }
  std::memmove(elements->values() + to, elements->values() + from, count * sizeof(Value));
  if (elements->holds_values()) elements->barrier(elements->values() + to, elements->values() + to + count);
}

// Replaces `count` elements of a plain array with `items`, from a `start` that is at most `used`. The holes
// past the used elements need no moving. Those elements still fit when they have grown.
Result<void> replace_elements(Array* array, uint32_t start, uint32_t count, Values items) {
  const uint32_t length = array->length - count + items.size();
  const uint32_t old_used = array->elements->used;
  count = std::min(count, old_used - start);
  const uint32_t used = old_used - count + items.size();
  const ElementMode mode = widen_for(array->element_mode(), items);
  const bool has_moved = start == 0 && used > count && used != old_used && mode == array->element_mode() &&
                         TRY(array->move_start(static_cast<int32_t>(old_used - used)));
  if (!has_moved && (count > 0 || !items.empty())) {
    if (used > array->elements->capacity()) {
      TRY(array->reserve_elements(mode, std::min(used + used / 2 + 2, Elements::kMaxCapacity)));
    } else if (mode != array->element_mode()) {
      TRY(array->reserve_elements(mode, used));
    }
    move_elements(array->elements, start + items.size(), start + count, old_used - start - count);
    array->elements->used = used;
  }
  for (const Value item : items) array->elements->set(start++, item);
  // Taking out much at once is a cut, and taking out a little is what a queue does.
  const uint32_t old_length = std::exchange(array->length, length);
  if (length < old_length)
    array->release_unused(old_length / 2 > length + 1 ? Elements::kCutSlack : Elements::kStackSlack);
  return {};
}

// The standard's steps for moving `count` items, which start with `from` and `to` and go on by `step`.
Result<void> move_items(Realm& realm, Object* object, int64_t to, int64_t from, int64_t count, int step) {
  for (int64_t i = 0; i < count; ++i) {
    const Value item = TRY(get_index_if_present(realm, object, from + i * step));
    TRY(set_or_delete_index(realm, object, to + i * step, item));
    if (!item.is_hole()) continue;
    // Moving a hole onto a hole does nothing.
    const int64_t holes = count_absent(object, from + (i + 1) * step, step, count - i - 1);
    i += count_absent_own(object, to + (i + 1) * step, step, holes);
  }
  return {};
}

// The steps that `shift`, `unshift` and `splice` share: replaces `count` items with `items`.
Result<void> replace_items(Realm& realm, Object* object, int64_t length, int64_t start, int64_t count,
                           Values items) {
  const int64_t growth = std::ssize(items) - count;
  if (Array* array = if_plain_with_length(object, length);
      array && start <= array->elements->used && length + growth <= UINT32_MAX &&
      array->elements->used + items.size() <= Elements::kMaxCapacity) {
    return replace_elements(array, start, count, items);
  }
  const int64_t moved = length - start - count;
  if (growth < 0) {
    TRY(move_items(realm, object, start + count + growth, start + count, moved, 1));
    TRY(delete_indexes(realm, object, length - 1, length + growth - 1, -1));
  } else if (growth > 0) {
    TRY(move_items(realm, object, length - 1 + growth, length - 1, moved, -1));
  }
  for (const Value item : items) TRY(set_index(realm, object, start++, item));
  return set_length(realm, object, length + growth);
}

// ECMA-262, Array.prototype.push
Result<Value> push(Realm& realm, CallArgs args) {
  if (Array* array = Array::if_plain(args.receiver());
      array && array->length + args.size() <= Elements::kMaxCapacity) {
    Elements* elements = &*array->elements;
    const uint32_t length = array->length;
    if (array->element_mode() == ElementMode::kValue && length == elements->used &&
        length + args.size() <= elements->capacity() && args.size() > 0) {
      Slot* slot = elements->at<Slot>(Elements::kDataOffset) + length;
      for (const Value item : args.from(0)) (slot++)->set(elements, item);
      return Value::integer(elements->used = array->length = length + args.size());
    }
    if (args.size() > 1 && elements->capacity() == 0)
      TRY(array->reserve_more(mode_for(args.from(0)),
                              std::max<size_t>(args.size(), Elements::kFirstCapacity)));
    for (const Value item : args.from(0)) TRY(array->push(item));
    return Value::integer(array->length);
  }
  Object* object = TRY(array_receiver(realm, args));
  int64_t length = TRY(length_of(realm, object));
  TRY(check_safe_length(realm, length + args.size()));
  for (const Value item : args.from(0)) TRY(set_index(realm, object, length++, item));
  TRY(set_length(realm, object, length));
  return Value::integer(length);
}

// ECMA-262, Array.prototype.pop
Result<Value> pop(Realm& realm, CallArgs args) {
  if (Array* array = Array::if_plain(args.receiver())) {
    if (array->length == 0) return Value::undefined();
    const bool is_used = --array->length < array->elements->used;
    const Value last = is_used ? array->elements->get(--array->elements->used) : Value::hole();
    array->release_unused();
    return last.is_hole() ? Value::undefined() : last;
  }
  Object* object = TRY(array_receiver(realm, args));
  int64_t length = TRY(length_of(realm, object));
  Value last;
  if (length > 0) {
    last = TRY(get_index(realm, object, --length));
    TRY(set_or_delete_index(realm, object, length, Value::hole()));
  }
  TRY(set_length(realm, object, length));
  return last;
}

// ECMA-262, Array.prototype.shift
Result<Value> shift(Realm& realm, CallArgs args) {
  // So few items move in less time than it takes to choose how.
  constexpr uint32_t kShortLength = 16;
  if (Array* array = Array::if_plain(args.receiver());
      array && array->length - 1 < kShortLength && array->length == array->elements->used) {
    const Value first = array->elements->get(0);
    move_elements(array->elements, 0, 1, --array->length);
    array->elements->used = array->length;
    array->release_unused();
    return first.is_hole() ? Value::undefined() : first;
  }
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (length == 0) {
    TRY(set_length(realm, object, 0));
    return Value::undefined();
  }
  const Value first = TRY(get_index(realm, object, 0));
  TRY(replace_items(realm, object, length, 0, 1, {}));
  return first;
}

// ECMA-262, Array.prototype.unshift
Result<Value> unshift(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  TRY(check_safe_length(realm, length + args.size()));
  TRY(replace_items(realm, object, length, 0, 0, args.from(0)));
  return Value::integer(length + args.size());
}

// ECMA-262, Array.prototype.splice
Result<Value> splice(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const auto [start, count] = TRY(to_splice_range(realm, args, length));
  const Values items = args.from(2);
  TRY(check_safe_length(realm, length + std::ssize(items) - count));
  Object* removed = nullptr;
  if (const Array* array = if_plain_with_length(object, length); array && has_default_species(realm, array)) {
    removed = TRY(copy_elements(realm, array, start, start + count));
  } else {
    removed = TRY(array_species_create(realm, object, count));
    TRY(define_range(realm, removed, 0, object, start, start + count));
    TRY(set_length(realm, removed, count));
  }
  TRY(replace_items(realm, object, length, start, count, items));
  return removed;
}

// ECMA-262, Array.prototype.reverse
Result<Value> reverse(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (const Array* array = if_filled(object, length); array && length > 1) {
    reverse_elements(array);
    return object;
  }
  for (int64_t lower = 0, upper = length - 1; lower < upper; ++lower, --upper) {
    const Value lower_value = TRY(get_index_if_present(realm, object, lower));
    const Value upper_value = TRY(get_index_if_present(realm, object, upper));
    if (lower_value.is_hole() && upper_value.is_hole()) {
      const int64_t holes = count_absent(object, upper - 1, -1, holes_after(object, lower, length / 2));
      lower += holes;
      upper -= holes;
      continue;
    }
    TRY(set_or_delete_index(realm, object, lower, upper_value));
    TRY(set_or_delete_index(realm, object, upper, lower_value));
  }
  return object;
}

// Fills a range that starts within the elements of a plain array, or just after them, and ends by its length.
Result<void> fill_elements(Array* array, uint32_t begin, uint32_t end, Value value) {
  TRY(array->reserve_elements(std::max(array->element_mode(), mode_for(value)),
                              std::max(end, array->elements->used)));
  Elements* elements = array->elements;
  if (elements->holds_int32s()) {
    std::fill(elements->int32s() + begin, elements->int32s() + end, value.as_int32());
  } else if (elements->holds_values()) {
    std::fill(elements->values() + begin, elements->values() + end, value);
    if (value.is_cell()) elements->barrier(elements->values() + begin, elements->values() + end);
  } else {
    std::fill(elements->doubles() + begin, elements->doubles() + end, value.as_number());
  }
  elements->used = std::max(elements->used, end);
  return {};
}

// ECMA-262, Array.prototype.fill
Result<Value> fill(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const int64_t begin = TRY(to_relative_index(realm, args[1], length, 0));
  const int64_t end = TRY(to_relative_index(realm, args[2], length, length));
  if (begin >= end) return object;
  if (Array* array = Array::if_plain(object);
      array && begin <= array->elements->used && end <= array->length && end <= Elements::kMaxCapacity) {
    TRY(fill_elements(array, begin, end, args[0]));
    return object;
  }
  for (int64_t i = begin; i < end; ++i) TRY(set_index(realm, object, i, args[0]));
  return object;
}

// ECMA-262, Array.prototype.copyWithin
Result<Value> copy_within(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const int64_t to = TRY(to_relative_index(realm, args[0], length, 0));
  const int64_t from = TRY(to_relative_index(realm, args[1], length, 0));
  const int64_t end = TRY(to_relative_index(realm, args[2], length, length));
  const int64_t count = std::min(end - from, length - to);
  if (count <= 0) return object;
  if (const Array* array = if_filled(object, length)) {
    move_elements(array->elements, to, from, count);
  } else if (from < to && to < from + count) {
    TRY(move_items(realm, object, to + count - 1, from + count - 1, count, -1));
  } else {
    TRY(move_items(realm, object, to, from, count, 1));
  }
  return object;
}

constexpr Method kMethods[] = {
    {"copyWithin", 2, copy_within},
    {"fill", 1, fill},
    {"pop", 0, pop, KnownBuiltin::kArrayPop},
    {"push", 1, push, KnownBuiltin::kArrayPush},
    {"reverse", 0, reverse},
    {"shift", 0, shift},
    {"splice", 2, splice},
    {"unshift", 1, unshift},
};

}  // namespace

std::span<const Method> array_mutating_methods() { return kMethods; }

}  // namespace tercel
