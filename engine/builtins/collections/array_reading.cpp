// The methods of Array.prototype that search or copy their receiver, or make text of it.

#include <cmath>

#include "engine/builtins/collections/array_access.h"

namespace tercel {
namespace {

// The index that `at` and `with` mean, or -1 if it is out of range.
Result<int64_t> to_existing_index(Realm& realm, Value value, int64_t length) {
  const int64_t relative =
      value.is_int32()
          ? value.as_int32()
          : static_cast<int64_t>(std::clamp(TRY(to_integer_or_infinity(realm, value)), -0x1p60, 0x1p60));
  const int64_t index = relative < 0 ? length + relative : relative;
  return index >= 0 && index < length ? index : -1;
}

// ECMA-262, Array.prototype.at
Result<Value> at(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t index = TRY(to_existing_index(realm, args[0], TRY(length_of(realm, object))));
  if (index < 0) return Value::undefined();
  return get_index(realm, object, index);
}

// The first index from `from` towards `stop`, which is left out, whose item matches; or -1.
template <int kStep, class Item, class Matches>
int64_t scan(const Item* items, int64_t from, int64_t stop, Matches matches) {
  for (int64_t i = from; (stop - i) * kStep > 0; i += kStep) {
    if (matches(items[i])) return i;
  }
  return -1;
}

// The same for an item with these very bits. It passes over blocks without one, whose test can be vectorized.
template <int kStep, class Item>
int64_t scan_for(const Item* items, int64_t from, int64_t stop, Item wanted) {
  constexpr int kBlock = 8;
  for (; (stop - from) * kStep >= kBlock; from += kStep * kBlock) {
    const Item* block = items + (kStep > 0 ? from : from - kBlock + 1);
    int matches = 0;
    for (int i = 0; i < kBlock; ++i) matches |= block[i] == wanted ? -1 : 0;
    if (matches != 0) break;
  }
  return scan<kStep>(items, from, stop, [&](Item item) { return item == wanted; });
}

// Scans the dense elements of an array for one that is strictly equal to `wanted`.
template <int kStep>
int64_t find_element(const Array* array, int64_t from, int64_t stop, Value wanted) {
  const Elements* elements = array->elements;
  if (wanted.is_number()) {
    const double number = wanted.as_number();
    if (array->element_mode() != ElementMode::kInt32) {
      return scan<kStep>(elements->values(), from, stop,
                         [&](Value item) { return item.is_number() && item.as_number() == number; });
    }
    const int32_t integer = wrap_to_int32(number);
    if (integer != number) return -1;
    return scan_for<kStep>(elements->int32s(), from, stop, integer);
  }
  if (is_in(array->element_mode(), mode_set(ElementMode::kNone, ElementMode::kInt32, ElementMode::kDouble)))
    return -1;
  if (wanted.is_string()) {
    return scan<kStep>(elements->values(), from, stop, [&](Value item) {
      return item.is_string() && item.as_string()->equals(wanted.as_string());
    });
  }
  if (wanted.is_bigint()) {
    return scan<kStep>(elements->values(), from, stop,
                       [&](Value item) { return strictly_equal(item, wanted); });
  }
  return scan_for<kStep>(elements->values(), from, stop, wanted);
}

// The search of `indexOf` and `lastIndexOf`.
template <int kStep>
Result<Value> find_item(Realm& realm, Object* object, int64_t from, int64_t stop, Value wanted) {
  if (const Array* array = Array::if_readable(realm, object)) {
    const int64_t used = array->elements->used;
    if (kStep > 0) return Value::integer(find_element<kStep>(array, from, std::min(stop, used), wanted));
    return Value::integer(find_element<kStep>(array, std::min(from, used - 1), stop, wanted));
  }
  for (int64_t i = from; (stop - i) * kStep > 0; i += kStep) {
    const Value item = TRY(get_index_if_present(realm, object, i));
    if (item.is_hole()) {
      i += kStep * holes_after(object, i, stop, kStep);
    } else if (strictly_equal(item, wanted)) {
      return Value::integer(i);
    }
  }
  return Value::int32(-1);
}

// ECMA-262, Array.prototype.indexOf
Result<Value> index_of(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (length == 0) return Value::int32(-1);
  return find_item<1>(realm, object, TRY(to_relative_index(realm, args[1], length, 0)), length, args[0]);
}

// ECMA-262, Array.prototype.lastIndexOf
Result<Value> last_index_of(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (length == 0) return Value::int32(-1);
  const double relative = args.size() > 1 ? TRY(to_integer_or_infinity(realm, args[1])) : -1;
  const double from = std::clamp<double>(relative < 0 ? length + relative : relative, -1, length - 1);
  return find_item<-1>(realm, object, static_cast<int64_t>(from), -1, args[0]);
}

// ECMA-262, Array.prototype.includes
Result<Value> includes(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (length == 0) return Value::boolean(false);
  const int64_t from = TRY(to_relative_index(realm, args[1], length, 0));
  const Value wanted = args[0];
  // Only for undefined, which matches holes, and for NaN does the answer differ from that of `indexOf`.
  const bool is_special = wanted.is_undefined() || (wanted.is_double() && std::isnan(wanted.as_double()));
  if (const Array* array = Array::if_readable(realm, object); array && !is_special) {
    const int64_t stop = std::min<int64_t>(length, array->elements->used);
    return Value::boolean(find_element<1>(array, from, stop, wanted) >= 0);
  }
  for (int64_t i = from; i < length; ++i) {
    const Value item = TRY(get_index(realm, object, i));
    if (same_value_zero(item, wanted)) return Value::boolean(true);
    if (item.is_undefined()) i += holes_after(object, i, length);
  }
  return Value::boolean(false);
}

// Older code takes its rest parameters so. Null unless they are few, and all there.
Array* slice_arguments(Realm& realm, const Object* object, int64_t begin, int64_t end) {
  constexpr int64_t kMaxCount = 16;
  if (object->kind() != CellKind::kArguments || object->element_mode() != ElementMode::kValue ||
      end > std::min<int64_t>(object->elements->used, kMaxCount))
    return nullptr;
  const Values items(object->elements->values() + begin, end - begin);
  return std::ranges::any_of(items, &Value::is_hole) ? nullptr : Array::create(realm, items);
}

// ECMA-262, Array.prototype.slice
Result<Value> slice(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const int64_t begin = TRY(to_relative_index(realm, args[0], length, 0));
  const int64_t end = std::max(begin, TRY(to_relative_index(realm, args[1], length, length)));
  if (const Array* array = Array::if_readable(realm, object);
      array && array->length == length && has_default_species(realm, array)) {
    return copy_elements(realm, array, begin, end);
  }
  if (Array* copy = slice_arguments(realm, object, begin, end)) return copy;
  Object* result = TRY(array_species_create(realm, object, end - begin));
  TRY(define_range(realm, result, 0, object, begin, end));
  TRY(set_length(realm, result, end - begin));
  return result;
}

// ECMA-262, IsConcatSpreadable
Result<bool> is_concat_spreadable(Realm& realm, Value value) {
  if (!value.is_object()) return false;
  if (has_default_species(realm, value.as_object())) return true;
  const Value spreadable = TRY(value.as_object()->get(realm, names().symbol_isConcatSpreadable));
  if (!spreadable.is_undefined()) return to_boolean(spreadable);
  return is_array(realm, value);
}

// The concatenation, if each part is a primitive or a filled array with the default species. Otherwise null.
Result<Array*> concat_elements(Realm& realm, Object* first, Values rest) {
  uint64_t length = 0;
  ElementMode mode = ElementMode::kInt32;
  const auto measure = [&](Value part) {
    if (!part.is_object()) {
      ++length;
      mode = std::max(mode, mode_for(part));
      return true;
    }
    const Array* array = Array::if_readable(realm, part);
    if (!array || array->length != array->elements->used || !has_default_species(realm, array)) return false;
    length += array->length;
    if (array->length > 0) mode = std::max(mode, unfrozen(array->element_mode()));
    return true;
  };
  if (!measure(first) || !std::all_of(rest.begin(), rest.end(), measure) || length > Elements::kMaxCapacity) {
    return nullptr;
  }
  Array* result = TRY(create_dense_array(realm, mode, length));
  result->append_elements(static_cast<Array*>(first), 0, static_cast<Array*>(first)->length);
  for (const Value part : rest) {
    if (part.is_object()) {
      result->append_elements(part.as<Array>(), 0, part.as<Array>()->length);
    } else {
      TRY(result->push(part));
    }
  }
  return result;
}

// ECMA-262, Array.prototype.concat
Result<Value> concat(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  if (Array* result = TRY(concat_elements(realm, object, args.from(0)))) return result;
  Object* result = TRY(array_species_create(realm, object, 0));
  int64_t length = 0;
  for (size_t i = 0; i <= args.size(); ++i) {
    const Value part = i == 0 ? object : args[i - 1];
    const bool spreads = TRY(is_concat_spreadable(realm, part));
    const int64_t count = spreads ? TRY(length_of(realm, part.as_object())) : 1;
    TRY(check_safe_length(realm, length + count));
    TRY(spreads ? define_range(realm, result, length, part.as_object(), 0, count)
                : define_index(realm, result, length, part));
    length += count;
  }
  TRY(set_length(realm, result, length));
  return result;
}

// ECMA-262, Array.prototype.flat
Result<Value> flat(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const double depth = args[0].is_undefined() ? 1 : TRY(to_integer_or_infinity(realm, args[0]));
  Object* result = TRY(array_species_create(realm, object, 0));
  int64_t count = 0;
  for (int64_t i = 0; i < length; ++i) {
    const Value item = TRY(get_index_if_present(realm, object, i));
    if (item.is_hole()) {
      i += holes_after(object, i, length);
    } else {
      count = TRY(flatten_item(realm, result, count, item, depth));
    }
  }
  return result;
}

// The array, if it has `length` elements and no hole, so that they can be copied as they are.
const Array* if_packed(Realm& realm, Object* object, int64_t length) {
  const Array* array = Array::if_readable(realm, object);
  if (!array || array->length != length || array->elements->used != length) return nullptr;
  const Values values(array->elements->values(), array->elements->holds_values() ? length : 0);
  return std::ranges::none_of(values, &Value::is_hole) ? array : nullptr;
}

// A copy of such an array, with `items` in place of a range.
Result<Value> copy_replacing(Realm& realm, const Array* source, SpliceRange range, Values items) {
  Array* copy = TRY(create_dense_array(realm, widen_for(unfrozen(source->element_mode()), items),
                                       source->length - range.count + items.size()));
  copy->append_elements(source, 0, range.start);
  for (const Value item : items) TRY(copy->push(item));
  copy->append_elements(source, range.start + range.count, source->length);
  return copy;
}

// A new array whose element at each index is `item_at(index)`, and which is likely to need the mode of
// `model`.
template <class ItemAt>
Result<Value> tabulate(Realm& realm, const Object* model, int64_t length, ItemAt item_at) {
  const ElementMode mode =
      is_dense(model->element_mode()) ? unfrozen(model->element_mode()) : ElementMode::kInt32;
  Array* result = TRY(Array::create_with_length(realm, length, nullptr, mode));
  // No script sees the array yet, so it can start empty and keep the room that was made.
  result->length = 0;
  for (int64_t i = 0; i < length; ++i) TRY(result->push(TRY(item_at(i))));
  return result;
}

// ECMA-262, Array.prototype.toReversed
Result<Value> to_reversed(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  if (const Array* array = if_packed(realm, object, length)) {
    Array* copy = TRY(copy_elements(realm, array, 0, length));
    reverse_elements(copy);
    return copy;
  }
  return tabulate(realm, object, length, [&](int64_t i) { return get_index(realm, object, length - 1 - i); });
}

// ECMA-262, Array.prototype.toSpliced
Result<Value> to_spliced(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const SpliceRange range = TRY(to_splice_range(realm, args, length));
  const Values items = args.from(2);
  const int64_t growth = std::ssize(items) - range.count;
  TRY(check_safe_length(realm, length + growth));
  if (const Array* array = if_packed(realm, object, length);
      array && length + growth <= Elements::kMaxCapacity)
    return copy_replacing(realm, array, range, items);
  return tabulate(realm, object, length + growth, [&](int64_t i) -> Result<Value> {
    if (i < range.start) return get_index(realm, object, i);
    if (i < range.start + std::ssize(items)) return items[i - range.start];
    return get_index(realm, object, i - growth);
  });
}

// ECMA-262, Array.prototype.with
Result<Value> with(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const int64_t index = TRY(to_existing_index(realm, args[0], length));
  if (index < 0) return throw_range_error(realm, "Invalid index : " + describe(args[0]));
  if (const Array* array = if_packed(realm, object, length))
    return copy_replacing(realm, array, {index, 1}, {{args[1]}});
  return tabulate(realm, object, length, [&](int64_t i) -> Result<Value> {
    if (i == index) return args[1];
    return get_index(realm, object, i);
  });
}

// Records that an object is being joined. An array that contains itself is empty text the second time, as in
// every browser.
class JoinScope {
 public:
  explicit JoinScope(Object* object) : outer_(runtime().join_stack) {
    runtime().join_stack = Value::cell(ValueArray::of({object, outer_}));
  }
  JoinScope(const JoinScope&) = delete;
  JoinScope& operator=(const JoinScope&) = delete;
  ~JoinScope() { runtime().join_stack = outer_; }

