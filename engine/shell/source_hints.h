#pragma once

// Guesses about a source, from its words alone. Comments and strings can mislead them, so they only choose
// between ways to load it, and never refuse it.

#include <string_view>
#include <vector>

namespace tercel::shell {

// The string literals after `from`, `import` and `require`.
std::vector<std::string_view> mentioned_specifiers(std::string_view source);
// Whether it reads a property of this global, and never asks with `typeof` if there is one.
bool assumes_global(std::string_view source, std::string_view name);
// Whether it asks that.
bool tests_for_global(std::string_view source, std::string_view name);
// Whether it uses `require` without asking.
bool assumes_require(std::string_view source);
bool may_export_default(std::string_view source);

}  // namespace tercel::shell
