#include "engine/vm/calls.h"

#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

// LLVM's time grows with the graph, so these count bytecode instructions.
constexpr uint32_t kMaxInlined = 70;
constexpr uint32_t kMaxInlinedInLoop = 160;
constexpr uint32_t kInliningBudget = 500;
constexpr uint32_t kTinyInliningBudget = 1500;
constexpr int kMaxInlineDepth = 7;
constexpr int kMaxRecursion = 2;
constexpr size_t kMaxInlinedArguments = 16;
constexpr size_t kMaxCallTargets = 4;
// Calls within calls, by inlining or by seeing through `call`, `apply` and `bind`. A list of arguments that
// contains itself would go on for ever.
constexpr int kMaxCallDepth = 24;

// An inlined function has no frame, but its arguments are at hand.
bool reads_only_arguments(Opcode opcode) {
  return opcode == Opcode::kNewArguments || opcode == Opcode::kNewRest || opcode == Opcode::kArgumentCount ||
         opcode == Opcode::kLoadArgument || opcode == Opcode::kForwardArguments;
}

}  // namespace

// What the feedback says of the callee, checked.
Node* Builder::speculate_on_callee(const CallPayload& payload, Node* callee) {
  if (callee->is_constant() || known_code(callee) || !speculates()) return callee;
  if (payload.state == CallPayload::State::kOneFunction)
    return check_constant(callee, cell_at<Object>(payload.target.index()), Reason::kCallee);
  return callee;
}

FunctionCode* Builder::known_code(Node* callee) {
  callee = path_.current(callee);
  if (const auto* function = constant_as<Function>(callee)) return function->code();
  const ObjectPlan* plan = callee->is(Op::kAllocate) ? callee->plan
                           : contents_of(callee)     ? &contents_of(callee)->plan
                                                     : nullptr;
  if (!plan || load_int32(callee, field::kKind) != graph_.int32(static_cast<int>(CellKind::kFunction)))
    return nullptr;
  return cell_at<FunctionCode>(load_cell(callee, field::kExecutable)->bits);
}

Node* Builder::visit_call(const CallPayload& payload) {
  if (exit_if_unreached(payload.state == CallPayload::State::kUnreached)) return nullptr;
  prepare_pure_calls();
  CallInfo info{speculate_on_callee(payload, get(payload.first)),
                payload.no_receiver ? undefined() : get(payload.first + 1)};
  for (int i = 2; i < payload.count; ++i) info.arguments.push_back(get(payload.first + i));
  const bool has_one_code = payload.state == CallPayload::State::kOneCode && !info.callee->is_constant() &&
                            !known_code(info.callee) && speculates();
  FunctionCode* code = has_one_code ? cell_at<FunctionCode>(payload.target.index()) : nullptr;
  const bool inlines = code && should_inline(*code, info);
  if (inlines && code->purity == Purity::kPure) {
    note_pure_call(*code, info.arguments.size());
  } else {
    guard_memo_call(info.callee, info.arguments.size());
  }
  if (!inlines) return call(std::move(info));

  Node* object = check(info.callee, kObjectType, Reason::kCallee);
  Node* token = guard(
      compare(Condition::kEqual,
              load_cell(object, field::kExecutable, check_kind(object, CellKind::kFunction)), cell(code)),
      Reason::kCallee);
  // What the callee loads from its closure must stay below these checks.
  info.callee = emit({.op = Op::kRefine,
                      .rep = Rep::kRef,
                      .type = kObjectType,
                      .inputs = {object},
                      .bits = code->index(),
                      .token = token});
  return inline_call(*code, info);
}

