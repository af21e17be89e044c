// Builtin iterators whose `next` is called by hand. tests/unit/optimizer/ir_test.cpp shows that each is stepped in line.
import { checkBody as check } from "./trials_fixture.mjs";

const BODY = `const all = a(), seen = [];
  for (let i = 0; i < 5; i++) { const step = all.next(); seen.push(i === b ? step : [step.value, step.done]); }
  return seen;`;
const of = (...makers) => makers.map((make) => () => [make, 1]);
const borrowing = (from, to) => () => Object.setPrototypeOf(to(), Object.getPrototypeOf(from()));

test("over arrays", () => {
  const plain = () => [1, 2, 3].values();
  check(BODY, (i) => [plain, i % 5], ...of(() => [].values(), () => [0.5, -0].values(), () => ["a", undefined].values(), () => [, 1].values(),
    () => [1].keys(), () => [1].entries(), () => Object.freeze([1]).values(), () => Int8Array.of(1).values(),
    () => [].values.call({ length: 1, 0: "x" }), () => new Array(2).values(), borrowing(plain, () => ({})), borrowing(plain, () => new Set([1]).values())));
});

test("over Maps and Sets", () => {
  const map = () => new Map([[1, "one"], [0.5, undefined], ["x", {}]]);
  const started = (collection, change) => () => { const all = collection(), steps = all.keys(); steps.next(); change(all); return steps; };
  for (const collection of [map, () => new Set(map().keys())]) {
    const usual = () => collection().values();
    check(BODY, (i) => [usual, i % 5], ...of(() => collection().keys(), () => collection().entries(), started(collection, (all) => all.clear()),
      started(collection, (all) => all.delete(0.5)), borrowing(usual, () => [1].values())));
  }
});
