// ECMA-262, Error objects, with V8's Error.captureStackTrace and Error.stackTraceLimit.

#include "engine/builtins/common/builtin.h"
#include "engine/vm/diagnostics/error_stack.h"

namespace tercel {
namespace {

constexpr int32_t kDefaultStackTraceLimit = 10;

// The steps that all the error constructors share.
Result<ErrorObject*> create_from_constructor(Realm& realm, CallArgs args, Intrinsic fallback, Value message,
                                             Value options) {
  const Value new_target = args.new_target();
  Object* prototype = TRY(get_prototype_from_constructor(realm, new_target, fallback));
  String* text = message.is_undefined() ? nullptr : TRY(to_string(realm, message));
  // The stack starts at the `new`, below the constructors of any subclasses.
  Object* subclass = new_target.try_as<Function>();
  ErrorObject* error = create_error(realm, prototype, text, subclass ? subclass : args.callee());
  if (options.is_object() && TRY(options.as_object()->has_property(realm, names().cause)))
    error->put(names().cause, TRY(options.as_object()->get(realm, names().cause)), kMethodAttributes);
  return error;
}

template <Intrinsic kPrototype>
Result<Value> construct_error(Realm& realm, CallArgs args) {
  return create_from_constructor(realm, args, kPrototype, args[0], args[1]);
}

Result<Value> construct_aggregate_error(Realm& realm, CallArgs args) {
  Object* error =
      TRY(create_from_constructor(realm, args, Intrinsic::kAggregateErrorPrototype, args[1], args[2]));
  ValueVector errors;
  TRY(iterable_to_list(realm, args[0], errors));
  error->put("errors"_key, Array::create(realm, errors), kMethodAttributes);
  return error;
}

Result<Value> construct_suppressed_error(Realm& realm, CallArgs args) {
  Object* error =
      TRY(create_from_constructor(realm, args, Intrinsic::kSuppressedErrorPrototype, args[2], Value()));
  error->put("error"_key, args[0], kMethodAttributes);
  error->put("suppressed"_key, args[1], kMethodAttributes);
  return error;
}

Result<Value> is_error(Realm& realm, CallArgs args) {
  return Value::boolean(args[0].try_as<ErrorObject>() != nullptr);
}

Result<Value> error_capture_stack_trace(Realm& realm, CallArgs args) {
  if (!args[0].is_object()) return throw_type_error(realm, "Invalid argument " + describe(args[0]));
  const bool has_frame = args[1].try_as<Function>() || args[1].try_as<NativeFunction>();
  TRY(capture_stack_trace(realm, args[0].as_object(), has_frame ? args[1].as_object() : args.callee()));
  return Value::undefined();
}

Result<Value> error_prototype_to_string(Realm& realm, CallArgs args) {
  if (!args.receiver().is_object()) return throw_incompatible_receiver(realm, args);
  return error_to_string(realm, args.receiver().as_object());
}

constexpr Method kStatics[] = {
    {"captureStackTrace", 2, error_capture_stack_trace},
    {"isError", 1, is_error},
};

constexpr Method kMethods[] = {{"toString", 0, error_prototype_to_string}};

void define_error_class(Realm& realm, Intrinsic id, Intrinsic prototype_id, const Method& constructor) {
  const bool is_base = id == Intrinsic::kError;
  Object* prototype = define_intrinsic_object(
      realm, prototype_id, is_base ? Intrinsic::kObjectPrototype : Intrinsic::kErrorPrototype);
  define_constructor(realm, id, constructor, prototype,
                     is_base ? Intrinsic::kFunctionPrototype : Intrinsic::kError);
  prototype->put(names().name, String::intern(constructor.name), kMethodAttributes);
  prototype->put(names().message, String::empty(), kMethodAttributes);
}

template <Intrinsic kId, Intrinsic kPrototype>
void define_plain_error_class(Realm& realm, const char* name) {
  define_error_class(realm, kId, kPrototype, {name, 1, construct_error<kPrototype>});
}

}  // namespace

void install_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kError, Intrinsic::kErrorPrototype>(realm, "Error");
  Object* constructor = realm.intrinsic(Intrinsic::kError);
  define_methods(realm, constructor, kStatics);
  constructor->put(names().stackTraceLimit, Value::int32(kDefaultStackTraceLimit));
  define_methods(realm, realm.intrinsic(Intrinsic::kErrorPrototype), kMethods);
}

void install_eval_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kEvalError, Intrinsic::kEvalErrorPrototype>(realm, "EvalError");
}

void install_range_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kRangeError, Intrinsic::kRangeErrorPrototype>(realm, "RangeError");
}

void install_reference_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kReferenceError, Intrinsic::kReferenceErrorPrototype>(realm,
                                                                                            "ReferenceError");
}

void install_syntax_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kSyntaxError, Intrinsic::kSyntaxErrorPrototype>(realm, "SyntaxError");
}

void install_type_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kTypeError, Intrinsic::kTypeErrorPrototype>(realm, "TypeError");
}

void install_uri_error(Realm& realm) {
  define_plain_error_class<Intrinsic::kURIError, Intrinsic::kURIErrorPrototype>(realm, "URIError");
}

void install_aggregate_error(Realm& realm) {
  define_error_class(realm, Intrinsic::kAggregateError, Intrinsic::kAggregateErrorPrototype,
                     {"AggregateError", 2, construct_aggregate_error});
}

void install_suppressed_error(Realm& realm) {
  define_error_class(realm, Intrinsic::kSuppressedError, Intrinsic::kSuppressedErrorPrototype,
                     {"SuppressedError", 3, construct_suppressed_error});
}

}  // namespace tercel
