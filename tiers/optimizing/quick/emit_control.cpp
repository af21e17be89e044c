// Blocks, jumps, calls and exits.

#include "tiers/assembler/thunks.h"
#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

static_assert(std::size(masm::kEntryArguments) == kMaxRegisterArguments);

Emitter::Emitter(const ir::Graph& graph, masm::MacroAssembler& masm, MachineCode& code, RegSet usable)
    : graph_(graph), code_(code), masm_(masm), schedule_(graph), registers_(masm, schedule_, usable) {
  for (size_t i = 0; i < graph.blocks.size(); ++i) starts_.push_back(masm_.new_label());
}

CodeMemory Emitter::run() {
  emit_prologue();
  const std::vector<const Block*>& order = schedule_.order();
  for (size_t i = 0; i < order.size(); ++i)
    emit_block(order[i], i + 1 < order.size() ? order[i + 1] : nullptr);
  if (!graph_.data->line_sites.empty()) marks_.mark(masm_, 0);
  emit_tail();
  masm_.set_spill_size(registers_.frame_size());
  CodeMemory memory = masm_.finish();
  code_.lines = marks_.entries<CodeLine>(masm_);
  // Each exit is one call, so it returns to where the next one starts.
  for (size_t i = 0; memory && i < code_.exits.size(); ++i)
    code_.exits[i].return_address =
        reinterpret_cast<uintptr_t>(memory.executable()) + masm_.offset_of(exits_[i + 1]);
  return memory;
}

void Emitter::emit_prologue() {
  if (!graph_.is_entered_midway) {
    const bool is_direct = !graph_.argument_loader.empty();
    if (is_direct) masm_.embed(graph_.argument_loader);
    const Label refused = masm_.new_label();
    if (graph_.parameter_count > 0 && !is_direct)
      masm_.jump_if(masm::kEntryArguments[0], Condition::kBelow, graph_.parameter_count, refused);
    masm_.load_address(masm::kResult, at(kFrame, -static_cast<int64_t>(graph_.stack_slots * sizeof(Value))));
    masm_.jump_if(masm::kResult, Condition::kBelowEqual,
                  absolute(reinterpret_cast<uintptr_t>(graph_.stack_limit)), refused);
    if (!graph_.is_leaf)
      masm_.jump_if(masm::kStackPointer, Condition::kBelowEqual,
                    absolute(reinterpret_cast<uintptr_t>(graph_.native_stack_limit)), refused);
    const OutOfLine cold(masm_, refused);
    masm_.jump(masm_.pooled(is_direct ? graph_.slow_paths.enter_direct : graph_.slow_paths.enter));
  }
  masm_.enter_frame_with_spills();
  if (schedule_.has_entry_call()) masm_.move(at(masm::kFramePointer, kSavedFrameOffset), kFrame);
}

// Before any other value can take their registers.
void Emitter::receive_arguments() {
  for (const Node* node : graph_.blocks[0].nodes) {
    const std::optional<uint32_t> index =
        node->is(Op::kParameter) ? register_argument_of(graph_, *node) : std::nullopt;
    if (!index) continue;
    registers_.begin_node(*node, 0);
    registers_.define_in(masm::kEntryArguments[*index].number);
    registers_.end_node();
  }
}

void Emitter::bind_edges(const Block* target) {
  for (const Block* edge : target->predecessors) {
    if (!schedule_.info(edge).is_edge) continue;
    registers_.begin_block(edge);
    Moves moves = registers_.moves_to(target);
    if (moves.empty()) {
      masm_.bind(starts_[edge->id]);
      continue;
    }
    const OutOfLine cold(masm_, starts_[edge->id]);
    registers_.move_all(std::move(moves));
    masm_.jump(starts_[target->id]);
  }
}

void Emitter::emit_block(const Block* block, const Block* next) {
  bind_edges(block);
  if (loop_headed_by(block) && block->loop->is_innermost) masm_.align_loop();
  masm_.bind(starts_[block->id]);
  registers_.begin_block(block);
  if (block->id == 0) receive_arguments();
  uint32_t position = schedule_.info(block).begin;
  for (const Node* node : block->nodes) {
    ++position;
    if (!schedule_.is_emitted(*node)) continue;
    if (node->line != 0 && std::exchange(line_, node->line) != node->line) {
      if (masm_.keeps_listing()) masm_.comment(graph_.lines[line_ - 1]);
      if (!graph_.data->line_sites.empty()) marks_.mark(masm_, line_);
    }
    registers_.begin_node(*node, position);
    node->has(ir::kEnds) ? emit_terminator(*node, next) : emit(*node);
    registers_.end_node();
    previous_ = node;
  }
}

