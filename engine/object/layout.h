#pragma once

// A layout decides what the objects of one constructor, or of all literals with the same keys, are born as.
//
// Its first objects are boxed and roomy, and are kept as samples. If they agree on their keys, the layout
// makes a plan of raw fields, converts the samples, and later objects are born packed. A plan only reserves
// space: a packed object still gains its properties by ordinary transitions.
//
// A value that does not fit widens the plan. The old shapes are then deprecated, and a cache that meets one
// moves the object to the new plan if its cell is large enough. So at first a plan's cells are roomy: as
// large as those of boxed objects.

#include "engine/object/function.h"
#include "engine/object/shape.h"

namespace tercel {

// Whether a field of this storage can hold the value.
bool fits_storage(Storage storage, Value value);

class Layout : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kLayout;
  static constexpr uint32_t kSampleCount = 8;
  static constexpr uint16_t kPostponedCount = 500;

  enum class State : uint8_t { kSampling, kBoxed, kPacked };

  // `keys` may be null.
  static Layout* for_literal(Realm& realm, ValueArray* keys);
  // Null if the function's `prototype` is not an object.
  static Layout* for_constructor(Function* new_target);
  // The same without making one: null if the function has none for its present `prototype`.
  static Layout* if_current(const Function* new_target) {
    Layout* layout = new_target->layout;
    return layout && *new_target->spilled->at<Value>(layout->prototype_offset) == Value(&*layout->prototype)
               ? layout
               : nullptr;
  }

  // Changes whenever birth_shape or settled_size does.
  uint32_t generation() const { return word; }
  State state() const { return static_cast<State>(mode); }
  bool is_roomy() const { return roomy_count_left_ > 0; }
  // Optimized code is about to rely on the shapes of the samples, and settling would throw that code away. So
  // the layout waits until it has made enough objects for packing to pay. A parser or a session never gets
  // that far.
  void postpone_settling() {
    if (state() == State::kSampling) unsettled_count_limit_ = kPostponedCount;
  }

  // Whether one of its objects has the shapes that new ones get.
  bool is_current(const Object* object) const;

  // A constructor's empty object.
  Object* instantiate();
  // A literal's object, with one value for each key.
  Object* instantiate(const Value* values);

  // Where a packed object keeps a new property. If there is no room it is converted, and is then boxed or
  // packed to a wider plan.
  static std::optional<Property> place(Object* object, PropertyKey key, Value value);
  // Converts a packed object so that its existing property `key` can hold `value`.
  static void make_room(Object* object, PropertyKey key, Value value);
  // Makes a packed object boxed.
  static void unpack(Object* object);
  // Moves an object with a deprecated shape to its layout's present one, if that is possible.
  static void migrate(Object* object);

  void trace(Marker& marker);
  void sweep_weak(Marker& marker);

  // The shape of new objects: for a literal, with its keys.
  Field<Shape> birth_shape;
  // The same once sampling is over, and until then null. Generated code reads it.
  Ref<Shape> settled_shape;
  // With it, the first eight bytes of a new object, and the size of its cell.
  uint32_t settled_size = 0;
  uint64_t settled_header = 0;
  Field<Object> prototype;
  // For a constructor, where its out-of-line array has `prototype`.
  uint32_t prototype_offset = 0;
  Field<ValueArray> keys;
  // For a literal, the Property of each key in birth_shape.
  Field<Bytes> fields;

  const Property* literal_fields() const { return reinterpret_cast<const Property*>(fields->data()); }

 private:
  struct Plan;

  static Layout* create(Object* prototype, ValueArray* keys, uint32_t sample_slots);
  void set_root(Shape* root, State new_state);
  void adopt(const Plan& new_plan);
  void settle_boxed(uint32_t slots);
  void settle();
  void stop_being_roomy();
  Object* sample(Object* object);
  Plan read_plan() const;
  Shape* root_for_misfit(const Object* object);

  // The key, then the offset and storage as an int32, for each planned field.
  Field<ValueArray> plan_;
  // For objects that did not fit the present plan. It is deprecated with the plan, so they may rejoin the
  // next.
  Field<Shape> misfit_root_;
  Ref<Object> samples_[kSampleCount];  // Weak.
  uint8_t sample_count_ = 0;
  uint8_t misfit_count_ = 0;
  // The objects that were made after the samples and before settling.
  uint16_t unsettled_count_ = 0;
  uint16_t unsettled_count_limit_ = 0;
  uint16_t roomy_count_left_ = 0;
};

// Remembers the widest element mode that the arrays of one literal, or one call of `Array`, have needed.
struct ArraySite {
  // It is tenured, for the feedback that takes it.
  static Cell* create();
  static ElementMode mode(const Cell* site) { return static_cast<ElementMode>(site->mode); }
  static void widen(Cell* site, ElementMode mode);
  // Whether one more of its older arrays may be widened to its mode. Each may cost an exit, so only a few
  // are.
  static bool take_straggler(Cell* site);
};

}  // namespace tercel
