// Array methods skip what is absent. The long arrays here could not be walked index by index.

const LENGTH = 2 ** 32 - 2;
const MIDDLE = 2 ** 31 + 5;
const LAST = LENGTH - 1;
const long = () => Object.assign([], { 1: "b", [MIDDLE]: "c", [LAST]: "a" });
const entries = (array) => Object.entries(array).map(([key, value]) => [Number(key), value]).flat();
const after = (change) => { const array = long(); change(array); return entries(array); };

test("searching and joining", () => {
  const array = long();
  assertEqual([array.indexOf("a"), array.lastIndexOf("b"), array.indexOf(undefined)], [LAST, 1, -1]);
  assertEqual([array.includes("a"), array.includes(NaN), array.includes(undefined, 2)], [true, false, true]);
  assertEqual(array.join(""), "bca");
  assertEqual(Object.assign([], { length: LENGTH }).includes(NaN), false);
});

test("copying", () => {
  assertEqual(entries(long().slice(2)), [MIDDLE - 2, "c", LAST - 2, "a"]);
  assertEqual(entries(["x"].concat(long())), [0, "x", 2, "b", MIDDLE + 1, "c", LENGTH, "a"]);
  assertEqual([long().flat(), [long()].flat(), [0].flatMap(long)], Array(3).fill(["b", "c", "a"]));
  assertEqual(entries(long().splice(2)), [MIDDLE - 2, "c", LAST - 2, "a"]);
});

test("moving", () => {
  assertEqual(after((array) => array.shift()), [0, "b", MIDDLE - 1, "c", LAST - 1, "a"]);
  assertEqual(after((array) => array.unshift("x")), [0, "x", 2, "b", MIDDLE + 1, "c", LENGTH, "a"]);
  assertEqual(after((array) => array.splice(2, MIDDLE, "x")), [1, "b", 2, "x", LAST - MIDDLE + 1, "a"]);
  assertEqual(after((array) => array.reverse()), [0, "a", LAST - MIDDLE, "c", LAST - 1, "b"]);
  assertEqual(after((array) => array.sort()), [0, "a", 1, "b", 2, "c"]);
  assertEqual(after((array) => array.copyWithin(0, MIDDLE)), [0, "c", LAST - MIDDLE, "a", MIDDLE, "c", LAST, "a"]);
  assertEqual(after((array) => array.copyWithin(9, 0)), [1, "b", 10, "b", MIDDLE + 9, "c"]);
  assertEqual(after((array) => (array.length = 2)), [1, "b"]);
});

test("callbacks", () => {
  const array = long();
  const join = (text, item) => text + item;
  assertEqual(entries(array.map((item, i) => i)), [1, 1, MIDDLE, MIDDLE, LAST, LAST]);
  assertEqual([array.filter(() => true), array.flatMap((item) => [item])], [["b", "c", "a"], ["b", "c", "a"]]);
  assertEqual([array.some((item) => item === "a"), array.every((item) => item !== "a")], [true, false]);
  assertEqual([array.reduce(join), array.reduceRight(join), array.slice(2, -1).reduce(join)], ["bca", "acb", "c"]);
});

test("a callback may add and delete as it goes", () => {
  const array = Object.assign([0], { [LAST]: "doomed" });
  let count = 0;
  array.forEach((item, i) => {
    assertEqual(i, count * 1e6);
    delete array[LAST];
    if (++count < 3000) array[i + 1e6] = count;
  });
  assertEqual(count, 3000);
});

test("prototypes and array-likes", () => {
  const { indexOf, lastIndexOf, forEach, reverse } = Array.prototype;
  const like = { __proto__: { 7e8: "inherited" }, length: 2 ** 53 - 1, [2 ** 32 - 1]: "named", [2 ** 52]: "far" };
  const seen = [];
  forEach.call(like, (item, i) => seen.push(i));
  assertEqual(seen, [7e8, 2 ** 32 - 1, 2 ** 52]);
  assertEqual([indexOf.call(like, "far"), lastIndexOf.call(like, "inherited")], [2 ** 52, 7e8]);
  assertEqual(reverse.call(like)[2 ** 53 - 2 - 7e8], "inherited");
});

// Nothing is skipped through a proxy, so that takes the standard's steps one by one.
test("skipping changes nothing", () => {
  let seed = 1;
  const random = (limit) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 1, (seed >> 8) % limit);
  function build(plan, log) {
    const array = [];
    if (plan.inherited !== undefined) Object.setPrototypeOf(array, Object.assign([], { [plan.inherited]: "up" }));
    for (const index of plan.indexes) array[index] = index;
    array.length = plan.length;
    if (plan.fixed !== undefined) Object.defineProperty(array, plan.fixed, { value: "fixed", enumerable: true, writable: true, configurable: false });
    if (plan.watched !== undefined && plan.watched !== plan.fixed) {
      Object.defineProperty(array, plan.watched, {
        get() { log.push("get"); array[plan.added] = "added"; }, set(value) { log.push(value); }, configurable: true,
      });
    }
    return array;
  }
  for (let round = 0; round < 150; round++) {
    const length = 20 + random(100);
    const sometimes = () => (random(3) ? undefined : random(length));
    const [a, b, c] = [random(length), random(length), random(length)];
    const indexes = Array.from({ length: random(6) }, () => random(random(2) ? length : 10));
    const plan = { length, indexes, inherited: sometimes(), fixed: sometimes(), watched: sometimes(), added: random(length) };
    const calls = { shift: [], unshift: [1, 2], splice: [a, b, ...indexes], reverse: [], sort: [], copyWithin: [a, b, c], slice: [a, b],
      join: ["-"], indexOf: ["added", a], lastIndexOf: ["up"], includes: ["added"], concat: [], flat: [], map: [(item, i) => i],
      reduceRight: [(text, item, i) => `${text} ${i}`, ""] };
    for (const [name, list] of Object.entries(calls)) {
      const run = (wrap) => {
        const log = [];
        const array = build(plan, log);
        let result;
        try {
          result = Array.prototype[name].apply(wrap(array), list);
        } catch (error) {
          result = error.name;
        }
        return JSON.stringify([Array.isArray(result) ? [result.length, entries(result)] : result, array.length, entries(array), log]);
      };
      assertEqual(run((array) => array), run((array) => new Proxy(array, {})), `${name} in round ${round}`);
    }
  }
});

// Moving each element for each call would take hours.
test("a queue may end in holes", () => {
  const COUNT = 200000;
  const queue = Array.from({ length: COUNT }, (_, i) => i);
  queue.length += 5;
  for (let i = 0; i < COUNT - 2; i++) {
    queue.unshift(queue.shift());
    queue.splice(0, 1);
  }
  assertEqual(queue, [COUNT - 2, COUNT - 1, , , , , ,]);
});
