// The templates that make cells. They bump the heap's free runs, which are zeroed, and so never collect.

#include "engine/object/array.h"
#include "engine/object/layout.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// Longer literals and larger scopes gain little from being unrolled.
constexpr uint32_t kMaxUnrolledValues = 16;

// Loads the address of the next free cell of this size into kResult, without taking it.
void peek_cell(Emitter& a, size_t size) {
  const auto run = static_cast<int32_t>(Heap::free_run_offset(size));
  a.move(kResult, at(kHeapBase, run + static_cast<int32_t>(offsetof(Heap::FreeRun, cursor))));
  a.jump_if(kResult, kEqual, at(kHeapBase, run + static_cast<int32_t>(offsetof(Heap::FreeRun, end))),
            a.slow());
  a.forget_result();
}

// Makes a T, and leaves its address in kResult. The rest of it is zero, which the collector can trace.
template <class T>
void allocate(Emitter& a, size_t size, uint32_t word, uint8_t flags = 0, ElementMode mode = {}) {
  Heap::current().describe<T>();
  peek_cell(a, size);
  a.load_address(kIndex, at(kResult, static_cast<int32_t>(round_cell_size(size))));
  a.move(at(kHeapBase, static_cast<int32_t>(Heap::free_run_offset(size) + offsetof(Heap::FreeRun, cursor))),
         kIndex);
  a.move(kIndex, Cell::header(word, static_cast<uint8_t>(T::kKind), flags, static_cast<uint8_t>(mode)));
  a.move(at(kResult), kIndex);
}

Address in_new_cell(size_t offset, uint32_t size) { return at(kResult, static_cast<int32_t>(offset), size); }

void store_index(Emitter& a, size_t offset, uint32_t index) {
  a.move(in_new_cell(offset, sizeof(index)), static_cast<int32_t>(index));
}

void address_to_index(Emitter& a) {
  a.subtract(kResult, kHeapBase);
  a.shift(Shift::kRightUnsigned, kResult, kCellShift);
}

void finish(Emitter& a, uint32_t tag) {
  address_to_index(a);
  a.box(kResult, tag);
  a.set_result_tag(tag);
}

void initialize(Emitter& a, size_t offset, Register value, Storage storage) {
  const Reg bits = load_for_storage(a, kIndex, value, storage);
  a.move(in_new_cell(offset, bits.size), bits);
}

}  // namespace

void emit_new_object(Emitter& a, Instruction& op) {
  const auto& literal = op.payload_as<ObjectLiteralPayload>();
  const Layout* layout = literal.layout;
  const Shape* shape = layout ? layout->settled_shape.get() : nullptr;
  a.set_result_tag(kObjectTag);
  if (!shape) return a.miss();
  if (shape->spilled_count > 0) return a.run_handler();
  a.pin(kObjectTag);
  // While this holds, the layout keeps the shape alive.
  a.jump_if(a.fixed(layout->word), kNotEqual, static_cast<int32_t>(layout->generation()), a.slow());
  allocate<Object>(a, layout->settled_size, shape->index(), shape->is_packed() ? Object::kPacked : 0);
  for (uint16_t i = 0; i < literal.count; ++i) {
    const Property field = layout->literal_fields()[i];
    initialize(a, field.offset, static_cast<Register>(literal.first + i), field.storage);
  }
  finish(a, kObjectTag);
}

void allocate_receiver(Emitter& a, Register new_target, Label otherwise) {
  a.load_payload(kCell32, new_target);
  a.jump_if(a.field(kCell, MEMBER(Cell, cell_kind)), kNotEqual, static_cast<uint8_t>(CellKind::kFunction),
            otherwise);
  a.move(kData32, a.field(kCell, MEMBER(Function, layout)));
  a.jump_if(kData32, kEqual, 0, otherwise);
  // What Layout::if_current tests.
  a.move(kCell32, a.field(kCell, MEMBER(Object, spilled)));
  a.move(kIndex32, a.field(kData, MEMBER(Layout, prototype_offset)));
  a.add(kIndex, kHeapBase);
  a.move(kResult32, a.field(kData, MEMBER(Layout, prototype)));
  a.box(kResult, kObjectTag);
  a.jump_if(kResult, kNotEqual, a.field(kIndex, kCell, {0, sizeof(Value)}), otherwise);

  a.move(kBits, a.field(kData, MEMBER(Layout, settled_header)));
  a.move(kCell32, a.field(kData, MEMBER(Layout, settled_size)));
  // The size is 0 until the layout settles, and the run of that size is always empty.
  static_assert(sizeof(Heap::FreeRun) == 2 * 8);
  const auto runs = static_cast<int32_t>(Heap::free_run_offset(kMinCellSize) - 2 * kMinCellSize);
  const Address cursor =
      at(kHeapBase, kCell, 1, runs + static_cast<int32_t>(offsetof(Heap::FreeRun, cursor)));
  a.move(kResult, cursor);
  a.jump_if(kResult, kEqual,
            at(kHeapBase, kCell, 1, runs + static_cast<int32_t>(offsetof(Heap::FreeRun, end))), otherwise);
  a.load_address(kIndex, at(kResult, kCell));
  a.move(cursor, kIndex);
  a.move(at(kResult), kBits);
  finish(a, kObjectTag);
}

