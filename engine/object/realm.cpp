// Makes a realm, and its intrinsics on first need.

#include "engine/object/realm.h"

#include <limits>

#include "engine/object/object_internal.h"
#include "engine/object/watches.h"

namespace tercel {

namespace {

struct LazyGlobal {
  const char* name;
  Intrinsic id;
};

constexpr LazyGlobal kLazyGlobals[] = {
#define INTRINSIC(Name, installer)
#define GLOBAL(Name, installer, text) {text, Intrinsic::k##Name},
#include "engine/object/intrinsics.def"
};

Object* create_table() {
  Object* table = Object::create(static_cast<Object*>(nullptr));
  make_dictionary(table);
  return table;
}

Object* create_global_object(Realm& realm) {
  Object* global = Object::create(Shape::root(realm.intrinsic(Intrinsic::kObjectPrototype), CellKind::kObject,
                                              sizeof(Object), sizeof(Object)));
  global->make_watched();
  global->shape()->flags |= Shape::kGlobal;
  global->put("globalThis"_key, global, kMethodAttributes);
  global->put("Infinity"_key, Value::number(std::numeric_limits<double>::infinity()), kNoAttributes);
  global->put("NaN"_key, Value::nan(), kNoAttributes);
  global->put(names().undefined, Value::undefined(), kNoAttributes);
  for (const auto [name, id] : kLazyGlobals) {
    const PropertyKey key = PropertyKey::from_text(name);
    add_property(global, key, Value::hole(), kMethodAttributes);
    auto* binding =
        global->spilled->at<Value>(global->find_own(key).value_or(Property{}).offset)->as<Binding>();
    binding->word = static_cast<uint32_t>(id);
    binding->lazy_realm.set(binding, &realm);
  }
  return global;
}

}  // namespace

Realm* Realm::create(const Builtins& builtins) {
  auto* realm = Heap::current().make<Realm>();
  realm->builtins = &builtins;
  realm->lexical_bindings.set(realm, create_table());
  realm->private_bindings.set(realm, create_table());
  realm->global_object.set(realm, create_global_object(*realm));
  return realm;
}

Shape* primitive_shape(Realm& realm, Value value) {
  struct Kind {
    CommonShape shape;
    Intrinsic prototype;
    CellKind tag;
  };
  const Kind kind =
      value.is_string()    ? Kind{CommonShape::kString, Intrinsic::kStringPrototype, CellKind::kString}
      : value.is_number()  ? Kind{CommonShape::kNumber, Intrinsic::kNumberPrototype, CellKind::kFree}
      : value.is_boolean() ? Kind{CommonShape::kBoolean, Intrinsic::kBooleanPrototype, CellKind::kFree}
      : value.is_symbol()  ? Kind{CommonShape::kSymbol, Intrinsic::kSymbolPrototype, CellKind::kSymbol}
                           : Kind{CommonShape::kBigInt, Intrinsic::kBigIntPrototype, CellKind::kBigInt};
  if (!realm.common_shape(kind.shape)) [[unlikely]]
    realm.set_common_shape(kind.shape,
                           Shape::create_root(realm.intrinsic(kind.prototype), kind.tag, 0, 0, 0));
  return realm.common_shape(kind.shape);
}

void Realm::guard(Protocol protocol, Object* object, PropertyKey key) {
  object->make_watched();
  object_runtime().watches->add(Fact::property(object, key),
                                {Dependent::Kind::kProtocol, index(), static_cast<uint32_t>(protocol)});
  // Writes to such a property are no longer reported.
  if (object->find_own(key).value_or(Property{}).is_volatile)
    object_runtime().watches->fire(Fact::property(object, key), Reason::kOverwritten);
}

void Realm::expect_inspection(Protocol protocol) {
  broken_protocols[static_cast<size_t>(protocol)] = true;
  object_runtime().watches->fire(Fact::protocol(*this, protocol), Reason::kCallsInspected);
}

void Realm::trace(Marker& marker) const {
  marker.mark_all(host_context_owner, global_object, lexical_bindings, private_bindings, regexp_statics,
                  modules, stack_key, intl_fallback_symbol);
  for (const Field<Object>& object : intrinsics_) marker.mark(object);
  for (const Field<Shape>& shape : shapes_) marker.mark(shape);
}

}  // namespace tercel
