// Reads, finds and adjusts the patterns of dates and times.

#include "engine/builtins/intl/date_patterns.h"

#include <algorithm>

#include "engine/builtins/intl/locale_data.h"

namespace tercel::intl {
namespace {

struct Component {
  std::string_view name;
  std::u16string_view letters;  // Those that stand for it in a pattern.
  // The first is the default. Each has its skeleton at the same place.
  std::initializer_list<Choice> forms;
  std::initializer_list<std::u16string_view> skeletons;
};

constexpr std::string_view kFractionName = "fractionalSecondDigits";

constexpr Component kComponents[] = {
    {"weekday", u"Eec", {"short", "long", "narrow"}, {u"E", u"EEEE", u"EEEEE"}},
    {"era", u"G", {"short", "long", "narrow"}, {u"G", u"GGGG", u"GGGGG"}},
    {"year", u"yYuUr", {"numeric", "2-digit"}, {u"y", u"yy"}},
    {"month",
     u"ML",
     {"numeric", "2-digit", "short", "long", "narrow"},
     {u"M", u"MM", u"MMM", u"MMMM", u"MMMMM"}},
    {"day", u"d", {"numeric", "2-digit"}, {u"d", u"dd"}},
    {"dayPeriod", u"Bb", {"short", "long", "narrow"}, {u"B", u"BBBB", u"BBBBB"}},
    {"hour", kHourLetters, {"numeric", "2-digit"}, {u"H", u"HH"}},
    {"minute", u"m", {"numeric", "2-digit"}, {u"m", u"mm"}},
    {"second", u"s", {"numeric", "2-digit"}, {u"s", u"ss"}},
    {kFractionName, u"S", {"1", "2", "3"}, {u"S", u"SS", u"SSS"}},
    {"timeZoneName",
     u"zOv",
     {"short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"},
     {u"z", u"zzzz", u"O", u"OOOO", u"v", u"vvvv"}},
};

const Component* component_of(char16_t letter) {
  for (const Component& component : kComponents) {
    if (component.letters.find(letter) != std::u16string_view::npos) return &component;
  }
  return nullptr;
}

// The form with a skeleton of this length, and if possible of this letter.
Choice form_of(const Component& component, const PatternItem& item) {
  const Choice* found = nullptr;
  const Choice* form = component.forms.begin();
  for (const std::u16string_view skeleton : component.skeletons) {
    if (skeleton.size() == item.count && (!found || skeleton[0] == item.letter)) found = form;
    ++form;
  }
  return found ? *found : *component.forms.begin();
}

bool is_letter(char16_t unit) { return (unit | 0x20) >= 'a' && (unit | 0x20) <= 'z'; }
bool is_hour_letter(char16_t unit) { return kHourLetters.find(unit) != std::u16string_view::npos; }
bool counts_to_twelve(char16_t hour_letter) { return hour_letter == 'h' || hour_letter == 'K'; }
char16_t hour_letter_of(Choice hour_cycle) {
  return kHourLetters[std::ranges::find(kHourCycles, hour_cycle) - kHourCycles];
}

icu::UnicodeString with_hour_cycle(icu::UnicodeString pattern, Choice hour_cycle) {
  bool is_quoted = false;
  for (int32_t i = 0; i < pattern.length(); ++i) {
    is_quoted ^= pattern[i] == '\'';
    if (!is_quoted && is_hour_letter(pattern[i])) pattern.setCharAt(i, hour_letter_of(hour_cycle));
  }
  return pattern;
}

icu::DateFormat::EStyle to_icu_style(Choice style) {
  if (style.empty()) return icu::DateFormat::kNone;
  return static_cast<icu::DateFormat::EStyle>(std::ranges::find(kDateTimeStyles, style) - kDateTimeStyles);
}

}  // namespace

std::vector<PatternItem> parse_pattern(const icu::UnicodeString& pattern) {
  std::vector<PatternItem> items;
  bool is_quoted = false;
  for (int32_t i = 0; i < pattern.length(); ++i) {
    const char16_t unit = pattern[i];
    if (unit == '\'') {
      if (pattern[i + 1] != '\'') {
        is_quoted = !is_quoted;
        continue;
      }
      ++i;
    }
    const char16_t letter = !is_quoted && is_letter(unit) ? unit : 0;
    if (items.empty() || items.back().letter != letter) items.push_back({letter});
    ++items.back().count;
    if (!letter) items.back().text += unit;
  }
  return items;
}

std::string_view date_part_type(char16_t letter) {
  switch (letter) {
    case 'a': return "dayPeriod";
    case 'r': return "relatedYear";
    case 'S': return "fractionalSecond";
    case 'U': return "yearName";
    default: return component_of(letter) ? component_of(letter)->name : "unknown";
  }
}

Result<Components> Components::read(Options& options) {
  Components components;
  for (size_t i = 0; i < std::size(kComponents); ++i) {
    const Component& component = kComponents[i];
    if (component.name != kFractionName) {
      components.forms_[i] = TRY(options.choice(component.name, component.forms));
    } else if (const std::optional<int> digits =
                   TRY(options.number(kFractionName, 1, component.forms.size()))) {
      components.forms_[i] = component.forms.begin()[*digits - 1];
    }
  }
  return components;
}

Components Components::of_pattern(const icu::UnicodeString& pattern) {
  Components components;
  for (const PatternItem& item : parse_pattern(pattern)) {
    if (const Component* component = component_of(item.letter))
      components.forms_[component - kComponents] = form_of(*component, item);
  }
  return components;
}

ComponentSet Components::present() const {
  ComponentSet set = 0;
  for (size_t i = 0; i < forms_.size(); ++i) set |= forms_[i].empty() ? 0 : 1 << i;
  return set;
}

Components Components::only(ComponentSet kept) const {
  Components result;
  for (size_t i = 0; i < forms_.size(); ++i) {
    if (kept & (1 << i)) result.forms_[i] = forms_[i];
  }
  return result;
}

Components Components::with_defaults(ComponentSet added) const {
  Components result = *this;
  for (size_t i = 0; i < forms_.size(); ++i) {
    if ((added & (1 << i)) && forms_[i].empty()) result.forms_[i] = *kComponents[i].forms.begin();
  }
  return result;
}

void Components::describe(Description& description) const {
  for (size_t i = 0; i < forms_.size(); ++i) {
    if (kComponents[i].name == kFractionName && !forms_[i].empty()) {
      description.add(kFractionName, forms_[i][0] - '0');
    } else {
      description.add(kComponents[i].name, forms_[i]);
    }
  }
}

icu::UnicodeString Components::skeleton(Choice hour_cycle) const {
  icu::UnicodeString text;
  for (size_t i = 0; i < forms_.size(); ++i) {
    if (forms_[i].empty()) continue;
    const auto& [name, letters, forms, skeletons] = kComponents[i];
    text += to_unicode(skeletons.begin()[std::ranges::find(forms, forms_[i]) - forms.begin()]);
  }
  return counts_to_twelve(hour_letter_of(hour_cycle)) ? text.findAndReplace(u"H", u"h") : text;
}

Result<std::shared_ptr<PatternSource>> PatternSource::of(Realm& realm, const icu::Locale& locale) {
  return Cache::current().find_or_make<PatternSource>(
      realm, std::string("patterns ") + locale.getName(), [&](PatternSource& source, UErrorCode& status) {
        source.locale = locale;
        source.generator.reset(icu::DateTimePatternGenerator::createInstance(locale, status));
      });
}

std::unique_ptr<icu::SimpleDateFormat> PatternSource::for_components(const Components& components,
                                                                     Choice hour_cycle,
                                                                     UErrorCode& status) const {
  const icu::UnicodeString pattern =
      generator->getBestPattern(components.skeleton(hour_cycle), UDATPG_MATCH_HOUR_FIELD_LENGTH, status);
  return std::make_unique<icu::SimpleDateFormat>(with_hour_cycle(pattern, hour_cycle), locale, status);
}

std::unique_ptr<icu::SimpleDateFormat> PatternSource::for_styles(Choice date_style, Choice time_style,
                                                                 ComponentSet allowed, Choice hour_cycle,
                                                                 UErrorCode& status) const {
  // Only a relative style gives another class.
  std::unique_ptr<icu::SimpleDateFormat> format(static_cast<icu::SimpleDateFormat*>(
      icu::DateFormat::createDateTimeInstance(to_icu_style(date_style), to_icu_style(time_style), locale)));
  if (!format) {
    status = U_MISSING_RESOURCE_ERROR;
    return nullptr;
  }
  icu::UnicodeString pattern;
  format->toPattern(pattern);
  const bool has_other_clock = std::ranges::any_of(parse_pattern(pattern), [&](const PatternItem& item) {
    return is_hour_letter(item.letter) &&
           counts_to_twelve(item.letter) != counts_to_twelve(hour_letter_of(hour_cycle));
  });
  const Components components = Components::of_pattern(pattern);
  if (has_other_clock || (components.present() & ~allowed))
    return for_components(components.only(allowed & ~kHasDayPeriod), hour_cycle, status);
  format->applyPattern(with_hour_cycle(pattern, hour_cycle));
  return format;
}

}  // namespace tercel::intl
