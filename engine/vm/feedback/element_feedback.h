#pragma once

// What an access by index records for the compilers.
//
// Many arrays pass through a narrow mode only once: a table is filled with zeros and then takes fractions, or
// the first few arrays of a site are made before it has learned its mode. A site that kept every mode would
// test for them for ever, and those tests cannot leave a loop. So it forgets the narrower modes when it first
// meets a wider one, and learns them again if they still come.

#include "engine/object/array.h"
#include "engine/vm/core/linked_instruction.h"

namespace tercel {

// These three are for the `types_seen` of such an access.

// It has filled a hole among the used elements of a plain array.
constexpr uint8_t kSawHole = kSawNullish;
// It has stored where the elements had no room, or past their first unused index.
constexpr uint8_t kSawGrowth = kSawOverflow;
// It has been optimized. Such code records nothing, so the modes that it takes must not be forgotten.
constexpr uint8_t kKeepsModes = kSawBoolean;

Result<void> note_new_mode(Instruction& access, Object* object);
// Records the object's mode. It may widen that, and so collect.
inline Result<void> note_mode(Instruction& access, Object* object) {
  if (!is_in(object->element_mode(), access.payload_as<KeyedCache>().elements.seen)) [[unlikely]]
    return note_new_mode(access, object);
  return {};
}
// The same for any base, and also whether it has the element.
Result<void> note_element(Instruction& access, Value base, uint32_t index);
// Stores an element of an array that Array::if_plain accepts, and records what that took.
Result<void> put_and_note(Instruction& access, Array* array, uint32_t index, Value value);

}  // namespace tercel
