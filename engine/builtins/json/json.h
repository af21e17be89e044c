#pragma once

// JSON's writer, and what it shares with the JSON object.

#include "engine/vm/core/runtime.h"

namespace tercel {

// What JSON.rawJSON makes: an object with [[IsRawJSON]].
class RawJson : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kRawJson;
  static constexpr uint32_t kInlineSlots = 1;
};

// ECMA-262, JSON.stringify
Result<Value> stringify_json(Realm& realm, Value value, Value replacer, Value space);

// ECMA-262, EnumerableOwnProperties for keys. The list holds them packed.
Result<List> enumerable_own_keys(Realm& realm, Object* object);

}  // namespace tercel
