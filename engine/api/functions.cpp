// The API's functions and host objects.

#include <absl/container/fixed_array.h>

#include "engine/api/embedding.h"
#include "engine/builtins/common/builtin.h"
#include "engine/library/host_object.h"

using namespace tercel;

namespace {

// Up to this many, a call allocates nothing.
constexpr size_t kFewArguments = 8;

// What a host function captures, in a Bytes cell.
struct HostCallback {
  tercel_function function;
  void* data;
};

// `arguments` has room for `readable` handles.
[[gnu::always_inline]] inline Result<Value> run_callback(Realm& realm, CallArgs args, Value receiver,
                                                         tercel_value* arguments, size_t readable) {
  Embedding& embedding = Embedding::of(realm);
  const HostCallback callback = *args.captured().as<Bytes>()->at<HostCallback>(sizeof(Cell));
  const Handles::Batch scope(embedding.handles);
  for (size_t i = 0; i < readable; ++i) arguments[i] = embedding.handles.add(args[i]);
  const tercel_call_info info{callback.data, embedding.handles.add(receiver), arguments, args.size()};
  tercel_value result{};
  const tercel_status status = call_host(callback.function, context_of(realm), &info, &result);
  if (status != TERCEL_OK || embedding.engine.is_stopping()) [[unlikely]]
    return embedding.raise(status);
  return embedding.read(realm, result);
}

[[gnu::noinline]] Result<Value> run_callback_with_many(Realm& realm, CallArgs args, Value receiver,
                                                       size_t readable) {
  std::vector<tercel_value> many(readable);
  return run_callback(realm, args, receiver, many.data(), readable);
}

[[gnu::always_inline]] inline Result<Value> run_callback(Realm& realm, CallArgs args, Value receiver) {
  const size_t readable = std::max<size_t>(args.size(), static_cast<NativeFunction*>(args.callee())->length);
  tercel_value few[kFewArguments];
  if (readable > std::size(few)) return run_callback_with_many(realm, args, receiver, readable);
  return run_callback(realm, args, receiver, few, readable);
}

Result<Value> call_plain_host(Realm& realm, CallArgs args) {
  return run_callback(realm, args, args.receiver());
}

Result<Value> construct_host(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  Value prototype = TRY(args.new_target().as_object()->get(realm, names().prototype));
  if (!prototype.is_object()) prototype = args.callee()->peek(names().prototype);
  const Value result = TRY(run_callback(realm, args, prototype));
  if (!result.is_object()) return throw_type_error(realm, "The host's constructor gave no object");
  return result;
}

[[gnu::cold]] Thrown throw_not_number(Realm& realm, CallArgs args, size_t index) {
  const String* name = static_cast<NativeFunction*>(args.callee())->name;
  const std::string prefix = name && name->length() > 0 ? const_cast<String*>(name)->to_utf8() + ": " : "";
  return throw_type_error(realm, prefix + "argument " + std::to_string(index + 1) +
                                     " must be a number, not " + describe(args[index]));
}

Result<Value> call_numeric_host(Realm& realm, CallArgs args) {
  absl::FixedArray<double, kFewArguments> numbers(static_cast<NativeFunction*>(args.callee())->length);
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!args[i].is_number()) return throw_not_number(realm, args, i);
    numbers[i] = args[i].as_number();
  }
  const NumericCallback callback = *args.captured().as<Bytes>()->at<NumericCallback>(sizeof(Cell));
  double result = 0;
  const auto function = std::bit_cast<tercel_numeric_function>(callback.function);
  const tercel_status status = call_host(function, context_of(realm), callback.data, numbers.data(), &result);
  if (status != TERCEL_OK || runtime().is_stopping()) return Embedding::of(realm).raise(status);
  return Value::number(result);
}

template <class Callback>
NativeFunction* create_host_function(Realm& realm, NativeBody body, const char* name, uint16_t length,
                                     Callback callback, tercel_finalizer finalize) {
  auto* bytes = Heap::current().make<Bytes>(sizeof(Cell) + sizeof(Callback));
  *bytes->at<Callback>(sizeof(Cell)) = callback;
  NativeFunction* function =
      NativeFunction::create(realm, body, length, name ? String::from_utf8(name) : nullptr);
  function->captured[0].set(function, Value::cell(bytes));
  if (finalize)
    function->captured[1].set(function, HostObject::create(nullptr, nullptr, callback.data, 0, finalize));
  return function;
}

