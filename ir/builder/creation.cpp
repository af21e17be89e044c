#include "engine/vm/arguments.h"
#include "ir/builder/builder.h"

namespace tercel::ir {

namespace {

constexpr size_t kMaxInlineValues = (kMaxInlineCellSize - Elements::kDataOffset) / sizeof(Value);

ElementMode mode_holding(const Node* value) {
  return value->type == kInt32Type             ? ElementMode::kInt32
         : is_within(value->type, kNumberType) ? ElementMode::kDouble
                                               : ElementMode::kValue;
}

}  // namespace

VirtualObject Builder::blank_cell(CellKind kind, uint32_t size) {
  VirtualObject contents{{static_cast<uint32_t>(round_cell_size(size))}};
  contents.set(field::kKind, graph_.int32(static_cast<int>(kind)));
  return contents;
}

VirtualObject Builder::blank_object(const Shape* shape, uint32_t size, uint8_t flags) {
  VirtualObject contents = blank_cell(shape->object_kind, size);
  contents.set(field::kShape, cell(shape));
  contents.set(field::kFlags, graph_.int32(flags | (shape->is_packed() ? Object::kPacked : 0)));
  contents.set(field::kMode, graph_.int32(0));
  return contents;
}

Node* Builder::create_elements(ElementMode mode, const Inputs& values) {
  if (values.empty()) return cell(runtime().empty_elements);
  VirtualObject contents =
      blank_cell(CellKind::kElements, Elements::kDataOffset + values.size() * element_size(mode));
  contents.set(field::kSize, graph_.int32(values.size()));
  contents.set(field::kMode, graph_.int32(static_cast<int>(mode)));
  contents.set(field::kUsed, graph_.int32(values.size()));
  Access access = field::dense_data(mode);
  for (Node* value : values) {
    contents.set(access, value);
    access.offset += element_size(mode);
  }
  return create_virtual(std::move(contents));
}

Node* Builder::create_array(ElementMode mode, const Inputs& values, const Cell* array_site) {
  VirtualObject contents = blank_object(Array::create(realm())->shape(), sizeof(Array), Object::kPlainArray);
  contents.set(field::kMode, graph_.int32(static_cast<int>(mode)));
  contents.set(field::kElements, create_elements(mode, values));
  contents.set(field::kArrayLength, graph_.int32(values.size()));
  contents.set({offsetof(Array, site), Width::kInt32, Place::kImmutable}, cell(array_site));
  return create_virtual(std::move(contents));
}

Inputs Builder::range_values() {
  const auto& range = scope_->instruction->payload_as<RangePayload>();
  Inputs values;
  for (int i = 0; i < range.count; ++i) values.push_back(get(range.first + i));
  return values;
}

Node* Builder::visit_new_object(const ObjectLiteralPayload& payload) {
  if (exit_if_unreached(!payload.layout)) return nullptr;
  const Layout* layout = payload.layout;
  if (!layout || !layout->settled_shape || !speculates()) return unbox(generic(), kObjectType, anchor());
  assume(Fact::state_of(layout));
  VirtualObject contents = blank_object(layout->settled_shape, layout->settled_shape->inline_end, 0);
  const Inputs values = range_values();
  for (size_t i = 0; i < values.size(); ++i) {
    const Property property = layout->literal_fields()[i];
    contents.set(field::named(layout->keys->get(i).as_string(), property.storage, property.offset),
                 fit_field(values[i], property.storage));
  }
  return create_virtual(std::move(contents));
}

Node* Builder::visit_new_array(const ArrayLiteralPayload& payload) {
  if (exit_if_unreached(!payload.site)) return nullptr;
  if (!payload.site || payload.count > kMaxInlineValues || !speculates())
    return unbox(generic(), kObjectType, anchor());
  assume(Fact::state_of(payload.site));
  const ElementMode mode = ArraySite::mode(payload.site);
  Inputs values = range_values();
  for (Node*& value : values) value = fit_dense(value, mode);
  return create_array(mode, values, payload.site);
}

Node* Builder::visit_new_closure(FunctionCode& code) {
  if (exit_if_unreached(code.closure_count == 0)) return nullptr;
  // The second closure has to be announced.
  if (code.closure_count < 2) return unbox(generic(), kObjectType, anchor());
  const Function* model = Function::create(&code, nullptr);
  VirtualObject contents = blank_object(model->shape(), sizeof(Function), model->flags);
  contents.set(field::kExecutable, cell(&code));
  contents.set(field::kEnvironment, environment(input(0), 0));
  return create_virtual(std::move(contents));
}

Node* Builder::visit_new_environment(const EnvironmentPayload& payload) {
  if (payload.size > kMaxInlineValues) return unbox(generic(), kCellType, anchor());
  Heap::current().describe<Environment>();
  VirtualObject contents =
      blank_cell(CellKind::kEnvironment, Environment::kSlotsOffset + payload.size * sizeof(Value));
  contents.set(field::kSize, graph_.int32(payload.size));
  contents.set(field::kParent, environment(input(0), 0));
  for (uint32_t i = 0; i < payload.size; ++i)
    contents.set(field::captured(i), constant(i < payload.lexical_count ? Value::hole() : Value()));
  return create_virtual(std::move(contents));
}

Node* Builder::visit_clone_environment() {
  if (const VirtualObject* contents = contents_of(input(0))) return create_virtual(*contents);
  return unbox(call_operation(0), kCellType, anchor());
}

Node* Builder::visit_new_arguments(Instruction& op) {
  if (!scope_->outer) return unbox(call_operation(0), kObjectType, anchor());
  const uint32_t count = op.payload_as<CountPayload>().count;
  const bool is_rest = op.opcode == Opcode::kNewRest;
  Inputs values;
  ElementMode mode = is_rest ? ElementMode::kInt32 : ElementMode::kValue;
  for (uint32_t i = is_rest ? count : 0; i < scope_->argument_count; ++i) {
    values.push_back(get(kFirstArgumentRegister + i));
    mode = std::max(mode, mode_holding(values.back()));
  }
  if (is_rest) return create_array(mode, values, nullptr);

  // One that is made now shows the shape, and the properties that all of them share.
  const Object* model = create_arguments(realm(), count == 1, {}, {});
  VirtualObject contents = blank_object(model->shape(), model->shape()->inline_end, 0);
  contents.set(field::kMode, graph_.int32(static_cast<int>(mode)));
  contents.set(field::kElements, create_elements(mode, values));
  for (const PropertyKey key : {names().length, names().callee, names().symbol_iterator}) {
    const Property property = model->shape()->find(key).value_or(Property{});
    Node* value = key == names().length                 ? graph_.int32(values.size())
                  : key == names().callee && count == 1 ? get(kCalleeRegister)
                                                        : constant(model->load(property));
    contents.set(field::named(key.as_name(), property.storage, property.offset), value);
  }
  return create_virtual(std::move(contents));
}

// The object that a base constructor starts with, or null if it cannot be made inline.
Node* Builder::create_receiver(Function* new_target) {
  const Layout* layout = new_target->layout;
  if (!layout || !layout->settled_shape || new_target->peek(names().prototype) != Value(&*layout->prototype))
    return nullptr;
  assume(Fact::state_of(layout));
  Node* target = constant(new_target);
  Name* name = names().prototype.as_name();
  if (!read_constant_property(target, name)) {
    check_constant(read_field(target, name, Storage::kSpilled, layout->prototype_offset, nullptr),
                   &*layout->prototype, Reason::kPrototype);
  }
  return create_virtual(blank_object(layout->settled_shape, layout->settled_shape->inline_end, 0));
}

}  // namespace tercel::ir
