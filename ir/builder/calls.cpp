// Guesses callees, sees through `call`, `apply` and `bind`, and then inlines or builds a frame.

#include "ir/builder/calls.h"

#include "engine/vm/diagnostics/sampler.h"
#include "engine/vm/operations/calls.h"
#include "ir/builder/call_records.h"
#include "ir/builder/creation.h"
#include "ir/builder/intrinsics.h"
#include "ir/builder/observers.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/steps.h"
#include "ir/builder/walk.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

constexpr size_t kMaxCallTargets = 4;

// What the feedback says of the callee, checked.
Node* speculate_on_callee(Builder& b, const CallPayload& payload, Node* callee) {
  if (callee->is_constant() || known_code(b, callee) || !b.cursor.speculates()) return callee;
  if (payload.state == CallPayload::State::kOneFunction)
    return check_constant(b, callee, cell_at<Object>(payload.target.index()), Reason::kCallee);
  return callee;
}

// A method that was read from objects of several shapes is one of a few constants.
Node* call_each_target(Builder& b, const CallInfo& info) {
  if (!info.callee->is(Op::kPhi) || info.callee->rep != Rep::kRef || info.callee->inputs.size() < 2)
    return nullptr;
  Inputs targets;
  bool inlines_any = false;
  for (Node* target : info.callee->inputs) {
    const auto* function = constant_as<Function>(target);
    if (!function) return nullptr;
    inlines_any = inlines_any || b.inlining.should_inline(*function->code(), info);
    if (std::find(targets.begin(), targets.end(), target) == targets.end()) targets.push_back(target);
  }
  if (!inlines_any || targets.size() > kMaxCallTargets) return nullptr;
  std::vector<Path> done;
  for (Node* target : targets) {
    Path other = b.flow.split(target == targets.back() ? b.graph.boolean(true)
                                                       : compare(b, Condition::kEqual, info.callee, target));
    done.push_back(b.flow.leave(call(b, {target, info.receiver, info.arguments})));
    b.flow.resume(std::move(other));
  }
  return b.flow.merge(std::move(done));
}

// Writes the first slot of a callee's frame that has this many slots for arguments, and gives the frame.
Node* link_frame(Builder& b, size_t argument_count, size_t argument_slots) {
  const int offset = b.cursor.frame_offset(argument_slots);
  const uint32_t distance = b.cursor.body().depth - offset;
  store_slot(b, offset, b.graph.word(uint64_t{argument_count} << 32 | distance));
  return compute(b, Op::kSubtract, b.frame_pointer, b.graph.word(distance * sizeof(Value)));
}

Node* argument_or_undefined(Builder& b, const CallInfo& info, size_t index) {
  return index < info.arguments.size() ? info.arguments[index] : undefined(b);
}

// A derived constructor may give the hole.
Type result_type_of(const CallInfo& info) { return info.new_target ? kScriptType | kHoleType : kScriptType; }

Node* build_padded_frame(Builder& b, const CallInfo& info, size_t argument_slots) {
  // Allocation may collect, which is best over before the frame is half written.
  Inputs values = {box(b, info.new_target ? info.new_target : undefined(b)), box(b, info.callee),
                   box(b, info.receiver)};
  for (size_t i = 0; i < argument_slots; ++i) values.push_back(box(b, argument_or_undefined(b, info, i)));
  record_calls(b);
  const int offset = b.cursor.frame_offset(argument_slots);
  for (size_t i = 0; i < values.size(); ++i) store_slot(b, offset + kNewTargetRegister + i, values[i]);
  return link_frame(b, info.arguments.size(), argument_slots);
}

// Whether all that the function does with this parameter is arithmetic that has met fractions.
bool takes_double(const FunctionCode& code, size_t index) {
  constexpr uint32_t kMaxSearchedSize = 400;
  if (code.shared().instruction_count > kMaxSearchedSize) return false;
  bool agrees = true;
  for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end(); each = each->next()) {
    const bool is_arithmetic =
        each->opcode == Opcode::kAdd || each->opcode == Opcode::kSubtract ||
        each->opcode == Opcode::kMultiply || each->opcode == Opcode::kDivide ||
        each->opcode == Opcode::kNegate ||
        (each->opcode >= Opcode::kJumpIfLess && each->opcode <= Opcode::kJumpIfGreaterEqual);
    for_each_input(*each, [&](Register input) {
      if (std::cmp_equal(input, kFirstArgumentRegister + index))
        agrees = agrees && is_arithmetic && (each->types_seen & kSawDouble);
    });
  }
  return agrees;
}

