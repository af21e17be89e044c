#pragma once

// Instructions. Everything here is derived from opcodes.def.

#include <type_traits>

#include "engine/bytecode/payloads.h"

namespace tercel {

// What an opcode may do besides computing its output.
using Effects = uint16_t;
constexpr Effects kPure = 0;
constexpr Effects kReads = 1;      // Reads state that can change.
constexpr Effects kWrites = 2;     // Changes state outside the frame.
constexpr Effects kAllocates = 4;  // Makes something with an identity.
constexpr Effects kThrows = 8;
constexpr Effects kRunsCode = 16;    // May reach a getter, a trap or any other function.
constexpr Effects kReadsFrame = 32;  // Reads its frame, as Runtime::top_frame, beyond its operands.
constexpr Effects kEndsBlock = 64;   // Never falls through.
constexpr Effects kTierOnly = 128;   // Has no op_ function.
constexpr Effects kConverts = kThrows | kRunsCode;  // Pure on primitives.
constexpr Effects kAnything = kReads | kWrites | kAllocates | kThrows | kRunsCode;

enum class Opcode : uint8_t {
#define OPCODE(Name, outputs, inputs, Payload, effects) k##Name,
#include "engine/bytecode/opcodes.def"
};

// Bits of Instruction::types_seen, for arithmetic, comparisons and elements. Int32 operands and results
// record nothing.
constexpr uint8_t kSawDouble = 1;
constexpr uint8_t kSawOverflow = 2;  // Int32 operands gave another result.
constexpr uint8_t kSawString = 4;
constexpr uint8_t kSawBigInt = 8;
constexpr uint8_t kSawBoolean = 16;
constexpr uint8_t kSawNullish = 32;
constexpr uint8_t kSawObject = 64;
constexpr uint8_t kSawSymbol = 128;
// Arithmetic on BigInts notes kSawOverflow for an operand or a result that is no unsigned word, and this as
// well for one of more than kShortBigIntLimbs.
constexpr uint8_t kSawLongBigInt = kSawSymbol;
constexpr uint32_t kShortBigIntLimbs = 4;
// A test of truth notes int32s too.
constexpr uint8_t kSawInteger = kSawOverflow;
// A read of a property or an element notes this when read_plain_data could not have answered it.
constexpr uint8_t kSawMoreThanData = kSawObject;

// With the realm and the instruction, this many fill the registers of a native call. An opcode with a range
// has at most three, and its op_ function receives a pointer to the range after them.
constexpr int kMaxInputs = 4;

struct OpcodeInfo {
  const char* name;
  Effects effects;
  uint8_t outputs;
  uint8_t inputs;
  uint8_t size;
  uint8_t payload_offset;
  bool jumps;
  bool branches;
  bool has_range;
};

struct Instruction {
  Opcode opcode;
  uint8_t types_seen;  // Feedback, so it is zero until the code is linked.

  inline const OpcodeInfo& info() const;
  Register output() const { return registers()[0]; }
  Register input(int index) const { return registers()[info().outputs + index]; }
  template <class Payload>
  Payload& payload_as() const {
    return *reinterpret_cast<Payload*>(shifted(info().payload_offset));
  }
  Instruction* shifted(ptrdiff_t bytes) const {
    return reinterpret_cast<Instruction*>(reinterpret_cast<uintptr_t>(this) + bytes);
  }
  Instruction* next() const { return shifted(info().size); }
  Instruction* jump_target() const { return shifted(payload_as<JumpPayload>().offset); }

 private:
  const Register* registers() const { return reinterpret_cast<const Register*>(this + 1); }
};

template <Opcode Code, int Outputs, int Inputs, class PayloadType, Effects OpcodeEffects>
struct alignas(4) InstructionOf : Instruction {
  using Payload = PayloadType;
  static constexpr Opcode kOpcode = Code;
  static constexpr int kOutputs = Outputs;
  static constexpr int kInputs = Inputs;
  static constexpr Effects kEffects = OpcodeEffects;
  static constexpr bool kBranches = std::is_base_of_v<BranchPayload, Payload>;
  static constexpr bool kHasRange = std::is_base_of_v<RangePayload, Payload>;
  static_assert(Inputs + kHasRange <= kMaxInputs && Outputs <= 1 && alignof(Payload) <= 4);
  static_assert(!(kBranches && Outputs));

  Register operands[Outputs + Inputs > 0 ? Outputs + Inputs : 1];
  [[no_unique_address]] Payload payload;
};

// The type of each instruction, as the compiler writes it.
namespace unlinked {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  using Name = InstructionOf<Opcode::k##Name, outputs, inputs, Payload, effects>;
#include "engine/bytecode/opcodes.def"
}  // namespace unlinked

inline constexpr OpcodeInfo kOpcodeInfo[] = {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  {#Name,                                               \
   effects,                                             \
   outputs,                                             \
   inputs,                                              \
   sizeof(unlinked::Name),                              \
   offsetof(unlinked::Name, payload),                   \
   std::is_base_of_v<JumpPayload, Payload>,             \
   unlinked::Name::kBranches,                           \
   unlinked::Name::kHasRange},
#include "engine/bytecode/opcodes.def"
};

inline const OpcodeInfo& Instruction::info() const { return kOpcodeInfo[static_cast<size_t>(opcode)]; }

// Calls `visit(register)` for each register that an instruction reads.
template <class Visit>
void for_each_input(const Instruction& instruction, Visit visit) {
  for (int i = 0; i < instruction.info().inputs; ++i) visit(instruction.input(i));
  if (!instruction.info().has_range) return;
  const auto& range = instruction.payload_as<RangePayload>();
  int unset = -1;
  if (instruction.opcode == Opcode::kConstruct) unset = kReceiverRegister - kNewTargetRegister;
  if (instruction.opcode == Opcode::kCall && instruction.payload_as<CallRange>().no_receiver)
    unset = kReceiverRegister - kCalleeRegister;
  for (int i = 0; i < range.count; ++i) {
    if (i != unset) visit(static_cast<Register>(range.first + i));
  }
}

}  // namespace tercel
