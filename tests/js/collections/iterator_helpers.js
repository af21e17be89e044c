const count = (length) => Array(length).keys();

test("helpers chain lazily", () => {
  const seen = [];
  const chain = count(100)
    .map((item) => (seen.push(item), item * 2))
    .filter((item) => item % 3 === 0)
    .drop(1)
    .flatMap((item) => [item, -item])
    .take(3);
  assertEqual(seen, []);
  assertEqual([...chain], [6, -6, 12]);
  assertEqual(seen, [0, 1, 2, 3, 4, 5, 6]);
});

test("a window that a script changes does not affect the next", () => {
  const windows = count(4).windows(3);
  windows.next().value.fill("changed");
  assertEqual(windows.toArray(), [[1, 2, 3]]);
});

test("a source that has ended is not closed", () => {
  const source = Object.assign(count(3), { return: () => assert(false, "closed") });
  const chunks = source.chunks(5);
  assertEqual(chunks.next().value, [0, 1, 2]);
  assert(chunks.return().done);
});

test("zip pads, and in strict mode refuses uneven lengths", () => {
  assertEqual([...Iterator.zip([[1, 2], [3]], { mode: "longest", padding: [0, 9] })], [[1, 3], [2, 9]]);
  assertThrows(TypeError, () => [...Iterator.zip([[1], [2, 3]], { mode: "strict" })], "different lengths");
});
