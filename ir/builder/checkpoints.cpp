#include "ir/builder/builder.h"

namespace tercel::ir {

void Builder::set_output(Node* value) {
  if (path_.block) slot(scope_->instruction->output()) = value;
}

Node* Builder::refine(Node* value, Node* better) {
  std::replace(path_.slots.begin(), path_.slots.end(), value, better);
  return better;
}

void Builder::prune(const RegisterSet& live) {
  const Scope& scope = *scope_;
  const bool keeps_arguments = scope.shows_arguments || scope.instruction <= scope.last_frame_read;
  const int declared_end = kFirstArgumentRegister + scope.code->parameter_count;
  const int end = kFirstArgumentRegister + (keeps_arguments ? 0 : scope.argument_slots);
  for (int index = -scope.code->frame_size; index < end; ++index) {
    const bool names_call = index == kCalleeRegister ||
                            (scope.outer && (index == kNewTargetRegister || index == kReceiverRegister));
    if (!names_call && (index >= declared_end || !live.contains(index))) slot(index) = nullptr;
  }
}

// Keeps what is needed once the instruction has returned or thrown.
void Builder::prune_for_call() {
  const Instruction& op = *scope_->instruction;
  RegisterSet live = scope_->live[1];
  if (op.info().outputs > 0) live.remove(op.output());
  if (op.opcode == Opcode::kConstruct)
    live.add(op.payload_as<CallPayload>().first + kReceiverRegister - kNewTargetRegister);
  if (const Instruction* handler = scope_->code->bytecode->handler_for(&op))
    live.add_all(scope_->code->liveness().at_block(handler));
  prune(live);
}

const InlineSite* Builder::site() {
  Scope& scope = *scope_;
  if (!scope.site)
    scope.site = &data_.sites.emplace_back(
        InlineSite{scope.code, scope.instruction, scope.call_site, scope.depth, &data_});
  return scope.site;
}

Node* Builder::capture(Node* result) {
  FrameState& state = data_.states.emplace_back();
  Inputs values;
  absl::flat_hash_map<const Node*, uint32_t> numbers;
  const auto number = [&](Node* value) {
    value = path_.current(value);
    const auto [entry, is_new] = numbers.try_emplace(value, values.size());
    if (is_new) values.push_back(value);
    return entry->second;
  };

  const InlineSite* frame_site = site();
  for (const Scope* scope = scope_; scope; scope = scope->outer, frame_site = frame_site->caller) {
    FrameState::SavedFrame frame{frame_site, scope->argument_count};
    for (int index = -scope->code->frame_size;
         index < static_cast<int>(kFirstArgumentRegister + scope->argument_slots); ++index) {
      Node* value = path_.slots[scope->origin + index];
      // A walk of the stack may read any argument, so one that was never in its slot must not be left stale.
      if (!value && index >= kFirstArgumentRegister && (scope->outer || graph_.register_arguments > 0))
        value = undefined();
      if (!value) continue;
      const bool is_in_place = index == kCalleeRegister ||
                               (resident_.contains(original(value)) && original(value)->int32() == index);
      if (scope->outer || !is_in_place) frame.slots.emplace_back(index, number(value));
    }
    state.frames.insert(state.frames.begin(), std::move(frame));
  }
  if (result) state.result = number(result);
  for (uint32_t i = 0; i < values.size(); ++i) {
    const VirtualObject* contents = contents_of(values[i]);
    if (!contents) continue;
    FrameState::SavedObject object{i, contents->plan};
    for (Node* value : contents->values) object.fields.push_back(number(value));
    state.objects.push_back(std::move(object));
  }
  return graph_.add({.op = Op::kCheckpoint, .inputs = std::move(values), .state = &state});
}

Node* Builder::checkpoint() {
  if (path_.checkpoint) return path_.checkpoint;
  prune(*scope_->live);
  path_.checkpoint = capture(nullptr);
  if (request_.stress_countdown) {
    constexpr Access kCounter = {0, Width::kInt32, Place::kVolatile};
    Node* count =
        compute(Op::kSubtract, load_int32(address(request_.stress_countdown), kCounter), graph_.int32(1));
    emit({.op = Op::kStore, .inputs = {count, address(request_.stress_countdown)}, .access = kCounter});
    guard(compare(Condition::kLess, graph_.int32(0), count), Reason::kStress);
  }
  return path_.checkpoint;
}

const GuardSite* Builder::guard_site(Reason reason, Type expected) {
  return data_.add_guard({.site = site(), .reason = reason, .expected = expected});
}

Node* Builder::guard(Node* condition, Reason reason, Type expected) {
  if (condition->is_constant() && condition->bits) return nullptr;
  return emit({.op = Op::kGuard,
               .inputs = {condition},
               .checkpoint = checkpoint(),
               .guard = guard_site(reason, expected)});
}

Node* Builder::emit_checked(Node node, Reason reason) {
  node.rep = Rep::kInt32;
  node.type = kInt32Type;
  if (Node* folded = fold(graph_, node)) return folded;
  node.checkpoint = checkpoint();
  node.guard = guard_site(reason);
  return emit(std::move(node));
}

void Builder::exit(Reason reason) {
  if (!path_.block) return;
  emit({.op = Op::kExit, .checkpoint = checkpoint(), .guard = guard_site(reason)});
  path_ = {};
}

bool Builder::exit_if_unreached(bool is_unreached) {
  if (!is_unreached || !request_.prunes_unreached || failures() > 0) return false;
  exit(Reason::kUnreached);
  return true;
}

bool Builder::assume(Invariant invariant) {
  if (runtime().holds(invariant)) assume(Fact::invariant(invariant));
  return runtime().holds(invariant);
}

bool Builder::assume(Protocol protocol) {
  if (realm().is_pristine(protocol)) assume(Fact::protocol(realm(), protocol));
  return realm().is_pristine(protocol);
}

}  // namespace tercel::ir
