#pragma once

// A shape describes an object's prototype and named properties; its index is its id.
//
// Shared shapes never change. They form trees: each adds, changes or deletes one property of its parent, and
// the runtime's transition table finds the child, so objects built alike have the same shape.
//
// A dictionary shape belongs to one object and changes in place. Caches may hold its present properties, so
// it takes a new id when one of them is changed or deleted; they never hold that a property is absent from
// it, unless it is watched.

#include "engine/object/property.h"
#include "engine/value/value_array.h"

namespace tercel {

class Layout;

// The properties of a shape, in order of creation, with a hash index.
class PropertyTable : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kPropertyTable;

  struct Entry {
    enum class State : uint8_t { kDeleted, kName, kIndex };

    PropertyKey key() const {
      return state == State::kIndex ? PropertyKey::from_index(id) : PropertyKey::from_name(cell_at<Name>(id));
    }

    uint32_t id;  // The name's cell index, or the array index.
    Property property;
    State state;
  };

  static PropertyTable* create(uint32_t capacity);

  // Includes deleted entries.
  std::span<Entry> entries() const { return {at<Entry>(sizeof(PropertyTable)), used_}; }
  Entry* find(PropertyKey key) const;
  // The key is absent. Returns the table that has it, which is a new one if this was full.
  [[nodiscard]] PropertyTable* add(PropertyKey key, Property property);
  void remove(Entry* entry);
  PropertyTable* copy(uint32_t capacity) const;

  void trace(Marker& marker) const { trace_part(marker, 0, SIZE_MAX); }
  void trace_part(Marker& marker, size_t begin, size_t end) const;

 private:
  uint32_t capacity() const { return word; }
  uint32_t* buckets() const { return at<uint32_t>(sizeof(PropertyTable) + capacity() * sizeof(Entry)); }
  uint32_t first_bucket(uint32_t id) const;
  void append(const Entry& entry);

  uint32_t used_ = 0;
  uint32_t live_ = 0;
};

class Shape : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kShape;

  // An object that would have more named properties becomes a dictionary: it is probably a table.
  static constexpr uint32_t kMaxSharedProperties = 128;
  // So does one that would have been through more deletions and redefinitions: it churns.
  static constexpr uint32_t kMaxSharedEdits = 8;

  // Bits of `flags`.
  static constexpr uint8_t kDictionary = 1;
  static constexpr uint8_t kWatched = 2;  // A dictionary whose changes go to Watches.
  static constexpr uint8_t kNotExtensible = 4;
  static constexpr uint8_t kLazyFunction = 8;  // `length`, `name` and `prototype` are yet to be made.
  static constexpr uint8_t kPacked = 16;
  static constexpr uint8_t kGlobal = 32;  // Data properties are Binding cells.
  static constexpr uint8_t kCached = 64;  // A dictionary that some cache has seen.
  static constexpr uint8_t kHasAccessors = 128;

  // How a shared shape differs from its parent.
  enum class Step : uint8_t { kRoot, kAdd, kChange, kDelete, kPreventExtensions, kSeal, kFreeze };

  // `inline_end` is the size of the object; its inline slots start at `inline_begin`.
  static Shape* root(Object* prototype, CellKind kind, uint32_t inline_begin, uint32_t inline_end,
                     uint8_t flags = 0);
  // A root that no table finds.
  static Shape* create_root(Object* prototype, CellKind kind, uint32_t inline_begin, uint32_t inline_end,
                            uint8_t flags);

  bool is_dictionary() const { return flags & kDictionary; }
  bool is_watched() const { return flags & kWatched; }
  bool is_packed() const { return flags & kPacked; }
  bool is_extensible() const { return !(flags & kNotExtensible); }
  // Whether no new object gets this shape, because its layout has moved on.
  bool is_deprecated() const { return root_shape->deprecated; }
  Step step() const { return static_cast<Step>(mode); }

  std::optional<Property> find(PropertyKey key);
  // All its properties, in order. The table is only good until the next change to any object of this shape.
  PropertyTable* properties();

  // Transitions of a shared shape. The first takes the next boxed slot.
  Shape* add(PropertyKey key, Attributes attributes);
  Shape* add(PropertyKey key, Property property);
  Shape* change(PropertyKey key, Attributes attributes);
  Shape* remove(PropertyKey key);
  Shape* restrict(Step step);
  // The same properties at the same places, under another prototype.
  Shape* with_prototype(Object* new_prototype);

  // A dictionary with the same properties. A dictionary gives up its table to the new one.
  Shape* to_dictionary();
  // For a dictionary, after a change that may have replaced its table.
  void set_table(PropertyTable* new_table) {
    if (new_table == table.get()) return;
    table.set(this, new_table);
    index_order.set(this, nullptr);
  }
  // Takes the next free boxed slot of a dictionary, or of a shape being made.
  Property take_slot(Attributes attributes);

  void trace(Marker& marker) const;
  void sweep_weak(Marker& marker);

  Field<Object> prototype;
  Field<Shape> parent;
  Field<Shape> root_shape;
  Field<Name> key;  // What the step concerns.
  Property property{};
  Field<PropertyTable> table;  // Made on demand for a shared shape.
  Ref<Shape> last_child;       // Weak.
  Field<Layout> layout;        // In a root that a Layout made.
  Field<Bytes> index_order;    // Of a dictionary's table, made on demand; see sparse_walk.cpp.
  Slot enumerable_keys;        // A List, or undefined.
  Field<Bytes> quoted_keys;    // Of a shared shape, made on demand; see json_writer.cpp.
  uint32_t property_count = 0;
  uint32_t spilled_count = 0;
  uint32_t free_spilled = 0;  // A dictionary's list of vacated slots: an offset, or 0.
  uint16_t inline_begin = 0;
  uint16_t inline_next = 0;
  uint16_t inline_end = 0;
  uint8_t edit_count = 0;
  CellKind object_kind = CellKind::kObject;
  bool deprecated = false;
  // For a watched shape: its object lies between a plain array and Array.prototype.
  bool is_above_plain_arrays = false;
  // For a watched shape: the `non_ancestors` of some shape speak for its object's prototype.
  bool is_in_known_chain = false;
  // For a shared shape: each step from its root has added a public property with the default attributes.
  bool has_only_plain_data = true;
  // Its children are in ShapeTable::transitions. An only child is not, since `last_child` finds it.
  bool has_listed_children = false;
  // In a packed shape, bit n says that the four bytes at offset 8 + 4n are a reference, and in
  // `value_fields` that the eight there are a value.
  uint64_t reference_fields = 0;
  uint64_t value_fields = 0;
  // No prototype on the chain has one of these as its ancestor_bit. It starts empty, `instanceof` fills it,
  // and it holds as long as Invariant::kStableAncestors does.
  uint64_t non_ancestors = 0;
  static uint64_t ancestor_bit(uint32_t prototype) { return uint64_t{1} << (prototype * 0x9E3779B1U >> 26); }

 private:
  Shape* clone() const;
  Shape* transition(Step step, PropertyKey step_key, Property step_property);
};

}  // namespace tercel
