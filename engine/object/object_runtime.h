#pragma once

// The part of a runtime that objects need: shapes, watches, and what all objects of a kind share.

#include <memory>

#include "engine/object/call_observers.h"
#include "engine/object/upcalls.h"
#include "engine/value/value_runtime.h"

namespace tercel {

class Elements;
class Executable;
class ReservedSpace;
class ShapeTable;
class Watches;

// Facts that hold in nearly every program. Each starts true, and once broken stays so.
enum class Invariant : uint8_t {
  // No realm's Array.prototype or Object.prototype has elements, and the first still inherits from the
  // second.
  kNoInheritedElements,
  kNoDetachedBuffers,
  kNoUndetectableObjects,
  kNoSharedBuffers,
  kStableAncestors,  // No chain that a Shape's `non_ancestors` describe has changed.
  kCount,
};

class ObjectRuntime : public ValueRuntime {
 public:
  bool holds(Invariant invariant) const { return !broken_invariants[static_cast<size_t>(invariant)]; }
  void break_invariant(Invariant invariant);

  // Generated code reads these.
  CallObservers observers;
  bool broken_invariants[static_cast<size_t>(Invariant::kCount)] = {};

  Ref<Elements> empty_elements;
  Ref<Executable> native_executable;
  Ref<Executable> bound_executable;
  // What its resizable buffers reserve; null until there is one.
  std::shared_ptr<ReservedSpace> reserved_space;
  ShapeTable* shapes = nullptr;
  Watches* watches = nullptr;

 protected:
  ObjectRuntime(Region region, HeapClient& client, const HeapOptions& options);
  ~ObjectRuntime();
  void save(Snapshot& snapshot);
};

inline ObjectRuntime& object_runtime() { return static_cast<ObjectRuntime&>(value_runtime()); }

}  // namespace tercel
