#pragma once

// What a file of builtins needs: the abstract operations, and the means to fill an intrinsic from tables.

#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

#define INTRINSIC(Name, installer) void install_##installer(Realm& realm);
#include "engine/object/intrinsics.def"

// In these tables a name that starts with "@@" is a well-known symbol: "@@iterator".
struct Method {
  const char* name;
  uint16_t length;
  NativeBody body;
  KnownBuiltin known = KnownBuiltin::kNone;
};

struct Getter {
  const char* name;
  NativeBody get;
  NativeBody set = nullptr;
  KnownBuiltin known = KnownBuiltin::kNone;
};

// A builtin written in JavaScript, so that the optimizer can inline it with its callbacks. The source is one
// strict function expression, such as "function (callback, thisArg) {...}", parsed at its first call. It
// looks native, and is no constructor. Its free names, but for `undefined`, are those of private_names.cpp.
struct ScriptMethod {
  const char* name;
  uint16_t length;
  const char* source;
};

NativeFunction* create_method(Realm& realm, const Method& method);
void define_methods(Realm& realm, Object* object, std::span<const Method> methods);
void define_getters(Realm& realm, Object* object, std::span<const Getter> getters);
void define_script_methods(Realm& realm, Object* object, std::span<const ScriptMethod> methods);
void define_to_string_tag(Object* object, const char* tag);
// `get [Symbol.species]() { return this; }`
void define_species(Realm& realm, Object* constructor);

// Makes a watched ordinary object, and sets it as an intrinsic: a prototype, or a namespace such as Math.
Object* define_intrinsic_object(Realm& realm, Intrinsic id,
                                Intrinsic prototype = Intrinsic::kObjectPrototype);
// Makes a constructor, sets it as an intrinsic, and links it with `prototype` both ways.
NativeFunction* define_constructor(Realm& realm, Intrinsic id, const Method& method, Object* prototype,
                                   Intrinsic parent = Intrinsic::kFunctionPrototype);

[[gnu::cold]] Thrown throw_incompatible_receiver(Realm& realm, CallArgs args);

// RequireInternalSlot on the receiver. The message names the running builtin.
template <class T>
Result<T*> receiver_as(Realm& realm, CallArgs args) {
  if (T* object = args.receiver().template try_as<T>()) [[likely]]
    return object;
  return throw_incompatible_receiver(realm, args);
}

// Throws "Constructor X requires 'new'" unless this is a construction.
Result<void> require_new(Realm& realm, CallArgs args);

}  // namespace tercel
