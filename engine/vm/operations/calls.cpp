// Calls and constructions from C++, and the entries of builtins, bound functions and proxies.

#include "engine/vm/operations/calls.h"

#include <algorithm>

#include "engine/object/layout.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/trace_event.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/property_errors.h"
#include "engine/vm/diagnostics/sampler.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

[[gnu::always_inline]] inline Result<Frame*> build_frame(Value callee, Value receiver, Values first,
                                                         Values second = {}) {
  Frame* frame = TRY(push_frame(first.size() + second.size()));
  frame->callee = callee;
  frame->receiver = receiver;
  Value* next = frame->arguments();
  for (const Values values : {first, second}) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (const Value value : values) *next++ = value;
  }
  return frame;
}

Result<Value> construct_with(Realm& realm, Value callee, Value new_target, Values first, Values second = {}) {
  const Value receiver = TRY(create_receiver(realm, callee, new_target));
  const Value result = TRY(run_frame(TRY(build_frame(callee, receiver, first, second)), new_target));
  return result.is_object() ? result : finish_construction(realm, result, receiver);
}

[[gnu::always_inline]] inline bool begin_native_call(Frame* frame, char* base) {
  Runtime& runtime = Runtime::at_base(base);
  frame->site = 0;
  runtime.top_frame = frame;
  if (runtime.has_stack_for(frame)) [[likely]]
    return true;
  static_cast<void>(runtime.throw_stack_overflow());
  return false;
}

// Apart, so that the check needs no frame for the message and is inlined.
[[gnu::cold, gnu::noinline]] Thrown throw_not_callable(Realm& realm, Value value) {
  return throw_type_error(realm, describe(value) + " is not a function");
}

}  // namespace

TERCEL_ENTRY_ABI Value enter_native(Frame* frame, char* base, uintptr_t) {
  if (!begin_native_call(frame, base)) return Value::exception();
  const auto* function = frame->callee.as<NativeFunction>();
  return function->body(*function->realm, CallArgs(frame)).value();
}

TERCEL_ENTRY_ABI Value enter_sampled_native(Frame* frame, char* base, uintptr_t) {
  if (!begin_native_call(frame, base)) return Value::exception();
  return call_sampled_native(*frame->callee.as<NativeFunction>()->realm, CallArgs(frame)).value();
}

TERCEL_ENTRY_ABI Value enter_proxy(Frame* frame, char* base, uintptr_t) {
  if (!begin_native_call(frame, base)) return Value::exception();
  return invoke_proxy(runtime().current_realm(), CallArgs(frame)).value();
}

TERCEL_ENTRY_ABI Value enter_bound(Frame* frame, char* base, uintptr_t available) {
  const auto* function = frame->callee.as<BoundFunction>();
  const Value target = &*function->target;
  const Values bound = List(function->arguments.get()).items();
  // With no arguments to put first, the target can have this very frame.
  if (bound.empty() && frame->new_target.is_undefined() && function->target->kind() == CellKind::kFunction) {
    runtime().observers.note_impurity(Reason::kReachedCode, target);
    frame->receiver = function->receiver.get();
    frame->callee = target;
    [[clang::musttail]] return target.as<Function>()->executable->entry(frame, base, available);
  }
  if (!begin_native_call(frame, base)) return Value::exception();
  const Values given = CallArgs(frame).from(0);
  if (frame->new_target.is_undefined()) {
    const Result<Frame*> inner = build_frame(target, function->receiver.get(), bound, given);
    return inner.threw() ? Value::exception() : run_frame(inner.value(), {}).value();
  }
  const Value new_target = frame->new_target == frame->callee ? target : frame->new_target;
  return construct_with(runtime().current_realm(), target, new_target, bound, given).value();
}

Result<Value> create_receiver(Realm& realm, Value callee, Value new_target) {
  if (!is_constructor(callee)) [[unlikely]]
    return throw_culprit_is_not(realm, callee, "a constructor");
  const auto* function = callee.as_object()->try_as<Function>();
  if (!function || function->code()->form == FunctionForm::kDerivedConstructor) return Value::hole();
  if (auto* target = new_target.as_object()->try_as<Function>()) {
    if (const Layout* layout = Layout::if_current(target);
        layout && layout->settled_shape && !layout->is_roomy()) [[likely]] {
      auto* object = Heap::current().make<Object>(layout->settled_size);
      *object->at<uint64_t>(0) = layout->settled_header;
      return object;
    }
    if (Layout* layout = Layout::for_constructor(target)) return layout->instantiate();
  }
  return Object::create(TRY(get_prototype_from_constructor(realm, new_target, Intrinsic::kObjectPrototype)));
}

Result<Value> finish_construction(Realm& realm, Value result, Value receiver) {
  if (receiver.is_object()) return receiver;
  if (result.is_hole()) {
    return throw_reference_error(realm,
                                 "Must call super constructor in derived class before accessing 'this' or "
                                 "returning from derived constructor");
  }
  return throw_type_error(realm, "Derived constructors may only return object or undefined");
}

Result<Object*> require_callable(Realm& realm, Value value) {
  if (!is_callable(value)) [[unlikely]]
    return throw_not_callable(realm, value);
  return value.as_object();
}

Result<Value> call(Realm& realm, Value callee, Value receiver, Values arguments) {
  TRY(require_callable(realm, callee));
  return run_frame(TRY(build_frame(callee, receiver, arguments)), {});
}

Result<Object*> construct(Realm& realm, Value callee, Values arguments, Object* new_target) {
  return TRY(construct_with(realm, callee, new_target ? new_target : callee, arguments)).as_object();
}

Result<Value> invoke(Realm& realm, Value receiver, PropertyKey key, std::initializer_list<Value> arguments) {
  return call(realm, TRY(get_property(realm, receiver, key)), receiver, arguments);
}

}  // namespace tercel
