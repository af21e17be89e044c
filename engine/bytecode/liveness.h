#pragma once

// The basic blocks of a function, and which registers are live in them. All of it comes from the opcode
// table. Places are offsets, so it serves every linked copy of the code.

#include <absl/container/inlined_vector.h>

#include <optional>

#include "engine/bytecode/code.h"

namespace tercel {

// Where the outermost loop around this instruction starts, if it is in one.
std::optional<uint32_t> start_of_outermost_loop(const Code& code, uint32_t offset);

// A set of a frame's slots: its registers, header and parameters.
class RegisterSet {
 public:
  explicit RegisterSet(const Code& code)
      : bias_(code.register_count),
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
    uint32_t begin;
    uint32_t end;
    RegisterSet live;  // On entry.
  };

  explicit Liveness(const Code& code);

  // Its memory is the product of a function's blocks and registers. This is a bound on that.
  static size_t bytes_for(const Code& code);
  size_t bytes() const;

  // In the order of the bytecode.
  const std::vector<Block>& blocks() const { return blocks_; }
  size_t block_of(uint32_t offset) const;
  // For the first instruction of a block.
  const RegisterSet& at_block(uint32_t offset) const { return blocks_[block_of(offset)].live; }
  // What is live before each instruction of a block, and then after its last.
  std::vector<RegisterSet> within(const Block& block) const;
  // What is live before any instruction.
  RegisterSet before(uint32_t offset) const;

 private:
  template <class Visit>
  RegisterSet walk_back(const Block& block, Visit visit) const;

  const Code& code_;
  std::vector<Block> blocks_;
};

}  // namespace tercel
