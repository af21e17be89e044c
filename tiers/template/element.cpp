// The templates of indexed access: a case for each element mode that the site has seen.

#include <bit>

#include "engine/object/array.h"
#include "engine/object/typed_array.h"
#include "engine/vm/feedback/cached_access.h"
#include "tiers/template/handlers.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// A site that has seen more modes leaves the others to its handler.
constexpr int kMaxInlineModes = 3;

constexpr uint32_t kIntegerModes =
    mode_set(ElementMode::kInt32) |
    (kInlineTypedModes & ~mode_set(ElementMode::kFloat32Array, ElementMode::kFloat64Array));

// The element at kIndex32, in the memory that kData points to.
Address element(ElementMode mode, int32_t offset = 0) {
  const uint32_t size = element_size(mode);
  return at(kData, kIndex, std::countr_zero(size), offset, size);
}

Address dense_element(ElementMode mode) { return element(mode, Elements::kDataOffset); }

// Leaves the index of the object's Elements in kHolder32, and their address in kData.
void load_elements(Emitter& a) {
  a.move(kHolder32, a.field(kCell, MEMBER(Object, elements)));
  a.load_cell_address(kData, kHolder);
}

// Checks the index, and leaves the address of the data in kData.
void load_typed_data(Emitter& a) {
  const Label some_are_detached = a.new_label();
  const Label attached = a.new_label();
  a.guard_invariant(Invariant::kNoDetachedBuffers, some_are_detached);
  a.bind(attached);
  a.load_signed(kIndex, kIndex32);
  a.jump_if(kIndex, kAboveEqual, a.field(kCell, MEMBER(BufferView, fixed_length)), a.slow());
  a.move(kData, a.field(kCell, MEMBER(BufferView, data)));

  const Emitter::OutOfLine cold(a, some_are_detached);
  a.move(kData32, a.field(kCell, MEMBER(BufferView, buffer)));
  a.jump_if(a.field(kData, MEMBER(ArrayBuffer, is_detached)), kEqual, 0, attached);
  a.jump(a.slow());
}

void load_float(Emitter& a, ElementMode mode) {
  if (mode == ElementMode::kFloat32Array) {
    a.load_float(kLeftDouble, element(mode));
  } else {
    a.move(kLeftDouble, element(mode));
  }
  // The handler makes a NaN canonical.
  a.jump_if_doubles_equal(false, kLeftDouble, kLeftDouble, a.slow());
  a.record(kSawDouble);
  a.move(kResult, kLeftDouble);
}

void load_typed_element(Emitter& a, const Instruction& op, ElementMode mode) {
  load_typed_data(a);
  switch (mode) {
    case ElementMode::kInt8Array:
    case ElementMode::kInt16Array: a.load_signed(kResult32, element(mode)); break;
    case ElementMode::kInt32Array: a.move(kResult32, element(mode)); break;
    case ElementMode::kUint32Array:
      a.move(kResult32, element(mode));
      return box_uint32(a, op.types_seen & kSawDouble);
    case ElementMode::kFloat32Array:
    case ElementMode::kFloat64Array: return load_float(a, mode);
    default: a.move(kResult32, element(mode));
  }
  a.box(kResult, kInt32Tag);
}

void store_typed_element(Emitter& a, const Instruction& op, ElementMode mode) {
  const Register value = op.input(2);
  const bool with_doubles = op.types_seen & kSawDouble;
  load_typed_data(a);
  if (mode == ElementMode::kFloat32Array || mode == ElementMode::kFloat64Array) {
    if (!with_doubles) a.guard_tag(value, kInt32Tag);
    a.load_number(kLeftDouble, value);
    if (mode == ElementMode::kFloat64Array) return a.move(element(mode), kLeftDouble);
    return a.store_float(element(mode), kLeftDouble);
  }
  const bool is_clamped = mode == ElementMode::kUint8ClampedArray;
  load_truncated(a, kResult32, value, with_doubles && !is_clamped);
  if (is_clamped) {
    a.jump_if(kResult32, kAbove, UINT8_MAX, a.slow());
  }
  a.move(element(mode), kResult32);
}

