// `using` and `await using`.

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

// A disposal is a ValueArray of these. The error is the hole if there is none.
enum DisposalField : uint8_t { kNewest, kError, kNeedsAwait, kHasAwaited };
// And so is each of its resources. The method is undefined for the null resource of an `await using`.
enum ResourceField : uint8_t { kValue, kMethod, kHint, kOlder };
// kSyncAwaited is an `await using` of a value that has only Symbol.dispose.
enum Hint : uint8_t { kSync, kAsync, kSyncAwaited };

void add_error(Realm& realm, ValueArray* disposal, Value error) {
  if (const Value earlier = disposal->get(kError); !earlier.is_hole()) {
    ErrorObject* both =
        create_error(realm, Intrinsic::kSuppressedErrorPrototype, "An error was suppressed during disposal");
    both->put("error"_key, error, kMethodAttributes);
    both->put("suppressed"_key, earlier, kMethodAttributes);
    error = both;
  }
  disposal->set(kError, error);
}

// Whether a null resource has called for an await that nothing else has made. The caller then makes it.
bool take_owed_await(ValueArray* disposal) {
  if (!disposal->get(kNeedsAwait).is_true() || disposal->get(kHasAwaited).is_true()) return false;
  disposal->set(kNeedsAwait, Value::boolean(false));
  return true;
}

}  // namespace

Result<Value> op_NewDisposal(Realm&, op::NewDisposal&) {
  return Value::cell(ValueArray::of({Value(), Value::hole(), Value::boolean(false), Value::boolean(false)}));
}

// ECMA-262, AddDisposableResource
Result<Value> op_AddDisposable(Realm& realm, op::AddDisposable& instruction, Value state, Value value) {
  Hint hint = instruction.payload.count ? kAsync : kSync;
  if (value.is_nullish() && hint == kSync) return Value();
  Value method;
  if (value.is_object()) {
    if (hint == kAsync) method = TRY(get_method(realm, value, names().symbol_asyncDispose));
    if (method.is_undefined()) {
      method = TRY(get_method(realm, value, names().symbol_dispose));
      if (hint == kAsync) hint = kSyncAwaited;
    }
  }
  if (method.is_undefined() && !value.is_nullish()) {
    return throw_type_error(realm, describe(value) + " is not disposable");
  }
  auto* disposal = state.as<ValueArray>();
  disposal->set(kNewest,
                Value::cell(ValueArray::of({value, method, Value::int32(hint), disposal->get(kNewest)})));
  return Value();
}

Result<Value> op_AddDisposalError(Realm& realm, op::AddDisposalError&, Value state, Value error) {
  add_error(realm, state.as<ValueArray>(), error);
  return Value();
}

// ECMA-262, DisposeResources, from one await to the next
Result<Value> op_ContinueDisposal(Realm& realm, op::ContinueDisposal&, Value state) {
  auto* disposal = state.as<ValueArray>();
  while (const auto* resource = disposal->get(kNewest).try_as<ValueArray>()) {
    const int32_t hint = resource->get(kHint).as_int32();
    if (hint == kSync && take_owed_await(disposal)) return Value();
    disposal->set(kNewest, resource->get(kOlder));
    if (resource->get(kMethod).is_undefined()) {
      disposal->set(kNeedsAwait, Value::boolean(true));
      continue;
    }
    const Result<Value> result = call(realm, resource->get(kMethod), resource->get(kValue));
    if (result.threw()) add_error(realm, disposal, TRY(runtime().catch_exception()));
    // What Symbol.dispose throws in place of Symbol.asyncDispose is a rejection, which is awaited too.
    if (hint == kSyncAwaited || (hint == kAsync && !result.threw())) {
      disposal->set(kHasAwaited, Value::boolean(true));
      return hint == kAsync ? result.value() : Value();
    }
  }
  if (take_owed_await(disposal)) return Value();
  if (!disposal->get(kError).is_hole()) return runtime().throw_value(disposal->get(kError));
  return Value::hole();
}

}  // namespace tercel