Node* Builder::visit_construct(const CallPayload& payload) {
  if (exit_if_unreached(payload.state == CallPayload::State::kUnreached)) return nullptr;
  Node* callee = speculate_on_callee(payload, get(payload.first + 1));
  guard_memo_call(callee, std::nullopt);
  CallInfo info{callee, constant(Value::hole()), {}, get(payload.first)};
  for (int i = 3; i < payload.count; ++i) info.arguments.push_back(get(payload.first + i));

  const auto* function = constant_as<Function>(callee);
  Node* receiver = function && function->is_constructor() && !has_given_up() ? info.receiver : nullptr;
  if (receiver && function->code()->kind != FunctionKind::kDerivedConstructor) {
    auto* new_target = constant_as<Function>(info.new_target);
    receiver = new_target && speculates() ? create_receiver(new_target) : nullptr;
  }
  const Register receiver_slot = payload.first + kReceiverRegister - kNewTargetRegister;
  if (!receiver) {
    Node* frame = build_frame(info);
    slot(receiver_slot) = nullptr;
    return unbox(after_call(call_helper(construct_in_frame, Rep::kValue, kAnyType, {address(&realm()), frame},
                                        kEverywhere)),
                 kObjectType, anchor());
  }

  slot(receiver_slot) = info.receiver = receiver;
  Node* result =
      should_inline(*function->code(), info) ? inline_call(*function->code(), info) : call_out(info);
  if (!path_.block || result->type == kObjectType) return result;
  if (receiver->type == kObjectType) {
    return choose(
        has_type(result, kObjectType), [&] { return unbox(result, kObjectType, anchor()); },
        [&] { return get(receiver_slot); }, Likelihood::kUnlikely);
  }
  // The exit finishes the construction, which throws.
  path_.checkpoint = capture(result);
  return check(result, kObjectType, Reason::kAfterCall);
}

Node* Builder::call(CallInfo info) {
  if (has_given_up()) {
    Node* frame = build_frame(info);
    return after_call(
        call_helper(call_in_frame, Rep::kValue, kScriptType, {address(&realm()), frame}, kEverywhere));
  }
  if (call_depth_ == kMaxCallDepth) return call_out(info);
  ++call_depth_;
  Node* result = call_by_callee(std::move(info));
  --call_depth_;
  return result;
}

Node* Builder::call_by_callee(CallInfo info) {
  if (const auto* bound = constant_as<BoundFunction>(info.callee);
      bound && List(bound->arguments.get()).size() <= kMaxInlinedArguments &&
      bound->target->kind() != CellKind::kBoundFunction) {
    CallInfo inner{constant(&*bound->target), constant(bound->receiver.get())};
    for (const Value argument : List(bound->arguments.get()).items())
      inner.arguments.push_back(constant(argument));
    inner.arguments.insert(inner.arguments.end(), info.arguments.begin(), info.arguments.end());
    return call(std::move(inner));
  }
  if (const auto* native = constant_as<NativeFunction>(info.callee);
      native && native->known != KnownBuiltin::kNone && &*native->realm == &realm()) {
    Node* result = call_intrinsic(*native, info);
    if (result || !path_.block) return result;
  }
  if (FunctionCode* code = known_code(info.callee); code && should_inline(*code, info))
    return inline_call(*code, info);
  if (Node* result = call_each_target(info); result || !path_.block) return result;
  return call_out(info);
}

// A method that was read from objects of several shapes is one of a few constants.
Node* Builder::call_each_target(const CallInfo& info) {
  if (!info.callee->is(Op::kPhi) || info.callee->rep != Rep::kRef || info.callee->inputs.size() < 2)
    return nullptr;
  Inputs targets;
  bool inlines_any = false;
  for (Node* target : info.callee->inputs) {
    const auto* function = constant_as<Function>(target);
    if (!function) return nullptr;
    inlines_any = inlines_any || should_inline(*function->code(), info);
    if (std::find(targets.begin(), targets.end(), target) == targets.end()) targets.push_back(target);
  }
  if (!inlines_any || targets.size() > kMaxCallTargets) return nullptr;
  std::vector<Path> done;
  for (Node* target : targets) {
    Path other = split(target == targets.back() ? graph_.boolean(true)
                                                : compare(Condition::kEqual, info.callee, target));
    done.push_back(leave(call({target, info.receiver, info.arguments})));
    path_ = std::move(other);
  }
  return merge(std::move(done));
}

// Where a callee's frame lies, from this function's: where the lower tiers would put it.
int Builder::frame_offset(size_t argument_count) const {
  const Instruction& op = *scope_->instruction;
  if (op.opcode == Opcode::kCall || op.opcode == Opcode::kConstruct) {
    const auto& range = op.payload_as<RangePayload>();
    const int offset = range.first - (op.opcode == Opcode::kCall ? kCalleeRegister : kNewTargetRegister);
    if (offset + kFirstArgumentRegister + static_cast<int>(argument_count) <= range.first + range.count)
      return offset;
  }
  return -static_cast<int>(scope_->code->frame_size + kFirstArgumentRegister + argument_count);
}

