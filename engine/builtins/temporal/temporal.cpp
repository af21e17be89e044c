// The Temporal namespace.

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/temporal/objects.h"

namespace tercel {

Result<Value> temporal::create_instant(Realm& realm, Int128 epoch_ns) {
  auto* instant = Object::create_as<InstantObject>(realm.intrinsic(Intrinsic::kTemporalInstantPrototype));
  instant->slots = {epoch_ns};
  return instant;
}

void install_temporal(Realm& realm) {
  define_to_string_tag(define_intrinsic_object(realm, Intrinsic::kTemporal), "Temporal");
  define_to_string_tag(define_intrinsic_object(realm, Intrinsic::kTemporalInstantPrototype),
                       "Temporal.Instant");
}

}  // namespace tercel
