#pragma once

// Finds one string in another, in time linear in their lengths.

#include "engine/value/string.h"

namespace tercel {

constexpr int32_t kNotFound = -1;

// ECMA-262, StringIndexOf
int32_t string_index_of(StringView text, StringView wanted, uint32_t from);
// The last occurrence that starts at or before `from`.
int32_t string_last_index_of(StringView text, StringView wanted, uint32_t from);
// `start` may lie outside the string.
bool occurs_at(String* string, String* wanted, int64_t start);

}  // namespace tercel
