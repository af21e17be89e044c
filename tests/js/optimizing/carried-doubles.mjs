// A double that a loop loads and stores stays in a register, unless something else may write it.
// trace(--eager): compile +subject .*optimizing quick
// trace(--eager): compile +subject .*optimizing llvm
import { checkBody } from "./trials_fixture.mjs";

const point = () => ({ x: 0.25, y: 1.5 });
const apart = () => [point(), point()];
const same = () => Array(2).fill(point());
const odd = [() => [{ x: "a", y: 1 }, point()], () => [{ x: NaN, y: -0 }, point()], () => [Object.freeze(point()), point()]];
const check = (step, count = "5") =>
  checkBody(`let sum = 0; for (let i = 0; i < ${count}; i++) { ${step} } return [sum, a.x, a.y, b.x].join();`, apart, same, ...odd);

test("one field, and two that feed each other", () => {
  check("a.x += 0.5");
  check("const old = a.x; a.x = a.y * 1.5; a.y = old; sum += old");
  check("a.x += 0.5", "a.y - 1.5");
});

test("another store that may be to the same place", () => {
  check("a.x += 0.5; b.x *= 1.5");
  check("sum += a.x; b.x = sum");
  check("a.x = sum + 0.5; b.y = 1.5; sum += b.x");
});

test("a store that is skipped, or left early", () => {
  check("sum += a.x; if (i & 1) a.x = sum");
  check("sum += a.x; if (i === 3) break; a.x = sum");
  check("a.x += 0.5; if (i === 2) a.x = 7.5");
});

test("an exit between the load and the store", () => {
  checkBody("for (let i = 0; i < 5; i++) a.x = a.x + b[i]; return a.x;", () => [point(), [1, 2, 3, 4, 5]],
    () => [point(), [1, 2, 3]], () => [point(), [1, 2, "3", 4, 5]]);
});

test("views of the same bytes", () => {
  const views = (buffer) => [new Float64Array(buffer), new Uint8Array(buffer)];
  checkBody("for (let i = 0; i < 5; i++) { a[0] += 0.5; b[6] ^= 1; } return a[0];",
    () => [new Float64Array(1), new Uint8Array(8)], () => views(new ArrayBuffer(8)));
});
