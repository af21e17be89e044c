// Describes new cells field by field, as the interpreter would have made them.

#include "ir/builder/creation.h"

#include "engine/vm/operations/arguments.h"
#include "engine/vm/operations/array_sites.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/variables.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

constexpr size_t kMaxInlineValues = (kMaxInlineCellSize - Elements::kDataOffset) / sizeof(Value);

ElementMode mode_holding(const Node* value) {
  return value->type == kInt32Type             ? ElementMode::kInt32
         : is_within(value->type, kNumberType) ? ElementMode::kDouble
                                               : ElementMode::kValue;
}

VirtualObject blank_cell(Builder& b, CellKind kind, uint32_t size) {
  VirtualObject contents{{static_cast<uint32_t>(round_cell_size(size))}};
  contents.set(field::kKind, b.graph.int32(static_cast<int>(kind)));
  return contents;
}

VirtualObject blank_elements(Builder& b, ElementMode mode, uint32_t capacity, uint32_t used) {
  VirtualObject contents =
      blank_cell(b, CellKind::kElements, Elements::kDataOffset + capacity * element_size(mode));
  contents.set(field::kSize, b.graph.int32(capacity));
  contents.set(field::kMode, b.graph.int32(static_cast<int>(mode)));
  contents.set(field::kUsed, b.graph.int32(used));
  return contents;
}

Node* create_elements(Builder& b, ElementMode mode, const Inputs& values) {
  if (values.empty()) return cell(b, runtime().empty_elements);
  VirtualObject contents = blank_elements(b, mode, values.size(), values.size());
  MemoryAccess access = field::dense_data(mode);
  for (Node* value : values) {
    contents.set(access, value);
    access.offset += element_size(mode);
  }
  return b.virtuals.create(std::move(contents));
}

Node* create_array(Builder& b, ElementMode mode, Node* elements, Node* length, const Cell* array_site) {
  VirtualObject contents =
      blank_object(b, Array::create(b.cursor.realm())->shape(), sizeof(Array), Object::kPlainArray);
  contents.set(field::kMode, b.graph.int32(static_cast<int>(mode)));
  contents.set(field::kElements, elements);
  contents.set(field::kArrayLength, length);
  contents.set({offsetof(Array, site), Width::kInt32, Place::kImmutable}, cell(b, array_site));
  return b.virtuals.create(std::move(contents));
}

Node* create_array(Builder& b, ElementMode mode, const Inputs& values, const Cell* array_site) {
  return create_array(b, mode, create_elements(b, mode, values), b.graph.int32(values.size()), array_site);
}

VirtualObject blank_environment(Builder& b, uint32_t size, Node* parent) {
  Heap::current().describe<Environment>();
  VirtualObject contents =
      blank_cell(b, CellKind::kEnvironment, Environment::kSlotsOffset + size * sizeof(Value));
  contents.set(field::kSize, b.graph.int32(size));
  contents.set(field::kParent, parent);
  return contents;
}

}  // namespace

Inputs range_values(Builder& b) {
  const auto& range = b.cursor.instruction().payload_as<RangePayload>();
  Inputs values;
  for (int i = 0; i < range.count; ++i) values.push_back(b.registers.get(range.first + i));
  return values;
}

VirtualObject blank_object(Builder& b, const Shape* shape, uint32_t size, uint8_t flags) {
  VirtualObject contents = blank_cell(b, shape->object_kind, size);
  contents.set(field::kShape, cell(b, shape));
  contents.set(field::kFlags, b.graph.int32(flags | (shape->is_packed() ? Object::kPacked : 0)));
  contents.set(field::kMode, b.graph.int32(0));
  return contents;
}

Node* visit_new_object(Builder& b, const ObjectLiteralPayload& payload) {
  if (exit_if_unreached(b, !payload.layout)) return nullptr;
  const Layout* layout = payload.layout;
  if (layout) b.assume(Fact::state_of(layout));
  if (!layout || !layout->settled_shape || !b.cursor.speculates())
    return unbox(b, generic(b), kObjectType, anchor(b));
  VirtualObject contents = blank_object(b, layout->settled_shape, layout->settled_shape->inline_end, 0);
  const Inputs values = range_values(b);
  for (size_t i = 0; i < values.size(); ++i) {
    const Property property = layout->literal_fields()[i];
    contents.set(field::named(layout->keys->get(i).as_string(), property.storage, property.offset),
                 fit_field(b, values[i], property.storage));
  }
  return b.virtuals.create(std::move(contents));
}