[[gnu::noinline]] tercel_status call_with_many(tercel_context* context, tercel_value function,
                                               tercel_value receiver, const tercel_value* arguments,
                                               size_t count, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    ValueVector values;
    TRY(embedding.read_all(realm, arguments, count, values));
    return call(realm, TRY(embedding.read(realm, function)), TRY(embedding.read(realm, receiver)), values);
  });
}

}  // namespace

tercel_value tercel_new_function(tercel_context* context, const char* name, uint16_t length,
                                 tercel_function function, void* data, tercel_finalizer finalize) {
  return create(context, [&](Realm& realm) {
    return create_host_function(realm, call_plain_host, name, length, HostCallback{function, data}, finalize);
  });
}

tercel_value tercel_new_numeric_function(tercel_context* context, const char* name, uint16_t length,
                                         tercel_numeric_function function, void* data,
                                         tercel_finalizer finalize) {
  return create(context, [&](Realm& realm) {
    // A context is its realm, and a status an int.
    const NumericCallback callback{std::bit_cast<decltype(NumericCallback::function)>(function), data};
    NativeFunction* made = create_host_function(realm, call_numeric_host, name, length, callback, finalize);
    made->known = KnownBuiltin::kHostNumeric;
    return made;
  });
}

tercel_value tercel_new_constructor(tercel_context* context, const char* name, uint16_t length,
                                    const void* type, tercel_function function, void* data,
                                    tercel_finalizer finalize) {
  return create(context, [&](Realm& realm) {
    NativeFunction* constructor =
        create_host_function(realm, construct_host, name, length, HostCallback{function, data}, finalize);
    Embedding::of(realm).set_context_value(realm, type, make_class(realm, constructor));
    return constructor;
  });
}

tercel_status tercel_call(tercel_context* context, tercel_value function, tercel_value receiver,
                          const tercel_value* arguments, size_t count, tercel_value* result) {
  if (count > kFewArguments) [[unlikely]]
    return call_with_many(context, function, receiver, arguments, count, result);
  // Hosts call this the most, so it does without `produce` and a frame of its own. The handles keep all that
  // it holds alive.
  Realm& realm = realm_of(context);
  Embedding& embedding = Embedding::of(realm);
  const ApiCall entered(embedding, &realm);
  const auto run = [&]() -> Result<void> {
    if (embedding.engine.is_stopping()) return Thrown{};
    // An array of Value would be filled with undefined first.
    alignas(Value) std::byte storage[kFewArguments * sizeof(Value)];
    auto* values = reinterpret_cast<Value*>(storage);
    for (size_t i = 0; i < count; ++i) values[i] = TRY(embedding.read(realm, arguments[i]));
    const Value callee = TRY(embedding.read(realm, function));
    const Value value = TRY(call(realm, callee, TRY(embedding.read(realm, receiver)), Values(values, count)));
    TRY(embedding.check_memory());
    embedding.write(value, result);
    return {};
  };
  return run().threw() ? embedding.catch_failure() : TERCEL_OK;
}

tercel_status tercel_construct(tercel_context* context, tercel_value constructor,
                               const tercel_value* arguments, size_t count, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    ValueVector values;
    TRY(embedding.read_all(realm, arguments, count, values));
    return construct(realm, TRY(embedding.read(realm, constructor)), values);
  });
}

tercel_value tercel_new_host_object(tercel_context* context, tercel_value prototype, const void* type,
                                    void* data, size_t size, tercel_finalizer finalize) {
  return create(context, [&](Realm& realm) {
    Value given = Embedding::of(realm).handles.get(prototype);
    if (!given.is_object()) given = Embedding::of(realm).context_value(realm, type);
    Object* parent = given.is_object() ? given.as_object() : realm.intrinsic(Intrinsic::kObjectPrototype);
    return HostObject::create(parent, type, data, size, finalize);
  });
}

void* tercel_host_data(tercel_context* context, tercel_value value, const void* type) {
  return enter(context, [&](Embedding& embedding, Realm&) {
    return HostObject::data_of(embedding.handles.get(value), type);
  });
}

tercel_value tercel_new_html_dda(tercel_context* context) {
  return create(context, [](Realm& realm) {
    runtime().break_invariant(Invariant::kNoUndetectableObjects);
    NativeFunction* object =
        NativeFunction::create(realm, [](Realm&, CallArgs) -> Result<Value> { return Value::null(); }, 0);
    object->flags |= Object::kUndetectable;
    return object;
  });
}
