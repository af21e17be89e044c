#include "tiers/template/handlers.h"

#include "engine/bytecode/function_code.h"
#include "engine/vm/calls.h"
#include "engine/vm/property_errors.h"
#include "tiers/interpreter/leaf_paths.h"

namespace tercel::templates {

namespace {

// Tells stack walks, the collector and op_ functions where this frame stands, and returns its realm.
Realm& publish(Frame* frame, const Instruction& instruction) {
  frame->site = reinterpret_cast<uintptr_t>(&instruction);
  runtime().top_frame = frame;
  return frame->callee.as<Function>()->code()->realm();
}

template <class Op, auto Operation, class... Inputs>
[[gnu::always_inline]] inline Value try_all(Frame* frame, Op& op, Inputs... inputs) {
  // A read's leaf covers all that its quick path does.
  if constexpr (Op::kOpcode != Opcode::kGetProperty && requires { interpreter::quick(op, inputs...); }) {
    if (const Value result = interpreter::quick(op, inputs...); result != interpreter::kSlow) return result;
  }
  if constexpr (requires { interpreter::leaf(frame, op, inputs...); }) {
    if (const Value result = interpreter::leaf(frame, op, inputs...); result != interpreter::kSlow)
      return result;
  }
  return Operation(publish(frame, op), op, inputs...).value();
}

template <size_t>
using Input = Value;

template <class Op, auto Operation, size_t... I>
Value handle(Frame* frame, Op& op, Input<I>... inputs) {
  if constexpr (Op::kHasRange) {
    return try_all<Op, Operation>(frame, op, inputs..., &(*frame)[op.payload.first]);
  } else {
    return try_all<Op, Operation>(frame, op, inputs...);
  }
}

Value handle_call(Frame* frame, op::Call& op) {
  if (check_callee(frame, op).is_exception()) return Value::exception();
  Frame* inner = frame->shifted(op.payload.first - kCalleeRegister);
  frame->site = reinterpret_cast<uintptr_t>(&op);
  inner->caller_distance = frame->slots() - inner->slots();
  inner->argument_count = op.payload.count - (kFirstArgumentRegister - kCalleeRegister);
  inner->new_target = {};
  if (op.payload.no_receiver) inner->receiver = {};
  return inner->callee.as<Callable>()->executable->entry(inner, heap_base, inner->argument_count);
}

template <class Op, class Operation>
const void* address_of_handler(Operation) {
  if constexpr (Op::kOpcode == Opcode::kCall) {
    return reinterpret_cast<const void*>(handle_call);
  } else if constexpr (Op::kEffects & kTierOnly) {
    return nullptr;
  } else {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return reinterpret_cast<const void*>(handle<Op, Operation{}(), I...>);
    }(std::make_index_sequence<Op::kInputs>());
  }
}

[[gnu::noinline]] Value create_any_receiver(Frame* frame, op::Construct& op, const Frame* inner) {
  const Value receiver = create_receiver(publish(frame, op), inner->callee, inner->new_target).value();
  if (!receiver.is_exception()) note_callee(op.payload, inner->callee.as_object());
  return receiver;
}

}  // namespace

const void* handler_for(Opcode opcode) {
  switch (opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  case Opcode::k##Name: return address_of_handler<op::Name>([] { return op_##Name; });
#include "engine/bytecode/opcodes.def"
  }
  TERCEL_UNREACHABLE();
}

Value check_callee(Frame* frame, op::Call& op) {
  const Value callee = (*frame)[op.payload.first];
  if (!is_callable(callee)) [[unlikely]]
    return Result<Value>(throw_culprit_is_not(publish(frame, op), callee, "a function")).value();
  note_callee(op.payload, callee.as_object());
  return callee;
}

Value begin_construction(Frame* frame, op::Construct& op) {
  const Frame* inner = frame->shifted(op.payload.first - kNewTargetRegister);
  if (!is_constructor(inner->callee) || !is_noted(op.payload, inner->callee.as_object())) [[unlikely]]
    return create_any_receiver(frame, op, inner);
  const Value receiver = interpreter::leaf_receiver(inner->callee.as_object(), inner->new_target.as_object());
  return receiver != interpreter::kSlow ? receiver : create_any_receiver(frame, op, inner);
}

Value end_construction(Frame* frame, op::Construct& op, Value result) {
  const Value receiver = frame->shifted(op.payload.first - kNewTargetRegister)->receiver;
  return finish_construction(publish(frame, op), result, receiver).value();
}

void remember_write(Cell* cell, const void* address) { cell->barrier(address); }

}  // namespace tercel::templates