// Makes the index, which must be the first unused one, a part of a plain array and its elements.
void extend_elements(Emitter& a) {
  a.jump_if(kIndex32, kNotEqual, at(kData, offsetof(Elements, used)), a.slow());
  a.jump_if(kIndex32, kAboveEqual, at(kData, offsetof(Cell, word)), a.slow());
  a.load_address(kSpare32, at(kIndex, 1));
  a.move(at(kData, offsetof(Elements, used)), kSpare32);
  a.compare(kSpare32, a.field(kCell, MEMBER(Array, length)));
  a.move_if(kBelow, kSpare32, a.field(kCell, MEMBER(Array, length)));
  a.move(a.field(kCell, MEMBER(Array, length)), kSpare32);
}

void finish_dense_store(Emitter& a, ElementMode mode, Reg bits, Register value) {
  a.move(dense_element(mode), bits);
  if (mode == ElementMode::kValue) a.write_barrier(kHolder, dense_element(mode), value);
}

void store_dense_element(Emitter& a, const Instruction& op, ElementMode mode) {
  const bool may_add = op.payload_as<KeyedCache>().elements.seen & ElementFeedback::kOutOfBounds;
  const Label past_end = may_add ? a.new_label() : a.slow();
  const bool may_fill = mode == ElementMode::kValue && (may_add || (op.types_seen & kSawHole));
  const Label hole = may_fill ? a.new_label() : a.slow();
  const Label store = a.new_label();
  const Reg bits = load_for_storage(a, kBits, op.input(2), storage_for(mode));
  load_elements(a);
  a.jump_if(kIndex32, kAboveEqual, at(kData, offsetof(Elements, used)), past_end);
  if (mode == ElementMode::kValue) {
    a.jump_if(dense_element(mode), kEqual, Value::kHole, hole);
  }
  a.bind(store);
  finish_dense_store(a, mode, bits, op.input(2));
  if (may_add) {
    const Emitter::OutOfLine cold(a, past_end);
    guard_plain_array(a);
    extend_elements(a);
    a.jump(store);
  }
  if (may_fill) {
    const Emitter::OutOfLine cold(a, hole);
    guard_plain_array(a);
    a.jump(store);
  }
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
  a.load_payload(kCell32, op.input(0));
  a.load_payload(kIndex32, op.input(1));
}

}  // namespace

void for_each_mode(Emitter& a, uint32_t modes, absl::FunctionRef<void(ElementMode)> emit_case) {
  // Arrays move on to wider modes, so those come first.
  for (int count = 1; modes != 0; ++count) {
    const auto mode = static_cast<ElementMode>(std::bit_width(modes) - 1);
    modes = count == kMaxInlineModes ? 0 : modes - mode_set(mode);
    const Label next = modes != 0 ? a.new_label() : a.slow();
    a.jump_if(a.field(kCell, MEMBER(Cell, mode)), kNotEqual, static_cast<uint8_t>(mode), next);
    emit_case(mode);
    a.forget_result();
    if (modes == 0) return;
    a.jump(a.done());
    a.bind(next);
  }
}

void guard_plain_array(Emitter& a) {
  a.jump_if_none(a.field(kCell, MEMBER(Cell, flags)), Object::kPlainArray, a.slow());
  a.guard_invariant(Invariant::kNoInheritedElements, a.slow());
}

void load_dense_element(Emitter& a, ElementMode mode, Label past_end) {
  load_elements(a);
  a.jump_if(kIndex32, kAboveEqual, at(kData, offsetof(Elements, used)), past_end);
  if (mode == ElementMode::kInt32) {
    a.move(kResult32, dense_element(mode));
    return a.box(kResult, kInt32Tag);
  }
  a.move(kResult, dense_element(mode));
  if (mode == ElementMode::kDouble) return;
  a.jump_if(kResult, kEqual, Value::kHole, a.slow());
}

