// Properties of known objects that optimized code takes for constants. tests/unit/optimizer/ir_test.cpp shows that it
// does.
import { fresh } from "../template/agreement_fixture.mjs";

let names = 0;

// A name stops lasting for the whole runtime, so each case gets a new one in place of NAME.
function checkChange(make, change, expected) {
  for (const calls of [14, 40]) {
    const source = `function () {
      const known = ${make};
      const read = () => known.NAME;
      const readAround = (act) => [known.NAME, act(), known.NAME];
      for (let i = 0; i < ${calls}; i++) read(), readAround(i & 1 ? Math.random : Date.now);
      const [before, , after] = readAround(() => { ${change} });
      return [before, after, read()];
    }`;
    assertEqual(fresh(source.replaceAll("NAME", `name${names++}`))(), [1, expected, expected], `${make}; ${change}`);
  }
}

const HOLDERS = ["{ NAME: 1 }", "new (class { NAME = 1; })()", "class { static NAME = 1; }",
  "Object.assign(() => {}, { NAME: 1 })", "Object.assign([], { NAME: 1 })", "Object.assign(Object.create(null), { NAME: 1 })",
  "Object.fromEntries([...Array(300).keys(), 'NAME'].map((key) => [key < 300 ? 'k' + key : key, 1]))",
  "Array.from({ length: 300 }, () => ({ NAME: 1, other: 0.5 })).pop()"];

test("a change by the runtime is seen at once", () => {
  for (const make of HOLDERS) {
    for (const change of ["known.NAME = 2", "known['NAME' + ''] = 2", "known.NAME++", "Reflect.set(known, 'NAME', 2)",
      "Reflect.set({}, 'NAME', 2, known)", "Object.assign(known, { NAME: 2 })", "new Proxy(known, {}).NAME = 2",
      "with (known) NAME = 2", "[known.NAME] = [2]", "Object.defineProperty(known, 'NAME', { value: 2 })",
      "Object.defineProperty(known, 'NAME', { value: 2, writable: false })", "Reflect.defineProperty(known, 'NAME', { get: () => 2 })",
      "new (class extends function () { return known; } { NAME = 2; })()", "delete known.NAME; known.NAME = 2",
      "known.extra = 0; known.NAME = 2"])
      checkChange(make, change, 2);
    checkChange(make, "known.NAME = 'text'", "text");
    checkChange(make, "delete known.NAME", undefined);
    checkChange(make, "Object.freeze(known); known.NAME = 2", 1);
  }
});

test("a change by a site that has learned on other objects", () => {
  for (const make of HOLDERS) {
    for (const write of ["target.NAME = 2", "target[key] = 2", "Object.assign(target, { NAME: 2 })"]) {
      const writer = `const write = (target, key) => { ${write}; };`;
      checkChange(make, `${writer} for (let i = 0; i < 30; i++) write(${make}, 'NAME'); write(known, 'NAME');`, 2);
      checkChange(make, `${writer} for (let i = 0; i < 30; i++) write({ ['k' + i]: 0, NAME: 1 }, 'NAME');
        write(${make}, 'NAME'); write(known, 'NAME');`, 2);
    }
  }
});

test("a change after the object has become a prototype", () => {
  const inherit = "const heir = Object.create(known); for (let i = 0; i < 30; i++) heir.NAME, heir.missing;";
  for (const make of HOLDERS) {
    checkChange(make, `${inherit} known.NAME = 2;`, 2);
    checkChange(make, `${inherit} for (let i = 0; i < 30; i++) known.NAME = i < 29 ? 1 : 2;`, 2);
    checkChange(make, `${inherit} delete known.NAME;`, undefined);
  }
});

test("a name that a cache already writes", () => {
  const counter = { tally: 0 };
  const bump = () => void counter.tally++;
  const read = () => counter.tally;
  for (let i = 1; i < 100; i++) {
    bump();
    // This notes something else about the name.
    if (i > 4) Reflect.has(counter, ["tal", "ly"].join(""));
    assertEqual(read(), i);
  }
});

test("what builtins change in place", () => {
  const pattern = /a/g, list = [];
  const read = () => [pattern.lastIndex, list.length];
  for (let i = 0; i < 60; i++) read();
  pattern.test("ba");
  list.push(1);
  assertEqual(read(), [2, 1]);
});

test("the prototype of a function", () => {
  function Kind() {}
  const first = Kind.prototype, second = {};
  const read = () => Kind.prototype;
  const replace = (target) => void (target.prototype = second);
  for (let i = 0; i < 60; i++) {
    replace(function () {});
    assertEqual(read() === first, true);
  }
  replace(Kind);
  assertEqual(read() === second, true);
});
