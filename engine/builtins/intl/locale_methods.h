#pragma once

// What the rest of the engine needs of Intl: the work of the toLocale... methods and of localeCompare.

#include "engine/vm/core/runtime.h"

namespace tercel::intl {

// Whether a runtime can have this as its default locale.
bool is_usable_locale(std::string_view tag);

// -1, 0 or 1. The strings are flat.
Result<Value> compare_for_locale(Realm& realm, String* left, String* right, Value locales, Value options);
// The language whose rules of case apply, such as "tr", or "" for Unicode's default rules.
Result<const char*> case_mapping_language(Realm& realm, Value locales);

enum class DateParts : uint8_t { kDateAndTime, kDate, kTime };

#if TERCEL_INTL

// `number` is a Number or a BigInt.
Result<Value> format_number_for_locale(Realm& realm, Value number, Value locales, Value options);

// `time` is a valid time value.
Result<Value> format_date_for_locale(Realm& realm, double time, DateParts parts, Value locales,
                                     Value options);

#else

// Throws RangeError unless the arguments ask for no more than American English.
Result<void> require_default_locale(Realm& realm, Value locales, Value options);

#endif

}  // namespace tercel::intl
