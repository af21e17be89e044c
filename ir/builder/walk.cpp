#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

// Each attempt widens some hint, and few functions need more than three.
constexpr int kMaxAttempts = 8;
// A call is taken to run a part of what it has inlined, up to this many instructions.
constexpr uint32_t kMaxInlinedHeat = 200;

// Calls `visit` for each register that the loop from `begin` to `end` writes.
template <class Visit>
void for_each_output(const Instruction* begin, const Instruction* end, Visit visit) {
  for (const Instruction* instruction = begin; instruction < end; instruction = instruction->next()) {
    if (instruction->info().outputs > 0) visit(instruction->output());
  }
}

// A type that stands for all values of its representation.
Type widen(Type type) {
  if (rep_for(type) == Rep::kDouble) return kNumberType;
  return rep_for(type) == Rep::kValue && type != kNullType ? kAnyType : type;
}

}  // namespace

std::unique_ptr<BuiltGraph> build_graph(const BuildRequest& request, CodeData& data) {
  const NoCollection no_collection;
  LoopHints hints;
  for (int attempt = 1;; ++attempt) {
    hints.changed = false;
    hints.guess_nothing = attempt == kMaxAttempts;
    data = {};
    auto output = std::make_unique<BuiltGraph>();
    output->graph.data = &data;
    Builder(request, *output, hints).build();
    if (!hints.changed) return output;
  }
}

Builder::Builder(const BuildRequest& request, BuiltGraph& output, LoopHints& hints)
    : request_(request),
      output_(output),
      graph_(output.graph),
      data_(*graph_.data),
      hints_(hints),
      frame_(graph_.add({.op = Op::kFramePointer, .rep = Rep::kWord})) {}

void Builder::build() {
  FunctionCode* code = request_.function->code();
  graph_.heap_base = heap_base;
  graph_.slow_paths = builder_slow_paths();
  graph_.is_loop_entry = request_.loop != nullptr;
  graph_.parameter_count = code->parameter_count;
  graph_.register_arguments = request_.loop ? 0 : register_argument_count(*code);
  graph_.explains_exits = runtime().is_tracing(kTraceExit);
  graph_.stack_limit = &runtime().stack_limit;
  graph_.native_stack_limit = &runtime().native_stack_limit;

  Scope scope{.code = code,
              .origin = code->frame_size,
              .argument_slots = code->parameter_count,
              .is_pure = code->purity == Purity::kPure,
              .shows_arguments = is_asked(*code, Protocol::kUnaskedArguments)};
  scope_ = &scope;
  enter_root(scope);
  if (request_.loop) {
    walk(request_.loop->jump_target(), request_.loop->next());
  } else {
    scope.instruction = code->bytecode->begin();
    scope.live = &code->liveness().at_block(scope.instruction);
    if (!request_.counts_only_callers) count_call();
    walk(code->bytecode->begin(), code->bytecode->end());
  }
  for (Node* heat : call_heats_)
    heat->inputs[1] = graph_.int32(code->call_weight + std::min(graph_.bytecode_ops / 4, kMaxInlinedHeat));
  for (Node* height : memo_heights_)
    height->inputs[1] = graph_.word(std::max(memo_slots_, graph_.stack_slots) * sizeof(Value));
  scope_ = nullptr;
}

