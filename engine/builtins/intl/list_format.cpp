// ECMA-402, Intl.ListFormat.

#include "engine/builtins/intl/list_format.h"

#include "engine/builtins/intl/classes.h"

namespace tercel::intl {
namespace {

struct ListFormat : Service {
  static constexpr CellKind kKind = CellKind::kIntlListFormat;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlListFormatPrototype;
  static constexpr size_t kBytes = 512;

  static Result<std::shared_ptr<ListFormat>> create(Realm& realm, Value locales, Value options);

  Choice type;
  Choice style;
  std::unique_ptr<icu::ListFormatter> formatter;
};

Result<std::shared_ptr<ListFormat>> ListFormat::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.ListFormat");
  TRY(request.open(locales, options, OptionsArgument::kObject));
  TRY(request.read_locale_matcher());
  const Choice type = TRY(request.choice("type", {"conjunction", "disjunction", "unit"}, "conjunction"));
  const Choice style = TRY(request.choice("style", {"long", "short", "narrow"}, "long"));
  return request.finish<ListFormat>([&](ListFormat& format, ResolvedLocale& resolved, UErrorCode& status) {
    format.type = type;
    format.style = style;
    format.formatter = create_list_formatter(resolved.icu(), type, style, status);
  });
}

// ECMA-402, StringListFromIterable
Result<void> read_strings(Realm& realm, Value iterable, ValueVector& strings) {
  if (iterable.is_undefined()) return {};
  return for_each_item(realm, TRY(get_iterator(realm, iterable)), [&](Value item) -> Result<void> {
    if (!item.is_string())
      return throw_type_error(realm, "Iterable yielded " + describe(item) + ", which is not a string");
    strings.push_back(item);
    return runtime().poll();
  });
}

// ICU's words between items depend on the last item's start alone: Spanish has "e" before "Irene". So it
// formats a list of at most four items, and here the middle of that is repeated, in a loop that can be
// stopped. This calls `visit(type, String*)` for each part.
template <class Visit>
Result<void> for_each_part(Realm& realm, CallArgs args, Visit visit) {
  constexpr size_t kMaxItems = 4;
  constexpr uint32_t kTellingLength = 32;
  const ListFormat& format = *TRY(receiver_state<ListFormat>(realm, args));
  ValueVector strings;
  TRY(read_strings(realm, args[0], strings));
  if (strings.empty()) return {};
  std::vector<icu::UnicodeString> sample(std::min(strings.size(), kMaxItems), u"x");
  const StringView last = TRY(strings.back().as_string()->try_flatten())->view();
  if (!last.empty()) sample.back() = to_unicode(last.substring(0, std::min(last.length(), kTellingLength)));
  const Parts parts = TRY(
      with_icu(realm, [&](UErrorCode& status) { return partition_list(*format.formatter, sample, status); }));

  // The literal before each item of the sample, and then the one after its last.
  Value literals[kMaxItems + 1];
  size_t count = 0;
  for (const Part& part : parts) {
    if (part.type == kLiteral) literals[count] = String::create(std::u16string_view(part.value));
    count += part.type != kLiteral;
  }
  for (size_t i = 0; i <= strings.size(); ++i) {
    TRY(runtime().poll());
    const size_t remaining = strings.size() - i;
    const Value literal = literals[remaining <= 1 ? count - remaining : std::min<size_t>(i, 2)];
    if (literal.is_string()) visit(kLiteral, literal.as_string());
    if (remaining > 0) visit("element", TRY(strings[i].as_string()->try_flatten()));
  }
  return {};
}

Result<Value> format(Realm& realm, CallArgs args) {
  StringBuilder text;
  TRY(for_each_part(realm, args, [&](std::string_view, String* value) { text.append(value); }));
  return text.finish();
}

Result<Value> format_to_parts(Realm& realm, CallArgs args) {
  Shape* shape = record_shape(realm, {{"type"_key, names().value}});
  ValueVector parts;
  TRY(for_each_part(realm, args, [&](std::string_view type, String* value) {
    parts.push_back(create_record(shape, {{String::intern(type), value}}));
  }));
  return Array::create(realm, parts);
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const ListFormat& format = *TRY(receiver_state<ListFormat>(realm, args));
  return format.describe(realm).add("type", format.type).add("style", format.style).object();
}

constexpr Method kMethods[] = {
    {"resolvedOptions", 0, resolved_options},
    {"format", 1, format},
    {"formatToParts", 1, format_to_parts},
};

}  // namespace

constexpr ClassDefinition kListFormatClass = {Intrinsic::kIntlListFormat,
                                              ListFormat::kPrototype,
                                              {"ListFormat", 0, construct_instance<ListFormat>},
                                              kMethods};

std::unique_ptr<icu::ListFormatter> create_list_formatter(const icu::Locale& locale, Choice type,
                                                          Choice style, UErrorCode& status) {
  return std::unique_ptr<icu::ListFormatter>(
      icu::ListFormatter::createInstance(locale,
                                         type == "conjunction"   ? ULISTFMT_TYPE_AND
                                         : type == "disjunction" ? ULISTFMT_TYPE_OR
                                                                 : ULISTFMT_TYPE_UNITS,
                                         style == "long"    ? ULISTFMT_WIDTH_WIDE
                                         : style == "short" ? ULISTFMT_WIDTH_SHORT
                                                            : ULISTFMT_WIDTH_NARROW,
                                         status));
}

Parts partition_list(const icu::ListFormatter& formatter, std::span<const icu::UnicodeString> items,
                     UErrorCode& status) {
  const icu::FormattedList list = formatter.formatStringsToValue(items.data(), items.size(), status);
  return partition(view_of(list.toTempString(status)), spans_of(list, UFIELD_CATEGORY_LIST_SPAN, status),
                   [](int32_t, bool) { return "element"; });
}

}  // namespace tercel::intl
