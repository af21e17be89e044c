test("keys, values and entries list indexes first and skip what is hidden", () => {
  const object = { b: 1, [Symbol("s")]: 2, a: 3, 1: 4, 0: 5 };
  Object.defineProperty(object, "hidden", { value: 6 });
  assertEqual(Object.keys(object), ["0", "1", "b", "a"]);
  assertEqual(Object.values(object), [5, 4, 1, 3]);
  assertEqual(Object.entries({ x: 1.5, y: "z" }), [["x", 1.5], ["y", "z"]]);
});

test("changing a result of keys leaves the next one alone", () => {
  Object.keys({ a: 1, b: 2 })[0] = "changed";
  assertEqual(Object.keys({ a: 1, b: 2 }), ["a", "b"]);
});

test("deleted and private properties are not listed", () => {
  class Point { x = 1; #secret = 2; y = 3; z = 4; }
  const point = new Point();
  delete point.y;
  assertEqual(Object.entries(point), [["x", 1], ["z", 4]]);
  assertEqual(Reflect.ownKeys(Object.assign({}, point)), ["x", "z"]);
});

test("objects on both sides of the dictionary threshold are listed in full", () => {
  for (const size of [127, 128, 129]) {
    const object = {};
    for (let i = 0; i < size; i++) object["k" + i] = i;
    const values = Object.values(object);
    assertEqual([values.length, values[size - 1]], [size, size - 1]);
  }
});

test("values sees what a getter does to later properties", () => {
  const object = {
    get a() {
      delete this.b;
      this.c = "new";
      this.added = 1;
      Object.defineProperty(this, "d", { enumerable: true });
      return 0;
    },
    b: 1,
    c: "old",
  };
  Object.defineProperty(object, "d", { value: "revealed", configurable: true });
  assertEqual(Object.values(object), [0, "new", "revealed"]);
});

test("assign copies symbols last, and sees what a setter does to the source", () => {
  const symbol = Symbol();
  const source = { [symbol]: 0, a: 1, b: 2, c: 3 };
  const seen = [];
  const target = new Proxy({}, {
    set(_, key, value) {
      seen.push(key, value);
      source.b = 20;
      if (key === "b") delete source.c;
      return true;
    },
  });
  Object.assign(target, source);
  assertEqual(seen, ["a", 1, "b", 20, symbol, 0]);
});

test("descriptor objects are fresh and in the standard's order", () => {
  const object = { a: 1, get b() {} };
  for (let i = 0; i < 3; i++) {
    const data = Object.getOwnPropertyDescriptor(object, "a");
    assertEqual(Object.entries(data), [["value", 1], ["writable", true], ["enumerable", true], ["configurable", true]]);
    delete data.writable;
    assertEqual(Object.keys(Object.getOwnPropertyDescriptor(object, "b")), ["get", "set", "enumerable", "configurable"]);
  }
});

test("descriptors may inherit their fields, from a proxy too", () => {
  const fields = { value: 7, get enumerable() { return true; } };
  for (const parent of [fields, new Proxy(fields, {})])
    assertEqual(Object.defineProperty({}, "a", Object.create(parent)), { a: 7 });
});

test("toString follows a tag that is added later", () => {
  const array = [];
  assertEqual(Object.prototype.toString.call(array), "[object Array]");
  array[Symbol.toStringTag] = "Tagged";
  assertEqual(Object.prototype.toString.call(array), "[object Tagged]");
});

test("setPrototypeOf says why it fails", () => {
  const parent = {};
  assertThrows(TypeError, () => Object.setPrototypeOf(parent, Object.create(parent)), "Cyclic __proto__ value");
  assertThrows(TypeError, () => Object.setPrototypeOf(Object.freeze({}), null), "#<Object> is not extensible");
  assertThrows(TypeError, () => Object.setPrototypeOf({}, 1), "Object prototype may only be an Object or null: 1");
});

test("registered symbols may be named like indexes", () => {
  for (const name of ["0", "4000000000", "__proto__", ""]) {
    assertEqual(Symbol.for(name), Symbol.for(name));
    assertEqual(Symbol.keyFor(Symbol.for(name)), name);
  }
});

test("toString of a primitive follows the tag of its prototype", () => {
  const tags = () => ["", 1, 0.5, true].map((value) => Object.prototype.toString.call(value).slice(8, -1));
  assertEqual(tags(), ["String", "Number", "Number", "Boolean"]);
  String.prototype[Symbol.toStringTag] = "Text";
  Object.defineProperty(Number.prototype, Symbol.toStringTag, { get() { "use strict"; return typeof this; }, configurable: true });
  assertEqual(tags(), ["Text", "object", "object", "Boolean"]);
  delete String.prototype[Symbol.toStringTag];
  delete Number.prototype[Symbol.toStringTag];
  assertEqual(tags(), ["String", "Number", "Number", "Boolean"]);
});

test("hasOwn after reads have filled the caches", () => {
  const table = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`t${i}`, i]));
  const keys = ["t1", "x", "length", "toString", "0", 0, 1, Symbol.iterator];
  for (const object of [table, { x: 1, 1: 1 }, Object.create({ x: 1 }), [0], () => {}, Array.prototype, new String("a"), new Int8Array(1), globalThis]) {
    for (const key of [...keys, ...keys]) {
      assertEqual(Object.hasOwn(object, key), Object.getOwnPropertyDescriptor(object, key) !== undefined);
      assertEqual(object[key], Reflect.get(object, key));
    }
  }
});
