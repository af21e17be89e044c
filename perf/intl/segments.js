// Graphemes of short lines, as a terminal measures them, and the words and sentences of a text.
const lines = ["The quick brown fox can't jump 32.3 feet, right? ", "Ünïcödé e\u0301 한국어 👨‍👩‍👧 🇯🇵 text. ", "Привет, мир! "];
const [graphemes, words, sentences] = ["grapheme", "word", "sentence"].map((granularity) => new Intl.Segmenter("en", { granularity }));
const text = lines.join("").repeat(4);
let hash = 0;
for (let round = 0; round < 3000; round++) {
  for (const line of lines) for (const { segment } of graphemes.segment(line)) hash = (hash * 31 + segment.length) | 0;
  for (const { index, isWordLike } of words.segment(text)) if (isWordLike) hash = (hash * 31 + index) | 0;
  for (const { index } of sentences.segment(text)) hash = (hash * 31 + index) | 0;
}
if (hash !== 626277832) throw new Error(`wrong result: ${hash}`);
(globalThis.print ?? console.log)("ok segments");
