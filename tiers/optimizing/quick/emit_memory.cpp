// Addresses, loads and stores.

#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

using ir::Width;

namespace {

int64_t sign_extended(int64_t bits, uint32_t size) {
  const uint32_t spare = 64 - 8 * size;
  return static_cast<int64_t>(static_cast<uint64_t>(bits) << spare) >> spare;
}

}  // namespace

Address Emitter::absolute(uintptr_t address) {
  const auto distance = static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(graph_.heap_base));
  if (masm::fits_int32(distance)) return at(kHeapBase, distance);
  masm_.move(kScratch, static_cast<int64_t>(address));
  return at(kScratch);
}

Address Emitter::in_cell(Reg reference, int32_t offset) {
  if constexpr (kCellShift == 3) return at(kHeapBase, reference, kCellShift, offset);
  masm_.load_address(kScratch, at(reference, reference));
  return at(kHeapBase, kScratch, kCellShift - 1, offset);
}

Address Emitter::start_of(const Node* base, int32_t offset) {
  const Spot spot = registers_.locate(base);
  if (spot.kind == Spot::Kind::kFrameAddress) return at(kFrame, spot.bits + offset);
  if (!spot.is_constant())
    return base->rep == Rep::kRef ? in_cell(registers_.use(base), offset) : at(registers_.use(base), offset);
  const auto bits = static_cast<uintptr_t>(spot.bits);
  return absolute(
      (base->rep == Rep::kRef ? reinterpret_cast<uintptr_t>(graph_.heap_base) + (bits << kCellShift) : bits) +
      offset);
}

Address Emitter::address_of(const Node& node, size_t base_input) {
  const uint32_t size = size_of(node.access.width);
  if (node.inputs.size() == base_input + 1)
    return start_of(node.inputs[base_input], node.access.offset).sized(size);
  // An index has been checked, so it is not negative.
  const Reg index = registers_.use(node.inputs[base_input + 1]);
  Address start = start_of(node.inputs[base_input], node.access.offset);
  if (start.has_index()) {
    // The load of a tag comes right after that of its payload, which has left the cell's address.
    const bool has_cell = kCellShift == 3 && node.access.width == Width::kHalfWord && previous_ &&
                          previous_->access.width == Width::kHalfWord && previous_->inputs == node.inputs &&
                          previous_->access.offset + int64_t{size} == node.access.offset;
    const int32_t offset = std::exchange(start.offset, 0);
    if (!has_cell) masm_.load_address(kScratch, start);
    start = at(kScratch, offset);
  }
  return start.indexed(index, std::countr_zero(stride_of(node.access.width))).sized(size);
}

void Emitter::emit_parameter(const Node& node) {
  if (register_argument_of(graph_, node)) return;
  const int32_t offset = node.frame_slot() * static_cast<int32_t>(sizeof(Value));
  // Calls are built over the registers.
  if (offset > 0 && !schedule_.writes_arguments()) return registers_.define_in_frame(offset);
  masm_.move(registers_.define().general(), at(kFrame, offset));
}

void Emitter::emit_load(const Node& node) {
  if (compare_in_place(node)) return;
  const Address address = address_of(node, 0);
  const Spot result = registers_.define();
  if (node.is(Op::kAddressOf)) return masm_.load_address(result.general(), address);
  switch (node.access.width) {
    case Width::kInt8:
    case Width::kInt16: return masm_.load_signed(sized(result.general(), &node), address);
    case Width::kFloat32: return masm_.load_float(result.float_reg(), address);
    default: return masm_.move(result.operand(), address);
  }
}

void Emitter::emit_store(const Node& node) {
  const Node* value = node.inputs[0];
  const Address address = address_of(node, 1);
  if (node.access.width == Width::kFloat32) return masm_.store_float(address, read(value, kFloatScratch));
  if (value->rep == Rep::kDouble) return masm_.move(address, read(value, kFloatScratch));
  const Spot spot = registers_.locate(value);
  const int64_t bits = sign_extended(spot.bits, address.size);
  spot.is_constant() && masm::fits_int32(bits) ? masm_.move(address, bits)
                                               : masm_.move(address, read(value, kSecondScratch));
}

}  // namespace tercel::quick
