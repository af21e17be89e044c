// Learns the fields of a constructor or literal, settles on a layout, and widens it.

#include "engine/object/layout.h"

#include <algorithm>

#include "engine/object/shape_table.h"
#include "engine/object/watches.h"

namespace tercel {

namespace {

constexpr uint32_t kMaxSlots = (kMaxInlineCellSize - sizeof(Object)) / sizeof(Value);
// What `{}` gets, and what a literal's samples and a constructor's roomy cells get beyond their keys.
constexpr uint32_t kSpareSlots = 4;
// One odd object should not change the plan for all: a key is added after this many have lacked room...
constexpr uint8_t kMisfitsToExtend = 3;
// ...and after this many the objects are taken to disagree, and are born boxed.
constexpr uint8_t kMisfitsToGiveUp = 24;

// So many objects of a new plan get a cell that any wider plan fits in. A program's long-lived objects tend
// to come before its values have shown their range, as vectors of zeros do, and each that could not move
// would give its sites one more shape for good.
constexpr uint16_t kRoomyCount = 1000;

uint32_t boxed_size(uint32_t slots) { return sizeof(Object) + std::min(slots, kMaxSlots) * sizeof(Value); }

Storage storage_for(Value value) {
  if (value.is_number()) return value.is_int32() ? Storage::kInt32 : Storage::kDouble;
  if (value.is_object() || value.is_null()) return Storage::kObjectRef;
  return value.is_string() ? Storage::kStringRef : Storage::kInline;
}

Storage widened(Storage storage, Value value) {
  if (fits_storage(storage, value)) return storage;
  return storage == Storage::kInt32 && value.is_number() ? Storage::kDouble : Storage::kInline;
}

bool is_narrow(Storage storage) { return storage != Storage::kInline && storage != Storage::kDouble; }

// One that belongs to no layout, and uses all of the object's cell.
Shape* boxed_root_for(const Object* object) {
  const uint32_t size = std::min<size_t>(Heap::current().size_of(object), kMaxInlineCellSize);
  return Shape::root(object->prototype(), CellKind::kObject, sizeof(Object), size);
}

// An object's named properties, read out so that its cell can be laid out afresh.
class Contents {
 public:
  explicit Contents(Object* object) : object_(object), extensible_(object->shape()->is_extensible()) {
    for (const PropertyTable::Entry& entry : object->shape()->properties()->entries()) {
      if (entry.state == PropertyTable::Entry::State::kDeleted) continue;
      items_.push_back(entry.key().pack());
      items_.push_back(object->load(entry.property));
      items_.push_back(Value::int32(entry.property.attributes));
    }
  }

  size_t size() const { return items_.size() / 3; }
  PropertyKey key(size_t i) const { return PropertyKey::unpack(items_[3 * i]); }
  Value value(size_t i) const { return items_[3 * i + 1]; }
  Attributes attributes(size_t i) const { return items_[3 * i + 2].as_int32(); }

  // `root` is boxed, or has a plan that these properties fit.
  void rebuild(Shape* root) const {
    const bool has_elements = !object_->shape()->is_packed() && object_->elements;
    Elements* elements = has_elements ? object_->elements.get() : nullptr;
    std::fill(object_->at<char>(sizeof(Cell)), object_->at<char>(root->inline_end), 0);
    object_->flags = root->is_packed() ? Object::kPacked : 0;
    object_->set_shape(root);
    if (elements) object_->elements.set(object_, elements);
    for (size_t i = 0; i < size(); ++i) object_->put(key(i), value(i), attributes(i));
    if (!extensible_) object_->set_shape(object_->shape()->restrict(Shape::Step::kPreventExtensions));
  }

 private:
  Object* object_;
  bool extensible_;
  ValueVector items_;
};

}  // namespace

bool fits_storage(Storage storage, Value value) {
  switch (storage) {
    case Storage::kInt32:
      return value.is_int32() || (value.is_double() && Value::number(value.as_double()).is_int32());
    case Storage::kDouble: return value.is_number();
    case Storage::kObjectRef: return value.is_object() || value.is_null();
    case Storage::kStringRef: return value.is_string() || value.is_null();
    default: return true;
  }
}

// The keys are kept alive by the shapes or the plan that they came from.
struct Layout::Plan {
  struct PlannedField {
    PropertyKey key;
    Storage storage;

    bool operator==(const PlannedField&) const = default;
  };