void emit_new_array(Emitter& a, Instruction& op) {
  const auto& literal = op.payload_as<ArrayLiteralPayload>();
  const Shape* shape = a.realm().common_shape(CommonShape::kArray);
  a.set_result_tag(kObjectTag);
  if (literal.count > kMaxUnrolledValues) return a.run_handler();
  if (!literal.site || !shape) return a.miss();
  const ElementMode mode = ArraySite::mode(literal.site);
  a.pin(kObjectTag);
  if (literal.count == 0) {
    a.move(kCell32, runtime().empty_elements.index());
  } else {
    if (mode != ElementMode::kValue) {
      a.jump_if(a.fixed(literal.site->mode), kNotEqual, static_cast<uint8_t>(mode), a.slow());
    }
    const size_t size = element_size(mode);
    allocate<Elements>(a, Elements::kDataOffset + literal.count * size, literal.count, 0, mode);
    store_index(a, offsetof(Elements, used), literal.count);
    for (uint16_t i = 0; i < literal.count; ++i)
      initialize(a, Elements::kDataOffset + i * size, static_cast<Register>(literal.first + i),
                 storage_for(mode));
    address_to_index(a);
    a.move(kCell32, kResult32);
  }
  allocate<Array>(a, sizeof(Array), shape->index(), Object::kPlainArray, mode);
  a.move(in_new_cell(offsetof(Array, elements), sizeof(uint32_t)), kCell32);
  store_index(a, offsetof(Array, site), literal.site.index());
  if (literal.count > 0) {
    store_index(a, offsetof(Array, length), literal.count);
  } else if (mode != ElementMode::kValue) {
    a.move(kIndex32, a.fixed(literal.site->mode));
    a.move(in_new_cell(offsetof(Cell, mode), 1), kIndex32);
  }
  finish(a, kObjectTag);
}

void emit_new_closure(Emitter& a, Instruction& op) {
  const FunctionCode& code = *op.payload_as<ClosurePayload>().code;
  const Shape* shape = code.realm().common_shape(CommonShape::kFunction);
  a.set_result_tag(kObjectTag);
  if (!shape || code.is_async || code.is_generator) return a.run_handler();
  a.pin(kObjectTag);
  if (code.closure_count < 2) {
    a.jump_if(a.fixed(code.closure_count), kBelow, 2, a.slow());
  }
  a.load_payload(kCell32, op.input(0));
  allocate<Function>(a, sizeof(Function), shape->index(),
                     Object::kCallable | (code.is_constructor() ? Object::kConstructor : 0));
  store_index(a, offsetof(Function, executable), code.index());
  a.move(in_new_cell(offsetof(Function, environment), sizeof(uint32_t)), kCell32);
  finish(a, kObjectTag);
}

void emit_new_environment(Emitter& a, Instruction& op) {
  const auto& scope = op.payload_as<EnvironmentPayload>();
  if (scope.size > kMaxUnrolledValues) return a.run_handler();
  a.load_payload(kCell32, op.input(0));
  allocate<Environment>(a, Environment::kSlotsOffset + scope.size * sizeof(Value), scope.size);
  a.move(in_new_cell(offsetof(Environment, parent), sizeof(uint32_t)), kCell32);
  for (uint32_t i = 0; i < scope.size; ++i) {
    a.store(in_new_cell(Environment::kSlotsOffset + i * sizeof(Value), sizeof(Value)),
            i < scope.lexical_count ? Value::hole() : Value::undefined());
  }
  finish(a, kCellTag);
}

}  // namespace tercel::templates
