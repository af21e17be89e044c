#pragma once

// What Temporal needs from Intl, which defines it.

#include "engine/object/object.h"

namespace tercel {

// ECMA-402, toLocaleString of each Temporal class, after the check of the receiver, which is `value`.
Result<Value> temporal_to_locale_string(Realm& realm, Object* value, Value locales, Value options);

}  // namespace tercel
