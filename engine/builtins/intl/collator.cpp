// ECMA-402, Intl.Collator, and the work of localeCompare.

#include <unicode/coll.h>
#include <unicode/normalizer2.h>
#include <unicode/tblcoll.h>

#include <algorithm>
#include <array>

#include "engine/base/fork_guard.h"
#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/locale_data.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/intl/unicode_text.h"

namespace tercel::intl {
namespace {

// The base letters of two strings decide their order before any accent or case does. In the root order, which
// English, German, French and many others use, a printable ASCII character or an accented form of one has one
// primary weight, whatever stands around it. So most comparisons need only these ranks of those weights. The
// rank is zero for any other character.
using Ranks = std::array<uint8_t, 0x180>;

Ranks rank_root_order(bool with_digits) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::Collator> root(icu::Collator::createInstance(icu::Locale::getRoot(), status));
  const icu::Normalizer2* decomposer = icu::Normalizer2::getNFDInstance(status);
  Ranks ranks{};
  if (U_FAILURE(status)) return ranks;
  root->setStrength(icu::Collator::PRIMARY);
  const auto is_less = [&](char16_t a, char16_t b) {
    return root->compare(&a, 1, &b, 1, status) == UCOL_LESS;
  };
  std::u16string ascii;
  for (char16_t unit = ' '; unit <= '~'; ++unit) {
    if (with_digits || unit < '0' || unit > '9') ascii += unit;
  }
  std::ranges::sort(ascii, is_less);
  ranks[ascii[0]] = 1;
  for (size_t i = 1; i < ascii.size(); ++i)
    ranks[ascii[i]] = ranks[ascii[i - 1]] + is_less(ascii[i - 1], ascii[i]);
  for (size_t unit = 0x80; unit < ranks.size(); ++unit) {
    icu::UnicodeString parts;
    if (decomposer->getDecomposition(unit, parts) && parts[0] < 0x80) ranks[unit] = ranks[parts[0]];
  }
  return ranks;
}

// Zero if the ranks do not decide it.
template <class Left, class Right>
int compare_ranks(const Ranks& ranks, Left left, Right right) {
  // A longer common start is left to ICU, which skips it faster.
  constexpr size_t kMaxLength = 64;
  const auto rank = [&](size_t unit) { return unit < ranks.size() ? ranks[unit] : 0; };
  const size_t common = std::min(left.size(), right.size());
  for (size_t i = 0; i < common; ++i) {
    const int a = rank(left[i]);
    const int b = rank(right[i]);
    if (a == 0 || b == 0 || i == kMaxLength) return 0;
    if (a != b) return a < b ? -1 : 1;
  }
  if (left.size() > common) return rank(left[common]) ? 1 : 0;
  return right.size() > common && rank(right[common]) ? -1 : 0;
}

struct CollatorOptions {
  Choice usage;
  std::string collation;
  std::optional<bool> numeric;
  Choice case_first;
  Choice sensitivity;
  std::optional<bool> ignore_punctuation;
};

struct Collator : Service {
  static constexpr CellKind kKind = CellKind::kIntlCollator;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlCollatorPrototype;
  static constexpr size_t kBytes = 2048;

  static Result<std::shared_ptr<Collator>> create(Realm& realm, Value locales, Value options);
  void initialize(const CollatorOptions& options, ResolvedLocale& resolved, UErrorCode& status);
  void find_ranks(UErrorCode& status);

  // ECMA-402, CompareStrings
  Result<Value> compare(String* left, String* right) const {
    if (left == right) return Value::int32(0);
    if (ranks) {
      const StringView a = left->view();
      const StringView b = right->view();
      const int order =
          a.visit([&](auto x) { return b.visit([&](auto y) { return compare_ranks(*ranks, x, y); }); });
      if (order != 0) return Value::int32(order);
      if (a == b) return Value::int32(0);
    }
    return collate(collator->toUCollator(), left, right);
  }

  Choice usage;
  Choice sensitivity;
  Choice case_first;
  std::string collation;
  bool numeric = false;
  bool ignore_punctuation = false;
  std::unique_ptr<icu::Collator> collator;
  const Ranks* ranks = nullptr;  // Null unless it has the root order.
};

Result<std::shared_ptr<Collator>> Collator::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.Collator");
  TRY(request.open(locales, options, OptionsArgument::kCoerced));
  CollatorOptions read;
  read.usage = TRY(request.choice("usage", {"sort", "search"}, "sort"));
  TRY(request.read_locale_matcher());
  read.collation = TRY(request.text("collation", is_unicode_type));
  read.numeric = TRY(request.boolean("numeric"));
  read.case_first = TRY(request.choice("caseFirst", {"upper", "lower", "false"}));
  read.sensitivity = TRY(request.choice("sensitivity", {"base", "accent", "case", "variant"}, "variant"));
  read.ignore_punctuation = TRY(request.boolean("ignorePunctuation"));
  return request.finish<Collator>([&](Collator& collator, ResolvedLocale& resolved, UErrorCode& status) {
    collator.initialize(read, resolved, status);
  });
}

