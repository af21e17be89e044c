// trace(--eager): inline +subject .*inlined `outer`
// trace(--eager): exit +inner .*expected an integer.*, and met a string
// trace(--eager): invalidate +subject .*`size` was overwritten
// trace(--eager): osr +subject .*template -> optimizing
import { checkBody, checkTrials, each } from "./trials_fixture.mjs";

const integers = (i) => [i, 2];
const surprises = each([1, "s"], [1, 0.5], [2147483647, 9]);
const check = (body, setup = "") =>
  checkTrials(`(() => { ${setup}; return function subject(a, b) { ${body} }; })()`, integers, ...surprises);

test("an exit rebuilds inlined calls", () => {
  check("const o = {n: 0}; return [a + 1, outer(o, a, b), o.n];",
    "function inner(o, x, y) { o.n++; return x + y; } const outer = (o, x, y) => o.n++ + inner(o, x, y) + x");
  check("const made = new B(a, b); return [made.x, made.y, made instanceof B];",
    "class A { constructor(x, y) { this.x = x + y; } } class B extends A { y = this.x; }");
  check("o.v = a; return o.v + b;", "const o = { get v() { return this.w * 2; }, set v(x) { this.w = x + x; } }");
  check("return [1, 2, 3].map((item) => item === 2 ? a + b : item);");
});

test("a function that only computes calls a closure that an inlined call has made", () => {
  check("return make(a)(b);", "const make = (x) => (y) => [x + y]");
  check("return make(a).run(b);", "const make = (x) => ({ x, run(y) { return [this.x + y]; } })");
});

test("too few and too many arguments", () => {
  check("return [few(a), few(a, b, a, b), rest(a, b, a + b), all(a, b)];", `
    const few = (x, y, z = 5) => [x + 1, y, z], rest = (x, ...more) => [x, more];
    function all(x) { arguments[0] += arguments[1]; return [x, arguments.length]; }`);
});

test("a direct call, to each tier and when the callee exits", () => {
  // The padding keeps it from being inlined.
  const padding = "if (z === 'never') z += [x, y, z].join(x).length * y;".repeat(12);
  check("return [large(a, b, a), large(a, b, b, 4), large(a, b), new large(a, b, 1).sum, [b].map(large)];", `
    function large(x, y, z) { ${padding} if (new.target) this.sum = x + y; return [x + y, z, typeof this]; }`);
  check("return depth(b === 9 ? 1e6 : 3, a, b);", `let calls = 0; function depth(x, y, z) { calls++; ${padding} return x ? depth(x - 1, z, y) : y + z; }`);
});

test("a site of many shapes, inlined where the shape is known", () => {
  check("change.apply(null, Array.of(b)); return [read(new Leaf), read({size: a}), !b];", `
    const read = (o) => o.size; class Base {} class Leaf extends Base {} Base.prototype.size = 1;
    const change = (b) => { if (b === 9) Leaf.prototype.size = 7; };
    for (let i = 0; i < 9; i++) read({['k' + i]: i, size: i})`);
});

test("objects that were never made keep their identity", () => {
  check("const p = {a, self: null}, both = [p, p]; p.self = p; p.a += b; return [both[0] === both[1], p.self === p, both[1].a];");
  check("let n = a; const add = (x) => (n += x); add(1); add(b); return [n, add(1)];");
});

test("two names for one thing", () => {
  const source = "function subject(p, q, s, t) { const before = p.x + s[0]; q.x = 7; t[0] = 8; t.push(1, 2, 3); return [before, p.x, s[0], s.length]; }";
  checkTrials(source, () => [{ x: 1 }, { x: 2 }, [1], [2]], () => {
    const [o, a] = [{ x: 1 }, [1]];
    return [o, o, a, a];
  });
  checkTrials("function subject(p, a) { p.x = 1; p.y = 2; p.x = 3; const sum = a + 1; p.x = 4; p.y = 5; return sum; }",
    () => [{ x: 0, y: 0 }, 1], () => [{ x: 0, y: 0 }, Symbol.iterator]);
});

test("a bounds check that has left its loop", () => {
  const source = "function subject(t, from, to) { let sum = 0; for (let i = from; i < to; i++) sum += t[i] = t[i + 1]; return sum; }";
  const view = () => new Int32Array([1, 2, 3, 4]);
  const detached = () => {
    const made = view();
    made.buffer.transfer();
    return made;
  };
  checkTrials(source, () => [view(), 0, 3], () => [view(), 0, 4], () => [view(), -1, 2], () => [null, 9, 9], () => [detached(), 0, 1]);
  checkTrials("function subject(a, cut) { let sum = 0; for (let i = 0; i < 4; i++) { sum += a[i]; if (i === cut) a.pop(); } return sum; }",
    () => [[1, 2, 3, 4], 3], () => [[1, 2, 3, 4], 1]);
});

test("try, catch and finally", () => {
  check(`let log = 0;
    for (let i = 0; i < 4; i++) {
      try { if (i === 1) continue; if (i === 3) break; log += fail(a + i) + b; } catch (e) { log += e; } finally { log += 100; }
    }
    try { return [log]; } finally { log = 0; }`, "const fail = (x) => { if (x & 1) throw 7; return x; }");
});

test("a change after warm-up is seen, even in the middle of a call", () => {
  check("change.apply(null, Array.of(b)); return o.size() + o.extra + limit;", `
    class A { size() { return 1; } } const o = new A; var limit = 1;
    const change = (b) => { if (b !== 9) return; A.prototype.size = () => 5; Object.setPrototypeOf(A.prototype, {extra: 2}); limit = 'x'; }`);
});

test("values that go round a loop", () => {
  check("for (let i = 0; i < 3; i++) for (let j = 0; j < 90; j++) { [a, b] = [b, a]; if (i === 2 && j === 80) a += 0.5; } return [a, b];");
  check("const made = []; for (let i = 0; i < 3; i++) made.push(() => i + b); return made.map((get) => get());");
});

test("for-in, generators and private members", () => {
  check("const o = {p: a, q: 2, r: 3}; let seen = ''; for (const key in o) { seen += key + o[key]; if (b !== 2) delete o.q; } return seen;");
  check("return [...steps(a, b)];", "function* steps(x, y) { for (let i = 0; i < 3; i++) yield x += y; }");
  check("return new C().add(a).add(b).value;", "class C { #n = 0; #bump(x) { this.#n += x; } add(x) { this.#bump(x); return this; } get value() { return this.#n; } }");
});

test("a stack trace is the same with inlined calls", () => {
  check("return outer(b).split('\\n').slice(0, 4);", "const inner = () => new Error('here').stack, outer = (x) => inner(x + 1)");
});

test("each iteration has its own copy of a captured variable", () => {
  checkBody("const all = []; for (let i = 0, sum = b; i < a; i++) { all.push(() => [i, sum]); sum += i; } return all.map((get) => get());",
    (i) => [3, i], () => [0, 1], () => [4, 2 ** 31 - 2], () => [3, "text"]);
});
