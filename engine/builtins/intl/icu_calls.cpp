// The guard, the errors and the conversions around calls of ICU.

#include "engine/builtins/intl/icu_calls.h"

#include <absl/strings/str_split.h>
#include <unicode/ures.h>

#include <algorithm>
#include <shared_mutex>

#include "engine/base/fork_guard.h"

namespace tercel::intl {
namespace {

std::shared_mutex users;

// This follows ForkGuard's, so `fork` takes this lock first: a ForkGuard may be made under an IcuScope. The
// child gets a new lock, since only the thread that took one can release it.
[[maybe_unused]] const int registered =
    on_fork([] { users.lock(); }, [] { users.unlock(); }, [] { new (&users) std::shared_mutex; });

}  // namespace

IcuScope::IcuScope() { users.lock_shared(); }
IcuScope::~IcuScope() { users.unlock_shared(); }

Thrown throw_icu_error(Realm& realm, UErrorCode status) {
  if (status == U_MEMORY_ALLOCATION_ERROR) return runtime().stop(StopReason::kMemoryLimit);
  return throw_range_error(realm, std::string("ICU cannot do this: ") + u_errorName(status));
}

Result<void> Charge::add(size_t bytes) {
  TRY(runtime().make_room_for(bytes));
  heap_.charge(bytes);
  bytes_ += bytes;
  return {};
}

icu::UnicodeString to_unicode(StringView text) {
  icu::UnicodeString result;
  const auto length = static_cast<int32_t>(text.length());
  if (char16_t* units = result.getBuffer(length)) {
    text.copy_to(units, true);
    result.releaseBuffer(length);
  }
  return result;
}

NameList names_of(icu::StringEnumeration* enumeration, UErrorCode& status) {
  const std::unique_ptr<icu::StringEnumeration> owned(enumeration);
  NameList names;
  if (!owned) return names;
  while (const char* name = owned->next(nullptr, status)) names.emplace_back(name);
  return names;
}

void sort_without_duplicates(NameList& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

std::vector<icu::UnicodeString> read_resource(const char* tree, const char* bundle, const std::string& path) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUResourceBundlePointer resource(tree ? ures_open(tree, bundle, &status)
                                                 : ures_openDirect(nullptr, bundle, &status));
  for (const absl::string_view key : absl::StrSplit(path, '/'))
    resource.adoptInstead(ures_getByKey(resource.getAlias(), std::string(key).c_str(), nullptr, &status));
  std::vector<icu::UnicodeString> strings;
  for (int32_t i = 0; U_SUCCESS(status) && i < ures_getSize(resource.getAlias()); ++i)
    strings.push_back(icu::ures_getUnicodeStringByIndex(resource.getAlias(), i, &status));
  return strings;
}

}  // namespace tercel::intl
