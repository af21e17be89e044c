// Finding properties in shapes, and the transitions between them.

#include "engine/object/shape.h"

#include <absl/container/inlined_vector.h>

#include "engine/object/object.h"
#include "engine/object/realm.h"
#include "engine/object/shape_table.h"

namespace tercel {

namespace {

// Up to this many properties, walking the parents is as quick as a table, and needs no memory.
constexpr uint32_t kMaxLinearSearch = 8;

Shape* allocate_shape() {
  auto* shape = Heap::current().make<Shape>();
  Heap::current().tenure(shape);
  return shape;
}

// A parent, a key and a step decide the offset, so that is no part of it.
ShapeTable::Key transition_key(const Shape& parent, Shape::Step step, uint32_t name, Property property) {
  return {uint64_t{parent.index()} << 32 | name, static_cast<uint32_t>(step) << 8 | property.attributes};
}

PropertyTable* apply_step(PropertyTable* table, const Shape& shape) {
  switch (shape.step()) {
    case Shape::Step::kAdd: return table->add(PropertyKey::from_name(shape.key), shape.property);
    case Shape::Step::kChange:
      table->find(PropertyKey::from_name(shape.key))->property = shape.property;
      break;
    case Shape::Step::kDelete: table->remove(table->find(PropertyKey::from_name(shape.key))); break;
    case Shape::Step::kSeal:
    case Shape::Step::kFreeze:
      for (PropertyTable::Entry& entry : table->entries()) {
        if (entry.state == PropertyTable::Entry::State::kDeleted || entry.key().is_private()) continue;
        entry.property.attributes &=
            ~(shape.step() == Shape::Step::kSeal ? kConfigurable : kConfigurable | kWritable);
      }
      break;
    case Shape::Step::kRoot:
    case Shape::Step::kPreventExtensions: break;
  }
  return table;
}

}  // namespace

Shape* Shape::create_root(Object* prototype, CellKind kind, uint32_t inline_begin, uint32_t inline_end,
                          uint8_t flags) {
  if (prototype) prototype->make_watched();
  Shape* shape = allocate_shape();
  shape->flags = flags;
  shape->prototype.set(shape, prototype);
  shape->root_shape.set(shape, shape);
  shape->object_kind = kind;
  shape->inline_begin = shape->inline_next = inline_begin;
  shape->inline_end = inline_end;
  return shape;
}

Shape* Shape::root(Object* prototype, CellKind kind, uint32_t inline_begin, uint32_t inline_end,
                   uint8_t flags) {
  // A prototype is a dictionary, which has no transitions, so its last_child can hold the last root under it.
  Shape* known =
      prototype && prototype->shape()->is_watched() ? prototype->shape()->last_child.get() : nullptr;
  if (known && known->object_kind == kind && known->inline_begin == inline_begin &&
      known->inline_end == inline_end && known->flags == flags)
    return known;
  const ShapeTable::Key key(uint64_t{Ref(prototype).index()} << 32 | inline_begin << 16 | inline_end,
                            static_cast<uint32_t>(kind) << 8 | flags);
  auto& roots = object_runtime().shapes->roots;
  Shape* shape = roots.find(key);
  if (!shape) {
    shape = create_root(prototype, kind, inline_begin, inline_end, flags);
    roots.add(key, shape);
  }
  if (prototype) prototype->shape()->last_child = shape;
  return shape;
}

Shape* Shape::clone() const {
  Shape* shape = allocate_shape();
  shape->flags = flags;
  shape->prototype.set(shape, prototype);
  shape->root_shape.set(shape, root_shape);
  shape->property_count = property_count;
  shape->spilled_count = spilled_count;
  shape->free_spilled = free_spilled;
  shape->inline_begin = inline_begin;
  shape->inline_next = inline_next;
  shape->inline_end = inline_end;
  shape->edit_count = edit_count;
  shape->object_kind = object_kind;
  shape->is_above_plain_arrays = is_above_plain_arrays;
  shape->is_in_known_chain = is_in_known_chain;
  shape->reference_fields = reference_fields;
  shape->value_fields = value_fields;
  return shape;
}

std::optional<Property> Shape::find(PropertyKey wanted) {
  if (!table) {
    if (wanted.is_index()) return std::nullopt;
    const uint32_t id = wanted.pack().payload();
    if (last_child && last_child->key.index() == id && last_child->step() == Step::kAdd) return std::nullopt;
    if (property_count <= kMaxLinearSearch && edit_count == 0 && is_extensible()) {
      for (const Shape* shape = this; shape->parent; shape = &*shape->parent) {
        if (shape->key.index() == id) return shape->property;
      }
      return std::nullopt;
    }
  }
  const PropertyTable::Entry* entry = properties()->find(wanted);
  return entry ? std::optional(entry->property) : std::nullopt;
}

PropertyTable* Shape::properties() {
  if (table) return &*table;
  PropertyTable* result = nullptr;
  if (parent && parent->table && step() == Step::kAdd && property_count > kMaxLinearSearch) {
    // Taking the parent's table keeps building an object linear. The parent makes another if it needs one.
    result = apply_step(&*parent->table, *this);
    parent->table.set(&*parent, nullptr);
  } else {
    absl::InlinedVector<const Shape*, 32> steps;
    const Shape* shape = this;
    for (; shape && !shape->table; shape = shape->parent) steps.push_back(shape);
    result = shape ? shape->table->copy(std::max(property_count, shape->property_count))
                   : PropertyTable::create(property_count);
    for (auto next = steps.rbegin(); next != steps.rend(); ++next) result = apply_step(result, **next);
  }
  table.set(this, result);
  return result;
}

Property Shape::take_slot(Attributes attributes) {
  if (inline_next < inline_end) {
    inline_next += sizeof(Value);
    return {static_cast<uint32_t>(inline_next - sizeof(Value)), Storage::kInline, attributes};
  }
  return {static_cast<uint32_t>(ValueArray::kDataOffset + spilled_count++ * sizeof(Value)), Storage::kSpilled,
          attributes};
}

Shape* Shape::transition(Step step, PropertyKey step_key, Property step_property) {
  TERCEL_ASSERT(!is_dictionary());
  const uint32_t id = step_key.cell_index_or_zero();
  if (last_child && last_child->key.index() == id && last_child->step() == step &&
      last_child->property.attributes == step_property.attributes) {
    return &*last_child;
  }
  auto& transitions = object_runtime().shapes->transitions;
  if (has_listed_children) {
    if (Shape* known = transitions.find(transition_key(*this, step, id, step_property)))
      return last_child = known;
  }

  Shape* child = clone();
  child->mode = static_cast<uint8_t>(step);
  child->parent.set(child, this);
  child->key.set(child, id ? step_key.as_name() : nullptr);
  child->property = step_property;
  child->has_only_plain_data = has_only_plain_data && step == Step::kAdd &&
                               step_property.attributes == kDefaultAttributes && !step_key.is_private();
  if (step_property.is_accessor()) child->flags |= kHasAccessors;
  switch (step) {
    case Step::kAdd:
      ++child->property_count;
      if (!is_packed()) {
        child->property = child->take_slot(step_property.attributes);
      } else if (step_property.storage == Storage::kInline) {
        child->value_fields |= uint64_t{1} << (step_property.offset - sizeof(Cell)) / 4;
      } else if (step_property.storage == Storage::kObjectRef ||
                 step_property.storage == Storage::kStringRef) {
        child->reference_fields |= uint64_t{1} << (step_property.offset - sizeof(Cell)) / 4;
      }
      if (step_property.storage == Storage::kArrayLength) {
        child->property = step_property;
        child->spilled_count = spilled_count;
      }
      break;
    case Step::kDelete: --child->property_count; [[fallthrough]];
    case Step::kChange: ++child->edit_count; break;
    default: child->flags |= kNotExtensible; break;
  }
  if (last_child && !std::exchange(has_listed_children, true)) {
    Heap::current().tenure(&*last_child);
    transitions.add(transition_key(*this, last_child->step(), last_child->key.index(), last_child->property),
                    &*last_child);
  }
  if (has_listed_children) transitions.add(transition_key(*this, step, id, step_property), child);
  return last_child = child;
}

Shape* Shape::add(PropertyKey name, Attributes attributes) {
  return add(name, Property{.attributes = attributes});
}

Shape* Shape::add(PropertyKey name, Property added) { return transition(Step::kAdd, name, added); }

Shape* Shape::change(PropertyKey name, Attributes attributes) {
  Property changed = properties()->find(name)->property;
  changed.attributes = attributes;
  return transition(Step::kChange, name, changed);
}

Shape* Shape::remove(PropertyKey name) { return transition(Step::kDelete, name, {}); }

Shape* Shape::restrict(Step restriction) {
  if (!is_dictionary()) return step() >= restriction ? this : transition(restriction, {}, {});
  Shape* shape = to_dictionary();
  shape->flags |= kNotExtensible;
  shape->mode = static_cast<uint8_t>(restriction);
  apply_step(shape->table, *shape);
  return shape;
}

Shape* Shape::with_prototype(Object* new_prototype) {
  TERCEL_ASSERT(!is_packed());
  if (is_dictionary()) {
    if (new_prototype) new_prototype->make_watched();
    Shape* shape = to_dictionary();
    shape->prototype.set(shape, new_prototype);
    return shape;
  }
  std::vector<const Shape*> steps;
  for (const Shape* shape = this; shape->parent; shape = shape->parent) steps.push_back(shape);
  Shape* shape = root(new_prototype, object_kind, inline_begin, inline_end, root_shape->flags);
  for (auto next = steps.rbegin(); next != steps.rend(); ++next) {
    const Shape& old = **next;
    shape = shape->transition(old.step(), old.key ? PropertyKey::from_name(old.key) : PropertyKey(),
                              old.property);
  }
  keep_alive(this);
  return shape;
}

Shape* Shape::to_dictionary() {
  TERCEL_ASSERT(!is_packed());
  PropertyTable* own_table = is_dictionary() ? &*table : properties()->copy(property_count + 1);
  Shape* shape = clone();
  shape->flags = (flags | kDictionary) & ~kCached;
  shape->root_shape.set(shape, shape);
  shape->table.set(shape, own_table);
  shape->index_order.set(shape, index_order);
  // No object has the old id again, so caches drop it when they next miss.
  if (is_dictionary()) deprecated = true;
  return shape;
}

void Shape::trace(Marker& marker) const {
  marker.mark_all(prototype, parent, root_shape, key, table, layout, index_order, enumerable_keys,
                  quoted_keys);
  if (last_child && marker.is_full()) marker.add_cache(this);
}

void Shape::sweep_weak(Marker& marker) {
  if (marker.is_dead(last_child.index())) last_child = nullptr;
}

}  // namespace tercel
