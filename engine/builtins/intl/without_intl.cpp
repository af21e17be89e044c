// What stands in for Intl in a build without it: American English, and an error for anything else.

#include <absl/strings/match.h>
#include <unicode/ucol.h>

#include "engine/base/fork_guard.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/intl/unicode_text.h"

namespace tercel::intl {
namespace {

// Unicode's default order, which is also that of English. All threads share it, and none changes it.
const UCollator* root_collator() {
  return made_once([] {
    UErrorCode status = U_ZERO_ERROR;
    UCollator* opened = ucol_open("", &status);
    // The standard wants canonically equivalent strings to compare equal.
    ucol_setAttribute(opened, UCOL_NORMALIZATION_MODE, UCOL_ON, &status);
    TERCEL_CHECK(U_SUCCESS(status));
    return opened;
  });
}

}  // namespace

bool is_usable_locale(std::string_view tag) {
  const absl::string_view text(tag.data(), tag.size());
  return absl::EqualsIgnoreCase(text, "en") || absl::EqualsIgnoreCase(text, "en-US");
}

Result<void> require_default_locale(Realm& realm, Value locales, Value options) {
  if (!locales.is_undefined() && !(locales.is_string() && is_usable_locale(locales.as_string()->to_utf8())))
    return throw_range_error(realm,
                             "This build has no Intl, so it cannot use the locale " + describe(locales));
  if (!options.is_undefined())
    return throw_range_error(realm, "This build has no Intl, so it takes no options");
  return {};
}

Result<Value> compare_for_locale(Realm& realm, String* left, String* right, Value locales, Value options) {
  TRY(require_default_locale(realm, locales, options));
  return collate(root_collator(), left, right);
}

Result<const char*> case_mapping_language(Realm& realm, Value locales) {
  TRY(require_default_locale(realm, locales, Value::undefined()));
  return "";
}

}  // namespace tercel::intl
