// The part of the MacroAssembler that all processors share: sections, labels, constants and the finished
// code.

#include "tiers/assembler/buffer.h"

#include <cstring>

namespace tercel::masm {

namespace {

constexpr uint32_t kDataAlignment = 16;

}  // namespace

void MacroAssembler::Buffer::start(asmjit::Arch processor, asmjit::BaseAssembler& assembler,
                                   bool keeps_listing) {
  holder.init(asmjit::Environment(processor));
  holder.setErrorHandler(this);
  if (keeps_listing) holder.setLogger(&logger);
  holder.attach(emitter = &assembler);
  sections[0] = holder.textSection();
}

void MacroAssembler::change_section(int step) {
  const int depth = buffer_.depth += step;
  TERCEL_CHECK(depth < std::ssize(buffer_.sections));
  asmjit::Section*& section = buffer_.sections[depth];
  if (!section) {
    buffer_.holder.newSection(&section, depth == 1 ? ".cold" : ".colder", SIZE_MAX,
                              asmjit::SectionFlags::kExecutable, 1, depth);
  }
  buffer_.emitter->section(section);
}

Label MacroAssembler::new_label() { return {buffer_.emitter->newLabel().id()}; }

void MacroAssembler::bind(Label label) { buffer_.emitter->bind(encode(label)); }

void MacroAssembler::align_loop() {
  buffer_.emitter->addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  buffer_.emitter->align(asmjit::AlignMode::kCode, 16);
}

Address MacroAssembler::pooled(uint64_t bits) {
  Label& label = buffer_.pooled_words[bits];
  if (!label.is_valid()) label = new_label();
  return address_of(label);
}

Address MacroAssembler::pooled(std::span<const uint8_t> bytes) {
  const Label label = new_label();
  define_data(label, {bytes.begin(), bytes.end()});
  return address_of(label);
}

void MacroAssembler::define_data(Label label, std::vector<uint8_t> bytes) {
  buffer_.pooled_bytes.emplace_back(label, std::move(bytes));
}

void MacroAssembler::load_address(Reg to, Label label) { load_address(to, address_of(label)); }

void MacroAssembler::jump_through_table(Reg index, std::vector<Label> targets) {
  const Label table = new_label();
  buffer_.tables.push_back({table, table, std::move(targets)});
  load_address(kScratch, table);
  load_signed(kSecondScratch, at(kScratch, index, 2, 0, sizeof(int32_t)));
  add(kScratch, kSecondScratch);
  jump(kScratch);
}

void MacroAssembler::embed(std::span<const uint8_t> code) {
  buffer_.emitter->embed(code.data(), code.size());
}

void MacroAssembler::comment(const std::string& text) { buffer_.emitter->comment(("; " + text).c_str()); }

// They have a section of their own, so that they stay aligned if linking lengthens the code.
void MacroAssembler::Buffer::add_constants() {
  asmjit::Section* data = nullptr;
  holder.newSection(&data, ".data", SIZE_MAX, asmjit::SectionFlags::kReadOnly, kDataAlignment,
                    std::ssize(sections));
  emitter->section(data);
  for (const auto& [label, bytes] : pooled_bytes) {
    emitter->bind(encode(label));
    emitter->embed(bytes.data(), bytes.size());
    emitter->align(asmjit::AlignMode::kZero, kDataAlignment);
  }
  for (const auto& [bits, label] : pooled_words) {
    emitter->bind(encode(label));
    emitter->embedUInt64(bits);
  }
  // Masks are read sixteen bytes at a time.
  if (!pooled_words.empty()) emitter->embedUInt64(0);
  for (const auto& [start, origin, targets] : tables) {
    emitter->bind(encode(start));
    for (size_t i = 0; i < targets.size(); ++i)
      distances.push_back({data, emitter->offset() + i * sizeof(int32_t), targets[i], origin});
    emitter->embedInt32(0, targets.size());
  }
}

bool MacroAssembler::Buffer::end_code() {
  if (!pooled_bytes.empty() || !pooled_words.empty() || !tables.empty()) add_constants();
  if (!link()) return false;
  for (const auto& [section, offset, label, origin] : distances) {
    TERCEL_CHECK(holder.isLabelBound(encode(label)));
    const auto distance = static_cast<int32_t>(holder.labelOffsetFromBase(encode(label)) -
                                               holder.labelOffsetFromBase(encode(origin)));
    std::memcpy(section->data() + offset, &distance, sizeof distance);
  }
  return true;
}

CodeMemory MacroAssembler::finish() {
  CodeMemory memory = buffer_.end_code() ? CodeMemory::allocate(buffer_.holder.codeSize()) : CodeMemory();
  if (!memory) return memory;
  buffer_.holder.copyFlattenedData(memory.writable(), memory.size());
  publish_code(memory.executable(), memory.size());
  return memory;
}

std::vector<uint8_t> MacroAssembler::finish_as_bytes() {
  TERCEL_CHECK(buffer_.end_code());
  std::vector<uint8_t> bytes(buffer_.holder.codeSize());
  buffer_.holder.copyFlattenedData(bytes.data(), bytes.size());
  return bytes;
}

uint32_t MacroAssembler::offset_of(Label label) const {
  return buffer_.holder.labelOffsetFromBase(encode(label));
}

std::string MacroAssembler::listing() const { return buffer_.logger.data(); }

}  // namespace tercel::masm
