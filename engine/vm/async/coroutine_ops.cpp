// The opcodes that stand for the calls of engine/vm/async/protocol.h.

#include "engine/vm/async/protocol.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/linked_instruction.h"

namespace tercel {

Result<Value> op_NewGenerator(Realm& realm, op::NewGenerator&, Value callee) {
  return create_generator(realm, callee);
}

Result<Value> op_Delegate(Realm& realm, op::Delegate&, Value generator, Value iterable) {
  TRY(delegate_to(realm, generator, iterable));
  return Value();
}

Result<Value> op_NewAsyncCall(Realm& realm, op::NewAsyncCall&) { return create_async_call(realm); }

Result<Value> op_ResolveAsyncCall(Realm& realm, op::ResolveAsyncCall&, Value call, Value value) {
  return resolve_async_call(realm, call, value);
}

Result<Value> op_RejectAsyncCall(Realm& realm, op::RejectAsyncCall&, Value call, Value reason) {
  return reject_async_call(realm, call, reason);
}

Result<Value> op_Await(Realm& realm, op::Await&, Value coroutine, Value value) {
  return await_value(realm, coroutine, value);
}

Result<Value> op_ResumedValueOrThrow(Realm&, op::ResumedValueOrThrow&, Value coroutine) {
  return resumed_value_or_throw(coroutine);
}

Result<Value> op_GetAsyncIterator(Realm& realm, op::GetAsyncIterator&, Value iterable) {
  return get_async_iterator(realm, iterable);
}

Result<Value> op_CheckIteratorResult(Realm& realm, op::CheckIteratorResult&, Value result) {
  TRY(require_iterator_result(realm, result));
  return Value();
}

Result<Value> op_CallIteratorReturn(Realm& realm, op::CallIteratorReturn&, Value iterator) {
  return call_iterator_return(realm, iterator);
}

Result<Value> op_Import(Realm& realm, op::Import& instruction, Value specifier, Value options) {
  return import_dynamically(realm, instruction.payload.script, specifier, options);
}

Result<Value> op_ImportMeta(Realm& realm, op::ImportMeta& instruction) {
  return import_meta(realm, instruction.payload.script);
}

}  // namespace tercel