void Builder::enter_root(Scope& scope) {
  FunctionCode& code = *scope.code;
  const Instruction* first = request_.loop ? request_.loop->jump_target() : code.bytecode->begin();
  path_.block = graph_.add_block();
  path_.slots.resize(scope.origin + kFirstArgumentRegister + scope.argument_slots);
  RegisterSet written(code);
  if (request_.loop) for_each_output(first, request_.loop, [&](Register index) { written.add(index); });
  RegisterSet live = code.liveness().at_block(first);
  const bool needs_environment = live.contains(kEnvironmentRegister);
  live.add(kCalleeRegister);
  for (int i = 0; scope.shows_arguments && i < code.parameter_count; ++i)
    live.add(kFirstArgumentRegister + i);
  live.for_each([&](Register index) {
    slot(index) = emit({.op = Op::kParameter,
                        .rep = Rep::kValue,
                        .type = index < 0 || request_.loop || code.kind == FunctionKind::kDerivedConstructor
                                    ? kAnyType
                                    : Type{kScriptType | kCellType},
                        .bits = static_cast<uint64_t>(index)});
    if (register_argument_of(graph_, *slot(index))) return;
    if (index == kEnvironmentRegister && !request_.loop) return;
    if (index < 0 && written.contains(index)) return;
    resident_.insert(slot(index));
    data_.resident_slots.push_back(index);
  });

  if (scope.shows_arguments) {
    // record_calls overwrites the slot of a parameter that is assigned.
    for_each_output(code.bytecode->begin(), code.bytecode->end(), [&](Register index) {
      if (index >= kFirstArgumentRegister) resident_.erase(slot(index));
    });
  }

  const bool has_one_closure = code.closure_count == 1;
  if (has_one_closure) assume(Fact::state_of(&code));
  slot(kCalleeRegister) =
      has_one_closure ? constant(request_.function) : unbox(slot(kCalleeRegister), kObjectType);
  if (!request_.loop) {
    if (needs_environment) slot(kEnvironmentRegister) = load_cell(slot(kCalleeRegister), field::kEnvironment);
    return;
  }
  // A script runs once, so the environments that its loop leaves alone are constant. Elsewhere only the
  // closure's own is.
  const Node* own_environment = has_one_closure ? cell(request_.function->environment) : nullptr;
  live.for_each([&](Register index) {
    const Value value = (*request_.frame)[index];
    if (value.tag() != kCellTag || written.contains(index)) return;
    const bool is_fixed =
        own_environment && (value.payload() == own_environment->bits || code.kind == FunctionKind::kTopLevel);
    if (!is_fixed || request_.failures(code, first) > 0) return;
    scope.instruction = const_cast<Instruction*>(first);
    scope.live = &live;
    check_constant(slot(index), value, Reason::kType);
  });
}

void Builder::walk(const Instruction* begin, const Instruction* end) {
  Scope& scope = *scope_;
  const Liveness& liveness = scope.code->liveness();
  data_.cells.push_back(scope.code->index());
  graph_.stack_slots = std::max(graph_.stack_slots, scope.depth + scope.code->frame_size);
  for (const Instruction* instruction = begin; instruction != end; instruction = instruction->next()) {
    if (instruction->opcode == Opcode::kLoop) scope.loop_ends[instruction->jump_target()] = instruction;
    const bool repeats_read =
        instruction->opcode == Opcode::kLoop && instruction->jump_target() <= scope.last_frame_read;
    if (scope.outer && ((instruction->info().effects & kReadsFrame) || repeats_read))
      scope.last_frame_read = instruction;
  }

  scope.edges[begin].push_back(leave());
  for (size_t index = liveness.block_of(begin);
       index < liveness.blocks().size() && liveness.blocks()[index].begin < end; ++index) {
    const Liveness::Block& block = liveness.blocks()[index];
    while (!scope.loops.empty() && scope.loops.back().end < block.begin) {
      scope.loops.pop_back();
      --loop_depth_;
    }
    auto arriving = scope.edges.extract(block.begin);
    if (!arriving) continue;
    scope.instruction = const_cast<Instruction*>(block.begin);
    scope.site = nullptr;
    scope.block_end = block.end;
    for (Path& path : arriving.mapped()) {
      std::swap(path_, path);
      prune(block.live);
      std::swap(path_, path);
    }
    merge(std::move(arriving.mapped()));
    const std::vector<RegisterSet> live = liveness.within(block);
    scope.live = live.data();
    if (const auto loop = scope.loop_ends.find(block.begin); loop != scope.loop_ends.end())
      open_loop(loop->second);
    walk_rest_of_block(scope.instruction, live.data());
  }
  loop_depth_ -= scope.loops.size();
}

