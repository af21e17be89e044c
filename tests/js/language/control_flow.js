function logged(log, name, values) {
  const iterator = values[Symbol.iterator]();
  return { [Symbol.iterator]() { return this; }, next: () => iterator.next(), return: () => (log.push(name), {}) };
}

test("a jump runs each finalizer and closes each iterator on its way, innermost first", () => {
  const log = [];
  outer: for (const a of logged(log, "outer", [1, 2])) {
    try {
      for (const b of logged(log, "inner", [1, 2])) {
        using resource = { [Symbol.dispose]: () => log.push("dispose") };
        if (a === 1) continue outer;
        if (b === 1) break outer;
      }
    } finally {
      log.push("finally");
    }
  }
  assertEqual(log, ["dispose", "inner", "finally", "dispose", "inner", "finally", "outer"]);
});

test("a return that a finalizer abandons does not replace the pending one", () => {
  function nested() {
    try {
      return 1;
    } finally {
      abandon: try { return 2; } finally { break abandon; }
    }
  }
  assertEqual(nested(), 1);
});

test("an error from closing an iterator is not caught inside its loop", () => {
  const iterable = { [Symbol.iterator]: () => ({ next: () => ({}), return() { throw new RangeError(); } }) };
  assertThrows(RangeError, () => {
    for (const item of iterable) try { break; } catch { return; }
  });
});

test("a switch by table agrees with one by comparison", () => {
  const body = "case -1: r += 'a'; case 0: r += 'b'; break; default: r += 'c'; case 2: r += 'd'; break; case 5: case 0: r += 'e';";
  const byTable = Function("x", `let r = ''; switch (x) { ${body} } return r`);
  const byComparison = Function("x", `let r = ''; switch (x) { case 'never': ${body} } return r`);
  for (const x of [-2, -1, -0, 0, 1, 2, 2.5, 5, 6, 0.5 * 4, NaN, 2 ** 32, "2", 2n, true, null, undefined]) {
    assertEqual(byTable(x), byComparison(x), String(x));
  }
  assertEqual([-1, 0, 1, 5].map(byTable), ["ab", "b", "cd", "e"]);
});

test("each iteration has its own captured variables", () => {
  const closures = [];
  for (let i = 0, first = () => i; i < 2; i++) closures.push(first, () => i);
  assertEqual(closures.map((closure) => closure()), [0, 0, 0, 1]);
});

test("completion values", () => {
  const cases = { "1; var a": 1, "1; if (0) 2": undefined, "1; {}": 1, "do { 2; if (1) break } while (0)": undefined,
    "try { 1 } finally { 2 }": 1, "1; a: { 2; break a }": 2, "1; for (const x of [5]) x": 5 };
  for (const source in cases) assertEqual((0, eval)(source), cases[source], source);
});

test("strict code may not assign to a global that only the value declares", () => {
  "use strict";
  assertThrows(ReferenceError, () => (tooLate = globalThis.tooLate = 1), "tooLate is not defined");
  tooLate = 2;
  assertEqual(globalThis.tooLate, 2);
});
