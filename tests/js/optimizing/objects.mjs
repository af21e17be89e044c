// Objects that optimized code does without, and accesses that meet too many shapes to list.
// tests/unit/optimizer/ir_test.cpp shows that each path is taken.
import { checkBody, each } from "./trials_fixture.mjs";

test("an object that a loop changes", () => {
  const trials = each([[1, 0.5, 2]], [[1, "x", 2]], [[2 ** 31 - 1, 5]], [[]], [[1, 2], 1], [[{ valueOf() { throw new Error("stop"); } }]]);
  const habit = (i) => [[i, 2, 3], -1];
  checkBody(`const total = { sum: 0, last: null, text: "" }; for (let i = 0; i < a.length; i++) {
    total.sum += a[i]; total.last = i & 1 ? a : null; total.text = typeof a[i]; if (i === b) return total; } return [total.sum, total.last, total.text];`, habit, ...trials);
  checkBody("let sum = 0, count = 0; a.forEach((item) => { sum += item; count++; }); return [sum, count];", habit, ...trials);
  checkBody("const pair = [0, 1]; for (const x of a) for (const y of a) [pair[0], pair[1]] = [pair[1] + x, pair[0] * y]; return pair;", habit, ...trials);
  checkBody(`const inner = { x: 1 }, outer = { inner, self: null }; for (const x of a) { outer.inner.x += x; outer.inner = { x }; outer.self = outer; }
    return [inner.x, outer.inner.x, outer.self === outer];`, habit, ...trials);
});

test("a literal of constants is a new array each time", () => {
  const long = (item) => `[${Array.from({ length: 40 }, (_, i) => item(i))}]`;
  const literals = ["[3, 1, 4]", "[0.5, -0, 2]", "['a', null, 1]", long((i) => i), long((i) => i / 2), long((i) => (i % 7 ? `'${i}'` : ""))];
  for (const literal of literals) {
    const body = `const table = ${literal}; const before = table[a]; if (b === 1) table[a] = "new"; if (b === 2) table.pop(); if (b === 3) table[1]++;
      return [before + "", table[a], table[1], table[99], table.length, b === 4 && table];`;
    checkBody(body, (i) => [1 + (i & 1), 0], ...each([1, 1], [2, 2], [1, 3], [0, 4], [77, 0], ["length", 4]));
    checkBody(body, (i) => [1 + (i & 1), i % 5], ...each([1, 0], [0, 4]));
  }
});

test("arrays from one call of Array", () => {
  const trials = each([0, 1], [2, 0.5], [3, {}], [40, "x"], [-1, 0], ["3", 1]);
  for (const made of ["new Array(a)", "Array(a)", "new Array(3)", "new Array()"]) {
    const body = `const made = ${made}; const first = made[0]; made[0] = b; made[1] = 2; return [first, made, 2 in made];`;
    checkBody(body, (i) => [3, i], ...trials);
    checkBody(body, (i) => [3, i & 4 ? [i] : 0.5], ...trials);
  }
  checkBody("const Array = b; return String(new Array(a));", (i) => [i & 3, globalThis.Array], ...each([2, Int8Array], [2, Object]));
});

const shaped = (i) => ({ [`k${i % 12}`]: 0, x: i, y: "y" });
const table = () => { const made = shaped(0); for (let i = 0; i < 200; i++) made[`t${i}`] = i; return made; };
const UNUSUAL = [() => ({ get x() { return "got"; }, set x(value) { this.y = value; } }), () => Object.create({ x: 1 }), () => Object.create(null), table,
  () => Object.setPrototypeOf(table(), { get z() { return this.y; } }), () => new Proxy({}, { get: () => "trapped" }), () => function named() {},
  () => Object.create(function () {}), () => Object.freeze(shaped(1)), () => [5], () => new Int8Array(1), () => "text", () => 4, () => 4n, () => null];

test("reads that meet many shapes or keys", () => {
  checkBody("return [a.x, a.z, a.length, a.name, typeof a.toString];", (i) => [shaped(i)], ...UNUSUAL.map((make) => () => [make()]));
  const keys = ["x", "z", "t1" + 1, "0", 0, -1, "length", Symbol.toStringTag, { toString: () => "y" }];
  const trials = UNUSUAL.flatMap((make) => keys.map((key) => () => [make(), key]));
  checkBody("return a[b];", (i) => [shaped(i), "xyz"[i % 3]], ...trials);
});

