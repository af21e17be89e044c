test("rounding keeps the sign of zero and does not round twice", () => {
  assertEqual([-0.5, 0.49999999999999994, 2.5, -2.5, 2 ** 52 + 1].map(Math.round), [-0, 0, 3, -2, 2 ** 52 + 1]);
  assertEqual([Math.ceil(-0.5), Math.trunc(-0.5), Math.sign(-0), Math.abs(-(2 ** 31))], [-0, -0, -0, 2 ** 31]);
  assertEqual([1 + 2 ** -11, 1 + 2 ** -11 + 2 ** -40, 65519.99, 65520].map(Math.f16round), [1, 1 + 2 ** -10, 65504, Infinity]);
});

test("max and min of a spread", () => {
  const [low, high] = [-(2 ** 31), 2 ** 31 - 1];
  const lists = [[], [0], [low], [high, low], [-3, -1, -2], [1, , 3], Object.assign([1], { length: 2 }), [1, 0.5], [2, "7", 3],
    Array.from({ length: 500 }, (_, i) => (i * 37) % 101 - 50)];
  for (const extreme of [Math.max, Math.min]) {
    for (const list of lists) {
      const expected = (first) => Array.from(list).reduce((best, item) => extreme(best, item), first);
      assertEqual([extreme(...list), extreme.apply(null, list)], [expected(extreme()), expected(extreme())]);
      for (const first of [0, -0, low, high, 0.5, "9", NaN]) assertEqual(extreme(first, ...list), expected(+first));
    }
  }
});

test("max, min and hypot convert every argument", () => {
  let conversions = 0;
  const counted = { valueOf: () => ++conversions };
  assertEqual([Math.max(NaN, counted), Math.min(NaN, counted), Math.hypot(NaN, -Infinity, counted)], [NaN, NaN, Infinity]);
  assertEqual(conversions, 3);
  assertEqual([Math.max(-0, 0), Math.max(0, -0), Math.min(0, -0), Math.min(-0, 0), Math.max()], [0, 0, -0, -0, -Infinity]);
  assertEqual([Math.hypot(3, 4), Math.hypot(3 * 2 ** 1000, 4 * 2 ** 1000), Math.hypot(-0)], [5, 5 * 2 ** 1000, 0]);
});

test("exact results are exact", () => {
  for (let i = 1; i < 500; i++) assertEqual(Math.cbrt(-i * i * i), -i);
  for (let i = 0; i <= 22; i++) assertEqual(Math.log10(Number("1e" + i)), i);
  assertEqual([Math.pow(1, NaN), Math.pow(-1, Infinity), Math.pow(NaN, 0)], [NaN, NaN, 1]);
  assertEqual([Math.imul(2 ** 32 - 1, 5), Math.clz32(0), Math.clz32(2 ** 32 + 1)], [-5, 32, 31]);
});

test("sumPrecise rounds once", () => {
  const { MAX_VALUE, MIN_VALUE } = Number;
  assertEqual(Math.sumPrecise([1e20, 0.1, -1e20]), 0.1);
  assertEqual(Math.sumPrecise([MAX_VALUE, MAX_VALUE, -MIN_VALUE, -MAX_VALUE, -MAX_VALUE]), -MIN_VALUE);
  assertEqual([[2 ** 53, 1], [2 ** 53, 1, MIN_VALUE]].map(Math.sumPrecise), [2 ** 53, 2 ** 53 + 2]);
  assertEqual([[], [-0], [-1, 1], [Infinity, -Infinity], [MAX_VALUE, MAX_VALUE]].map(Math.sumPrecise), [-0, -0, 0, NaN, Infinity]);
  assertThrows(TypeError, () => Math.sumPrecise([1, "2"]), "is not a number");
});

test("random covers the unit interval", () => {
  const tenths = new Set();
  for (let i = 0; i < 1000; i++) tenths.add(Math.floor(Math.random() * 10));
  assertEqual([...tenths].sort(), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
});
