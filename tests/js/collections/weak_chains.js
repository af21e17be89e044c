// A value that leads to the next key must keep the whole chain, in whatever order the entries lie.
/* global $262 */
// flags: --test262
const LINKS = 3000;

function build(tables, backwards) {
  const nodes = Array.from({ length: LINKS + 1 }, () => ({}));
  for (let step = 0; step < LINKS; step++) {
    const i = backwards ? LINKS - 1 - step : step;
    tables[i % tables.length].set(nodes[i], { next: nodes[i + 1] });
  }
  return nodes[0];
}

test("a chain through weak tables survives a collection", () => {
  for (const count of [1, 3]) {
    for (const backwards of [false, true]) {
      const tables = Array.from({ length: count }, () => new WeakMap());
      let node = build(tables, backwards);
      $262.gc();
      let length = 0;
      for (; tables[length % count].has(node); length++) node = tables[length % count].get(node).next;
      assertEqual(length, LINKS);
    }
  }
});

test("a table that is found only through another keeps its values", () => {
  const first = { key: {}, table: new WeakMap() };
  for (let i = 0, link = first; i < 200; i++) link.table.set(link.key, (link = { key: {}, table: new WeakMap(), i }));
  $262.gc();
  let link = first;
  while (link.table.has(link.key)) link = link.table.get(link.key);
  assertEqual(link.i, 199);
});
