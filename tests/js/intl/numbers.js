// env: LC_ALL=C

const format = (value, options, locale = "en") => new Intl.NumberFormat(locale, options).format(value);
const joined = (parts) => parts.map((part) => part.value).join("");

test("the C locale is American English", () => {
  assertEqual(new Intl.NumberFormat().resolvedOptions().locale, "en-US");
});

test("styles and notations", () => {
  assertEqual(format(-1234.5, { style: "currency", currency: "usd", currencySign: "accounting" }), "($1,234.50)");
  assertEqual(format(1234.5, { style: "currency", currency: "JPY" }, "de"), "1.235\u00a0¥");
  assertEqual(format(0.256, { style: "percent" }), "26%");
  assertEqual(format(16, { style: "unit", unit: "kilometer-per-hour", unitDisplay: "long" }), "16 kilometers per hour");
  assertEqual(format(1234567, { notation: "compact" }), "1.2M");
  assertEqual(format(12345, { notation: "engineering" }), "12.345E3");
  assertEqual(format(12345678, {}, "en-IN"), "1,23,45,678");
  assertEqual([[1000, 2000n].toLocaleString("de"), Float64Array.of(0.5).toLocaleString("de")], ["1.000,2.000", "0,5"]);
  assertEqual(format(new Float64Array(BigInt64Array.of(-1n).buffer)[0]), "NaN");
});

test("rounding", () => {
  assertEqual(format(1.23, { roundingIncrement: 5, minimumFractionDigits: 2, maximumFractionDigits: 2 }), "1.25");
  assertEqual(format(2.5, { maximumFractionDigits: 0, roundingMode: "halfEven" }), "2");
  assertEqual(format(2, { minimumFractionDigits: 2, trailingZeroDisplay: "stripIfInteger" }), "2");
  assertEqual(format(1.2345, { maximumSignificantDigits: 2, roundingPriority: "morePrecision" }), "1.235");
  assertThrows(RangeError, () => format(1, { minimumFractionDigits: 3, maximumFractionDigits: 2 }));
  assertThrows(RangeError, () => format(1, { style: "money" }), "Value money out of range for Intl.NumberFormat options property style");
  assertThrows(TypeError, () => format(1, { style: "currency" }));
});

test("strings and BigInts are exact", () => {
  assertEqual(format(" +12345678901234567890.1239 "), "12,345,678,901,234,567,890.124");
  assertEqual(format("0x20000000000001"), "9,007,199,254,740,993");
  assertEqual(format("-.00015e+4"), "-1.5");
  assertEqual(format("1." + "0".repeat(5000) + "1", { roundingMode: "ceil" }), "1.001");
  assertEqual(format("0." + "0".repeat(5000) + "25e5001"), "2.5");
  assertEqual([format("1e400"), format("-1e-400"), format("1_0")], ["∞", "-0", "NaN"]);
  assertEqual((10n ** 3000n).toLocaleString("en"), "1" + ",000".repeat(1000));
});

test("parts and ranges", () => {
  const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
  assertEqual(dollars.formatToParts(-1234.5).map((part) => part.type),
    ["minusSign", "currency", "integer", "group", "integer", "decimal", "fraction"]);
  assertEqual([dollars.formatRange(3, 5), dollars.formatRange(3, 3.001)], ["$3.00 – $5.00", "~$3.00"]);
  assertEqual(dollars.formatRangeToParts(-3, 5)[0], { type: "minusSign", value: "-", source: "startRange" });
  assertThrows(RangeError, () => dollars.formatRange(NaN, 1));
});

// formatToParts always asks ICU.
test("a formatter that is used often still agrees with ICU", () => {
  const values = [0, -0, 1, -1, 0.0004, -0.0005, 0.995, 1.005, 9.9995, 12.5, 999.9995, 1000, 9999.5, 12345.678, -1234567.891,
    1e15, 1e21, 2 ** 53, 1e300, 5e-324, 1 / 3, NaN, -Infinity];
  const optionSets = [{}, { style: "percent" }, { useGrouping: false, minimumFractionDigits: 1 }, { useGrouping: "min2" },
    { style: "currency", currency: "EUR", currencySign: "accounting", signDisplay: "always" },
    { style: "currency", currency: "CVE", currencyDisplay: "code", useGrouping: "always" },
    { maximumFractionDigits: 30, signDisplay: "never" }];
  for (const locale of ["en", "en-IN", "de-AT", "es", "fr", "ar-EG", "he", "nl", "pt-CV", "ff-Adlm", "zh-u-nu-hanidec"]) {
    for (const options of optionSets) {
      const formatter = new Intl.NumberFormat(locale, options);
      values.forEach(formatter.format);
      for (const value of values) assertEqual(formatter.format(value), joined(formatter.formatToParts(value)), locale);
    }
  }
});

test("plural rules", () => {
  const ordinals = new Intl.PluralRules("en", { type: "ordinal" });
  assertEqual([1, 2, 3, 11, 21, NaN].map((n) => ordinals.select(n)), ["one", "two", "few", "other", "one", "other"]);
  assertEqual(new Intl.PluralRules("en", { minimumFractionDigits: 1 }).select(1), "other");
  assertEqual(new Intl.PluralRules("ru").resolvedOptions().pluralCategories, ["one", "few", "many", "other"]);
  assertEqual([new Intl.PluralRules("ru").selectRange(1, 2), new Intl.PluralRules("en").selectRange(1, 1)], ["few", "one"]);
  assertEqual(ordinals.selectRange(1, 5), "other");
});

test("relative times", () => {
  const auto = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  assertEqual([-1, 0, 0.999, 1200].map((n) => auto.format(n, "days")), ["yesterday", "today", "in 0.999 days", "in 1,200 days"]);
  assertEqual(new Intl.RelativeTimeFormat("en").formatToParts(-0, "hour"),
    [{ type: "integer", value: "0", unit: "hour" }, { type: "literal", value: " hours ago" }]);
  assertThrows(RangeError, () => auto.format(1, "decade"), "Invalid unit of relative time: decade");
});

test("durations", () => {
  const duration = (fields, options, locale = "en") => new Intl.DurationFormat(locale, options).format(fields);
  assertEqual(duration({ days: 1, hours: 2, seconds: 3 }, { style: "long" }), "1 day, 2 hours, 3 seconds");
  assertEqual(duration({ seconds: -3, milliseconds: -40 }, { style: "digital" }), "-0:00:03.04");
  assertEqual(duration({ hours: 1, minutes: 2 }, { style: "digital" }, "fi"), "1.02.00");
  assertEqual(duration({ seconds: 2 ** 53 - 1, nanoseconds: 1 }, { milliseconds: "numeric" }), "9,007,199,254,740,991.000000001 sec");
  assertEqual(duration({ hours: 0 }), "");
  assertThrows(RangeError, () => duration({ hours: 1, minutes: -1 }));
  assertThrows(RangeError, () => duration({ hours: 1 }, { hours: "numeric", minutes: "long" }));
});
