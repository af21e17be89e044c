// The templates of indexed access: a case for each element mode that the site has seen.

#include <bit>

#include "engine/object/array.h"
#include "engine/object/typed_array.h"
#include "tiers/template/handlers.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// A site that has seen more modes leaves the others to its handler.
constexpr int kMaxInlineModes = 3;

constexpr uint32_t kTypedModes = modes_between(ElementMode::kInt8Array, ElementMode::kFloat64Array);
constexpr uint32_t kIntegerModes =
    bit_of(ElementMode::kInt32) | modes_between(ElementMode::kInt8Array, ElementMode::kUint32Array);

// The element at edx, in the memory that rsi points to.
Mem element(ElementMode mode, int32_t offset = 0) {
  const uint32_t size = element_size(mode);
  return ptr(rsi, rdx, std::countr_zero(size), offset, size);
}

Mem dense_element(ElementMode mode) { return element(mode, Elements::kDataOffset); }

// Leaves the index of the object's Elements in r9d, and their address in rsi.
void load_elements(Emitter& a) {
  a.mov(r9d, a.field(rcx, MEMBER(Object, elements)));
  a.load_address(rsi, r9);
}

// Checks the index, and leaves the address of the data in rsi.
void load_typed_data(Emitter& a) {
  const Label some_are_detached = a.newLabel();
  const Label attached = a.newLabel();
  a.guard_invariant(Invariant::kNoDetachedBuffers, some_are_detached);
  a.bind(attached);
  a.movsxd(rdx, edx);
  a.cmp(rdx, a.field(rcx, MEMBER(BufferView, fixed_length)));
  a.jae(a.slow());
  a.mov(rsi, a.field(rcx, MEMBER(BufferView, data)));

  const Emitter::OutOfLine cold(a, some_are_detached);
  a.mov(esi, a.field(rcx, MEMBER(BufferView, buffer)));
  a.cmp(a.field(rsi, MEMBER(ArrayBuffer, is_detached)), 0);
  a.je(attached);
  a.jmp(a.slow());
}

void load_float(Emitter& a, ElementMode mode) {
  if (mode == ElementMode::kFloat32Array) {
    a.movss(xmm0, element(mode));
    a.cvtss2sd(xmm0, xmm0);
  } else {
    a.movsd(xmm0, element(mode));
  }
  // The handler makes a NaN canonical.
  a.ucomisd(xmm0, xmm0);
  a.jp(a.slow());
  a.record(kSawDouble);
  a.movq(rax, xmm0);
}

void load_typed_element(Emitter& a, const Instruction& op, ElementMode mode) {
  load_typed_data(a);
  switch (mode) {
    case ElementMode::kInt8Array:
    case ElementMode::kInt16Array: a.movsx(eax, element(mode)); break;
    case ElementMode::kInt32Array: a.mov(eax, element(mode)); break;
    case ElementMode::kUint32Array: a.mov(eax, element(mode)); return box_uint32(a, op.seen & kSawDouble);
    case ElementMode::kFloat32Array:
    case ElementMode::kFloat64Array: return load_float(a, mode);
    default: a.movzx(eax, element(mode));
  }
  a.box(rax, kInt32Tag);
}

void store_typed_element(Emitter& a, const Instruction& op, ElementMode mode) {
  const Register value = op.input(2);
  const bool with_doubles = op.seen & kSawDouble;
  load_typed_data(a);
  if (mode >= ElementMode::kFloat32Array) {
    if (!with_doubles) a.guard_tag(value, kInt32Tag);
    a.load_number(xmm0, value);
    if (mode == ElementMode::kFloat64Array) return static_cast<void>(a.movsd(element(mode), xmm0));
    a.cvtsd2ss(xmm0, xmm0);
    a.movss(element(mode), xmm0);
    return;
  }
  const bool is_clamped = mode == ElementMode::kUint8ClampedArray;
  load_truncated(a, eax, value, with_doubles && !is_clamped);
  if (is_clamped) {
    a.cmp(eax, UINT8_MAX);
    a.ja(a.slow());
  }
  const size_t size = element_size(mode);
  a.mov(element(mode), size == 1 ? Gp(al) : size == 2 ? Gp(ax) : Gp(eax));
}

