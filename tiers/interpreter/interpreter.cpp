// Each opcode has a handler that ends by tail-calling the next, so the frame, the heap's base and the
// instruction stay in registers. A handler tries the opcode's fast path, if it has one, and otherwise jumps
// to a second function that calls the opcode's op_ function. Only control flow and calls are written out.

#include "tiers/interpreter/interpreter.h"

#include "engine/vm/core/function_code.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/diagnostics/property_errors.h"
#include "engine/vm/operations/calls.h"
#include "tiers/interpreter/fast_paths.h"
#include "tiers/interpreter/upcalls.h"

namespace tercel {

namespace {

#define HANDLER(...) TERCEL_ENTRY_ABI Value __VA_ARGS__(Frame* frame, char* base, uintptr_t pc)
#define JUMP(handler, to) [[clang::musttail]] return (handler)(frame, base, (to))
#define DISPATCH(to)                                                      \
  do {                                                                    \
    const uintptr_t next_pc = (to);                                       \
    JUMP(kHandlers[*reinterpret_cast<const uint8_t*>(next_pc)], next_pc); \
  } while (false)

extern const Entry kHandlers[];

FunctionCode* code_of(Frame* frame) { return frame->callee.as<Function>()->code(); }

// Tells stack walks, the collector and op_ functions where this frame stands.
void publish(Frame* frame, char* base, uintptr_t pc) {
  frame->site = pc;
  Runtime::at_base(base).top_frame = frame;
}

template <class Op>
Op& decode(uintptr_t pc) {
  return *reinterpret_cast<Op*>(pc);
}

// Calls `function` with the values of the instruction's inputs.
template <class Op, class Function>
[[gnu::always_inline]] inline auto with_inputs(Frame* frame, const Op& op, Function function) {
  return [&]<size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
    if constexpr (Op::kHasRange) {
      return function((*frame)[op.operands[Op::kOutputs + I]]..., &(*frame)[op.payload.first]);
    } else {
      return function((*frame)[op.operands[Op::kOutputs + I]]...);
    }
  }(std::make_index_sequence<Op::kInputs>());
}

#define FINISH(op, result)                                                            \
  if constexpr (Op::kBranches) {                                                      \
    if ((result).is_true() == (op).payload.sense) DISPATCH(pc + (op).payload.offset); \
  } else if constexpr (Op::kOutputs > 0) {                                            \
    (*frame)[(op).operands[0]] = (result);                                            \
  }                                                                                   \
  DISPATCH(pc + sizeof(Op))

template <class Op, auto Operation>
[[gnu::noinline]] HANDLER(run_slowly) {
  Op& op = decode<Op>(pc);
  publish(frame, base, pc);
  const Value result = with_inputs(
      frame, op, [&](auto... inputs) { return Operation(code_of(frame)->realm(), op, inputs...).value(); });
  TERCEL_ASSERT((Op::kEffects & kThrows) || !result.is_exception() || runtime().is_stopping());
  if (result.is_exception()) [[unlikely]]
    JUMP(unwind_at, pc);
  FINISH(op, result);
}

template <class Op, auto Operation>
HANDLER(run) {
  Op& op = decode<Op>(pc);
  const Value result = with_inputs(frame, op, [&](auto... inputs) __attribute__((always_inline)) {
    if constexpr (requires { interpreter::fast_path(op, inputs...); }) {
      return interpreter::fast_path(op, inputs...);
    } else {
      return interpreter::kSlow;
    }
  });
  if constexpr (!(Op::kEffects & kTierOnly)) {
    if (result == interpreter::kSlow) [[unlikely]]
      JUMP((run_slowly<Op, Operation>), pc);
  }
  FINISH(op, result);
}

HANDLER(run_jump) { DISPATCH(pc + decode<op::Jump>(pc).payload.offset); }

bool is_observed(char* base) { return Runtime::at_base(base).observers.want_anything(); }

template <Entry Next>
[[gnu::noinline]] HANDLER(observe) {
  publish(frame, base, pc);
  runtime().observers.offer_sample(Tier::kInterpreter);
  const auto& op = decode<Instruction>(pc);
  if (op.opcode != Opcode::kReturn) report_pure_call(frame, op);
  JUMP(Next, pc);
}

template <Entry Next>
HANDLER(run_observed) {
  if (is_observed(base)) [[unlikely]]
    JUMP(observe<Next>, pc);
  [[clang::always_inline]] JUMP(Next, pc);
}

HANDLER(run_return) { return (*frame)[decode<op::Return>(pc).operands[0]]; }

HANDLER(run_switch) {
  const auto& op = decode<op::Switch>(pc);
  Value key = (*frame)[op.operands[0]];
  // Adding zero makes -0 equal to 0.
  if (key.is_double()) key = Value::number(key.as_double() + 0.0);
  const uint32_t index = key.payload() - op.payload.lowest;
  if (!key.is_int32() || index >= op.payload.count) DISPATCH(pc + sizeof(op));
  DISPATCH(pc + code_of(frame)->shared().switch_offsets[op.payload.first_target + index]);
}

[[gnu::noinline]] HANDLER(run_hot_loop) {
  publish(frame, base, pc);
  const Continuation next = on_hot_loop(frame, &decode<op::Loop>(pc), Tier::kInterpreter);
  if (next.entry) JUMP(next.entry, next.argument);
  DISPATCH(pc + decode<op::Loop>(pc).payload.offset);
}

HANDLER(run_loop) {
  const auto& op = decode<op::Loop>(pc);
  FunctionCode* code = code_of(frame);
  code->heat_budget -= op.payload.weight;
  Runtime::at_base(base).count_poll();
  const bool must_stop =
      Runtime::at_base(base).stop_request.load(std::memory_order_relaxed) != StopReason::kNone;
  if (code->heat_budget < 0 || code->tiers || must_stop) [[unlikely]]
    JUMP(run_hot_loop, pc);
  DISPATCH(pc + op.payload.offset);
}

[[gnu::noinline]] HANDLER(refuse_call) {
  publish(frame, base, pc);
  static_cast<void>(throw_culprit_is_not(code_of(frame)->realm(),
                                         (*frame)[decode<op::Call>(pc).payload.first], "a function"));
  JUMP(unwind_at, pc);
}

[[gnu::always_inline]] inline Value enter(Frame* inner, Frame* frame, char* base, CallPayload& call) {
  auto* callee = inner->callee.as<Callable>();
  note_callee(call, callee);
  inner->caller_distance = frame->slots() - inner->slots();
  inner->argument_count = &(*frame)[call.first + call.count] - inner->arguments();
  return callee->executable->entry(inner, base, inner->argument_count);
}

HANDLER(run_call) {
  auto& op = decode<op::Call>(pc);
  Frame* inner = frame->shifted(op.payload.first - kCalleeRegister);
  if (!is_callable(inner->callee)) [[unlikely]]
    JUMP(refuse_call, pc);
  frame->site = pc;
  inner->new_target = {};
  if (op.payload.no_receiver) inner->receiver = {};
  const Value result = enter(inner, frame, base, op.payload);
  if (result.is_exception()) [[unlikely]]
    JUMP(unwind_at, pc);
  (*frame)[op.operands[0]] = result;
  DISPATCH(pc + sizeof(op));
}

HANDLER(run_construct) {
  auto& op = decode<op::Construct>(pc);
  Frame* inner = frame->shifted(op.payload.first - kNewTargetRegister);
  publish(frame, base, pc);
  inner->receiver = create_receiver(code_of(frame)->realm(), inner->callee, inner->new_target).value();
  Value result = inner->receiver.is_exception() ? inner->receiver : enter(inner, frame, base, op.payload);
  if (!result.is_object() && !result.is_exception()) {
    publish(frame, base, pc);
    result = finish_construction(code_of(frame)->realm(), result, inner->receiver).value();
  }
  if (result.is_exception()) [[unlikely]]
    JUMP(unwind_at, pc);
  (*frame)[op.operands[0]] = result;
  DISPATCH(pc + sizeof(op));
}

template <class Op, class Operation>
constexpr Entry handler_for(Operation operation) {
  if constexpr (Op::kOpcode == Opcode::kJump) {
    return run_jump;
  } else if constexpr (Op::kOpcode == Opcode::kReturn) {
    return run_observed<run_return>;
  } else if constexpr (Op::kOpcode == Opcode::kSwitch) {
    return run_switch;
  } else if constexpr (Op::kOpcode == Opcode::kLoop) {
    return run_loop;
  } else if constexpr (Op::kOpcode == Opcode::kCall) {
    return run_observed<run_call>;
  } else if constexpr (Op::kOpcode == Opcode::kConstruct) {
    return run_observed<run_construct>;
  } else if constexpr (Op::kEffects & kTierOnly) {
    return run<Op, nullptr>;
  } else {
    return run<Op, operation()>;
  }
}

constinit const Entry kHandlers[] = {
#define OPCODE(Name, outputs, inputs, Payload, effects) handler_for<op::Name>([] { return op_##Name; }),
#include "engine/bytecode/opcodes.def"
};

}  // namespace

