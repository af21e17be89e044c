// Dense and sparse elements, for arrays and for all other ordinary objects.

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/object/layout.h"
#include "engine/object/object_internal.h"
#include "engine/object/realm.h"

namespace tercel {

namespace {

// A write this far past the end still keeps the elements dense.
constexpr uint32_t kMaxDenseGap = 1024;
// Elements are worth keeping dense while one in this many is present.
constexpr uint32_t kMinDensity = 8;
// Deletions make elements sparse only below half that density, so that they do not go back and forth.
constexpr uint32_t kThinDensity = 2 * kMinDensity;
// A dictionary would save little on a smaller store.
constexpr uint32_t kMinThinCapacity = 128;
// What an element takes in a dictionary, with the room that growing needs.
constexpr size_t kSparseElementBytes = 96;

size_t count_present(const Elements& elements) {
  if (!elements.holds_values()) return elements.used;
  return elements.used - std::count(elements.values(), elements.values() + elements.used, Value::hole());
}

// Whether enough elements are present to grow to `index`. Holes do not count, or keys that double would pass.
bool is_full_enough_for(const Object* object, uint32_t index) {
  return is_dense(object->element_mode()) && index / kMinDensity <= count_present(*object->elements);
}

// Whether deletions have left too little to grow to `index`, as in a table whose keys keep rising.
bool is_too_thin_for(Object* object, uint32_t index) {
  return is_dense(object->element_mode()) && index >= kMinThinCapacity && object->elements->deletions() > 0 &&
         index / kThinDensity > count_present(*object->elements);
}

size_t grown(size_t needed) {
  return std::min<size_t>(needed + needed / 2 + (needed > 4 ? 8 : 3), Elements::kMaxCapacity);
}

// For a short array whose elements are full, and can hold the value.
Result<void> grow_and_append(Array* array, Value value) {
  const Elements* old = array->elements;
  const uint32_t used = old->used;
  Elements* larger = TRY(Elements::create(array->element_mode(), grown(used + 1)));
  std::memcpy(larger->values(), old->values(),
              used * (old->holds_int32s() ? sizeof(int32_t) : sizeof(Value)));
  larger->deletions() = array->elements->deletions();
  larger->used = used + 1;
  larger->set(used, value);
  array->elements.set(array, larger);
  array->length = std::max(array->length, used + 1);
  return {};
}

// An array that was filled out of order becomes dense again.
Result<void> make_dense_if_full_enough(Object* object) {
  std::vector<std::pair<uint32_t, Property>> found;
  uint32_t end = 0;
  for (const PropertyTable::Entry& entry : object->shape()->table->entries()) {
    if (entry.state != PropertyTable::Entry::State::kIndex) continue;
    if (entry.property.attributes != kDefaultAttributes) return {};
    found.emplace_back(entry.id, entry.property);
    end = std::max(end, entry.id + 1);
  }
  if (end / (kMinDensity / 2) > found.size() || end > Elements::kMaxCapacity) return {};
  Elements* dense = TRY(Elements::create(ElementMode::kValue, end));
  std::fill_n(dense->values(), end, Value::hole());
  dense->used = end;
  for (const auto& [index, property] : found) dense->set(index, object->load(property));
  for (const auto& [index, property] : found) remove_property(object, PropertyKey::from_index(index));
  object->elements.set(object, dense);
  object->set_element_mode(ElementMode::kValue);
  return {};
}

}  // namespace

Result<Elements*> Elements::create(ElementMode mode, uint32_t capacity) {
  const size_t size =
      kDataOffset + size_t{capacity} * (mode == ElementMode::kInt32 ? sizeof(int32_t) : sizeof(Value));
  auto* elements = capacity <= kMaxCapacity ? Heap::current().try_make<Elements>(size, false) : nullptr;
  if (!elements) return object_runtime().stop(StopReason::kMemoryLimit);
  elements->word = capacity;
  elements->mode = static_cast<uint8_t>(mode);
  return elements;
}

Elements* Elements::create(ElementMode mode, Values values) {
  if (values.empty()) return &*object_runtime().empty_elements;
  const bool is_narrow = mode == ElementMode::kInt32;
  auto* elements = Heap::current().make<Elements>(
      kDataOffset + values.size() * (is_narrow ? sizeof(int32_t) : sizeof(Value)));
  elements->mode = static_cast<uint8_t>(mode);
  elements->word = elements->used = values.size();
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < values.size(); ++i) {
    if (is_narrow) {
      elements->int32s()[i] = values[i].as_int32();
    } else {
      elements->values()[i] =
          mode == ElementMode::kDouble ? Value::raw_double(values[i].as_number()) : values[i];
    }
  }
  return elements;
}

