// Accessors that an object has itself. tests/unit/optimizer/ir_test.cpp shows that they are called directly.
import { fresh } from "../template/agreement_fixture.mjs";
import { checkBody as check } from "./trials_fixture.mjs";

test("an object's own accessors", () => {
  const own = (descriptor) => Object.defineProperty({ kept: 1 }, "x", descriptor);
  const both = { get() { return this.kept; }, set(value) { this.kept = value; } };
  const trials = [{ get: both.get }, { set: both.set }, { get() { throw new Error("get"); }, set() { throw new Error("set"); } },
    { get: Math.abs, set: Math.abs }, { value: 2 }].map((descriptor) => () => [own(descriptor), "text"]);
  for (const body of ["return a.x;", "'use strict'; a.x = b; return a.kept;", "a.x = b; return [a.kept, 'x' in a];"])
    check(body, (i) => [own(both), i], ...trials);
});

test("an accessor of a known object is replaced", () => {
  const source = `function subject() {
    const exports = {};
    Object.defineProperty(exports, "x", { get: () => 1, set(value) { exports.y = value; }, configurable: true });
    return { exports, use(value) { exports.x = value; return [exports.x, exports.y]; } };
  }`;
  for (const change of [{ get: () => "other" }, { get: undefined }, { set: undefined }, { value: 3 }]) {
    const after = (calls) => {
      const world = fresh(source)();
      for (let i = 0; i <= calls; i++) world.use(0);
      Object.defineProperty(world.exports, "x", change);
      return world.use(5);
    };
    for (const calls of [14, 40]) assertEqual(after(calls), after(0));
  }
});

test("a variable that is reached through the global object changes its kind", () => {
  const changes = [(name) => delete globalThis[name], (name) => Object.defineProperty(globalThis, name, { writable: false }),
    (name) => Object.defineProperty(globalThis, name, { get: () => "got", set() {} }), (name) => (0, eval)(`${name} = "set"`), () => {}];
  let count = 0;
  for (const change of changes) {
    const after = (calls) => {
      const name = `reached${count++}`;
      const use = fresh(`function subject(a) { const before = globalThis.${name}; globalThis.${name} = a; return [before, globalThis.${name}]; }`);
      for (let i = calls; i >= 0; i--) use(i);
      change(name);
      return use(5);
    };
    for (const calls of [14, 40]) assertEqual(after(calls), after(0));
  }
});
