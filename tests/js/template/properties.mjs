import { WARM_UP_CALLS, checkAgreement, fresh, given } from "./agreement_fixture.mjs";

// Each class has a layout of its own, whose objects are packed once it has settled.
function packed(value) {
  const Holder = fresh("class { constructor(x) { this.x = x } }");
  for (let i = 0; i < 12; i++) new Holder(value);
  return () => new Holder(value);
}

const method = Math.abs;
const inherited = [{ x: method }, { x: 5 }, { get x() { return 6; }, set x(value) { this.y = value; } }];
const bases = [
  ...[1, 1.5, method, null, "text", true].map(packed),
  () => Object.assign({}, { a: 1, b: 2, c: 3, d: 4, x: 7 }),
  () => Object.assign({}, { a: 1, b: 2, c: 3, d: 4 }),
  () => ({}),
  () => Object.freeze({ x: 8 }),
  () => new Proxy({ x: 9 }, {}),
  ...inherited.map((prototype) => () => Object.create(prototype)),
  () => "text",
  () => undefined,
];
const each = (makers) => makers.map((make) => [make]);

test("reads", () => {
  const makers = bases.map((make) => () => [make(), "x"]);
  for (const body of ["o.x", "o[key]"]) {
    checkAgreement(`(o, key) => ${body}`, [...each(makers), makers.slice(2, 4), makers.slice(0, 5), makers]);
  }
  checkAgreement("(o, key) => o[key]", [[makers[0]]], [() => [bases[0](), "y"], () => [bases[0](), 0]]);
});

test("writes and additions", () => {
  const writes = (value) => bases.map((make) => () => [make(), value]);
  const habits = [1, 1.5, method, null, "text", true].map((value, i) => [writes(value)[i]]);
  const trials = [2, 2.5, null, "other", method].flatMap(writes);
  checkAgreement("(o, v) => { 'use strict'; o.x = v }", [...habits, ...each(writes(1).slice(6, 9)), writes(1)], trials);
});

test("lengths and the methods of strings", () => {
  const makers = [() => [[1, 2]], () => [new Array(2 ** 32 - 1)], () => [new Int8Array(3)], ...given(["abc"], [1])];
  checkAgreement("(o) => o.length", each(makers));
  checkAgreement("(o) => o.at", each(makers));
});

test("the length of a typed array follows its resizable buffer", () => {
  const buffer = new ArrayBuffer(4, { maxByteLength: 8 });
  const array = new Int8Array(buffer);
  const read = fresh("(o) => o.length");
  for (const size of [4, 8, 0]) {
    buffer.resize(size);
    for (let i = 0; i < WARM_UP_CALLS; i++) assertEqual(read(array), size);
  }
});

test("a prototype that changes under compiled code", () => {
  const prototype = { x: method };
  const object = Object.create(prototype);
  const read = fresh("(o) => o.x");
  for (const value of [method, Math.max, 3, undefined]) {
    prototype.x = value;
    for (let i = 0; i < WARM_UP_CALLS; i++) assertEqual(read(object), value);
  }
});

test("instanceof", () => {
  class Base {}
  class Derived extends Base {}
  const Odd = { [Symbol.hasInstance]: (value) => value === 1 };
  const values = [new Base(), new Derived(), {}, Object.create(null), new Proxy(new Derived(), {}), 1];
  const trials = [Base, Derived, Odd, 1].flatMap((type) => values.map((value) => () => [value, type]));
  checkAgreement("(value, type) => value instanceof type", [[trials[0]]], trials);

  function Changing() {}
  const old = new Changing();
  const isChanging = fresh("(value, type) => value instanceof type");
  for (let i = 0; i < WARM_UP_CALLS; i++) assert(isChanging(old, Changing));
  Changing.prototype = {};
  for (let i = 0; i < 2; i++) assert(!isChanging(old, Changing) && isChanging(new Changing(), Changing));
});

test("global variables", () => {
  const increment = fresh("() => ++counted");
  globalThis.counted = 0;
  for (let i = 1; i <= WARM_UP_CALLS; i++) assertEqual(increment(), i);
  Object.defineProperty(globalThis, "counted", { writable: false });
  increment();
  assertEqual(globalThis.counted, WARM_UP_CALLS);
  delete globalThis.counted;
  assertThrows(ReferenceError, increment);
});

// With --stress=gc the heap checks each of these stores.
test("young values in old cells", () => {
  const old = { boxed: 0, list: [null], pushed: [null] };
  let captured;
  const read = () => captured;
  for (let i = 0; i < 3000; i++) {
    old.boxed = old.list[0] = captured = globalThis.stored = [i];
    assertEqual(old.pushed.push([i]), i + 2);
    assertEqual(old.boxed[0] + old.list[0][0] + read()[0] + old.pushed[i + 1][0], 4 * i);
  }
});
