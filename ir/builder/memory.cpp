#include <cstring>

#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace field {

Access dense_data(ElementMode mode) {
  const Width width = mode == ElementMode::kInt32    ? Width::kInt32
                      : mode == ElementMode::kDouble ? Width::kFloat64
                                                     : Width::kWord;
  return {Elements::kDataOffset, width, Place::kDenseData};
}

Access named(Name* name, Storage storage, uint32_t offset) {
  const bool is_narrow =
      storage == Storage::kInt32 || storage == Storage::kObjectRef || storage == Storage::kStringRef;
  const Width width = is_narrow                     ? Width::kInt32
                      : storage == Storage::kDouble ? Width::kFloat64
                                                    : Width::kWord;
  return {static_cast<int32_t>(offset), width,
          place_between(Place::kFirstField, Place::kFirstCaptured, name->index() * 0x9E3779B1U >> 16)};
}

Access captured(uint32_t slot) {
  return {static_cast<int32_t>(Environment::kSlotsOffset + slot * sizeof(Value)), Width::kWord,
          place_between(Place::kFirstCaptured, Place::kFirstBinding, slot)};
}

}  // namespace field

namespace {

// Each checkpoint and merge goes through all virtual objects, and making one recurses into those that it
// holds.
constexpr size_t kMaxVirtuals = 128;

constexpr Type kReferenceTypes =
    kStringType | kSymbolType | kBigIntType | kObjectType | kCellType | kListType;

Node* find_field(const ObjectPlan& plan, const Inputs& values, Access wanted) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (plan.fields[i].offset == wanted.offset && plan.fields[i].width == wanted.width) return values[i];
  }
  return nullptr;
}

// Puts a constant index into the offset.
void absorb_index(Access& access, Node*& index) {
  if (!index || !index->is_constant() || index->bits >= 1 << 24) return;
  access.offset += index->int32() * size_of(access.width);
  index = nullptr;
}

}  // namespace

void VirtualObject::set(Access field, Node* value) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (plan.fields[i].offset != field.offset) continue;
    values[i] = value;
    return;
  }
  plan.fields.push_back(field);
  values.push_back(value);
}

const VirtualObject* Builder::contents_of(Node* node) {
  return path_.current(node)->is(Op::kVirtual) ? path_.find(node)->contents.get() : nullptr;
}

Node* Builder::load(Node* base, Access access, Rep rep, Type type, Node* token, Node* index, Range range) {
  absorb_index(access, index);
  base = path_.current(base);
  if (const VirtualObject* contents = index ? nullptr : contents_of(base)) {
    if (Node* value = find_field(contents->plan, contents->values, access)) {
      if (value->is_constant() && value->rep == Rep::kRef) return constant(value_of(value));
      return rep == Rep::kDouble ? unbox(value, kNumberType) : path_.current(value);
    }
  }
  if (access.place == Place::kImmutable && !index) {
    if (Node* value = base->is(Op::kAllocate) ? find_field(*base->plan, base->inputs, access) : nullptr)
      return value;
    if (base->is_constant() && base->rep == Rep::kRef && base->bits != 0 &&
        (!token || token->is(Op::kAnchor))) {
      uint64_t bits = 0;
      std::memcpy(&bits, cell_at(base->bits)->at<char>(access.offset), size_of(access.width));
      return rep == Rep::kWord ? graph_.word(bits) : constant(value_of(rep, type, bits));
    }
  }
  if (access.width == Width::kUint8 && !range.is_exact()) range = {0, UINT8_MAX};
  Node node{.op = Op::kLoad,
            .rep = rep,
            .type = type,
            .inputs = {base},
            .token = token,
            .access = access,
            .range = range};
  if (index) node.inputs.push_back(index);
  Node* value = emit(node);
  if (request_.checks_loads) check_load(node, value);
  return value;
}

// The passes and LLVM remove and move loads on the word of the effects table. The helper reads memory itself,
// at the load's first place, and so finds out if that word was false.
void Builder::check_load(const Node& load, Node* value) {
  const Access access = load.access;
  if (access.place == Place::kVolatile ||
      (access.place == Place::kTypedData && !assume(Invariant::kNoSharedBuffers)))
    return;
  const auto as_word = [&](Node* node) {
    if (node->rep == Rep::kWord || node->rep == Rep::kValue) return node;
    return node->rep == Rep::kDouble ? box(node) : convert(convert(node, Rep::kInt32), Rep::kWord);
  };
  Node* base = allocate(load.inputs[0]);
  emit({.op = Op::kCallHelper,
        .rep = Rep::kInt32,
        .inputs = {as_word(base), graph_.int32(base->rep != Rep::kWord), graph_.int32(access.offset),
                   load.inputs.size() > 1 ? load.inputs[1] : graph_.int32(0),
                   graph_.int32(static_cast<int>(access.width)), as_word(value)},
        .bits = reinterpret_cast<uintptr_t>(compare_with_memory)});
}

