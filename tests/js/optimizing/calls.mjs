// Calls that are not inlined, and spread arguments. tests/unit/optimizer/ir_test.cpp shows which way each takes.
import { checkBody, each } from "./trials_fixture.mjs";

// Too long to inline.
const FILLER = "k = k * 3 + 1 | 0;".repeat(70);
const NAMES = ["p", "q", "r", "s", "t", "u", "v", "w"];

test("any number of parameters", () => {
  for (const count of [4, 6, 7, 8]) {
    const parameters = NAMES.slice(0, count).join();
    const callee = `function (${parameters}) { let k = p | 0; ${FILLER} return [k, ${parameters}, new.target?.length]; }`;
    const given = (length) => Array.from({ length }, (_, i) => `a + ${i}`).join();
    const calls = [count - 1, count, count + 1].map((length) => `callee(${given(length)}), new callee(${given(length)})`);
    checkBody(`const callee = ${callee}; return [${calls}, callee.apply(null, b)];`, (i) => [i, [i]], ...each([0.5, NAMES], ["s", []]));
  }
});

test("constructors that are called directly", () => {
  const classes = `class Base { constructor(x, y) { let k = x | 0; ${FILLER} this.k = k; this.kind = new.target.name; if (y) return y; } }
    class Derived extends Base { constructor(x, y) { let k = x | 0; ${FILLER} if (x !== "skip") super(k, y); if (x === "number") return 1; } }
    subject.classes = [Base, Derived];`;
  const body = `if (!subject.classes) { ${classes} } const [First, Second] = subject.classes;
    return a === "call" ? First(1, 2) : [{ ...new First(a, b) }, { ...new Second(a, b) }];`;
  checkBody(body, (i) => [i, 0], ...each([1, { other: 1 }], [1, 7], ["skip", 0], ["number", 0], ["call", 0]));
});

test("a trace tells a direct construction from a direct call", () => {
  const Maker = new Function("x", `let k = x; ${FILLER} if (x < 0) throw new Error("stop"); return k;`);
  const make = (x) => new Maker(x);
  const call = (x) => [Maker(x)];
  for (let i = 0; i < 40; i++) [make, call].forEach((run) => run(i));
  const firstLine = (run) => { try { run(-1); } catch (error) { return error.stack.split("\n")[1]; } };
  assertEqual([make, call].map((run) => firstLine(run).includes("new ")), [true, false]);
});

test("a double that is passed as it is", () => {
  const callee = `function (x, y) { let k = y; ${FILLER} return [x * 0.5, 1 / x, x < 1.5, k]; }`;
  const odd = new Float64Array(new Uint32Array([7, 0xfff90000]).buffer);
  checkBody(`const callee = ${callee}; return callee(a[0] * b, 1);`, (i) => [new Float64Array([i + 0.25]), 1.5],
    ...each([new Float64Array([2]), 1.5], [new Float64Array([-0]), 1], [odd, 1]));
});

test("a call that throws where its result was to be an integer", () => {
  const callee = `function (x) { let k = 0; ${FILLER} if (x === "throw") throw new RangeError("thrown"); return x; }`;
  checkBody(`const callee = ${callee}; return callee(a) + 1;`, (i) => [i], ...each(["throw"], [0.5], [undefined]));
});

test("spreading after other arguments", () => {
  const trials = each([[]], [[, 1.5]], [new Array(3)], [Array(70).fill(1)], ["ab"], [new Set([4])], [null], [5]);
  checkBody("return ((...all) => all)(0, b, ...a);", (i) => [[i, 2]], ...trials);
  checkBody("const pass = (first, ...rest) => Math.max(first, 3, ...rest); return [pass(a, 1, 2), pass(a)];", (i) => [i], ...each([0.5], ["9"]));
  checkBody("return b.run(a, ...[a, 2]);", (i) => [i, { run(...all) { return [typeof this, all]; } }], ...each([1, {}], [1, { run: Math.min }]));
  const order = [];
  const note = (value) => (order.push(value), value);
  assertEqual(Array.of(note(1), ...{ [Symbol.iterator]: () => note([2]).values() }), [1, 2]);
  assertEqual(order, [1, [2]]);
});

test("a result that decides the next branch", () => {
  const helpers = "const find = (x) => { if (x > 9) return null; if (x < 0) return; return x & 1 ? { x } : x; }; const both = (x, y) => x > 1 && y < 3 || x === y;";
  const trials = each([10, 0], [-1, -1], [0, 5], [2, 2], ["3", "1"], [NaN, NaN]);
  checkBody(`${helpers} return [find(a) ? 1 : 2, find(a)?.x, find(a) ?? "none", both(a, b) ? "yes" : "no", !both(b, a)];`, (i) => [(i % 13) - 1, i & 3], ...trials);
});

test("int32s that are passed with no tag, and other values in their place", () => {
  const callee = `subject.callee ??= function (x, o, y) { let k = x | 0; ${FILLER} return [k, x + 1, o, y < 2, new.target?.length]; };`;
  const trials = each([-1, -(2 ** 31)], [0.5, 1], [1, "2"], [undefined, null], [2 ** 31, -0]);
  for (const calls of ["subject.callee(a, b, b)", "subject.callee(a | 0, b, -1), subject.callee(a, b)", "new subject.callee(a | 0, 1, b | 0)",
    "Array.from([a, b], (x) => subject.callee(x, x, 1)), subject.callee(a | 0, a, 2), [a, b, a, b].map(subject.callee)"])
    checkBody(`${callee} return [${calls}];`, (i) => [i, 3], ...trials);
});

test("a recursion on int32s runs out of stack", () => {
  let calls = 0;
  const down = (depth, step) => (calls++, depth === 0 ? step : down(depth - step, step) + 1);
  for (let i = 0; i < 200; i++) down(20, 1);
  assertThrows(RangeError, () => down(-1, 1));
  assertEqual([down(20, 1), down(2, 0.5)], [21, 4.5]);
});
