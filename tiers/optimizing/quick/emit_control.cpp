#include <cstring>

#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

namespace {

constexpr uint8_t kDwarfNumbers[kFirstVector] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr uint8_t kFirstDwarfVector = 17;
// What follows the frame and the base in a call of an entry.
constexpr asmjit::x86::Gpq kEntryArguments[kMaxRegisterArguments] = {r14, r15, rdi};

bool writes_arguments(const Node& node) {
  return node.is(Op::kStore) && node.inputs[1]->is(Op::kFramePointer) &&
         node.access.offset >= static_cast<int32_t>(offsetof(Frame, environment));
}

}  // namespace

Emitter::Emitter(const ir::Graph& graph, asmjit::CodeHolder& holder, MachineCode& code)
    : graph_(graph), code_(code), a_(&holder), schedule_(graph), registers_(a_, schedule_) {
  for (size_t i = 0; i < graph.blocks.size(); ++i) starts_.push_back(a_.newLabel());
  writes_arguments_ = std::ranges::any_of(graph.nodes, writes_arguments);
}

void Emitter::run() {
  emit_prologue();
  const std::vector<const Block*>& order = schedule_.order();
  for (size_t i = 0; i < order.size(); ++i)
    emit_block(order[i], i + 1 < order.size() ? order[i + 1] : nullptr);
  emit_tail();
  const uint32_t frame_size = registers_.frame_size();
  std::memcpy(a_.bufferData() + frame_size_offset_, &frame_size, sizeof(frame_size));
}

void Emitter::emit_prologue() {
  if (!graph_.is_loop_entry) {
    const std::vector<uint8_t> loader = argument_loader(graph_);
    const bool is_direct = !loader.empty();
    if (is_direct) a_.embed(loader.data(), loader.size());
    const Label refused = rarely([this, is_direct] {
      a_.jmp(pooled(is_direct ? graph_.slow_paths.enter_direct : graph_.slow_paths.enter));
    });
    if (graph_.parameter_count > 0 && !is_direct) {
      a_.cmp(r14, graph_.parameter_count);
      a_.jb(refused);
    }
    a_.lea(rax, ptr(kFrame, -static_cast<int32_t>(graph_.stack_slots * sizeof(Value))));
    a_.cmp(rax, absolute(reinterpret_cast<uintptr_t>(graph_.stack_limit)));
    a_.jbe(refused);
    a_.cmp(rsp, absolute(reinterpret_cast<uintptr_t>(graph_.native_stack_limit)));
    a_.jbe(refused);
  }
  a_.push(rbp);
  a_.mov(rbp, rsp);
  a_.sub(rsp, INT32_MAX);
  frame_size_offset_ = a_.offset() - sizeof(int32_t);
  a_.mov(ptr(rbp, kSavedFrameOffset), kFrame);
}

// Before any other value can take their registers.
void Emitter::receive_arguments() {
  for (const Node* node : graph_.blocks[0].nodes) {
    const std::optional<uint32_t> index =
        node->is(Op::kParameter) ? register_argument_of(graph_, *node) : std::nullopt;
    if (!index) continue;
    registers_.begin_node(*node, 0);
    registers_.define_in(kEntryArguments[*index].id());
    registers_.end_node();
  }
}

void Emitter::bind_edges(const Block* target) {
  for (const Block* edge : target->predecessors) {
    if (!schedule_.info(edge).is_edge) continue;
    registers_.begin_block(edge);
    Moves moves = registers_.moves_to(target);
    if (moves.empty()) {
      a_.bind(starts_[edge->id]);
      continue;
    }
    out_of_line_.emplace_back([this, edge, target, moves = std::move(moves)] {
      a_.bind(starts_[edge->id]);
      registers_.move_all(moves);
      a_.jmp(starts_[target->id]);
    });
  }
}