Node* Builder::has_flags(Node* object, Access flags, uint8_t mask, uint8_t wanted) {
  return equals(compute(Op::kAnd, load_int32(object, flags), graph_.int32(mask)), wanted);
}

void Builder::store(Node* base, Access access, Node* value, Node* index) {
  absorb_index(access, index);
  const VirtualObject* contents = index ? nullptr : contents_of(base);
  if (contents && access.offset + size_of(access.width) <= contents->plan.size) {
    auto changed = std::make_shared<VirtualObject>(*contents);
    changed->set(access, value);
    path_.find(base)->contents = std::move(changed);
    return;
  }
  // Shapes are tenured, and need no barrier.
  const bool needs_barrier = (value->type & kReferenceTypes) && access.place != Place::kShape;
  Node node{.op = Op::kStore,
            .inputs = {access.width == Width::kWord ? box(value) : value, base},
            .bits = needs_barrier,
            .access = access};
  if (index) node.inputs.push_back(index);
  emit(std::move(node));
  path_.checkpoint = nullptr;
}

// `offset` counts slots from the present function's frame pointer.
void Builder::store_slot(int offset, Node* value) {
  const Access access{static_cast<int32_t>((offset - static_cast<int>(scope_->depth)) * sizeof(Value)),
                      Width::kWord, Place::kFrame};
  emit({.op = Op::kStore,
        .inputs = {value->rep == Rep::kWord ? value : box(value), frame_},
        .access = access});
}

Node* Builder::create_virtual(VirtualObject contents) {
  const auto kind = static_cast<CellKind>(find_field(contents.plan, contents.values, field::kKind)->int32());
  const uint64_t key =
      mix_key(mix_key(scope_->key, scope_->code->bytecode->offset_of(scope_->instruction)), virtuals_made_++);
  Node* node = graph_.add({.op = Op::kVirtual,
                           .rep = Rep::kRef,
                           .type = kind >= CellKind::kObject ? kObjectType : kCellType,
                           .bits = key});
  path_.virtuals.push_back({node, std::make_shared<VirtualObject>(std::move(contents))});
  return node;
}

// Makes an object real, with all that it refers to. The fields that close a cycle are stored afterwards.
Node* Builder::allocate(Node* value) {
  if (!value->is(Op::kVirtual)) return value;
  struct LateField {
    Node* object;
    Access access;
    Node* value;
  };
  std::vector<LateField> late;
  std::vector<const Node*> unfinished;
  const auto make = [&](const auto& self, Node* object) -> Node* {
    if (!contents_of(object)) return path_.current(object);
    const std::shared_ptr<const VirtualObject> contents = path_.find(object)->contents;
    unfinished.push_back(object);
    ObjectPlan plan{contents->plan.size};
    Inputs values;
    for (size_t i = 0; i < contents->values.size(); ++i) {
      const Access access = contents->plan.fields[i];
      if (std::find(unfinished.begin(), unfinished.end(), contents->values[i]) != unfinished.end()) {
        late.push_back({object, access, contents->values[i]});
        continue;
      }
      Node* field = self(self, contents->values[i]);
      plan.fields.push_back(access);
      values.push_back(access.width == Width::kWord      ? box(field)
                       : access.width == Width::kFloat64 ? unbox(field, kNumberType)
                                                         : field);
    }
    unfinished.pop_back();
    Node* made = emit({.op = Op::kAllocate,
                       .rep = Rep::kRef,
                       .type = object->type,
                       .inputs = values,
                       .plan = &graph_.plans.emplace_back(std::move(plan))});
    if (const Node* shape = object->type == kObjectType
                                ? find_field(contents->plan, contents->values, field::kShape)
                                : nullptr) {
      path_.shapes.push_back({made, static_cast<uint32_t>(shape->bits), nullptr});
    }
    return path_.find(object)->allocation = made;
  };
  Node* made = make(make, value);
  // Nothing can see these objects yet, so the stores are no side effect.
  Node* const unchanged = path_.checkpoint;
  for (const LateField& field : late) store(field.object, field.access, path_.current(field.value));
  path_.checkpoint = unchanged;
  return made;
}

// Between instructions: makes all virtual objects real if too many are in use.
void Builder::limit_virtuals() {
  if (path_.virtuals.size() < kMaxVirtuals) return;
  prune(*scope_->live);
  path_.forget_unreachable_virtuals();
  if (path_.virtuals.size() < kMaxVirtuals / 2) return;
  for (Node*& value : path_.slots) {
    if (value) value = allocate(value);
  }
  path_.virtuals.clear();
}

const Path::KnownShape* Builder::known_shape(Node* object) {
  object = original(path_.current(object));
  const auto known = std::find_if(path_.shapes.rbegin(), path_.shapes.rend(),
                                  [&](const Path::KnownShape& entry) { return entry.object == object; });
  return known == path_.shapes.rend() ? nullptr : &*known;
}

}  // namespace tercel::ir
