// Promise.all, allSettled, any and race.

#include "engine/builtins/control/promise_combinators.h"

#include "engine/vm/async/promise.h"

namespace tercel {

namespace {

enum class Combinator : uint8_t { kAll, kAllSettled, kAny, kRace };

// One call of a combinator: a view of a ValueArray that the functions for its elements share.
class Combination {
 public:
  explicit Combination(Value record) : record_(record.as<ValueArray>()) {}
  Combination(Realm& realm, Combinator kind, const PromiseCapability& capability, Object* function)
      : record_(ValueArray::of({Value::int32(static_cast<int32_t>(kind)), capability.resolve_function,
                                capability.reject_function, Array::create(realm), Value::int32(1),
                                capability.promise, function})) {}

  // Waits for one more promise. `is_native` says that the functions of the capability cannot throw.
  Result<void> add(Realm& realm, Value promise, bool is_native) {
    const Value index = Value::integer(results()->length);
    if (kind() != Combinator::kRace) {
      // No script can hold the array yet, so it stands for a result that has not come.
      TRY(results()->push(results()));
      add_to_remaining(1);
    }
    if (Promise* plain = if_plain_promise(realm, promise); plain && is_native) {
      // A race has no line in a stack trace.
      Object* function = kind() == Combinator::kRace ? nullptr : record_->get(kFunction).as_object();
      plain->when_element_settled(
          realm, on_settled, Value::cell(ValueArray::of({Value::cell(record_), index})),
          {record_->get(kPromise), function, static_cast<uint32_t>(index.as_number())});
      return {};
    }
    TRY(invoke(realm, promise, names().then, {handler<false>(realm, index), handler<true>(realm, index)}));
    return {};
  }

  // Called once the iterator is done.
  Result<void> finish_adding(Realm& realm) {
    if (kind() == Combinator::kRace || add_to_remaining(-1) > 0) return {};
    if (kind() == Combinator::kAny) return runtime().throw_value(aggregate_error(realm));
    TRY(call(realm, settler(false), Value(), {results()}));
    return {};
  }

 private:
  enum Part : uint8_t { kKind, kResolve, kReject, kResults, kRemaining, kPromise, kFunction };

  Combinator kind() const { return static_cast<Combinator>(record_->get(kKind).as_int32()); }
  Array* results() const { return record_->get(kResults).as<Array>(); }
  Value settler(bool is_rejected) const { return record_->get(is_rejected ? kReject : kResolve); }

  double add_to_remaining(int change) {
    record_->set(kRemaining, Value::number(record_->get(kRemaining).as_number() + change));
    return record_->get(kRemaining).as_number();
  }

  // Whether such an outcome of one element is collected, rather than settling the whole.
  bool collects(bool is_rejected) const {
    return kind() == Combinator::kAllSettled || kind() == (is_rejected ? Combinator::kAny : Combinator::kAll);
  }

  template <bool kIsRejected>
  Value handler(Realm& realm, Value index) const {
    if (!collects(kIsRejected)) return settler(kIsRejected);
    const NativeBody body = [](Realm& realm, CallArgs args) {
      return Combination(args.captured(0)).collect(realm, args.captured(1), args[0], kIsRejected);
    };
    return NativeFunction::closure(realm, body, 1, Value::cell(record_), index);
  }

  static Result<void> on_settled(Realm& realm, Value element, Value result, Value is_rejected) {
    Combination combination(element.as<ValueArray>()->get(0));
    const bool rejected = is_rejected.is_true();
    TRY(combination.collects(rejected)
            ? combination.collect(realm, element.as<ValueArray>()->get(1), result, rejected)
            : call(realm, combination.settler(rejected), Value(), {result}));
    return {};
  }

  // ECMA-262, the resolve and reject element functions
  Result<Value> collect(Realm& realm, Value position, Value result, bool is_rejected) {
    const auto index = static_cast<uint32_t>(position.as_number());
    if (record_->get(kRemaining).as_number() == 0) return Value();
    if (TRY(results()->get(realm, PropertyKey::from_index(index))) != Value(results())) return Value();
    if (kind() == Combinator::kAllSettled) {
      Object* outcome = Object::create(realm);
      outcome->put("status"_key, String::intern(is_rejected ? "rejected" : "fulfilled"));
      outcome->put(is_rejected ? "reason"_key : names().value, result);
      result = outcome;
    }
    TRY(results()->put_element(index, result));
    if (add_to_remaining(-1) > 0) return Value();
    if (kind() == Combinator::kAny) return call(realm, settler(true), Value(), {aggregate_error(realm)});
    return call(realm, settler(false), Value(), {results()});
  }

  Value aggregate_error(Realm& realm) const {
    ErrorObject* error =
        create_error(realm, Intrinsic::kAggregateErrorPrototype, "All promises were rejected");
    error->put("errors"_key, results(), kMethodAttributes);
    return error;
  }

  ValueArray* record_;
};

// ECMA-262, PerformPromiseAll and its three relatives
Result<void> perform(Realm& realm, Combination combination, Value constructor, Value iterable) {
  const Value resolve = TRY(constructor.as_object()->get(realm, names().resolve));
  if (!is_callable(resolve))
    return throw_type_error(realm, "Promise resolve or reject function is not callable");
  const bool is_native = constructor == Value(realm.intrinsic(Intrinsic::kPromise));
  const bool has_native_resolve = is_native && realm.is_pristine(Protocol::kPromise);
  TRY(for_each_item(realm, TRY(get_iterator(realm, iterable)), [&](Value item) -> Result<void> {
    TRY(runtime().poll());
    const Value promise = TRY(has_native_resolve ? promise_resolve(realm, constructor, item)
                                                 : call(realm, resolve, constructor, {item}));
    return combination.add(realm, promise, is_native);
  }));
  return combination.finish_adding(realm);
}

template <Combinator kCombinator>
Result<Value> combine(Realm& realm, CallArgs args) {
  PromiseCapability capability = TRY(new_promise_capability(realm, args.receiver()));
  capability.expose_functions(realm);
  if (perform(realm, Combination(realm, kCombinator, capability, args.callee()), args.receiver(), args[0])
          .threw()) {
    return capability.reject_with_exception(realm);
  }
  return capability.promise;
}

constexpr Method kCombinators[] = {
    {"all", 1, combine<Combinator::kAll>},
    {"allSettled", 1, combine<Combinator::kAllSettled>},
    {"any", 1, combine<Combinator::kAny>},
    {"race", 1, combine<Combinator::kRace>},
};

}  // namespace

void define_promise_combinators(Realm& realm, Object* constructor) {
  define_methods(realm, constructor, kCombinators);
}

}  // namespace tercel
