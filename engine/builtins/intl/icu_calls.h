#pragma once

// How the engine calls ICU: errors become exceptions, memory is charged, and text crosses in both directions.

#include <unicode/strenum.h>
#include <unicode/unistr.h>

#include <memory>
#include <string>
#include <vector>

#include "engine/vm/core/runtime.h"
#include "gc/snapshot.h"

namespace tercel::intl {

// While one exists `fork` waits, since a child would wait forever for a lock of ICU that another thread held.
// They nest, and threads do not wait for each other. No script may run under one.
class IcuScope {
 public:
  IcuScope();
  ~IcuScope();
  IcuScope(const IcuScope&) = delete;
  IcuScope& operator=(const IcuScope&) = delete;
};

[[gnu::cold]] Thrown throw_icu_error(Realm& realm, UErrorCode status);

// Gives what `work(status)` gives, or throws if it leaves a failure in the status.
template <class Work, class T = std::invoke_result_t<Work, UErrorCode&>>
Result<T> with_icu(Realm& realm, Work work) {
  UErrorCode status = U_ZERO_ERROR;
  const auto run = [&] {
    const IcuScope scope;
    return work(status);
  };
  if constexpr (std::is_void_v<T>) {
    run();
    if (U_SUCCESS(status)) return {};
  } else {
    T result = run();
    if (U_SUCCESS(status)) return result;
  }
  return throw_icu_error(realm, status);
}

// Memory that ICU's objects hold, counted against the limit for as long as this exists. ICU does not tell
// their sizes, so each caller gives a measured one, rounded up.
class Charge {
 public:
  Charge() = default;
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { heap_.refund(bytes_); }

  // It may collect.
  Result<void> add(size_t bytes);
  // A rewind puts the heap's count back, so this one goes back with it.
  void save(Snapshot& snapshot) { snapshot.keep(bytes_); }

 private:
  Heap& heap_ = Heap::current();
  size_t bytes_ = 0;
};

inline std::u16string_view view_of(const icu::UnicodeString& text) {
  return {text.getBuffer(), static_cast<size_t>(text.length())};
}
inline Result<String*> string_from(const icu::UnicodeString& text) {
  return String::try_create(view_of(text));
}
icu::UnicodeString to_unicode(StringView text);

using NameList = std::vector<std::string>;

// Takes the enumeration, which is null after a failure.
NameList names_of(icu::StringEnumeration* enumeration, UErrorCode& status);
void sort_without_duplicates(NameList& names);

// The strings at a path such as "timeData/JP/allowed" in a bundle of ICU's data, which has one or a list. It
// is empty if there are none. `tree` is null for the main one.
std::vector<icu::UnicodeString> read_resource(const char* tree, const char* bundle, const std::string& path);

}  // namespace tercel::intl
