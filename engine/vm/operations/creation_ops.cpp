// The opcodes that make objects, closures and environments, and those that throw and catch.

#include <algorithm>

#include "engine/object/layout.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/trace_event.h"
#include "engine/vm/operations/arguments.h"
#include "engine/vm/operations/array_sites.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

// In the `flags` of an ArraySite.
constexpr uint8_t kBornWithHoles = 1;

// Optimized code makes shorter arrays itself, and a longer one may never be filled.
bool is_worth_filling(uint32_t length) {
  return length >= kMaxInlineCellSize / sizeof(Value) && length <= 1 << 16;
}

// An arguments object that is not tied to the parameters: an ordinary object, but for its kind.
class Arguments : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kArguments;
  static constexpr uint32_t kInlineSlots = 3;
};

Shape* arguments_shape(Realm& realm, bool is_sloppy) {
  const CommonShape id = is_sloppy ? CommonShape::kSloppyArguments : CommonShape::kStrictArguments;
  if (!realm.common_shape(id)) [[unlikely]] {
    Shape* root = Object::root_shape(realm.intrinsic(Intrinsic::kObjectPrototype), Arguments::kKind,
                                     sizeof(Arguments), Arguments::kInlineSlots);
    realm.set_common_shape(id, root->add(names().length, kMethodAttributes)
                                   ->add(names().callee, is_sloppy ? kMethodAttributes : kAccessor)
                                   ->add(names().symbol_iterator, kMethodAttributes));
  }
  return realm.common_shape(id);
}

// The realm keeps it in its %ThrowTypeError%.
Value restricted_accessor(Realm& realm) {
  auto* thrower = static_cast<NativeFunction*>(realm.intrinsic(Intrinsic::kThrowTypeError));
  if (!thrower->captured[0].is_cell())
    thrower->captured[0].set(thrower, Value::cell(Accessor::create(thrower, thrower)));
  return thrower->captured[0].get();
}

void fill_elements(Object* object, ElementMode mode, Values values) {
  object->elements.set(object, Elements::create(mode, values));
  object->set_element_mode(mode);
}

}  // namespace

Result<Value> op_Throw(Realm&, op::Throw&, Value value) { return runtime().throw_value(value); }

Result<Value> op_Catch(Realm&, op::Catch& op) {
  op.payload.was_reached = true;
  return runtime().catch_exception();
}

Result<Value> op_NewEnvironment(Realm&, op::NewEnvironment& op, Value parent) {
  return Value::cell(
      Environment::create(Environment::from_value(parent), op.payload.size, op.payload.lexical_count));
}

Result<Value> op_CloneEnvironment(Realm&, op::CloneEnvironment&, Value value) {
  const auto* original = value.as<Environment>();
  Environment* copy = Environment::create(original->parent, original->size(), 0);
  std::copy_n(original->at<Value>(Environment::kSlotsOffset), original->size(),
              copy->at<Value>(Environment::kSlotsOffset));
  return Value::cell(copy);
}

Result<Value> op_NewObject(Realm& realm, op::NewObject& op, const Value* values) {
  if (!op.payload.layout) [[unlikely]]
    op.payload.layout = Layout::for_literal(realm, op.payload.keys);
  return op.payload.layout->instantiate(values);
}

Result<Value> op_NewArray(Realm& realm, op::NewArray& op, const Value* first) {
  if (!op.payload.site) [[unlikely]]
    op.payload.site = ArraySite::create();
  const Values values(first, op.payload.count);
  const ElementMode mode = mode_for(values, ArraySite::mode(&*op.payload.site));
  ArraySite::widen(&*op.payload.site, mode);
  Array* array = Array::create(realm);
  array->site.set(array, op.payload.site);
  fill_elements(array, mode, values);
  array->length = values.size();
  return array;
}

Result<Value> op_NewConstantArray(Realm& realm, op::NewConstantArray& op) {
  return Array::create(realm, op.payload.values->values());
}

Result<Value> op_KeepArraySite(Realm&, op::KeepArraySite&, const Value*) { return Value(); }

Cell* array_site_after(const Instruction& call) {
  if ((call.opcode != Opcode::kCall && call.opcode != Opcode::kConstruct) ||
      call.next()->opcode != Opcode::kKeepArraySite)
    return nullptr;
  Ref<Cell>& site = call.next()->payload_as<ArrayLiteralPayload>().site;
  if (!site) site = ArraySite::create();
  return site;
}

Result<Array*> create_array_at(Realm& realm, uint32_t length, Cell* site) {
  Array* array = TRY(
      Array::create_with_length(realm, length, nullptr, site ? ArraySite::mode(site) : ElementMode::kInt32));
  array->site.set(array, site);
  if (site && site->flags == kBornWithHoles && is_worth_filling(length) &&
      array->elements->capacity() == length) {
    std::fill_n(array->elements->values(), length, Value::hole());
    array->elements->used = length;
  }
  return array;
}

bool expect_holes(const Array* array) {
  Cell* site = array->site;
  if (!site || site->flags == kBornWithHoles || !is_worth_filling(array->length) ||
      array->elements->capacity() != array->length)
    return false;
  site->flags = kBornWithHoles;
  ArraySite::widen(site, ElementMode::kValue);
  return true;
}

Result<Value> op_NewClosure(Realm&, op::NewClosure& op, Value environment) {
  return Function::create(&*op.payload.code, Environment::from_value(environment));
}

Object* create_arguments(Realm& realm, bool is_sloppy, Value callee, Values values) {
  const Value fields[] = {Value::int32(values.size()), is_sloppy ? callee : restricted_accessor(realm),
                          realm.intrinsic(Intrinsic::kArrayValues)};
  auto* arguments = Object::create_as<Arguments>(arguments_shape(realm, is_sloppy));
  std::copy(std::begin(fields), std::end(fields), arguments->at<Value>(sizeof(Arguments)));
  fill_elements(arguments, ElementMode::kValue, values);
  return arguments;
}

bool is_plain_arguments(Realm& realm, Value value) {
  if (!value.is_object() || !is_arguments_shape(realm, value.as_object()->shape())) return false;
  const Object* object = value.as_object();
  const Value* fields = object->at<Value>(sizeof(Arguments));
  if (object->element_mode() != ElementMode::kValue || !realm.is_pristine(Protocol::kArrayIteration))
    return false;
  const Values items(object->elements->values(), object->elements->used);
  return fields[0] == Value::int32(items.size()) &&
         fields[2] == Value(realm.intrinsic(Intrinsic::kArrayValues)) &&
         std::ranges::find(items, Value::hole()) == items.end();
}

Result<Value> op_NewArguments(Realm& realm, op::NewArguments& op) {
  const CallArgs args(runtime().top_frame);
  return create_arguments(realm, op.payload.count == 1, args.callee(), args.from(0));
}

Result<Value> op_NewRest(Realm& realm, op::NewRest& op) {
  return Array::create(realm, CallArgs(runtime().top_frame).from(op.payload.count));
}

Result<Value> op_CoerceThis(Realm& realm, op::CoerceThis& op, Value receiver) {
  if (receiver.is_object()) return receiver;
  op.payload.was_reached = true;
  if (receiver.is_nullish()) return &*realm.global_object;
  runtime().observers.note_impurity(Reason::kBoxedReceiver);
  return to_object(realm, receiver);
}

}  // namespace tercel
