import anonymous, { count, increment, "the count" as alias } from "./counter_fixture.mjs";
import * as star from "./star_fixture.mjs";
import data from "./data_fixture.json" with { type: "json" };

test("an import is a live view that cannot be assigned", () => {
  for (let i = 1; i <= 2000; i++) {
    increment();
    if (count !== i || alias !== i || star.count !== i) assert(false, `stale at ${i}`);
  }
  assertEqual(eval("count"), 2000);
  assertThrows(TypeError, () => { count = 0; });
  assertThrows(TypeError, () => { star.count = 0; });
  assertEqual(anonymous.name, "default");
});

test("a namespace lists what resolves to one variable, in order", () => {
  assertEqual(Reflect.ownKeys(star), ["count", "counter", "the count", Symbol.toStringTag]);
  assertEqual([Object.getPrototypeOf(star), Object.isExtensible(star), "increment" in star], [null, false, false]);
});

test("a module is made once", async () => {
  assert((await import("./counter_fixture.mjs")) === star.counter);
  assert((await import("./data_fixture.json", { with: { type: "json" } })).default === data);
  assertEqual(data, { answer: [42] });
});

test("import.meta belongs to the module", () => {
  assert(import.meta === (() => import.meta)());
  assert(import.meta.url.endsWith("/bindings.mjs"));
});