void Emitter::emit_block(const Block* block, const Block* next) {
  bind_edges(block);
  if (loop_headed_by(block) && block->loop->is_innermost) a_.align(asmjit::AlignMode::kCode, 16);
  a_.bind(starts_[block->id]);
  registers_.begin_block(block);
  if (block->id == 0) receive_arguments();
  uint32_t position = schedule_.info(block).begin;
  for (const Node* node : block->nodes) {
    ++position;
    if (!schedule_.is_emitted(*node)) continue;
    if (node->line != 0 && std::exchange(line_, node->line) != node->line)
      a_.comment(("; " + graph_.lines[line_ - 1]).c_str());
    registers_.begin_node(*node, position);
    node->has(ir::kEnds) ? emit_terminator(*node, next) : emit(*node);
    registers_.end_node();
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
    case Op::kLeadingZeros:
    case Op::kSwapBytes: return emit_shift(node);
    case Op::kRemainder: return emit_remainder(node);
    case Op::kCheckedToInt32: return emit_checked_to_int32(node);
    case Op::kConvert:
    case Op::kConvertUnsigned: return emit_convert(node);
    case Op::kWrapToInt32: return emit_wrap(node);
    case Op::kBox: return emit_box(node);
    case Op::kUnbox: return emit_unbox(node);
    case Op::kStringData: return emit_string_data(node);
    case Op::kLoad: return emit_load(node);
    case Op::kStore: return emit_store(node);
    case Op::kAllocate: return emit_allocate(node);
    case Op::kCallPure:
    case Op::kCallHelper: return emit_call(node);
    case Op::kCallEntry: return emit_entry_call(node);
    case Op::kGuard: prepare(node.inputs[0]); return jump_if(node.inputs[0], false, exit_for(node));
    default: return node.rep == Rep::kDouble ? emit_double(node) : emit_integer(node);
  }
}

void Emitter::emit_terminator(const Node& node, const Block* next) {
  const auto& successors = node.block->successors;
  switch (node.op) {
    case Op::kJump:
      registers_.move_all(registers_.moves_to(successors[0]));
      if (successors[0] != next) a_.jmp(starts_[successors[0]->id]);
      return;
    case Op::kBranch: {
      prepare(node.inputs[0]);
      const bool sense = successors[0] != next;
      jump_if(node.inputs[0], sense, starts_[successors[!sense]->id]);
      if (successors[sense] != next) a_.jmp(starts_[successors[sense]->id]);
      break;
    }
    case Op::kSwitch: emit_switch(node); break;
    case Op::kExit: a_.jmp(exit_for(node)); break;
    default:
      registers_.move(Spot::in(rax), registers_.locate(node.inputs[0]));
      a_.leave();
      a_.ret();
  }
  for (const Block* successor : successors) registers_.pass_to(successor);
}

void Emitter::emit_switch(const Node& node) {
  const std::span<Block* const> cases(node.block->successors.data(), node.block->successors.size() - 1);
  const Gp index = registers_.use(node.inputs[0]);
  const Label table = a_.newLabel();
  out_of_line_.emplace_back([this, cases, table] {
    a_.align(asmjit::AlignMode::kData, sizeof(int32_t));
    a_.bind(table);
    for (const Block* target : cases) a_.embedLabelDelta(starts_[target->id], table, sizeof(int32_t));
  });
  a_.cmp(index.r32(), cases.size());
  a_.jae(starts_[node.block->successors.back()->id]);
  a_.lea(r11, ptr(table));
  a_.movsxd(r10, ptr(r11, index, 2, 0, sizeof(int32_t)));
  a_.add(r11, r10);
  a_.jmp(r11);
}

Location Emitter::location_of(Spot spot) {
  if (spot.is_memory()) {
    const Gp base = spot.kind == Spot::Kind::kSlot ? rbp : kFrame;
    return {Location::Kind::kStack, kDwarfNumbers[base.id()], static_cast<int32_t>(spot.bits)};
  }
  if (spot.is_constant()) {
    code_.constants.push_back(spot.bits);
    return {Location::Kind::kConstant, 0, static_cast<int32_t>(code_.constants.size() - 1)};
  }
  const int number =
      spot.is_general() ? kDwarfNumbers[spot.bits] : spot.bits - kFirstVector + kFirstDwarfVector;
  return {Location::Kind::kRegister, static_cast<uint8_t>(number), 0};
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
  return exits_.emplace_back(a_.newLabel());
}