// A double is a value as it stands, so a callee that wants one gets it with no boxing.
Node* pass_argument(Builder& b, const FunctionCode& code, size_t index, Node* argument) {
  if (argument->rep != Rep::kDouble || argument->is(Op::kUnbox) || !takes_double(code, index))
    return box(b, argument);
  return emit(b, {.op = Op::kBox,
                  .rep = Rep::kValue,
                  .type = kNumberType,
                  .inputs = {argument},
                  .detail = Integers::kStayDoubles});
}

// The parameters that the callee takes with no tag, if all their arguments have none here. Otherwise 0.
uint32_t int32s_to_pass(const FunctionCode& code, const CallInfo& info) {
  uint32_t at_hand = 0;
  for (size_t i = 0; i < std::min<size_t>(info.arguments.size(), kMaxRegisterArguments); ++i)
    at_hand |= uint32_t{info.arguments[i]->rep == Rep::kInt32} << i;
  return unboxed_parameters(code) & ~at_hand ? 0 : unboxed_parameters(code);
}

Node* call_directly(Builder& b, FunctionCode& code, const CallInfo& info, size_t argument_slots) {
  const RegisterSet& reads = code.live_at(code.bytecode->begin());
  Node* callee = box(b, info.callee);
  const bool passes_receiver = reads.contains(kReceiverRegister) || info.receiver->type != kUndefinedType;
  Node* receiver = passes_receiver ? box(b, info.receiver) : nullptr;
  Node* new_target = box(b, info.new_target ? info.new_target : undefined(b));
  const uint32_t int32s = int32s_to_pass(code, info);
  Inputs inputs(2);
  for (size_t i = 0; i < code.parameter_count; ++i) {
    Node* argument = argument_or_undefined(b, info, i);
    inputs.push_back(i < kMaxRegisterArguments && (int32s >> i & 1) ? reinterpret(b, argument, Rep::kWord)
                                                                    : pass_argument(b, code, i, argument));
  }
  record_calls(b, info.new_target ? OutgoingCall::kUsual
                  : receiver      ? OutgoingCall::kDirect
                                  : OutgoingCall::kDirectWithoutReceiver);
  const int offset = b.cursor.frame_offset(argument_slots);
  inputs[1] = link_frame(b, info.arguments.size(), argument_slots);
  store_slot(b, offset + kCalleeRegister, callee);
  if (receiver) store_slot(b, offset + kReceiverRegister, receiver);
  if (info.new_target || reads.contains(kNewTargetRegister))
    store_slot(b, offset + kNewTargetRegister, new_target);
  for (; inputs.size() > 2 + kMaxRegisterArguments; inputs.pop_back())
    store_slot(b, offset + kFirstArgumentRegister + static_cast<int>(inputs.size() - 3), inputs.back());
  publish(b);
  const int32_t entry = int32s ? offsetof(FunctionCode, unboxed_entry) : offsetof(FunctionCode, direct_entry);
  inputs[0] = load(b, cell(b, &code), {entry, Width::kWord, Place::kVolatile}, Rep::kWord, 0);
  return after_call(b, emit(b, {.op = Op::kCallEntry,
                                .rep = Rep::kValue,
                                .type = result_type_of(info),
                                .inputs = std::move(inputs),
                                .writes = kEverywhere}));
}

Node* inline_call(Builder& b, FunctionCode& code, const CallInfo& info) {
  if (takes_own_samples(code)) offer_sample(b);
  Node* closure_environment = load_cell(b, info.callee, field::kEnvironment);
  enter_callee(b, code, info.arguments.size());
  b.registers.set(kEnvironmentRegister, closure_environment);
  b.registers.set(kNewTargetRegister, info.new_target ? info.new_target : undefined(b));
  b.registers.set(kCalleeRegister, info.callee);
  b.registers.set(kReceiverRegister, info.receiver);
  for (uint32_t i = 0; i < b.cursor.body().argument_slots; ++i)
    b.registers.set(kFirstArgumentRegister + i, argument_or_undefined(b, info, i));
  walk(b, code.bytecode->begin(), code.bytecode->end());
  std::vector<Path> returns = b.flow.take_waiting(Flow::kReturn);
  b.cursor.leave();
  if (b.cursor.instruction().opcode == Opcode::kCall) test_known_results(b, returns);
  return b.flow.merge(std::move(returns));
}

