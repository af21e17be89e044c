// The Intl namespace.

#include "engine/builtins/common/builtin.h"

namespace tercel {

void install_intl(Realm& realm) {
  define_to_string_tag(define_intrinsic_object(realm, Intrinsic::kIntl), "Intl");
}

}  // namespace tercel
