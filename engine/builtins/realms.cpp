// What the layers below need of the builtins.

#include "engine/builtins/realms.h"

#include "engine/builtins/bulk_iteration.h"
#include "engine/builtins/collections/array_iterator.h"
#include "engine/builtins/common/private_names.h"
#include "engine/builtins/json/json_parser.h"
#include "engine/builtins/pure_builtins.h"

namespace tercel {
namespace {

void install(Realm& realm, Intrinsic id) {
  switch (id) {
#define INTRINSIC(Name, installer) \
  case Intrinsic::k##Name: install_##installer(realm); break;
#include "engine/object/intrinsics.def"
    case Intrinsic::kCount: TERCEL_UNREACHABLE();
  }
  mark_pure_builtins(realm, id);
}

Object* array_iterator_at(Realm& realm, Object* array, int64_t index) {
  return create_array_iterator(realm, array, IterationKind::kValues, index);
}

constexpr Realm::Builtins kBuiltins = {install, private_value, array_iterator_at, append_items,
                                       [](Realm& realm, String* text) { return parse_json(realm, text); }};

}  // namespace

Realm* create_realm() { return Realm::create(kBuiltins); }

}  // namespace tercel