void Elements::trace_part(Marker& marker, size_t begin, size_t end) const {
  if (flags == kHasWindow) {
    const size_t skipped = size_t{window_distance} * sizeof(Value);
    if (end > skipped + kDataOffset)
      at<Elements>(skipped)->trace_part(marker, std::max(begin, skipped) - skipped, end - skipped);
    return;
  }
  if (!holds_values()) return;
  const size_t first = (std::max<size_t>(begin, kDataOffset) - kDataOffset) / sizeof(Value);
  const size_t last = std::min<size_t>(used, (end - kDataOffset) / sizeof(Value));
  for (size_t i = first; i < last; ++i) marker.mark(values()[i]);
}

Result<void> Object::reserve_elements(ElementMode wanted, size_t capacity) {
  if (flags & kPacked) Layout::unpack(this);
  const ElementMode old_mode = element_mode();
  const ElementMode new_mode = std::max(old_mode, wanted);
  Elements* old = old_mode == ElementMode::kNone ? &*object_runtime().empty_elements : &*elements;
  Elements* result = old;
  const bool changes_width = old_mode == ElementMode::kInt32 && new_mode != old_mode && old->capacity() > 0;
  if (capacity > old->capacity() || changes_width) {
    if (capacity > Elements::kMaxCapacity) return object_runtime().stop(StopReason::kMemoryLimit);
    result = TRY(Elements::create(new_mode, std::max<size_t>(capacity, old->capacity())));
    if (!changes_width) {
      std::memcpy(result->values(), old->values(), old->used * element_size(old_mode));
    } else if (new_mode == ElementMode::kDouble) {
      std::copy_n(old->int32s(), old->used, result->doubles());
    } else {
      std::transform(old->int32s(), old->int32s() + old->used, result->values(), Value::int32);
    }
    result->used = old->used;
    result->deletions() = old->deletions();
  }
  if (old_mode == ElementMode::kDouble && new_mode == ElementMode::kValue && result->capacity() > 0) {
    std::transform(result->doubles(), result->doubles() + result->used, result->values(), Value::number);
    result->mode = static_cast<uint8_t>(new_mode);
  }
  elements.set(this, result);
  set_element_mode(new_mode);
  if (auto* array = try_as<Array>(); array && array->site && new_mode != old_mode)
    ArraySite::widen(array->site, new_mode);
  return {};
}

void shrink_elements(Object* object, uint32_t length) {
  const Elements* old = object->elements;
  if (length == 0) return object->elements.set(object, object_runtime().empty_elements);
  const size_t capacity = grown(length);
  const size_t width = element_size(object->element_mode());
  // Saving memory must not be what passes the limit.
  if (capacity > kMaxDenseGap && !Heap::current().has_room_for(capacity * width)) return;
  auto* smaller = Heap::current().make<Elements>(Elements::kDataOffset + capacity * width);
  smaller->word = capacity;
  smaller->mode = object->mode;
  smaller->used = old->used;
  smaller->deletions() = object->elements->deletions();
  std::memcpy(smaller->values(), old->values(), old->used * width);
  object->elements.set(object, smaller);
}

Result<void> delete_dense_element(Object* object, uint32_t index) {
  if (index + 1 == object->elements->used) {
    --object->elements->used;
  } else {
    TRY(object->reserve_elements(ElementMode::kValue, 0));
    object->elements->set(index, Value::hole());
  }
  // Counting waits for so many deletions that it adds a constant to each.
  Elements* elements = object->elements;
  const uint32_t capacity = elements->owner()->capacity();
  if (++elements->deletions() <= capacity / (2 * kThinDensity) || capacity < kMinThinCapacity) return {};
  elements->deletions() = 1;
  const size_t present = count_present(*elements);
  if (present >= capacity / kThinDensity) return {};
  while (elements->used > 0 && elements->get(elements->used - 1).is_hole()) --elements->used;
  if (elements->used <= capacity / 4) {
    shrink_elements(object, elements->used);
  } else if (Heap::current().has_room_for(present * kSparseElementBytes)) {
    TRY(make_sparse(object));
  }
  return {};
}

