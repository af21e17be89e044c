#pragma once

// The state of a MacroAssembler on x86-64, and its operands in asmjit's terms.

#include <absl/container/flat_hash_map.h>
#include <asmjit/x86.h>

#include "engine/base/check.h"
#include "tiers/assembler/macro_assembler.h"

namespace tercel::masm {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

// The number of each role is the encoding of its register.
static_assert(kResult.number == x86::Gp::kIdAx && kShiftCount.number == x86::Gp::kIdCx &&
              kRemainder.number == x86::Gp::kIdDx && kStackPointer.number == x86::Gp::kIdSp &&
              kFramePointer.number == x86::Gp::kIdBp && kArguments[0].number == x86::Gp::kIdDi &&
              kArguments[1].number == x86::Gp::kIdSi);

struct MacroAssembler::Target final : asmjit::ErrorHandler {
  void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
    check_failed(message, __FILE__, __LINE__);
  }
  void emit(uint32_t id, const asmjit::Operand_& first, const asmjit::Operand_& second = kNone,
            const asmjit::Operand_& third = kNone) {
    const asmjit::Operand_ rest[] = {kNone, kNone, kNone};
    a.x86::Assembler::_emit(id, first, second, third, rest);
  }
  // Adds the tables and the pool, and resolves all jumps.
  void end_code();

  static constexpr asmjit::Operand kNone{};
  asmjit::StringLogger logger;
  asmjit::CodeHolder holder;
  x86::Assembler a;
  asmjit::Section* sections[3] = {};
  int depth = 0;
  size_t spill_size_offset = 0;
  absl::flat_hash_map<uint64_t, Label> pooled_words;
  std::vector<std::pair<Label, std::vector<uint8_t>>> pooled_bytes;
  std::vector<std::pair<Label, std::vector<Label>>> tables;
  struct Distance {
    asmjit::Section* section;
    size_t offset;
    Label label;
    Label origin;
  };
  std::vector<Distance> distances;
};

inline asmjit::Label encode(Label label) { return asmjit::Label(label.id); }
inline x86::Xmm encode(FloatReg reg) { return x86::Xmm(reg.number); }

inline x86::Gp encode(Reg reg) {
  if (reg.size >= 4) return reg.size == 8 ? x86::Gp(x86::Gpq(reg.number)) : x86::Gpd(reg.number);
  return reg.size == 2 ? x86::Gp(x86::Gpw(reg.number)) : x86::GpbLo(reg.number);
}

inline x86::Mem encode(Address address) {
  if (address.base == Address::kAtLabel) return x86::ptr(asmjit::Label(address.offset), 0, address.size);
  if (!address.has_index()) return x86::ptr(x86::Gpq(address.base), address.offset, address.size);
  return x86::ptr(x86::Gpq(address.base), x86::Gpq(address.index), address.scale, address.offset,
                  address.size);
}

[[gnu::always_inline]] inline asmjit::Operand encode(Operand operand) {
  switch (operand.kind()) {
    case Operand::Kind::kReg: return encode(operand.reg());
    case Operand::Kind::kFloatReg: return encode(operand.float_reg());
    case Operand::Kind::kAddress: return encode(operand.address());
    case Operand::Kind::kConstant: return asmjit::Imm(operand.constant());
  }
  TERCEL_UNREACHABLE();
}

}  // namespace tercel::masm
