// The lazy iterator helpers, such as `map`, `filter` and `take`.

#include "engine/builtins/collections/iterator_helper.h"

#include <cmath>

#include "engine/builtins/collections/array_access.h"

namespace tercel {
namespace {

using State = IteratorHelper::State;
using Advance = decltype(IteratorHelper::advance);

// A count that no script has the time to reach.
constexpr int64_t kEndless = INT64_MAX;

Thrown throw_already_running(Realm& realm) { return throw_type_error(realm, "Generator is already running"); }

// ECMA-262, %IteratorHelperPrototype%.next
Result<Value> step(Realm& realm, Value receiver) {
  auto* helper = receiver.try_as<IteratorHelper>();
  if (!helper) return throw_incompatible_iterator(realm, receiver);
  if (helper->state == State::kRunning) return throw_already_running(realm);
  if (helper->state == State::kDone) return Value::hole();
  TRY(runtime().check_native_stack());
  helper->state = State::kRunning;
  const Result<Value> item = helper->advance(realm, helper);
  helper->state = item.threw() || item.value().is_hole() ? State::kDone : State::kSuspended;
  return item;
}

// ECMA-262, %IteratorHelperPrototype%.return
Result<Value> helper_return(Realm& realm, CallArgs args) {
  IteratorHelper* helper = TRY(receiver_as<IteratorHelper>(realm, args));
  if (helper->state == State::kRunning) return throw_already_running(realm);
  if (helper->state != State::kDone) {
    helper->state = helper->state == State::kUnstarted ? State::kDone : State::kRunning;
    const Result<void> closed = helper->close(realm, helper);
    helper->state = State::kDone;
    TRY(closed);
  }
  return create_iterator_result(realm, Value::undefined(), true);
}

Result<void> close_source(Realm& realm, IteratorHelper* helper) {
  if (helper->iterator.is_undefined()) return {};
  return iterator_close(realm, helper->iterator);
}

// The helpers with a callback keep it in `argument`, and the next index in `count`.

Result<Value> call_back(Realm& realm, IteratorHelper* helper, Value item) {
  return close_if_thrown(
      realm, helper->iterator,
      call(realm, helper->argument, Value::undefined(), {item, Value::integer(helper->count++)}));
}

Result<Value> advance_map(Realm& realm, IteratorHelper* helper) {
  const Value item = TRY(iterator_step_value(realm, helper->source()));
  return item.is_hole() ? item : call_back(realm, helper, item);
}

Result<Value> advance_filter(Realm& realm, IteratorHelper* helper) {
  for (;;) {
    const Value item = TRY(iterator_step_value(realm, helper->source()));
    if (item.is_hole() || to_boolean(TRY(call_back(realm, helper, item)))) return item;
  }
}

// `memory` holds the inner iterator and its `next`, while there is one.
Result<Value> advance_flat_map(Realm& realm, IteratorHelper* helper) {
  for (;;) {
    if (const auto* inner = helper->memory.try_as<ValueArray>()) {
      const Value item = TRY(close_if_thrown(realm, helper->iterator,
                                             iterator_step_value(realm, {inner->get(0), inner->get(1)})));
      if (!item.is_hole()) return item;
    }
    const Value mapped = TRY(advance_map(realm, helper));
    if (mapped.is_hole()) return mapped;
    const IteratorRecord inner =
        TRY(close_if_thrown(realm, helper->iterator, get_iterator_flattenable(realm, mapped)));
    helper->memory.set(helper, Value::cell(ValueArray::of({inner.iterator, inner.next})));
  }
}

Result<void> close_flat_map(Realm& realm, IteratorHelper* helper) {
  if (const auto* inner = helper->memory.try_as<ValueArray>()) {
    TRY(close_if_thrown(realm, helper->iterator, iterator_close(realm, inner->get(0))));
  }
  return close_source(realm, helper);
}

// ECMA-262, Iterator.prototype.map, filter and flatMap
template <Advance kAdvance, auto kClose = close_source>
Result<Value> helper_with_callback(Realm& realm, CallArgs args) {
  const IteratorRecord source = TRY(open_with_callback(realm, args));
  IteratorHelper* helper = IteratorHelper::create(realm, kAdvance);
  helper->close = kClose;
  helper->set_source(source);
  helper->argument.set(helper, args[0]);
  return helper;
}

Result<Value> advance_take(Realm& realm, IteratorHelper* helper) {
  if (helper->count-- > 0) return iterator_step_value(realm, helper->source());
  TRY(close_source(realm, helper));
  return Value::hole();
}

Result<Value> advance_drop(Realm& realm, IteratorHelper* helper) {
  for (; helper->count > 0; --helper->count) {
    if (!TRY(iterator_skip(realm, helper->source()))) return Value::hole();
  }
  return iterator_step_value(realm, helper->source());
}

// Gives the last item of a helper whose source has ended, and so must not be stepped or closed.
Value yield_last(IteratorHelper* helper, Value item) {
  helper->set_source({});
  helper->advance = [](Realm&, IteratorHelper*) -> Result<Value> { return Value::hole(); };
  return item;
}

// Appends items until `buffer` has `count` of them. False if the source ends first.
Result<bool> fill_buffer(Realm& realm, IteratorHelper* helper, Array* buffer) {
  while (buffer->length < helper->count) {
    const Value item = TRY(iterator_step_value(realm, helper->source()));
    if (item.is_hole()) return false;
    TRY(buffer->push(item));
  }
  return true;
}

Result<Value> advance_chunks(Realm& realm, IteratorHelper* helper) {
  Array* chunk = Array::create(realm);
  if (TRY(fill_buffer(realm, helper, chunk))) return chunk;
  return chunk->length == 0 ? Value::hole() : yield_last(helper, chunk);
}

// `argument` says whether a partial window is allowed, and `memory` holds a copy of the last window.
Result<Value> advance_windows(Realm& realm, IteratorHelper* helper) {
  const auto* last = helper->memory.try_as<Array>();
  Array* window = last ? TRY(copy_elements(realm, last, 1, last->length)) : Array::create(realm);
  if (!TRY(fill_buffer(realm, helper, window))) {
    return !last && window->length > 0 && helper->argument.is_true() ? yield_last(helper, window)
                                                                     : Value::hole();
  }
  helper->memory.set(helper, window);
  return copy_elements(realm, window, 0, window->length);
}

// The argument of `take` and `drop`.
Result<int64_t> to_limit(Realm& realm, Value value) {
  const double number = TRY(to_number(realm, value));
  if (std::isnan(number) || number <= -1)
    return throw_range_error(realm, describe(value) + " must be positive");
  if (std::isinf(number)) return kEndless;
  if (number > kMaxSafeInteger) return throw_range_error(realm, describe(value) + " is too large");
  return static_cast<int64_t>(number);
}

// The argument of `chunks` and `windows`.
Result<int64_t> to_group_size(Realm& realm, Value value) {
  if (!value.is_number() || std::isinf(value.as_number()) ||
      std::trunc(value.as_number()) != value.as_number()) {
    return throw_type_error(realm, describe(value) + " is not an integer");
  }
  if (value.as_number() < 1 || value.as_number() > UINT32_MAX) {
    return throw_range_error(realm, describe(value) + " is not between 1 and 4294967295");
  }
  return static_cast<int64_t>(value.as_number());
}

Result<IteratorHelper*> create_counting_helper(Realm& realm, Value iterator, Advance advance, int64_t count) {
  const IteratorRecord source = TRY(get_iterator_direct(realm, iterator));
  IteratorHelper* helper = IteratorHelper::create(realm, advance);
  helper->set_source(source);
  helper->count = count;
  return helper;
}

// ECMA-262, Iterator.prototype.take, drop and chunks
template <Advance kAdvance, auto kConvert>
Result<Value> helper_with_count(Realm& realm, CallArgs args) {
  TRY(require_object_receiver(realm, args));
  const int64_t count = TRY(close_if_thrown(realm, args.receiver(), kConvert(realm, args[0])));
  return create_counting_helper(realm, args.receiver(), kAdvance, count);
}

Result<bool> allows_partial_window(Realm& realm, Value undersized) {
  if (undersized.is_undefined()) return false;
  if (undersized.is_string() && undersized.as_string()->view() == "only-full") return false;
  if (undersized.is_string() && undersized.as_string()->view() == "allow-partial") return true;
  return throw_type_error(realm, describe(undersized) + R"( is neither "only-full" nor "allow-partial")");
}

// ECMA-262, Iterator.prototype.windows
Result<Value> windows(Realm& realm, CallArgs args) {
  TRY(require_object_receiver(realm, args));
  const int64_t size = TRY(close_if_thrown(realm, args.receiver(), to_group_size(realm, args[0])));
  const bool partial = TRY(close_if_thrown(realm, args.receiver(), allows_partial_window(realm, args[1])));
  IteratorHelper* helper = TRY(create_counting_helper(realm, args.receiver(), advance_windows, size));
  helper->argument.set(helper, Value::boolean(partial));
  return helper;
}

constexpr Method kLazyMethods[] = {
    {"map", 1, helper_with_callback<advance_map>},
    {"filter", 1, helper_with_callback<advance_filter>},
    {"take", 1, helper_with_count<advance_take, to_limit>},
    {"drop", 1, helper_with_count<advance_drop, to_limit>},
    {"flatMap", 1, helper_with_callback<advance_flat_map, close_flat_map>},
    {"chunks", 1, helper_with_count<advance_chunks, to_group_size>},
    {"windows", 1, windows},
};

constexpr Method kHelperMethods[] = {{"return", 0, helper_return}};

}  // namespace

IteratorHelper* IteratorHelper::create(Realm& realm, Advance advance) {
  auto* helper = create_as<IteratorHelper>(realm.intrinsic(Intrinsic::kIteratorHelperPrototype));
  helper->advance = advance;
  helper->close = close_source;
  return helper;
}

std::span<const Method> lazy_iterator_methods() { return kLazyMethods; }

void install_iterator_helper(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kIteratorHelperPrototype, Intrinsic::kIteratorPrototype);
  define_next<step>(realm, prototype);
  define_methods(realm, prototype, kHelperMethods);
  define_to_string_tag(prototype, "Iterator Helper");
}

}  // namespace tercel
