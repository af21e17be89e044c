#pragma once

// Chooses registers while the code is emitted, in one pass. A value stays in its register until another needs
// it more, and is written to its slot only then. The first path to reach a block decides where the block
// finds its values, and the other paths move theirs to match. Narrow values are always held zero-extended.

#include <asmjit/x86.h>

#include <array>

#include "tiers/optimizing/quick/schedule.h"

namespace tercel::quick {

using namespace asmjit::x86::regs;
using asmjit::x86::Gp;
using asmjit::x86::Mem;
using asmjit::x86::ptr;
using asmjit::x86::Xmm;

// The first two arguments of an Entry stay where they arrive. r10, r11, xmm14 and xmm15 are scratch.
constexpr auto kFrame = r12;
constexpr auto kBase = r13;
// Where the native frame keeps kFrame across calls. The slots lie below.
constexpr int32_t kSavedFrameOffset = -8;

// The general registers by their encodings, and then the vector registers.
using Reg = uint8_t;
constexpr Reg kFirstVector = 16;
constexpr Reg kRegCount = 32;
using RegSet = uint32_t;
constexpr RegSet set_of(Reg reg) { return RegSet{1} << reg; }
constexpr RegSet kGeneralRegs = 0b1100'0011'1100'1111;
constexpr RegSet kVectorRegs = 0x3FFF'0000;
constexpr RegSet kKeptByHelpers = 0b1100'0000'0000'1000;

// Where 64 bits are, or how to make them.
struct Spot {
  enum class Kind : uint8_t { kRegister, kSlot, kInFrame, kConstant, kFrameAddress };

  static Spot in(Reg reg) { return {Kind::kRegister, reg}; }
  static Spot in(const Gp& reg) { return in(reg.id()); }
  static Spot in(const Xmm& reg) { return in(kFirstVector + reg.id()); }
  bool is_general() const { return kind == Kind::kRegister && bits < kFirstVector; }
  bool is_vector() const { return kind == Kind::kRegister && bits >= kFirstVector; }
  bool is_memory() const { return kind == Kind::kSlot || kind == Kind::kInFrame; }
  bool is_constant() const { return kind == Kind::kConstant; }
  Gp general() const { return asmjit::x86::gpq(bits); }
  Xmm vector() const { return asmjit::x86::xmm(bits - kFirstVector); }
  Mem memory(uint32_t size = 8) const {
    return ptr(kind == Kind::kSlot ? rbp : kFrame, static_cast<int32_t>(bits), size);
  }
  bool operator==(const Spot&) const = default;

  Kind kind;
  int64_t bits;  // A Reg, an offset, or the constant.
};

struct Move {
  Spot to;
  Spot from;
};
using Moves = absl::InlinedVector<Move, 8>;

class Allocator {
 public:
  // Every live value is in a register, or saved, or both.
  struct State {
    std::array<ValueId, kRegCount> held;
    ValueSet saved;
  };

  Allocator(asmjit::x86::Assembler& assembler, const Schedule& schedule);

  // Blocks and edges.

  void begin_block(const Block* block);
  // Lets a block whose only predecessor is this one start from the present state.
  void pass_to(const Block* block) { entries_[block->id] = state_; }
  // What a jump from the present block has to move.
  Moves moves_to(const Block* target);

  // Nodes. Registers that these give stay reserved until end_node.

  void begin_node(const Node& node, uint32_t position);
  void end_node();
  // Changes nothing.
  Spot locate(const Node* node);
  Gp use(const Node* node) { return Spot::in(load(node)).general(); }
  Xmm use_vector(const Node* node) { return Spot::in(load(node)).vector(); }
  // Loads a value that is needed again, if that displaces no other.
  void warm(const Node* node);
  // A register for the result that holds none of the inputs.
  Spot define_apart();
  // One that may hold an input which is needed no longer, preferably `input`. Locate or use all inputs first.
  Spot define(const Node* input = nullptr);
  void define_in(Reg reg);
  // The result is already in the frame, where nothing overwrites it.
  void define_in_frame(int32_t offset);
  bool dies_here(const Node* node) const;
  // Empties registers that the node's code overwrites. What they hold is still there to be read.
  void clobber(RegSet regs);

  // These use r10 and r11, and leave the flags alone.
  void move(Spot to, Spot from);
  void move_all(Moves moves);

  uint32_t frame_size() const { return (slots_.size() / 2 + 1) * 16; }
  RegSet ever_used() const { return ever_used_; }

 private:
  static constexpr Reg kNoReg = UINT8_MAX;

  void adopt(const State& state, const Block* block);
  bool is_phi_of(ValueId value, const Block* block) const;
  State choose_entry(const Block* target, size_t predecessor);
  void plan_loop(const ir::Loop& loop, State& entry);
  RegSet class_of(ValueId value) const;
  Spot home_of(ValueId value);
  Reg load(const Node* node);
  Reg take(RegSet regs, ValueId for_value);
  void hold(Reg reg, ValueId value);
  void save(ValueId value);
  void release(ValueId value);
  void release_inputs();

  asmjit::x86::Assembler& a_;
  const Schedule& schedule_;
  State state_;
  std::vector<Reg> reg_of_;
  RegSet occupied_ = 0;
  RegSet reserved_ = 0;
  RegSet ever_used_ = 0;
  const Block* block_ = nullptr;
  const Node* node_ = nullptr;
  uint32_t position_ = 0;
  std::vector<std::optional<State>> entries_;
  std::vector<std::optional<Spot>> homes_;
  std::vector<Reg> phi_regs_;
  std::vector<std::vector<ValueId>> slots_;  // The values that share each.
};

}  // namespace tercel::quick
