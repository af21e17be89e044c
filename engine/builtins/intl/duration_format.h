#pragma once

// What Temporal.Duration needs of Intl.DurationFormat.

#include "engine/builtins/temporal/objects.h"

namespace tercel::intl {

Result<Value> format_duration_for_locale(Realm& realm, const temporal::Duration& duration, Value locales,
                                         Value options);

}  // namespace tercel::intl
