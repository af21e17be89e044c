// ECMA-262, arguments exotic objects: the `arguments` that stays in step with a sloppy function's parameters.

#include <algorithm>

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

extern const ExoticMethods kMethods;

class MappedArguments : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kMappedArguments;
  static constexpr uint8_t kFlags = kExoticIndexes;
  static constexpr uint32_t kInlineSlots = 3;
  static constexpr const void* kClientData = &kMethods;

  // Whether the property is in `values`, with default attributes, rather than with the ordinary ones.
  bool is_plain(PropertyKey key) const {
    return key.is_index() && key.as_index() < count() && !values->get(key.as_index()).is_hole();
  }
  // The parameter that the property stands for, or null.
  Slot* parameter(PropertyKey key) const {
    if (!key.is_index() || key.as_index() >= values->size() - count()) return nullptr;
    const Value slot = values->get(count() + key.as_index());
    return slot.is_int32() ? &environment->slot(slot.as_int32()) : nullptr;
  }
  void unmap(PropertyKey key) const { values->set(count() + key.as_index(), Value()); }
  uint32_t count() const { return argument_count; }

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(environment, values);
  }

  Field<Environment> environment;
  // The arguments, and then the slot of each parameter that has one, or undefined once it is unmapped.
  Field<ValueArray> values;
  uint64_t argument_count = 0;
};

Result<bool> get_own_property(Realm&, Object* object, PropertyKey key, PropertyDescriptor& descriptor) {
  const auto* arguments = static_cast<MappedArguments*>(object);
  if (arguments->is_plain(key)) {
    descriptor = PropertyDescriptor::data(arguments->values->get(key.as_index()));
  } else if (!object->ordinary_get_own_property(key, descriptor)) {
    return false;
  }
  if (const Slot* parameter = arguments->parameter(key)) descriptor.value = parameter->get();
  return true;
}

Result<bool> define_own_property(Realm& realm, Object* object, PropertyKey key,
                                 const PropertyDescriptor& wanted) {
  auto* arguments = static_cast<MappedArguments*>(object);
  Slot* parameter = arguments->parameter(key);
  if (arguments->is_plain(key) && !wanted.is_accessor() && wanted.attributes == wanted.present) {
    if (!wanted.value.is_hole()) arguments->values->set(key.as_index(), wanted.value);
  } else {
    if (arguments->is_plain(key)) {
      TRY(object->put_element(key.as_index(), arguments->values->get(key.as_index())));
      arguments->values->set(key.as_index(), Value::hole());
    }
    PropertyDescriptor complete = wanted;
    if (parameter && !wanted.is_accessor() && wanted.value.is_hole()) complete.value = parameter->get();
    if (!TRY(object->ordinary_define_own_property(realm, key, complete))) return false;
  }
  if (!parameter) return true;
  if (!wanted.value.is_hole()) parameter->set(arguments->environment, wanted.value);
  if (wanted.is_accessor() || (wanted.has(kWritable) && !wanted.is(kWritable))) arguments->unmap(key);
  return true;
}

Result<Value> get(Realm& realm, Object* object, PropertyKey key, Value receiver) {
  const auto* arguments = static_cast<MappedArguments*>(object);
  if (const Slot* parameter = arguments->parameter(key)) return parameter->get();
  if (arguments->is_plain(key)) return arguments->values->get(key.as_index());
  return object->ordinary_get(realm, key, receiver);
}

Result<bool> delete_property(Realm&, Object* object, PropertyKey key) {
  const auto* arguments = static_cast<MappedArguments*>(object);
  if (arguments->is_plain(key)) {
    arguments->values->set(key.as_index(), Value::hole());
  } else if (!object->ordinary_delete_property(key)) {
    return false;
  }
  if (arguments->parameter(key)) arguments->unmap(key);
  return true;
}

Result<void> own_keys(Realm&, Object* object, ValueVector& keys) {
  const auto* arguments = static_cast<MappedArguments*>(object);
  ValueVector ordinary;
  object->ordinary_own_keys(ordinary);
  const Value* next = ordinary.begin();
  for (uint32_t i = 0; i < arguments->count(); i++) {
    const PropertyKey key = PropertyKey::from_index(i);
    const bool is_ordinary = next != ordinary.end() && *next == key.pack();
    if (is_ordinary) next++;
    if (is_ordinary || arguments->is_plain(key)) keys.push_back(key.pack());
  }
  for (; next != ordinary.end(); next++) keys.push_back(*next);
  return {};
}

const ExoticMethods kMethods = {.get_own_property = get_own_property,
                                .define_own_property = define_own_property,
                                .get = get,
                                .delete_property = delete_property,
                                .own_keys = own_keys};

}  // namespace

// ECMA-262, CreateMappedArgumentsObject
Result<Value> op_NewMappedArguments(Realm& realm, op::NewMappedArguments& instruction, Value environment) {
  Frame* frame = runtime().top_frame;
  const uint32_t count = frame->argument_count;
  const Values slots = instruction.payload.values->values();
  const size_t mapped_count = std::min<size_t>(count, slots.size());
  ValueArray* values = ValueArray::create(Values(frame->arguments(), count), count + mapped_count);
  std::copy_n(slots.begin(), mapped_count, values->data() + count);

  auto* arguments = Object::create_as<MappedArguments>(realm.intrinsic(Intrinsic::kObjectPrototype));
  arguments->environment.set(arguments, Environment::from_value(environment));
  arguments->values.set(arguments, values);
  arguments->argument_count = count;
  arguments->put(names().length, Value::integer(count), kMethodAttributes);
  arguments->put(names().callee, frame->callee, kMethodAttributes);
  arguments->put(names().symbol_iterator, realm.intrinsic(Intrinsic::kArrayValues), kMethodAttributes);
  return arguments;
}

}  // namespace tercel
