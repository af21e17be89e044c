// Iterator.concat, zip and zipKeyed.

#include "engine/builtins/collections/iterator_helper.h"

namespace tercel {
namespace {

// `memory` holds each iterable with its @@iterator, and `count` is where the next pair starts.
Result<Value> advance_concat(Realm& realm, IteratorHelper* helper) {
  const Values pairs = helper->memory.as<ValueArray>()->values();
  for (;; helper->count += 2) {
    if (!helper->iterator.is_undefined()) {
      const Value item = TRY(iterator_step_value(realm, helper->source()));
      if (!item.is_hole()) return item;
    }
    if (helper->count == std::ssize(pairs)) return Value::hole();
    helper->set_source(TRY(get_iterator_from_method(realm, pairs[helper->count], pairs[helper->count + 1])));
  }
}

// ECMA-262, Iterator.concat
Result<Value> concat(Realm& realm, CallArgs args) {
  ValueArray* pairs = ValueArray::create(2 * args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    if (!args[i].is_object()) return throw_type_error(realm, describe(args[i]) + " is not an object");
    const Value method = TRY(get_method(realm, args[i], names().symbol_iterator));
    if (method.is_undefined()) return throw_type_error(realm, describe(args[i]) + " is not iterable");
    pairs->set(2 * i, args[i]);
    pairs->set(2 * i + 1, method);
  }
  IteratorHelper* helper = IteratorHelper::create(realm, advance_concat);
  helper->memory.set(helper, Value::cell(pairs));
  return helper;
}

enum class ZipMode : uint8_t { kShortest, kLongest, kStrict };

struct ZipOptions {
  ZipMode mode;
  Value padding;
};

// One of the iterators that are zipped. It is a view of a ValueArray.
class Lane {
 public:
  explicit Lane(Value cell) : fields_(cell.as<ValueArray>()) {}
  static Value create(const IteratorRecord& record, Value packed_key = {}) {
    return Value::cell(ValueArray::of({record.iterator, record.next, Value::undefined(), packed_key}));
  }

  bool is_open() const { return fields_->get(kIterator).is_object(); }
  IteratorRecord record() const { return {fields_->get(kIterator), fields_->get(kNext)}; }
  Value padding() const { return fields_->get(kPadding); }
  PropertyKey key() const { return PropertyKey::unpack(fields_->get(kKey)); }
  void set_padding(Value padding) const { fields_->set(kPadding, padding); }
  void end() const { fields_->set(kIterator, Value::undefined()); }

