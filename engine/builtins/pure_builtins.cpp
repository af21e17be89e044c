// The builtins that are pure, as BuiltinInfo defines that, but have no row in known_builtins.def.

#include "engine/builtins/pure_builtins.h"

#include <absl/strings/str_split.h>

#include "engine/builtins/common/builtin.h"

namespace tercel {
namespace {

struct PureMembers {
  Intrinsic owner;
  // An empty name stands for the owner itself, called as a function.
  const char* names;
};

constexpr PureMembers kPureBuiltins[] = {
    {Intrinsic::kMath, "acosh asinh atanh cbrt cosh expm1 hypot log1p sinh"},
    {Intrinsic::kNumberPrototype, "toFixed toString"},
    {Intrinsic::kBigInt, " asIntN asUintN"},
    {Intrinsic::kBigIntPrototype, "toString"},
    {Intrinsic::kString, "fromCodePoint"},
    {Intrinsic::kStringPrototype,
     "concat lastIndexOf padEnd padStart repeat toLowerCase toUpperCase trim trimEnd trimStart"},
    {Intrinsic::kArrayPrototype, "lastIndexOf"},
    {Intrinsic::kObject, "hasOwn"},
    {Intrinsic::kParseFloat, ""},
};

constexpr void (*kInstallers[])(Realm&) = {
#define INTRINSIC(Name, installer) install_##installer,
#include "engine/object/intrinsics.def"
};

}  // namespace

void mark_pure_builtins(Realm& realm, Intrinsic id) {
  for (const auto& [owner, names] : kPureBuiltins) {
    if (kInstallers[static_cast<size_t>(owner)] != kInstallers[static_cast<size_t>(id)]) continue;
    Object* object = realm.intrinsic(owner);
    for (const absl::string_view name : absl::StrSplit(names, ' ')) {
      const Value member =
          name.empty() ? object : object->peek(PropertyKey::from_text({name.data(), name.size(), false}));
      TERCEL_ASSERT(member.try_as<NativeFunction>());
      member.as<NativeFunction>()->is_pure = true;
    }
  }
}

}  // namespace tercel
