// Object spread and Object.assign, which copy by shape and through caches where they can.

const WARM_UP = 60;
const described = (object) => Reflect.ownKeys(object).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)]);
const plain = (key, value) => [key, { value, writable: true, enumerable: true, configurable: true }];

test("a spread copy shares nothing with its source", () => {
  const many = () => Object.fromEntries([..."abcdefghijklmnop"].map((key, i) => [key, i]));
  for (const make of [() => ({}), () => ({ a: 1, b: 0.5, c: "x", d: null, e: [] }), many]) {
    for (let i = 0; i < WARM_UP; i++) {
      const source = make();
      const copy = { ...source };
      assertEqual(described(copy), described(make()));
      for (const key of Object.keys(copy)) copy[key] = "changed";
      copy.added = copy[0] = 1;
      assertEqual(described(source), described(make()));
    }
  }
});

test("a spread copy has only plain, public, enumerable properties", () => {
  class Stamp extends function (object) { return object; } {
    #secret;
    static has = (object) => #secret in object;
  }
  const sources = [
    () => Object.freeze({ a: 1 }),
    () => Object.preventExtensions({ a: 1 }),
    () => ({ get a() { return 1; } }),
    () => Object.defineProperty({ a: 1 }, "hidden", { value: 2 }),
    () => Object.defineProperty({ a: 1 }, "a", { writable: false }),
    () => ({ __proto__: null, a: 1 }),
    () => ({ __proto__: { inherited: 2 }, a: 1 }),
    () => new Stamp({ a: 1 }),
    () => new Proxy({ a: 1 }, {}),
  ];
  for (const make of sources) {
    for (let i = 0; i < WARM_UP; i++) {
      const copy = { ...make() };
      assertEqual([described(copy), Object.getPrototypeOf(copy) === Object.prototype], [[plain("a", 1)], true]);
      assertEqual([Object.isExtensible(copy), Stamp.has(copy)], [true, false]);
    }
  }
  assertEqual([{ ...null }, { ...1 }, { ..."ab" }, { ...{ 1: 2, a: 3 }, a: 4 }], [{}, {}, { 0: "a", 1: "b" }, { 1: 2, a: 4 }]);
});

test("a variable may be replaced by a spread of itself", () => {
  let state = { count: 0 };
  for (let i = 0; i < WARM_UP; i++) state = { ...state, before: state.count, count: state.count + 0.5 };
  assertEqual(state, { count: WARM_UP / 2, before: WARM_UP / 2 - 0.5 });
});

test("Object.assign notices a prototype that changes", () => {
  class Target {}
  const assign = () => Object.assign(new Target(), { a: 1, b: 2 });
  for (let i = 0; i < WARM_UP; i++) assertEqual(described(assign()), [plain("a", 1), plain("b", 2)]);
  const log = [];
  Object.defineProperty(Target.prototype, "a", { set: (value) => log.push(value), configurable: true });
  assertEqual([described(assign()), log], [[plain("b", 2)], [1]]);
  Object.defineProperty(Target.prototype, "b", { value: 0 });
  assertThrows(TypeError, assign, "b");
  assertThrows(TypeError, () => Object.assign(Object.freeze({ a: 1 }), { a: 2 }), "a");
});
