// flags: --memory-limit=200M

const LINKS = 20000;

test("long chains need neither stack nor registers", () => {
  const self = { next() { return this; }, get again() { return this; }, value: 5 };
  const run = (source) => Function("x", "o", source)(1, self);
  assertEqual(run(`return x${" + x".repeat(LINKS)}`), LINKS + 1);
  assertEqual(run(`return x${" == x".repeat(LINKS)}`), true);
  assertEqual(run(`return !x${" || !x".repeat(LINKS)}`), false);
  assertEqual(run(`if (x${" && x".repeat(LINKS)}) return 2`), 2);
  assertEqual(run(`return ${"!x ? 0 : ".repeat(LINKS)} 3`), 3);
  assertEqual(run(`${"if (!x) return 0; else ".repeat(LINKS)} return 4`), 4);
  assertEqual(run(`return o${".next(1, 2).again".repeat(LINKS)}.value`), 5);
  assertEqual(run(`return o${"?.next()".repeat(100)}.missing?.a${".b()".repeat(100)}`), undefined);
});

test("large literals and calls", () => {
  const items = Array.from({ length: 40000 }, (_, i) => i);
  assertEqual(Function(`return [${items}]`)(), items);
  assertEqual(Function(`return Array.of(${items})`)(), items);
  assertEqual(Function(`return [${",".repeat(100)}1,,]`)().length, 102);
  assertEqual(Object.keys(Function(`return {${items.slice(0, 500).map((i) => `k${i}: ${i}`)}}`)()).length, 500);
});

test("past a limit there is a RangeError", () => {
  const names = Array.from({ length: 33000 }, (_, i) => "v" + i).join();
  assertThrows(RangeError, Function(`f(${"0,".repeat(1000)}`.repeat(33) + ")".repeat(33)), "Too many variables");
  assertThrows(RangeError, Function(names, ""), "Too many parameters");
  assertThrows(RangeError, () => eval("[".repeat(200000) + "]".repeat(200000)));
});

test("keys that double do not make an object's elements dense", () => {
  const flags = {};
  for (let bit = 0; bit < 30; bit++) flags[2 ** bit] = bit;
  assertEqual(Object.values(flags).length, 30);
});