Node* call_by_callee(Builder& b, CallInfo info) {
  if (const auto* bound = constant_as<BoundFunction>(info.callee);
      bound && List(bound->arguments.get()).size() <= kMaxInlinedArguments &&
      bound->target->kind() != CellKind::kBoundFunction) {
    CallInfo inner{constant(b, &*bound->target), constant(b, bound->receiver.get())};
    for (const Value argument : List(bound->arguments.get()).items())
      inner.arguments.push_back(constant(b, argument));
    inner.arguments.insert(inner.arguments.end(), info.arguments.begin(), info.arguments.end());
    return call(b, std::move(inner));
  }
  if (const auto* native = constant_as<NativeFunction>(info.callee);
      native && native->known != KnownBuiltin::kNone && &*native->realm == &b.cursor.realm()) {
    Node* result = call_intrinsic(b, *native, info);
    if (result || !b.flow.is_reachable()) return result;
  }
  if (const auto* native = constant_as<NativeFunction>(info.callee); native && native->step) {
    if (Node* result = call_builtin_next(b, *native, info.receiver)) return result;
  }
  if (Node* array = construct_array(b, info)) return array;
  if (FunctionCode* code = known_code(b, info.callee); code && b.inlining.should_inline(*code, info))
    return inline_call(b, *code, info);
  if (Node* result = call_each_target(b, info); result || !b.flow.is_reachable()) return result;
  return call_out(b, info);
}

// What a construction starts with: a new object, or for a derived constructor the hole. Null if only the
// runtime can tell.
Node* receiver_for(Builder& b, const CallInfo& info) {
  const auto* function = constant_as<Function>(info.callee);
  if (!function || !function->is_constructor() || b.cursor.has_given_up()) return nullptr;
  if (function->code()->form == FunctionForm::kDerivedConstructor) return constant(b, Value::hole());
  auto* new_target = constant_as<Function>(info.new_target);
  return new_target && b.cursor.speculates() ? create_receiver(b, new_target) : nullptr;
}

// For the result of a derived constructor. The exit finishes the construction, which throws.
Node* require_object(Builder& b, Node* result) {
  b.checkpoints.resume_after(result);
  return check(b, result, kObjectType, Reason::kAfterCall);
}

}  // namespace

void enter_callee(Builder& b, FunctionCode& code, uint32_t argument_count, Node* generator,
                  const Instruction* resumed_at) {
  b.registers.prune_for_call();
  const uint32_t padding =
      argument_count < code.parameter_count ? kFirstArgumentRegister + code.parameter_count : 0;
  b.cursor.enter({.code = &code,
                  .call_site = b.cursor.site(),
                  .depth = b.cursor.body().depth - b.cursor.frame_offset(argument_count) + padding,
                  .origin = b.registers.count() + code.frame_size,
                  .argument_count = argument_count,
                  .argument_slots = std::max<uint32_t>(argument_count, code.parameter_count),
                  .key = mix_key(mix_key(b.cursor.body().key, b.cursor.offset()),
                                 resumed_at ? reinterpret_cast<uintptr_t>(resumed_at) : code.index()),
                  .is_pure = b.cursor.body().is_pure && code.purity == Purity::kPure,
                  .shows_arguments = is_asked(b, code, Protocol::kUnaskedArguments),
                  .shows_identities = is_asked(b, code, Protocol::kUnaskedIdentities),
                  .frequency = b.inlining.call_frequency(),
                  .generator = generator,
                  .resumed_at = resumed_at});
  b.registers.end_with(b.cursor.body());
}

