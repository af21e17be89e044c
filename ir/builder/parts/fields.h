#pragma once

// The fields of the heap's cells.

#include "engine/vm/feedback/caches.h"
#include "ir/graph.h"

namespace tercel::ir {

namespace field {
constexpr MemoryAccess kShape = {0, Width::kInt32, Place::kShape};
constexpr MemoryAccess kSize = {0, Width::kInt32,
                                Place::kImmutable};  // Also a capacity, or a string's length.
constexpr MemoryAccess kKind = {offsetof(Cell, cell_kind), Width::kUint8, Place::kImmutable};
constexpr MemoryAccess kFlags = {offsetof(Cell, flags), Width::kUint8, Place::kFlags};
constexpr MemoryAccess kFixedFlags = {offsetof(Cell, flags), Width::kUint8,
                                      Place::kImmutable};  // For bits that never change.
constexpr MemoryAccess kMode = {offsetof(Cell, mode), Width::kUint8, Place::kMode};
constexpr MemoryAccess kSpilled = {offsetof(Object, spilled), Width::kInt32, Place::kSpilled};
constexpr MemoryAccess kElements = {offsetof(Object, elements), Width::kInt32, Place::kElements};
constexpr MemoryAccess kUsed = {offsetof(Elements, used), Width::kInt32, Place::kUsed};
constexpr MemoryAccess kArrayLength = {offsetof(Array, length), Width::kInt32, Place::kArrayLength};
constexpr MemoryAccess kExecutable = {offsetof(Callable, executable), Width::kInt32, Place::kImmutable};
constexpr MemoryAccess kEnvironment = {offsetof(Function, environment), Width::kInt32, Place::kImmutable};
constexpr MemoryAccess kParent = {offsetof(Environment, parent), Width::kInt32, Place::kImmutable};

MemoryAccess dense_data(ElementMode mode);
MemoryAccess named(Name* name, Storage storage, uint32_t offset);
MemoryAccess captured(uint32_t slot);
// For a field that has no place of its own in the effects table.
constexpr MemoryAccess changing(size_t offset, Width width = Width::kInt32) {
  return {static_cast<int32_t>(offset), width, Place::kVolatile};
}
}  // namespace field

constexpr Range kLengthRange = {0, INT32_MAX};

}  // namespace tercel::ir