void append_element(Emitter& a, Register value, void (*load_result)(Emitter&)) {
  for_each_mode(a, mode_set(ElementMode::kInt32) | mode_set(ElementMode::kValue), [&](ElementMode mode) {
    const Reg bits = load_for_storage(a, kBits, value, storage_for(mode));
    load_elements(a);
    extend_elements(a);
    load_result(a);
    finish_dense_store(a, mode, bits, value);
  });
}

void load_code_unit(Emitter& a) {
  const Label not_simple = a.new_label();
  const Label flat = a.new_label();
  const Label narrow = a.new_label();
  const Label loaded = a.new_label();
  a.load_cell_address(kData, kCell);
  const Address flags = at(kData, offsetof(Cell, flags), 1);
  a.jump_if(kIndex32, kAboveEqual, at(kData, offsetof(Cell, word)), a.slow());
  a.jump_if_any(flags, String::kWide | String::kSlice | String::kRope, not_simple);
  a.bind(narrow);
  a.move(kResult32, at(kData, kIndex, 0, String::kCharsOffset, 1));
  a.bind(loaded);

  const Emitter::OutOfLine cold(a, not_simple);
  a.move(kResult32, flags);
  a.jump_if_any(kResult32, String::kRope, a.slow());
  a.jump_if_none(kResult32, String::kSlice, flat, Reach::kNear);
  a.add(kIndex32, at(kData, String::kSecondOffset));
  a.move(kCell32, at(kData, String::kFirstOffset));
  a.load_cell_address(kData, kCell);
  a.bind(flat);
  a.jump_if_none(kResult32, String::kWide, narrow);
  a.move(kResult32, at(kData, kIndex, 1, String::kCharsOffset, 2));
  a.jump(loaded);
}

void load_character(Emitter& a) {
  load_code_unit(a);
  a.jump_if(kResult32, kAboveEqual, std::size(runtime().single_characters), a.slow());
  a.move(kResult32, at(kHeapBase, kResult, 2, kRegionBias + offsetof(Runtime, single_characters)));
  a.jump_if(kResult32, kEqual, 0, a.slow());
  a.box(kResult, kStringTag);
}

void emit_get_element(Emitter& a, Instruction& op) {
  const auto& cache = op.payload_as<KeyedCache>();
  const uint32_t modes = cache.elements.seen & (kDenseModes | kInlineTypedModes);
  if (modes == 0 && !(cache.elements.seen & ElementFeedback::kString)) return emit_read(a, op);
  if (modes == 0) {
    load_object_and_index(a, op, kStringTag);
    return load_character(a);
  }
  if (modes & kInlineTypedModes) a.report_if_pure(observe_element);
  if (modes != mode_set(ElementMode::kValue)) a.pin(kInt32Tag);
  load_object_and_index(a, op, kObjectTag);
  if (!(cache.elements.seen & ~kIntegerModes) && !(op.types_seen & ~kKeepsModes))
    a.guess_result_tag(kInt32Tag);
  const Label past_end = cache.elements.seen & ElementFeedback::kOutOfBounds ? a.new_label() : Label();
  for_each_mode(a, modes, [&](ElementMode mode) {
    if (is_typed(mode)) return load_typed_element(a, op, mode);
    load_dense_element(a, mode, past_end.is_valid() ? past_end : a.slow());
  });
  if (!past_end.is_valid()) return;

  const Emitter::OutOfLine cold(a, past_end);
  guard_plain_array(a);
  a.jump_if(kIndex32, kLess, 0, a.slow());
  a.load(kResult, Value::undefined());
  a.jump(a.done());
}

void emit_set_element(Emitter& a, Instruction& op) {
  const uint32_t modes = op.payload_as<KeyedCache>().elements.seen &
                         (kWritableDenseModes | (op.opcode == Opcode::kSetElement ? kInlineTypedModes : 0));
  if (modes == 0) return emit_write(a, op);
  load_object_and_index(a, op, kObjectTag);
  for_each_mode(a, modes, [&](ElementMode mode) {
    if (is_typed(mode)) return store_typed_element(a, op, mode);
    store_dense_element(a, op, mode);
  });
}

}  // namespace tercel::templates
