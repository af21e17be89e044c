// flags: --memory-limit=64M

test("every walk of an endless chain ends in a RangeError", () => {
  const ring = new Proxy({}, { getPrototypeOf: () => ring });
  const trapless = {};
  Object.setPrototypeOf(trapless, new Proxy(trapless, {}));
  for (const object of [ring, Object.create(trapless)]) {
    assertThrows(RangeError, () => object instanceof Map);
    assertThrows(RangeError, () => Object.prototype.isPrototypeOf.call(Map.prototype, object));
    assertThrows(RangeError, () => Object.prototype.__lookupGetter__.call(object, "missing"));
  }
  assertThrows(RangeError, () => { for (const key in ring); });
});

// Watching the whole chain for each write would take gigabytes.
test("a write watches no further than the prototype that has the name", () => {
  let scope = { level: -1 };
  for (let i = 0; i < 20000; i++) {
    scope = Object.create(scope);
    scope.level = i;
  }
  assertEqual([scope.level, Object.getPrototypeOf(scope).level], [19999, 19998]);
});

test("a setter further up is seen once the nearer property has gone", () => {
  let seen;
  const near = Object.create({ set level(value) { seen = value; } }, { level: { writable: true, configurable: true } });
  const write = (value) => Object.keys(((object) => ((object.level = value), object))(Object.create(near)));
  for (let i = 0; i < 60; i++) assertEqual(write(i), ["level"]);
  delete near.level;
  assertEqual([write("last"), seen], [[], "last"]);
});
