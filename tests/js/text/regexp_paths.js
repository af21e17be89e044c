// The direct paths of a pristine RegExp must agree with the standard's steps, which any other object takes.

const PATTERNS = ["", "a", "a*", "(a)|(b)", "(?<x>a)(?<y>b)?", "(?<x>a)|(?<x>b)", "\\b", "$", "(?=(b))", ".", "z"];
const FLAGS = ["", "g", "y", "gy", "gu", "dg"];
const SUBJECTS = ["", "ab", "aab ba", "b😀a\ud83d"];

const describe = (match) => match && [[...match], match.index, match.input, match.groups, match.indices];
const OPERATIONS = {
  test: (regexp, subject) => regexp.test(subject),
  match: (regexp, subject) => describe(subject.match(regexp)),
  matchAll: (regexp, subject) => Array.from(regexp[Symbol.matchAll](subject), describe),
  search: (regexp, subject) => subject.search(regexp),
  split: (regexp, subject) => subject.split(regexp),
  splitWithLimit: (regexp, subject) => subject.split(regexp, 2),
  remove: (regexp, subject) => subject.replace(regexp, ""),
  replaceByText: (regexp, subject) => subject.replace(regexp, "β"),
  replaceByTemplate: (regexp, subject) => subject.replace(regexp, "[$`$&$'$$$1$02$3$10$0$<x>$<no>$<$]"),
  replaceByFunction: (regexp, subject) =>
    subject.replace(regexp, (...values) => JSON.stringify([values, RegExp.lastMatch, regexp.lastIndex])),
};

class Watched extends RegExp {
  exec(subject) {
    return super.exec(subject);
  }
}

function observe(operation, regexp, subject, lastIndex) {
  /(before)/.test("before");
  regexp.lastIndex = lastIndex;
  return [operation(regexp, subject), regexp.lastIndex, RegExp.lastMatch, RegExp.$1, RegExp.leftContext];
}

for (const [name, operation] of Object.entries(OPERATIONS)) {
  test(name, () => {
    let lastIndex = 0;
    for (const source of PATTERNS) {
      for (const flags of FLAGS) {
        for (const subject of SUBJECTS) {
          lastIndex = (lastIndex + 1) % 3;
          assertEqual(
            observe(operation, new RegExp(source, flags), subject, lastIndex),
            observe(operation, new Watched(source, flags), subject, lastIndex),
            `/${source}/${flags} on "${subject}" from ${lastIndex}`,
          );
        }
      }
    }
  });
}

test("lastIndex is converted, and may be read-only", () => {
  const regexp = /a/;
  let reads = 0;
  regexp.lastIndex = { valueOf: () => reads++ };
  assertEqual("a".replace(regexp, "b"), "b");
  assertEqual(reads, 1);
  assertThrows(TypeError, () => "a".replace(Object.freeze(/a/g), "b"));
  assertThrows(TypeError, () => Object.freeze(/a/y).test("a"));
  assertEqual(Object.freeze(/a/).test("a"), true);
});

test("a conversion of an argument may change the RegExp", () => {
  const regexp = /a/g;
  assertEqual("ab".replace(regexp, { toString: () => (regexp.compile("b"), "x") }), "ax");
  assertEqual("abc".split(regexp, { valueOf: () => (regexp.compile("c"), 5) }), ["a", "c"]);
  assertEqual(regexp.test({ toString: () => ((regexp.exec = () => null), "c") }), false);
});

test("a replacer may match and recompile", () => {
  const regexp = /(\w)(\d)/g;
  const result = "a1 b2 ".repeat(20).replace(regexp, (all, letter, digit) => {
    regexp.compile("(x)(y)(z)");
    return regexp.exec("..xyz")[3] + digit + letter;
  });
  assertEqual(result, "z1a z2b ".repeat(20));
});
