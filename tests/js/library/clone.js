test("copies keep their shape, their sharing and their cycles", () => {
  const shared = { zero: -0, big: 1n };
  const list = Object.assign([shared, , shared], { extra: 1 });
  const source = { list, map: new Map([[shared, new Set([list])]]) };
  source.self = source;
  const copy = structuredClone(source);
  assert(copy !== source && copy.self === copy && copy.list[0] !== shared && copy.list[0] === copy.list[2]);
  assertEqual(copy.list, list);
  assertEqual(copy.list.extra, 1);
  assert(copy.map.get(copy.list[0]).has(copy.list));
});

test("only own enumerable string keys are read, as data", () => {
  class Point {
    #hidden = 1;
    [Symbol()] = 2;
    x = 3;
  }
  const copy = structuredClone([new Point(), { get a() { delete this.b; return 1; }, b: 2 }, JSON.parse('{"__proto__": 1}')]);
  assertEqual(copy.slice(0, 2), [{ x: 3 }, { a: 1 }]);
  assertEqual(Object.keys(copy[2]), ["__proto__"]);
});

test("dates, patterns, boxes and errors", () => {
  const error = new RangeError("far", { cause: [1] });
  const [date, pattern, box, errorCopy] = structuredClone([new Date(5), Object.assign(/a/gy, { lastIndex: 2 }), Object("s"), error]);
  assertEqual([date.getTime(), String(pattern), pattern.lastIndex, box.valueOf()], [5, "/a/gy", 0, "s"]);
  assert(errorCopy instanceof RangeError && errorCopy.cause !== error.cause);
  assertEqual([errorCopy.message, errorCopy.cause, errorCopy.stack], ["far", [1], error.stack]);
});

test("views share the copy of their buffer", () => {
  const buffer = new ArrayBuffer(8, { maxByteLength: 16 });
  const [tracking, view] = structuredClone([new Uint16Array(buffer, 2).fill(257), new DataView(buffer, 1, 2)]);
  assert(tracking.buffer === view.buffer && view.buffer !== buffer);
  tracking.buffer.resize(12);
  assertEqual([[...tracking], view.getUint16(0), view.byteLength], [[257, 257, 257, 0, 0], 1, 2]);

  const shared = new Int32Array(new SharedArrayBuffer(4));
  structuredClone(shared)[0] = 7;
  assertEqual(shared[0], 7);
});

test("a transfer detaches, and only if all goes well", () => {
  const { buffer } = new Uint8Array([1, 2]);
  assertThrows(Error, () => structuredClone([buffer, test], { transfer: [buffer] }));
  assertThrows(Error, () => structuredClone(buffer, { transfer: [buffer, buffer] }));
  const copy = structuredClone(buffer, { transfer: [buffer] });
  assertEqual([buffer.detached, [...new Uint8Array(copy)]], [true, [1, 2]]);
  assertThrows(Error, () => structuredClone(buffer), "detached");
});

test("what cannot be cloned", () => {
  for (const value of [Symbol(), Object(Symbol()), () => {}, new WeakMap(), new Proxy({}, {}), Promise.resolve(), [].values()]) {
    assertEqual(assertThrows(Error, () => structuredClone({ value })).name, "DataCloneError");
  }
  assertThrows(TypeError, () => structuredClone());
});

test("objects with a state of their own are refused", () => {
  const values = [new URL("a:b"), new URLSearchParams(), new EventTarget(), new Event("a"), new AbortController(), crypto];
  // A build may leave these out.
  if (globalThis.Intl) values.push(new Intl.NumberFormat(), new Intl.Locale("de"), new Temporal.PlainDate(2020, 1, 2));
  for (const value of values) {
    assertEqual(assertThrows(DOMException, () => structuredClone({ value })).name, "DataCloneError");
  }
});
