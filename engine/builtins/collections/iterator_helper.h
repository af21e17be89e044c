#pragma once

// The lazy iterators that the methods of Iterator return. The standard writes each as a generator; here each
// is a function that takes one step, with its variables in an IteratorHelper.

#include "engine/builtins/collections/iteration.h"

namespace tercel {

class IteratorHelper : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kIteratorHelper;

  enum class State : uint8_t { kUnstarted, kSuspended, kRunning, kDone };

  static IteratorHelper* create(Realm& realm, Result<Value> (*advance)(Realm&, IteratorHelper*));

  IteratorRecord source() const { return {iterator, next}; }
  void set_source(const IteratorRecord& record) {
    iterator.set(this, record.iterator);
    next.set(this, record.next);
  }

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(iterator, next, argument, memory);
  }

  // Gives the next item, or the hole at the end.
  Result<Value> (*advance)(Realm&, IteratorHelper*) = nullptr;
  // What `return` does. By default it closes `iterator`, unless that is undefined.
  Result<void> (*close)(Realm&, IteratorHelper*) = nullptr;
  Slot iterator;
  Slot next;
  Slot argument;  // These three are the helper's own.
  Slot memory;
  int64_t count = 0;
  State state = State::kUnstarted;
};

// ECMA-262, GetIteratorDirect
Result<IteratorRecord> get_iterator_direct(Realm& realm, Value iterator);
// ECMA-262, GetIteratorFlattenable. Of the primitives it takes only strings, and those only if told to.
Result<IteratorRecord> get_iterator_flattenable(Realm& realm, Value value, bool takes_strings = false);
// ECMA-262, IteratorStep, which does not read the value: false at the end.
Result<bool> iterator_skip(Realm& realm, const IteratorRecord& record);

// The first steps of a method of Iterator.prototype. These check the receiver and then the first argument,
// and close the receiver if that is wrong.
Result<void> require_object_receiver(Realm& realm, CallArgs args);
Result<IteratorRecord> open_with_callback(Realm& realm, CallArgs args);

// The methods of Iterator.prototype that return a helper.
std::span<const Method> lazy_iterator_methods();
// Iterator.concat, zip and zipKeyed.
std::span<const Method> iterator_combining_functions();

}  // namespace tercel
