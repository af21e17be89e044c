// Spread and forwarded calls, `super[key]`, `delete`, and the errors that the compiler foresees.

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/property_errors.h"
#include "engine/vm/operations/arguments.h"
#include "engine/vm/operations/calls.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

// So many are spread straight into the callee's frame, with no poll.
constexpr uint32_t kFewArguments = 64;

Result<void> gather_arguments(Realm& realm, Value list, bool is_iterable, ValueVector& arguments) {
  if (!is_iterable) return create_list_from_array_like(realm, list, arguments);
  if (if_plainly_iterable(realm, list)) return iterable_to_list(realm, list, arguments);
  if (is_plain_arguments(realm, list)) {
    const Elements* items = list.as_object()->elements;
    for (const Value item : Values(items->values(), items->used)) arguments.push_back(item);
    return {};
  }
  // The instruction's culprit is its callee, so this message names none.
  const Value method = list.is_nullish() ? list : TRY(get_property(realm, list, names().symbol_iterator));
  if (!is_callable(method)) {
    return throw_type_error(realm, "Spread syntax requires ...iterable[Symbol.iterator] to be a function");
  }
  return for_each_item(realm, TRY(get_iterator_from_method(realm, list, method)),
                       [&](Value item) -> Result<void> {
                         arguments.push_back(item);
                         return runtime().poll();
                       });
}

[[gnu::noinline]] Result<Value> call_with_list(Realm& realm, Value callee, Value receiver, Values leading,
                                               Value list, bool is_iterable) {
  ValueVector arguments;
  for (const Value argument : leading) arguments.push_back(argument);
  TRY(gather_arguments(realm, list, is_iterable, arguments));
  if (!is_callable(callee)) return throw_culprit_is_not(realm, callee, "a function");
  return call(realm, callee, receiver, arguments);
}

// `Math.max(...list)` or `Math.min(...list)` on int32s, which needs no frame. The hole for any other call.
[[gnu::always_inline]] inline Value extreme_of(Value callee, Values leading, const Array* array) {
  // A longer list might not have fitted the stack.
  constexpr uint32_t kMaxLength = UINT16_MAX;
  const auto* native = callee.try_as<NativeFunction>();
  if (!native || (native->known != KnownBuiltin::kMathMax && native->known != KnownBuiltin::kMathMin))
    return Value::hole();
  const Elements& elements = *array->elements;
  if (!elements.holds_int32s() || array->length != elements.used || elements.used - 1 >= kMaxLength)
    return Value::hole();
  // Flipping every bit reverses the order.
  const int32_t flip = native->known == KnownBuiltin::kMathMin ? -1 : 0;
  int32_t best = INT32_MIN;
  for (const Value item : leading) {
    if (!item.is_int32()) return Value::hole();
    best = std::max(best, item.as_int32() ^ flip);
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (const int32_t item : std::span(elements.int32s(), elements.used)) best = std::max(best, item ^ flip);
  runtime().observers.note_impurity(Reason::kReachedCode, callee);
  return Value::int32(best ^ flip);
}

[[gnu::always_inline]] inline Result<Value> call_spreading(Realm& realm, Value callee, Value receiver,
                                                           Values leading, Value list, bool is_iterable) {
  const Array* array = if_plainly_iterable(realm, list);
  if (const Value found = array ? extreme_of(callee, leading, array) : Value::hole(); !found.is_hole())
    return found;
  if (!array || array->length > kFewArguments || !is_callable(callee)) [[unlikely]]
    return call_with_list(realm, callee, receiver, leading, list, is_iterable);
  Frame* frame = TRY(push_frame(leading.size() + array->length));
  frame->callee = callee;
  frame->receiver = receiver;
  Value* next = frame->arguments();
#pragma clang loop vectorize(disable) unroll(disable)
  for (const Value argument : leading) *next++ = argument;
  const Elements& elements = *array->elements;
  const uint32_t length = array->length;
  const uint32_t used = std::min(length, elements.used);
  // One loop for all modes would store each value in two halves, which the callee is slow to load.
  if (elements.holds_int32s()) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint32_t i = 0; i < used; ++i) next[i] = Value::int32(elements.int32s()[i]);
  } else {
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint32_t i = 0; i < used; ++i) {
      next[i] = elements.values()[i];
      if (next[i].is_hole()) next[i] = {};
    }
  }
  std::fill(next + used, next + length, Value());
  return run_frame(frame, {});
}

Result<Object*> super_base(Realm& realm, Value base) {
  if (base.is_object()) return base.as_object();
  return throw_type_error(realm, "Cannot use 'super' in an object whose prototype is null");
}

}  // namespace

