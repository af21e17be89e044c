test("a trap may revoke its own proxy", () => {
  const { proxy, revoke } = Proxy.revocable({ a: 1 }, { get(target, key) { revoke(); return target[key]; } });
  assertEqual(proxy.a, 1);
  assertThrows(TypeError, () => proxy.a, "Cannot perform 'get' on a proxy that has been revoked");
});

test("traps see indexes as strings", () => {
  assertEqual(new Proxy({}, { get: (_, key) => key })[3], "3");
  assertEqual(Reflect.ownKeys(new Proxy({}, { ownKeys: () => ["b", "1", "a"] })), ["b", "1", "a"]);
});

test("ownKeys is checked against the target", () => {
  const listing = (target, keys) => () => Reflect.ownKeys(new Proxy(target, { ownKeys: () => keys }));
  assertThrows(TypeError, listing({}, ["ab", "a" + "b".trim()]), "'ownKeys' on proxy: trap returned duplicate entries");
  assertThrows(TypeError, listing([], []), "'ownKeys' on proxy: trap result did not include 'length'");
  assertThrows(TypeError, listing(Object.freeze({}), ["a"]),
    "'ownKeys' on proxy: trap returned extra keys but proxy target is non-extensible");
  assertThrows(TypeError, listing({}, [1]), "1 is not a valid property name");
});

test("a prototype cycle through a proxy overflows the stack cleanly", () => {
  const target = {};
  const proxy = new Proxy(target, {});
  Object.setPrototypeOf(target, proxy);
  assertThrows(RangeError, () => proxy.missing);
  assertThrows(RangeError, () => "missing" in proxy);
});

test("for-in follows the prototype that a trap reports", () => {
  const keysOf = (object) => { const keys = []; for (const key in object) keys.push(key); return keys; };
  const asked = [];
  const view = new Proxy(Object.defineProperty({ own: 1 }, "hidden", { value: 1 }), {
    getPrototypeOf: () => ({ 0: 0, inherited: 2, hidden: 3 }),
    getOwnPropertyDescriptor: (target, key) => (asked.push(key), Reflect.getOwnPropertyDescriptor(target, key)),
    has: () => assert(false, "`has` is not asked"),
  });
  assertEqual(keysOf(view), ["own", "0", "inherited"]);
  assertEqual(asked, ["own", "hidden", "0", "inherited"]);
  assertEqual(keysOf(Object.create(view, { first: { enumerable: true } })), ["first", "own", "0", "inherited"]);

  const shrinking = new Proxy({ a: 1, b: 2, c: 3 }, {});
  const visited = [];
  for (const key in shrinking) visited.push(key), delete shrinking.b;
  assertEqual(visited, ["a", "c"]);
});