void report_pure_call(Frame* frame, const Instruction& op) {
  const Register first = op.payload_as<CallPayload>().first;
  if (op.opcode == Opcode::kConstruct)
    return runtime().observers.note_impurity(Reason::kReachedCode, (*frame)[first]);
  runtime().observers.note_pure_call((*frame)[first], frame->shifted(first - kCalleeRegister));
}

HANDLER(interpret_at) { DISPATCH(pc); }

HANDLER(unwind_at) {
  const Instruction* handler = code_of(frame)->bytecode->handler_for(&decode<Instruction>(pc));
  if (!handler) return Value::exception();
  DISPATCH(reinterpret_cast<uintptr_t>(handler));
}

TERCEL_ENTRY_ABI Value refuse_entry(Frame* frame, char* base, uintptr_t) {
  publish(frame, base, 0);
  static_cast<void>(Runtime::at_base(base).throw_stack_overflow());
  return Value::exception();
}

TERCEL_ENTRY_ABI Value enter_interpreter(Frame* frame, char* base, uintptr_t available) {
  const auto* function = frame->callee.as<Function>();
  FunctionCode* code = function->code();
  code->heat_budget -= code->call_weight;
  if (code->heat_budget < 0) [[unlikely]]
    JUMP(enter_hot, available);
  Runtime::at_base(base).count_poll();
  if (available < code->parameter_count) frame = pad_frame(frame, available, code->parameter_count);
  if (!Runtime::at_base(base).has_stack_for(frame->slots() - code->frame_size)) [[unlikely]]
    JUMP(refuse_entry, 0);
  frame->environment = Environment::to_value(function->environment);
  DISPATCH(reinterpret_cast<uintptr_t>(code->first_instruction));
}

}  // namespace tercel