  uint32_t cell_size() const {
    uint32_t size = sizeof(Cell);
    for (const PlannedField& field : fields) size += is_narrow(field.storage) ? 4 : 8;
    return round_cell_size(size);
  }

  // Takes in an object whose keys start the plan, or continue it. False if they are other keys.
  bool absorb(const Contents& contents) {
    for (size_t i = 0; i < contents.size(); ++i) {
      if (i == fields.size()) fields.push_back({contents.key(i), storage_for(contents.value(i))});
      if (fields[i].key != contents.key(i) || (contents.attributes(i) & kAccessor)) return false;
      fields[i].storage = widened(fields[i].storage, contents.value(i));
    }
    return true;
  }

  std::vector<PlannedField> fields;
};

Layout* Layout::create(Object* prototype, ValueArray* keys, uint32_t sample_slots) {
  auto* layout = Heap::current().make<Layout>();
  Heap::current().tenure(layout);
  layout->prototype.set(layout, prototype);
  layout->keys.set(layout, keys);
  Shape* root = Shape::create_root(prototype, CellKind::kObject, sizeof(Object), boxed_size(sample_slots), 0);
  root->layout.set(root, layout);
  layout->set_root(root, State::kSampling);
  return layout;
}

Layout* Layout::for_literal(Realm& realm, ValueArray* keys) {
  Object* prototype = realm.intrinsic(Intrinsic::kObjectPrototype);
  const Values wanted = keys ? keys->values() : Values();
  uint64_t hash = prototype->index();
  for (const Value key : wanted) hash = (hash ^ hash >> 29 ^ key.payload()) * 0x9E3779B97F4A7C15;

  auto& literals = object_runtime().shapes->literals;
  if (Layout* layout = literals.find(hash)) {
    const Values known = layout->keys ? layout->keys->values() : Values();
    if (layout->prototype == prototype &&
        std::equal(known.begin(), known.end(), wanted.begin(), wanted.end()))
      return layout;
  }
  Layout* layout = create(prototype, keys, wanted.size() + kSpareSlots);
  // All empty literals share this layout, so their samples would say nothing.
  if (wanted.empty()) layout->settle_boxed(kSpareSlots);
  literals.add(hash, layout);
  return layout;
}

Layout* Layout::for_constructor(Function* new_target) {
  if (Layout* current = if_current(new_target)) return current;
  const std::optional<Property> property = new_target->find_own(names().prototype);
  if (!property || !new_target->load(*property).is_object()) return nullptr;
  Layout* layout = create(new_target->load(*property).as_object(), nullptr, kMaxSlots);
  layout->prototype_offset = property->offset;
  new_target->layout.set(new_target, layout);
  return layout;
}

void Layout::set_root(Shape* root, State new_state) {
  if (birth_shape && birth_shape->root_shape->layout) birth_shape->root_shape->deprecated = true;
  if (misfit_root_) misfit_root_->deprecated = true;
  misfit_root_.set(this, nullptr);
  Shape* shape = root;
  if (keys) {
    auto* table = Heap::current().make<Bytes>(sizeof(Cell) + keys->size() * sizeof(Property));
    for (uint32_t i = 0; i < keys->size(); ++i) {
      const uint32_t planned = root->is_packed() ? plan_->get(2 * i + 1).as_int32() : 0;
      shape = shape->add(PropertyKey::from_string(keys->get(i).as_string()),
                         {planned >> 8, static_cast<Storage>(planned & 0xFF), kDefaultAttributes});
      reinterpret_cast<Property*>(table->data())[i] = shape->property;
    }
    fields.set(this, table);
  }
  mode = static_cast<uint8_t>(new_state);
  birth_shape.set(this, shape);
  ++word;
  if (new_state != State::kSampling) {
    settled_shape = shape;
    settled_size = round_cell_size(
        root->is_packed() ? boxed_size(plan_->size() / 2 + (keys ? 0 : kSpareSlots)) : shape->inline_end);
    roomy_count_left_ = root->is_packed() ? kRoomyCount : 0;
    settled_header = Cell::header(shape->index(), static_cast<uint8_t>(Object::kKind),
                                  shape->is_packed() ? Object::kPacked : 0, 0);
  }
  object_runtime().watches->fire(Fact::state_of(this), Reason::kLayoutChanged);
}

void Layout::settle_boxed(uint32_t slots) {
  set_root(Shape::root(prototype, CellKind::kObject, sizeof(Object), boxed_size(slots)), State::kBoxed);
}

void Layout::adopt(const Plan& new_plan) {
  if (new_plan.fields.empty() || new_plan.cell_size() > kMaxInlineCellSize)
    return settle_boxed(new_plan.fields.size());
  ValueArray* encoded = ValueArray::create(2 * new_plan.fields.size());
  uint32_t offset = sizeof(Cell);
  // Wide fields come first, so that all are aligned.
  for (const bool narrow : {false, true}) {
    for (size_t i = 0; i < new_plan.fields.size(); ++i) {
      const auto [key, storage] = new_plan.fields[i];
      if (is_narrow(storage) != narrow) continue;
      encoded->set(2 * i, key.pack());
      encoded->set(2 * i + 1, Value::int32(offset << 8 | static_cast<uint8_t>(storage)));
      offset += narrow ? 4 : 8;
    }
  }
  plan_.set(this, encoded);
  Shape* root =
      Shape::create_root(prototype, CellKind::kObject, sizeof(Cell), new_plan.cell_size(), Shape::kPacked);
  root->layout.set(root, this);
  set_root(root, State::kPacked);
}

Layout::Plan Layout::read_plan() const {
  Plan plan;
  for (uint32_t i = 0; i < plan_->size(); i += 2) {
    plan.fields.push_back(
        {PropertyKey::unpack(plan_->get(i)), static_cast<Storage>(plan_->get(i + 1).as_int32() & 0xFF)});
  }
  return plan;
}

void Layout::settle() {
  const NoCollection no_collection;
  Plan plan;
  bool agree = true;
  uint32_t slots = keys ? keys->size() : 0;
  for (Object* object : samples_) {
    if (!object || !is_current(object)) continue;
    const Shape* shape = object->shape();
    slots = std::max<uint32_t>(
        slots, (shape->inline_next - shape->inline_begin) / sizeof(Value) + shape->spilled_count);
    agree = agree && !object->elements && shape->edit_count == 0 && plan.absorb(Contents(object));
  }
  if (agree && !plan.fields.empty()) {
    adopt(plan);
  } else {
    settle_boxed(slots > 0 ? slots : kSpareSlots);
  }
  for (Ref<Object>& object : samples_) {
    if (object && object->shape()->is_deprecated()) migrate(object);
    object = nullptr;
  }
}

void Layout::stop_being_roomy() {
  roomy_count_left_ = 0;
  settled_size = round_cell_size(birth_shape->inline_end);
  ++word;
}

bool Layout::is_current(const Object* object) const {
  return object->shape()->root_shape.index() == birth_shape->root_shape.index();
}

Object* Layout::sample(Object* object) {
  Heap::current().tenure(object);
  return samples_[sample_count_++] = object;
}

Object* Layout::instantiate() {
  if (!settled_shape) [[unlikely]] {
    if (sample_count_ < kSampleCount) return sample(Object::create(&*birth_shape));
    if (unsettled_count_++ == unsettled_count_limit_) settle();
  }
  if (is_roomy() && --roomy_count_left_ == 0) stop_being_roomy();
  if (!is_roomy()) return Object::create(&*birth_shape);
  auto* object = Heap::current().make<Object>(settled_size);
  *object->at<uint64_t>(0) = settled_header;
  return object;
}

Object* Layout::instantiate(const Value* values) {
  Object* object = instantiate();
  const uint32_t count = keys ? keys->size() : 0;
  for (uint32_t i = 0; i < count; ++i) {
    const Property field = literal_fields()[i];
    if (!fits_storage(field.storage, values[i])) [[unlikely]] {
      Plan plan = read_plan();
      for (; i < count; ++i) plan.fields[i].storage = widened(plan.fields[i].storage, values[i]);
      adopt(plan);
      return instantiate(values);
    }
    object->initialize(field, values[i]);
  }
  return object;
}

std::optional<Property> Layout::place(Object* object, PropertyKey key, Value value) {
  Layout* layout = object->shape()->root_shape->layout;
  if (!layout->is_current(object)) migrate(object);
  if (!object->shape()->is_packed()) return std::nullopt;
  if (layout->is_current(object)) {
    const uint32_t position = object->shape()->property_count;
    const bool is_next =
        2 * position < layout->plan_->size() && layout->plan_->get(2 * position) == key.pack();
    const uint32_t planned = is_next ? layout->plan_->get(2 * position + 1).as_int32() : 0;
    const auto storage = static_cast<Storage>(planned & 0xFF);
    if (is_next && fits_storage(storage, value)) return Property{planned >> 8, storage};

    Plan plan = layout->read_plan();
    if (is_next) {
      plan.fields[position].storage = widened(storage, value);
      layout->adopt(plan);
      return place(object, key, value);
    }
    if (layout->misfit_count_ >= kMisfitsToExtend && position == plan.fields.size() &&
        object->shape()->edit_count == 0) {
      ++layout->misfit_count_;
      plan.fields.push_back({key, storage_for(value)});
      layout->adopt(plan);
      return place(object, key, value);
    }
  }
  unpack(object);
  return std::nullopt;
}

void Layout::make_room(Object* object, PropertyKey key, Value value) {
  Layout* layout = object->shape()->root_shape->layout;
  if (layout->state() == State::kPacked) {
    Plan plan = layout->read_plan();
    for (auto& field : plan.fields) {
      if (field.key != key || fits_storage(field.storage, value)) continue;
      field.storage = widened(field.storage, value);
      layout->adopt(plan);
      break;
    }
  }
  migrate(object);
  if (object->shape()->is_packed() && !layout->is_current(object)) unpack(object);
}

void Layout::unpack(Object* object) {
  Layout* layout = object->shape()->root_shape->layout;
  if (layout->is_current(object) && ++layout->misfit_count_ >= kMisfitsToGiveUp) {
    layout->settle_boxed(layout->plan_->size() / 2 + 2);
  }
  Contents(object).rebuild(layout->root_for_misfit(object));
}

// Only the few that come before the plan can be extended are likely to fit it later.
Shape* Layout::root_for_misfit(const Object* object) {
  Shape* plain = boxed_root_for(object);
  if (!is_current(object) || misfit_count_ > kMisfitsToExtend + kSpareSlots) return plain;
  if (!misfit_root_) {
    Shape* root = Shape::create_root(prototype, CellKind::kObject, sizeof(Object), plain->inline_end, 0);
    root->layout.set(root, this);
    misfit_root_.set(this, root);
  }
  return misfit_root_->inline_end <= plain->inline_end ? misfit_root_.get() : plain;
}

void Layout::migrate(Object* object) {
  Shape* old_root = object->shape()->root_shape;
  Layout* layout = old_root->layout;
  if (layout->is_current(object)) return;
  const Contents contents(object);
  const size_t room = Heap::current().size_of(object);
  bool fits = room >= layout->birth_shape->inline_end;
  if (fits && layout->state() == State::kPacked) {
    const Plan plan = layout->read_plan();
    Plan wider = plan;
    fits = object->element_mode() == ElementMode::kNone && contents.size() <= plan.fields.size() &&
           wider.absorb(contents) && wider.cell_size() <= room;
    if (fits && wider.fields != plan.fields) layout->adopt(wider);
  }
  if (fits) return contents.rebuild(layout->birth_shape->root_shape);
  // The old shapes stay deprecated, for the objects that can move.
  if (!old_root->is_packed()) return contents.rebuild(boxed_root_for(object));
  // Packed objects are better off as they are than boxed, so caches take their shapes again.
  old_root->deprecated = false;
}

void Layout::trace(Marker& marker) {
  marker.mark_all(birth_shape, prototype, keys, fields, plan_, misfit_root_);
  if ((!settled_shape || is_roomy()) && marker.is_full()) marker.add_cache(this);
}

void Layout::sweep_weak(Marker& marker) {
  // Template code counts nothing, and may never be replaced.
  if (is_roomy()) stop_being_roomy();
  for (Ref<Object>& object : samples_) {
    if (marker.is_dead(object.index())) object = nullptr;
  }
}

Cell* ArraySite::create() {
  Cell* site = Heap::current().make<Bytes>();
  site->mode = static_cast<uint8_t>(ElementMode::kInt32);
  Heap::current().tenure(site);
  return site;
}

bool ArraySite::take_straggler(Cell* site) {
  constexpr uint32_t kMaxStragglers = 16;
  if (site->word == kMaxStragglers) return false;
  ++site->word;
  return true;
}

void ArraySite::widen(Cell* site, ElementMode mode) {
  if (mode <= ArraySite::mode(site)) return;
  site->mode = static_cast<uint8_t>(mode);
  object_runtime().watches->fire(Fact::state_of(site), Reason::kWiderElements);
}

}  // namespace tercel