void Builder::walk_rest_of_block(Instruction* from, const RegisterSet* live) {
  Scope& scope = *scope_;
  for (Instruction* instruction = from; instruction != scope.block_end && path_.block;
       instruction = instruction->next()) {
    scope.instruction = instruction;
    scope.site = nullptr;
    scope.live = live++;
    virtuals_made_ = 0;
    ++graph_.bytecode_ops;
    limit_virtuals();
    // An inlined function has no frame for an op_ function to read.
    const bool is_generic = !(instruction->info().effects & (kTierOnly | kReadsFrame)) &&
                            instruction->opcode != Opcode::kThrow && has_given_up();
    is_generic ? visit_generically(*instruction) : visit(*instruction);
  }
  if (path_.block) jump_to(scope.block_end, leave());
}

void Builder::jump_to(const Instruction* target, Path path) {
  if (!path.block) return;
  Scope& scope = *scope_;
  if (scope.outer || !request_.loop || target <= request_.loop)
    return scope.edges[target].push_back(std::move(path));

  // Code for a loop leaves the rest of its function to the lower tiers.
  std::swap(path_, path);
  Instruction* const instruction = std::exchange(scope.instruction, const_cast<Instruction*>(target));
  const RegisterSet* const live = std::exchange(scope.live, &scope.code->liveness().at_block(target));
  scope.site = nullptr;
  path_.checkpoint = nullptr;
  exit(Reason::kLoopEnded);
  scope.instruction = instruction;
  scope.live = live;
  scope.site = nullptr;
  std::swap(path_, path);
}

void Builder::branch(Node* test) {
  if (!path_.block) return;
  const Instruction& op = *scope_->instruction;
  Path other = split(truthiness(test));
  if (op.payload_as<BranchPayload>().sense) std::swap(path_, other);
  jump_to(op.jump_target(), std::move(other));
}

void Builder::visit_switch(Instruction& op) {
  const auto& table = op.payload_as<SwitchPayload>();
  Node* key = input(0);
  if (!(key->type & kNumberType)) return;
  Node* lowest = graph_.int32(table.lowest);
  Node* index = choose(
      has_type(key, kInt32Type),
      [&] { return compute(Op::kSubtract, unbox(key, kInt32Type, anchor()), lowest); },
      [&] { return call_pure(switch_index, Rep::kInt32, kInt32Type, {box(key), lowest}); },
      Likelihood::kLikely);
  emit({.op = Op::kSwitch, .inputs = {index}});
  Block* origin = path_.block;
  absl::flat_hash_map<int32_t, Block*> blocks;
  for (uint32_t i = 0; i < table.count; ++i) {
    const int32_t offset = scope_->code->bytecode->switch_offsets[table.first_target + i];
    if (Block* shared = blocks[offset]) {
      origin->successors.push_back(shared);
      continue;
    }
    Path path = path_;
    blocks[offset] = path.block = start_block(origin);
    jump_to(op.shifted(offset), std::move(path));
  }
  path_.block = start_block(origin);
}

void Builder::visit_return(Node* value) {
  if (!scope_->outer || takes_own_samples(*scope_->code)) offer_sample();
  if (!scope_->outer) {
    emit({.op = Op::kReturn, .inputs = {box(value)}});
    path_ = {};
    return;
  }
  path_.slots.resize(scope_->origin - scope_->code->frame_size);
  scope_->returns.push_back(leave(value));
}

Type Builder::guess_loop_type(const OpenLoop& loop, Register index, Node* entry) {
  if (hints_.guess_nothing) return kAnyType;
  Type type = entry->type;
  if (const auto hint = hints_.types.find(mix_key(loop.key, index)); hint != hints_.types.end()) {
    type = hint->second;
  } else if (loop.end == request_.loop && !scope_->outer) {
    type = type_of_value((*request_.frame)[index]);
  }
  type = widen(type);
  // Only a value that nothing is known of is worth a guard.
  const bool can_narrow =
      loop.speculates && is_within(kScriptType, entry->type) && rep_for(type) != Rep::kValue;
  return is_within(entry->type, type) || can_narrow ? type : widen(type | entry->type);
}

