// indexOf and its relatives, against the definition.

function plainIndexOf(text, wanted, from) {
  for (let i = from; i + wanted.length <= text.length; i++) if (text.slice(i, i + wanted.length) === wanted) return i;
  return -1;
}

function plainLastIndexOf(text, wanted, from) {
  for (let i = from; i >= 0; i--) if (text.slice(i, i + wanted.length) === wanted) return i;
  return -1;
}

test("random texts of both widths", () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const word = (letters, length) => Array.from({ length }, () => letters[below(letters.length)]).join("");
  // U+0161 has the low byte of "a".
  const alphabets = ["ab", "aab", "a\u0161", "ab\u6100"];
  for (let round = 0; round < 300; round++) {
    const text = word(alphabets[below(4)], below(70));
    const wanted = word(alphabets[below(4)], below(5));
    const from = below(text.length + 1);
    const label = `${wanted} in ${text} from ${from}`;
    assertEqual(text.indexOf(wanted, from), plainIndexOf(text, wanted, from), label);
    assertEqual(text.lastIndexOf(wanted, from), plainLastIndexOf(text, wanted, from), label);
  }
});

test("a needle that nearly fits everywhere", () => {
  for (const a of ["a", "\u03b1"]) {
    const wanted = a.repeat(100_000) + "b" + a.repeat(100_000);
    const filler = a.repeat(1_000_000);
    assertEqual(filler.indexOf(wanted), -1);
    assertEqual(filler.lastIndexOf(wanted), -1);
    const text = filler + wanted + filler + wanted + filler;
    assertEqual(text.indexOf(wanted, 7), 1_000_000);
    assertEqual(text.lastIndexOf(wanted), 2_200_001);
  }
});

test("positions past the range of an int32", () => {
  assertEqual("abc".indexOf("", 2 ** 40), 3);
  assertEqual("abc".lastIndexOf("c", NaN), 2);
  assertEqual("abc".startsWith("a", -(2 ** 40)), true);
  assertEqual("abc".endsWith("c", Infinity), true);
  assertEqual("abc".at(-(2 ** 32) - 1), undefined);
  assertEqual("abc".charAt(2 ** 32), "");
  assertEqual("abc".substr(-(2 ** 31), 2 ** 31), "abc");
  assertEqual("abc".slice(-(2 ** 53), 2 ** 53), "abc");
});
