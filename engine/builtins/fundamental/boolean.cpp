// ECMA-262, Boolean objects.

#include "engine/builtins/common/builtin.h"

namespace tercel {
namespace {

Result<Value> construct_boolean(Realm& realm, CallArgs args) {
  const Value value = Value::boolean(to_boolean(args[0]));
  if (args.new_target().is_undefined()) return value;
  auto* object = TRY(ordinary_create_from_constructor<BooleanObject>(realm, args.new_target(),
                                                                     Intrinsic::kBooleanPrototype));
  object->primitive.set(object, value);
  return object;
}

// ECMA-262, ThisBooleanValue
Result<Value> value_of(Realm& realm, CallArgs args) {
  if (args.receiver().is_boolean()) return args.receiver();
  return TRY(receiver_as<BooleanObject>(realm, args))->primitive.get();
}

Result<Value> boolean_to_string(Realm& realm, CallArgs args) {
  return to_string(realm, TRY(value_of(realm, args)));
}

constexpr Method kMethods[] = {
    {"toString", 0, boolean_to_string},
    {"valueOf", 0, value_of},
};

}  // namespace

void install_boolean(Realm& realm) {
  auto* prototype = Object::create_as<BooleanObject>(realm.intrinsic(Intrinsic::kObjectPrototype));
  prototype->primitive.set(prototype, Value::boolean(false));
  realm.set_intrinsic(Intrinsic::kBooleanPrototype, prototype);
  prototype->make_watched();
  define_constructor(realm, Intrinsic::kBoolean, {"Boolean", 1, construct_boolean, KnownBuiltin::kBoolean},
                     prototype);
  define_methods(realm, prototype, kMethods);
}

}  // namespace tercel
