#pragma once

#include <string_view>

namespace tercel {

// The name of each Intrinsic, without its `k`.
inline constexpr std::string_view kIntrinsicNames[] = {
#define INTRINSIC(Name, installer) #Name,
#include "engine/vm/intrinsics.def"
};

}  // namespace tercel
