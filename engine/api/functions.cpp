// The API's functions, and calls of a script's.

#include <absl/container/fixed_array.h>

#include "engine/api/embedding.h"
#include "engine/builtins/common/builtin.h"
#include "engine/library/host_object.h"
#include "engine/vm/operations/calls.h"

using namespace tercel;

namespace {

// Up to this many, a call allocates nothing.
constexpr size_t kFewArguments = 8;

// What a host function captures, in a Bytes cell.
struct HostCallback {
  tercel_function function;
  void* data;
};

HostCallback callback_of(CallArgs args) {
  return *args.captured().as<Bytes>()->at<HostCallback>(sizeof(Cell));
}

// `arguments` has room for `readable` handles.
[[gnu::always_inline]] inline Result<Value> run_callback(Realm& realm, CallArgs args, HostCallback callback,
                                                         Value receiver, tercel_value* arguments,
                                                         size_t readable) {
  HostContext& context = *static_cast<HostContext*>(realm.host_context);
  Embedding& embedding = context.embedding;
  const Handles::Batch scope(embedding.handles);
  for (size_t i = 0; i < readable; ++i) arguments[i] = embedding.handles.add(args[i], context.id);
  const tercel_call_info info{callback.data, embedding.handles.add(receiver, context.id), arguments,
                              args.size()};
  tercel_value result{};
  const tercel_status status = embedding.engine.call_back(callback.function, context.raw(), &info, &result);
  if (status != TERCEL_OK || embedding.engine.is_stopping()) [[unlikely]]
    return embedding.raise(status);
  return embedding.read(realm, result);
}

[[gnu::noinline]] Result<Value> run_callback_with_many(Realm& realm, CallArgs args, HostCallback callback,
                                                       Value receiver, size_t readable) {
  std::vector<tercel_value> many(readable);
  return run_callback(realm, args, callback, receiver, many.data(), readable);
}

[[gnu::always_inline]] inline Result<Value> run_callback(Realm& realm, CallArgs args, HostCallback callback,
                                                         Value receiver) {
  const size_t readable = std::max<size_t>(args.size(), static_cast<NativeFunction*>(args.callee())->length);
  tercel_value few[kFewArguments];
  if (readable > std::size(few)) return run_callback_with_many(realm, args, callback, receiver, readable);
  return run_callback(realm, args, callback, receiver, few, readable);
}

Result<Value> call_plain_host(Realm& realm, CallArgs args) {
  return run_callback(realm, args, callback_of(args), args.receiver());
}

Result<Value> construct_host(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  Value prototype = TRY(args.new_target().as_object()->get(realm, names().prototype));
  if (!prototype.is_object()) prototype = args.callee()->peek(names().prototype);
  const Value result = TRY(run_callback(realm, args, callback_of(args), prototype));
  if (!result.is_object()) return throw_type_error(realm, "The host's constructor gave no object");
  return result;
}

[[gnu::cold]] Thrown throw_not_number(Realm& realm, CallArgs args, size_t index) {
  const String* name = static_cast<NativeFunction*>(args.callee())->name;
  const std::string prefix = name && name->length() > 0 ? const_cast<String*>(name)->to_utf8() + ": " : "";
  return throw_type_error(realm, prefix + "argument " + std::to_string(index + 1) +
                                     " must be a number, not " + describe(args[index]));
}

// For a call that a DirectCall does not fit, at this parameter.
[[gnu::noinline]] Result<Value> call_generally(Realm& realm, CallArgs args, const DirectCall& call,
                                               size_t index) {
  if (!call.general) return throw_not_number(realm, args, index);
  return run_callback(realm, args, {std::bit_cast<tercel_function>(call.general), call.data},
                      args.receiver());
}

// That of a DirectCall's results, which the function keeps once the context has a class for them. Null until
// then, and for a class whose objects cannot be inline.
Shape* result_shape(Realm& realm, CallArgs args, const DirectCall& call) {
  auto* keeper = args.captured(1).as<HostObject>();
  if (!keeper->plain_shape) [[unlikely]] {
    Embedding& embedding = Embedding::of(realm);
    const Value prototype = embedding.context_value(realm, call.result_type);
    if (prototype.is_object() && !embedding.objects.interceptors_purpose(call.result_type, false))
      keeper->plain_shape.set(keeper, InlineHostObject::shape_for(prototype.as_object()));
  }
  return keeper->plain_shape;
}

Result<Value> call_direct_host(Realm& realm, CallArgs args) {
  const DirectCall& call = DirectCall::of(*static_cast<NativeFunction*>(args.callee()));
  absl::FixedArray<DirectCall::Operand, kFewArguments> operands(call.count);
  for (size_t i = 0; i < call.count; ++i) {
    const Value value = i == 0 && call.has_receiver ? args.receiver() : args[i - call.has_receiver];
    const auto [type, is_written] = call.parameters()[i];
    if (type) operands[i].data = HostData::data_of(value, type, is_written);
    if (type ? !operands[i].data : !value.is_number()) [[unlikely]]
      return call_generally(realm, args, call, i);
    if (!type) operands[i].number = value.as_number();
  }
  DirectCall::Operand result{};
  InlineHostObject* made = nullptr;
  if (call.result == DirectCall::Result::kObject) {
    Shape* shape = result_shape(realm, args, call);
    if (!shape) return call_generally(realm, args, call, 0);
    made = InlineHostObject::create(shape, call.result_type, call.result_size);
    result.data = made->data;
  }
  Runtime& engine = runtime();
  const int status = engine.call_back(call.function, realm.host_context, call.data, operands.data(), &result);
  if (status != TERCEL_OK || engine.is_stopping()) [[unlikely]]
    return Embedding::of(realm).raise(status);
  switch (call.result) {
    case DirectCall::Result::kUndefined: return Value::undefined();
    case DirectCall::Result::kNumber: return Value::number(result.number);
    case DirectCall::Result::kBoolean: return Value::boolean(result.number != 0);
    case DirectCall::Result::kObject: break;
  }
  return made;
}

// Its first captured cell has `extra_bytes` after the callback. The second finalizes the host's data.
template <class Callback>
NativeFunction* create_host_function(Realm& realm, NativeBody body, const char* name, uint16_t length,
                                     Callback callback, tercel_finalizer finalize, size_t extra_bytes = 0) {
  auto* bytes = Heap::current().make<Bytes>(sizeof(Cell) + sizeof(Callback) + extra_bytes);
  *bytes->at<Callback>(sizeof(Cell)) = callback;
  NativeFunction* function =
      NativeFunction::create(realm, body, length, name ? String::from_utf8(name) : nullptr);
  function->captured[0].set(function, Value::cell(bytes));
  function->captured[1].set(function, HostObject::create(nullptr, nullptr, callback.data, 0, finalize));
  return function;
}

// It reads the arguments straight into the callee's frame. The handles keep all that it holds alive.
[[gnu::noinline, gnu::flatten]] tercel_status call_from_anywhere(tercel_context* context,
                                                                 tercel_value function, tercel_value receiver,
                                                                 const tercel_value* arguments, size_t count,
                                                                 tercel_value* result) {
  HostContext& entered = HostContext::of(context);
  Embedding& embedding = entered.embedding;
  const ApiCall scope(embedding, &entered);
  const auto run = [&]() -> Result<void> {
    TRY(embedding.check_start());
    Realm& realm = *entered.realm();
    const Value callee = TRY(embedding.read(realm, function));
    if (!is_callable(callee)) [[unlikely]]
      TRY(require_callable(realm, callee));
    Frame* frame = TRY(push_frame(count));
    frame->callee = callee;
    frame->receiver = TRY(embedding.read(realm, receiver));
    for (size_t i = 0; i < count; ++i) frame->arguments()[i] = TRY(embedding.read(realm, arguments[i]));
    const Value value = TRY(run_frame(frame, {}));
    TRY(embedding.check_memory());
    embedding.write(value, result);
    return {};
  };
  return run().threw() ? embedding.catch_failure() : TERCEL_OK;
}

// False unless the handle is a value for scripts, and of this context.
[[gnu::always_inline]] inline bool read_own(HostContext& context, tercel_value handle, Value& value) {
  value = Handles::decode(handle);
  if (value.is_number()) [[likely]]
    return true;
  const Handles::Entry* entry = context.embedding.handles.find(handle);
  if (!entry) return Handles::is_immediate(handle);
  value = entry->value;
  return entry->context == context.id && !value.is_hole() && value.tag() != kCellTag;
}

// These two do the same for the usual call, which is the outermost and so has no state to put aside. The
// first changes nothing, and gives null for any other call. A request to stop fails its check of the stack.
[[gnu::always_inline]] inline Frame* build_outermost_frame(Runtime& engine, HostContext& context,
                                                           tercel_value function, tercel_value receiver,
                                                           const tercel_value* arguments, size_t count) {
  Embedding& embedding = context.embedding;
  if (embedding.call_depth != 0 || embedding.is_short_of_memory || engine.has_stale_stack ||
      !context.is_working() || engine.observers.follow_pure_code())
    return nullptr;
  const Handles::Entry* callee = embedding.handles.find(function);
  if (!callee || callee->context != context.id || !is_callable(callee->value)) return nullptr;
  auto* frame = reinterpret_cast<Frame*>(reinterpret_cast<uintptr_t>(engine.stack_end()) - sizeof(Frame) -
                                         count * sizeof(Value));
  if (!engine.has_stack_for(frame)) return nullptr;
  frame->caller_distance = 0;
  frame->argument_count = count;
  frame->new_target = frame->receiver = {};
  frame->callee = callee->value;
  if (receiver.opaque != 0 && !read_own(context, receiver, frame->receiver)) return nullptr;
  for (size_t i = 0; i < count; ++i) {
    if (!read_own(context, arguments[i], frame->arguments()[i])) return nullptr;
  }
  return frame;
}

[[gnu::always_inline]] inline tercel_status run_outermost_frame(Runtime& engine, HostContext& context,
                                                                Frame* frame, tercel_value* result) {
  Embedding& embedding = context.embedding;
  const char in_this_frame{};
  engine.heap.set_stack_origin(&in_this_frame);
  context.retain();
  embedding.call_depth = 1;
  embedding.caller = embedding.running = &context;
  engine.host_realm = context.realm();
  JobQueue* const idle_jobs = std::exchange(engine.jobs, &context.jobs);

  const Value value =
      frame->callee.as<Callable>()->executable->entry(frame, engine.heap.base(), frame->argument_count);
  engine.top_frame = nullptr;
  tercel_status status = TERCEL_OK;
  if (value.is_exception() || embedding.check_memory().threw()) [[unlikely]] {
    status = embedding.catch_failure();
  } else {
    embedding.write(value, result);
  }

  embedding.call_depth = 0;
  embedding.caller = embedding.running = nullptr;
  engine.host_realm = nullptr;
  engine.jobs = idle_jobs;
  engine.kept_objects = {};
  context.release();
  return status;
}

static_assert(TERCEL_RESULT_OBJECT == static_cast<int>(DirectCall::Result::kObject) &&
              TERCEL_RESULT_BOOLEAN == static_cast<int>(DirectCall::Result::kBoolean) &&
              TERCEL_FIELD_INT32 == static_cast<int>(DirectCall::Field::kInt32) &&
              TERCEL_FIELD_FLOAT == static_cast<int>(DirectCall::Field::kFloat));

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
  const std::vector<tercel_parameter> numbers(length);
  // An operand that is a number is a double.
  const tercel_direct_call direct{.function = std::bit_cast<decltype(direct.function)>(function),
                                  .parameters = numbers.data(),
                                  .count = length,
                                  .result = TERCEL_RESULT_NUMBER};
  return tercel_new_direct_function(context, name, &direct, nullptr, data, finalize);
}