  static bool is_joining(Object* object) {
    for (Value link = runtime().join_stack; link.is_cell(); link = link.as<ValueArray>()->get(1)) {
      if (link.as<ValueArray>()->get(0) == object) return true;
    }
    return false;
  }

 private:
  Value outer_;
};

// Joins the items of `object`, each of which passes through `convert` unless it is nullish.
template <class Convert>
Result<Value> join_items(Realm& realm, Object* object, int64_t length, StringView separator,
                         Convert convert) {
  if (length == 0 || JoinScope::is_joining(object)) return String::empty();
  TRY(runtime().check_native_stack());
  if (!separator.empty() && length - 1 > String::kMaxLength / separator.length()) {
    return throw_range_error(realm, "Invalid string length");
  }
  const JoinScope scope(object);
  StringBuilder builder;
  for (int64_t i = 0; i < length && !builder.failed(); ++i) {
    if (i > 0 && !separator.empty()) builder.append(separator);
    const Value item = TRY(get_index(realm, object, i));
    if (item.is_nullish()) {
      const int64_t holes = item.is_null() ? 0 : holes_after(object, i, length);
      for (int64_t n = separator.empty() ? 0 : holes; n > 0 && !builder.failed(); --n) {
        TRY(runtime().poll());
        builder.append(separator);
      }
      i += holes;
      continue;
    }
    const Value converted = TRY(convert(item));
    if (converted.is_number()) {
      append_number(builder, converted.as_number());
    } else {
      builder.append(TRY(to_string(realm, converted)));
    }
  }
  return builder.finish();
}

// The joined text, written once into a string of the right size, if every element is a string. Otherwise
// null.
Result<String*> join_strings(Values items, StringView separator) {
  size_t length = separator.length() * (items.size() - 1);
  bool wide = separator.is_wide();
  for (const Value item : items) {
    if (!item.is_string()) return nullptr;
    length += item.as_string()->length();
    wide |= item.as_string()->is_wide();
  }
  if (items.size() == 1) return items[0].as_string();
  String* result = TRY(String::allocate(length, wide));
  char* cursor = result->chars<char>();
  const auto write = [&](StringView text) {
    text.copy_to(cursor, wide);
    cursor += size_t{text.length()} << wide;
  };
  write(items[0].as_string()->view());
  for (const Value item : items.subspan(1)) {
    if (!separator.empty()) write(separator);
    write(item.as_string()->view());
  }
  return result;
}

// ECMA-262, Array.prototype.join
Result<Value> join(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const StringView separator = args[0].is_undefined() ? "," : TRY(to_string(realm, args[0]))->view();
  if (const Array* array = if_filled(object, length);
      array && length > 0 && array->elements->holds_values()) {
    if (String* text = TRY(join_strings(Values(array->elements->values(), length), separator))) return text;
  }
  return join_items(realm, object, length, separator, [](Value item) -> Result<Value> { return item; });
}

// ECMA-402, Array.prototype.toLocaleString
Result<Value> to_locale_string(Realm& realm, CallArgs args) {
  Object* object = TRY(array_receiver(realm, args));
  const int64_t length = TRY(length_of(realm, object));
  const PropertyKey key = "toLocaleString"_key;
  return join_items(realm, object, length, ",",
                    [&](Value item) { return invoke(realm, item, key, {args[0], args[1]}); });
}

constexpr Method kMethods[] = {
    {"at", 1, at, KnownBuiltin::kArrayAt},
    {"concat", 1, concat},
    {"flat", 0, flat},
    {"includes", 1, includes, KnownBuiltin::kArrayIncludes},
    {"indexOf", 1, index_of, KnownBuiltin::kArrayIndexOf},
    {"join", 1, join},
    {"lastIndexOf", 1, last_index_of},
    {"slice", 2, slice},
    {"toLocaleString", 0, to_locale_string},
    {"toReversed", 0, to_reversed},
    {"toSpliced", 2, to_spliced},
    {"with", 2, with},
};

}  // namespace

std::span<const Method> array_reading_methods() { return kMethods; }

}  // namespace tercel