Node* visit_new_array(Builder& b, const ArrayLiteralPayload& payload) {
  if (exit_if_unreached(b, !payload.site)) return nullptr;
  if (!payload.site || payload.count > kMaxInlineValues || !b.cursor.speculates())
    return unbox(b, generic(b), kObjectType, anchor(b));
  b.assume(Fact::state_of(payload.site));
  const ElementMode mode = ArraySite::mode(payload.site);
  Inputs values = range_values(b);
  for (Node*& value : values) value = fit_dense(b, value, mode);
  return create_array(b, mode, values, payload.site);
}

Node* visit_new_constant_array(Builder& b, Values items) {
  const ElementMode mode = mode_for(items);
  VirtualObject contents = blank_elements(b, mode, items.size(), items.size());
  contents.plan.model = cell(b, Elements::create(mode, items))->constant_bits();
  return create_array(b, mode, b.virtuals.create(std::move(contents)), b.graph.int32(items.size()), nullptr);
}

Node* visit_new_closure(Builder& b, FunctionCode& code) {
  if (exit_if_unreached(b, code.closure_count == 0)) return nullptr;
  // The second closure has to be announced.
  if (code.closure_count < 2) return unbox(b, generic(b), kObjectType, anchor(b));
  const Function* model = Function::create(&code, nullptr);
  VirtualObject contents = blank_object(b, model->shape(), sizeof(Function), model->flags);
  contents.set(field::kExecutable, cell(b, &code));
  contents.set(field::kEnvironment, environment(b, b.registers.input(0), 0));
  return b.virtuals.create(std::move(contents));
}

Node* visit_new_environment(Builder& b, const EnvironmentPayload& payload) {
  if (payload.size > kMaxInlineValues) return unbox(b, generic(b), kCellType, anchor(b));
  VirtualObject contents = blank_environment(b, payload.size, environment(b, b.registers.input(0), 0));
  for (uint32_t i = 0; i < payload.size; ++i)
    contents.set(field::captured(i), constant(b, i < payload.lexical_count ? Value::hole() : Value()));
  return b.virtuals.create(std::move(contents));
}

Node* visit_clone_environment(Builder& b, uint32_t size) {
  if (const VirtualObject* contents = b.virtuals.contents_of(b.registers.input(0)))
    return b.virtuals.create(*contents);
  if (size > kMaxInlineValues) return unbox(b, call_operation(b, 0), kCellType, anchor(b));
  Node* original = environment(b, b.registers.input(0), 0);
  VirtualObject contents = blank_environment(b, size, load_cell(b, original, field::kParent));
  for (uint32_t i = 0; i < size; ++i)
    contents.set(field::captured(i), load(b, original, field::captured(i), Rep::kValue, kAnyType));
  return b.virtuals.create(std::move(contents));
}

Node* create_array_of(Builder& b, const Inputs& values) {
  ElementMode mode = ElementMode::kInt32;
  for (const Node* value : values) mode = std::max(mode, mode_holding(value));
  return create_array(b, mode, values, nullptr);
}

void make_room_in_unmade_array(Builder& b, Node* array, uint32_t count) {
  if (!b.virtuals.contents_of(array) ||
      load_int32(b, array, field::kKind) != b.graph.int32(static_cast<int>(Array::kKind)) ||
      load_cell(b, array, field::kElements) != cell(b, runtime().empty_elements))
    return;
  if (const Node* mode = load_int32(b, array, field::kMode); mode->is_constant()) {
    store(b, array, field::kElements,
          b.virtuals.create(blank_elements(b, static_cast<ElementMode>(mode->int32()),
                                           std::max(count, Elements::kFirstCapacity), 0)));
  }
}

