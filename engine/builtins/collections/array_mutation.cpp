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
  if (elements->holds_values()) elements->barrier();
}

// Replaces `count` elements of a filled array with `items`. The new length fits dense elements.
Result<void> replace_elements(Array* array, uint32_t start, uint32_t count, Values items) {
  if (count == 0 && items.empty()) return {};
  const uint32_t length = array->length - count + items.size();
  const ElementMode mode = widen_for(array->element_mode(), items);
  if (start == 0 && length > count && length != array->length && mode == array->element_mode() &&
      TRY(array->move_start(static_cast<int32_t>(array->length - length)))) {
    for (const Value item : items) array->elements->set(start++, item);
    return {};
  }
  if (length > array->elements->capacity()) {
    TRY(array->reserve_elements(mode, std::min(length + length / 2 + 2, Elements::kMaxCapacity)));
  } else if (mode != array->element_mode()) {
    TRY(array->reserve_elements(mode, length));
  }
  Elements* elements = array->elements;
  move_elements(elements, start + items.size(), start + count, array->length - start - count);
  for (const Value item : items) elements->set(start++, item);
  array->length = elements->used = length;
  return {};
}

Result<void> move_index(Realm& realm, Object* object, int64_t to, int64_t from) {
  return set_or_delete_index(realm, object, to, TRY(get_index_if_present(realm, object, from)));
}

// The steps that `shift`, `unshift` and `splice` share: replaces `count` items with `items`.
Result<void> replace_items(Realm& realm, Object* object, int64_t length, int64_t start, int64_t count,
                           Values items) {
  const int64_t growth = std::ssize(items) - count;
  if (Array* array = if_filled(object, length); array && length + growth <= Elements::kMaxCapacity) {
    return replace_elements(array, start, count, items);
  }
  if (growth < 0) {
    for (int64_t i = start + count; i < length; ++i) TRY(move_index(realm, object, i + growth, i));
    for (int64_t i = length - 1; i >= length + growth; --i) {
      TRY(set_or_delete_index(realm, object, i, Value::hole()));
    }
  } else if (growth > 0) {
    for (int64_t i = length - 1; i >= start + count; --i) TRY(move_index(realm, object, i + growth, i));
  }
  for (const Value item : items) TRY(set_index(realm, object, start++, item));
  return set_length(realm, object, length + growth);
}

// ECMA-262, Array.prototype.push
Result<Value> push(Realm& realm, CallArgs args) {
  if (Array* array = Array::if_plain(args.receiver());
      array && array->length + args.size() <= Elements::kMaxCapacity) {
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
    if (--array->length >= array->elements->used) return Value::undefined();
    const Value last = array->elements->get(--array->elements->used);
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
  if (const Array* array = if_filled(object, length); array && has_default_species(realm, array)) {
    removed = TRY(copy_elements(realm, array, start, start + count));
  } else {
    removed = TRY(array_species_create(realm, object, count));
    for (int64_t i = 0; i < count; ++i) {
      const Value item = TRY(get_index_if_present(realm, object, start + i));
      if (!item.is_hole()) TRY(define_index(realm, removed, i, item));
    }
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
    Elements* elements = array->elements;
    if (elements->holds_int32s()) {
      std::reverse(elements->int32s(), elements->int32s() + length);
    } else {
      std::reverse(elements->values(), elements->values() + length);
      if (elements->holds_values()) elements->barrier();
    }
    return object;
  }
  for (int64_t lower = 0, upper = length - 1; lower < upper; ++lower, --upper) {
    const Value lower_value = TRY(get_index_if_present(realm, object, lower));
    const Value upper_value = TRY(get_index_if_present(realm, object, upper));
    if (lower_value.is_hole() && upper_value.is_hole()) continue;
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
    if (value.is_cell()) elements->barrier();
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
    for (int64_t i = count - 1; i >= 0; --i) TRY(move_index(realm, object, to + i, from + i));
  } else {
    for (int64_t i = 0; i < count; ++i) TRY(move_index(realm, object, to + i, from + i));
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
