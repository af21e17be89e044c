#pragma once

// Strings as ICU takes them. Builds without Intl need this too.

#include <unicode/ucol.h>
#include <unicode/unorm2.h>

#include "engine/value/string.h"

namespace tercel::intl {

// The string, or a copy of it in UTF-16.
Result<String*> to_wide(String* string);

const UNormalizer2* get_normalizer(const UNormalizer2* (*instance)(UErrorCode*));

// The code units of an equivalent string whose long runs of combining marks are in canonical order already.
// ICU sorts them by insertion, which takes quadratic time and cannot be interrupted.
Result<std::span<const char16_t>> with_ordered_marks(String* string, const UNormalizer2* decomposer);

// -1, 0 or 1.
Result<Value> collate(const UCollator* collator, String* left, String* right);

}  // namespace tercel::intl
