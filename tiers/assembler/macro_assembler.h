#pragma once

// The one way down to machine code. The template tier, the quick back end, the regexp compiler and the thunks
// all emit through this class, and each processor's folder implements it.
//
// An operation takes its width from its first operand. Two operands are never both addresses. A comparison
// leaves its outcome in the processor's flags, which jumps, moves and load_address keep, and all else may
// change. An address of one or two bytes compares only as unsigned.
//
//     masm.compare(tag, kInt32Tag);
//     masm.jump_if(Condition::kAbove, not_a_number);
//     masm.jump_if(Condition::kBelow, is_a_double);
//
// Operations that are marked "optional" may be used only if has_optional_operations().

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tiers/assembler/code_memory.h"
#include "tiers/assembler/operands.h"

namespace tercel::masm {

// Whether this processor can run the code at all.
bool is_host_supported();
bool has_optional_operations();
// Whether MacroAssembler::wrap_to_int32 may be used.
bool has_wrapping_conversion();

enum class Operation : uint8_t { kAdd, kSubtract, kMultiply, kDivide, kAnd, kOr, kXor };
enum class Shift : uint8_t { kLeft, kRight, kRightUnsigned };
enum class Rounding : uint8_t { kDown, kUp, kToZero };
// A near label lies a few instructions on, in the same section.
enum class Reach : uint8_t { kAny, kNear };

class MacroAssembler {
 public:
  // While one exists, code goes after the end of all that is around it. They may nest two deep.
  class OutOfLine {
   public:
    OutOfLine(MacroAssembler& masm, Label entry) : masm_(masm) {
      masm.change_section(1);
      masm.bind(entry);
    }
    OutOfLine(const OutOfLine&) = delete;
    OutOfLine& operator=(const OutOfLine&) = delete;
    ~OutOfLine() { masm_.change_section(-1); }

   private:
    MacroAssembler& masm_;
  };

  explicit MacroAssembler(bool keeps_listing = false);
  MacroAssembler(const MacroAssembler&) = delete;
  MacroAssembler& operator=(const MacroAssembler&) = delete;
  ~MacroAssembler();

  // ---- The code

  Label new_label();
  void bind(Label label);
  void align_loop();
  // Eight constant bytes, which lie after the code.
  Address pooled(uint64_t bits);
  // Other constant bytes, aligned to 16.
  Address pooled(std::span<const uint8_t> bytes);
  void embed(std::span<const uint8_t> code);
  // Gives a label these bytes, aligned to 16, after the code.
  void define_data(Label label, std::vector<uint8_t> bytes);
  bool keeps_listing() const { return keeps_listing_; }
  void comment(const std::string& text);

  // Each of these two ends the code. The first is empty if the system refuses executable memory, or if the
  // code is longer than a jump can reach.
  CodeMemory finish();
  std::vector<uint8_t> finish_as_bytes();
  // These two are for afterwards.
  uint32_t offset_of(Label label) const;
  std::string listing() const;

  // ---- Moves

  // A narrower address is read as unsigned, and gets the low bytes of a register. Between a general and a
  // float register, the bits stay as they are.
  void move(Operand to, Operand from);
  void load_signed(Reg to, Operand from);
  void load_address(Reg to, Address address);
  void load_address(Reg to, Label label);
  // Stores how far `label` lies from `origin`, in four bytes.
  void store_distance(Address to, Label label, Label origin);
  // It may change the flags.
  void clear(Reg reg);

  // ---- Integers

  // `to = to op from`. It wraps, and does not divide.
  void compute(Operation operation, Operand to, Operand from);
  void add(Operand to, Operand from) { compute(Operation::kAdd, to, from); }
  void subtract(Operand to, Operand from) { compute(Operation::kSubtract, to, from); }
  void bit_and(Operand to, Operand from) { compute(Operation::kAnd, to, from); }
  void bit_or(Operand to, Operand from) { compute(Operation::kOr, to, from); }
  // `to = left op right`, where `to` is no part of `right` unless it is also `left`.
  void compute(Operation operation, Reg to, Reg left, Operand right);
  // The same for a signed addition, subtraction or multiplication. On overflow it jumps, and `to` is lost.
  void compute_checked(Operation operation, Reg to, Reg left, Operand right, Label overflow);
  void count_down(Address counter, int32_t amount, Label if_negative);
  void negate(Reg reg);
  void bit_not(Reg reg);
  void swap_bytes(Reg reg);
  void leading_zeros(Reg to, Reg from);  // Optional.
  void shift(Shift kind, Reg reg, int count);
  // By kShiftCount, modulo the width.
  void shift(Shift kind, Reg reg);
  void shift(Shift kind, Reg to, Reg value, Reg count);  // Optional.
  void rotate_right(Reg to, Reg value, int count);       // Optional.
  // Gives the low half of `to` the high half of `from`. The rest of `to` is lost. Optional.
  void load_high_half(Reg to, Reg from);
  // Divides kDividend, which is lost, and gives kRemainder. The divisor is neither of them, and the quotient
  // exists.
  void remainder(Reg divisor, bool is_signed);

