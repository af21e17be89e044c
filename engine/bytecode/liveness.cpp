// The usual backward analysis, repeated until nothing changes.

#include "engine/bytecode/liveness.h"

#include <algorithm>

namespace tercel {

namespace {

size_t bytes_per_block(const Code& code) {
  return sizeof(Liveness::Block) + (code.register_count + code.parameter_count) / 8;
}

}  // namespace

std::optional<uint32_t> start_of_outermost_loop(const Code& code, uint32_t offset) {
  std::optional<uint32_t> start;
  for (const Instruction* each = code.at(offset); each != code.end(); each = each->next()) {
    if (each->opcode == Opcode::kLoop && each->jump_target() <= code.at(offset))
      start = code.offset_of(each->jump_target());
  }
  return start;
}

size_t Liveness::bytes_for(const Code& code) {
  size_t blocks = 1 + 3 * code.handlers.size() + code.switch_offsets.size();
  for (const Instruction* each = code.begin(); each != code.end(); each = each->next())
    blocks += each->info().jumps ? 2 : (each->info().effects & kEndsBlock) != 0;
  return blocks * bytes_per_block(code);
}

size_t Liveness::bytes() const { return blocks_.size() * bytes_per_block(code_); }

// Calls `visit` with what is live after the block's last instruction, and then before each from last to
// first.
template <class Visit>
RegisterSet Liveness::walk_back(const Block& block, Visit visit) const {
  absl::InlinedVector<const Instruction*, 32> instructions;
  for (const Instruction* each = code_.at(block.begin); each != code_.at(block.end); each = each->next())
    instructions.push_back(each);

  RegisterSet live(code_);
  const Instruction& last = *instructions.back();
  if (!(last.info().effects & kEndsBlock) && block.end != code_.size()) live.add_all(at_block(block.end));
  code_.for_each_target(last,
                        [&](const Instruction* target) { live.add_all(at_block(code_.offset_of(target))); });
  visit(live);
  // Handlers begin and end at blocks, so one serves the whole block.
  const Code::Handler* handler = code_.handler_for(block.begin);
  for (auto next = instructions.rbegin(); next != instructions.rend(); ++next) {
    const Instruction& instruction = **next;
    if (instruction.info().outputs > 0) live.remove(instruction.output());
    for_each_input(instruction, [&](Register slot) { live.add(slot); });
    if ((instruction.info().effects & kReadsFrame) && instruction.opcode != Opcode::kSaveFrame) {
      for (int i = 0; i < code_.parameter_count; ++i)
        live.add(static_cast<Register>(kFirstArgumentRegister + i));
    }
    if (handler && (instruction.info().effects & kThrows)) live.add_all(at_block(handler->target));
    visit(live);
  }
  return live;
}

Liveness::Liveness(const Code& code) : code_(code) {
  std::vector<uint32_t> starts = {0, code.size()};
  bool has_loops = false;
  for (const Instruction* each = code.begin(); each != code.end(); each = each->next()) {
    has_loops |= each->opcode == Opcode::kLoop;
    const size_t before = starts.size();
    code.for_each_target(*each, [&](const Instruction* target) { starts.push_back(code.offset_of(target)); });
    if (starts.size() != before || (each->info().effects & kEndsBlock))
      starts.push_back(code.offset_of(each->next()));
  }
  for (const auto [begin, end, target] : code.handlers) starts.insert(starts.end(), {begin, end, target});
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  blocks_.reserve(starts.size() - 1);
  for (size_t i = 0; i + 1 < starts.size(); ++i)
    blocks_.push_back({starts[i], starts[i + 1], RegisterSet(code)});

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

size_t Liveness::block_of(uint32_t offset) const {
  return std::ranges::partition_point(blocks_, [&](const Block& block) { return block.end <= offset; }) -
         blocks_.begin();
}

std::vector<RegisterSet> Liveness::within(const Block& block) const {
  std::vector<RegisterSet> sets;
  walk_back(block, [&](const RegisterSet& live) { sets.push_back(live); });
  std::reverse(sets.begin(), sets.end());
  return sets;
}

RegisterSet Liveness::before(uint32_t offset) const {
  return walk_back({offset, blocks_[block_of(offset)].end, RegisterSet(code_)}, [](const RegisterSet&) {});
}

}  // namespace tercel