Node* Builder::link_frame(size_t argument_count) {
  const int offset = frame_offset(argument_count);
  const uint32_t distance = scope_->depth - offset;
  store_slot(offset, graph_.word(uint64_t{argument_count} << 32 | distance));
  return compute(Op::kSubtract, frame_, graph_.word(distance * sizeof(Value)));
}

Node* Builder::build_frame(const CallInfo& info) {
  // Allocation may collect, which is best over before the frame is half written.
  Inputs values = {box(info.new_target ? info.new_target : undefined()), box(info.callee),
                   box(info.receiver)};
  for (Node* argument : info.arguments) values.push_back(box(argument));
  record_calls();
  const int offset = frame_offset(info.arguments.size());
  for (size_t i = 0; i < values.size(); ++i) store_slot(offset + kNewTargetRegister + i, values[i]);
  return link_frame(info.arguments.size());
}

void Builder::publish_native(Node* frame, size_t argument_count) {
  publish();
  store_slot(frame_offset(argument_count) + offsetof(Frame, site) / sizeof(Value), graph_.word(0));
  emit({.op = Op::kStore,
        .inputs = {frame, address(&runtime().top_frame)},
        .access = {0, Width::kWord, Place::kFrame}});
}

Node* Builder::call_directly(FunctionCode& code, const CallInfo& info) {
  const RegisterSet& reads = code.liveness().at_block(code.bytecode->begin());
  Node* callee = box(info.callee);
  const bool passes_receiver = reads.contains(kReceiverRegister) || info.receiver->type != kUndefinedType;
  Node* receiver = passes_receiver ? box(info.receiver) : nullptr;
  Inputs inputs(2);
  for (size_t i = 0; i < code.parameter_count; ++i) inputs.push_back(box(info.arguments[i]));
  record_calls(receiver ? OutgoingCall::kDirect : OutgoingCall::kDirectWithoutReceiver);
  const int offset = frame_offset(info.arguments.size());
  inputs[1] = link_frame(info.arguments.size());
  store_slot(offset + kCalleeRegister, callee);
  if (receiver) store_slot(offset + kReceiverRegister, receiver);
  if (reads.contains(kNewTargetRegister)) store_slot(offset + kNewTargetRegister, undefined());
  publish();
  inputs[0] = load(cell(&code), {offsetof(FunctionCode, direct_entry), Width::kWord, Place::kVolatile},
                   Rep::kWord, 0);
  return after_call(emit({.op = Op::kCallEntry,
                          .rep = Rep::kValue,
                          .type = kScriptType,
                          .inputs = std::move(inputs),
                          .writes = kEverywhere}));
}

Node* Builder::call_out(const CallInfo& info) {
  const Type result_type = info.new_target ? kScriptType | kHoleType : kScriptType;
  if (const auto* native = constant_as<NativeFunction>(info.callee)) {
    Node* frame = build_frame(info);
    publish_native(frame, info.arguments.size());
    return after_call(emit({.op = Op::kCallHelper,
                            .rep = Rep::kValue,
                            .type = result_type,
                            .inputs = {address(&*native->realm), frame},
                            .bits = reinterpret_cast<uintptr_t>(native->body),
                            .writes = kEverywhere}));
  }
  offer_sample();
  if (FunctionCode* code = info.new_target ? nullptr : known_code(info.callee); code && code->bytecode) {
    const uint32_t count = register_argument_count(*code);
    // A direct call drops the arguments that have no parameter.
    const size_t given = info.arguments.size();
    if (count > 0 && (count == given || (count < given && !is_asked(*code, Protocol::kUnaskedArguments))) &&
        Liveness::is_affordable(*code))
      return call_directly(*code, info);
  }
  // For what cannot be called, the interpreter throws.
  Node* callee = check(info.callee, kObjectType, Reason::kHelperFailed);
  Node* is_callable = guard(has_flags(callee, field::kFixedFlags, Object::kCallable, Object::kCallable),
                            Reason::kHelperFailed);
  Node* executable = load_cell(callee, field::kExecutable, is_callable);
  Node* frame = build_frame(info);
  publish();
  Node* entry =
      load(executable, {offsetof(Executable, entry), Width::kWord, Place::kVolatile}, Rep::kWord, 0);
  return after_call(emit({.op = Op::kCallEntry,
                          .rep = Rep::kValue,
                          .type = result_type,
                          .inputs = {entry, frame, graph_.word(info.arguments.size())},
                          .writes = kEverywhere}));
}

