// The intrinsics of generators, async generators and async functions.

#include "engine/builtins/common/builtin.h"
#include "engine/vm/async/async_generator.h"
#include "engine/vm/operations/sources.h"

namespace tercel {

namespace {

template <bool kIsAsync, bool kIsGenerator>
Result<Value> construct_function(Realm& realm, CallArgs args) {
  return create_dynamic_function(realm, args, kIsAsync, kIsGenerator);
}

// Makes the constructor of a kind of function, and gives the prototype of such functions.
Object* define_function_kind(Realm& realm, Intrinsic constructor_id, Intrinsic prototype_id,
                             const Method& method) {
  Object* prototype = define_intrinsic_object(realm, prototype_id, Intrinsic::kFunctionPrototype);
  Object* constructor = define_constructor(realm, constructor_id, method, prototype, Intrinsic::kFunction);
  prototype->put(names().constructor, constructor, kConfigurable);
  define_to_string_tag(prototype, method.name);
  return prototype;
}

void fill_generator_prototype(Realm& realm, Object* prototype, Object* function_prototype,
                              std::span<const Method> methods, const char* tag) {
  function_prototype->put(names().prototype, prototype, kConfigurable);
  prototype->put(names().constructor, function_prototype, kConfigurable);
  define_methods(realm, prototype, methods);
  define_to_string_tag(prototype, tag);
}

// ECMA-262, %GeneratorPrototype%.next, return and throw
template <ResumeMode kMode>
Result<Value> resume_generator(Realm& realm, CallArgs args) {
  return Generator::resume_for_result(realm, args.receiver(), kMode, args[0]);
}

// ECMA-262, %AsyncGeneratorPrototype%.next, return and throw
template <ResumeMode kMode>
Result<Value> resume_async_generator(Realm& realm, CallArgs args) {
  const Result<AsyncGenerator*> generator = receiver_as<AsyncGenerator>(realm, args);
  if (!generator.threw()) return generator.value()->request(realm, kMode, args[0]);
  return PromiseCapability{.promise = Promise::create(realm)}.reject_with_exception(realm);
}

constexpr Method kGeneratorMethods[] = {
    {"next", 1, resume_generator<ResumeMode::kNext>},
    {"return", 1, resume_generator<ResumeMode::kReturn>},
    {"throw", 1, resume_generator<ResumeMode::kThrow>},
};

constexpr Method kAsyncGeneratorMethods[] = {
    {"next", 1, resume_async_generator<ResumeMode::kNext>},
    {"return", 1, resume_async_generator<ResumeMode::kReturn>},
    {"throw", 1, resume_async_generator<ResumeMode::kThrow>},
};

}  // namespace

void install_generator(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kGeneratorPrototype, Intrinsic::kIteratorPrototype);
  Object* function_prototype =
      define_function_kind(realm, Intrinsic::kGeneratorFunction, Intrinsic::kGeneratorFunctionPrototype,
                           {"GeneratorFunction", 1, construct_function<false, true>});
  fill_generator_prototype(realm, prototype, function_prototype, kGeneratorMethods, "Generator");
  prototype->peek(names().next).as<NativeFunction>()->step = Generator::step;
}

void install_async_generator(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kAsyncGeneratorPrototype, Intrinsic::kAsyncIteratorPrototype);
  Object* function_prototype = define_function_kind(
      realm, Intrinsic::kAsyncGeneratorFunction, Intrinsic::kAsyncGeneratorFunctionPrototype,
      {"AsyncGeneratorFunction", 1, construct_function<true, true>});
  fill_generator_prototype(realm, prototype, function_prototype, kAsyncGeneratorMethods, "AsyncGenerator");
}

void install_async_function(Realm& realm) {
  define_function_kind(realm, Intrinsic::kAsyncFunction, Intrinsic::kAsyncFunctionPrototype,
                       {"AsyncFunction", 1, construct_function<true, false>});
}

}  // namespace tercel
