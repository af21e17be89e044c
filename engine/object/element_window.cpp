// A long array that is used as a queue moves the header of its elements, and not the elements. That header is
// then a window: it lies inside a large cell, which holds nothing else and knows where its window is. All
// code but the collector takes a window for ordinary elements.

#include <algorithm>
#include <cstring>

#include "engine/object/array.h"

namespace tercel {

namespace {

// Shorter arrays are as quick to move. Int32s take half the time, and have to become values.
constexpr uint32_t kMinWindowedLength = 512;
constexpr uint32_t kMinWindowedInt32s = 2048;
// With this capacity the cell is large, so that the write barrier can work by address alone.
constexpr uint32_t kMinOwnerCapacity = 2000;
constexpr uint32_t kHeaderSlots = Elements::kDataOffset / sizeof(Value);

// `distance` counts slots from the start of the owner.
Elements* place_window(Elements* owner, uint32_t distance, ElementMode mode, uint32_t used) {
  auto* window = owner->at<Elements>(size_t{distance} * sizeof(Value));
  window->word = owner->capacity() - distance;
  window->cell_kind = owner->cell_kind;
  window->barrier_state = BarrierState::kCards;
  window->flags = Elements::kIsWindow;
  window->mode = static_cast<uint8_t>(mode);
  window->used = used;
  window->window_distance = owner->window_distance = distance;
  return window;
}

Result<Elements*> copy_to_window(const Elements& old, uint32_t room_before) {
  // An int32 is too narrow to move a header by.
  const ElementMode mode = old.holds_int32s() ? ElementMode::kValue : static_cast<ElementMode>(old.mode);
  const uint32_t distance = kHeaderSlots + room_before;
  Elements* owner =
      TRY(Elements::create(mode, std::max(distance + old.used + old.used / 2, kMinOwnerCapacity)));
  owner->flags = Elements::kHasWindow;
  Elements* window = place_window(owner, distance, mode, old.used);
  for (uint32_t i = 0; i < old.used; ++i) window->values()[i] = old.get(i);
  return window;
}

}  // namespace

Result<bool> Array::move_start(int32_t count) {
  // With a large heap an index cannot name every slot.
  const uint32_t used = elements->used;
  const uint32_t shortest = elements->holds_int32s() ? kMinWindowedInt32s : kMinWindowedLength;
  if (kCellAlignment != sizeof(Value) || used < shortest || used > Elements::kMaxCapacity / 4) return false;
  Elements* window = &*elements;
  if (window->flags != Elements::kIsWindow || int64_t{window->window_distance} + count < kHeaderSlots)
    window = TRY(copy_to_window(*window, count < 0 ? used / 2 - count : 0));
  const auto new_mode = static_cast<ElementMode>(window->mode);
  length -= count;
  window = place_window(window->owner(), window->window_distance + count, new_mode, used - count);
  if (count < 0) std::memset(static_cast<void*>(window->values()), 0, -count * sizeof(Value));
  elements.set(this, window);
  set_element_mode(new_mode);
  flags |= kMayHaveWindow;
  return true;
}

}  // namespace tercel
