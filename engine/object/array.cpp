// Making arrays, and the rules of their `length`.

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/object/object_internal.h"
#include "engine/object/realm.h"
#include "engine/object/sparse_walk.h"

namespace tercel {

namespace {

// `new Array(n)` makes room for up to this many elements. Longer ones are usually sparse, or never filled.
constexpr uint64_t kMaxPresizedLength = 1 << 25;

[[gnu::always_inline]] inline Shape* plain_array_shape(Realm& realm) {
  if (!realm.common_shape(CommonShape::kArray)) [[unlikely]] {
    realm.set_common_shape(CommonShape::kArray, array_shape(realm.intrinsic(Intrinsic::kArrayPrototype)));
  }
  return realm.common_shape(CommonShape::kArray);
}

// If the chain from this watched prototype reaches Array.prototype and has no elements, has any change to
// that reported, and says so.
bool guard_subclass_chain(Realm& realm, Object* prototype) {
  constexpr int kMaxDepth = 8;

  const Object* base = realm.intrinsic_if_made(Intrinsic::kArrayPrototype);
  if (!base) return false;
  int depth = 0;
  for (const Object* link = prototype; link != base; link = link->prototype()) {
    if (!link || link->kind() != CellKind::kObject || link->element_mode() != ElementMode::kNone ||
        ++depth > kMaxDepth)
      return false;
  }
  for (const Object* link = prototype; link != base; link = link->prototype())
    link->shape()->is_above_plain_arrays = true;
  return true;
}

[[gnu::always_inline]] inline Array* create_empty(Shape* shape, uint8_t flags) {
  auto* array = Object::create_as<Array>(shape);
  array->flags = flags;
  array->set_element_mode(ElementMode::kInt32);
  static_cast<Ref<Elements>&>(array->elements) = object_runtime().empty_elements;
  return array;
}

// There is at least one value. The end of a short loop is hard to predict, so a few int32s are checked and
// copied in one.
[[gnu::always_inline]] inline const Elements* create_narrowest(Values values) {
  constexpr size_t kMaxCount = 8;
  if (values.size() > kMaxCount || !values.front().is_int32() || !values.back().is_int32())
    return Elements::create(mode_for(values), values);
  auto* elements = Heap::current().make<Elements>(Elements::kDataOffset + values.size() * sizeof(int32_t));
  elements->mode = static_cast<uint8_t>(ElementMode::kInt32);
  elements->word = elements->used = values.size();
  bool are_int32s = true;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < values.size(); ++i) {
    are_int32s &= values[i].is_int32();
    elements->int32s()[i] = static_cast<int32_t>(values[i].payload());
  }
  return are_int32s ? elements : Elements::create(mode_for(values), values);
}

}  // namespace

Shape* array_shape(Object* prototype) {
  return Shape::root(prototype, CellKind::kArray, sizeof(Array), sizeof(Array))
      ->add(names().length, {offsetof(Array, length), Storage::kArrayLength, kWritable});
}

Array* Array::create(Realm& realm) { return create_empty(plain_array_shape(realm), kPlainArray); }

Array* Array::create(Realm& realm, Values values) {
  if (values.empty()) return create(realm);
  const Elements* dense = create_narrowest(values);
  const auto mode = static_cast<ElementMode>(dense->mode);
  Array* array = create(realm);
  array->length = values.size();
  array->elements.set(array, dense);
  array->set_element_mode(mode);
  return array;
}

Result<Array*> Array::create_with_length(Realm& realm, uint64_t length, Object* prototype, ElementMode mode) {
  if (length > UINT32_MAX) return throw_range_error(realm, "Invalid array length");
  const bool is_plain = !prototype || prototype == realm.intrinsic_if_made(Intrinsic::kArrayPrototype);
  Array* array = is_plain ? create(realm) : create_empty(array_shape(prototype), 0);
  if (!is_plain && guard_subclass_chain(realm, prototype)) array->flags = kPlainArray;
  array->length = length;
  array->set_element_mode(mode);
  if (length > 0 && length <= kMaxPresizedLength &&
      length * element_size(mode) <= Heap::current().limit() / 2) {
    array->elements.set(array, TRY(Elements::create(mode, length)));
  }
  return array;
}

void Array::append_elements(const Array* source, uint32_t begin, uint32_t end) {
  if (begin >= end) return;
  Elements* to = elements;
  const Elements* from = source->elements;
  const uint32_t count = end - begin;
  if (to->holds_int32s()) {
    std::memcpy(to->int32s() + to->used, from->int32s() + begin, count * sizeof(int32_t));
  } else if (from->holds_int32s()) {
    for (uint32_t i = 0; i < count; ++i) to->set(to->used + i, from->get(begin + i));
  } else {
    std::memcpy(to->values() + to->used, from->values() + begin, count * sizeof(Value));
    if (from->holds_values()) to->barrier(to->values() + to->used, to->values() + to->used + count);
  }
  length = to->used += count;
}

Result<bool> Array::reserve_more(ElementMode wanted, size_t count) {
  if (!is_writable_dense(element_mode()) || length != elements->used ||
      length + count > Elements::kMaxCapacity)
    return false;
  TRY(reserve_elements(wanted, length + count));
  return true;
}

void Array::shrink() { shrink_elements(this, length); }

bool Array::set_length(uint32_t new_length) {
  uint32_t kept = new_length;
  if (is_writable_dense(element_mode())) {
    if (new_length < elements->used) elements->used = new_length;
    // An emptied array is usually filled again, so it keeps more.
    if (new_length < std::exchange(length, new_length))
      release_unused(new_length == 0 ? Elements::kStackSlack : Elements::kCutSlack);
  } else if (is_dense(element_mode())) {
    for (kept = std::max(elements->used, new_length); kept > new_length && elements->get(kept - 1).is_hole();)
      --kept;
    if (kept < elements->used) elements->used = kept;
  } else if (element_mode() == ElementMode::kSparse && new_length < length) {
    for (kept = length; kept > new_length; --kept) {
      kept -= count_absent_own(this, kept - 1, -1, kept - new_length - 1);
      if (!ordinary_delete_property(PropertyKey::from_index(kept - 1))) break;
    }
  }
  length = kept;
  return kept == new_length;
}

Result<bool> define_array_length(Realm& realm, Array* array, const PropertyDescriptor& descriptor) {
  PropertyDescriptor wanted = descriptor;
  if (!descriptor.value.is_hole()) {
    const uint32_t length = TRY(to_uint32(realm, descriptor.value));
    if (length != TRY(to_number(realm, descriptor.value)))
      return throw_range_error(realm, "Invalid array length");
    wanted.value = Value::integer(length);
  }
  PropertyDescriptor current;
  array->ordinary_get_own_property(names().length, current);
  if (!is_compatible_descriptor(false, wanted, &current)) return false;
  const bool deleted_all = wanted.value.is_hole() || array->set_length(wanted.value.as_number());
  if (wanted.has(kWritable) && !wanted.is(kWritable))
    array->put(names().length, Value::integer(array->length), kNoAttributes);
  return deleted_all;
}

}  // namespace tercel
