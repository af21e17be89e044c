#include "engine/value/string.h"
#include "gc/heap.h"
#include "tiers/optimizing/quick/emitter.h"

namespace tercel::quick {

using ir::Place;
using ir::Width;

namespace {

Gp part_of(const Gp& reg, uint32_t size) {
  switch (size) {
    case 1: return reg.r8();
    case 2: return reg.r16();
    case 4: return reg.r32();
    default: return reg.r64();
  }
}

int64_t sign_extended(int64_t bits, uint32_t size) {
  const uint32_t spare = 64 - 8 * size;
  return static_cast<int64_t>(static_cast<uint64_t>(bits) << spare) >> spare;
}

}  // namespace

Mem Emitter::absolute(uintptr_t address) {
  const auto distance = static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(graph_.heap_base));
  if (fits_int32(distance)) return ptr(kBase, static_cast<int32_t>(distance));
  a_.mov(r11, address);
  return ptr(r11);
}

Mem Emitter::in_cell(const Gp& reference, int32_t offset) {
  if constexpr (kCellShift == 3) return ptr(kBase, reference, kCellShift, offset);
  a_.lea(r11, ptr(reference, reference));
  return ptr(kBase, r11, kCellShift - 1, offset);
}

Mem Emitter::start_of(const Node* base, int32_t offset) {
  const Spot spot = registers_.locate(base);
  if (spot.kind == Spot::Kind::kFrameAddress) return ptr(kFrame, static_cast<int32_t>(spot.bits + offset));
  if (!spot.is_constant())
    return base->rep == Rep::kRef ? in_cell(registers_.use(base), offset) : ptr(registers_.use(base), offset);
  const auto bits = static_cast<uintptr_t>(spot.bits);
  return absolute(
      (base->rep == Rep::kRef ? reinterpret_cast<uintptr_t>(graph_.heap_base) + (bits << kCellShift) : bits) +
      offset);
}

Mem Emitter::address_of(const Node& node, size_t base_input) {
  const uint32_t size = size_of(node.access.width);
  // An index has been checked, so it is not negative.
  const bool has_index = node.inputs.size() > base_input + 1;
  const Gp index = has_index ? registers_.use(node.inputs[base_input + 1]) : Gp();
  Mem address = start_of(node.inputs[base_input], node.access.offset);
  if (has_index) {
    if (address.hasIndex()) {
      a_.lea(r11, address);
      address = ptr(r11);
    }
    address.setIndex(index, std::countr_zero(size));
  }
  address.setSize(size);
  return address;
}

// It leaves r11 alone.
void Emitter::store(Mem address, ir::Access access, const Node* value) {
  address.setSize(size_of(access.width));
  if (is_inline_box(value)) {
    box_into(r10, value->inputs[0]);
    a_.mov(address, part_of(r10, address.size()));
  } else if (value->rep != Rep::kDouble) {
    const Spot spot = registers_.locate(value);
    const int64_t bits = sign_extended(spot.bits, address.size());
    spot.is_constant() && fits_int32(bits) ? a_.mov(address, bits)
                                           : a_.mov(address, part_of(read(value, r10), address.size()));
  } else if (const Xmm number = read(value, xmm15); access.width == Width::kFloat32) {
    a_.vcvtsd2ss(xmm15, number, number);
    a_.vmovss(address, xmm15);
  } else {
    a_.vmovsd(address, access.place == Place::kTypedData ? number : canonical(number));
  }
}

void Emitter::emit_parameter(const Node& node) {
  if (register_argument_of(graph_, node)) return;
  const int32_t offset = node.int32() * static_cast<int32_t>(sizeof(Value));
  // Calls are built over the registers.
  if (offset > 0 && !writes_arguments_) return registers_.define_in_frame(offset);
  a_.mov(registers_.define().general(), ptr(kFrame, offset));
}

void Emitter::emit_load(const Node& node) {
  const Mem address = address_of(node, 0);
  const Spot result = registers_.define();
  switch (node.access.width) {
    case Width::kInt8:
    case Width::kInt16: a_.movsx(sized(result.general(), &node), address); break;
    case Width::kUint8:
    case Width::kUint16: a_.movzx(result.general().r32(), address); break;
    case Width::kInt32: a_.mov(result.general().r32(), address); break;
    case Width::kWord: a_.mov(result.general(), address); break;
    case Width::kFloat64: a_.vmovsd(result.vector(), address); break;
    case Width::kFloat32:
      a_.vmovss(result.vector(), address);
      a_.vcvtss2sd(result.vector(), result.vector(), result.vector());
  }
}

