// trace(--eager): memo +again .*done.*[1-9]\d* hits

// The same functions twice, but for a write that keeps the second pair from being memoized and needs no register.
const make = (write) =>
  new Function(`let unused; const helper = (n, a, b, c) => n + 1, outer = (n) => helper(n);
    const again = (depth, first) => {
      if (depth < -9) ${write};
      if (first) return again(40, false) + sink(depth);
      return depth === 0 ? outer(0) : again(depth - 1, false);
    };
    const sink = (depth) => {
      if (depth < -9) ${write};
      return depth === 0 ? again(40, false) : sink(depth - 1) + 0;
    };
    return again;`)();

function deepest(again) {
  let [fits, overflows] = [0, 1e6];
  while (overflows - fits > 1) {
    const depth = (fits + overflows) >> 1;
    try {
      again(depth, true);
      fits = depth;
    } catch (error) {
      assert(error instanceof RangeError);
      overflows = depth;
    }
  }
  return fits;
}

test("a remembered call overflows where a computed one does", () => {
  const limit = deepest(make("unused = depth"));
  assert(limit > 1000);
  const remembered = (depth) => {
    try {
      return make("return depth")(depth, true);
    } catch {
      return "overflow";
    }
  };
  assertEqual(deepest(make("return depth")), limit);
  assertEqual([remembered(limit - 5), remembered(limit + 5)], [2, "overflow"]);
});
