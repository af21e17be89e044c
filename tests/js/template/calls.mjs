import { WARM_UP_CALLS, checkAgreement, fresh, given, pairs } from "./agreement_fixture.mjs";

const closure = (n) => (a) => [n, a];
const callees = [
  closure(1),
  closure(2),
  function (a, b, c, d) {
    return [typeof this, a, b, c, d, arguments.length];
  },
  Math.abs,
  Math.max.bind(null, 5),
  new Proxy(closure(3), {}),
  class {},
  () => null.x,
  {},
  1,
];

test("calls", () => {
  const makers = callees.map((callee) => () => [callee]);
  const habits = [[makers[0]], makers.slice(0, 2), [makers[3]], makers];
  for (const body of ["f(-1)", "({ f }).f(1, 2, 3, 4, 5)", "f.call('this', -1)", "f.call()", "[7].map(f)[0]"]) {
    checkAgreement(`(f) => ${body}`, habits);
  }
  checkAgreement("(f) => { try { return f(-1) } catch (error) { return error.message } }", habits);
});

test("constructions", () => {
  class Base {
    constructor(a) {
      this.a = a;
    }
  }
  const types = [
    Base,
    class extends Base {},
    class extends Base { constructor() {} },
    class extends Base { constructor() { return 1; } },
    function (a, b, c) { this.c = c; return 1; },
    function () { return [1]; },
    Array,
    Base.bind(null, 2),
    closure(1),
    1,
  ].map((type) => () => [type]);
  checkAgreement("(Type) => ({ ...new Type(1) })", [[types[0]], [types[1]], types]);
});

test("builtins", () => {
  const numbers = [0, -0, 1, -1, -2147483648, 0.5, -0.5, 4.0000001, 2 ** 31, NaN, "2", undefined];
  for (const name of ["floor", "trunc", "abs", "sqrt"]) {
    checkAgreement(`(a) => Math.${name}(a)`, [given([1])], given(...numbers.map((number) => [number])));
  }
  for (const name of ["min", "max", "imul"]) {
    checkAgreement(`(a, b) => Math.${name}(a, b)`, [given([1, 2])], given(...pairs(numbers)));
  }
  const positions = given(...pairs(["ab", "\u4e00b", "x".repeat(20) + "y".repeat(20), 12], [0, 1, 30, -1, 0.5]));
  for (const name of ["charAt", "charCodeAt"]) checkAgreement(`(s, i) => s.${name}(i)`, [given(["a", 0])], positions);

  const lists = [() => [], () => [1], () => [1.5], () => ["a", ,], () => Object.freeze([1]), () => new Proxy([], {})];
  lists.push(() => ({ push: [].push, pop: [].pop }), () => ({ push: Math.abs, pop: Math.abs }), () => 1);
  const trials = lists.flatMap((make) => [1, "a"].map((item) => () => [make(), item]));
  for (const body of ["[o.push(v), o.push(v)]", "o.pop()", "Array.isArray(o)"]) {
    checkAgreement(`(o, v) => ${body}`, [[trials[2]]], trials);
  }
});

test("closures and their variables", () => {
  const source = `(a) => {
    const made = [];
    for (let i = 0; i < 2; i++) made.push(() => () => a + i++);
    const early = () => late;
    if (a === 0) early();
    let late = made[1]()();
    return [made[0]()(), made[1]()(), early()];
  }`;
  checkAgreement(source, [given([1])], given([1], ["a"], [0]));
});

test("endless recursion", () => {
  const recurse = (depth, missing) => recurse(depth + 1) + 1;
  assertThrows(RangeError, () => recurse(0));
});

test("a generator resumes in compiled code", () => {
  const count = fresh("function* (n) { for (let i = 0; i < n; i++) try { yield i } catch { yield -1 } }");
  const counter = count(4 * WARM_UP_CALLS);
  for (let i = 0; i < 4 * WARM_UP_CALLS; i++) assertEqual([counter.next().value, counter.throw().value], [i, -1]);
  assert(counter.next().done);
});