void Emitter::emit_store(const Node& node) {
  const Node* value = node.inputs[0];
  if (!node.bits) return store(address_of(node, 1), node.access, value);

  const Gp owner = registers_.use(node.inputs[1]);
  const Gp index = node.inputs.size() > 2 ? registers_.use(node.inputs[2]) : Gp();
  const auto field = [this, owner, index, access = node.access] {
    if (!index.isValid()) return in_cell(owner, access.offset);
    a_.lea(r11, in_cell(owner, access.offset));
    return ptr(r11, index, std::countr_zero(size_of(access.width)));
  };
  store(field(), node.access, value);
  // A large array stays old however often it is written, so numbers must not reach the slow path.
  const bool may_be_number =
      value->rep == Rep::kValue && (value->type & ir::kNumberType) && node.access.place == Place::kDenseData;
  const Label done = a_.newLabel();
  Mem state = in_cell(owner, offsetof(Cell, barrier_state));
  state.setSize(1);
  a_.cmp(state, 0);
  a_.jne(rarely([this, owner, field, may_be_number, done] {
    a_.lea(r10, in_cell(owner, 0));
    a_.lea(r11, field());
    if (may_be_number) {
      a_.cmp(ptr(r11, sizeof(uint32_t), sizeof(uint32_t)), static_cast<int32_t>(kInt32Tag));
      a_.jbe(done);
    }
    call_slow_path(graph_.slow_paths.remember);
    a_.jmp(done);
  }));
  a_.bind(done);
}

void Emitter::emit_allocate(const Node& node) {
  const uint32_t size = node.plan->size;
  const Mem cursor = ptr(kBase, static_cast<int32_t>(Heap::free_run_offset(size)));
  const Label has_cell = a_.newLabel();
  a_.mov(r11, cursor);
  a_.cmp(r11, cursor.cloneAdjusted(offsetof(Heap::FreeRun, end)));
  a_.je(rarely([this, site = node.site, size, has_cell] {
    a_.mov(r10, reinterpret_cast<uintptr_t>(site));
    a_.mov(r11d, size);
    call_slow_path(graph_.slow_paths.allocate);
    a_.jmp(has_cell);
  }));
  // The slow path too takes the cell at the run's cursor.
  a_.bind(has_cell);
  a_.lea(r10, ptr(r11, static_cast<int32_t>(size)));
  a_.mov(cursor, r10);
  a_.mov(r10, ir::constant_header(node));
  a_.mov(ptr(r11), r10);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ir::Access field = node.plan->fields[i];
    if (ir::needs_store(node, i)) store(ptr(r11, field.offset), field, node.inputs[i]);
  }
  a_.sub(r11, kBase);
  a_.rorx(registers_.define().general(), r11, kCellShift);
}

void Emitter::emit_string_data(const Node& node) {
  const Gp string = registers_.use(node.inputs[0]);
  const Gp result = registers_.define(node.inputs[0]).general();
  const Mem flags = ptr(result, offsetof(Cell, flags), 1);
  const Label done = a_.newLabel();
  a_.lea(result, in_cell(string, 0));
  a_.test(flags, String::kSlice | String::kRope);
  a_.jnz(rarely([this, result, flags, site = node.site, done] {
    const Label is_slice = a_.newLabel();
    const Label is_narrow = a_.newLabel();
    a_.test(flags, String::kRope);
    a_.short_().jz(is_slice);
    a_.mov(r10, reinterpret_cast<uintptr_t>(site));
    a_.mov(r11, result);
    call_slow_path(graph_.slow_paths.flatten);
    a_.bind(is_slice);
    a_.mov(r10d, ptr(result, String::kSecondOffset));
    a_.test(flags, String::kWide);
    a_.short_().jz(is_narrow);
    a_.add(r10, r10);
    a_.bind(is_narrow);
    a_.mov(result.r32(), ptr(result, String::kFirstOffset));
    a_.lea(result, in_cell(result, 0));
    a_.add(result, r10);
    a_.jmp(done);
  }));
  a_.bind(done);
  a_.add(result, String::kCharsOffset);
}

}  // namespace tercel::quick
