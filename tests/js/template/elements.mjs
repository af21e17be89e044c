// flags: --test262 --module
import { WARM_UP_CALLS, checkAgreement, fresh, given } from "./agreement_fixture.mjs";

const typed = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];
typed.push(Float32Array, Float64Array);
const bases = [
  () => [1, 2],
  () => [1.5, 2],
  () => ["a", , "c"],
  () => new Array(3),
  () => Object.freeze([1, 2]),
  () => ({ 0: "a", 1: "b" }),
  ...typed.map((Type) => () => Type.of(-1, NaN)),
];
const keys = [0, 1, 2, 4, -1, 0.5];

test("reads", () => {
  const text = "a text that is long enough to be sliced";
  const strings = ["ab", "\u4e00b", text.slice(3), ("\u4e00" + text).slice(1), text + text].map((value) => () => value);
  const all = [...bases, ...strings];
  const habits = all.map((make) => [() => [make(), 0]]);
  const trials = all.flatMap((make) => keys.map((key) => () => [make(), key]));
  checkAgreement("(o, i) => o[i]", [...habits, habits.slice(0, 5).flat()], trials);
});

test("writes and appends", () => {
  const habits = bases.map((make) => [() => [make(), 0, 1], () => [make(), 2, 1]]);
  habits.push(...bases.slice(6).map((make) => [() => [make(), 0, 1.5]]));
  habits.forEach((habit) => {
    const make = () => habit[0]()[0];
    const trials = keys.flatMap((key) => [300, -1.5, 2 ** 63, "7"].map((value) => () => [make(), key, value]));
    trials.push(...bases.map((other) => () => [other(), 1, 1]));
    checkAgreement("(o, i, v) => { o[i] = v }", [habit], trials);
  });
});

test("a detached buffer", () => {
  const [detached, attached] = [Int32Array.of(1), Int32Array.of(1)];
  const use = fresh("(o) => { o[0] = 2; return [o[0], o.length] }");
  for (let i = 0; i < WARM_UP_CALLS; i++) use(detached);
  $262.detachArrayBuffer(detached.buffer);
  assertEqual([use(detached), use(attached)], [[undefined, 0], [2, 1]]);
});

test("for-of and for-in", () => {
  const makers = [...bases.slice(0, 7), () => new Set([1, 2]), () => null].map((make) => () => [make()]);
  const habits = makers.map((make) => [make]);
  checkAgreement("(o) => { const all = []; for (const item of o) all.push(item); return all }", habits);
  checkAgreement("([first, second]) => [first, second]", habits);
  checkAgreement("(o) => { let all = ''; for (const key in o) { all += key; delete o[1] } return all }", habits);
});

test("literals", () => {
  const values = given([1], [1.5], ["a"], [null]);
  const habits = values.map((make) => [make]);
  checkAgreement("(a) => [[], [a], [1, a, , 2]]", habits);
  checkAgreement("(a) => { const list = []; list[0] = a; return list }", habits);
  habits.forEach((habit, i) => checkAgreement(`(a) => ({ first${i}: 1, a, last: null })`, [habit], values));
});

// This comes last, since it changes every array.
test("an inherited element", () => {
  const store = fresh("(list) => { list[0] = 1; list.push(2); return list.length }");
  for (let i = 0; i < WARM_UP_CALLS; i++) store([]);
  let calls = 0;
  Object.defineProperty(Array.prototype, 0, { set: () => calls++, configurable: true });
  const length = store([]);
  delete Array.prototype[0];
  assertEqual([length, calls], [1, 2]);
});