test("writes that meet many shapes or keys", () => {
  const report = "return [a.x, a.y, a.z, Object.keys(a).length];";
  checkBody(`'use strict'; const old = a.y; a.x = 0.5; a.z = old; ${report}`, (i) => [shaped(i)], ...UNUSUAL.map((make) => () => [make()]));
  checkBody(`'use strict'; a[b] = 7; ${report}`, (i) => [shaped(i), "xyz"[i % 3]], ...UNUSUAL.flatMap((make) => ["x", "z", 0].map((key) => () => [make(), key])));
});

test("computed keys on each way of storing a field", () => {
  // Enough instances make a layout pack its fields, and `extra` lies out of line.
  const record = (i) => ({ whole: i, real: i + 0.5, text: i & 1 ? "t" : null, link: i & 2 ? [i] : null, any: i & 4 ? "a" : i });
  const loose = (i) => Object.assign(shaped(i), record(i), { extra: i });
  for (let i = 0; i < 200; i++) record(i);
  const keys = [...Object.keys(loose(0)), "absent", "toString", "0", "length"];
  const cross = (makers, names) => makers.flatMap((make) => names.map((key) => () => [make(), key]));
  // A key that is put together has not been interned.
  const trials = [...cross([() => record(0), () => record(7)], Object.keys(record(0))), ...cross([() => loose(1)], ["x", "extra", "absent", "toString", 0]),
    ...cross(UNUSUAL, ["x"]), () => [record(1), ["wh", "ole"].join("")]];
  const habit = (i) => [i & 1 ? record(i) : loose(i), keys[i % keys.length]];
  const body = `'use strict'; const has = Object.prototype.hasOwnProperty.call(a, b), old = a[b], x = a.x;
    a[b] = 2.5; return [has, typeof old === "function" || old, x, a.x, a[b]];`;
  checkBody(body, habit, ...trials);
});

test("a computed key may name a field that the code also knows by name", () => {
  const make = (i) => [Object.assign(shaped(0), { z: 1 }), "xyz"[i % 3]];
  const trials = [0, 1, 2].map((i) => () => make(i));
  checkBody("a.x = 1; const seen = a[b]; a.x = 2; return seen;", make, ...trials);
  checkBody("let sum = 0; for (let i = 0; i < 4; i++) { sum += a.x; a[b] = i + 10; } return sum;", make, ...trials);
  checkBody("let all = ''; for (let i = 0; i < 4; i++) { all += a[b]; a.x = i; } return all;", make, ...trials);
});

test("copying by computed keys adds fields in line and out of it", () => {
  const source = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`c${i}`, i & 1 ? { i } : i]));
  const guarded = () => Object.create({ set c2(value) { this.set = value; } }, { c1: { value: 0, writable: true } });
  checkBody("for (const key in a) if (a.hasOwnProperty(key)) b[key] = a[key]; return JSON.stringify(b);", (i) => [source(i % 20), {}],
    ...[3, 19, 150].map((count) => () => [source(count), {}]), () => [source(9), guarded()], () => [source(9), Object.preventExtensions({})],
    () => [Object.setPrototypeOf(source(2), source(5)), {}], () => [table(), table()]);
});

test("definitions that meet many shapes do not act as writes", () => {
  const odd = [() => Object.create({ set field(value) { throw new Error("set"); } }), () => Object.create(Object.freeze({ field: 0 })),
    () => Object.defineProperty({}, "field", { value: 0, writable: true, configurable: true }), () => ({ field: 0 }), () => Object.seal(shaped(1)), table];
  // A write comes first, so that the cache has an entry for it.
  const written = (make) => () => {
    for (let i = 0; i < 12; i++) try { Object.assign(make(), { field: 1 }); } catch {}
    return [make()];
  };
  const Stamp = class extends function (object) { return object; } { field = 2; };
  for (let i = 0; i < 60; i++) new Stamp(shaped(i));
  const stamp = (object) => Object.getOwnPropertyDescriptor(new Stamp(object), "field");
  const defined = { value: 2, writable: true, enumerable: true, configurable: true };
  for (const make of odd) {
    const [object] = written(make)();
    if (Object.isSealed(object)) assertThrows(TypeError, () => stamp(object));
    else assertEqual(stamp(object), defined);
  }
  const protoKey = JSON.parse('{"__proto__": 1}');
  for (let i = 0; i < 3; i++) {
    assertEqual(Object.keys({ first: 1, ...protoKey }), ["first", "__proto__"]);
    assertEqual(Object.getOwnPropertyDescriptor({ get field() { return 0; }, ...{ field: 2 } }, "field"), defined);
  }
  checkBody("return Object.entries({ first: 1, [a]: 2, ...b });", (i) => ["xyz"[i % 3], shaped(i)], ...each(["first", { first: 3 }], ["__proto__", protoKey], [0, [5]]));
});

