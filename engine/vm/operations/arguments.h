#pragma once

// The `arguments` object.

#include "engine/vm/core/runtime.h"

namespace tercel {

// An arguments object that is not tied to the parameters. Only a sloppy one shows its callee.
Object* create_arguments(Realm& realm, bool is_sloppy, Value callee, Values values);

}  // namespace tercel
