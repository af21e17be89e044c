// ECMA-262, Function objects, and `eval` when it is called indirectly.

#include <algorithm>

#include "engine/builtins/common/builtin.h"
#include "engine/object/object_internal.h"
#include "engine/vm/operations/sources.h"

namespace tercel {
namespace {

Result<Value> construct_function(Realm& realm, CallArgs args) {
  return create_dynamic_function(realm, args, /*is_async=*/false, /*is_generator=*/false);
}

Result<Value> return_undefined(Realm& realm, CallArgs args) { return Value::undefined(); }

// ECMA-262, %ThrowTypeError%
Result<Value> throw_restricted(Realm& realm, CallArgs args) {
  // Assigning to the `caller` or `arguments` of a sloppy function does nothing. For reads, see
  // running_calls.cpp.
  const auto* function = args.receiver().try_as<Function>();
  if (function && function->code()->is_plain_sloppy()) return Value::undefined();
  return throw_type_error(realm,
                          "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode "
                          "functions or the arguments objects for calls to them");
}

Result<Value> function_apply(Realm& realm, CallArgs args) {
  if (!is_callable(args.receiver())) {
    return throw_type_error(realm, "Function.prototype.apply was called on " + describe(args.receiver()) +
                                       ", which is not a function");
  }
  if (const Array* array = args[1].try_as<Array>();
      array && array->element_mode() == ElementMode::kValue && array->length == array->elements->used) {
    const Values items(array->elements->values(), array->length);
    if (items.size() <= List::kMaxLength && std::ranges::find(items, Value::hole()) == items.end())
      return call(realm, args.receiver(), args[0], items);
  }
  ValueVector arguments;
  if (!args[1].is_nullish()) TRY(create_list_from_array_like(realm, args[1], arguments));
  return call(realm, args.receiver(), args[0], arguments);
}

Result<Value> function_call(Realm& realm, CallArgs args) {
  return call(realm, args.receiver(), args[0], args.from(1));
}

struct Signature {
  double length = 0;
  String* name = nullptr;
};

Result<Signature> signature_of(Realm& realm, Object* target) {
  Signature signature;
  if (TRY(target->has_own_property(realm, names().length))) {
    const Value length = TRY(target->get(realm, names().length));
    if (length.is_number()) signature.length = TRY(to_integer_or_infinity(realm, length));
  }
  const Value name = TRY(target->get(realm, names().name));
  if (name.is_string()) signature.name = name.as_string();
  return signature;
}

Result<Value> function_bind(Realm& realm, CallArgs args) {
  if (!is_callable(args.receiver())) return throw_type_error(realm, "Bind must be called on a function");
  Object* target = args.receiver().as_object();
  BoundFunction* bound = TRY(BoundFunction::create(realm, target, args[0], args.from(1)));
  if (bound->shape()->flags & Shape::kLazyFunction) return bound;
  const Signature signature = TRY(signature_of(realm, target));
  bound->put(names().length, Value::number(std::max(0.0, signature.length - args.from(1).size())),
             kConfigurable);
  bound->put(names().name, TRY(BoundFunction::name_for(signature.name)), kConfigurable);
  return bound;
}

// The text of a builtin must parse, and RegExp has getters with names such as `$&`.
bool fits_native_syntax(String* name) { return name->to_utf8().find_first_of("&+`'") == std::string::npos; }

Result<Value> function_to_string(Realm& realm, CallArgs args) {
  const Value receiver = args.receiver();
  if (!is_callable(receiver))
    return throw_type_error(realm, "Function.prototype.toString requires that 'this' be a Function");
  String* name = nullptr;
  if (const auto* function = receiver.try_as<Function>()) {
    const FunctionCode* code = function->code();
    if (!code->script->is_builtin)
      return String::try_create(code->script->text().substring(code->source_begin, code->source_end));
    name = code->name;
  } else if (const auto* native = receiver.try_as<NativeFunction>()) {
    name = native->name;
  }
  StringBuilder text;
  text.append("function ");
  if (name && fits_native_syntax(name)) text.append(name);
  text.append("() { [native code] }");
  return text.finish();
}

Result<Value> function_has_instance(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(ordinary_has_instance(realm, args.receiver(), args[0])));
}

Result<Value> global_eval(Realm& realm, CallArgs args) {
  return args[0].is_string() ? indirect_eval(realm, args[0]) : args[0];
}

constexpr Method kMethods[] = {
    {"apply", 2, function_apply, KnownBuiltin::kFunctionApply},
    {"bind", 1, function_bind},
    {"call", 1, function_call, KnownBuiltin::kFunctionCall},
    {"toString", 0, function_to_string},
};

Object* define_throw_type_error(Realm& realm) {
  NativeFunction* thrower = NativeFunction::create(realm, throw_restricted, 0);
  realm.set_intrinsic(Intrinsic::kThrowTypeError, thrower);
  thrower->put(names().length, Value::int32(0), kNoAttributes);
  thrower->put(names().name, String::empty(), kNoAttributes);
  thrower->ordinary_prevent_extensions();
  return thrower;
}

}  // namespace

void install_function(Realm& realm) {
  // Object's methods need Function.prototype, so making Object first makes this group too.
  Object* object_prototype = realm.intrinsic(Intrinsic::kObjectPrototype);
  if (realm.intrinsic_if_made(Intrinsic::kFunctionPrototype)) return;

  NativeFunction* prototype = NativeFunction::create(realm, return_undefined, 0, nullptr, object_prototype);
  realm.set_intrinsic(Intrinsic::kFunctionPrototype, prototype);
  prototype->make_watched();
  Object* thrower = define_throw_type_error(realm);
  for (const PropertyKey key : {names().arguments, names().caller}) {
    prototype->put_accessor(key, thrower, thrower);
    // A cache would call the getter without the key.
    make_volatile(prototype, key);
  }
  define_constructor(realm, Intrinsic::kFunction, {"Function", 1, construct_function}, prototype);
  define_methods(realm, prototype, kMethods);
  prototype->put(
      names().symbol_hasInstance,
      create_method(realm, {"@@hasInstance", 1, function_has_instance, KnownBuiltin::kFunctionHasInstance}),
      kNoAttributes);
}

void install_eval(Realm& realm) {
  realm.set_intrinsic(Intrinsic::kEval, create_method(realm, {"eval", 1, global_eval}));
}

}  // namespace tercel
