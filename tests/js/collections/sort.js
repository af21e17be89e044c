function randomIntegers(count, limit, seed) {
  return Array.from({ length: count }, () => (seed = (seed * 48271) % 2147483647) % limit);
}

test("sorting is stable on both sides of the insertion limit", () => {
  for (const count of [2, 63, 64, 65, 300]) {
    const items = randomIntegers(count, 10, count).map((key, index) => ({ key, index }));
    items.sort((a, b) => a.key - b.key);
    assertEqual(new Set(items).size, count);
    for (let i = 1; i < count; i++) {
      assert((items[i].key - items[i - 1].key || items[i].index - items[i - 1].index) > 0);
    }
  }
});

test("runs of uneven lengths are merged", () => {
  const run = (length) => Array.from({ length }, (_, i) => i);
  const items = [...run(70), ...run(300), ...run(65).reverse(), ...run(3)];
  assertEqual(items.toSorted((a, b) => a - b), Array.from(new Int32Array(items).sort()));
});

test("ordered input takes one comparison an item", () => {
  for (const sign of [1, -1]) {
    let calls = 0;
    Array.from({ length: 200 }, (_, i) => sign * i).sort((a, b) => (calls++, a - b));
    assertEqual(calls, 199);
  }
});

test("the default order is by text, then undefined, then holes", () => {
  const items = [10, undefined, , 9, "1", -1].sort();
  assertEqual(items.slice(0, 5), [-1, "1", 10, 9, undefined]);
  assert(items.length === 6 && !(5 in items));
});

test("an inconsistent comparator loses nothing", () => {
  const answers = randomIntegers(97, 3, 1);
  let calls = 0;
  const items = Array.from({ length: 200 }, (_, i) => i).sort(() => answers[calls++ % 97] - 1);
  assertEqual(new Set(items).size, 200);
});

test("a comparator may empty the array, or throw", () => {
  const items = [[3], [1], [2]];
  assertEqual(items.sort((a, b) => ((items.length = 0), a[0] - b[0])), [[1], [2], [3]]);
  const kept = [3, 1, 2];
  assertThrows(TypeError, () => kept.sort((a, b) => a.b.c));
  assertEqual(kept, [3, 1, 2]);
});
