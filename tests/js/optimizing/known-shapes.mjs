// Helpers that many classes share, inlined where the object's shape is known.
// tests/unit/optimizer/ir_test.cpp shows that the path is taken.
import { fresh, outcome } from "../template/agreement_fixture.mjs";

const SOURCE = `function subject() {
  function put(o, key, value) { const had = key in o; o[key] = value; return [had, o[key]]; }
  function Base(n) { this.first = n; this.notes = [this instanceof Base, this instanceof Map, put(this, "second", n), put(this, "0", n)]; }
  class Middle extends Base { field = 1; }
  const kinds = Array.from({ length: 12 }, () => class extends Middle {}), Kind = kinds[0];
  for (let i = 0; i < 240; i++) new kinds[i % 12](i);
  const make = (n) => { const made = new Kind(n); return [put(made, "first", n), Object.entries(made)]; };
  return { make, Base, Middle, Kind };
}`;

const CHANGES = {
  "a setter appears": ({ Base }) => Object.defineProperty(Base.prototype, "second", { set(n) { this.other = n; } }),
  "a setter for a field appears": ({ Base }) => Object.defineProperty(Base.prototype, "field", { set() { throw new Error("set"); } }),
  "a read-only property appears": ({ Middle }) => Object.defineProperty(Middle.prototype, "first", { value: -1 }),
  "a plain property appears": ({ Kind }) => (Kind.prototype.second = 0),
  "an element appears": ({ Kind }) => (Kind.prototype[0] = 0),
  "the chain is cut": ({ Middle }) => Object.setPrototypeOf(Middle.prototype, null),
  "the chain goes on": ({ Base }) => Object.setPrototypeOf(Base.prototype, Map.prototype),
  "a proxy joins the chain": ({ Base }) => Object.setPrototypeOf(Base.prototype, new Proxy({}, { has: () => true, getPrototypeOf: () => Map.prototype })),
  "the prototype is replaced": ({ Base }) => (Base.prototype = {}),
  "nothing changes": () => {},
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(name, () => {
    const after = (calls) => {
      const world = fresh(SOURCE)();
      for (let i = 0; i < calls; i++) world.make(i);
      change(world);
      return [1, 0.5, "text"].map((value) => outcome(world.make, [value]));
    };
    for (const calls of [14, 40]) assertEqual(after(calls), after(0));
  });
}

test("instanceof in a helper that many classes share", () => {
  const always = (Kind) => Object.defineProperty(Kind, Symbol.hasInstance, { value: () => true });
  const changes = [() => {}, ({ Plain }) => (Plain.prototype = {}), ({ Plain }) => (Plain.prototype = 1), ({ Plain }) => always(Plain),
    ({ Base }) => always(Base), ({ Derived }) => always(Derived), ({ Plain }) => Object.setPrototypeOf(Plain, { [Symbol.hasInstance]: () => true }),
    ({ Derived }) => Object.setPrototypeOf(Derived, new Proxy({}, { get: () => () => true }))];
  for (const change of changes) {
    const after = (calls) => {
      const world = fresh(`function subject() {
        function Plain() {} class Base {} class Derived extends Base {}
        const is = (value, Kind) => value instanceof Kind, made = [new Plain(), new Base(), new Derived(), [], 1];
        return { Plain, Base, Derived, ask: (i) => [is(made[i], Plain), is(made[i], Base), is(made[i], Derived), is(made[i], Array)] };
      }`)();
      for (let i = 0; i < calls; i++) world.ask(i % 5);
      change(world);
      return [0, 1, 2, 3, 4].map((i) => outcome(world.ask, [i]));
    };
    for (const calls of [14, 40]) assertEqual(after(calls), after(0));
  }
});
