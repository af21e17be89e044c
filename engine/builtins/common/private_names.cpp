// The `$` functions, which only builtins written in JavaScript can call.

#include "engine/builtins/common/private_names.h"

#include "engine/builtins/common/intrinsic_names.h"

namespace tercel {
namespace {

// $call(callee, receiver, ...arguments)
Result<Value> private_call(Realm& realm, CallArgs args) {
  return call(realm, args[0], args[1], args.from(2));
}

Result<Value> private_to_object(Realm& realm, CallArgs args) { return to_object(realm, args[0]); }

Result<Value> private_to_length(Realm& realm, CallArgs args) {
  return Value::integer(TRY(to_length(realm, args[0])));
}

Result<Value> private_is_callable(Realm& realm, CallArgs args) {
  return Value::boolean(is_callable(args[0]));
}

// $defineElement(object, index, value)
Result<Value> private_define_element(Realm& realm, CallArgs args) {
  const auto index = static_cast<uint64_t>(args[1].as_number());
  Array* array = Array::if_plain(args[0]);
  if (array && index == array->length && index <= kMaxArrayIndex) {
    TRY(array->push(args[2]));
  } else {
    TRY(args[0].as_object()->create_data_property_or_throw(realm, PropertyKey::from_index(index), args[2]));
  }
  return Value::undefined();
}

Result<Value> private_throw_not_callable(Realm& realm, CallArgs args) {
  return throw_type_error(realm, describe(args[0]) + " is not a function");
}

Result<Value> private_throw_type_error(Realm& realm, CallArgs args) {
  return throw_type_error(realm, TRY(to_string(realm, args[0]))->to_utf8());
}

constexpr Method kCommonMethods[] = {
    {"$call", 2, private_call, KnownBuiltin::kPrivateCall},
    {"$toObject", 1, private_to_object, KnownBuiltin::kPrivateToObject},
    {"$toLength", 1, private_to_length, KnownBuiltin::kPrivateToLength},
    {"$isCallable", 1, private_is_callable, KnownBuiltin::kPrivateIsCallable},
    {"$defineElement", 3, private_define_element, KnownBuiltin::kPrivateDefineElement},
    {"$throwNotCallable", 1, private_throw_not_callable},
    {"$throwTypeError", 1, private_throw_type_error},
};

std::span<const Method> common_private_methods() { return kCommonMethods; }

}  // namespace

Value private_value(Realm& realm, PropertyKey name) {
  const std::string text = name.as_string()->to_utf8();
  for (const auto table : {common_private_methods, collections_private_methods, control_private_methods}) {
    for (const Method& method : table()) {
      if (text == method.name) return create_method(realm, method);
    }
  }
  for (size_t id = 0; id < std::size(kIntrinsicNames); ++id) {
    if (std::string_view(text).substr(1) == kIntrinsicNames[id])
      return realm.intrinsic(static_cast<Intrinsic>(id));
  }
  check_failed(text.c_str(), __FILE__, __LINE__);
}

}  // namespace tercel
