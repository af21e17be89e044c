test("each evaluation of a literal is a new object", () => {
  const make = () => /a/g;
  const first = make();
  first.test("a");
  first.compile("b", "y");
  assertEqual([make().source, make().flags, make().lastIndex], ["a", "g", 0]);
});

test("the cache tells patterns and flags apart", () => {
  for (let i = 0; i < 700; i++) {
    assertEqual(new RegExp(`^a${i % 600}$`, i % 7 ? "" : "i").test(`A${i % 600}`), i % 7 === 0, i);
  }
});

test("a result is an ordinary array", () => {
  const match = /(?<letter>a)(b)?/d.exec("xa");
  assertEqual(Reflect.ownKeys(match), ["0", "1", "2", "length", "index", "input", "groups", "indices"]);
  assertEqual(match.indices, [[1, 2], [1, 2], undefined]);
  assertEqual(match.indices.groups, { letter: [1, 2] });
  match.push(1);
  match.extra = 2;
  assertEqual([match.length, match.index, match.extra, match.groups.letter], [4, 1, 2, "a"]);
});

test("groups of any number have their own object each time", () => {
  for (const count of [1, 9, 200]) {
    const names = Array.from({ length: count }, (_, i) => `g${i}`);
    const regexp = new RegExp(names.map((name) => `(?<${name}>.)`).join(""));
    for (const letter of "abc") {
      const { groups } = regexp.exec(letter.repeat(count - 1) + "z");
      assertEqual(Object.keys(groups), names);
      assertEqual(Object.values(groups).join(""), letter.repeat(count - 1) + "z");
      delete groups.g0;
      groups.extra = 1;
    }
  }
});

test("the legacy properties describe the last match", () => {
  /(a)(x)?(b+)/.test("1abb2");
  /z/.test("fails");
  assertEqual([RegExp.$1, RegExp.$2, RegExp.$3, RegExp.$4], ["a", "", "bb", ""]);
  assertEqual([RegExp["$`"], RegExp["$&"], RegExp["$'"], RegExp["$+"], RegExp.$_], ["1", "abb", "2", "bb", "1abb2"]);
  RegExp.input = "other";
  assertEqual([RegExp.input, RegExp.lastMatch], ["other", "abb"]);
  "a1b2".replace(/(?<=(\w))\d/g, "");
  assertEqual([RegExp.$1, RegExp.lastMatch], ["b", "2"]);
});

test("source can be read back as a literal", () => {
  assertEqual(new RegExp("/[/]\\/\n\\\n\u2028").source, "\\/[/]\\/\\n\\n\\u2028");
  assertEqual(String(new RegExp("")), "/(?:)/");
});

test("bad patterns are refused when they are made", () => {
  assertThrows(SyntaxError, () => new RegExp("("), "Invalid regular expression: /(/: Unterminated group");
  assertThrows(SyntaxError, () => new RegExp("a", "gg"), "Invalid flags supplied to RegExp constructor 'gg'");
  assertThrows(SyntaxError, () => new RegExp("a".repeat(2 ** 20 + 1)), "too large");
  assertThrows(SyntaxError, () => new RegExp("(?:".repeat(200_000) + ")".repeat(200_000)).test(""));
});

test("a full backtrack stack throws, and the next match works", () => {
  const regexp = /^(a|ab)*c/;
  assertThrows(RangeError, () => regexp.test("a".repeat(5_000_000)));
  assertEqual(regexp.exec("aabc")[1], "ab");
});

test("a pattern gives the same answers once it is hot", () => {
  const regexp = /(\w+)@(\w+)\.com/;
  for (let i = 0; i < 2000; i++) {
    const match = regexp.exec(`${i % 2 ? "→" : ">"} u${i}@host.com`);
    assert(match[1] === `u${i}` && match[2] === "host" && match.index === 2, `round ${i}`);
  }
});