void Emitter::emit_call(const Node& node) {
  const Gp general[] = {rdi, rsi, rdx, rcx, r8, r9};
  Moves moves;
  size_t generals = 0;
  Reg vector = kFirstVector;
  for (const Node* argument : node.inputs) {
    const Spot to = argument->rep == Rep::kDouble ? Spot::in(vector++) : Spot::in(general[generals++]);
    moves.push_back({to, registers_.locate(argument)});
  }
  registers_.clobber(~kKeptByHelpers);
  registers_.move_all(std::move(moves));
  a_.mov(rax, node.bits);
  a_.call(rax);
  if (node.rep != Rep::kDouble && !is_wide(&node)) a_.mov(eax, eax);
  registers_.define_in(node.rep == Rep::kDouble ? kFirstVector : rax.id());
}

void Emitter::emit_entry_call(const Node& node) {
  Moves moves = {{Spot::in(rax), registers_.locate(node.inputs[0])}};
  for (size_t i = 2; i < node.inputs.size(); ++i)
    moves.push_back({Spot::in(kEntryArguments[i - 2]), registers_.locate(node.inputs[i])});
  const Spot frame = registers_.locate(node.inputs[1]);
  TERCEL_CHECK(frame.kind == Spot::Kind::kFrameAddress);
  registers_.clobber(~RegSet{0});
  registers_.move_all(moves);
  registers_.move(Spot::in(kFrame), frame);
  a_.call(rax);
  a_.mov(kFrame, ptr(rbp, kSavedFrameOffset));
  a_.mov(kBase, reinterpret_cast<uintptr_t>(graph_.heap_base));
  registers_.define_in(rax.id());
}

Label Emitter::rarely(std::function<void()> emit_rest) {
  const Label start = a_.newLabel();
  out_of_line_.emplace_back([this, start, emit_rest = std::move(emit_rest)] {
    a_.bind(start);
    emit_rest();
  });
  return start;
}

void Emitter::call_slow_path(uintptr_t function) {
  const auto known = std::ranges::find(stubs_, function, &std::pair<uintptr_t, Label>::first);
  a_.call(known != stubs_.end() ? known->second : stubs_.emplace_back(function, a_.newLabel()).second);
}

void Emitter::emit_slow_path_stub(uintptr_t function) {
  // With the return address, these keep the stack aligned.
  const Gp general[] = {rax, rcx, rdx, rsi, rdi, r8, r9};
  const int vectors = std::bit_width(registers_.ever_used() >> kFirstVector);
  const int room = (vectors + 1) / 2 * 16;
  for (const Gp& reg : general) a_.push(reg);
  a_.sub(rsp, room);
  for (int i = 0; i < vectors; ++i) a_.vmovsd(ptr(rsp, 8 * i), asmjit::x86::xmm(i));
  if (function == graph_.slow_paths.wrap_to_int32) {
    a_.vmovq(xmm0, r11);
  } else if (function == graph_.slow_paths.remember) {
    a_.mov(rdi, r10);
    a_.mov(rsi, r11);
  } else {
    a_.mov(rdi, kFrame);
    a_.mov(rsi, r10);
    a_.mov(rdx, r11);
  }
  a_.call(pooled(function));
  a_.mov(r11, rax);
  for (int i = 0; i < vectors; ++i) a_.vmovsd(asmjit::x86::xmm(i), ptr(rsp, 8 * i));
  a_.add(rsp, room);
  std::for_each(std::rbegin(general), std::rend(general), [this](const Gp& reg) { a_.pop(reg); });
  a_.ret();
}

void Emitter::emit_tail() {
  for (const std::function<void()>& emit_rest : out_of_line_) emit_rest();
  for (const auto& [function, start] : stubs_) {
    a_.bind(start);
    emit_slow_path_stub(function);
  }
  const Label thunk = a_.newLabel();
  a_.bind(thunk);
  a_.jmp(pooled(graph_.slow_paths.exit));
  for (size_t i = 0; i < exits_.size(); ++i) {
    a_.bind(exits_[i]);
    a_.call(thunk);
    code_.exits[i].return_address = a_.offset();
  }
  a_.align(asmjit::AlignMode::kData, sizeof(uint64_t));
  for (const auto& [bits, label] : pool_) {
    a_.bind(label);
    a_.embedUInt64(bits);
  }
  // Masks are read sixteen bytes at a time.
  a_.embedUInt64(0);
}

}  // namespace tercel::quick