void Emitter::emit(const Node& node) {
  if (is_inline_test(&node, 0)) return emit_test(node);
  switch (node.op) {
    case Op::kPhi: return;
    case Op::kParameter: return emit_parameter(node);
    case Op::kSelect: return emit_select(node);
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kShiftRightUnsigned:
    case Op::kRotateRight:
    case Op::kLeadingZeros:
    case Op::kSwapBytes: return emit_shift(node);
    case Op::kRemainder: return emit_remainder(node);
    case Op::kCheckedToInt32: return emit_checked_to_int32(node);
    case Op::kConvert:
    case Op::kConvertUnsigned: return emit_convert(node);
    case Op::kWrapToInt32: return emit_wrap(node);
    case Op::kBox: return emit_box_double(node);
    case Op::kUnbox: return emit_unbox_double(node);
    case Op::kReinterpret: return emit_reinterpret(node);
    case Op::kLoad:
    case Op::kAddressOf: return emit_load(node);
    case Op::kStore: return emit_store(node);
    case Op::kCallIf: return emit_call_if(node);
    case Op::kCallPure:
    case Op::kCallHelper: return emit_call(node);
    case Op::kCallEntry: return emit_entry_call(node);
    case Op::kCountDown:
      return masm_.count_down(start_of(node.inputs[0], 0).sized(sizeof(int32_t)), node.inputs[1]->int32(),
                              exit_for(node));
    case Op::kGuard: prepare(node.inputs[0]); return jump_if(node.inputs[0], false, exit_for(node));
    default: return node.rep == Rep::kDouble ? emit_double(node) : emit_integer(node);
  }
}

void Emitter::emit_terminator(const Node& node, const Block* next) {
  const auto& successors = node.block->successors;
  switch (node.op) {
    case Op::kJump:
      registers_.move_all(registers_.moves_to(successors[0]));
      if (successors[0] != next) masm_.jump(starts_[successors[0]->id]);
      return;
    case Op::kBranch: {
      prepare(node.inputs[0]);
      const bool sense = successors[0] != next;
      jump_if(node.inputs[0], sense, starts_[successors[!sense]->id]);
      if (successors[sense] != next) masm_.jump(starts_[successors[sense]->id]);
      break;
    }
    case Op::kSwitch: emit_switch(node); break;
    case Op::kExit: masm_.jump(exit_for(node)); break;
    default:
      registers_.move(Spot::in(masm::kResult), registers_.locate(node.inputs[0]));
      masm_.leave_frame_with_spills();
      masm_.return_to_caller();
  }
  for (const Block* successor : successors) registers_.pass_to(successor);
}

void Emitter::emit_switch(const Node& node) {
  std::vector<Label> cases;
  for (const Block* target : node.block->successors) cases.push_back(starts_[target->id]);
  const Label otherwise = cases.back();
  cases.pop_back();
  const Reg index = registers_.use(node.inputs[0]);
  masm_.jump_if(index.narrow(), Condition::kAboveEqual, std::ssize(cases), otherwise);
  masm_.jump_through_table(index, std::move(cases));
}

Location Emitter::location_of(Spot spot) {
  if (spot.is_memory())
    return {Location::Kind::kStack, masm::dwarf_number(Reg{spot.memory().base}), spot.memory().offset};
  if (spot.is_constant()) {
    code_.constants.push_back(spot.bits);
    return {Location::Kind::kConstant, 0, static_cast<int32_t>(code_.constants.size() - 1)};
  }
  return {Location::Kind::kRegister,
          spot.is_general() ? masm::dwarf_number(spot.general()) : masm::dwarf_number(spot.float_reg()), 0};
}

