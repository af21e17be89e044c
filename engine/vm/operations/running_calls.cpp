// The `arguments` and `caller` of a sloppy function, which look into its innermost call in progress. No
// standard has them, and every browser does. The standard gives Function.prototype one getter for both,
// %ThrowTypeError%, which could not tell them apart, so the read is answered before it would call that.

#include "engine/vm/core/function_code.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/core/trace_event.h"
#include "engine/vm/operations/arguments.h"

namespace tercel {
namespace {

// The top level of a script or an eval is passed over. A strict function or a builtin is not revealed, nor is
// a function of another realm, which a host may be keeping apart.
Value next_caller(StackWalker& walker, const Realm& realm) {
  for (Activation call{}; walker.next(call);) {
    if (!call.is_shown() || (call.code && call.code->form == FunctionForm::kTopLevel)) continue;
    const bool is_revealed =
        call.code && !call.code->is_strict && &call.code->realm() == &realm && call.callee.is_object();
    return is_revealed ? call.callee : Value::null();
  }
  return Value::null();
}

}  // namespace

Value read_running_call(const Function& function, PropertyKey key, Value getter) {
  const auto* native = getter.try_as<NativeFunction>();
  if ((key != names().arguments && key != names().caller) || !function.code()->is_plain_sloppy() || !native ||
      native != native->realm->intrinsic_if_made(Intrinsic::kThrowTypeError))
    return Value::hole();
  runtime().observers.note_impurity(Reason::kReachedCode, getter);
  Realm& realm = function.code()->realm();
  // The parser has mostly said so already, but a key can be computed.
  realm.expect_inspection(key == names().caller ? Protocol::kUnaskedIdentities : Protocol::kUnaskedArguments);

  StackWalker walker;
  for (Activation call{}; walker.next(call);) {
    if (call.callee.try_as<Function>() != &function) continue;
    if (key == names().caller) return next_caller(walker, realm);
    // Each read makes a new object, which is not tied to the parameters.
    const std::optional<Values> given = call.arguments();
    return given ? Value(create_arguments(realm, true, call.callee, *given)) : Value::null();
  }
  return Value::null();
}

}  // namespace tercel
