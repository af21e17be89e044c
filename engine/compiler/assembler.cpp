// Appends instructions, resolves jumps, and hands over the finished Code.

#include "engine/compiler/assembler.h"

#include <algorithm>
#include <utility>

namespace tercel::compile {
namespace {

bool is_followed(Register target) { return target < 0 && target >= -kFollowedRegisters; }
size_t bit_of(Register target) { return -1 - target; }

}  // namespace

Instruction* Assembler::emit(Opcode opcode, std::initializer_list<Register> registers) {
  const OpcodeInfo& info = kOpcodeInfo[static_cast<size_t>(opcode)];
  auto* instruction = reinterpret_cast<Instruction*>(discarded_);
  if (is_reachable_) {
    if ((info.effects & (kThrows | kAllocates | kWrites)) || opcode == Opcode::kLoop ||
        opcode == Opcode::kJumpIfStrictEqual)
      record_position();
    const uint32_t offset = size();
    code_.words.resize((offset + info.size) / sizeof(uint32_t));
    code_.instruction_count++;
    instruction = at(offset);
    for (const Register input : std::span(registers).subspan(info.outputs)) {
      if (is_followed(input) && !known_[bit_of(input)]) read_unwritten_[bit_of(input)] = true;
    }
    if (info.outputs != 0 && is_followed(*registers.begin())) {
      known_[bit_of(*registers.begin())] = ever_written_[bit_of(*registers.begin())] = true;
    }
    code_.has_call |= opcode == Opcode::kCall || opcode == Opcode::kConstruct;
    code_.reads_frame |= (info.effects & kReadsFrame) != 0;
    is_reachable_ = !(info.effects & kEndsBlock);
  }
  instruction->opcode = opcode;
  std::copy(registers.begin(), registers.end(), reinterpret_cast<Register*>(instruction + 1));
  return instruction;
}

void Assembler::record_position() {
  std::vector<Code::Position>& positions = code_.positions;
  if (!positions.empty() && positions.back().source == position_.source &&
      positions.back().culprit_begin == position_.culprit_begin &&
      positions.back().culprit_end == position_.culprit_end) {
    return;
  }
  position_.offset = size();
  positions.push_back(position_);
}

void Assembler::reach(Label& label) {
  label.known_ = label.is_targeted_ ? label.known_ & known_ : known_;
  label.is_targeted_ = true;
}

void Assembler::link(Instruction* jump, Label& target) {
  reach(target);
  jump->payload_as<JumpPayload>().offset = target.last_jump_;
  target.last_jump_ = static_cast<int32_t>(code_.offset_of(jump));
}

Instruction* Assembler::branch(Opcode opcode, bool sense, Label& target,
                               std::initializer_list<Register> registers) {
  Instruction* instruction = emit(opcode, registers);
  instruction->payload_as<BranchPayload>().sense = sense;
  if (is_reachable_) link(instruction, target);
  return instruction;
}

void Assembler::jump(Label& target) {
  if (is_reachable_) link(emit(Opcode::kJump, {}), target);
}

void Assembler::bind(Label& label) {
  if (!label.is_targeted_) return;
  if (is_reachable_) reach(label);
  known_ = label.known_;
  is_reachable_ = true;

  int32_t jump = label.last_jump_;
  if (jump != Label::kNoJump && jump + sizeof(op::Jump) == size() && pinned_ != size() &&
      at(jump)->opcode == Opcode::kJump) {
    jump = at(jump)->payload_as<JumpPayload>().offset;
    code_.words.resize(label.last_jump_ / sizeof(uint32_t));
    code_.instruction_count--;
  }
  label.offset_ = pin();
  while (jump != Label::kNoJump) {
    const int32_t distance = static_cast<int32_t>(label.offset_) - jump;
    jump = std::exchange(at(jump)->payload_as<JumpPayload>().offset, distance);
  }
}

void Assembler::move(Register to, Register from) {
  if (to != from) emit<op::Move>(to, from);
}

void Assembler::load(Register to, Literal constant) { emit<op::LoadConstant>(to).value = constant; }

void Assembler::start_undefined(Register target) {
  if (!is_followed(target) || ever_written_[bit_of(target)] || code_.has_call)
    load(target, Literal::undefined());
}

Assembler::LoopHeader Assembler::begin_loop() {
  if (last_loop_header_ == size()) emit<op::Nop>();
  last_loop_header_ = pin();
  return {last_loop_header_, code_.instruction_count};
}

void Assembler::end_loop(LoopHeader header) {
  if (header.offset == size()) emit<op::Nop>();
  const auto distance = static_cast<int32_t>(size() - header.offset);
  LoopPayload& loop = emit<op::Loop>();
  loop.offset = -distance;
  loop.weight = static_cast<int32_t>(code_.instruction_count - header.instruction_count);
}

Assembler::TryRange Assembler::begin_try() { return {pin(), 0, known_}; }

void Assembler::end_try(TryRange& range) { range.end = pin(); }

void Assembler::begin_handler(const TryRange& range, Register exception) {
  TERCEL_ASSERT(!is_reachable_);
  if (range.begin == range.end) return;
  code_.handlers.push_back({range.begin, range.end, pin()});
  known_ = range.known;
  is_reachable_ = true;
  emit<op::Catch>(exception);
}

uint32_t Assembler::begin_switch(Register subject, int32_t lowest, std::span<Label* const> targets) {
  if (!is_reachable_) return kNoOffset;
  const uint32_t offset = size();
  emit<op::Switch>(subject) = {lowest, static_cast<uint32_t>(targets.size()), 0};
  for (Label* target : targets) reach(*target);
  return offset;
}

void Assembler::finish_switch(uint32_t offset, std::span<Label* const> targets) {
  if (offset == kNoOffset) return;
  at(offset)->payload_as<SwitchPayload>().first_target = code_.switch_offsets.size();
  for (const Label* target : targets) {
    code_.switch_offsets.push_back(static_cast<int32_t>(target->offset() - offset));
  }
}

void Assembler::prepend_initializations() {
  if (read_unwritten_.none()) return;
  const std::vector<uint32_t> body = std::exchange(code_.words, {});
  is_reachable_ = true;
  for (Register target = -1; is_followed(target); target--) {
    if (read_unwritten_[bit_of(target)]) load(target, Literal::undefined());
  }
  const uint32_t shift = size();
  code_.words.insert(code_.words.end(), body.begin(), body.end());
  for (Code::Position& position : code_.positions) position.offset += shift;
  for (Code::Handler& handler : code_.handlers) {
    handler = {handler.begin + shift, handler.end + shift, handler.target + shift};
  }
}

void Assembler::finish() {
  prepend_initializations();
  code_.words.shrink_to_fit();
  code_.positions.shrink_to_fit();
  code_.functions.shrink_to_fit();
  code_.constants.shrink();
}

}  // namespace tercel::compile
