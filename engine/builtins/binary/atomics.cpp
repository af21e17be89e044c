// The Atomics object.

#include <atomic>
#include <cmath>
#include <limits>

#include "engine/base/processor.h"
#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/binary/checks.h"
#include "engine/builtins/binary/waiters.h"
#include "engine/object/element_type.h"
#include "engine/vm/core/host.h"

namespace tercel {
namespace {

constexpr const char* kInvalidIndex = "Invalid atomic access index";

// ECMA-262, ValidateIntegerTypedArray on the first argument.
Result<TypedArray*> validate_array(Realm& realm, CallArgs args, bool waitable) {
  auto* array = args[0].try_as<TypedArray>();
  if (array) {
    if (array->is_out_of_bounds()) return throw_detached(realm, "Atomics", args);
    const bool fits = visit_element_type(array->type, [=]<class E>(E) {
      if (waitable) return std::is_same_v<E, Int32Element> || std::is_same_v<E, BigInt64Element>;
      return !E::kIsFloat && !std::is_same_v<E, Uint8ClampedElement>;
    });
    if (fits) return array;
  }
  return throw_type_error(realm, describe(args[0]) + (waitable ? " is not an int32 or BigInt64 typed array."
                                                               : " is not an integer typed array."));
}

// ECMA-262, ValidateAtomicAccess on the second argument.
Result<size_t> validate_index(Realm& realm, CallArgs args, const TypedArray* array) {
  const size_t length = array->length();
  const size_t index = TRY(to_index(realm, args[1], kInvalidIndex));
  if (index >= length) return throw_range_error(realm, kInvalidIndex);
  return index;
}

// The BigInt or the integral number that an operand stands for.
Result<Value> to_operand(Realm& realm, const TypedArray* array, Value value) {
  if (array->holds_bigints()) return to_bigint(realm, value);
  if (value.is_int32()) return value;
  return Value::number(TRY(to_integer_or_infinity(realm, value)) + 0.0);
}

enum class Operation : uint8_t { kLoad, kStore, kAdd, kSub, kAnd, kOr, kXor, kExchange, kCompareExchange };

template <class E>
Value apply(Operation operation, uint8_t* address, Value first, Value second) {
  using Raw = typename E::Raw;
  const std::atomic_ref<Raw> cell(*reinterpret_cast<Raw*>(address));
  if (operation == Operation::kLoad) return E::to_value(cell.load());
  Raw operand = E::from_value(first);
  switch (operation) {
    case Operation::kStore: cell.store(operand); return first;
    case Operation::kAdd: return E::to_value(cell.fetch_add(operand));
    case Operation::kSub: return E::to_value(cell.fetch_sub(operand));
    case Operation::kAnd: return E::to_value(cell.fetch_and(operand));
    case Operation::kOr: return E::to_value(cell.fetch_or(operand));
    case Operation::kXor: return E::to_value(cell.fetch_xor(operand));
    case Operation::kExchange: return E::to_value(cell.exchange(operand));
    default: cell.compare_exchange_strong(operand, E::from_value(second)); return E::to_value(operand);
  }
}

Result<Value> perform(Realm& realm, CallArgs args, Operation operation) {
  const TypedArray* array = TRY(validate_array(realm, args, false));
  const size_t index = TRY(validate_index(realm, args, array));
  const Value first = operation == Operation::kLoad ? Value() : TRY(to_operand(realm, array, args[2]));
  const Value second =
      operation == Operation::kCompareExchange ? TRY(to_operand(realm, array, args[3])) : Value();
  // ECMA-262, RevalidateAtomicAccess
  if (array->is_out_of_bounds()) return throw_detached(realm, "Atomics", args);
  if (index >= array->length()) return throw_range_error(realm, kInvalidIndex);
  return visit_element_type(array->type, [&]<class E>(E) -> Value {
    if constexpr (E::kIsFloat) {
      TERCEL_UNREACHABLE();
    } else {
      return apply<E>(operation, element_address(array, index), first, second);
    }
  });
}

template <Operation kOperation>
Result<Value> access(Realm& realm, CallArgs args) {
  return perform(realm, args, kOperation);
}

Result<Value> is_lock_free(Realm& realm, CallArgs args) {
  static_assert(std::atomic_ref<uint64_t>::is_always_lock_free);
  const double size = TRY(to_integer_or_infinity(realm, args[0]));
  return Value::boolean(size == 1 || size == 2 || size == 4 || size == 8);
}

// ECMA-262, DoWait, up to where it starts to wait.
Result<WaitRequest> read_wait_request(Realm& realm, CallArgs args) {
  const TypedArray* array = TRY(validate_array(realm, args, true));
  if (!array->buffer->is_shared) {
    return throw_type_error(realm, describe(args[0]) + " is not a shared typed array.");
  }
  const size_t index = TRY(validate_index(realm, args, array));
  const bool is_wide = array->holds_bigints();
  const int64_t expected =
      is_wide ? BigInt64Element::from_value(TRY(to_bigint(realm, args[2]))) : TRY(to_int32(realm, args[2]));
  const double timeout = TRY(to_number(realm, args[3]));
  return WaitRequest{array->buffer, element_address(array, index), is_wide, expected,
                     std::isnan(timeout) ? std::numeric_limits<double>::infinity() : std::max(timeout, 0.0)};
}

Result<Value> wait(Realm& realm, CallArgs args) {
  const WaitRequest request = TRY(read_wait_request(realm, args));
  if (!runtime().host->can_block())
    return throw_type_error(realm, "Atomics.wait cannot be called in this context");
  return wait_for_notification(request);
}

Result<Value> wait_async(Realm& realm, CallArgs args) {
  const Value outcome = begin_async_wait(realm, TRY(read_wait_request(realm, args)));
  Object* result = Object::create(realm);
  result->put("async"_key, Value::boolean(outcome.is_object()));
  result->put(names().value, outcome);
  return result;
}

Result<Value> notify(Realm& realm, CallArgs args) {
  const TypedArray* array = TRY(validate_array(realm, args, true));
  const size_t index = TRY(validate_index(realm, args, array));
  const double count = args[2].is_undefined() ? std::numeric_limits<double>::infinity()
                                              : TRY(to_integer_or_infinity(realm, args[2]));
  if (!array->buffer->is_shared) return Value::int32(0);
  return Value::integer(TRY(notify_waiters(element_address(array, index), count)));
}

Result<Value> pause(Realm& realm, CallArgs args) {
  const Value count = args[0];
  const bool is_integer = count.is_number() && std::isfinite(count.as_number()) &&
                          std::trunc(count.as_number()) == count.as_number();
  if (!count.is_undefined() && !is_integer) {
    return throw_type_error(realm, "Atomics.pause argument must be undefined or an integer");
  }
  pause_processor();
  return Value::undefined();
}

}  // namespace

void install_atomics(Realm& realm) {
  static constexpr Method kMethods[] = {
      {"load", 2, access<Operation::kLoad>},
      {"store", 3, access<Operation::kStore>},
      {"add", 3, access<Operation::kAdd>},
      {"sub", 3, access<Operation::kSub>},
      {"and", 3, access<Operation::kAnd>},
      {"or", 3, access<Operation::kOr>},
      {"xor", 3, access<Operation::kXor>},
      {"exchange", 3, access<Operation::kExchange>},
      {"compareExchange", 4, access<Operation::kCompareExchange>},
      {"isLockFree", 1, is_lock_free},
      {"wait", 4, wait},
      {"waitAsync", 4, wait_async},
      {"notify", 3, notify},
      {"pause", 0, pause},
  };
  Object* atomics = define_intrinsic_object(realm, Intrinsic::kAtomics);
  define_methods(realm, atomics, kMethods);
  define_to_string_tag(atomics, "Atomics");
}

}  // namespace tercel