Node* call_out(Builder& b, const CallInfo& info) {
  const Type result_type = result_type_of(info);
  if (const auto* native = constant_as<NativeFunction>(info.callee)) {
    Node* frame = build_frame(b, info);
    publish_native(b, frame, info.arguments.size());
    return after_call(
        b, emit(b, {.op = Op::kCallHelper,
                    .rep = Rep::kValue,
                    .type = result_type,
                    .inputs = {address(b, &*native->realm), frame},
                    .detail = callee_of(runtime().options.is_sampled ? call_sampled_native : native->body),
                    .writes = kEverywhere}));
  }
  offer_sample(b);
  FunctionCode* code = info.code ? info.code : known_code(b, info.callee);
  if (code && !code->bytecode) code = nullptr;
  b.counters.note_call_of(code);
  // Padding here spares the callee a copy of its frame. What pure code notes of its stack allows for that
  // copy.
  const size_t given = info.arguments.size();
  const bool pads = code && code->parameter_count <= kMaxInlinedArguments && !b.cursor.body().is_pure;
  const size_t slots = pads ? std::max<size_t>(given, code->parameter_count) : given;
  if (code && register_argument_count(*code) > 0 && code->can_afford_liveness()) {
    // A direct call drops the arguments that have no parameter, and only the frame of a call says so.
    const bool may_drop =
        code->parameter_count < slots && !info.new_target && !is_asked(b, *code, Protocol::kUnaskedArguments);
    if (code->parameter_count == slots || may_drop) return call_directly(b, *code, info, slots);
  }
  // For what cannot be called, the interpreter throws.
  const auto load_executable = [&] {
    Node* callee = check(b, info.callee, kObjectType, Reason::kHelperFailed);
    Node* is_callable =
        guard(b, has_flags(b, callee, field::kFixedFlags, Object::kCallable, Object::kCallable),
              Reason::kHelperFailed);
    return load_cell(b, callee, field::kExecutable, is_callable);
  };
  Node* executable = code ? cell(b, code) : load_executable();
  Node* frame = build_padded_frame(b, info, slots);
  publish(b);
  Node* entry =
      load(b, executable, {offsetof(Executable, entry), Width::kWord, Place::kVolatile}, Rep::kWord, 0);
  return after_call(b, emit(b, {.op = Op::kCallEntry,
                                .rep = Rep::kValue,
                                .type = result_type,
                                .inputs = {entry, frame, b.graph.word(slots)},
                                .writes = kEverywhere}));
}

FunctionCode* known_code(Builder& b, Node* callee) {
  callee = b.virtuals.current(callee);
  if (const auto* function = constant_as<Function>(callee)) return function->code();
  const ObjectPlan* plan = callee->is(Op::kAllocate)        ? callee->plan
                           : b.virtuals.contents_of(callee) ? &b.virtuals.contents_of(callee)->plan
                                                            : nullptr;
  if (!plan || load_int32(b, callee, field::kKind) != b.graph.int32(static_cast<int>(CellKind::kFunction)))
    return nullptr;
  return cell_at<FunctionCode>(load_cell(b, callee, field::kExecutable)->constant_bits());
}

Node* visit_call(Builder& b, const CallPayload& payload) {
  if (exit_if_unreached(b, payload.state == CallPayload::State::kUnreached)) return nullptr;
  b.counters.prepare_pure_calls();
  CallInfo info{speculate_on_callee(b, payload, b.registers.get(payload.first)),
                payload.no_receiver ? undefined(b) : b.registers.get(payload.first + 1)};
  for (int i = 2; i < payload.count; ++i) info.arguments.push_back(b.registers.get(payload.first + i));
  const bool has_one_code = payload.state == CallPayload::State::kOneCode && !info.callee->is_constant() &&
                            !known_code(b, info.callee) && b.cursor.speculates();
  FunctionCode* code = has_one_code ? cell_at<FunctionCode>(payload.target.index()) : nullptr;
  const bool inlines = code && b.inlining.should_inline(*code, info);
  if (inlines && code->purity == Purity::kPure) {
    b.counters.note_pure_call(*code, info.arguments.size());
  } else {
    report_call(b, info.callee, info.arguments.size());
  }
  // Knowing the code is worth a guard if the call then needs no frame of arguments, or no copy of one.
  const bool gains = code && code->bytecode && b.cursor.failures() == 0 &&
                     (register_argument_count(*code) > 0 || info.arguments.size() < code->parameter_count);
  if (!inlines && !gains) return call(b, std::move(info));

  Node* object = check(b, info.callee, kObjectType, Reason::kCallee);
  Node* token =
      guard(b,
            compare(b, Condition::kEqual,
                    load_cell(b, object, field::kExecutable, check_kind(b, object, CellKind::kFunction)),
                    cell(b, code)),
            Reason::kCallee);
  // What the callee loads from its closure must stay below these checks.
  info.callee = emit(b, {.op = Op::kRefine,
                         .rep = Rep::kRef,
                         .type = kObjectType,
                         .inputs = {object},
                         .detail = Proof{code->index()},
                         .token = token});
  info.code = code;
  return inlines ? inline_call(b, *code, info) : call_out(b, info);
}

