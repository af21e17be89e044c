#pragma once

// Why the engine decided something. The table is closed, so that every cause in a trace is documented.

#include <cstddef>
#include <cstdint>

namespace tercel {

enum class Reason : uint8_t {
#define REASON(Name, cause, text) k##Name,
#include "engine/base/reasons.def"
};

inline const char* cause_of(Reason reason) {
  static constexpr const char* kCauses[] = {
#define REASON(Name, cause, text) cause,
#include "engine/base/reasons.def"
  };
  return kCauses[static_cast<size_t>(reason)];
}

}  // namespace tercel
