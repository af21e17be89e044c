// ECMA-262, operations on objects.

#include <algorithm>

#include <cstring>
#include "engine/object/layout.h"
#include "engine/object/object_internal.h"
#include "engine/object/realm.h"
#include "engine/object/watches.h"

namespace tercel {

namespace {

Result<void> restrict_ordinary(Object* object, IntegrityLevel level) {
  const bool freezes = level == IntegrityLevel::kFrozen;
  if (is_dense(object->element_mode())) {
    if (is_writable_dense(object->element_mode())) {
      // This array's fate says nothing of the others from its site.
      if (auto* array = object->try_as<Array>()) array->site.set(array, nullptr);
      TRY(object->reserve_elements(ElementMode::kValue, 0));
    }
    object->set_element_mode(
        std::max(object->element_mode(), freezes ? ElementMode::kFrozen : ElementMode::kSealed));
  }
  if (freezes && complete_shape(object)->is_watched())
    object_runtime().watches->fire_all(object, Reason::kFrozen);
  object->flags &= ~Object::kPlainArray;
  object->set_shape(complete_shape(object)->restrict(freezes ? Shape::Step::kFreeze : Shape::Step::kSeal));
  return {};
}

[[gnu::noinline]] Value list_enumerable_keys(Object* object) {
  Shape* shape = complete_shape(object);
  if (shape->enumerable_keys.is_undefined()) {
    ValueVector keys;
    for (const PropertyTable::Entry& entry : shape->properties()->entries()) {
      if (entry.state == PropertyTable::Entry::State::kName && (entry.property.attributes & kEnumerable) &&
          entry.key().is_string()) {
        keys.push_back(entry.key().pack());
      }
    }
    shape->enumerable_keys.set(shape, List::create(keys).value());
  }
  return shape->enumerable_keys.get();
}

}  // namespace

Result<Value> Object::get(Realm& realm, PropertyKey key) { return get(realm, key, this); }

Result<void> Object::set_or_throw(Realm& realm, PropertyKey key, Value value) {
  if (!TRY(set(realm, key, value, this))) return throw_cannot_set(realm, this, key);
  return {};
}

Result<bool> Object::create_data_property(Realm& realm, PropertyKey key, Value value) {
  if (!is_exotic() && ordinary_is_extensible()) {
    if (key.is_index() && is_writable_or_none(element_mode()) &&
        (kind() != CellKind::kArray || (flags & kPlainArray))) {
      TRY(put_element(key.as_index(), value));
      return true;
    }
    if (!key.is_index() && !find_own(key)) {
      add_property(this, key, value, kDefaultAttributes);
      return true;
    }
  }
  return define_own_property(realm, key, PropertyDescriptor::data(value));
}

Result<void> Object::create_data_property_or_throw(Realm& realm, PropertyKey key, Value value) {
  if (!TRY(create_data_property(realm, key, value))) return throw_cannot_define(realm, this, key);
  return {};
}

Result<void> Object::define_property_or_throw(Realm& realm, PropertyKey key,
                                              const PropertyDescriptor& descriptor) {
  if (!TRY(define_own_property(realm, key, descriptor))) return throw_cannot_define(realm, this, key);
  return {};
}

Result<void> Object::delete_property_or_throw(Realm& realm, PropertyKey key) {
  if (TRY(delete_property(realm, key))) return {};
  return throw_type_error(realm, "Cannot delete property '" + key.describe() + "' of " + describe(this));
}

Result<bool> Object::has_own_property(Realm& realm, PropertyKey key) {
  if (is_exotic_for(key)) {
    PropertyDescriptor descriptor;
    return get_own_property(realm, key, descriptor);
  }
  if (key.is_index() && element_mode() != ElementMode::kSparse)
    return !dense_element(key.as_index()).is_hole();
  return find_own(key).has_value();
}

Result<bool> Object::set_integrity_level(Realm& realm, IntegrityLevel level) {
  if (!is_exotic() && !(shape()->flags & Shape::kGlobal)) {
    TRY(restrict_ordinary(this, level));
    return true;
  }
  if (!TRY(prevent_extensions(realm))) return false;
  ValueVector keys;
  TRY(own_keys(realm, keys));
  for (const Value packed : keys) {
    TRY(object_runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    PropertyDescriptor wanted{.present = kConfigurable};
    if (level == IntegrityLevel::kFrozen) {
      PropertyDescriptor current;
      if (!TRY(get_own_property(realm, key, current))) continue;
      if (!current.is_accessor()) wanted.set(kWritable, false);
    }
    TRY(define_property_or_throw(realm, key, wanted));
  }
  return true;
}

Result<bool> Object::test_integrity_level(Realm& realm, IntegrityLevel level) {
  if (TRY(is_extensible(realm))) return false;
  if (!is_exotic() && shape()->step() == Shape::Step::kFreeze) return true;
  ValueVector keys;
  TRY(own_keys(realm, keys));
  for (const Value packed : keys) {
    TRY(object_runtime().poll());
    PropertyDescriptor current;
    if (!TRY(get_own_property(realm, PropertyKey::unpack(packed), current))) continue;
    if (current.is(kConfigurable) ||
        (level == IntegrityLevel::kFrozen && current.is_data() && current.is(kWritable)))
      return false;
  }
  return true;
}

Value cached_enumerable_keys(Object* object) {
  const ElementMode mode = object->element_mode();
  if (mode != ElementMode::kNone && !(is_dense(mode) && object->elements->used == 0)) return Value::hole();
  const Shape* shape = object->shape();
  const bool is_listed = !shape->enumerable_keys.is_undefined() && !(shape->flags & Shape::kLazyFunction);
  return is_listed ? shape->enumerable_keys.get() : list_enumerable_keys(object);
}

Object* clone_by_shape(Realm& realm, const Object* source) {
  Shape* shape = source->shape();
  if (source->kind() != CellKind::kObject || source->element_mode() != ElementMode::kNone ||
      shape->is_dictionary() || !shape->has_only_plain_data || !shape->prototype ||
      shape->prototype.get() != realm.intrinsic_if_made(Intrinsic::kObjectPrototype))
    return nullptr;
  // The plan has often changed because such copies gain properties, and each would then be converted.
  if (shape->is_packed() && !shape->root_shape->layout->is_current(source)) return nullptr;
  Object* clone = Object::create(shape);
  const size_t first = shape->is_packed() ? sizeof(Cell) : sizeof(Object);
  std::memcpy(clone->at<char>(first), source->at<char>(first), shape->inline_end - first);
  clone->barrier();
  if (shape->spilled_count > 0) {
    std::copy_n(source->spilled->data(), shape->spilled_count, clone->spilled->data());
    clone->spilled->barrier();
  }
  return clone;
}

Result<void> copy_data_properties(Realm& realm, Object* target, Value source, Values excluded) {
  if (source.is_nullish()) return {};
  Object* from = TRY(to_object(realm, source));
  const auto is_excluded = [&](PropertyKey key) {
    return std::find(excluded.begin(), excluded.end(), key.pack()) != excluded.end();
  };

  ValueVector keys;
  TRY(from->own_keys(realm, keys));
  for (const Value packed : keys) {
    TRY(object_runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    PropertyDescriptor descriptor;
    if (is_excluded(key) || !TRY(from->get_own_property(realm, key, descriptor)) ||
        !descriptor.is(kEnumerable))
      continue;
    TRY(target->create_data_property_or_throw(realm, key, TRY(from->get(realm, key))));
  }
  return {};
}

}  // namespace tercel
