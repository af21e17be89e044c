test("a WeakMap finds what is left after deletions", () => {
  const keys = Array.from({ length: 300 }, (_, i) => (i % 2 ? {} : Symbol()));
  const map = new WeakMap(keys.map((key, i) => [key, [i]]));
  for (let i = 0; i < keys.length; i += 3) assert(map.delete(keys[i]));
  keys.forEach((key, i) => assertEqual(map.get(key), i % 3 ? [i] : undefined));
});

test("a chain of entries lives as long as its first key", () => {
  const next = new WeakMap();
  const first = {};
  for (let i = 0, key = first; i < 200; i++) {
    next.set({}, "garbage");
    next.set(key, (key = { i }));
  }
  let length = 0;
  for (let key = next.get(first); key; key = next.get(key)) assertEqual(key.i, length++);
  assertEqual(length, 200);
});

test("only objects and unregistered symbols are held weakly", () => {
  assertThrows(TypeError, () => new WeakMap().set("a", 1), "Invalid value used as weak map key");
  assertThrows(TypeError, () => new WeakSet().add(Symbol.for("a")), "Invalid value used in weak set");
  assertThrows(TypeError, () => new WeakRef(1));
  assert(!new WeakSet([{}]).has("a"));
});

test("unregister removes every registration with its token", () => {
  const registry = new FinalizationRegistry(() => {});
  const target = {};
  const token = {};
  registry.register(target, 1, token);
  registry.register(target, 2, token);
  assertEqual([registry.unregister(token), registry.unregister(token)], [true, false]);
});
