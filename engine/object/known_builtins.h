#pragma once

// The builtins that have fast paths. The template tier, the optimizer and the purity analysis all read this
// one table.

#include <cstddef>
#include <cstdint>

namespace tercel {

enum class KnownBuiltin : uint8_t {
#define KNOWN(Name, family, arity, reads_receiver, is_pure) k##Name,
#include "engine/object/known_builtins.def"
};

// Builtins whose fast paths are built alike. Those of kCall only pass their arguments on to another function.
enum class BuiltinFamily : uint8_t {
  kNone,
  kMath,
  kString,
  kArray,
  kSearch,
  kCollection,
  kConversion,
  kDataView,
  kObject,
  kCall,
  kOther
};

struct BuiltinInfo {
  BuiltinFamily family;
  uint8_t arity;  // With fewer arguments, no fast path applies.
  bool reads_receiver;
  // It changes nothing, gives no new object, and reaches other code only through `call`.
  bool is_pure;
};

inline constexpr BuiltinInfo kBuiltinInfos[] = {
#define KNOWN(Name, family, arity, reads_receiver, is_pure) \
  {BuiltinFamily::family, arity, reads_receiver, is_pure},
#include "engine/object/known_builtins.def"
};

constexpr const BuiltinInfo& info_of(KnownBuiltin builtin) {
  return kBuiltinInfos[static_cast<size_t>(builtin)];
}

}  // namespace tercel
