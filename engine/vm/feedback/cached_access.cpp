// Reads that run no code, for sites that have met too many shapes or keys to list.

#include "engine/vm/feedback/cached_access.h"

#include "engine/object/lasting_names.h"

namespace tercel {

namespace {

// 0 for what has no properties, and for a kind of primitive that has not been read from yet.
uint32_t primitive_cache_shape(const Realm& realm, Value base) {
  if (!base.is_string() && !base.is_number() && !base.is_boolean()) return 0;
  const CommonShape kind = base.is_string()   ? CommonShape::kString
                           : base.is_number() ? CommonShape::kNumber
                                              : CommonShape::kBoolean;
  return Ref<Shape>(realm.common_shape(kind)).index();
}

// Whether looking for the key could give a function the properties that it has put off.
bool may_complete_function(const Object* object, PropertyKey key) {
  if (key != names().length && key != names().name && key != names().prototype) return false;
  while (object && !(object->shape()->flags & Shape::kLazyFunction)) object = object->prototype();
  return object != nullptr;
}

[[gnu::noinline]] Value read_unlisted(Realm& realm, Value base, uint32_t shape, uint32_t name) {
  const PropertyKey key = PropertyKey::from_name(cell_at<Name>(name));
  Object* object = base.is_object() ? base.as_object() : nullptr;
  if (object && is_table(object)) return read_table(object, key);
  if (may_complete_function(object ? object : cell_at<Shape>(shape)->prototype.get(), key))
    return Value::hole();
  const NoCollection no_collection;
  return read_cached(learn_read_in_place(realm, {}, base, key.as_name()), base);
}

[[gnu::always_inline]] inline Value read_name(Realm& realm, Value base, uint32_t name) {
  const uint32_t shape = base.is_object() ? base.as_object()->word : primitive_cache_shape(realm, base);
  if (shape == 0) [[unlikely]]
    return Value::hole();
  const CacheEntry* entry = runtime().megamorphic->find_read(shape, name);
  if (!entry) [[unlikely]]
    return read_unlisted(realm, base, shape, name);
  // These two are most of the rest, and a test predicts better than the table of actions.
  if (entry->action == CacheAction::kConstant) return fetch(AccessSource::kTarget, *entry, base);
  if (entry->action == CacheAction::kAbsent) return Value::undefined();
  return read_cached(*entry, base);
}

[[gnu::noinline]] Value read_by_new_key(Realm& realm, Value base, Value raw_key) {
  if (raw_key.is_undefined()) return read_plain_data(realm, base, names().undefined.as_name()->index());
  const bool is_index = raw_key.is_int32() && raw_key.as_int32() >= 0;
  if (!is_index && !raw_key.is_string()) return Value::hole();
  const PropertyKey key =
      is_index ? PropertyKey::from_index(raw_key.as_int32()) : PropertyKey::from_string(raw_key.as_string());
  if (!key.is_index()) return read_plain_data(realm, base, key.as_name()->index());
  if (!base.is_object()) return is_past_string(realm, base, key) ? Value() : Value::hole();
  const Value item = base.as_object()->dense_element(key.as_index());
  return item.is_hole() && (Array::if_plain(base) || inherits_no_elements(base.as_object())) ? Value() : item;
}

}  // namespace

bool is_past_string(Realm& realm, Value base, PropertyKey index) {
  if (!base.is_string() || index.as_index() < base.as_string()->length()) return false;
  const Shape* shape = primitive_shape(realm, base);
  const Object* next = shape->prototype->prototype();
  return !shape->prototype->find_own(index) && next && next->kind() == CellKind::kImmutablePrototype &&
         runtime().holds(Invariant::kNoInheritedElements);
}

Slot* find_in_table(Value base, uint32_t name, Attributes wanted) {
  if (!base.is_object() || !is_table(base.as_object()) || base.as_object()->is_exotic()) return nullptr;
  const Object* object = base.as_object();
  const PropertyTable::Entry* entry =
      object->shape()->table->find(PropertyKey::from_name(cell_at<Name>(name)));
  if (!entry || (entry->property.attributes & (wanted | kAccessor)) != wanted ||
      entry->property.storage != Storage::kSpilled ||
      ((wanted & kWritable) && !lasting::try_to_allow_overwriting(cell_at<Name>(name))))
    return nullptr;
  return object->spilled->at<Slot>(entry->property.offset);
}

Value has_own_if_known(Value base, Value key) {
  if (!base.is_object()) return Value::hole();
  const Object* object = base.as_object();
  if (key.is_int32() && key.as_int32() >= 0 && is_dense_or_none(object->element_mode()))
    return Value::boolean(!object->dense_element(key.payload()).is_hole());
  const uint32_t name = known_name(key);
  if (name == 0) return Value::hole();
  if (const CacheEntry* entry = runtime().megamorphic->find_read(object->word, name)) {
    if (entry->action == CacheAction::kField && entry->storage != Storage::kBinding)
      return Value::boolean(true);
    if (entry->action == CacheAction::kAbsent) return Value::boolean(false);
  }
  const Shape* shape = object->shape();
  if (!shape->is_dictionary() || (shape->flags & Shape::kLazyFunction) || object->is_exotic() ||
      (key.is_string() && !PropertyKey::is_known_name(cell_at<String>(name))))
    return Value::hole();
  return Value::boolean(shape->table->find(PropertyKey::from_name(cell_at<Name>(name))) != nullptr);
}

Value read_table(Object* table, PropertyKey key) {
  if (key.is_private() || may_complete_function(table, key)) return Value::hole();
  for (Object* link = table; link && !link->is_exotic() && link->shape()->is_dictionary();) {
    if (const PropertyTable::Entry* entry = link->shape()->table->find(key))
      return entry->property.is_accessor() || entry->property.storage == Storage::kBinding
                 ? Value::hole()
                 : link->load(entry->property);
    link = link->prototype();
    if (!link) return Value::undefined();
  }
  return Value::hole();
}

Value read_plain_data(Realm& realm, Value base, uint32_t name) { return read_name(realm, base, name); }

Value read_plain_data_by_key(Realm& realm, Value base, Value key) {
  const uint32_t name = known_name(key);
  if (name == 0 || (key.is_string() && !PropertyKey::is_known_name(cell_at<String>(name)))) [[unlikely]]
    return read_by_new_key(realm, base, key);
  return read_name(realm, base, name);
}

void learn_ancestors(Shape* shape) {
  uint64_t ancestors = 0;
  for (const Object* link = shape->prototype; link; link = link->prototype()) {
    // Only a watched object reports that its prototype has changed.
    if (!link->shape()->is_watched()) return;
    link->shape()->is_in_known_chain = true;
    ancestors |= Shape::ancestor_bit(link->index());
  }
  shape->non_ancestors = ~ancestors;
}

}  // namespace tercel
