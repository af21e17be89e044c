#pragma once

// The names of the intrinsics.

#include <string_view>

namespace tercel {

// The name of each Intrinsic, without its `k`.
inline constexpr std::string_view kIntrinsicNames[] = {
#define INTRINSIC(Name, installer) #Name,
#include "engine/object/intrinsics.def"
};

}  // namespace tercel
