#pragma once

// The basic blocks of a function, and which registers are live in them. All of it comes from the opcode
// table.

#include <absl/container/inlined_vector.h>

#include "engine/bytecode/function_code.h"
#include "engine/bytecode/instruction.h"

namespace tercel {

// Calls `visit(register)` for each register that an instruction reads.
template <class Visit>
void for_each_input(const Instruction& instruction, Visit visit) {
  for (int i = 0; i < instruction.info().inputs; ++i) visit(instruction.input(i));
  if (!instruction.info().has_range) return;
  const auto& range = instruction.payload_as<RangePayload>();
  int unset = -1;
  if (instruction.opcode == Opcode::kConstruct) unset = kReceiverRegister - kNewTargetRegister;
  if (instruction.opcode == Opcode::kCall && instruction.payload_as<CallPayload>().no_receiver)
    unset = kReceiverRegister - kCalleeRegister;
  for (int i = 0; i < range.count; ++i) {
    if (i != unset) visit(static_cast<Register>(range.first + i));
  }
}

// Calls `visit(instruction)` for each place that an instruction can jump to, handlers apart.
template <class Visit>
void for_each_target(const Bytecode& bytecode, const Instruction& instruction, Visit visit) {
  if (instruction.info().jumps) visit(instruction.jump_target());
  if (instruction.opcode != Opcode::kSwitch) return;
  const auto& table = instruction.payload_as<SwitchPayload>();
  for (uint32_t i = 0; i < table.count; ++i)
    visit(instruction.shifted(bytecode.switch_offsets[table.first_target + i]));
}

// The first instruction of the outermost loop around this one, or null.
const Instruction* start_of_outermost_loop(const Bytecode& bytecode, const Instruction* instruction);

// A set of a frame's slots: its registers, header and parameters.
class RegisterSet {
 public:
  explicit RegisterSet(const FunctionCode& code)
      : bias_(code.bytecode->register_count),
        words_((bias_ + kFirstArgumentRegister + code.parameter_count + 63) / 64) {}

  bool contains(Register slot) const { return words_[(slot + bias_) / 64] >> ((slot + bias_) % 64) & 1; }
  void add(Register slot) { words_[(slot + bias_) / 64] |= uint64_t{1} << ((slot + bias_) % 64); }
  void remove(Register slot) { words_[(slot + bias_) / 64] &= ~(uint64_t{1} << ((slot + bias_) % 64)); }
  void add_all(const RegisterSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  size_t count() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += __builtin_popcountll(word);
    return count;
  }
  // In rising order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t bits = words_[i]; bits != 0; bits &= bits - 1)
        visit(static_cast<Register>(i * 64 + __builtin_ctzll(bits) - bias_));
    }
  }
  bool operator==(const RegisterSet&) const = default;

 private:
  uint32_t bias_;
  absl::InlinedVector<uint64_t, 2> words_;
};

class Liveness {
 public:
  struct Block {
    const Instruction* begin;
    const Instruction* end;
    RegisterSet live;  // On entry.
  };

  // It is charged to the memory limit.
  explicit Liveness(const FunctionCode& code);
  Liveness(const Liveness&) = delete;
  Liveness& operator=(const Liveness&) = delete;
  ~Liveness();

  // Its memory is the product of a function's blocks and registers, so whoever can do without it asks first.
  static size_t bytes_for(const FunctionCode& code);
  static bool is_affordable(const FunctionCode& code) {
    return code.frame_size + code.parameter_count <= kFewRegisters || code.has_liveness() ||
           has_room_for(bytes_for(code));
  }

  // In the order of the bytecode.
  const std::vector<Block>& blocks() const { return blocks_; }
  size_t block_of(const Instruction* instruction) const;
  // For the first instruction of a block.
  const RegisterSet& at_block(const Instruction* first) const { return blocks_[block_of(first)].live; }
  // What is live before each instruction of a block, and then after its last.
  std::vector<RegisterSet> within(const Block& block) const;
  // What is live before any instruction.
  RegisterSet before(const Instruction* instruction) const;

 private:
  // Up to this many, it takes about as much memory as the bytecode.
  static constexpr int kFewRegisters = 256;

  static bool has_room_for(size_t bytes);
  template <class Visit>
  RegisterSet walk_back(const Block& block, Visit visit) const;

  const FunctionCode& code_;
  std::vector<Block> blocks_;
  size_t charged_bytes_ = 0;
};

}  // namespace tercel
