const range = (length) => Array.from({ length }, (_, i) => i);

test("keys are compared by SameValueZero, however they are held", () => {
  const long = "x".repeat(30);
  const map = new Map([[1, "one"], [-0, "zero"], [NaN, "nan"], [long + long, "text"], [2n ** 70n, "big"]]);
  assertEqual(map.get([0.5, 1][1]), "one");
  assertEqual(map.get(0), "zero");
  assertEqual(map.get(-NaN), "nan");
  assertEqual(map.get(("\u2192" + "x".repeat(60)).slice(1)), "text");
  assertEqual(map.get(4n ** 35n), "big");
  assertEqual([...map.keys()][1], 0);
  assert(!map.has("1") && !map.has(1n));
});

test("iterators keep their place through growth, shrinking and clearing", () => {
  let seed = 7;
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const set = new Set();
  const log = []; // The standard's list, with null for what is deleted.
  const readers = range(3).map(() => ({ iterator: set.values(), position: 0 }));
  for (let step = 0; step < 900; step++) {
    const key = random(40);
    if (step % 400 === 399) {
      set.clear();
      log.fill(null);
    } else if (step % 200 < 60) {
      if (!log.includes(key)) log.push(key);
      set.add(key);
    } else {
      const position = log.indexOf(key);
      assertEqual(set.delete(key), position >= 0);
      if (position >= 0) log[position] = null;
    }
    const reader = readers[random(30)];
    if (!reader) continue;
    while (log[reader.position] === null) reader.position++;
    assertEqual(reader.iterator.next().value, log[reader.position++]);
    if (reader.position > log.length) Object.assign(reader, { iterator: set.values(), position: 0 });
  }
});

test("forEach sees what its callback adds, and not what it deletes", () => {
  const map = new Map([[0, "a"], [-1, "deleted"]]);
  const seen = [];
  map.forEach((value, key) => {
    seen.push(value);
    map.delete(-1);
    map.delete(key);
    if (key < 9) map.set(key + 1, value + "a");
  });
  assertEqual(seen, range(10).map((i) => "a".repeat(i + 1)));
});

test("a finished iterator stays finished", () => {
  const set = new Set();
  const iterator = set.values();
  assert(iterator.next().done);
  set.add(1);
  assert(iterator.next().done);
});

test("a copy is independent, and uses its iterator up", () => {
  const map = new Map([[1, 2], [3, 4]]);
  const entries = map.entries();
  const copy = new Map(entries);
  map.delete(1);
  assertEqual([...copy], [[1, 2], [3, 4]]);
  assert(entries.next().done);
  const started = copy.entries();
  started.next();
  assertEqual([...new Map(started)], [[3, 4]]);
  assertEqual([...new Set(new Set([1]).entries())], [[1, 1]]);
  assertEqual([...new Map(new Map([[0, [1, 2]]]).values())], [[1, 2]]);
});

test("a constructor uses an overridden adder", () => {
  class Doubling extends Set {
    add(item) {
      return super.add(item * 2);
    }
  }
  assertEqual([...new Doubling([1, 2])], [2, 4]);
  assertEqual([...new Doubling(new Set([3]))], [6]);
});

test("set methods ask an overridden `has`", () => {
  const everything = Object.assign(new Set([8, 9]), { has: () => true });
  assertEqual([...new Set([1, 2]).intersection(everything)], [1, 2]);
});

test("messages", () => {
  assertThrows(TypeError, () => new Map([1]), "Iterator value 1 is not an entry object");
  assertThrows(TypeError, () => new Map().forEach.call(new Set()), "Map.prototype.forEach called on incompatible");
  assertThrows(TypeError, () => new Set().union({}), "The .size property is NaN");
});
