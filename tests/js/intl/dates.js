// env: TZ=America/New_York

const kTime = Date.UTC(2024, 6, 4, 16, 5, 9, 120);
const format = (options, locale = "en-US", time = kTime) => new Intl.DateTimeFormat(locale, options).format(time);

test("Date's methods honour the locale and the zone", () => {
  const date = new Date(kTime);
  assertEqual(date.toLocaleString("en-US"), "7/4/2024, 12:05:09 PM");
  assertEqual(date.toLocaleDateString("en-GB"), "04/07/2024");
  assertEqual(date.toLocaleTimeString("de"), "12:05:09");
  assertEqual(date.toLocaleDateString("en-GB", { timeZone: "asia/tokyo" }), "05/07/2024");
  assertEqual(date.toLocaleTimeString("en-GB", { timeZone: "-0330" }), "12:35:09");
  assertEqual(new Date(NaN).toLocaleString("no such locale"), "Invalid Date");
  assertThrows(RangeError, () => date.toLocaleString("en", { timeZone: "Mars/Olympus" }), "Invalid time zone specified: Mars/Olympus");
  assertThrows(TypeError, () => date.toLocaleDateString("en", { timeStyle: "short" }));
});

test("styles, components and clocks", () => {
  assertEqual(format({ dateStyle: "full", timeStyle: "full" }), "Thursday, July 4, 2024 at 12:05:09 PM Eastern Daylight Time");
  assertEqual(format({ timeStyle: "short", hour12: false }, "en-US", 5 * 3600e3), "00:00");
  assertEqual(format({ hour: "numeric", hourCycle: "h24" }, "en-US", 5 * 3600e3), "24");
  assertEqual(format({ minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 }), "05:09.12");
  assertEqual(format({ hour: "numeric", timeZoneName: "shortOffset", timeZone: "+05:45" }), "9 PM GMT+5:45");
  assertEqual(format({ dateStyle: "long" }, "ja-u-ca-japanese", Date.UTC(2019, 5, 2)), "令和元年6月1日");
  assertEqual(new Intl.DateTimeFormat("de", { hour: "numeric", month: "short" }).resolvedOptions(), {
    locale: "de", calendar: "gregory", numberingSystem: "latn", timeZone: "America/New_York",
    hourCycle: "h23", hour12: false, month: "short", hour: "2-digit" });
  assertThrows(RangeError, () => format({}, "en", 8.64e15 + 1));
});

test("the Gregorian calendar has no start", () => {
  assertEqual(format({ timeZone: "UTC" }, "en-US", Date.UTC(1500, 1, 28)), "2/28/1500");
  assertEqual(format({ timeZone: "UTC", era: "short" }, "en-US", -8.64e15), "4/20/271822 BC");
});

test("ranges", () => {
  const days = new Intl.DateTimeFormat("en-US", { dateStyle: "medium" });
  assertEqual(days.formatRange(kTime, kTime + 3 * 86400e3), "Jul 4\u2009–\u20097, 2024");
  assertEqual(days.formatRange(kTime, kTime + 1), "Jul 4, 2024");
  assertEqual(days.formatRangeToParts(kTime, kTime + 3 * 86400e3).filter((part) => part.type === "day"),
    [{ type: "day", value: "4", source: "startRange" }, { type: "day", value: "7", source: "endRange" }]);
  // The clocks go forward in between.
  const hours = new Intl.DateTimeFormat("en-US", { hour: "numeric" });
  assertEqual(hours.formatRange(Date.UTC(2024, 2, 10, 6), Date.UTC(2024, 2, 10, 7)), "1\u2009–\u20093 AM");
});