 private:
  enum Index { kIterator, kNext, kPadding, kKey };
  ValueArray* fields_;
};

// ECMA-262, IteratorCloseAll
Result<void> close_lanes(Realm& realm, Values lanes, Result<void> completion = {}) {
  for (size_t i = lanes.size(); i-- > 0;) {
    const Lane lane(lanes[i]);
    if (!lane.is_open()) continue;
    const Value iterator = lane.record().iterator;
    completion =
        completion.threw() ? iterator_close_and_rethrow(realm, iterator) : iterator_close(realm, iterator);
  }
  return completion;
}

Thrown throw_uneven(Realm& realm) {
  return throw_type_error(realm, "The iterators of a strict zip have different lengths");
}

// In strict mode, checks that the other lanes end with the first.
Result<void> require_all_ended(Realm& realm, Values lanes) {
  for (const Value cell : lanes.subspan(1)) {
    const Lane lane(cell);
    const Result<bool> has_more = iterator_skip(realm, lane.record());
    if (!has_more.threw() && has_more.value()) return throw_uneven(realm);
    lane.end();
    TRY(has_more);
  }
  return {};
}

// Takes an item from each lane. False when the zip is over. The caller closes the lanes that are left open.
Result<bool> step_lanes(Realm& realm, Values lanes, ZipMode mode, ValueVector& items) {
  size_t ended_count = 0;
  for (const Value cell : lanes) {
    const Lane lane(cell);
    if (lane.is_open()) {
      const Result<Value> item = iterator_step_value(realm, lane.record());
      if (!item.threw() && !item.value().is_hole()) {
        items.push_back(item.value());
        continue;
      }
      lane.end();
      TRY(item);
      if (mode == ZipMode::kStrict)
        TRY(items.empty() ? require_all_ended(realm, lanes) : throw_uneven(realm));
      if (mode != ZipMode::kLongest) return false;
    }
    ++ended_count;
    items.push_back(lane.padding());
  }
  return ended_count < lanes.size();
}

// `memory` holds the lanes, and `count` the mode.
Values lanes_of(const IteratorHelper* helper) { return helper->memory.as<ValueArray>()->values(); }

template <bool kKeyed>
Result<Value> advance_zip(Realm& realm, IteratorHelper* helper) {
  const Values lanes = lanes_of(helper);
  ValueVector items;
  const Result<bool> stepped = step_lanes(realm, lanes, static_cast<ZipMode>(helper->count), items);
  if (stepped.threw() || !stepped.value()) {
    TRY(close_lanes(realm, lanes, stepped.threw() ? Thrown{} : Result<void>()));
    return Value::hole();
  }
  if (!kKeyed) return Array::create(realm, items);
  Object* result = Object::create(static_cast<Object*>(nullptr));
  for (size_t i = 0; i < lanes.size(); ++i) {
    TRY(result->create_data_property_or_throw(realm, Lane(lanes[i]).key(), items[i]));
  }
  return result;
}

Result<ZipOptions> to_zip_options(Realm& realm, Value options) {
  if (options.is_undefined()) return ZipOptions{ZipMode::kShortest};
  if (!options.is_object()) return throw_type_error(realm, "The options of a zip must be an object");
  const Value mode = TRY(options.as_object()->get(realm, "mode"_key));
  const StringView name = mode.is_string() ? mode.as_string()->view() : StringView();
  if (mode.is_undefined() || name == "shortest") return ZipOptions{ZipMode::kShortest};
  if (name == "strict") return ZipOptions{ZipMode::kStrict};
  if (name != "longest") {
    return throw_type_error(realm, describe(mode) + R"( is not "shortest", "longest" or "strict")");
  }
  const Value padding = TRY(options.as_object()->get(realm, "padding"_key));
  if (!padding.is_undefined() && !padding.is_object()) {
    return throw_type_error(realm, "The padding of a zip must be an object");
  }
  return ZipOptions{ZipMode::kLongest, padding};
}

Result<void> open_listed_lanes(Realm& realm, Object* iterables, Value padding, ValueVector& lanes) {
  const IteratorRecord inputs = TRY(get_iterator(realm, iterables));
  for (;;) {
    const Value input = TRY(iterator_step_value(realm, inputs));
    if (input.is_hole()) break;
    const Result<IteratorRecord> record = get_iterator_flattenable(realm, input);
    if (record.threw()) {
      // The list itself is closed too, after the lanes.
      static_cast<void>(close_lanes(realm, lanes, Thrown{}));
      lanes.truncate(0);
      return iterator_close_and_rethrow(realm, inputs.iterator);
    }
    lanes.push_back(Lane::create(record.value()));
  }
  if (padding.is_undefined()) return {};
  const IteratorRecord paddings = TRY(get_iterator(realm, padding));
  for (const Value lane : lanes) {
    const Value item = TRY(iterator_step_value(realm, paddings));
    if (item.is_hole()) return {};
    Lane(lane).set_padding(item);
  }
  return iterator_close(realm, paddings.iterator);
}

Result<void> open_keyed_lanes(Realm& realm, Object* iterables, Value padding, ValueVector& lanes) {
  ValueVector keys;
  TRY(iterables->own_keys(realm, keys));
  for (const Value packed : keys) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    PropertyDescriptor descriptor;
    if (!TRY(iterables->get_own_property(realm, key, descriptor)) || !descriptor.is(kEnumerable)) continue;
    const Value input = TRY(iterables->get(realm, key));
    if (!input.is_undefined())
      lanes.push_back(Lane::create(TRY(get_iterator_flattenable(realm, input)), packed));
  }
  if (padding.is_undefined()) return {};
  for (const Value lane : lanes)
    Lane(lane).set_padding(TRY(padding.as_object()->get(realm, Lane(lane).key())));
  return {};
}

// ECMA-262, Iterator.zip and zipKeyed
template <bool kKeyed>
Result<Value> zip(Realm& realm, CallArgs args) {
  if (!args[0].is_object()) return throw_type_error(realm, describe(args[0]) + " is not an object");
  const ZipOptions options = TRY(to_zip_options(realm, args[1]));
  ValueVector lanes;
  if ((kKeyed ? open_keyed_lanes : open_listed_lanes)(realm, args[0].as_object(), options.padding, lanes)
          .threw()) {
    TRY(close_lanes(realm, lanes, Thrown{}));
  }
  IteratorHelper* helper = IteratorHelper::create(realm, advance_zip<kKeyed>);
  helper->close = [](Realm& realm, IteratorHelper* helper) { return close_lanes(realm, lanes_of(helper)); };
  helper->memory.set(helper, Value::cell(ValueArray::create(lanes, lanes.size())));
  helper->count = static_cast<int64_t>(options.mode);
  return helper;
}

constexpr Method kFunctions[] = {{"concat", 0, concat}, {"zip", 1, zip<false>}, {"zipKeyed", 1, zip<true>}};

}  // namespace

std::span<const Method> iterator_combining_functions() { return kFunctions; }

}  // namespace tercel
