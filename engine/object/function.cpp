// Making function objects, and adding their properties on first touch.

#include "engine/object/function.h"

#include "engine/object/object_internal.h"
#include "engine/object/realm.h"
#include "engine/object/watches.h"

namespace tercel {

namespace {

// Making a name this short cannot throw.
constexpr uint32_t kMaxLazyName = 1024;

template <class T>
Shape* lazy_shape(Object* prototype) {
  return Shape::root(prototype, T::kKind, sizeof(T), sizeof(T), Shape::kLazyFunction);
}

template <class T>
Shape* common_lazy_shape(Realm& realm, CommonShape id, Intrinsic prototype) {
  if (!realm.common_shape(id)) [[unlikely]]
    realm.set_common_shape(id, lazy_shape<T>(realm.intrinsic(prototype)));
  return realm.common_shape(id);
}

Shape* shape_for(const FunctionInfo& code) {
  Realm& realm = code.realm();
  if (code.is_generator && code.is_async) {
    return common_lazy_shape<Function>(realm, CommonShape::kAsyncGeneratorFunction,
                                       Intrinsic::kAsyncGeneratorFunctionPrototype);
  }
  if (code.is_generator)
    return common_lazy_shape<Function>(realm, CommonShape::kGeneratorFunction,
                                       Intrinsic::kGeneratorFunctionPrototype);
  if (code.is_async)
    return common_lazy_shape<Function>(realm, CommonShape::kAsyncFunction,
                                       Intrinsic::kAsyncFunctionPrototype);
  return common_lazy_shape<Function>(realm, CommonShape::kFunction, Intrinsic::kFunctionPrototype);
}

}  // namespace

Function* Function::create(FunctionInfo* code, Ref<Environment> environment) {
  if (code->closure_count < 2) [[unlikely]] {
    if (++code->closure_count == 2)
      object_runtime().watches->fire(Fact::state_of(code), Reason::kSecondClosure);
  }
  auto* function = create_as<Function>(shape_for(*code));
  function->flags = kCallable | (code->is_constructor() ? kConstructor : 0);
  function->executable.set(function, code);
  function->environment = environment;
  return function;
}

NativeFunction* NativeFunction::create(Realm& realm, NativeBody body, uint32_t length, String* name,
                                       Object* prototype) {
  auto* function = create_as<NativeFunction>(
      prototype ? lazy_shape<NativeFunction>(prototype)
                : common_lazy_shape<NativeFunction>(realm, CommonShape::kNativeFunction,
                                                    Intrinsic::kFunctionPrototype));
  function->flags = kCallable;
  function->executable.set(function, object_runtime().native_executable);
  function->realm.set(function, &realm);
  function->name.set(function, name);
  function->body = body;
  function->length = length;
  return function;
}

NativeFunction* NativeFunction::closure(Realm& realm, NativeBody body, uint32_t length, Value first,
                                        Value second) {
  NativeFunction* function = create(realm, body, length);
  function->captured[0].set(function, first);
  function->captured[1].set(function, second);
  return function;
}

Result<BoundFunction*> BoundFunction::create(Realm& realm, Object* target, Value receiver, Values arguments) {
  const auto* untouched = target->shape() == realm.common_shape(CommonShape::kFunction)
                              ? static_cast<Function*>(target)
                              : nullptr;
  const bool is_lazy =
      untouched && (!untouched->info().name || untouched->info().name->length() <= kMaxLazyName);
  auto* function = is_lazy ? create_as<BoundFunction>(common_lazy_shape<BoundFunction>(
                                 realm, CommonShape::kBoundFunction, Intrinsic::kFunctionPrototype))
                           : create_as<BoundFunction>(TRY(target->get_prototype_of(realm)));
  function->flags = target->flags & (kCallable | kConstructor);
  function->executable.set(function, object_runtime().bound_executable);
  function->target.set(function, target);
  function->receiver.set(function, receiver);
  function->arguments.set(function, List::create(arguments).value());
  return function;
}

Result<String*> BoundFunction::name_for(String* target_name) {
  return String::concat(String::create("bound "), target_name ? target_name : String::empty());
}

void materialize_function(Object* function) {
  const Shape* lazy = function->shape();
  function->set_shape(Shape::root(lazy->prototype, lazy->object_kind, lazy->inline_begin, lazy->inline_end));
  const auto add_length_and_name = [&](uint32_t length, String* name) {
    add_property(function, names().length, Value::int32(length), kConfigurable);
    add_property(function, names().name, name ? name : String::empty(), kConfigurable);
  };
  if (const auto* native = function->try_as<NativeFunction>())
    return add_length_and_name(native->length, native->name);

  if (const auto* bound = function->try_as<BoundFunction>()) {
    const FunctionInfo& target = static_cast<const Function&>(*bound->target).info();
    const size_t taken = std::min<size_t>(List(bound->arguments.get()).size(), target.length);
    return add_length_and_name(target.length - taken, BoundFunction::name_for(target.name).value());
  }
  const FunctionInfo& code = static_cast<Function*>(function)->info();
  add_length_and_name(code.length, code.name);
  if (code.is_generator) {
    const Intrinsic parent =
        code.is_async ? Intrinsic::kAsyncGeneratorPrototype : Intrinsic::kGeneratorPrototype;
    add_property(function, names().prototype, Object::create(code.realm().intrinsic(parent)), kWritable);
  } else if (code.is_constructor() && !code.is_class_constructor()) {
    Object* prototype = Object::create(code.realm());
    add_property(prototype, names().constructor, function, kMethodAttributes);
    add_property(function, names().prototype, prototype, kWritable);
  }
}

Result<void> set_function_name(Object* function, PropertyKey name, std::string_view prefix) {
  StringBuilder text;
  if (!prefix.empty()) {
    text.append(prefix);
    if (!prefix.ends_with(' ')) text.append(u' ');
  }
  if (!name.is_symbol()) {
    text.append(name.to_value().as_string());
  } else if (String* description = name.as_symbol()->description) {
    if (!name.is_private()) text.append(u'[');
    text.append(description);
    if (!name.is_private()) text.append(u']');
  }
  function->put(names().name, TRY(text.finish()), kConfigurable);
  return {};
}

}  // namespace tercel