// Makes the index, which must be the first unused one, a part of a plain array and its elements.
void extend_elements(Emitter& a) {
  a.cmp(edx, ptr(rsi, offsetof(Elements, used)));
  a.jne(a.slow());
  a.cmp(edx, ptr(rsi, offsetof(Cell, word)));
  a.jae(a.slow());
  a.lea(r8d, ptr(rdx, 1));
  a.mov(ptr(rsi, offsetof(Elements, used)), r8d);
  a.cmp(r8d, a.field(rcx, MEMBER(Array, length)));
  a.cmovb(r8d, a.field(rcx, MEMBER(Array, length)));
  a.mov(a.field(rcx, MEMBER(Array, length)), r8d);
}

void finish_dense_store(Emitter& a, ElementMode mode, const Gp& bits, Register value) {
  a.mov(dense_element(mode), bits);
  if (mode == ElementMode::kValue) a.write_barrier(r9, dense_element(mode), value);
}

void store_dense_element(Emitter& a, const Instruction& op, ElementMode mode) {
  const bool may_add = op.payload_as<KeyedCache>().elements.seen & ElementFeedback::kOutOfBounds;
  const Label past_end = may_add ? a.newLabel() : a.slow();
  const Label hole = may_add ? a.newLabel() : a.slow();
  const Label store = a.newLabel();
  const Gp bits = load_for_storage(a, rdi, op.input(2), storage_for(mode));
  load_elements(a);
  a.cmp(edx, ptr(rsi, offsetof(Elements, used)));
  a.jae(past_end);
  if (mode == ElementMode::kValue) {
    a.cmp(dense_element(mode), Value::kHole);
    a.je(hole);
  }
  a.bind(store);
  finish_dense_store(a, mode, bits, op.input(2));
  if (!may_add) return;

  const Emitter::OutOfLine cold(a, past_end);
  guard_plain_array(a);
  extend_elements(a);
  a.jmp(store);
  if (mode != ElementMode::kValue) return;
  a.bind(hole);
  guard_plain_array(a);
  a.jmp(store);
}

void load_object_and_index(Emitter& a, const Instruction& op, uint32_t tag) {
  const auto& cache = op.payload_as<KeyedCache>();
  const std::optional<Value> key = a.constant(op.input(1));
  if (key && !key->is_int32()) a.stop_guessing();
  const uint32_t usual = ElementFeedback::kOutOfBounds |
                         (tag == kStringTag ? ElementFeedback::kString : ElementFeedback::kModes);
  if ((cache.elements.seen & ~usual) || cache.state != CacheState::kUnreached) a.stop_guessing();
  a.guess_tag(op.input(1), kInt32Tag);
  a.guess_tag(op.input(0), tag);
  a.load_payload(ecx, op.input(0));
  a.load_payload(edx, op.input(1));
}

}  // namespace

void for_each_mode(Emitter& a, uint32_t modes, absl::FunctionRef<void(ElementMode)> emit_case) {
  // Arrays move on to wider modes, so those come first.
  for (int count = 1; modes != 0; ++count) {
    const auto mode = static_cast<ElementMode>(std::bit_width(modes) - 1);
    modes = count == kMaxInlineModes ? 0 : modes - bit_of(mode);
    const Label next = modes != 0 ? a.newLabel() : a.slow();
    a.cmp(a.field(rcx, MEMBER(Cell, mode)), static_cast<uint8_t>(mode));
    a.jne(next);
    emit_case(mode);
    a.forget_rax();
    if (modes == 0) return;
    a.jmp(a.done());
    a.bind(next);
  }
}

void guard_plain_array(Emitter& a) {
  a.test(a.field(rcx, MEMBER(Cell, flags)), Object::kPlainArray);
  a.jz(a.slow());
  a.guard_invariant(Invariant::kNoInheritedElements, a.slow());
}

void load_dense_element(Emitter& a, ElementMode mode, const Label& past_end) {
  load_elements(a);
  a.cmp(edx, ptr(rsi, offsetof(Elements, used)));
  a.jae(past_end);
  if (mode == ElementMode::kInt32) {
    a.mov(eax, dense_element(mode));
    return a.box(rax, kInt32Tag);
  }
  a.mov(rax, dense_element(mode));
  if (mode == ElementMode::kDouble) return;
  a.cmp(rax, Value::kHole);
  a.je(a.slow());
}

