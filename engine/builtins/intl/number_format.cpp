// ECMA-402, Intl.NumberFormat, and the toLocaleString of numbers.

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/locale_methods.h"
#include "engine/builtins/intl/number_writer.h"

namespace tercel::intl {
namespace {

struct NumberFormat : Service {
  static constexpr CellKind kKind = CellKind::kIntlNumberFormat;
  static constexpr Intrinsic kConstructor = Intrinsic::kIntlNumberFormat;
  static constexpr Intrinsic kPrototype = Intrinsic::kIntlNumberFormatPrototype;
  static constexpr size_t kBytes = NumberWriter::kBytes;

  static Result<std::shared_ptr<NumberFormat>> create(Realm& realm, Value locales, Value options);

  std::string numbering_system;
  std::unique_ptr<NumberWriter> writer;
};

Result<std::shared_ptr<NumberFormat>> NumberFormat::create(Realm& realm, Value locales, Value options) {
  Request request(realm, "Intl.NumberFormat");
  TRY(request.open(locales, options, OptionsArgument::kCoerced));
  TRY(request.read_locale_matcher());
  const std::string numbering_system = TRY(request.read_numbering_system());
  NumberOptions read;
  TRY(read.read_unit(request));
  TRY(read.read_notation(request));
  TRY(read.read_digits(request));
  TRY(read.read_compact_display(request));
  TRY(read.read_grouping(request));
  read.sign_display =
      TRY(request.choice("signDisplay", {"auto", "never", "always", "exceptZero", "negative"}, "auto"));
  return request.finish<NumberFormat>(
      [&](NumberFormat& format, ResolvedLocale& resolved, UErrorCode& status) {
        format.numbering_system = resolved.resolve_numbering_system(numbering_system, status);
        format.writer = std::make_unique<NumberWriter>(resolved.icu(), read, status);
      });
}

Result<Value> format(Realm& realm, CallArgs args) {
  return bound_state<NumberFormat>(args).writer->to_string(realm, TRY(to_mathematical_value(realm, args[0])));
}

Result<Value> get_format(Realm& realm, CallArgs args) {
  return bound_function(realm, TRY(unwrap_instance<NumberFormat>(realm, args)), format, 1);
}

Result<Value> format_to_parts(Realm& realm, CallArgs args) {
  const NumberWriter& writer = *TRY(receiver_state<NumberFormat>(realm, args))->writer;
  const MathematicalValue value = TRY(to_mathematical_value(realm, args[0]));
  return create_parts_array(
      realm, TRY(with_icu(realm, [&](UErrorCode& status) { return writer.to_parts(value, status); })));
}

// ECMA-402, PartitionNumberRangePattern
Result<Parts> partition_range(Realm& realm, CallArgs args) {
  NumberFormat& format = *TRY(receiver_state<NumberFormat>(realm, args));
  const NumberRange range = TRY(to_number_range(realm, args));
  TRY(format.writer->prepare_for_ranges(realm, format.charge));
  return with_icu(realm, [&](UErrorCode& status) { return format.writer->to_parts(range, status); });
}

Result<Value> format_range(Realm& realm, CallArgs args) {
  return join_parts(TRY(partition_range(realm, args)));
}

Result<Value> format_range_to_parts(Realm& realm, CallArgs args) {
  return create_parts_array(realm, TRY(partition_range(realm, args)), "source");
}

Result<Value> resolved_options(Realm& realm, CallArgs args) {
  const std::shared_ptr<NumberFormat> format = TRY(unwrap_instance<NumberFormat>(realm, args))->state;
  const NumberOptions& options = format->writer->options();
  Description description = format->describe(realm);
  description.add("numberingSystem", format->numbering_system)
      .add("style", options.style)
      .add("currency", options.currency)
      .add("currencyDisplay", options.currency_display)
      .add("currencySign", options.currency_sign)
      .add("unit", options.unit)
      .add("unitDisplay", options.unit_display);
  options.describe_digits(description);
  description
      .add("useGrouping",
           options.use_grouping.empty() ? Value::boolean(false) : String::intern(options.use_grouping))
      .add("notation", options.notation)
      .add("compactDisplay", options.compact_display)
      .add("signDisplay", options.sign_display);
  options.describe_rounding(description);
  return description.object();
}

constexpr Method kMethods[] = {
    {"resolvedOptions", 0, resolved_options},
    {"formatToParts", 1, format_to_parts},
    {"formatRange", 2, format_range},
    {"formatRangeToParts", 2, format_range_to_parts},
};
constexpr Getter kGetters[] = {{"format", get_format}};

}  // namespace

constexpr ClassDefinition kNumberFormatClass = {NumberFormat::kConstructor,
                                                NumberFormat::kPrototype,
                                                {"NumberFormat", 0, create_chained_instance<NumberFormat>},
                                                kMethods,
                                                kGetters};

Result<Value> format_number_for_locale(Realm& realm, Value number, Value locales, Value options) {
  const auto make = [&] { return NumberFormat::create(realm, locales, options); };
  const auto* format =
      TRY(Cache::current().for_method<NumberFormat>(Shortcut::kNumber, locales, options, make));
  return format->writer->to_string(realm, TRY(to_mathematical_value(realm, number)));
}

}  // namespace tercel::intl