Node* Builder::count_heat(int32_t per_event) {
  if (request_.counting == BuildRequest::Counting::kNone) return nullptr;
  constexpr Access kBudget = {0, Width::kInt32, Place::kVolatile};
  Node* budget = address(&data_.heat_budget);
  Node* rest = compute(Op::kSubtract, load_int32(budget, kBudget), graph_.int32(per_event));
  emit({.op = Op::kStore, .inputs = {rest, budget}, .access = kBudget});
  guard(compare(Condition::kLessEqual, graph_.int32(0), rest), Reason::kHot);
  return request_.counting == BuildRequest::Counting::kInstructions ? rest : nullptr;
}

void Builder::count_call() {
  if (Node* heat = count_heat(kCallEventHeat)) call_heats_.push_back(heat);
}

void Builder::open_loop(const Instruction* end) {
  prepare_pure_calls();
  Scope& scope = *scope_;
  OpenLoop loop{end, mix_key(scope.key, scope.code->bytecode->offset_of(end)), nullptr,
                request_.failures(*scope.code, end) < kFailuresToStopSpeculating};
  RegisterSet written(*scope.code);
  for_each_output(scope.instruction, end, [&](Register index) {
    if (slot(index)) written.add(index);
  });
  Node* const entry_checkpoint = checkpoint();
  data_.sites.push_back({scope.code, end, scope.call_site, scope.depth, &data_});
  const GuardSite* hoisted = data_.add_guard({.site = &data_.sites.back(), .reason = Reason::kLoopEntry});

  written.for_each([&](Register index) {
    Node* entry = allocate(get(index));
    const Type type = guess_loop_type(loop, index, entry);
    Node* token = nullptr;
    if (!is_within(entry->type, type))
      token = emit({.op = Op::kGuard,
                    .inputs = {has_type(entry, type)},
                    .checkpoint = entry_checkpoint,
                    .guard = hoisted});
    loop.phis.emplace_back(
        index,
        graph_.add(
            {.op = Op::kPhi, .rep = rep_for(type), .type = type, .inputs = {unbox(entry, type, token)}}));
  });
  path_.forget_unreachable_virtuals();
  for (size_t i = 0; i < path_.virtuals.size(); ++i) {
    Node* object = path_.virtuals[i].node;
    if (hints_.guess_nothing || hints_.escaping.contains(mix_key(loop.key, object->bits))) allocate(object);
  }
  std::copy_if(path_.virtuals.begin(), path_.virtuals.end(), std::back_inserter(loop.virtuals),
               [](const Path::Virtual& entry) { return !entry.allocation; });

  emit({.op = Op::kJump});
  loop.header = path_.block = start_block(path_.block);
  for (const auto [index, phi] : loop.phis) {
    phi->block = loop.header;
    loop.header->nodes.push_back(slot(index) = phi);
  }
  path_.shapes.clear();
  path_.checkpoint = nullptr;
  static_assert(offsetof(Runtime, wants_loop_exit) == offsetof(Runtime, stop_request) + 1);
  Node* request = load_int32(address(&runtime().stop_request), {0, Width::kUint16, Place::kVolatile});
  Node* poll = guard(equals(request, 0), Reason::kStop);
  loop.heat = count_heat(1);
  loop.ops_before = graph_.bytecode_ops;
  graph_.loops.push_back({loop.header, loop.speculates ? entry_checkpoint : nullptr, hoisted, poll});
  scope.loops.push_back(std::move(loop));
  ++loop_depth_;
}

void Builder::close_loop() {
  const OpenLoop& loop = scope_->loops.back();
  if (loop.heat) loop.heat->inputs[1] = graph_.int32(graph_.bytecode_ops - loop.ops_before);
  for (const auto [index, phi] : loop.phis) {
    Node* value = allocate(get(index));
    const uint64_t key = mix_key(loop.key, index);
    const bool fits = is_within(value->type, phi->type);
    const bool could_narrow = fits && phi->rep == Rep::kValue && value->rep != Rep::kValue &&
                              original(value) != phi && loop.speculates && !hints_.guess_nothing &&
                              !hints_.types.contains(key);
    if (!fits || could_narrow) {
      hints_.types[key] = fits ? value->type : value->type | phi->type;
      hints_.changed = true;
    }
    phi->inputs.push_back(fits ? unbox(value, phi->type) : phi);
  }
  for (const Path::Virtual& before : loop.virtuals) {
    const Path::Virtual* after = path_.find(before.node);
    if (after && !after->allocation && after->contents == before.contents) continue;
    hints_.escaping.insert(mix_key(loop.key, before.node->bits));
    hints_.changed = true;
  }
  emit({.op = Op::kJump});
  path_.block->successors.push_back(loop.header);
  loop.header->predecessors.push_back(path_.block);
  path_ = {};
}