test("taking apart the result of a match", () => {
  const match = () => [/(a)(b)?/.exec("ac")];
  const trials = [match, () => [[1]], () => ["text"], () => [null], () => [Object.assign(match()[0], { *[Symbol.iterator]() { yield 7; } })]];
  checkBody("const [, first, second, third] = a; return [first, second, third];", match, ...trials);
  checkBody("let all = ''; for (const part of a) all += part; return all;", match, ...trials);
});

test("an array that is filled out of order", () => {
  const body = `const made = b ?? new Array(a); for (let i = a - 1; i > 0; i -= 2) made[i] = i;
    return [made.length, 0 in made, made[a - 1], made[a - 2], Object.keys(made).length, made.set];`;
  const holes = () => Object.assign([], { 39: 0 });
  checkBody(body, () => [40], ...each([40], [3], [0], [70_000]), () => [40, Object.preventExtensions(holes())], () => [40, { 0: 0, 39: 0 }],
    () => [40, Object.setPrototypeOf(holes(), { set 1(value) { this.set = value; } })], () => [60, holes()]);
});

test("a probe of the table for each way of storing a field", () => {
  const values = [7, 0.5, "text", [1], null, undefined];
  const trials = (make) => [...values.map((value) => () => [make(1), value]), ...UNUSUAL.map((odd) => () => [odd(), 1])];
  values.forEach((value, kind) => {
    // The table is shared, so each case has a name of its own. Enough instances make a layout pack its fields.
    for (const [way, start] of [["old", `this.old${kind} = value;`], ["added", ""], ["far", `Object.assign(this, {p: 1, q: 1, r: 1, s: 1, t: 1, u: 1, v: 1, w: 1, z: 1, far${kind}: value});`]]) {
      const classes = Array.from({ length: 9 }, (_, i) => new Function("value", `${i & 1 ? "this.first = 1;" : ""} ${start}`));
      const make = (i) => new classes[i % 9](value);
      for (let i = 0; i < 200; i++) make(i)[way + kind] = value;
      const field = `a.${way}${kind}`;
      checkBody(`'use strict'; const old = ${field}; ${field} = b; const now = ${field}; ${field} = old; return [old, now, ${field}];`,
        (i) => [make(i), value], ...trials(make));
    }
  });
  const classes = Array.from({ length: 9 }, (_, i) => class { which() { return i; } });
  checkBody("return a.which();", (i) => [new classes[i % 9]()], ...trials(() => ({ which: () => "own" })));
});

test("a read that meets many shapes sees a prototype change", () => {
  const parent = {};
  const children = Array.from({ length: 12 }, (_, i) => Object.assign(Object.create(parent), { [`k${i}`]: i }));
  const read = (object) => object.late;
  for (let i = 0; i < 60; i++) assertEqual(read(children[i % 12]), undefined);
  parent.late = 1;
  assertEqual(read(children[0]), 1);
  Object.defineProperty(parent, "late", { get() { return this.k0; } });
  assertEqual(read(children[0]), 0);
});

test("JSON.stringify of objects that share a shape", () => {
  const make = (toJSON) => ({ 'say "hi"\n': 1, gone: undefined, inner: { toJSON }, last: 2.5, [Symbol.iterator]: 1 });
  for (let i = 0; i < 3; i++) {
    assertEqual(JSON.stringify(make(() => null)), '{"say \\"hi\\"\\n":1,"inner":null,"last":2.5}');
    assertEqual(JSON.stringify({ gone: undefined, a: [], b: "\u20ac" }, null, 1), '{\n "a": [],\n "b": "\u20ac"\n}');
    assertEqual(JSON.stringify({ a: 1, get b() { return i; }, "\u20ac": 2 }), `{"a":1,"b":${i},"\u20ac":2}`);
    const changing = make(() => { delete changing.last; changing.added = 1; return 0; });
    assertEqual(JSON.stringify(changing), '{"say \\"hi\\"\\n":1,"inner":0}');
  }
});

// Last, since it makes all of `instanceof` slower.
test("instanceof after a chain has changed", () => {
  class Other {}
  class Base {}
  class Derived extends Base {}
  const object = new Derived();
  const isOther = (value) => value instanceof Other;
  for (let i = 0; i < 60; i++) assertEqual(isOther(object), false);
  Object.setPrototypeOf(Base.prototype, Other.prototype);
  assertEqual([isOther(object), object instanceof Other], [true, true]);
});
