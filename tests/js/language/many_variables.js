// A function may declare more variables than it can have registers.

const COUNT = 33000;
const each = (make, count = COUNT) => Array.from({ length: count }, (_, i) => make(i)).join("\n");
const LAST = `v${COUNT - 1}`;

test("of each kind", () => {
  for (const kind of ["var", "let", "const"]) {
    assertEqual(Function(`${each((i) => `${kind} v${i} = ${i};`)} return [v0, v5000, ${LAST}]`)(), [0, 5000, COUNT - 1]);
  }
  assertEqual(Function(`return ${LAST}.name; ${each((i) => `function v${i}() {}`)}`)(), LAST);
  assertEqual(Function(`${each((i) => `let v${i};`)} class Last {} { function inBlock() {} } return Last.name + inBlock.name`)(), "LastinBlock");
  assertEqual(Function("list", `const [${each((i) => `v${i},`)}] = list; return [v1, ${LAST}]`)([1, 2]), [2, undefined]);
});

test("in blocks, nested or not, and in an eval", () => {
  assertEqual(eval(`{ ${each((i) => `let v${i} = ${i};`)} ${LAST} }`), COUNT - 1);
  assertEqual(eval(`"use strict"; ${each((i) => `var v${i} = ${i};`)} ${LAST}`), COUNT - 1);
  const nested = each((level) => `{ let ${each((i) => `v${level}_${i} = ${level},`, 1000)} end;`, 33);
  assertEqual(Function(`${nested} return v0_0 + v16_999 + v32_999; ${"}".repeat(33)}`)(), 48);
});

test("they keep their meaning", () => {
  const filler = each((i) => `var v${i} = ${i};`, 5000);
  const run = (rest) => Function("p", `${filler} ${rest}`)(1);
  assertThrows(ReferenceError, () => run("late; let late;"), "late");
  assertThrows(TypeError, () => run("const fixed = 1; fixed = 2;"));
  assertEqual(run("var before = after, after = 1; return before;"), undefined);
  assertEqual(run("var sum = 0; for (var i = 0; i < 300; i++) { var once = i; sum += once; } return sum;"), 44850);
  assertEqual(run("var arguments; p = 2; return arguments[0];"), 2);
});

test("across a suspension", async () => {
  const body = each((i) => `let v${i} = ${i};`);
  assertEqual([...eval(`(function* () { ${body} yield v0; yield ++${LAST}; })`)()], [0, COUNT]);
  assertEqual(await eval(`(async (first = 1) => { ${body} await 0; return first + ${LAST}; })`)(), COUNT);
});