void Collator::initialize(const CollatorOptions& options, ResolvedLocale& resolved, UErrorCode& status) {
  usage = options.usage;
  sensitivity = options.sensitivity;
  collation = resolved.resolve("co", options.collation, [&](const std::string& type) {
    return usage == "sort" && std::ranges::binary_search(collations_of_locale(resolved.icu(), status), type);
  });
  const std::string first = resolved.resolve("kf", options.case_first, [](const std::string& value) {
    return value == "upper" || value == "lower" || value == "false";
  });
  const Choice numeric_option = !options.numeric ? "" : *options.numeric ? "true" : "false";
  numeric = resolved.resolve("kn", numeric_option, [](const std::string& value) {
    return value == "true" || value == "false";
  }) == "true";

  if (usage == "search" || !collation.empty())
    resolved.set_icu_keyword("co", collation.empty() ? "search" : collation, status);
  collator.reset(icu::Collator::createInstance(resolved.icu(), status));
  if (U_FAILURE(status)) return;
  const auto set = [&](UColAttribute name, UColAttributeValue value) {
    collator->setAttribute(name, value, status);
  };
  // The standard wants canonically equivalent strings to compare equal.
  set(UCOL_NORMALIZATION_MODE, UCOL_ON);
  set(UCOL_STRENGTH, sensitivity == "variant"  ? UCOL_TERTIARY
                     : sensitivity == "accent" ? UCOL_SECONDARY
                                               : UCOL_PRIMARY);
  if (sensitivity == "case") set(UCOL_CASE_LEVEL, UCOL_ON);
  if (numeric) set(UCOL_NUMERIC_COLLATION, UCOL_ON);
  if (!first.empty())
    set(UCOL_CASE_FIRST, first == "upper"   ? UCOL_UPPER_FIRST
                         : first == "lower" ? UCOL_LOWER_FIRST
                                            : UCOL_OFF);
  if (options.ignore_punctuation)
    set(UCOL_ALTERNATE_HANDLING, *options.ignore_punctuation ? UCOL_SHIFTED : UCOL_NON_IGNORABLE);

  const UColAttributeValue order = collator->getAttribute(UCOL_CASE_FIRST, status);
  case_first = order == UCOL_UPPER_FIRST ? "upper" : order == UCOL_LOWER_FIRST ? "lower" : "false";
  ignore_punctuation = collator->getAttribute(UCOL_ALTERNATE_HANDLING, status) == UCOL_SHIFTED;
  if (usage == "sort" && collation.empty() && !ignore_punctuation) find_ranks(status);
}

void Collator::find_ranks(UErrorCode& status) {
  const icu::Locale source = collator->getLocale(ULOC_ACTUAL_LOCALE, status);
  if (*source.getName() && std::string_view(source.getName()) != "root") return;
  // A number is compared as a whole.
  ranks = numeric ? &made_once([] { return rank_root_order(false); })
                  : &made_once([] { return rank_root_order(true); });
}

Result<Value> compare(Realm& realm, CallArgs args) {
  String* left = TRY(to_string(realm, args[0]));
  String* right = TRY(to_string(realm, args[1]));
  return bound_state<Collator>(args).compare(left, right);
}

Result<Value> get_compare(Realm& realm, CallArgs args) {
  return bound_function(realm, TRY(receiver_as<Instance<Collator>>(realm, args)), compare, 2);
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const Collator& collator = *TRY(receiver_state<Collator>(realm, args));
  return collator.describe(realm)
      .add("usage", collator.usage)
      .add("sensitivity", collator.sensitivity)
      .add("ignorePunctuation", Value::boolean(collator.ignore_punctuation))
      .add("collation", collator.collation.empty() ? "default" : collator.collation)
      .add("numeric", Value::boolean(collator.numeric))
      .add("caseFirst", collator.case_first)
      .object();
}

constexpr Method kMethods[] = {{"resolvedOptions", 0, resolved_options}};
constexpr Getter kGetters[] = {{"compare", get_compare}};

}  // namespace

constexpr ClassDefinition kCollatorClass = {Intrinsic::kIntlCollator,
                                            Collator::kPrototype,
                                            {"Collator", 0, create_instance<Collator>},
                                            kMethods,
                                            kGetters};

Result<Value> compare_for_locale(Realm& realm, String* left, String* right, Value locales, Value options) {
  const auto make = [&] { return Collator::create(realm, locales, options); };
  return TRY(Cache::current().for_method<Collator>(Shortcut::kCompare, locales, options, make))
      ->compare(left, right);
}

}  // namespace tercel::intl
