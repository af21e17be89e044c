// A pure builtin changes nothing, gives no new object, and reaches other code only through `call`, which
// drops the table.

#include "engine/builtins/pure_builtins.h"

#include <absl/strings/str_split.h>

#include "engine/builtins/builtin.h"

namespace tercel {
namespace {

struct PureMembers {
  Intrinsic owner;
  // An empty name stands for the owner itself, called as a function.
  const char* names;
};

constexpr PureMembers kPureBuiltins[] = {
    {Intrinsic::kMath,
     "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 floor fround hypot imul "
     "log "
     "log10 log1p log2 max min pow round sign sin sinh sqrt tan tanh trunc"},
    {Intrinsic::kNumber, " isFinite isInteger isNaN isSafeInteger parseFloat parseInt"},
    {Intrinsic::kNumberPrototype, "toFixed toString"},
    {Intrinsic::kBigInt, " asIntN asUintN"},
    {Intrinsic::kBigIntPrototype, "toString"},
    {Intrinsic::kString, " fromCharCode fromCodePoint"},
    {Intrinsic::kStringPrototype,
     "at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf padEnd padStart repeat "
     "slice "
     "startsWith substr substring toLowerCase toUpperCase trim trimEnd trimStart"},
    {Intrinsic::kArray, "isArray"},
    {Intrinsic::kArrayPrototype, "at includes indexOf lastIndexOf"},
    {Intrinsic::kObject, "hasOwn is"},
    {Intrinsic::kMapPrototype, "get has"},
    {Intrinsic::kSetPrototype, "has"},
    {Intrinsic::kIsFinite, ""},
    {Intrinsic::kIsNaN, ""},
    {Intrinsic::kParseFloat, ""},
    {Intrinsic::kParseInt, ""},
};

constexpr void (*kInstallers[])(Realm&) = {
#define INTRINSIC(Name, installer) install_##installer,
#include "engine/vm/intrinsics.def"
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
