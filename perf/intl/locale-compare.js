// Sorting records by a field with localeCompare, as most programs do.
const words = ["report", "Invoice", "draft", "Notes", "résumé", "photo", "Zebra", "archive", "budget", "memo", "Plan"];
const files = Array.from({ length: 60000 }, (_, id) => ({
  id,
  name: `${words[id % 11]}-${((id * 7919) % 100003).toString(36)}.txt`,
}));
const orders = [
  files.toSorted((a, b) => a.name.localeCompare(b.name, "en")),
  files.toSorted((a, b) => b.name.localeCompare(a.name, "fr")),
  files.slice(0, 2000).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })),
];
const hash = orders.flat().reduce((sum, file) => (sum * 31 + file.id) | 0, 0);
if (hash !== -1670069390) throw new Error(`wrong result: ${hash}`);
(globalThis.print ?? console.log)("ok locale-compare");