Result<Value> op_ThrowError(Realm& realm, op::ThrowError& instruction) {
  const std::string name = instruction.payload.name ? instruction.payload.name->to_utf8() : "";
  switch (instruction.payload.failure) {
    case Failure::kAssignToConstant: return throw_type_error(realm, "Assignment to constant variable.");
    case Failure::kAssignToCall: return throw_reference_error(realm, "Invalid left-hand side in assignment");
    case Failure::kConstructorWithoutNew:
      return throw_type_error(realm, (name.empty() ? "Class constructors" : "Class constructor " + name) +
                                         " cannot be invoked without 'new'");
    case Failure::kDeleteSuper: return throw_reference_error(realm, "Unsupported reference to 'super'");
    case Failure::kDestructureNullish: return throw_type_error(realm, "Cannot destructure undefined or null");
    case Failure::kIndexNullish:
      return throw_type_error(realm, "Cannot read properties of undefined or null");
    case Failure::kNotDefined: return throw_reference_error(realm, name + " is not defined");
    case Failure::kPrivateInPrimitive:
      return throw_type_error(realm, "Cannot use 'in' operator to search for '" + name + "' in a primitive");
    case Failure::kPrivateMethodWrite:
      return throw_type_error(realm, "Private method '" + name + "' is not writable");
    case Failure::kPrivateWithoutGetter:
      return throw_type_error(realm, "'" + name + "' was defined without a getter");
    case Failure::kPrivateWithoutSetter:
      return throw_type_error(realm, "'" + name + "' was defined without a setter");
    case Failure::kPrivateStaticReceiver:
      return throw_type_error(realm, "Receiver must be the class that declares " + name);
    case Failure::kSuperCalledTwice:
      return throw_reference_error(realm, "Super constructor may only be called once");
    case Failure::kThisBeforeSuper:
      return throw_reference_error(realm,
                                   "Must call super constructor in derived class before accessing 'this' or "
                                   "returning from derived constructor");
  }
  TERCEL_UNREACHABLE();
}

Result<Value> op_CallSpread(Realm& realm, op::CallSpread& instruction, Value callee, Value receiver,
                            Value list) {
  return call_spreading(realm, callee, receiver, {}, list, instruction.payload.count);
}

Result<Value> op_CallSpreadLast(Realm& realm, op::CallSpreadLast& instruction, Value callee, Value receiver,
                                Value iterable, const Value* leading) {
  return call_spreading(realm, callee, receiver, Values(leading, instruction.payload.count), iterable, true);
}

Result<Value> op_ConstructSpread(Realm& realm, op::ConstructSpread& instruction, Value callee,
                                 Value new_target, Value list) {
  ValueVector arguments;
  TRY(gather_arguments(realm, list, instruction.payload.count, arguments));
  return construct(realm, callee, arguments, new_target.is_object() ? new_target.as_object() : nullptr);
}

Result<Value> op_ArgumentCount(Realm&, op::ArgumentCount&) {
  return Value::integer(runtime().top_frame->argument_count);
}

Result<Value> op_LoadArgument(Realm&, op::LoadArgument&, Value key) {
  const CallArgs args(runtime().top_frame);
  return key.is_int32() && key.payload() < args.size() ? args[key.payload()] : Value::hole();
}

Result<Value> op_JumpIfApply(Realm&, op::JumpIfApply&, Value method, Value function) {
  const auto* native = method.try_as<NativeFunction>();
  return Value::boolean(native && native->known == KnownBuiltin::kFunctionApply && is_callable(function));
}

Result<Value> op_ForwardArguments(Realm& realm, op::ForwardArguments&, Value callee, Value receiver) {
  return call(realm, callee, receiver, CallArgs(runtime().top_frame).from(0));
}

Result<Value> op_DeleteElement(Realm& realm, op::DeleteElement& instruction, Value base, Value key) {
  Object* object = TRY(to_object(realm, base));
  const PropertyKey name = TRY(to_property_key(realm, key));
  if (!instruction.payload.count) return Value::boolean(TRY(object->delete_property(realm, name)));
  TRY(object->delete_property_or_throw(realm, name));
  return Value::boolean(true);
}

Result<Value> op_GetSuperElement(Realm& realm, op::GetSuperElement&, Value base, Value key, Value receiver) {
  Object* object = TRY(super_base(realm, base));
  return object->get(realm, TRY(to_property_key(realm, key)), receiver);
}

Result<Value> op_SetSuperElement(Realm& realm, op::SetSuperElement& instruction, Value base, Value key,
                                 Value receiver, Value value) {
  Object* object = TRY(super_base(realm, base));
  const PropertyKey name = TRY(to_property_key(realm, key));
  if (TRY(object->set(realm, name, value, receiver)) || !instruction.payload.count) return Value();
  return throw_cannot_set(realm, receiver, name);
}

}  // namespace tercel
