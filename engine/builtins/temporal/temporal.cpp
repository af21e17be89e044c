// The Temporal namespace.

#include "engine/builtins/common/builtin.h"

namespace tercel {

void install_temporal(Realm& realm) {
  define_to_string_tag(define_intrinsic_object(realm, Intrinsic::kTemporal), "Temporal");
}

}  // namespace tercel
