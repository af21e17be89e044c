// Variables that are found by name: globals, and those of `with` and sloppy evals.

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/globals.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

bool is_lexical_global(Realm& realm, PropertyKey name) {
  return realm.lexical_bindings->find_own(name).has_value();
}

Thrown throw_redeclared(Realm& realm, PropertyKey name) {
  return throw_syntax_error(realm, "Identifier '" + name.describe() + "' has already been declared");
}

Thrown throw_not_defined(Realm& realm, PropertyKey name) {
  return throw_reference_error(realm, name.describe() + " is not defined");
}

Result<void> check_for_conflict(Realm& realm, PropertyKey name, GlobalKind kind) {
  if (kind == GlobalKind::kHoisted) return {};
  if (is_lexical_global(realm, name)) return throw_redeclared(realm, name);
  const std::optional<Property> property = realm.global_object->find_own(name);
  if (is_lexical(kind) && property && !(property->attributes & kConfigurable)) {
    return throw_redeclared(realm, name);
  }
  return {};
}

// ECMA-262, CanDeclareGlobalVar and CanDeclareGlobalFunction
bool can_declare(Realm& realm, PropertyKey name, GlobalKind kind) {
  if (is_lexical(kind)) return true;
  const std::optional<Property> property = realm.global_object->find_own(name);
  if (!property) return realm.global_object->ordinary_is_extensible();
  return kind != GlobalKind::kFunction || (property->attributes & kConfigurable) ||
         (property->is_writable() && (property->attributes & kEnumerable));
}

// A function's variable starts as undefined, and the bytecode stores the function.
Result<void> declare(Realm& realm, PropertyKey name, GlobalKind kind, bool is_deletable) {
  if (is_lexical(kind)) {
    realm.lexical_bindings->put(
        name, Value::cell(Binding::create(name, Value::hole(), kind == GlobalKind::kConst)));
    shadow_global(realm, name);
    return {};
  }
  if (kind == GlobalKind::kHoisted && (is_lexical_global(realm, name) || !can_declare(realm, name, kind)))
    return {};
  const std::optional<Property> property = realm.global_object->find_own(name);
  if (property && (kind != GlobalKind::kFunction || !(property->attributes & kConfigurable))) return {};
  const Attributes attributes = kWritable | kEnumerable | (is_deletable ? kConfigurable : 0);
  return realm.global_object->define_property_or_throw(realm, name, PropertyDescriptor::data({}, attributes));
}

}  // namespace

// ECMA-262, GlobalDeclarationInstantiation, and the global case of EvalDeclarationInstantiation
Result<Value> op_DeclareGlobals(Realm& realm, op::DeclareGlobals& instruction) {
  const Values declarations = instruction.payload.declarations->values();
  const auto for_each = [&](auto visit) -> Result<void> {
    for (size_t i = 0; i < declarations.size(); i += 2) {
      TRY(visit(PropertyKey::from_string(declarations[i].as_string()),
                static_cast<GlobalKind>(declarations[i + 1].as_int32())));
    }
    return {};
  };
  TRY(for_each([&](PropertyKey name, GlobalKind kind) { return check_for_conflict(realm, name, kind); }));
  TRY(for_each([&](PropertyKey name, GlobalKind kind) -> Result<void> {
    if (kind == GlobalKind::kHoisted || can_declare(realm, name, kind)) return {};
    return throw_type_error(realm, "Cannot declare global '" + name.describe() + "'");
  }));
  TRY(for_each([&](PropertyKey name, GlobalKind kind) {
    return declare(realm, name, kind, instruction.payload.is_eval);
  }));
  return Value();
}

Result<Value> op_InitializeGlobal(Realm&, op::InitializeGlobal& instruction, Value value) {
  const InitializePayload& payload = instruction.payload;
  payload.bindings->peek(PropertyKey::from_string(payload.name)).as<Binding>()->write(value);
  return Value();
}

Result<Value> op_StoreHoistedGlobal(Realm& realm, op::StoreHoistedGlobal& instruction, Value function) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  Object* global = realm.global_object;
  if (!is_lexical_global(realm, name)) TRY(global->set(realm, name, function, global));
  return Value();
}

Result<Value> op_HasGlobal(Realm& realm, op::HasGlobal& instruction) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  return Value::boolean(is_lexical_global(realm, name) ||
                        TRY(realm.global_object->has_property(realm, name)));
}

Result<Value> op_DeleteGlobal(Realm& realm, op::DeleteGlobal& instruction) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  return Value::boolean(!is_lexical_global(realm, name) &&
                        TRY(realm.global_object->delete_property(realm, name)));
}

Result<Value> op_ToObject(Realm& realm, op::ToObject&, Value value) { return to_object(realm, value); }

Result<Value> op_NewBareObject(Realm&, op::NewBareObject&) {
  return Object::create(static_cast<Object*>(nullptr));
}

Result<Value> op_DeclareBinding(Realm&, op::DeclareBinding& instruction, Value object) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  if (!object.as_object()->find_own(name)) object.as_object()->put(name, Value());
  return Value();
}

// ECMA-262, HasBinding of an Object Environment Record
Result<Value> op_JumpIfBinds(Realm& realm, op::JumpIfBinds& instruction, Value object) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  const bool has = TRY(object.as_object()->has_property(realm, name));
  if (!has || !instruction.payload.is_with) return Value::boolean(has);
  const Value hidden = TRY(object.as_object()->get(realm, names().symbol_unscopables));
  return Value::boolean(!hidden.is_object() || !to_boolean(TRY(hidden.as_object()->get(realm, name))));
}

// ECMA-262, GetBindingValue of an Object Environment Record
Result<Value> op_GetBinding(Realm& realm, op::GetBinding& instruction, Value object) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  if (TRY(object.as_object()->has_property(realm, name))) return object.as_object()->get(realm, name);
  if (instruction.payload.strict) return throw_not_defined(realm, name);
  return Value();
}

// ECMA-262, SetMutableBinding of an Object Environment Record
Result<Value> op_SetBinding(Realm& realm, op::SetBinding& instruction, Value object, Value value) {
  const PropertyKey name = PropertyKey::from_string(instruction.payload.name);
  const bool exists = TRY(object.as_object()->has_property(realm, name));
  if (!instruction.payload.strict) {
    TRY(object.as_object()->set(realm, name, value, object));
    return Value();
  }
  if (!exists) return throw_not_defined(realm, name);
  TRY(object.as_object()->set_or_throw(realm, name, value));
  return Value();
}

Result<Value> op_JumpIfEval(Realm& realm, op::JumpIfEval&, Value callee) {
  return Value::boolean(callee.is_object() &&
                        callee.as_object() == realm.intrinsic_if_made(Intrinsic::kEval));
}

}  // namespace tercel