// ICU formats the first few, and then a layout learned from it takes over.
test("a formatter that is used often still agrees with ICU", () => {
  const times = [0, kTime, -1e14, 1e15, 5 * 3600e3, 17 * 3600e3 + 7];
  const optionSets = [{}, { dateStyle: "full", timeStyle: "medium" }, { dateStyle: "short", timeStyle: "long" }, { month: "long" },
    { era: "long", year: "2-digit", weekday: "narrow", hour: "2-digit", hourCycle: "h11" },
    { hour: "numeric", minute: "numeric", second: "numeric", fractionalSecondDigits: 1, hourCycle: "h24" }];
  for (const locale of ["en", "de", "ru", "ar-EG", "ja", "zh-TW", "haw", "ff-Adlm", "th", "en-u-ca-iso8601-nu-deva"]) {
    for (const options of optionSets) {
      const formatter = new Intl.DateTimeFormat(locale, options);
      const sample = () => times.map((time) => [formatter.format(time), formatter.formatToParts(time)]);
      const first = sample();
      sample();
      assertEqual(sample(), first, locale);
    }
  }
});

// The system's rules may be newer than ICU's: Almaty changed in 2024, and Asunción in 2025.
test("every zone has the offsets that Temporal has", () => {
  const instant = Temporal.Instant.from("2025-07-01T00:00Z");
  for (const timeZone of Intl.supportedValuesOf("timeZone").filter((name, i) => i % 8 === 0 || /Almaty|Asuncion/.test(name))) {
    const zoned = instant.toZonedDateTimeISO(timeZone);
    const text = format({ timeZone, hour: "2-digit", minute: "2-digit", timeZoneName: "longOffset" }, "en-GB", instant);
    assertEqual(text, `${zoned.toString().slice(11, 16)} GMT${zoned.offset.replace("+00:00", "")}`, timeZone);
  }
});

test("every calendar has the days that Temporal has", () => {
  for (const calendar of Intl.supportedValuesOf("calendar").filter((name) => name !== "japanese")) {
    const formatter = new Intl.DateTimeFormat("en", { calendar, month: "long", day: "numeric", year: "numeric" });
    for (const iso of ["1900-01-01", "2018-11-08", "2027-02-06", "2046-03-10", "+200000-06-06"]) {
      const date = Temporal.PlainDate.from(iso).withCalendar(calendar);
      const parts = Object.fromEntries(formatter.formatToParts(date).map(({ type, value }) => [type, +value]));
      assertEqual([parts.year ?? parts.relatedYear, parts.day], [date.eraYear ?? date.year, date.day], date);
    }
    assert(formatter.format(-8.64e15).length > 0);
  }
  const long = (calendar, locale, ...date) => new Temporal.PlainDate(...date).toLocaleString(locale, { calendar, dateStyle: "long" });
  assertEqual([long("hebrew", "en", 2024, 2, 15), long("hebrew", "en", 2024, 3, 15), long("hebrew", "en", 2023, 3, 15)],
    ["6 Adar I 5784", "5 Adar II 5784", "22 Adar 5783"]);
  assertEqual(long("chinese", "zh", 2020, 5, 23), "2020庚子年闰四月初一");
});

test("a Temporal value shows the parts that it has", () => {
  const dateTime = Temporal.PlainDateTime.from("2024-03-10T02:30");
  assertEqual(dateTime.toLocaleString("en-US", { timeStyle: "full" }), "2:30:00 AM");
  assertEqual(format({ dateStyle: "long", timeStyle: "long" }, "en-US", dateTime.toPlainDate()), "March 10, 2024");
  assertEqual(new Temporal.PlainMonthDay(3, 10, "gregory").toLocaleString("de", { dateStyle: "long" }), "10. März");
  assertEqual(dateTime.toZonedDateTime("Asia/Tokyo").toLocaleString("en-US"), "3/10/2024, 2:30:00 AM GMT+9");
  assertEqual(Temporal.Duration.from("PT1H5M").toLocaleString("en", { style: "digital" }), "1:05:00");
  assertThrows(TypeError, () => format({ year: "numeric" }, "en", dateTime.toPlainTime()));
  assertThrows(RangeError, () => dateTime.withCalendar("hebrew").toLocaleString("en"));
});