void note_new_element(Object* object) {
  if (object->kind() == CellKind::kImmutablePrototype || object->shape()->is_above_plain_arrays ||
      (object->kind() == CellKind::kArray && object->prototype() &&
       object->prototype()->kind() == CellKind::kImmutablePrototype && object->shape()->is_watched())) {
    object_runtime().break_invariant(Invariant::kNoInheritedElements);
  }
}

Result<void> make_sparse(Object* object) {
  const ElementMode mode = object->element_mode();
  // The move cannot stop halfway.
  if (is_dense(mode))
    TRY(object_runtime().make_room_for(count_present(*object->elements) * kSparseElementBytes));
  make_dictionary(object);
  // An exotic object keeps its ordinary elements in the dictionary too.
  if (!is_dense_or_none(mode)) return {};
  if (is_dense(mode)) {
    const Elements* dense = &*object->elements;
    for (uint32_t i = 0; i < dense->used; ++i) {
      if (!dense->get(i).is_hole())
        add_property(object, PropertyKey::from_index(i), dense->get(i), dense_attributes(mode));
    }
  }
  object->elements.set(object, object_runtime().empty_elements);
  object->set_element_mode(ElementMode::kSparse);
  return {};
}

void Array::add_first_element(Value value) {
  if (value.is_double()) value = Value::number(value.as_double());
  const ElementMode wanted = std::max(element_mode(), mode_for(value));
  if (wanted != element_mode() && site) ArraySite::widen(site, wanted);
  const auto make = [](size_t width) {
    return Heap::current().make<Elements>(Elements::kDataOffset + Elements::kFirstCapacity * width);
  };
  Elements* first = wanted == ElementMode::kInt32 ? make(sizeof(int32_t)) : make(sizeof(Value));
  first->word = Elements::kFirstCapacity;
  first->mode = static_cast<uint8_t>(wanted);
  first->used = 1;
  first->values()[0] = wanted == ElementMode::kDouble ? Value::raw_double(value.as_number()) : value;
  elements.set(this, first);
  set_element_mode(wanted);
  length = std::max(length, 1U);
}

bool Object::stays_dense_with(uint32_t index) {
  if (!is_writable_or_none(element_mode()) || index >= Elements::kMaxCapacity) return false;
  const bool has_elements = element_mode() != ElementMode::kNone;
  const uint32_t used = has_elements ? elements->used : 0;
  // Appending never makes elements sparse, which optimized code relies on.
  if (index == used || (has_elements && index < elements->capacity())) return true;
  return index - used <= kMaxDenseGap ? !is_too_thin_for(this, index) : is_full_enough_for(this, index);
}

Result<void> Object::put_element(uint32_t index, Value value) {
  if (!(flags & kPlainArray)) {
    note_new_element(this);
  } else if (index == 0 && is_writable_dense(element_mode()) && elements->capacity() == 0) {
    static_cast<Array*>(this)->add_first_element(value);
    return {};
  } else if (is_writable_dense(element_mode()) && index == elements->used && index == elements->capacity() &&
             index <= kMaxDenseGap && mode_for(value) <= element_mode()) {
    return grow_and_append(static_cast<Array*>(this), value);
  }
  if (stays_dense_with(index)) {
    const uint32_t used = is_dense(element_mode()) ? elements->used : 0;
    const uint32_t capacity = is_dense(element_mode()) ? elements->capacity() : 0;
    if (is_in(element_mode(), mode_set(ElementMode::kNone, ElementMode::kInt32)) && value.is_double())
      value = Value::number(value.as_double());
    const ElementMode wanted = index > used ? ElementMode::kValue : mode_for(value);
    if (wanted > element_mode() || index >= capacity)
      TRY(reserve_elements(wanted, index < capacity ? 0 : grown(index + 1)));
    if (index >= used) {
      std::fill(elements->values() + used, elements->values() + index, Value::hole());
      elements->used = index + 1;
    }
    elements->set(index, value);
  } else {
    TRY(make_sparse(this));
    const uint32_t count_before = shape()->property_count;
    put(PropertyKey::from_index(index), value);
    const uint32_t count = shape()->property_count;
    // The table's size changes seldom enough that looking at all of it then costs little.
    if (element_mode() == ElementMode::kSparse && count > count_before && count >= 64 &&
        std::has_single_bit(shape()->table->entries().size())) {
      TRY(make_dense_if_full_enough(this));
    }
  }
  if (auto* array = try_as<Array>(); array && index >= array->length) array->length = index + 1;
  return {};
}

}  // namespace tercel
