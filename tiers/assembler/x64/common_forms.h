#pragma once

// Moves, sums and comparisons of 32 or 64 bits are three quarters of all template code. asmjit's general
// encoder would take a third of that compiler's time, so these few forms are written straight into its
// buffer. A listing takes the general way, and a test checks that the bytes are the same.

#include <cstring>

#include "tiers/assembler/x64/target.h"

namespace tercel::masm {

// Each function gives false, having written nothing, for a form that it leaves to asmjit.
class CommonForms {
 public:
  // The instructions that share one pattern of opcodes, by their number in it.
  enum class Arithmetic : uint8_t { kAdd = 0, kOr = 1, kAnd = 4, kSubtract = 5, kXor = 6, kCompare = 7 };

  explicit CommonForms(x86::Assembler& assembler) : a_(assembler), next_(assembler.bufferPtr()) {}

  [[gnu::always_inline]] bool move(Operand to, Operand from) {
    if (!from.is_constant()) return between(0x89, to, from);
    if (!to.is_reg() || to.reg().size != 4 || !has_room()) return false;
    if (to.reg().number >= 8) put<uint8_t>(kRex | 1);
    put<uint8_t>(0xB8 | (to.reg().number & 7));
    put<uint32_t>(from.constant());
    return finish();
  }

  [[gnu::always_inline]] bool load_address(Reg to, Address from) {
    return start(0x8D, to.size, to.number, from) && finish();
  }

  [[gnu::always_inline]] bool compute(Arithmetic kind, Operand to, Operand from) {
    const auto number = static_cast<uint8_t>(kind);
    if (!from.is_constant()) return between(number << 3 | 1, to, from);
    const bool is_short = fits_byte(from.constant());
    // asmjit has shorter forms for these.
    if (to.is_reg() && (kind == Arithmetic::kAnd || (!is_short && to.reg().is(kResult)))) return false;
    if (!fits_int32(from.constant()) || !start(is_short ? 0x83 : 0x81, size_of(to), number, to)) return false;
    is_short ? put<int8_t>(from.constant()) : put<int32_t>(from.constant());
    return finish();
  }

 private:
  static constexpr uint8_t kRex = 0x40;
  static constexpr size_t kLongestInstruction = 16;
  // In place of a register's number: a further byte gives the base and the index; and in that byte, no index.
  static constexpr uint8_t kEscape = 4;
  // With this base, there is no form without an offset.
  static constexpr uint8_t kNeedsOffset = 5;

  static bool fits_byte(int64_t number) { return number == static_cast<int8_t>(number); }
  static uint32_t size_of(Operand operand) {
    return operand.is_reg() ? operand.reg().size : operand.is_address() ? operand.address().size : 0;
  }

  bool has_room() const { return a_.remainingSpace() >= kLongestInstruction && !a_.code()->logger(); }

  template <class T>
  void put(int64_t number) {
    const auto bits = static_cast<T>(number);
    std::memcpy(next_, &bits, sizeof bits);
    next_ += sizeof bits;
  }

  // `opcode` is for a register as the source; the one for a register as the destination is two more.
  [[gnu::always_inline]] bool between(uint8_t opcode, Operand to, Operand from) {
    const bool loads = from.is_address();
    const Operand reg = loads ? to : from;
    const Operand other = loads ? from : to;
    if (!reg.is_reg() || other.is_float_reg() || (size_of(other) != 0 && size_of(other) != reg.reg().size))
      return false;
    return start(opcode + (loads ? 2 : 0), reg.reg().size, reg.reg().number, other) && finish();
  }

  // Writes all but a constant. `field` is a register's number, or more of the opcode.
  [[gnu::always_inline]] bool start(uint8_t opcode, uint32_t size, uint8_t field, Operand other) {
    const Address address = other.is_reg() ? at(other.reg()) : other.address();
    if (size < 4 || address.base == Address::kAtLabel || !has_room()) return false;
    const uint8_t index = address.has_index() ? address.index : kEscape;
    const int prefix = (size == 8) << 3 | field >> 3 << 2 | index >> 3 << 1 | address.base >> 3;
    if (prefix != 0) put<uint8_t>(kRex | prefix);
    put<uint8_t>(opcode);

    const int base = address.base & 7;
    const int mode = other.is_reg()                                ? 3
                     : address.offset == 0 && base != kNeedsOffset ? 0
                     : fits_byte(address.offset)                   ? 1
                                                                   : 2;
    const bool escapes = mode != 3 && (address.has_index() || base == kEscape);
    put<uint8_t>(mode << 6 | (field & 7) << 3 | (escapes ? kEscape : base));
    if (escapes) put<uint8_t>(address.scale << 6 | (index & 7) << 3 | base);
    if (mode == 1) put<int8_t>(address.offset);
    if (mode == 2) put<int32_t>(address.offset);
    return true;
  }

  // As asmjit's own CodeWriter does.
  bool finish() {
    a_._bufferPtr = next_;
    a_.currentSection()->buffer()._size = a_.offset();
    return true;
  }

  x86::Assembler& a_;
  uint8_t* next_;
};

}  // namespace tercel::masm
