// Reads and writes the numeric members of the host's objects in place, and calls its functions of numbers
// with no boxing.

#include "ir/builder/host_calls.h"

#include "engine/vm/core/host_data.h"
#include "engine/vm/diagnostics/sampler.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

namespace {

using Operand = DirectCall::Operand;

void* cast_to_base(const void* type, void* data, const void* base) {
  return runtime().host->cast_to_base(type, data, base);
}

using HostFunction = decltype(DirectCall::function);

// Hot loops come here, so this is Runtime::call_back with a quicker care for the floating-point mode. The
// first four parameters are already where the function takes them.
[[gnu::noinline]] int32_t call_directly(void* context, void* data, const Operand* operands, Operand* result,
                                        HostFunction function, Runtime& engine) {
  __builtin_unwind_init();
  int32_t failure = 0;
  if (FloatMode::is_default_in_host()) [[likely]] {
    const Runtime::Callback callback(engine, __builtin_frame_address(0));
    failure = function(context, data, operands, result);
    FloatMode::keep_default();
  } else {
    failure = engine.call_back(function, context, data, operands, result);
  }
  // Any failure will do, since a stop comes before it.
  return failure | engine.is_stopping();
}

int32_t call_directly_sampled(void* context, void* data, const Operand* operands, Operand* result,
                              HostFunction function, Runtime& engine) {
  Frame* const frame = engine.top_frame;
  poll_before_native();
  const int32_t failure = call_directly(context, data, operands, result, function, engine);
  poll_after_native(frame);
  return failure;
}

Value raise_failure(int32_t failure) { return Result<Value>(runtime().host->raise(failure)).value(); }

Node* data_of(Builder& b, Node* value, DirectCall::Parameter wanted) {
  Node* object = check(b, value, kObjectType);
  Node* is_host_object =
      guard(b,
            compare(b, Condition::kLessEqual, b.graph.int32(static_cast<int>(CellKind::kHostObject)),
                    load_int32(b, object, field::kKind)),
            Reason::kObjectKind);
  // As with a typed array's pointer, these do not keep the object alive, so they are read again after a
  // collection.
  const auto load_word = [&](size_t offset) {
    return load(b, object, {static_cast<int32_t>(offset), Width::kWord, Place::kTypedPointer}, Rep::kWord, 0,
                is_host_object);
  };
  Node* type = load_word(wanted.is_written ? offsetof(HostData, writable_type) : offsetof(HostData, type));
  Node* data = load_word(offsetof(HostData, data));
  Node* is_right = nullptr;
  if (runtime().host->has_derived_types(wanted.type)) {
    data = choose(
        b, compare(b, Condition::kEqual, type, address(b, wanted.type)), [&] { return data; },
        [&] { return call_pure(b, cast_to_base, Rep::kWord, 0, {type, data, address(b, wanted.type)}); });
    is_right = compare(b, Condition::kNotEqual, data, b.graph.word(0));
  } else {
    is_right = compare(b, Condition::kEqual, type, address(b, wanted.type));
  }
  return emit(b, {.op = Op::kRefine,
                  .rep = Rep::kWord,
                  .inputs = {data},
                  .detail = Proof{0},
                  .token = guard(b, is_right, Reason::kObjectKind)});
}

Node* access_field(Builder& b, const DirectCall& call, const CallInfo& info) {
  const bool is_integer = call.field == DirectCall::Field::kInt32;
  const Width width = is_integer                                ? Width::kInt32
                      : call.field == DirectCall::Field::kFloat ? Width::kFloat32
                                                                : Width::kFloat64;
  // The host may have lent the same bytes to a typed array.
  const MemoryAccess access{static_cast<int32_t>(call.field_offset), width, Place::kTypedData};
  if (call.count == 1) {
    b.graph.reads_foreign_doubles |= !is_integer;
    Node* data = data_of(b, info.receiver, call.parameters()[0]);
    return is_integer ? load_int32(b, data, access) : load(b, data, access, Rep::kDouble, kNumberType);
  }
  Node* number = is_integer ? to_int32(b, info.arguments[0], false) : to_double(b, info.arguments[0]);
  if (width == Width::kFloat32) number = compute(b, Op::kRoundToFloat, number);
  store(b, data_of(b, info.receiver, call.parameters()[0]), access, number);
  return undefined(b);
}

Node* call_with_numbers(Builder& b, const NativeFunction& function, const DirectCall& call,
                        const CallInfo& info) {
  Inputs operands(info.arguments.begin(), info.arguments.begin() + (call.count - call.has_receiver));
  for (Node*& number : operands) number = to_double(b, number);
  // Boxing may collect, and so it comes before the receiver's data is read.
  Node* receiver = call.has_receiver ? box(b, info.receiver) : undefined(b);
  if (call.has_receiver) operands.insert(operands.begin(), data_of(b, info.receiver, call.parameters()[0]));

  // To the collector, an operand in the frame looks like a double.
  Node* frame = build_frame(b, {info.callee, receiver, Inputs(call.count + 1, undefined(b))});
  const auto slot_of = [](size_t index, Width width) {
    return MemoryAccess{static_cast<int32_t>((kFirstArgumentRegister + index) * sizeof(Value)), width,
                        Place::kFrame};
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    const Width width = operands[i]->rep == Rep::kWord ? Width::kWord : Width::kFloat64;
    emit(b, {.op = Op::kStore, .inputs = {operands[i], frame}, .access = slot_of(i, width)});
  }
  publish_native(b, frame, call.count + 1);
  // The frame's arguments are the operands, and then the place for the result.
  const auto address_of = [&](size_t index) {
    return compute(b, Op::kAdd, frame, b.graph.word(slot_of(index, Width::kWord).offset));
  };
  Node* failure =
      emit(b, {.op = Op::kCallHelper,
               .rep = Rep::kInt32,
               .type = kInt32Type,
               .inputs = {address(b, function.realm->host_context), address(b, call.data), address_of(0),
                          address_of(call.count), address(b, std::bit_cast<const void*>(call.function)),
                          address(b, &runtime())},
               .detail = callee_of(runtime().options.is_sampled ? call_directly_sampled : call_directly),
               .writes = kEverywhere});
  Path succeeded =
      b.flow.split(compare(b, Condition::kNotEqual, failure, b.graph.int32(0)), Likelihood::kUnlikely);
  after_call(b, call_helper(b, raise_failure, Rep::kValue, kAnyType, {failure}, kEverywhere));
  exit_for(b, Reason::kAfterCall);
  b.flow.resume(std::move(succeeded));
  if (call.result == DirectCall::Result::kUndefined) return after_call(b, undefined(b));
  b.graph.reads_foreign_doubles = true;
  Node* number = load(b, frame, slot_of(call.count, Width::kFloat64), Rep::kDouble, kNumberType);
  return after_call(b, call.result == DirectCall::Result::kNumber
                           ? number
                           : compare(b, Condition::kNotEqual, number, b.graph.number(0)));
}

}  // namespace

Node* direct_host_call(Builder& b, const NativeFunction& function, const CallInfo& info) {
  const DirectCall& call = DirectCall::of(function);
  const auto parameters = call.parameters().subspan(call.has_receiver);
  if (info.arguments.size() < parameters.size() || call.result == DirectCall::Result::kObject ||
      std::ranges::any_of(parameters, [](DirectCall::Parameter each) { return each.type != nullptr; }))
    return nullptr;
  return call.field == DirectCall::Field::kNone ? call_with_numbers(b, function, call, info)
                                                : access_field(b, call, info);
}

}  // namespace tercel::ir