void Builder::visit(Instruction& op) {
  Node* one = graph_.int32(1);
  switch (op.opcode) {
    case Opcode::kNop: return;
    case Opcode::kMove: return set_output(input(0));
    case Opcode::kLoadConstant: return set_output(constant(op.payload_as<ConstantPayload>().value()));

    case Opcode::kAdd: return set_output(visit_add());
    case Opcode::kSubtract: return set_output(arithmetic(Op::kSubtract, input(0), input(1)));
    case Opcode::kMultiply: return set_output(arithmetic(Op::kMultiply, input(0), input(1)));
    case Opcode::kIncrement: return set_output(arithmetic(Op::kAdd, input(0), one));
    case Opcode::kDecrement: return set_output(arithmetic(Op::kSubtract, input(0), one));
    case Opcode::kDivide: return set_output(visit_divide());
    case Opcode::kRemainder: return set_output(visit_remainder());
    case Opcode::kPower:
      return set_output(is_numeric(op.seen)
                            ? math_intrinsic(KnownBuiltin::kMathPow,
                                             {to_double(input(0), op.seen), to_double(input(1), op.seen)})
                            : generic_on_primitives());
    case Opcode::kBitAnd: return set_output(visit_bitwise(Op::kAnd, input(0), input(1)));
    case Opcode::kBitOr: return set_output(visit_bitwise(Op::kOr, input(0), input(1)));
    case Opcode::kBitXor: return set_output(visit_bitwise(Op::kXor, input(0), input(1)));
    case Opcode::kBitNot: return set_output(visit_bitwise(Op::kXor, input(0), graph_.int32(-1)));
    case Opcode::kShiftLeft: return set_output(visit_bitwise(Op::kShiftLeft, input(0), input(1)));
    case Opcode::kShiftRight: return set_output(visit_bitwise(Op::kShiftRight, input(0), input(1)));
    case Opcode::kShiftRightUnsigned:
      return set_output(visit_bitwise(Op::kShiftRightUnsigned, input(0), input(1)));
    case Opcode::kNegate: return set_output(visit_negate());
    case Opcode::kToNumber:
    case Opcode::kToNumeric:
    case Opcode::kToString:
    case Opcode::kToPropertyKey: return set_output(visit_conversion(op));
    case Opcode::kTypeOf: return set_output(visit_type_of(input(0)));

    case Opcode::kJump: return jump_to(op.jump_target(), leave());
    case Opcode::kJumpIfTruthy: return branch(input(0));
    case Opcode::kJumpIfUndefined: return branch(has_type(input(0), kUndefinedType));
    case Opcode::kJumpIfNullish: return branch(has_type(input(0), kNullishType));
    case Opcode::kJumpIfLooselyNull:
      return branch(assume(Invariant::kNoUndetectableObjects) ? has_type(input(0), kNullishType) : generic());
    case Opcode::kJumpIfHole: return branch(has_type(input(0), kHoleType));
    case Opcode::kJumpIfObject: return branch(has_type(input(0), kObjectType));
    case Opcode::kJumpIfTypeOf: return branch(type_test(input(0), op.payload_as<TypeTestPayload>().type));
    case Opcode::kJumpIfStrictEqual: return branch(visit_equality(true));
    case Opcode::kJumpIfEqual: return branch(visit_equality(false));
    case Opcode::kJumpIfLess: return branch(visit_relation(Condition::kLess, input(0), input(1)));
    case Opcode::kJumpIfLessEqual: return branch(visit_relation(Condition::kLessEqual, input(0), input(1)));
    case Opcode::kJumpIfGreater: return branch(visit_relation(Condition::kLess, input(1), input(0)));
    case Opcode::kJumpIfGreaterEqual:
      return branch(visit_relation(Condition::kLessEqual, input(1), input(0)));
    case Opcode::kSwitch: return visit_switch(op);
    case Opcode::kLoop: return close_loop();
    case Opcode::kReturn: return visit_return(input(0));
    case Opcode::kThrow: return visit_throw();

    case Opcode::kNewEnvironment:
      return set_output(visit_new_environment(op.payload_as<EnvironmentPayload>()));
    case Opcode::kCloneEnvironment: return set_output(visit_clone_environment());
    case Opcode::kLoadCaptured: return set_output(visit_load_captured(op.payload_as<CapturedPayload>()));
    case Opcode::kStoreCaptured: {
      const auto& payload = op.payload_as<CapturedPayload>();
      return store(environment(input(0), payload.depth), field::captured(payload.slot), input(1));
    }
    case Opcode::kCheckInitialized: return visit_check_initialized();
    case Opcode::kLoadGlobal: return set_output(visit_load_global(op.payload_as<GlobalPayload>()));
    case Opcode::kStoreGlobal: return visit_store_global(op.payload_as<GlobalPayload>());
    case Opcode::kCoerceThis: return set_output(visit_coerce_this());

    case Opcode::kGetProperty:
      return set_output(read_property(op.payload_as<PropertyCache>(), input(0), nullptr));
    case Opcode::kGetSuperProperty:
      return set_output(read_property(op.payload_as<PropertyCache>(), input(0), input(1)));
    case Opcode::kSetProperty:
    case Opcode::kDefineProperty: return write_property(op.payload_as<PropertyCache>(), input(0), input(1));
    case Opcode::kGetElement: return set_output(visit_get_element(op.payload_as<KeyedCache>()));
    case Opcode::kSetElement: return visit_set_element(op.payload_as<KeyedCache>(), false);
    case Opcode::kDefineElement: return visit_set_element(op.payload_as<KeyedCache>(), true);
    case Opcode::kHasElement: return set_output(visit_has_element(op.payload_as<KeyedCache>()));
    case Opcode::kInstanceOf: return set_output(visit_instance_of(op.payload_as<InstanceOfCache>()));
    case Opcode::kGetPrototype: return set_output(visit_get_prototype());

    case Opcode::kNewObject: return set_output(visit_new_object(op.payload_as<ObjectLiteralPayload>()));
    case Opcode::kNewArray: return set_output(visit_new_array(op.payload_as<ArrayLiteralPayload>()));
    case Opcode::kNewClosure: return set_output(visit_new_closure(*op.payload_as<ClosurePayload>().code));
    case Opcode::kNewArguments:
    case Opcode::kNewRest: return set_output(visit_new_arguments(op));
    case Opcode::kArgumentCount: return set_output(visit_argument_count());
    case Opcode::kLoadArgument: return set_output(visit_load_argument());
    case Opcode::kJumpIfApply: return branch(visit_apply_test());
    case Opcode::kForwardArguments: return set_output(visit_forward_arguments());
    case Opcode::kCallSpread: return set_output(visit_call_spread(op.payload_as<CountPayload>().count == 1));
    case Opcode::kCall: return set_output(visit_call(op.payload_as<CallPayload>()));
    case Opcode::kConstruct: return set_output(visit_construct(op.payload_as<CallPayload>()));

    case Opcode::kIteratorOpen: return set_output(visit_iterator_open());
    case Opcode::kIteratorCursor:
      return set_output(input(0)->type == kHoleType ? graph_.int32(0) : generic());
    case Opcode::kIteratorStep: return set_output(visit_iterator_step(op.payload_as<ElementFeedback>()));
    case Opcode::kIteratorAdvance: return set_output(visit_iterator_advance());
    case Opcode::kIteratorClose: return visit_iterator_close();

    // The target is reached only by resuming, which happens in a lower tier.
    case Opcode::kSaveFrame: generic(); return;
    default: return visit_generically(op);
  }
}

void Builder::visit_generically(Instruction& op) {
  Node* result = generic();
  if (op.info().branches) return branch(result);
  if (op.info().outputs > 0) set_output(result);
  if (op.info().effects & kEndsBlock) exit(Reason::kAfterCall);
}

}  // namespace tercel::ir
