#pragma once

// The calendars that ICU formats from.

#include <unicode/calendar.h>

#include <memory>

#include "engine/builtins/temporal/calendar_id.h"

namespace tercel::intl {

// One in UTC, for a locale whose keyword "ca" names the same calendar.
std::unique_ptr<icu::Calendar> create_icu_calendar(temporal::Calendar calendar, const icu::Locale& locale,
                                                   UErrorCode& status);

}  // namespace tercel::intl
