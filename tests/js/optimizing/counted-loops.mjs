// Loops whose bounds are checked once, on entry. tests/unit/optimizer/elements_test.cpp shows that they are.
import { checkTrials } from "./trials_fixture.mjs";

const MAX = 2 ** 31 - 1;
const MAKERS = [(length) => Array.from({ length }, (_, i) => i + 1), (length) => Int32Array.from({ length }, (_, i) => i + 1)];

// The loop has run within an array of 12, and then gets each of these for `from` and `to`.
function checkLoop(loop, habit, ...trials) {
  const source = `function subject(a, from, to) { let sum = 0; ${loop} return sum; }`;
  for (const make of MAKERS) {
    const given = (ends, length = 12) => () => [make(length), ...ends];
    checkTrials(source, given(habit), given(habit, 0), given(habit, 5), ...trials.map((ends) => given(ends)));
  }
}

const UP = [[0, 11], [0, 12], [0, 13], [-1, 3], [1, 12], [5, 5], [6, 5], [40, 30], [-9, -9], [MAX - 2, MAX], [~MAX, ~MAX + 2]];
const DOWN = UP.map(([from, to]) => [to, from]);

test("each way to count up", () => {
  for (const head of ["i < to; i++", "i <= to; i++", "to > i; i += 2", "i <= to; i += 4", "!(i >= to); i++", "i + 1 < to; i++",
    "i < to; i += 3"])
    checkLoop(`for (let i = from; ${head}) sum = sum * 3 + a[i];`, [1, 9], ...UP);
  checkLoop("let i = from; while (i++ < to) sum = sum * 3 + a[i];", [1, 9], ...UP);
});

test("each way to count down", () => {
  for (const head of ["i > to; i--", "i >= to; i--", "to < i; i -= 2", "i >= to; i -= 4"])
    checkLoop(`for (let i = from; ${head}) sum = sum * 3 + a[i];`, [9, 1], ...DOWN);
  checkLoop("while (--from >= to) sum = sum * 3 + a[from];", [9, 1], ...DOWN);
  checkLoop("while (from-- > to) sum = sum * 3 + a[from];", [9, 1], ...DOWN);
});

test("a counter that must meet its limit", () => {
  // Past the end, the sum becomes NaN and the call of undefined throws.
  const body = "sum = sum * 3 + a[i].valueOf();";
  checkLoop(`for (let i = from; i !== to; i++) ${body}`, [1, 9], ...UP);
  checkLoop(`for (let i = from; i != to; i--) ${body}`, [9, 1], ...DOWN);
});

test("indexes that move with the counter", () => {
  for (const index of ["i + 2", "i - 1", "11 - i", "2 * i", "2 * i + 1", "i * from", "to - i", "from + i * -1 + 6"])
    checkLoop(`for (let i = from; i < to; i++) sum = sum * 3 + a[${index}];`, [1, 5], [0, 6], [1, 7], [2, 7], [-2, 0], ...UP);
  checkLoop("for (let i = from; i < to; i++) a[i] = a[i - 1] + a[i + 2] + a[i + 1];", [1, 9], [1, 10], [1, 11], [0, 9], ...UP);
});

test("other variables that each iteration moves", () => {
  const trials = [[0, 12], [0, 13], [1, 12], [-1, 2], [11, 1], [12, 1], [12, 0], [3, -1], [2, 5], [0, 6], [0, 7], [MAX, 2]];
  for (const body of ["sum = sum * 3 + a[from++];", "a[from] = a[++from];", "sum = sum * 3 + a[from]; from += 2;",
    "sum = sum * 3 + a[11 - from++];", "sum = sum * 3 + a[from++] + a[to];", "if (to & 1) from++; sum = sum * 3 + a[from];"])
    checkLoop(`while (--to >= 0) { ${body} } sum += from;`, [1, 4], ...trials);
});

test("sums beside an index still overflow", () => {
  checkLoop("for (let i = from; i < to; i++) sum += a[i - from] + (i + 2);", [1, 9], ...UP);
  checkLoop("for (let i = from; i <= to; i++) sum += a[i - from] + i;", [1, 9], ...UP);
  checkLoop("for (let i = from; i >= to; i--) sum += a[i - to] + i;", [9, 1], ...DOWN);
});
