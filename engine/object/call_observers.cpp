// Passes each report on to every observer.

#include "engine/object/call_observers.h"

#include "gc/heap.h"

namespace tercel {

void CallObservers::note_pure_call(Value callee, const Frame* frame) {
  if (!follow_pure_code()) return;
  for (CallObserver* observer : observers_) observer->on_pure_call(callee, frame);
}

void CallObservers::report_impurity(Reason reason, Value culprit) {
  for (CallObserver* observer : observers_) observer->on_impurity(reason, culprit);
}

void CallObservers::take_sample(Tier tier) {
  const NoCollection no_collection;
  wants_sample = false;
  for (CallObserver* observer : observers_) observer->on_sample(tier);
}

}  // namespace tercel
