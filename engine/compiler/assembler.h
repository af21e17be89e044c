#pragma once

// Writes the instructions of one Code. It drops unreachable instructions, and follows what holds on every
// path to the present point: which registers have been written, and a few facts of the compiler's choosing.
// Only Loop jumps backwards and nothing that is known is ever lost, so one pass is exact.

#include <bitset>
#include <initializer_list>

#include "engine/base/check.h"
#include "engine/bytecode/code.h"
#include "engine/compiler/names.h"

namespace tercel::compile {

// Registers past this many are simply initialized, and variables past this many checked at each use.
constexpr int kFollowedRegisters = 192;
constexpr int kFollowedFacts = 64;
using Knowledge = std::bitset<kFollowedRegisters + kFollowedFacts>;

// The target of forward jumps.
class Label {
 public:
  bool is_targeted() const { return is_targeted_; }
  uint32_t offset() const { return offset_; }

 private:
  friend class Assembler;
  static constexpr int32_t kNoJump = -1;

  Knowledge known_;
  // Until the label is bound, each jump to it holds the offset of the one before.
  int32_t last_jump_ = kNoJump;
  uint32_t offset_ = 0;
  bool is_targeted_ = false;
};

// A range of source text; empty if unknown.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
};

class Assembler {
 public:
  struct LoopHeader {
    uint32_t offset;
    uint32_t instruction_count;
  };
  // The instructions that one handler covers.
  struct TryRange {
    uint32_t begin;
    uint32_t end;
    Knowledge known;
  };

  explicit Assembler(Code& code) : code_(code) {}

  // Gives the zeroed payload, which is good until the next instruction.
  template <class Op, class... Registers>
  Op::Payload& emit(Registers... registers) {
    static_assert(sizeof...(Registers) == Op::kOutputs + Op::kInputs && sizeof(Op) <= sizeof(discarded_));
    return static_cast<Op*>(emit(Op::kOpcode, {static_cast<Register>(registers)...}))->payload;
  }
  Instruction* emit(Opcode opcode, std::initializer_list<Register> registers);

  template <class Op, class... Registers>
  Op::Payload& branch(bool sense, Label& target, Registers... registers) {
    static_assert(sizeof...(Registers) == Op::kInputs && Op::kBranches);
    return static_cast<Op*>(branch(Op::kOpcode, sense, target, {static_cast<Register>(registers)...}))
        ->payload;
  }
  Instruction* branch(Opcode opcode, bool sense, Label& target, std::initializer_list<Register> registers);
  void jump(Label& target);
  void bind(Label& label);
  bool is_reachable() const { return is_reachable_; }

  void move(Register to, Register from);
  void load(Register to, Literal constant);
  // Makes a register undefined for the rest of the function, at no cost if it is written before each read.
  void start_undefined(Register target);

  LoopHeader begin_loop();
  void end_loop(LoopHeader header);

  TryRange begin_try();
  void end_try(TryRange& range);
  // Starts the handler. The code before it must not fall through.
  void begin_handler(const TryRange& range, Register exception);

  // Emits a Switch, whose labels are bound later and then passed to finish_switch with what this returns.
  uint32_t begin_switch(Register subject, int32_t lowest, std::span<Label* const> targets);
  void finish_switch(uint32_t offset, std::span<Label* const> targets);

  bool knows(int fact) const { return known_[kFollowedRegisters + fact]; }
  void learn(int fact) { known_[kFollowedRegisters + fact] = true; }

  // The place in the source of the instructions that follow.
  void set_position(uint32_t source, Span culprit = {}) {
    position_ = {0, source, culprit.begin, culprit.end};
  }

  uint32_t add_function(const Code::InnerFunction& function) {
    code_.functions.push_back(function);
    return code_.functions.size() - 1;
  }

  void finish();

 private:
  static constexpr uint32_t kNoOffset = UINT32_MAX;

  uint32_t size() const { return code_.size(); }
  Instruction* at(uint32_t offset) {
    return reinterpret_cast<Instruction*>(&code_.words[offset / sizeof(uint32_t)]);
  }
  // The present offset, for a caller that will rely on it.
  uint32_t pin() { return pinned_ = size(); }
  void reach(Label& label);
  void link(Instruction* jump, Label& target);
  void record_position();
  void prepend_initializations();

  Code& code_;
  Code::Position position_{};
  Knowledge known_;
  Knowledge ever_written_;
  Knowledge read_unwritten_;
  uint32_t pinned_ = 0;
  uint32_t last_loop_header_ = kNoOffset;
  bool is_reachable_ = true;
  uint32_t discarded_[16] = {};
};

}  // namespace tercel::compile
