// env: LC_ALL=de_CH.UTF-8

test("the default locale is the environment's", () => {
  assertEqual(new Intl.NumberFormat().resolvedOptions().locale, "de-CH");
  assertEqual((1234.5).toLocaleString(), "1’234.5");
  assertEqual((1234.5).toLocaleString("xx"), "1’234.5");
  assertEqual((1234.5).toLocaleString(["xx", "en"]), "1,234.5");
});

test("tags become canonical", () => {
  const cases = {
    "EN-latn-us": "en-Latn-US",
    "iw-DD": "he-DE",
    "sh": "sr-Latn",
    "art-lojban": "jbo",
    "en-US-posix": "en-US-posix",
    "sl-rozaj-biske-1994": "sl-1994-biske-rozaj",
    "de-u-kn-yes-ca-islamicc-kn-false-a-bb-x-U-a": "de-a-bb-u-ca-islamic-civil-kn-x-u-a",
    "en-t-IW-m0-names": "en-t-he-m0-prprname",
    "und-u-sd-cn11": "und-u-sd-cnbj",
  };
  for (const [tag, canonical] of Object.entries(cases)) assertEqual(Intl.getCanonicalLocales(tag), [canonical], tag);
  const variants = Array.from({ length: 100 }, (_, i) => `${1100 - i}`);
  assertEqual(new Intl.Locale(`IW-${variants.join("-")}`).toString(), `he-${variants.sort().join("-")}`);
});

test("a bad tag is named", () => {
  for (const tag of ["", "en_US", "en-", "root", "en-u", "en-1996-1996", "x-private", "en-a-bb-a-cc", "én", "en\0"])
    assertThrows(RangeError, () => Intl.getCanonicalLocales(tag), `Invalid language tag: ${tag}`);
  assertThrows(TypeError, () => Intl.getCanonicalLocales([1]));
  assertThrows(RangeError, () => Intl.getCanonicalLocales("en-x" + "-a".repeat(511)));
  assertEqual(Intl.getCanonicalLocales("en-x" + "-a".repeat(510))[0].length, 1024);
});

test("an option overrides a keyword, which then leaves the locale", () => {
  const resolve = (tag, options) => new Intl.NumberFormat(tag, options).resolvedOptions();
  assertEqual(resolve("en-XX-u-nu-thai-co-emoji").locale, "en-u-nu-thai");
  assertEqual(resolve("en-u-nu-thai", { numberingSystem: "deva" }).locale, "en");
  assertEqual(resolve("en-u-nu-thai", { numberingSystem: "roman" }).numberingSystem, "thai");
  assertEqual(Intl.Collator.supportedLocalesOf(["xx", "zh-TW", "de-XX"]), ["zh-TW", "de-XX"]);
});

test("a Locale has its parts and its region's customs", () => {
  const locale = new Intl.Locale("zh-u-nu-hanidec", { region: "tw", hourCycle: "h23", numeric: true });
  assertEqual(`${locale.maximize()}`, "zh-Hant-TW-u-hc-h23-kn-nu-hanidec");
  assertEqual([locale.baseName, locale.script, locale.numeric, locale.calendar], ["zh-TW", undefined, true, undefined]);
  assertEqual(new Intl.Locale("en-Latn-US").minimize().toString(), "en");
  assertEqual(new Intl.Locale("he").getWeekInfo(), { firstDay: 7, weekend: [5, 6] });
  assertEqual(new Intl.Locale("en-u-rg-dezzzz").getWeekInfo().firstDay, 1);
  assertEqual(new Intl.Locale("he").getTextInfo(), { direction: "rtl" });
  assertEqual(new Intl.Locale("th").getCalendars(), ["buddhist", "gregory"]);
  assertEqual(new Intl.Locale("hi-IN").getTimeZones(), ["Asia/Kolkata"]);
  assertEqual(new Intl.Locale("de").getCollations(), ["emoji", "eor", "phonebk"]);
});

test("each supported value is accepted", () => {
  const classes = { calendar: Intl.DateTimeFormat, numberingSystem: Intl.NumberFormat };
  for (const [key, Class] of Object.entries(classes)) {
    for (const value of Intl.supportedValuesOf(key))
      assertEqual(new Class("en", { [key]: value }).resolvedOptions()[key], value);
  }
  for (const unit of Intl.supportedValuesOf("unit"))
    assert(/^2\D/.test((2).toLocaleString("en", { style: "unit", unit: `${unit}-per-${unit}` })), unit);
  assertThrows(RangeError, () => Intl.supportedValuesOf("region"));
});

test("options are read at each call, though formatters are shared", () => {
  let digits = 0;
  const options = { get minimumFractionDigits() { return digits++; } };
  assertEqual([1, 1, 1].map((n) => n.toLocaleString("en", options)), ["1", "1.0", "1.00"]);
  assertEqual([(1e3).toLocaleString("en"), (1e3).toLocaleString("de"), (1e3).toLocaleString("en")], ["1,000", "1.000", "1,000"]);
  const list = ["en"];
  assertEqual((1e3).toLocaleString(list), "1,000");
  list[0] = "de";
  assertEqual((1e3).toLocaleString(list), "1.000");
  assertEqual((1e3).toLocaleString("de", { get style() { return void (1).toLocaleString("en"); } }), "1.000");
});
