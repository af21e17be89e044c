#pragma once

// What the builtin iterators share.

#include "engine/builtins/common/builtin.h"

namespace tercel {

// Gives an iterator's next item, or the hole when it is done. See NativeFunction::step.
using IteratorStep = Result<Value> (*)(Realm&, Value iterator);

// Throws the TypeError for a `next` whose receiver is not the kind of iterator that it belongs to.
[[gnu::cold]] inline Thrown throw_incompatible_iterator(Realm& realm, Value receiver) {
  return throw_type_error(realm, "next method called on incompatible receiver " + describe(receiver));
}

// Gives `prototype` a `next` method that wraps what `kStep` gives in a result object.
template <IteratorStep kStep>
NativeFunction* define_next(Realm& realm, Object* prototype) {
  const NativeBody body = [](Realm& realm, CallArgs args) -> Result<Value> {
    const Value item = TRY(kStep(realm, args.receiver()));
    return create_iterator_result(realm, item.is_hole() ? Value::undefined() : item, item.is_hole());
  };
  NativeFunction* next = create_method(realm, {"next", 0, body});
  next->step = kStep;
  prototype->put(names().next, next, kMethodAttributes);
  return next;
}

// The array `[key, value]`.
inline Array* create_entry(Realm& realm, Value key, Value value) {
  const Value pair[] = {key, value};
  return Array::create(realm, pair);
}

// The standard's IfAbruptCloseIterator: passes `result` on, after closing `iterator` if it is a throw.
template <class T>
Result<T> close_if_thrown(Realm& realm, Value iterator, Result<T> result) {
  if (result.threw()) [[unlikely]]
    return iterator_close_and_rethrow(realm, iterator);
  return result;
}

}  // namespace tercel
