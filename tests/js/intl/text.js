const sorted = (text, locale, options) => text.split(" ").sort(new Intl.Collator(locale, options).compare).join(" ");
const segments = (text, granularity) => Array.from(new Intl.Segmenter("en", { granularity }).segment(text), (data) => data.segment);

test("collators honour the locale and the options", () => {
  assertEqual([sorted("z ä a", "de"), sorted("z ä a", "sv")], ["a ä z", "a z ä"]);
  assertEqual([sorted("ch d c i", "en"), sorted("ch d c i", "cs")], ["c ch d i", "c d ch i"]);
  assertEqual(sorted("af ä ad", "de-u-co-phonebk"), "ad ä af");
  assertEqual(sorted("a10 a9 a", "en", { numeric: true }), "a a9 a10");
  assertEqual(sorted("a A", "en", { caseFirst: "upper" }), "A a");
  assertEqual("a".localeCompare("Á", "en", { sensitivity: "base" }), 0);
  assertEqual("a-b".localeCompare("ab", "en", { ignorePunctuation: true }), 0);
});

// The table of ranks does not know Greek, so it leaves these to ICU.
test("the short way of comparing agrees with ICU", () => {
  const pieces = ["", "\0", "\t", " ", "-", "~", "0", "12", "9", "a", "A", "l", "L·", "ß", "ss", "æ", "é", "e\u0301", "ø", "ž", "ı", "中"];
  for (const options of [{}, { numeric: true }, { sensitivity: "base" }, { sensitivity: "case", caseFirst: "upper" }]) {
    const { compare } = new Intl.Collator("en", options);
    const check = (a, b) => assertEqual(compare(a, b), compare("α" + a, "α" + b), `${a} ${b}`);
    for (const a of pieces) for (const b of pieces) for (const [x, y] of [["", ""], ["b", "a"], ["1", ""]]) check(a + x, b + y);
    for (let code = 0; code < 0x180; code++) for (const other of ["_", "Db", "o"]) check(String.fromCharCode(code) + "a", other);
  }
});

test("case follows the language", () => {
  assertEqual(["I".toLocaleLowerCase("tr"), "i".toLocaleUpperCase("az-Latn"), "I".toLocaleLowerCase("en")], ["ı", "İ", "i"]);
  assertEqual("Ì".toLocaleLowerCase(["lt", "en"]), "i\u0307\u0300");
  assertEqual("I\u0307I ".repeat(20000).toLocaleLowerCase("tr"), "iı ".repeat(20000));
  assertThrows(RangeError, () => "a".toLocaleUpperCase("en_US"));
});

test("segments", () => {
  assertEqual(segments("ae\u0301\r\n\r👨‍👩‍👧🇯🇵🇫🇷\ud800b"), ["a", "e\u0301", "\r\n", "\r", "👨‍👩‍👧", "🇯🇵", "🇫🇷", "\ud800", "b"]);
  assertEqual(segments("Can't pay 3.50, sorry", "word"), ["Can't", " ", "pay", " ", "3.50", ",", " ", "sorry"]);
  assertEqual(segments("今日は晴れです", "word"), ["今日", "は", "晴れ", "です"]);
  assertEqual(segments("One. Two? Three", "sentence"), ["One. ", "Two? ", "Three"]);
  const words = new Intl.Segmenter("en", { granularity: "word" }).segment("a 𝐛𝐜!");
  assertEqual(words.containing(5), { segment: "𝐛𝐜", index: 2, input: "a 𝐛𝐜!", isWordLike: true });
  assertEqual([words.containing(6).isWordLike, words.containing(7), words.containing(-1)], [false, undefined, undefined]);
});

// The variation selector is beyond the short way, which takes all before the combining marks to stand alone.
test("the short way of finding graphemes agrees with ICU", () => {
  for (let code = 0; code < 0x300; code++) {
    const character = String.fromCharCode(code);
    if (/[\p{Cc}\u00ad]/u.test(character)) continue;
    assertEqual(segments(`x${character}\ufe00${character}中`), ["x", character + "\ufe00", character, "中"], code);
  }
});

test("iterators of one segmenter do not disturb each other", () => {
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  const [first, second] = [segmenter.segment("one two"), segmenter.segment("αβ,γδε")];
  const iterators = [first, second, first].map((each) => each[Symbol.iterator]());
  const next = () => (first.containing(5), iterators.map((iterator) => iterator.next().value.segment));
  assertEqual([next(), next(), next()], [["one", "αβ", "one"], [" ", ",", " "], ["two", "γδε", "two"]]);
});

test("a long text keeps its place while others are segmented", () => {
  const text = "今日は晴れです".repeat(50);
  const words = [];
  for (const { segment } of new Intl.Segmenter("en", { granularity: "word" }).segment(text)) words.push(...segments(segment, "word"));
  assertEqual(words, Array(50).fill(["今日", "は", "晴れ", "です"]).flat());
});

test("lists", () => {
  const list = (items, locale = "en", options) => new Intl.ListFormat(locale, options).format(items);
  assertEqual(["", "a", "ab", "abc", "abcd", "abcdef"].map((items) => list(items)),
    ["", "a", "a and b", "a, b, and c", "a, b, c, and d", "a, b, c, d, e, and f"]);
  assertEqual(list(["Ana", "Iñigo", "Eva", "Luis", "Irene"], "es"), "Ana, Iñigo, Eva, Luis e Irene");
  assertEqual(list("abcde", "ml"), "a, b, c, d, e എന്നിവ");
  assertEqual(new Intl.ListFormat("en", { type: "disjunction" }).formatToParts(["a", ""]),
    [{ type: "element", value: "a" }, { type: "literal", value: " or " }, { type: "element", value: "" }]);
  assertThrows(TypeError, () => list([1]));
});

test("display names", () => {
  const name = (type, code, options) => new Intl.DisplayNames("en", { type, ...options }).of(code);
  assertEqual([name("language", "en-gb"), name("language", "en-GB", { languageDisplay: "standard" })],
    ["British English", "English (United Kingdom)"]);
  assertEqual([name("region", "de"), name("script", "cyrl"), name("currency", "eur"), name("calendar", "gregory")],
    ["Germany", "Cyrillic", "Euro", "Gregorian Calendar"]);
  assertEqual(name("dateTimeField", "weekday"), "day of the week");
  for (const [type, code] of [["language", "qqq-US"], ["region", "QQ"], ["script", "Qqqq"], ["currency", "QQQ"], ["calendar", "qqq"]])
    assertEqual([name(type, code), name(type, code, { fallback: "none" })], [code, undefined]);
  assertThrows(RangeError, () => name("region", "USA"), "Invalid region code: USA");
});
