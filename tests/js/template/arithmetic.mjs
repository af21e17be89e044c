// trace(--max-tier=template): compile .*template
import { checkAgreement, given, pairs } from "./agreement_fixture.mjs";

const numbers = [0, -0, 1, -1, 33, 2147483647, -2147483648, 1.5, 4294967295, 1e21, NaN];
const others = ["3", undefined, null, true, 2n];
const binaryTrials = given(...pairs(numbers), ...pairs(others, [1, 0.5, 2n]), ...pairs([1, 0.5], others));
const unaryTrials = given(...[...numbers, ...others].map((value) => [value]));
const habits = [given([6, 3]), given([1.5, 2], [6, 3]), given([2147483647, -2147483647], [-1, 0], [7, 2147483647])];

for (const operator of ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"]) {
  test(operator, () => {
    checkAgreement(`(a, b) => a ${operator} b`, habits, binaryTrials);
    for (const constant of ["0", "4", "-3", "0.5", "0xffffffff"]) {
      checkAgreement(`(a) => [a ${operator} ${constant}, ${constant} ${operator} a]`, habits, unaryTrials);
    }
  });
}

test("operands that are known to be integers, or are the last result", () => {
  for (const body of ["(a | 0) * b", "a - (b | 0)", "(a | 0) / (b | 0)", "(a >>> 1) + (a << b)", "a * (a + b)"]) {
    checkAgreement(`(a, b) => ${body}`, habits, binaryTrials);
  }
});

test("unary operators", () => {
  for (const body of ["-a", "+a", "~a", "++a", "--a", "[a++, a]", "`${a}`", "({ [a]: 1 })"]) {
    checkAgreement(`(a) => ${body}`, [...habits, given(["x"])], unaryTrials);
  }
});

test("what is known on one path is not assumed on another", () => {
  checkAgreement("(a, b) => { if (b) a |= 0; return a + 1 }", habits, binaryTrials);
  checkAgreement("(a) => { let x = 1; for (let i = 0; i < 3; i++) x = x + a; return x }", habits, unaryTrials);
  checkAgreement("(a) => { let x = a | 0; try { x = a; x.y.z } catch {} return x + 1 }", habits, unaryTrials);
});