tercel_value tercel_new_direct_function(tercel_context* context, const char* name,
                                        const tercel_direct_call* direct, tercel_function general, void* data,
                                        tercel_finalizer finalize) {
  const uint16_t length = direct->count - direct->has_receiver;
  if (direct->result_size > TERCEL_MAX_INLINE_SIZE)
    return tercel_new_function(context, name, length, general, data, finalize);
  return create(context, [&](Realm& realm) {
    const DirectCall call{.function = std::bit_cast<decltype(call.function)>(direct->function),
                          .data = data,
                          .general = std::bit_cast<void (*)()>(general),
                          .result_type = direct->result_type,
                          .result_size = static_cast<uint32_t>(direct->result_size),
                          .count = direct->count,
                          .has_receiver = direct->has_receiver,
                          .result = static_cast<DirectCall::Result>(direct->result),
                          .field = static_cast<DirectCall::Field>(direct->field),
                          .field_offset = direct->field_offset};
    NativeFunction* made = create_host_function(realm, call_direct_host, name, length, call, finalize,
                                                call.count * sizeof(DirectCall::Parameter));
    for (size_t i = 0; i < call.count; ++i)
      DirectCall::of(*made).parameters()[i] = {direct->parameters[i].type, direct->parameters[i].is_written};
    made->known = KnownBuiltin::kHostDirect;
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

// Hosts call this the most.
tercel_status tercel_call(tercel_context* context, tercel_value function, tercel_value receiver,
                          const tercel_value* arguments, size_t count, tercel_value* result) {
  const FloatMode::Reading reading;
  HostContext& entered = HostContext::of(context);
  Embedding& embedding = entered.embedding;
  Runtime& engine = embedding.engine;
  {
    const Runtime::Entered scope(engine);
    if (Frame* frame = build_outermost_frame(engine, entered, function, receiver, arguments, count))
        [[likely]] {
      const FloatMode::ForEngine float_mode(reading);
      return run_outermost_frame(engine, entered, frame, result);
    }
  }
  return call_from_anywhere(context, function, receiver, arguments, count, result);
}

tercel_status tercel_construct(tercel_context* context, tercel_value constructor,
                               const tercel_value* arguments, size_t count, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    ValueVector values;
    TRY(embedding.read_all(realm, arguments, count, values));
    return construct(realm, TRY(embedding.read(realm, constructor)), values);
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