Node* visit_construct(Builder& b, const CallPayload& payload) {
  if (exit_if_unreached(b, payload.state == CallPayload::State::kUnreached)) return nullptr;
  Node* callee = speculate_on_callee(b, payload, b.registers.get(payload.first + 1));
  report_call(b, callee, std::nullopt);
  CallInfo info{callee, constant(b, Value::hole()), {}, b.registers.get(payload.first)};
  for (int i = 3; i < payload.count; ++i) info.arguments.push_back(b.registers.get(payload.first + i));

  if (Node* array = construct_array(b, info)) return array;
  const auto* function = constant_as<Function>(callee);
  Node* receiver = receiver_for(b, info);
  const Register receiver_slot = payload.first + kReceiverRegister - kNewTargetRegister;
  if (!receiver) {
    Node* frame = build_frame(b, info);
    b.cursor.note_filled_range();
    b.registers.set(receiver_slot, nullptr);
    return unbox(b,
                 after_call(b, call_helper(b, construct_in_frame, Rep::kValue, kAnyType,
                                           {address(b, &b.cursor.realm()), frame}, kEverywhere)),
                 kObjectType, anchor(b));
  }

  info.receiver = receiver;
  b.registers.set(receiver_slot, receiver);
  Node* result = b.inlining.should_inline(*function->code(), info) ? inline_call(b, *function->code(), info)
                                                                   : call_out(b, info);
  if (!b.flow.is_reachable() || result->type == kObjectType) return result;
  if (receiver->type == kObjectType) {
    return choose(
        b, has_type(b, result, kObjectType), [&] { return unbox(b, result, kObjectType, anchor(b)); },
        [&] { return b.registers.get(receiver_slot); }, Likelihood::kUnlikely);
  }
  return require_object(b, result);
}

// This instruction has no register for the receiver, so visit_return puts that in place of a primitive.
Node* construct_inline(Builder& b, CallInfo info) {
  info.receiver = info.new_target->type == kObjectType ? receiver_for(b, info) : nullptr;
  FunctionCode* code = info.receiver ? known_code(b, info.callee) : nullptr;
  if (!code || !b.inlining.should_inline(*code, info)) return nullptr;
  Node* result = inline_call(b, *code, info);
  return !b.flow.is_reachable() || result->type == kObjectType ? result : require_object(b, result);
}

Node* call(Builder& b, CallInfo info) {
  if (b.cursor.has_given_up()) {
    Node* frame = build_frame(b, info);
    return after_call(b, call_helper(b, call_in_frame, Rep::kValue, kScriptType,
                                     {address(b, &b.cursor.realm()), frame}, kEverywhere));
  }
  if (!b.inlining.begin_call()) return call_out(b, info);
  Node* result = call_by_callee(b, std::move(info));
  b.inlining.end_call();
  return result;
}

Node* build_frame(Builder& b, const CallInfo& info) {
  return build_padded_frame(b, info, info.arguments.size());
}

void publish_native(Builder& b, Node* frame, size_t argument_count) {
  publish(b);
  store_slot(b, b.cursor.frame_offset(argument_count) + offsetof(Frame, site) / sizeof(Value),
             b.graph.word(0));
  emit(b, {.op = Op::kStore,
           .inputs = {frame, address(b, &runtime().top_frame)},
           .access = {0, Width::kWord, Place::kFrame}});
}

}  // namespace tercel::ir