Node* visit_new_arguments(Builder& b, Instruction& op) {
  if (!b.cursor.body().outer) return unbox(b, call_operation(b, 0), kObjectType, anchor(b));
  const uint32_t count = op.payload_as<CountPayload>().count;
  const bool is_rest = op.opcode == Opcode::kNewRest;
  Inputs values;
  for (uint32_t i = is_rest ? count : 0; i < b.cursor.body().argument_count; ++i)
    values.push_back(b.registers.get(kFirstArgumentRegister + i));
  if (is_rest) return create_array_of(b, values);

  // One that is made now shows the shape, and the properties that all of them share.
  const Object* model = create_arguments(b.cursor.realm(), count == 1, {}, {});
  VirtualObject contents = blank_object(b, model->shape(), model->shape()->inline_end, 0);
  contents.set(field::kMode, b.graph.int32(static_cast<int>(ElementMode::kValue)));
  contents.set(field::kElements, create_elements(b, ElementMode::kValue, values));
  for (const PropertyKey key : {names().length, names().callee, names().symbol_iterator}) {
    const Property property = model->shape()->find(key).value_or(Property{});
    Node* value = key == names().length                 ? b.graph.int32(values.size())
                  : key == names().callee && count == 1 ? b.registers.get(kCalleeRegister)
                                                        : constant(b, model->load(property));
    contents.set(field::named(key.as_name(), property.storage, property.offset), value);
  }
  return b.virtuals.create(std::move(contents));
}

Node* construct_array(Builder& b, const CallInfo& info) {
  const Object* callee = constant_object(info.callee);
  if (!callee || callee != b.cursor.realm().intrinsic_if_made(Intrinsic::kArray) ||
      (info.new_target && info.new_target != info.callee) || !b.cursor.speculates() ||
      info.arguments.size() > 1)
    return nullptr;
  if (!info.arguments.empty() && !(info.arguments[0]->type & kInt32Type)) return nullptr;
  const Cell* site = array_site_after(b.cursor.instruction());
  if (site) b.assume(Fact::state_of(site));
  const ElementMode mode = site ? ArraySite::mode(site) : ElementMode::kInt32;
  Node* length = info.arguments.empty() ? b.graph.int32(0) : to_int32(b, info.arguments[0], false);
  if (length == b.graph.int32(0)) return create_array(b, mode, {}, site);
  if (length->is_constant() && length->constant_bits() <= kMaxInlineValues)
    return create_array(b, mode, b.virtuals.create(blank_elements(b, mode, length->int32(), 0)), length,
                        site);
  guard(b, compare(b, Condition::kLessEqual, b.graph.int32(0), length), Reason::kOutOfBounds);
  const auto ask = [&] {
    Node* array = call_helper(b, create_array_of_length, Rep::kValue, kAnyType,
                              {address(b, &b.cursor.realm()), length, cell(b, site)});
    return unbox(b, array, kObjectType,
                 guard(b, compare(b, Condition::kNotEqual, array, b.graph.boxed(Value::exception())),
                       Reason::kHelperFailed));
  };
  if (length->is_constant()) return ask();
  // A short one is made in line, with a little room to spare.
  const auto if_it_fits = [&](int32_t capacity, absl::FunctionRef<Node*()> otherwise) {
    const auto make = [&] {
      return b.virtuals.allocate(
          create_array(b, mode, b.virtuals.create(blank_elements(b, mode, capacity, 0)), length, site));
    };
    return choose(b, compare(b, Condition::kLessEqual, length, b.graph.int32(capacity)), make, otherwise);
  };
  return if_it_fits(Elements::kFirstCapacity, [&] { return if_it_fits(2 * Elements::kFirstCapacity, ask); });
}

// The object that a base constructor starts with, or null if it cannot be made inline.
Node* create_receiver(Builder& b, Function* new_target) {
  const Layout* layout = new_target->layout;
  if (!layout || new_target->peek(names().prototype) != Value(&*layout->prototype)) return nullptr;
  b.assume(Fact::state_of(layout));
  if (!layout->settled_shape) return nullptr;
  Node* target = constant(b, new_target);
  Name* name = names().prototype.as_name();
  if (!read_constant_property(b, target, name)) {
    check_constant(b, read_field(b, target, name, Storage::kSpilled, layout->prototype_offset, nullptr),
                   &*layout->prototype, Reason::kPrototype);
  }
  return b.virtuals.create(blank_object(b, layout->settled_shape, layout->settled_shape->inline_end, 0));
}

}  // namespace tercel::ir
