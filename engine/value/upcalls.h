#pragma once

// What values need from the layers above, which define it.

#include <string_view>

#include "engine/value/result.h"

namespace tercel {

// The error is one of the running function's realm.
[[gnu::cold]] Thrown throw_range_error(std::string_view message);

}  // namespace tercel
