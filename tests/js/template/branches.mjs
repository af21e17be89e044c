// flags: --test262 --module
import { checkAgreement, given, pairs } from "./agreement_fixture.mjs";

const long = "a string that is long enough to be a rope";
const rope = long.slice(0, 20) + long.slice(20);
const object = {};
const values = [0, -0, 1, 1.5, NaN, "", "1", long, rope, undefined, null, true, 1n, object, Symbol.iterator];
const singles = given(...[...values, false, 0n, Math.abs, rope.toUpperCase()].map((value) => [value]));
const habits = [
  given([1, 2]),
  given([1.5, 2]),
  given(["a", "b"]),
  given([object, object]),
  given([object, null], ["a", true]),
];

for (const operator of ["===", "==", "<", "<=", ">", ">="]) {
  test(operator, () => {
    checkAgreement(`(a, b) => a ${operator} b`, habits, given(...pairs(values)));
    for (const constant of ["1", "1.5", "null", "true", `"${long}"`]) {
      checkAgreement(`(a) => [a ${operator} ${constant}, !(${constant} ${operator} a)]`, habits, singles);
    }
  });
}

const TYPES = ["undefined", "object", "boolean", "number", "string", "symbol", "bigint", "function"];
const TESTS = ["a ? 1 : 2", "!a", "a ?? 1", "a == null", "a === undefined", "(a | 0) && 1"];
TESTS.push(...TYPES.map((type) => `typeof a === "${type}"`));

test("truthiness and types", () => {
  for (const body of TESTS) checkAgreement(`(a) => ${body}`, [singles]);
});

test("an object that acts as undefined", () => {
  for (const body of TESTS.slice(0, 2).concat(TESTS.slice(3))) {
    checkAgreement(`(a) => ${body}`, [given([object])], given([$262.IsHTMLDDA], [object]));
  }
});

test("a switch by table", () => {
  const cases = [-1, 0, 1, 2, 3, 5, 6].map((key) => `case ${key}: return "${key}";`).join("");
  checkAgreement(`(a) => { switch (a) { ${cases} } }`, [given([1])], [...singles, ...given([-1], [4], [7], [-2])]);
});
