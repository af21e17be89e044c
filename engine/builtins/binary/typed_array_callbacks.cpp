// The members of %TypedArray%.prototype that take a callback. Each visits as many indexes as the array had at
// first, and reads undefined at those that the callback has cut off.

#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/binary/typed_arrays.h"
#include "engine/vm/operations/calls.h"

namespace tercel {
namespace {

enum class Direction : uint8_t { kAscending, kDescending };

size_t index_at_step(Direction direction, size_t step, size_t length) {
  return direction == Direction::kAscending ? step : length - 1 - step;
}

// The receiver, once it and the callback are checked.
Result<ValidArray> validate_call(Realm& realm, CallArgs args) {
  const ValidArray source = TRY(validate_receiver(realm, args));
  TRY(require_callable(realm, args[0]));
  return source;
}

using Callback = RepeatedCall<3>;

// Calls the callback on one element.
[[gnu::always_inline]] inline Result<Value> visit(const Callback& callback, TypedArray* array, Value element,
                                                  size_t index) {
  TRY(runtime().poll());
  return callback(element, Value::integer(index), Value(array));
}

struct Match {
  int64_t index = -1;
  Value element;
};

// The first element for which the callback's answer is `wanted`.
Result<Match> find_match(Realm& realm, CallArgs args, Direction direction, bool wanted) {
  const auto [array, length] = TRY(validate_call(realm, args));
  const Callback callback = TRY(Callback::prepare(args[0], args[1]));
  for (size_t step = 0; step < length; ++step) {
    const size_t index = index_at_step(direction, step, length);
    const Value element = get_element(array, index);
    if (to_boolean(TRY(visit(callback, array, element, index))) == wanted) {
      return Match{static_cast<int64_t>(index), element};
    }
  }
  return Match{};
}

template <Direction kDirection>
Result<Value> find(Realm& realm, CallArgs args) {
  return TRY(find_match(realm, args, kDirection, true)).element;
}

template <Direction kDirection>
Result<Value> find_index(Realm& realm, CallArgs args) {
  return Value::integer(TRY(find_match(realm, args, kDirection, true)).index);
}

Result<Value> every(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(find_match(realm, args, Direction::kAscending, false)).index < 0);
}

Result<Value> some(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(find_match(realm, args, Direction::kAscending, true)).index >= 0);
}

Result<Value> for_each(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_call(realm, args));
  const Callback callback = TRY(Callback::prepare(args[0], args[1]));
  for (size_t index = 0; index < length; ++index)
    TRY(visit(callback, array, get_element(array, index), index));
  return Value::undefined();
}

Result<Value> map(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_call(realm, args));
  const Callback callback = TRY(Callback::prepare(args[0], args[1]));
  TypedArray* result = TRY(species_create(realm, array, length));
  for (size_t index = 0; index < length; ++index) {
    TRY(result->set_element(realm, index, TRY(visit(callback, array, get_element(array, index), index))));
  }
  return result;
}

Result<Value> filter(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_call(realm, args));
  const Callback callback = TRY(Callback::prepare(args[0], args[1]));
  ValueVector kept;
  for (size_t index = 0; index < length; ++index) {
    const Value element = get_element(array, index);
    if (to_boolean(TRY(visit(callback, array, element, index)))) kept.push_back(element);
  }
  TypedArray* result = TRY(species_create(realm, array, kept.size()));
  for (size_t index = 0; index < kept.size(); ++index) {
    TRY(runtime().poll());
    TRY(result->set_element(realm, index, kept[index]));
  }
  return result;
}

template <Direction kDirection>
Result<Value> reduce(Realm& realm, CallArgs args) {
  const auto [array, length] = TRY(validate_call(realm, args));
  size_t step = 0;
  Value total = args[1];
  if (args.size() < 2) {
    if (length == 0) return throw_type_error(realm, "Reduce of empty array with no initial value");
    total = array->load_element(index_at_step(kDirection, step++, length));
  }
  const auto callback = TRY(RepeatedCall<4>::prepare(args[0]));
  for (; step < length; ++step) {
    TRY(runtime().poll());
    const size_t index = index_at_step(kDirection, step, length);
    total = TRY(callback(total, get_element(array, index), Value::integer(index), Value(array)));
  }
  return total;
}

Result<ValidArray> validate_sort(Realm& realm, CallArgs args) {
  if (!args[0].is_undefined() && !is_callable(args[0])) {
    return throw_type_error(realm, "The comparison function must be either a function or undefined");
  }
  return validate_receiver(realm, args);
}

// A stable sort of the items in [begin, end).
Result<void> merge_sort(Realm& realm, Value compare, ValueVector& items, ValueVector& scratch, size_t begin,
                        size_t end) {
  if (end - begin < 2) return {};
  const size_t middle = begin + (end - begin) / 2;
  TRY(merge_sort(realm, compare, items, scratch, begin, middle));
  TRY(merge_sort(realm, compare, items, scratch, middle, end));
  scratch.truncate(0);
  for (size_t index = begin; index < middle; ++index) scratch.push_back(items[index]);
  for (size_t left = 0, right = middle, out = begin; left < scratch.size(); ++out) {
    TRY(runtime().poll());
    const bool takes_right =
        right < end &&
        TRY(to_number(realm, TRY(call(realm, compare, {}, {items[right], scratch[left]})))) < 0;
    items.set(out, takes_right ? items[right++] : scratch[left++]);
  }
  return {};
}

// Sorts the elements of `source` into `target`, as far as that still reaches afterwards.
Result<void> sort_by_callback(Realm& realm, ValidArray source, TypedArray* target, Value compare) {
  ValueVector items;
  for (size_t index = 0; index < source.length; ++index) {
    TRY(runtime().poll());
    items.push_back(source.array->load_element(index));
  }
  ValueVector scratch;
  TRY(merge_sort(realm, compare, items, scratch, 0, items.size()));
  return in_strips(std::min(source.length, target->length()), [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) target->store_element(index, items[index]);
  });
}

Result<Value> sort(Realm& realm, CallArgs args) {
  const ValidArray source = TRY(validate_sort(realm, args));
  TRY(args[0].is_undefined() ? sort_elements(realm, source.array, source.length)
                             : sort_by_callback(realm, source, source.array, args[0]));
  return source.array;
}

Result<Value> to_sorted(Realm& realm, CallArgs args) {
  const ValidArray source = TRY(validate_sort(realm, args));
  TypedArray* copy = TRY(clone_elements(realm, source.array, source.length));
  TRY(args[0].is_undefined() ? sort_elements(realm, copy, source.length)
                             : sort_by_callback(realm, source, copy, args[0]));
  return copy;
}

}  // namespace

void define_typed_array_callback_methods(Realm& realm, Object* prototype) {
  static constexpr Method kMethods[] = {
      {"every", 1, every},
      {"filter", 1, filter},
      {"find", 1, find<Direction::kAscending>},
      {"findIndex", 1, find_index<Direction::kAscending>},
      {"findLast", 1, find<Direction::kDescending>},
      {"findLastIndex", 1, find_index<Direction::kDescending>},
      {"forEach", 1, for_each},
      {"map", 1, map},
      {"reduce", 1, reduce<Direction::kAscending>},
      {"reduceRight", 1, reduce<Direction::kDescending>},
      {"some", 1, some},
      {"sort", 1, sort},
      {"toSorted", 1, to_sorted},
  };
  define_methods(realm, prototype, kMethods);
}

}  // namespace tercel
