// Sorting names with collators: the root order, a tailored one, and one that reads numbers.
const syllables = "an Be ca dé el Fo gu här in jo Ka lo mü ne or pa ri son ta ul".split(" ");
const names = Array.from({ length: 40000 }, (_, i) => {
  const digits = [...((i * 104729) % 160000).toString(20)];
  return `${digits.map((digit) => syllables[parseInt(digit, 20)]).join("")} ${i % 120}`;
});
let hash = 0;
for (const [locale, options] of [["en"], ["de", { sensitivity: "base" }], ["sv"], ["en", { numeric: true }]]) {
  for (const name of names.toSorted(new Intl.Collator(locale, options).compare)) hash = (hash * 31 + name.length) | 0;
}
if (hash !== -647083148) throw new Error(`wrong result: ${hash}`);
(globalThis.print ?? console.log)("ok collator");
