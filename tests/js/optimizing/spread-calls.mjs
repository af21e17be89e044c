// Calls and constructions that pass on a rest parameter or `arguments`.
// tests/unit/optimizer/ir_test.cpp shows that they are inlined.
import { fresh, outcome } from "../template/agreement_fixture.mjs";

// `make` is optimized on small integers, and then meets each of the other values.
function check(classes) {
  const after = (calls, value) => {
    const make = fresh(`function subject() { ${classes}; return (a) => Object.entries(new Made(a, 2)); }`)();
    for (let i = 0; i < calls; i++) make(i % 4);
    return outcome(make, [value]);
  };
  for (const value of [1, 0.5, "text", null, 9, 10, 11]) {
    for (const calls of [14, 40]) assertEqual(after(calls, value), after(0, value), `${classes} with ${value}`);
  }
}

const BASE = `class Base { constructor(a, b) {
  this.sum = a + b; this.kind = new.target.name;
  if (a === 9) return { other: true }; if (a === 10) throw new RangeError("ten"); if (a === 11) return 1; } }`;

test("a base constructor", () => {
  check(`${BASE} class Made extends Base { constructor(...all) { super(...all); this.more = 1; } }`);
  check(`${BASE} class Made extends Base { more = 1; constructor() { super(...arguments); } }`);
  check(`${BASE} function Made(...all) { try { return new Base(...all); } catch (error) { this.caught = error.message; } }`);
  check("function Base(a) { this.a = a * 2; return a > 1 ? a : [a]; } function Made(...all) { return new Base(...all); }");
});

test("a derived constructor that does not end well", () => {
  check(`${BASE} class Middle extends Base { constructor(a) { if (a !== 9) super(1, a); if (a === 10 || a === null) return a; } }
    class Made extends Middle { constructor(...all) { super(...all); } }`);
});

test("`arguments` that has been changed", () => {
  for (const change of ["arguments.length = 1", "arguments[1] = 7", "delete arguments[0]", "arguments[2] = 1",
    "arguments[Symbol.iterator] = function* () { yield 5; }", "if (a === 9) arguments[Symbol.iterator] = null"])
    check(`function Made(a) { "use strict"; ${change}; this.all = Array.of(...arguments); this.sum = ((x, y) => x + y)(...arguments); }`);
});
