// Records the modes of elements, and brings an array up to the mode that its site has learned.

#include "engine/vm/feedback/element_feedback.h"

#include "engine/object/layout.h"
#include "engine/object/typed_array.h"
#include "engine/vm/operations/array_sites.h"

namespace tercel {

namespace {

uint32_t& seen_by(Instruction& access) { return access.payload_as<KeyedCache>().elements.seen; }

// An array that is older than its site's mode takes that on, rather than add a case to the access.
Result<void> catch_up(Array* array, uint32_t wanted_modes) {
  // The copy must not be what passes the memory limit.
  const size_t bytes = Elements::kDataOffset + size_t{array->elements->capacity()} * sizeof(Value);
  const bool widens = array->site && is_in(ArraySite::mode(array->site), wanted_modes) &&
                      Heap::current().has_room_for(2 * bytes) && ArraySite::take_straggler(array->site);
  return widens ? array->reserve_elements(ArraySite::mode(array->site), 0) : Result<void>();
}

// Whether the index is a hole among the used elements, or will be in the next array from the same site.
bool counts_as_hole(Array* array, uint32_t index) {
  if (index < array->elements->used) return array->dense_element(index).is_hole();
  return index > array->elements->used && index < array->elements->capacity() && expect_holes(array);
}

}  // namespace

Result<void> note_new_mode(Instruction& access, Object* object) {
  uint32_t& seen = seen_by(access);
  if (is_writable_dense(object->element_mode())) {
    const uint32_t narrower = seen & kWritableDenseModes & (mode_set(object->element_mode()) - 1);
    const uint32_t wider = seen & kWritableDenseModes & ~narrower;
    if (wider == 0 && !(access.types_seen & kKeepsModes)) seen &= ~narrower;
    if (wider != 0 && object->kind() == CellKind::kArray) TRY(catch_up(static_cast<Array*>(object), wider));
  }
  seen |= mode_set(object->element_mode());
  return {};
}

Result<void> note_element(Instruction& access, Value base, uint32_t index) {
  uint32_t& seen = seen_by(access);
  bool is_present = false;
  if (const auto* typed = base.try_as<TypedArray>()) {
    seen |= mode_set(typed->element_mode(), typed->type);
    is_present = index < typed->length();
  } else if (base.is_object()) {
    Object* object = base.as_object();
    TRY(note_mode(access, object));
    is_present = !object->dense_element(index).is_hole();
    if (!is_present && !(object->flags & Object::kPlainArray)) seen |= ElementFeedback::kOther;
  } else if (base.is_string()) {
    seen |= ElementFeedback::kString;
    is_present = index < base.as_string()->length();
  } else {
    seen |= ElementFeedback::kOther;
  }
  if (!is_present) seen |= ElementFeedback::kOutOfBounds;
  return {};
}

Result<void> put_and_note(Instruction& access, Array* array, uint32_t index, Value value) {
  if (counts_as_hole(array, index)) {
    access.types_seen |= kSawHole;
  } else {
    TRY(note_element(access, array, index));
    if (index > array->elements->used || index >= array->elements->capacity())
      access.types_seen |= kSawGrowth;
  }
  TRY(array->put_element(index, value));
  return note_mode(access, array);
}

}  // namespace tercel
