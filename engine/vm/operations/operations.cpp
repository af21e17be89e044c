// ECMA-262, testing and comparison, and the operations on objects that need a realm's intrinsics.

#include "engine/vm/operations/operations.h"

#include <cmath>

#include "engine/object/prototype_walk.h"
#include "engine/value/bigint.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

namespace {

bool is_loosely_null(Value value) {
  return value.is_nullish() || (value.is_object() && (value.as_object()->flags & Object::kUndetectable));
}

[[gnu::cold]] Thrown throw_revoked(Realm& realm) {
  return throw_type_error(realm, "Cannot perform an operation on a proxy that has been revoked");
}

}  // namespace

String* type_of(Value value) {
  const Names& name = names();
  switch (value.tag()) {
    case kObjectTag:
      if (value.as_object()->flags & Object::kUndetectable) return name.undefined.as_string();
      return (value.as_object()->is_callable() ? name.function : name.object).as_string();
    case kStringTag: return name.string.as_string();
    case kSymbolTag: return name.symbol.as_string();
    case kBigIntTag: return name.bigint.as_string();
    case kSpecialTag:
      return (value.is_boolean() ? name.boolean : value.is_null() ? name.object : name.undefined).as_string();
    default: return name.number.as_string();
  }
}

Result<bool> is_array(Realm& realm, Value value) {
  if (!value.is_object()) return false;
  Object* object = value.as_object();
  while (const auto* proxy = object->try_as<Proxy>()) {
    if (proxy->is_revoked()) return throw_revoked(realm);
    object = proxy->target;
  }
  return object->kind() == CellKind::kArray;
}

bool strictly_equal(Value left, Value right) {
  if (left.is_number()) return right.is_number() && left.as_number() == right.as_number();
  if (left == right) return true;
  if (left.tag() != right.tag()) return false;
  if (left.is_string()) return left.as_string()->equals(right.as_string());
  return left.is_bigint() && left.as_bigint()->compare(right.as_bigint()) == 0;
}

bool same_value_zero(Value left, Value right) {
  return strictly_equal(left, right) || (left.is_double() && right.is_double() &&
                                         std::isnan(left.as_double()) && std::isnan(right.as_double()));
}

bool same_value(Value left, Value right) {
  if (left.is_number() && right.is_number())
    return Value::number(left.as_number()) == Value::number(right.as_number());
  return strictly_equal(left, right);
}

Result<bool> loosely_equal(Realm& realm, Value left, Value right) {
  if (left.is_object() && right.is_object()) return left == right;
  if (left.is_nullish() || right.is_nullish()) return is_loosely_null(left) && is_loosely_null(right);
  left = TRY(to_primitive(realm, left));
  right = TRY(to_primitive(realm, right));
  if (left.is_nullish() || right.is_nullish()) return false;
  if (left.tag() == right.tag() || left.is_symbol() || right.is_symbol()) return strictly_equal(left, right);
  if (right.is_bigint()) std::swap(left, right);
  if (!left.is_bigint()) return TRY(to_number(realm, left)) == TRY(to_number(realm, right));
  if (right.is_string()) {
    const BigInt* parsed = TRY(BigInt::parse(right.as_string()->view()));
    return parsed && left.as_bigint()->compare(parsed) == 0;
  }
  const double number = TRY(to_number(realm, right));
  return !std::isnan(number) && left.as_bigint()->compare(number) == 0;
}

Result<bool> instance_of(Realm& realm, Value value, Value target) {
  if (!target.is_object()) return throw_type_error(realm, "Right-hand side of 'instanceof' is not an object");
  const Value method = TRY(get_method(realm, target, names().symbol_hasInstance));
  if (const auto* native = method.try_as<NativeFunction>();
      native && native->known == KnownBuiltin::kFunctionHasInstance) {
    return ordinary_has_instance(*native->realm, target, value);
  }
  if (!method.is_undefined()) return to_boolean(TRY(call(realm, method, target, {value})));
  if (!is_callable(target)) return throw_type_error(realm, "Right-hand side of 'instanceof' is not callable");
  return ordinary_has_instance(realm, target, value);
}

Result<bool> ordinary_has_instance(Realm& realm, Value constructor, Value value) {
  if (!is_callable(constructor)) return false;
  if (const auto* bound = constructor.try_as<BoundFunction>()) {
    TRY(runtime().check_native_stack());
    return instance_of(realm, value, &*bound->target);
  }
  if (!value.is_object()) return false;
  const Value prototype = TRY(get_property(realm, constructor, names().prototype));
  if (!prototype.is_object()) {
    return throw_type_error(
        realm, "Function has non-object prototype '" + describe(prototype) + "' in instanceof check");
  }
  PrototypeWalk walk;
  for (Object* link = value.as_object();;) {
    link = TRY(walk.next(realm, link));
    if (!link || link == prototype.as_object()) return link != nullptr;
  }
}

Result<Value> get_method(Realm& realm, Value base, PropertyKey key) {
  const Value method = TRY(get_property(realm, base, key));
  if (method.is_nullish()) return Value::undefined();
  return require_callable(realm, method);
}

Result<int64_t> length_of_array_like(Realm& realm, Object* object) {
  if (const auto* array = object->try_as<Array>()) return int64_t{array->length};
  return to_length(realm, TRY(get_property(realm, object, names().length)));
}

Result<void> create_list_from_array_like(Realm& realm, Value value, ValueVector& list) {
  if (!value.is_object()) return throw_type_error(realm, "CreateListFromArrayLike called on non-object");
  Object* object = value.as_object();
  const int64_t length = TRY(length_of_array_like(realm, object));
  if (static_cast<size_t>(length) > runtime().options.stack_bytes / sizeof(Value)) {
    return throw_range_error(realm, "Too many arguments in function call");
  }
  for (uint32_t i = 0; i < length; ++i) {
    const Value item = object->dense_element(i);
    list.push_back(item.is_hole() ? TRY(object->get(realm, PropertyKey::from_index(i))) : item);
  }
  return {};
}

Result<Object*> species_constructor(Realm& realm, Object* object, Intrinsic fallback) {
  const Value constructor = TRY(get_property(realm, object, names().constructor));
  if (constructor.is_undefined()) return realm.intrinsic(fallback);
  if (!constructor.is_object()) return throw_type_error(realm, "The .constructor property is not an object");
  const Value species = TRY(get_property(realm, constructor, names().symbol_species));
  if (species.is_nullish()) return realm.intrinsic(fallback);
  if (!is_constructor(species))
    return throw_type_error(realm, "object.constructor[Symbol.species] is not a constructor");
  return species.as_object();
}

Result<Realm*> get_function_realm(Realm& realm, Object* function) {
  for (;;) {
    if (const auto* script_function = function->try_as<Function>()) return &script_function->code()->realm();
    if (const auto* native = function->try_as<NativeFunction>()) return &*native->realm;
    if (const auto* bound = function->try_as<BoundFunction>()) {
      function = bound->target;
    } else if (const auto* proxy = function->try_as<Proxy>()) {
      if (proxy->is_revoked()) return throw_revoked(realm);
      function = proxy->target;
    } else {
      return &realm;
    }
  }
}

Result<Object*> get_prototype_from_constructor(Realm& realm, Value new_target, Intrinsic fallback) {
  if (new_target.is_undefined()) return realm.intrinsic(fallback);
  const Value prototype = TRY(get_property(realm, new_target, names().prototype));
  if (prototype.is_object()) return prototype.as_object();
  return TRY(get_function_realm(realm, new_target.as_object()))->intrinsic(fallback);
}

}  // namespace tercel
