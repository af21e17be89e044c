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
