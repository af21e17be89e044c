#pragma once

// Registers, addresses and conditions, as every processor has them.
//
// Generated code uses sixteen general and sixteen floating-point registers, and knows them only by their
// roles. Each processor's folder says which of its own plays each part.

#include <cstdint>

namespace tercel::masm {

// A general register, or its low bytes. Writing four or more clears the rest.
struct Reg {
  constexpr Reg sized(uint32_t bytes) const { return {number, static_cast<uint8_t>(bytes)}; }
  constexpr Reg narrow() const { return sized(4); }
  constexpr Reg wide() const { return sized(8); }
  constexpr bool is(Reg other) const { return number == other.number; }

  uint8_t number;
  uint8_t size = 8;
};

// A register that holds a double.
struct FloatReg {
  constexpr bool operator==(const FloatReg&) const = default;

  uint8_t number;
};

constexpr int kRegCount = 16;

// A call of a C++ function takes these, and gives kResult, or kFloatResult. Doubles go in the first float
// registers.
constexpr Reg kArguments[] = {{7}, {6}, {2}, {1}, {8}, {9}};
constexpr Reg kResult{0};
constexpr Reg kSecondResult = kArguments[2];
constexpr FloatReg kFloatResult{0};

// A call of an Entry takes these, and may change every register but kFramePointer. A DirectEntry takes all
// six.
constexpr Reg kEntryFrame{12};
constexpr Reg kHeapBase{13};
constexpr Reg kEntryArguments[] = {{14}, {15}, kArguments[0], kArguments[1], kArguments[2], kArguments[3]};

// A call of a C++ function keeps these, as it does kEntryFrame, kHeapBase and kFramePointer.
constexpr Reg kKept[] = {{3}, kEntryArguments[0], kEntryArguments[1]};

constexpr Reg kStackPointer{4};
constexpr Reg kFramePointer{5};
// These hold nothing from one bytecode instruction, or one node, to the next.
constexpr Reg kScratch{11};
constexpr Reg kSecondScratch{10};
constexpr FloatReg kFloatScratch{15};
constexpr FloatReg kSecondFloatScratch{14};

// Some operations have fixed registers.
constexpr Reg kShiftCount = kArguments[3];
constexpr Reg kDividend = kResult;
constexpr Reg kRemainder = kArguments[2];

// A place in the code.
struct Label {
  bool is_valid() const { return id != kNone; }

  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t id = kNone;
};

// `size` bytes at `base + (index << scale) + offset`. The scale is at most 3.
struct Address {
  static constexpr uint8_t kNoIndex = UINT8_MAX;
  // In place of a base: the offset is the id of a label.
  static constexpr uint8_t kAtLabel = UINT8_MAX;

  constexpr bool has_index() const { return index != kNoIndex; }
  constexpr Address sized(uint32_t bytes) const {
    return {base, index, scale, static_cast<uint8_t>(bytes), offset};
  }
  constexpr Address shifted(int32_t bytes) const { return {base, index, scale, size, offset + bytes}; }
  constexpr Address indexed(Reg by, uint32_t shift) const {
    return {base, by.number, static_cast<uint8_t>(shift), size, offset};
  }

  uint8_t base = 0;
  uint8_t index = kNoIndex;
  uint8_t scale = 0;
  uint8_t size = 0;  // With 0, that of the other operand.
  int32_t offset = 0;
};

constexpr Address at(Reg base, int64_t offset = 0, uint32_t size = 0) {
  return {base.number, Address::kNoIndex, 0, static_cast<uint8_t>(size), static_cast<int32_t>(offset)};
}
constexpr Address at(Reg base, Reg index, uint32_t scale = 0, int64_t offset = 0, uint32_t size = 0) {
  return at(base, offset, size).indexed(index, scale);
}

constexpr bool fits_int32(int64_t number) { return number == static_cast<int32_t>(number); }

// A register, an address, or a constant. Except in a move to a register, a constant must fit 32 signed bits.
class Operand {
 public:
  enum class Kind : uint8_t { kReg, kFloatReg, kAddress, kConstant };

  constexpr Operand(Reg reg) : kind_(Kind::kReg), reg_(reg) {}
  constexpr Operand(FloatReg reg) : kind_(Kind::kFloatReg), float_reg_(reg) {}
  constexpr Operand(Address address) : kind_(Kind::kAddress), address_(address) {}
  constexpr Operand(int64_t constant) : kind_(Kind::kConstant), constant_(constant) {}

  constexpr Kind kind() const { return kind_; }
  constexpr bool is_reg() const { return kind_ == Kind::kReg; }
  constexpr bool is_float_reg() const { return kind_ == Kind::kFloatReg; }
  constexpr bool is_address() const { return kind_ == Kind::kAddress; }
  constexpr bool is_constant() const { return kind_ == Kind::kConstant; }
  constexpr Reg reg() const { return reg_; }
  constexpr FloatReg float_reg() const { return float_reg_; }
  constexpr Address address() const { return address_; }
  constexpr int64_t constant() const { return constant_; }

 private:
  Kind kind_;
  union {
    Reg reg_;
    FloatReg float_reg_;
    Address address_;
    int64_t constant_;
  };
};

// How the left operand of the last comparison stands to the right. "Below" and "above" are unsigned.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kBelow,
  kBelowEqual,
  kAbove,
  kAboveEqual,
};

constexpr Condition negate(Condition condition) {
  using enum Condition;
  switch (condition) {
    case kEqual: return kNotEqual;
    case kNotEqual: return kEqual;
    case kLess: return kGreaterEqual;
    case kLessEqual: return kGreater;
    case kGreater: return kLessEqual;
    case kGreaterEqual: return kLess;
    case kBelow: return kAboveEqual;
    case kBelowEqual: return kAbove;
    case kAbove: return kBelowEqual;
    case kAboveEqual: return kBelow;
  }
  __builtin_unreachable();
}

// The same test, with its operands exchanged.
constexpr Condition mirror(Condition condition) {
  using enum Condition;
  switch (condition) {
    case kLess: return kGreater;
    case kLessEqual: return kGreaterEqual;
    case kGreater: return kLess;
    case kGreaterEqual: return kLessEqual;
    case kBelow: return kAbove;
    case kBelowEqual: return kAboveEqual;
    case kAbove: return kBelow;
    case kAboveEqual: return kBelowEqual;
    default: return condition;
  }
}

constexpr Condition negate_unless(bool sense, Condition condition) {
  return sense ? condition : negate(condition);
}

}  // namespace tercel::masm
