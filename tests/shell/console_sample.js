// Its output, console_sample.txt, is also what Node 26 prints.
class Point {
  constructor(x, y) {
    Object.assign(this, { x, y });
  }
}
class Pixel extends Point {}
const cycle = { name: "loop" };
cycle.self = [cycle];
const failure = (type, message, options) => Object.assign(new type(message, options), { stack: `${type.name}: ${message}` });

console.log("text", 1.5, -0, 2n, true, null, undefined, Symbol("s"));
console.log(["it's", 'a "b"', "\n\x00"], { "a-b": 1, 2: 2, [Symbol("k")]: 3 });
console.log(new Pixel(1, 2), Point, Pixel, function named() {}, async () => {}, function* made() {});
console.log({ a: { b: { c: { d: 1 } } }, list: [[[[1]]]] }, Object.create(null), {}, []);
console.log(cycle, { get a() { return 1; }, set b(value) {} });
console.log(new Map([[{ k: 1 }, new Set("ab")]]), new Map(), new WeakSet());
console.log(new Map([[1, 2]]).keys(), new Map([[1, 2]]).entries(), new Set("a").values());
console.log(new Uint8Array([1, 2]), new BigInt64Array(1), new ArrayBuffer(2));
console.log(Object.assign(Array(5), { 1: "x", extra: true }), (function () { return arguments; })(1));
console.log(new Date(0), new Date(NaN), /a\/b/gi, Object(1), Object("s"), Object(2n));
console.log(Promise.resolve(4), new Promise(() => {}));
console.log(Object.assign(failure(TypeError, "outer", { cause: failure(Error, "inner") }), { code: 7 }));
console.log(Array.from({ length: 103 }, (_, i) => i * i));
console.log("the quick brown fox jumps over the lazy dog 日本 again".split(" "));
console.log({ first: "a".repeat(30), second: "b".repeat(30), third: { text: "line\n".repeat(2) + "c".repeat(70) } });
console.log("%s has %d items at %f, %i%% %j %O %cstyled", "cart", "3", "1.5x", 9.9, { a: 1 }, [1], "color: red", "rest");
console.log("%s %s %s %s", -0, 1n, { a: { b: 1 } }, new (class { toString() { return "own"; } })());
console.log("100%", 1, "%s");
console.table([{ a: 1, b: "x" }, { a: 22, c: [1] }, 3]);
console.table({ first: { a: 1, b: 2 } }, ["b"]);
console.table(new Map([["k", { v: 1 }]]));
console.group("group");
console.log("two\nlines");
console.groupEnd();
console.count();
console.count();
console.countReset();
console.count();
console.dir({ a: { b: { c: { d: "deep" } } } }, { depth: null });