  // ---- Conditions and jumps

  void compare(Operand left, Operand right);
  // Compares the bits that the two have in common with zero, for kEqual and kNotEqual.
  void test_bits(Operand left, Operand right);
  void jump_if(Condition condition, Label target, Reach reach = Reach::kAny);
  void jump_if(Operand left, Condition condition, Operand right, Label target, Reach reach = Reach::kAny) {
    compare(left, right);
    jump_if(condition, target, reach);
  }
  void jump_if_any(Operand left, Operand bits, Label target, Reach reach = Reach::kAny) {
    test_bits(left, bits);
    jump_if(Condition::kNotEqual, target, reach);
  }
  void jump_if_none(Operand left, Operand bits, Label target, Reach reach = Reach::kAny) {
    test_bits(left, bits);
    jump_if(Condition::kEqual, target, reach);
  }
  void move_if(Condition condition, Reg to, Operand from);
  // Gives 1 or 0.
  void load_condition(Reg to, Condition condition);
  void jump(Label target);
  void jump(Operand target);
  // The index is below the number of targets. It uses both scratch registers.
  void jump_through_table(Reg index, std::vector<Label> targets);

  // ---- Doubles

  // `to = left op right`. Optional unless `to` is `left`.
  void compute(Operation operation, FloatReg to, FloatReg left, Operand right);
  void square_root(FloatReg to, FloatReg from);               // Likewise.
  void negate(FloatReg to, FloatReg from);                    // Optional.
  void absolute(FloatReg to, FloatReg from);                  // Optional.
  void round(Rounding rounding, FloatReg to, FloatReg from);  // Optional.
  void round_to_float(FloatReg to, FloatReg from);            // Optional.
  // These two are for four-byte floats in memory. The second uses kFloatScratch.
  void load_float(FloatReg to, Address from);
  void store_float(Address to, FloatReg from);
  // From a signed integer.
  void convert_to_double(FloatReg to, Operand from);
  // Toward zero. If that does not fit `to`, it gives some other integer.
  void truncate(Reg to, FloatReg from);
  // The same to 64 bits, but it jumps for a NaN and for a magnitude of 2^63 or more.
  void truncate_or_jump(Reg to, FloatReg from, Label otherwise);
  // JavaScript's ToInt32, of any double.
  void wrap_to_int32(Reg to, FloatReg from);
  // `relation` is kLess or kLessEqual. The result holds if that does, and so not for a NaN.
  Condition compare_doubles(FloatReg left, Condition relation, FloatReg right);
  // Jumps if `sense` says whether they are equal. A NaN equals nothing.
  void jump_if_doubles_equal(bool sense, FloatReg left, Operand right, Label target);

  // ---- Calls and native frames

  // Only code that has entered a frame may call. This one is for a routine in the same code.
  void call(Label target);
  void call_entry(Operand entry);
  // These two call a C++ function. The second, and the jump, use kResult.
  void call(Operand function);
  void call(const void* function);
  void jump(const void* function);
  void return_to_caller();
  // Saves kFramePointer, and aligns the stack for calls. Code that has entered a frame leaves it before it
  // returns.
  void enter_frame();
  void leave_frame();
  // The same, but kFramePointer then points just above room for spills, whose size may be given later.
  void enter_frame_with_spills();
  void set_spill_size(uint32_t bytes);
  void leave_frame_with_spills();
  // Two at a time, so that the stack stays aligned.
  void push(Reg first, Reg second);
  void pop(Reg first, Reg second);

 private:
  friend class Vectors;
  struct Buffer;
  struct Target;

  void change_section(int step);

  std::unique_ptr<Target> target_;
  Buffer& buffer_;  // The part of that which all processors have.
  bool keeps_listing_;
};

}  // namespace tercel::masm
