// Answers loads from virtual objects and constants where it can, and decides which stores need a barrier.

#include "ir/builder/parts/memory.h"

#include <cstring>

#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

constexpr Type kReferenceTypes =
    kStringType | kSymbolType | kBigIntType | kObjectType | kCellType | kListType;

// Puts a constant index into the offset.
void absorb_index(MemoryAccess& access, Node*& index) {
  if (!index || !index->is_constant() || index->constant_bits() >= 1 << 24) return;
  access.offset += index->int32() * size_of(access.width);
  index = nullptr;
}

// The passes and LLVM remove and move loads on the word of the effects table. The helper reads memory itself,
// at the load's first place, and so finds out if that word was false.
void check_load(Builder& b, const Node& load, Node* value) {
  const MemoryAccess access = load.access;
  if (!is_tracked(access.place) ||
      (access.place == Place::kTypedData && !b.assume(Invariant::kNoSharedBuffers)))
    return;
  const auto as_word = [&](Node* node) {
    if (node->rep == Rep::kWord || node->rep == Rep::kValue) return node;
    return node->rep == Rep::kDouble ? box(b, node) : convert(b, convert(b, node, Rep::kInt32), Rep::kWord);
  };
  Node* base = b.virtuals.allocate(load.inputs[0]);
  emit(b, {.op = Op::kCallHelper,
           .rep = Rep::kInt32,
           .inputs = {as_word(base), b.graph.int32(base->rep != Rep::kWord), b.graph.int32(access.offset),
                      load.inputs.size() > 1 ? load.inputs[1] : b.graph.int32(0),
                      b.graph.int32(static_cast<int>(access.width)), as_word(value)},
           .detail = callee_of(compare_with_memory)});
}

// A cell that holds the same items as these virtual elements, if they are all constants; otherwise null.
const Elements* model_for(const VirtualObject& elements) {
  if (elements.plan.model != 0) return cell_at<Elements>(elements.plan.model);
  const Node* used = elements.find(field::kUsed);
  if (!used || !used->is_constant() || used->int32() == 0) return nullptr;
  const auto mode = static_cast<ElementMode>(elements.find(field::kMode)->int32());
  std::vector<Value> items;
  for (MemoryAccess access = field::dense_data(mode); std::cmp_less(items.size(), used->int32());
       access.offset += element_size(mode)) {
    const Node* item = elements.find(access);
    if (!item || !item->is_constant()) return nullptr;
    items.push_back(value_of(item));
  }
  return Elements::create(mode, items);
}

}  // namespace

Node* load(Builder& b, Node* base, MemoryAccess access, Rep rep, Type type, Node* token, Node* index,
           Range range) {
  absorb_index(access, index);
  base = b.virtuals.current(base);
  if (const VirtualObject* contents = index ? nullptr : b.virtuals.contents_of(base)) {
    if (Node* value = contents->find(access)) {
      if (value->is_constant() && value->rep == Rep::kRef) return constant(b, value_of(value));
      return rep == Rep::kDouble ? unbox(b, value, kNumberType) : b.virtuals.current(value);
    }
  }
  // Constant elements are copied only when they are written or escape. Until then all share one cell.
  if (const VirtualObject* elements =
          access.place == Place::kDenseData ? b.virtuals.contents_of(base) : nullptr) {
    const Elements* model = model_for(*elements);
    // A constant index may be out of range, on a path that is never taken.
    if (model && (index || access.offset + size_of(access.width) <=
                               Elements::kDataOffset +
                                   model->used * element_size(static_cast<ElementMode>(model->mode)))) {
      base = cell(b, model);
      access.place = Place::kImmutable;
    }
  }
  if (access.place == Place::kImmutable && !index) {
    if (Node* value = base->is(Op::kAllocate) ? find_field(*base->plan, base->inputs, access) : nullptr)
      return value;
    if (base->is_constant() && base->rep == Rep::kRef && base->constant_bits() != 0 &&
        (!token || token->is(Op::kAnchor))) {
      uint64_t bits = 0;
      std::memcpy(&bits, cell_at(base->constant_bits())->at<char>(access.offset), size_of(access.width));
      return rep == Rep::kWord ? b.graph.word(bits) : constant(b, value_of(rep, type, bits));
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
  Node* value = emit(b, node);
  if (b.request.checks_loads) check_load(b, node, value);
  return value;
}

Node* has_flags(Builder& b, Node* object, MemoryAccess flags, uint8_t mask, uint8_t wanted) {
  return equals(b, compute(b, Op::kAnd, load_int32(b, object, flags), b.graph.int32(mask)), wanted);
}

void store(Builder& b, Node* base, MemoryAccess access, Node* value, Node* index) {
  absorb_index(access, index);
  const VirtualObject* contents = index ? nullptr : b.virtuals.contents_of(base);
  if (contents && contents->plan.model == 0 && access.offset + size_of(access.width) <= contents->plan.size) {
    b.virtuals.set_field(base, access, value);
    return;
  }
  const bool may_be_cell =
      (value->type & kReferenceTypes) && !(value->is_constant() && value_of(value).cell_index_or_zero() == 0);
  const bool needs_barrier = may_be_cell || access.place == Place::kShape;
  Node node{
      .op = Op::kStore,
      .inputs = {access.width == Width::kWord && value->rep != Rep::kWord ? box(b, value) : value, base},
      .detail = needs_barrier ? Barrier::kNeeded : Barrier::kNone,
      .access = access};
  if (index) node.inputs.push_back(index);
  emit(b, std::move(node));
  b.checkpoints.note_effect();
}

// `offset` counts slots from the present function's frame pointer.
void store_slot(Builder& b, int offset, Node* value) {
  const MemoryAccess access{
      static_cast<int32_t>((offset - static_cast<int>(b.cursor.body().depth)) * sizeof(Value)), Width::kWord,
      Place::kFrame};
  emit(b, {.op = Op::kStore,
           .inputs = {value->rep == Rep::kWord ? value : box(b, value), b.frame_pointer},
           .access = access});
}

}  // namespace tercel::ir