Explanation Builder::judge_inlining(FunctionCode& code, const CallInfo& info) {
  if (!code.bytecode || (code.is_class_constructor() && !info.new_target)) return Reason::kSeldomCalled;
  if (code.is_generator || code.is_async || info.arguments.size() > kMaxInlinedArguments)
    return Reason::kNeedsFrame;
  const uint32_t size = code.bytecode->instruction_count;
  // A builtin that takes a callback is worth its size, since the callback then inlines too.
  const uint32_t limit = loop_depth_ > 0 || code.script->is_builtin ? kMaxInlinedInLoop : kMaxInlined;
  if (size > limit) return {Reason::kLargeCallee, {std::to_string(size), std::to_string(limit)}};
  if (graph_.bytecode_ops + size > (is_tiny(code) ? kTinyInliningBudget : kInliningBudget))
    return Reason::kInliningBudget;
  int depth = 0;
  int recursion = 0;
  for (const Scope* scope = scope_; scope; scope = scope->outer) {
    ++depth;
    recursion += scope->code == &code;
  }
  if (depth > kMaxInlineDepth || recursion > kMaxRecursion) return Reason::kDeepInlining;
  for (const Instruction* instruction = code.bytecode->begin(); instruction != code.bytecode->end();
       instruction = instruction->next()) {
    if ((instruction->info().effects & kReadsFrame) && !reads_only_arguments(instruction->opcode))
      return Reason::kNeedsFrame;
  }
  const std::optional<Reason> refusal = request_.refuses_inlining(code);
  if (refusal && !(refusal == Reason::kSeldomCalled && is_tiny(code))) return *refusal;
  return {Reason::kSmallCallee, {std::to_string(size)}};
}

bool Builder::should_inline(FunctionCode& code, const CallInfo& info) {
  Explanation why = judge_inlining(code, info);
  const bool is_inlined = why.reason == Reason::kSmallCallee;
  if (!runtime().is_tracing(kTraceTier)) return is_inlined;
  // One instruction is asked about again for each of its inlined copies.
  std::erase_if(output_.decisions, [&](const InliningDecision& each) {
    return each.site->instruction == scope_->instruction && each.callee == &code &&
           each.is_inlined == is_inlined;
  });
  output_.decisions.push_back({site(), &code, is_inlined, std::move(why)});
  return is_inlined;
}

Node* Builder::inline_call(FunctionCode& code, const CallInfo& info) {
  if (takes_own_samples(code)) offer_sample();
  Node* closure_environment = load_cell(info.callee, field::kEnvironment);
  prune_for_call();
  const uint32_t count = info.arguments.size();
  const uint32_t padding = count < code.parameter_count ? kFirstArgumentRegister + code.parameter_count : 0;
  Scope scope{.code = &code,
              .outer = scope_,
              .call_site = site(),
              .depth = scope_->depth - frame_offset(count) + padding,
              .origin = path_.slots.size() + code.frame_size,
              .argument_count = count,
              .argument_slots = std::max<uint32_t>(count, code.parameter_count),
              .key = mix_key(mix_key(scope_->key, scope_->code->bytecode->offset_of(scope_->instruction)),
                             code.index()),
              .is_pure = scope_->is_pure && code.purity == Purity::kPure,
              .shows_arguments = is_asked(code, Protocol::kUnaskedArguments),
              .shows_identities = is_asked(code, Protocol::kUnaskedIdentities)};
  scope_ = &scope;
  path_.slots.resize(scope.origin + kFirstArgumentRegister + scope.argument_slots);
  slot(kEnvironmentRegister) = closure_environment;
  slot(kNewTargetRegister) = info.new_target ? info.new_target : undefined();
  slot(kCalleeRegister) = info.callee;
  slot(kReceiverRegister) = info.receiver;
  for (uint32_t i = 0; i < scope.argument_slots; ++i)
    slot(kFirstArgumentRegister + i) = i < count ? info.arguments[i] : undefined();
  walk(code.bytecode->begin(), code.bytecode->end());
  scope_ = scope.outer;
  return merge(std::move(scope.returns));
}

}  // namespace tercel::ir
