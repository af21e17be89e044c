// Long lists of words are made into trees. An empty lookahead before each word keeps a list as it was written.

test("a list of words matches as it would in turn", () => {
  let seed = 1;
  const pick = (items) => items[((seed = (Math.imul(seed, 1103515245) + 12345) | 0) >>> 8) % items.length];
  const some = (counts, make) => Array.from({ length: pick(counts) }, make);
  const letters = ["a", "a", "b", "A", "k", "\u212a", "\ud83d\ude00", "\ud83d"];
  const terms = [...letters, ...letters, "[ab]", "[bk]", "a?", "(a)", ".", "\\b"];
  for (let round = 0; round < 150; round++) {
    const words = some([6, 12, 40], () => some([0, 1, 2, 2, 3, 3, 3, 4], () => pick(terms)).join(""));
    const frame = pick(["(?:@)", "(?:@)b", "(?:@)$", "(?<=(@))a", "(?:@){2}"]);
    const flags = pick(["g", "gi", "gu", "giu"]);
    const text = some([12], () => pick(letters)).join("");
    const matches = (list) => [...text.matchAll(new RegExp(frame.replace("@", list.join("|")), flags))].map((match) => [match.index, ...match]);
    assertEqual(matches(words), matches(words.map((word) => `(?=)${word}`)), `${frame} ${flags} ${words.join("|")}`);
  }
});

test("the first word that matches wins, not the longest", () => {
  assertEqual(/in|if|int|do|import|i|done/.exec("int")[0], "in");
  assertEqual(/ax|bx|[ab]|ay|cx|dx/.exec("ay")[0], "a");
});