Label Emitter::exit_for(const Node& node) {
  // The place of the guard's number is unused, since each guard has an exit of its own.
  held_.assign(kFixedLocations, location_of(Spot::in(kFrame)));
  for (const Node* value : node.checkpoint->inputs) held_.push_back(location_of(registers_.locate(value)));
  const bool repeats =
      !code_.exits.empty() &&
      std::ranges::equal(held_, std::span(code_.locations).subspan(code_.exits.back().first_location));
  if (!repeats) code_.locations.insert(code_.locations.end(), held_.begin(), held_.end());
  code_.exits.push_back({0, node.checkpoint->state,
                         static_cast<uint32_t>(code_.locations.size() - held_.size()), node.guard->number});
  return exits_.emplace_back(masm_.new_label());
}

void Emitter::emit_call(const Node& node) {
  Moves moves;
  size_t generals = 0;
  uint8_t floats = 0;
  for (const Node* argument : node.inputs) {
    const Spot to =
        argument->rep == Rep::kDouble ? Spot::in(FloatReg{floats++}) : Spot::in(masm::kArguments[generals++]);
    moves.push_back({to, registers_.locate(argument)});
  }
  registers_.shelter(moves);
  registers_.clobber(~kKeptByHelpers);
  registers_.move_all(std::move(moves));
  masm_.call(reinterpret_cast<const void*>(node.callee()));
  if (node.rep != Rep::kDouble && !is_wide(&node)) masm_.move(masm::kResult, masm::kResult.narrow());
  registers_.define_in(node.rep == Rep::kDouble ? kFirstFloat + masm::kFloatResult.number
                                                : masm::kResult.number);
}

void Emitter::emit_entry_call(const Node& node) {
  Moves moves = {{Spot::in(masm::kResult), registers_.locate(node.inputs[0])}};
  for (size_t i = 2; i < node.inputs.size(); ++i)
    moves.push_back({Spot::in(masm::kEntryArguments[i - 2]), registers_.locate(node.inputs[i])});
  const Spot frame = registers_.locate(node.inputs[1]);
  TERCEL_CHECK(frame.kind == Spot::Kind::kFrameAddress);
  registers_.clobber(~RegSet{0});
  registers_.move_all(moves);
  registers_.move(Spot::in(kFrame), frame);
  masm_.call_entry(masm::kResult);
  masm_.move(kFrame, at(masm::kFramePointer, kSavedFrameOffset));
  masm_.move(kHeapBase, reinterpret_cast<intptr_t>(graph_.heap_base));
  registers_.define_in(masm::kResult.number);
}

void Emitter::emit_call_if(const Node& node) {
  const Node* condition = node.inputs[0];
  const Node* usual = node.rep == Rep::kNone ? nullptr : node.inputs[3];
  // The result takes over the register of the usual value.
  TERCEL_CHECK(!usual || registers_.dies_here(usual));
  const Reg result = usual ? registers_.use(usual) : kScratch;
  const Label rare = masm_.new_label();
  const Label done = masm_.new_label();
  // The usual path tests only the first of two conditions.
  const bool has_second = condition->is(Op::kAnd);
  jump_if(has_second ? condition->inputs[0] : condition, true, rare, has_second);
  {
    const OutOfLine cold(masm_, rare);
    if (has_second) jump_if(condition->inputs[1], false, done, 1);
    registers_.move(Spot::in(kSecondScratch), registers_.locate(node.inputs[1]));
    registers_.move(Spot::in(kScratch), registers_.locate(node.inputs[2]));
    call_slow_path(node.callee());
    registers_.move(Spot::in(result), Spot::in(kScratch));
    masm_.jump(done);
  }
  masm_.bind(done);
  if (usual) registers_.define(usual);
}

void Emitter::call_slow_path(uintptr_t function) {
  const auto known = std::ranges::find(stubs_, function, &std::pair<uintptr_t, Label>::first);
  masm_.call(known != stubs_.end() ? known->second : stubs_.emplace_back(function, masm_.new_label()).second);
}

void Emitter::emit_tail() {
  for (const auto& [function, start] : stubs_) {
    masm_.bind(start);
    emit_preserving_call(masm_, function, std::bit_width(registers_.ever_used() >> kFirstFloat));
  }
  const Label thunk = masm_.new_label();
  masm_.bind(thunk);
  masm_.jump(masm_.pooled(graph_.slow_paths.exit));
  for (const Label exit : exits_) {
    masm_.bind(exit);
    masm_.call(thunk);
  }
  masm_.bind(exits_.emplace_back(masm_.new_label()));
}

}  // namespace tercel::quick
