// The opcodes that read and write global and module variables.

#include "engine/vm/operations/globals.h"

#include "engine/object/watches.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/property_errors.h"

namespace tercel {

namespace {

Binding* find_in(Object* table, PropertyKey name) {
  const std::optional<Property> property = table ? table->find_own(name) : std::nullopt;
  return property ? table->load(*property).as<Binding>() : nullptr;
}

Binding* find_lexical(Realm& realm, PropertyKey name) {
  const Script* script = running_code()->script;
  if (script->is_builtin) {
    if (!find_in(realm.private_bindings, name)) {
      realm.private_bindings->put(
          name, Value::cell(Binding::create(name, realm.builtins->private_value(realm, name), true)));
    }
    return find_in(realm.private_bindings, name);
  }
  Binding* binding = find_in(script->bindings, name);
  return binding ? binding : find_in(realm.lexical_bindings, name);
}

// The slot that holds the Binding of one of the global object's own data properties, or null.
Slot* find_global_slot(Realm& realm, PropertyKey name) {
  const std::optional<Property> property = realm.global_object->find_own(name);
  if (!property || property->storage != Storage::kBinding) return nullptr;
  return realm.global_object->spilled->at<Slot>(property->offset);
}

Binding* bind(GlobalPayload& site, Binding* binding) {
  Heap::current().tenure(binding);
  return site.binding = binding;
}

[[gnu::cold]] Thrown throw_uninitialized(Realm& realm, PropertyKey name) {
  return throw_reference_error(realm, "Cannot access '" + name.describe() + "' before initialization");
}

[[gnu::cold]] Thrown throw_undefined(Realm& realm, PropertyKey name) {
  return throw_reference_error(realm, name.describe() + " is not defined");
}

Value assign(op::StoreGlobal& op, Binding* binding, Value value) {
  binding->write(value);
  // A site that runs again is no initialization, even if it keeps storing the same value.
  if (op.payload.has_run && binding->state() != Binding::State::kMutable) {
    binding->mode = static_cast<uint8_t>(Binding::State::kMutable);
    runtime().watches->fire(Fact::state_of(binding), Reason::kReassigned);
  }
  op.payload.has_run = true;
  return value;
}

}  // namespace

Binding* find_global(const Script& script, PropertyKey name) {
  if (Binding* binding = find_in(script.bindings, name)) return binding;
  if (Binding* binding = find_in(script.realm->lexical_bindings, name)) return binding;
  const Slot* slot = find_global_slot(*script.realm, name);
  return slot ? slot->as<Binding>() : nullptr;
}

void shadow_global(Realm& realm, PropertyKey name) {
  const Slot* slot = find_global_slot(realm, name);
  if (!slot) return;
  auto* old = slot->as<Binding>();
  const Value replacement = Value::cell(Binding::create(name, old->read(), old->is_read_only()));
  find_global_slot(realm, name)->set(&*realm.global_object->spilled, replacement);
  old->retire();
}

Result<Value> op_LoadGlobal(Realm& realm, op::LoadGlobal& op) {
  if (const Value value = op.payload.binding->value.get(); !value.is_hole()) return value;
  const PropertyKey name = PropertyKey::from_name(op.payload.name);
  if (Binding* binding = find_lexical(realm, name)) {
    if (binding->value.is_hole()) return throw_uninitialized(realm, name);
    return bind(op.payload, binding)->value.get();
  }
  if (const Slot* slot = find_global_slot(realm, name)) return bind(op.payload, slot->as<Binding>())->read();
  op.payload.has_run = true;
  Object* global = realm.global_object;
  if (TRY(global->has_property(realm, name))) return global->get(realm, name);
  if (op.payload.for_typeof) return Value::undefined();
  return throw_undefined(realm, name);
}

Result<Value> op_StoreGlobal(Realm& realm, op::StoreGlobal& op, Value value) {
  if (Binding* binding = &*op.payload.binding; !binding->value.is_hole() && !binding->is_read_only())
    return assign(op, binding, value);
  const PropertyKey name = PropertyKey::from_name(op.payload.name);
  if (Binding* binding = find_lexical(realm, name)) {
    if (binding->value.is_hole()) return throw_uninitialized(realm, name);
    if (binding->is_read_only()) return throw_type_error(realm, "Assignment to constant variable.");
    return assign(op, bind(op.payload, binding), value);
  }
  if (const Slot* slot = find_global_slot(realm, name); slot && !slot->as<Binding>()->is_read_only()) {
    return assign(op, bind(op.payload, slot->as<Binding>()), value);
  }
  op.payload.has_run = true;
  Object* global = realm.global_object;
  if (!TRY(global->has_property(realm, name)) && op.payload.strict) return throw_undefined(realm, name);
  if (!TRY(global->set(realm, name, value, global)) && op.payload.strict)
    return throw_cannot_set(realm, global, name);
  return value;
}

Result<Value> op_CheckInitialized(Realm& realm, op::CheckInitialized& op, Value value) {
  if (!value.is_hole()) return value;
  if (!op.payload.name || op.payload.name->view() == "this") {
    return throw_reference_error(realm,
                                 "Must call super constructor in derived class before accessing 'this' or "
                                 "returning from derived constructor");
  }
  return throw_uninitialized(realm, PropertyKey::from_name(op.payload.name));
}

}  // namespace tercel
