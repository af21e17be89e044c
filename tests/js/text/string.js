// env: LC_ALL=C

test("a result past the limit throws at once", () => {
  assertThrows(RangeError, () => "ab".repeat(2 ** 29), "Invalid string length");
  assertThrows(RangeError, () => "a".repeat(2 ** 60), "Invalid string length");
  assertThrows(RangeError, () => "a".padStart(2 ** 30), "Invalid string length");
  assertThrows(RangeError, () => "a".padEnd(Infinity, "xy"), "Invalid string length");
  assertEqual("".repeat(2 ** 60), "");
  assertEqual("a".padEnd(2 ** 40, ""), "a");
});

test("repeat and pad cut the last copy", () => {
  assertEqual("aβc".repeat(3), "aβcaβcaβc");
  assertEqual("x".padStart(9, "abc"), "abcabcabx");
  assertEqual("x".padEnd(3, "βγδ"), "xβγ");
});

test("Latin-1 changes case as UTF-16 does", () => {
  for (let code = 0; code < 256; code++) {
    const text = String.fromCharCode(code, code);
    assertEqual(text.toLowerCase() + "中", (text + "中").toLowerCase(), code);
    assertEqual(text.toUpperCase() + "中", (text + "中").toUpperCase(), code);
    assertEqual(text[0].toUpperCase().repeat(2), text.toUpperCase(), code);
  }
  assertEqual("ßµÿé".toUpperCase(), "SS\u039c\u0178É");
  assertEqual("ΟΔΟΣ İ".toLowerCase(), "οδος i\u0307");
});

test("trim knows every space", () => {
  for (let code = 0; code < 0x100; code++) {
    const character = String.fromCharCode(code);
    assertEqual((character + "x" + character).trim() === "x", /\s/.test(character), code);
  }
  assertEqual("\ufeff\u2028\u3000x\u180e".trim(), "x\u180e");
});

test("normalize may grow a string", () => {
  assertEqual("é".repeat(50).normalize("NFD"), "e\u0301".repeat(50));
  assertEqual("e\u0301".normalize(), "é");
  assertEqual("\ufdfa".normalize("NFKC").length, 18);
});

test("a long run of combining marks", () => {
  const count = 200_000;
  const text = "x\u00e9" + "\u0344\u0323\u{1d165}".repeat(count) + "y";
  const marks = "\u{1d165}".repeat(count) + "\u0323".repeat(count) + "\u0301" + "\u0308\u0301".repeat(count);
  assert(text.normalize("NFD") === `xe${marks}y`);
  assert(text.normalize("NFKC") === `x\u1eb9${marks.replace("\u0323", "")}y`);
  assertEqual(text.localeCompare(`xe${marks}y`), 0);
});

test("localeCompare collates", () => {
  const sorted = ["b", "A", "é", "a", "Z", "e", "f", "_", "10", "9"].sort((a, b) => a.localeCompare(b));
  assertEqual(sorted, ["_", "10", "9", "a", "A", "b", "e", "é", "f", "Z"]);
  assertEqual("a\u0323\u0307".localeCompare("a\u0307\u0323"), 0);
});

test("replace and split with a string", () => {
  assertEqual("a.b.c".replace(".", "[$`|$&|$'|$$|$1|$<x>|$]"), "a[a|.|b.c|$|$1|$<x>|$]b.c");
  assertEqual("ab".replaceAll("", "-"), "-a-b-");
  assertEqual("aaaa".replaceAll("aa", (text, index) => index), "02");
  assertEqual("a,,β,".split(","), ["a", "", "β", ""]);
  assertEqual("abc".split("", 2), ["a", "b"]);
  assertEqual("".split(""), []);
  assertEqual("".split(","), [""]);
  assertEqual("xundefinedy".split(undefined), ["xundefinedy"]);
});

test("messages name the method", () => {
  assertThrows(TypeError, () => "".trim.call(null), "String.prototype.trim called on null or undefined");
  assertThrows(TypeError, () => "a".includes(/a/), "First argument to String.prototype.includes must not be");
  assertThrows(RangeError, () => "a".repeat(-1), "Invalid count value: -1");
  assertThrows(RangeError, () => String.fromCodePoint(1.5), "Invalid code point 1.5");
});

test("long text converts as its parts do, wherever it is cut", () => {
  for (const part of ["a\u03a3'b \u0391\u03a3' ", "\u{10400}\u{10428}\u00df\ud801 ", " e\u0323\u0301\u1100\u1161\u11a8\ufdfa"]) {
    for (let offset = 0; offset < part.length; offset++) {
      const padding = " ".repeat(2 ** 16 - offset);
      for (const [method, form] of [["toLowerCase"], ["toUpperCase"], ["normalize", "NFC"], ["normalize", "NFKD"]])
        assertEqual((padding + part + part)[method](form).slice(padding.length), (part + part)[method](form));
    }
  }
});

test("destructuring a string follows each change of its iterator", () => {
  const first = ([unit]) => unit;
  const warm = (expected) => {
    for (let i = 0; i < 100; i++) assertEqual(first("abc"), expected);
  };
  const original = Object.getOwnPropertyDescriptor(String.prototype, Symbol.iterator);
  warm("a");
  try {
    String.prototype[Symbol.iterator] = () => [1].values();
    warm(1);
    Object.defineProperty(String.prototype, Symbol.iterator, {
      get() {
        "use strict";
        return () => [typeof this].values();
      },
    });
    warm("string");
    delete String.prototype[Symbol.iterator];
    assertThrows(TypeError, () => first("abc"));
  } finally {
    Object.defineProperty(String.prototype, Symbol.iterator, original);
  }
  warm("a");
});

test("a relative index gives the same as an int32 and as text", () => {
  for (const index of [-(2 ** 31), -5, -4, -1, 0, 1, 4, 5, 2 ** 31 - 1]) {
    assertEqual("abcd".slice(index), "abcd".slice(`${index}`));
    assertEqual([1, 2, 3, 4].slice(1, index), [1, 2, 3, 4].slice(1, `${index}`));
    const includes = (length) => Array.prototype.includes.call({ length, 0: 7 }, 7);
    assertEqual(includes(index), index > 0);
  }
});
