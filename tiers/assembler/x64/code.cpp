// The MacroAssembler on x86-64: sections, labels, constants, jumps, calls and frames.

#include <cstring>

#include "tiers/assembler/x64/target.h"

namespace tercel::masm {

namespace {

x86::CondCode code_of(Condition condition) {
  switch (condition) {
    case Condition::kEqual: return x86::CondCode::kE;
    case Condition::kNotEqual: return x86::CondCode::kNE;
    case Condition::kLess: return x86::CondCode::kL;
    case Condition::kLessEqual: return x86::CondCode::kLE;
    case Condition::kGreater: return x86::CondCode::kG;
    case Condition::kGreaterEqual: return x86::CondCode::kGE;
    case Condition::kBelow: return x86::CondCode::kB;
    case Condition::kBelowEqual: return x86::CondCode::kBE;
    case Condition::kAbove: return x86::CondCode::kA;
    case Condition::kAboveEqual: return x86::CondCode::kAE;
  }
  TERCEL_UNREACHABLE();
}

Address address_of(Label label) {
  return {.base = Address::kAtLabel, .offset = static_cast<int32_t>(label.id)};
}

}  // namespace

bool is_host_supported() { return asmjit::Environment::host().arch() == asmjit::Arch::kX64; }

bool has_optional_operations() {
  if (!is_host_supported()) return false;
  const auto& features = asmjit::CpuInfo::host().features().x86();
  return features.hasAVX() && features.hasBMI2() && features.hasLZCNT();
}

uint8_t dwarf_number(Reg reg) {
  constexpr uint8_t kNumbers[kRegCount] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
  return kNumbers[reg.number];
}

// Between the two kinds lies the return address.
uint8_t dwarf_number(FloatReg reg) { return kRegCount + 1 + reg.number; }

MacroAssembler::MacroAssembler(bool keeps_listing) : target_(new Target), keeps_listing_(keeps_listing) {
  Target& self = *target_;
  self.holder.init(asmjit::Environment(asmjit::Arch::kX64));
  self.holder.setErrorHandler(&self);
  if (keeps_listing) self.holder.setLogger(&self.logger);
  self.holder.attach(&self.a);
  self.sections[0] = self.holder.textSection();
}

MacroAssembler::~MacroAssembler() = default;

void MacroAssembler::change_section(int step) {
  Target& self = *target_;
  self.depth += step;
  TERCEL_CHECK(self.depth < std::ssize(self.sections));
  asmjit::Section*& section = self.sections[self.depth];
  if (!section) {
    self.holder.newSection(&section, self.depth == 1 ? ".cold" : ".colder", SIZE_MAX,
                           asmjit::SectionFlags::kExecutable, 1, self.depth);
  }
  self.a.section(section);
}

Label MacroAssembler::new_label() { return {target_->a.newLabel().id()}; }

void MacroAssembler::bind(Label label) { target_->a.bind(encode(label)); }

void MacroAssembler::align_loop() { target_->a.align(asmjit::AlignMode::kCode, 16); }

Address MacroAssembler::pooled(uint64_t bits) {
  Label& label = target_->pooled_words[bits];
  if (!label.is_valid()) label = new_label();
  return address_of(label);
}

Address MacroAssembler::pooled(std::span<const uint8_t> bytes) {
  const Label label = new_label();
  define_data(label, {bytes.begin(), bytes.end()});
  return address_of(label);
}

void MacroAssembler::define_data(Label label, std::vector<uint8_t> bytes) {
  target_->pooled_bytes.emplace_back(label, std::move(bytes));
}

void MacroAssembler::load_address(Reg to, Label label) { load_address(to, address_of(label)); }

void MacroAssembler::store_distance(Address to, Label label, Label origin) {
  move(to.sized(sizeof(int32_t)), 0);
  target_->distances.push_back(
      {target_->sections[target_->depth], target_->a.offset() - sizeof(int32_t), label, origin});
}

void MacroAssembler::embed(std::span<const uint8_t> code) { target_->a.embed(code.data(), code.size()); }

void MacroAssembler::comment(const std::string& text) { target_->a.comment(("; " + text).c_str()); }

void MacroAssembler::Target::end_code() {
  for (const auto& [start, targets] : tables) {
    a.align(asmjit::AlignMode::kData, sizeof(int32_t));
    a.bind(encode(start));
    for (const Label target : targets) a.embedLabelDelta(encode(target), encode(start), sizeof(int32_t));
  }
  for (const auto& [label, bytes] : pooled_bytes) {
    a.align(asmjit::AlignMode::kData, 16);
    a.bind(encode(label));
    a.embed(bytes.data(), bytes.size());
  }
  if (!pooled_words.empty()) {
    a.align(asmjit::AlignMode::kData, sizeof(uint64_t));
    for (const auto& [bits, label] : pooled_words) {
      a.bind(encode(label));
      a.embedUInt64(bits);
    }
    // Masks are read sixteen bytes at a time.
    a.embedUInt64(0);
  }
  holder.flatten();
  holder.resolveUnresolvedLinks();
  TERCEL_CHECK(!holder.hasUnresolvedLinks() && !holder.hasRelocEntries());
  for (const auto& [section, offset, label, origin] : distances) {
    const auto distance = static_cast<int32_t>(holder.labelOffsetFromBase(encode(label)) -
                                               holder.labelOffsetFromBase(encode(origin)));
    std::memcpy(section->data() + offset, &distance, sizeof distance);
  }
}

CodeMemory MacroAssembler::finish() {
  target_->end_code();
  CodeMemory memory = CodeMemory::allocate(target_->holder.codeSize());
  if (memory) target_->holder.copyFlattenedData(memory.writable(), memory.size());
  return memory;
}

std::vector<uint8_t> MacroAssembler::finish_as_bytes() {
  target_->end_code();
  std::vector<uint8_t> bytes(target_->holder.codeSize());
  target_->holder.copyFlattenedData(bytes.data(), bytes.size());
  return bytes;
}

uint32_t MacroAssembler::offset_of(Label label) const {
  return target_->holder.labelOffsetFromBase(encode(label));
}

std::string MacroAssembler::listing() const { return target_->logger.data(); }

void MacroAssembler::jump_if(Condition condition, Label target, Reach reach) {
  if (reach == Reach::kNear) target_->a.short_();
  target_->emit(Inst::jccFromCond(code_of(condition)), encode(target));
}

void MacroAssembler::move_if(Condition condition, Reg to, Operand from) {
  target_->emit(Inst::cmovccFromCond(code_of(condition)), encode(to), encode(from));
}

void MacroAssembler::load_condition(Reg to, Condition condition) {
  target_->emit(Inst::setccFromCond(code_of(condition)), encode(to.sized(1)));
  target_->emit(Inst::kIdMovzx, encode(to.narrow()), encode(to.sized(1)));
}

void MacroAssembler::jump(Label target) { target_->emit(Inst::kIdJmp, encode(target)); }

void MacroAssembler::jump(Operand target) { target_->emit(Inst::kIdJmp, encode(target)); }

void MacroAssembler::jump_through_table(Reg index, std::vector<Label> targets) {
  load_address(kScratch, address_of(target_->tables.emplace_back(new_label(), std::move(targets)).first));
  load_signed(kSecondScratch, at(kScratch, index, 2, 0, sizeof(int32_t)));
  add(kScratch, kSecondScratch);
  jump(kScratch);
}

void MacroAssembler::call(Label target) { target_->emit(Inst::kIdCall, encode(target)); }

void MacroAssembler::call(Operand target) { target_->emit(Inst::kIdCall, encode(target)); }

void MacroAssembler::call(const void* function) {
  move(kResult, reinterpret_cast<intptr_t>(function));
  call(kResult);
}

void MacroAssembler::jump(const void* function) {
  move(kResult, reinterpret_cast<intptr_t>(function));
  jump(kResult);
}

void MacroAssembler::return_to_caller() { target_->emit(Inst::kIdRet, Target::kNone); }

void MacroAssembler::enter_frame() { target_->emit(Inst::kIdPush, x86::rbp); }

void MacroAssembler::leave_frame() { target_->emit(Inst::kIdPop, x86::rbp); }

void MacroAssembler::enter_frame_with_spills() {
  enter_frame();
  move(kFramePointer, kStackPointer);
  subtract(kStackPointer, INT32_MAX);
  target_->spill_size_offset = target_->a.offset() - sizeof(int32_t);
}

void MacroAssembler::set_spill_size(uint32_t bytes) {
  const uint32_t aligned = (bytes + 15) / 16 * 16;
  std::memcpy(target_->sections[0]->data() + target_->spill_size_offset, &aligned, sizeof aligned);
}

void MacroAssembler::leave_frame_with_spills() { target_->emit(Inst::kIdLeave, Target::kNone); }

void MacroAssembler::push(Reg first, Reg second) {
  target_->emit(Inst::kIdPush, encode(first));
  target_->emit(Inst::kIdPush, encode(second));
}

void MacroAssembler::pop(Reg first, Reg second) {
  target_->emit(Inst::kIdPop, encode(second));
  target_->emit(Inst::kIdPop, encode(first));
}

}  // namespace tercel::masm
