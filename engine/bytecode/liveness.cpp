#include "engine/bytecode/liveness.h"

#include <algorithm>

namespace tercel {

namespace {

// Past this, the analysis would take too long as well.
constexpr size_t kMaxBytes = size_t{256} << 20;

size_t bytes_per_block(const FunctionCode& code) {
  return sizeof(Liveness::Block) + (code.frame_size + code.parameter_count) / 8;
}

}  // namespace

const Instruction* start_of_outermost_loop(const Bytecode& bytecode, const Instruction* instruction) {
  const Instruction* start = nullptr;
  for (const Instruction* each = instruction; each != bytecode.end(); each = each->next()) {
    if (each->opcode == Opcode::kLoop && each->jump_target() <= instruction) start = each->jump_target();
  }
  return start;
}

size_t Liveness::bytes_for(const FunctionCode& code) {
  const Bytecode& bytecode = *code.bytecode;
  size_t blocks = 1 + 3 * bytecode.handlers.size() + bytecode.switch_offsets.size();
  for (const Instruction* each = bytecode.begin(); each != bytecode.end(); each = each->next())
    blocks += each->info().jumps ? 2 : (each->info().effects & kEndsBlock) != 0;
  return blocks * bytes_per_block(code);
}

bool Liveness::has_room_for(size_t bytes) {
  return bytes <= kMaxBytes && Heap::current().has_room_for(bytes);
}

// Calls `visit` with what is live after the block's last instruction, and then before each from last to
// first.
template <class Visit>
RegisterSet Liveness::walk_back(const Block& block, Visit visit) const {
  const Bytecode& bytecode = *code_.bytecode;
  absl::InlinedVector<const Instruction*, 32> instructions;
  for (const Instruction* instruction = block.begin; instruction != block.end;
       instruction = instruction->next())
    instructions.push_back(instruction);

  RegisterSet live(code_);
  const Instruction& last = *instructions.back();
  if (!(last.info().effects & kEndsBlock) && block.end != bytecode.end()) live.add_all(at_block(block.end));
  for_each_target(bytecode, last, [&](const Instruction* target) { live.add_all(at_block(target)); });
  visit(live);
  // Handlers begin and end at blocks, so one serves the whole block.
  const Instruction* handler = bytecode.handler_for(block.begin);
  for (auto next = instructions.rbegin(); next != instructions.rend(); ++next) {
    const Instruction& instruction = **next;
    if (instruction.info().outputs > 0) live.remove(instruction.output());
    for_each_input(instruction, [&](Register slot) { live.add(slot); });
    if ((instruction.info().effects & kReadsFrame) && instruction.opcode != Opcode::kSaveFrame) {
      for (int i = 0; i < code_.parameter_count; ++i)
        live.add(static_cast<Register>(kFirstArgumentRegister + i));
    }
    if (handler && (instruction.info().effects & kThrows)) live.add_all(at_block(handler));
    visit(live);
  }
  return live;
}

Liveness::Liveness(const FunctionCode& code) : code_(code) {
  const Bytecode& bytecode = *code.bytecode;
  std::vector<const Instruction*> starts = {bytecode.begin(), bytecode.end()};
  bool has_loops = false;
  for (const Instruction* instruction = bytecode.begin(); instruction != bytecode.end();
       instruction = instruction->next()) {
    has_loops |= instruction->opcode == Opcode::kLoop;
    const size_t before = starts.size();
    for_each_target(bytecode, *instruction, [&](const Instruction* target) { starts.push_back(target); });
    if (starts.size() != before || (instruction->info().effects & kEndsBlock))
      starts.push_back(instruction->next());
  }
  for (const auto [begin, end, target] : bytecode.handlers)
    starts.insert(starts.end(), {bytecode.at(begin), bytecode.at(end), bytecode.at(target)});
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  for (size_t i = 0; i + 1 < starts.size(); ++i)
    blocks_.push_back({starts[i], starts[i + 1], RegisterSet(code)});
  charged_bytes_ = blocks_.size() * bytes_per_block(code);
  Heap::current().charge(charged_bytes_);

  // Without a loop, all that a block depends on lies after it, and one pass is enough.
  for (bool changed = true; changed; changed &= has_loops) {
    changed = false;
    for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
      RegisterSet live = walk_back(*block, [](const RegisterSet&) {});
      if (live == block->live) continue;
      block->live = std::move(live);
      changed = true;
    }
  }
}

Liveness::~Liveness() { Heap::current().refund(charged_bytes_); }

size_t Liveness::block_of(const Instruction* instruction) const {
  return std::partition_point(blocks_.begin(), blocks_.end(),
                              [&](const Block& block) { return block.end <= instruction; }) -
         blocks_.begin();
}

std::vector<RegisterSet> Liveness::within(const Block& block) const {
  std::vector<RegisterSet> sets;
  walk_back(block, [&](const RegisterSet& live) { sets.push_back(live); });
  std::reverse(sets.begin(), sets.end());
  return sets;
}

RegisterSet Liveness::before(const Instruction* instruction) const {
  const Block rest{instruction, blocks_[block_of(instruction)].end, RegisterSet(code_)};
  return walk_back(rest, [](const RegisterSet&) {});
}

}  // namespace tercel
