#pragma once

// One case of a property access, as all three tiers see it.
//
// Its only guard is the receiver's shape: what it assumes of prototypes is watched. Then comes an action,
// which is two steps: fetch something from a source, and use it. `point.length` with an inherited getter is
// "take the entry's target, and call it as a function". The interpreter performs the steps, the template tier
// emits them, and the optimizer makes nodes of them. Each knows sources and uses, and no action, so a new
// action is a row of cache_actions.def.

#include <cstring>

#include "engine/object/property.h"

namespace tercel {

class Shape;

enum class AccessSource : uint8_t {
  kOwnField,     // The receiver's field at `storage` and `offset`.
  kTargetField,  // The same field of `target`.
  kStringLength,
  kTarget,  // `target` itself, an object.
  kUndefined,
  kNone,  // The access takes the general path.
};

enum class AccessUse : uint8_t {
  kValue,         // It is the result; for a write, the field to store to.
  kFunction,      // It is the getter or setter.
  kAccessorCell,  // It holds them.
};

struct AccessSteps {
  constexpr bool uses_own_field() const {
    return source == AccessSource::kOwnField && use == AccessUse::kValue;
  }

  AccessSource source;
  AccessUse use;
  bool is_watched;     // It relies on prototypes, so it ends when one of them changes.
  bool changes_shape;  // After the store, the receiver's shape is `target`.
};

enum class CacheAction : uint8_t {
#define ACTION(Name, source, use, is_watched, changes_shape) k##Name,
#include "engine/vm/core/cache_actions.def"
};

inline constexpr AccessSteps kAccessSteps[] = {
#define ACTION(Name, source, use, is_watched, changes_shape) \
  {AccessSource::source, AccessUse::use, is_watched, changes_shape},
#include "engine/vm/core/cache_actions.def"
};

struct CacheEntry {
  AccessSteps steps() const { return kAccessSteps[static_cast<size_t>(action)]; }
  // The action and the storage as one number, which is the same for entries that need the same code.
  uint32_t method() const {
    uint32_t bits = 0;
    std::memcpy(&bits, &action, sizeof bits);
    return bits;
  }
  // For a write: whether it is one store, which needs no call.
  bool is_plain_write() const {
    return steps().uses_own_field() && !info_of(storage).is_unsigned && !info_of(storage).is_binding;
  }

  Ref<Shape> shape;
  uint32_t offset;
  Ref<Cell> target;
  CacheAction action;
  Storage storage;  // kInline unless the source is a field.
  uint16_t padding = 0;
};

}  // namespace tercel