void append_element(Emitter& a, Register value, void (*load_result)(Emitter&)) {
  for_each_mode(a, bit_of(ElementMode::kInt32) | bit_of(ElementMode::kValue), [&](ElementMode mode) {
    const Gp bits = load_for_storage(a, rdi, value, storage_for(mode));
    load_elements(a);
    extend_elements(a);
    load_result(a);
    finish_dense_store(a, mode, bits, value);
  });
}

void load_code_unit(Emitter& a) {
  const Label not_simple = a.newLabel();
  const Label flat = a.newLabel();
  const Label narrow = a.newLabel();
  const Label loaded = a.newLabel();
  a.load_address(rsi, rcx);
  const Mem flags = ptr(rsi, offsetof(Cell, flags), 1);
  a.cmp(edx, ptr(rsi, offsetof(Cell, word)));
  a.jae(a.slow());
  a.test(flags, String::kWide | String::kSlice | String::kRope);
  a.jnz(not_simple);
  a.bind(narrow);
  a.movzx(eax, ptr(rsi, rdx, 0, String::kCharsOffset, 1));
  a.bind(loaded);

  const Emitter::OutOfLine cold(a, not_simple);
  a.movzx(eax, flags);
  a.test(al, String::kRope);
  a.jnz(a.slow());
  a.test(al, String::kSlice);
  a.short_().jz(flat);
  a.add(edx, ptr(rsi, String::kSecondOffset));
  a.mov(ecx, ptr(rsi, String::kFirstOffset));
  a.load_address(rsi, rcx);
  a.bind(flat);
  a.test(al, String::kWide);
  a.jz(narrow);
  a.movzx(eax, ptr(rsi, rdx, 1, String::kCharsOffset, 2));
  a.jmp(loaded);
}

void load_character(Emitter& a) {
  load_code_unit(a);
  a.cmp(eax, std::size(runtime().single_characters));
  a.jae(a.slow());
  a.mov(eax, ptr(kBase, rax, 2, kRegionBias + offsetof(Runtime, single_characters)));
  a.test(eax, eax);
  a.jz(a.slow());
  a.box(rax, kStringTag);
}

void emit_get_element(Emitter& a, Instruction& op) {
  const auto& cache = op.payload_as<KeyedCache>();
  const uint32_t modes = cache.elements.seen & (kDenseModes | kTypedModes);
  if (modes == 0 && !(cache.elements.seen & ElementFeedback::kString)) return emit_read(a, op);
  if (modes == 0) {
    load_object_and_index(a, op, kStringTag);
    return load_character(a);
  }
  if (modes & kTypedModes) a.guard_memo(check_memo_element);
  if (modes != bit_of(ElementMode::kValue)) a.pin(kInt32Tag);
  load_object_and_index(a, op, kObjectTag);
  if (!(cache.elements.seen & ~kIntegerModes) && op.seen == 0) a.guess_result_tag(kInt32Tag);
  const Label past_end = cache.elements.seen & ElementFeedback::kOutOfBounds ? a.newLabel() : Label();
  for_each_mode(a, modes, [&](ElementMode mode) {
    if (is_typed(mode)) return load_typed_element(a, op, mode);
    load_dense_element(a, mode, past_end.isValid() ? past_end : a.slow());
  });
  if (!past_end.isValid()) return;

  const Emitter::OutOfLine cold(a, past_end);
  guard_plain_array(a);
  a.test(edx, edx);
  a.js(a.slow());
  a.load(rax, Value::undefined());
  a.jmp(a.done());
}

void emit_set_element(Emitter& a, Instruction& op) {
  const uint32_t modes =
      op.payload_as<KeyedCache>().elements.seen & (modes_between(ElementMode::kInt32, ElementMode::kValue) |
                                                   (op.opcode == Opcode::kSetElement ? kTypedModes : 0));
  if (modes == 0) return emit_write(a, op);
  load_object_and_index(a, op, kObjectTag);
  for_each_mode(a, modes, [&](ElementMode mode) {
    if (is_typed(mode)) return store_typed_element(a, op, mode);
    store_dense_element(a, op, mode);
  });
}

}  // namespace tercel::templates
