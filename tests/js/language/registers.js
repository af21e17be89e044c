// Variables live in registers and are used in place, so each of these would show a copy that is missing.

test("an operand keeps its value when a later one assigns it", () => {
  let a = 1;
  assertEqual(a + (a = 10), 11);
  assertEqual(a + a++ + a, 31);
  assertEqual([a, (a = 2), a], [11, 2, 2]);
  assertEqual(a < (a = 0), false);
  a = 3;
  a += a = 5;
  assertEqual(a, 8);
  assertEqual(a - ([a] = [1])[0], 7);
  assertEqual(`${a}${++a}${a}`, "122");
});

test("the same holds past the size where the search for assignments gives up", () => {
  assertEqual(Function(`let a = 1; return a + (${"0 + ".repeat(200)}(a = 10))`)(), 11);
  assertEqual(Function(`let a = 1; return a + ((a = 10)${" + 0".repeat(200)})`)(), 11);
});

test("a reference keeps its object and key", () => {
  const first = {};
  let object = first;
  let key = "x";
  object[key] = ((object = {}), (key = "y"), 1);
  assertEqual([first, object], [{ x: 1 }, {}]);
  let i = 0;
  const array = [5, 6];
  array[i] += i = 1;
  assertEqual(array, [6, 6]);
  assertEqual({ [key]: (key = "z") }, { y: "z" });
});

test("a destination is not written before the expression is done", () => {
  let a = 1;
  a = 2 && a;
  assertEqual(a, 1);
  a = { b: 1, ...{ c: a } };
  assertEqual(a, { b: 1, c: 1 });
  a = 7;
  a = [0, ...[a]];
  assertEqual(a, [0, 7]);
  a = 7;
  a = a++;
  assertEqual(a, 7);
  a = `x${a}${a}`;
  assertEqual(a, "x77");
});

test("nor when it throws", () => {
  const fail = () => {
    throw new Error();
  };
  let a = "kept";
  try { a = 0 || fail(); } catch {}
  try { a = { b: 1, [fail()]: 2 }; } catch {}
  try { a = null.x = 3; } catch {}
  try { a = class { static x = fail(); }; } catch {}
  try { [a = fail()] = []; } catch {}
  assertEqual(a, "kept");
});

test("what is destructured, iterated or switched on outlives its variable", () => {
  var a = { a: 1, b: 2 };
  var { a, b } = a;
  assertEqual([a, b], [1, 2]);
  let list = [1, 2, 3];
  let sum = 0;
  for (const item of list) {
    list = [];
    sum += item;
  }
  assertEqual(sum, 6);
  let subject = 1;
  switch (subject) {
    case (subject = 2): throw new Error("the subject changed");
    case 1: return;
  }
  throw new Error("no case matched");
});

test("a var is undefined on each path that has not assigned it", () => {
  function paths(flag) {
    if (flag) var a = 1;
    try {
      if (!flag) throw 0;
      var b = 2;
    } catch {}
    const seen = [];
    for (let i = 0; i < 2; i++) {
      seen.push(c);
      var c = 3;
    }
    return [a, b, ...seen];
  }
  assertEqual(paths(true), [1, 2, undefined, 3]);
  assertEqual(paths(false), [undefined, undefined, undefined, 3]);
  const names = Array.from({ length: 400 }, (_, i) => "v" + i);
  const many = Function("flag", `var ${names}; if (flag) ${names.join("=")} = 1; return [${names}]`);
  assert(many(true).every((value) => value === 1));
  assert(many(false).every((value) => value === undefined));
});

test("a check for initialization is dropped only where another is certain to have passed", () => {
  let caught = 0;
  for (let i = 0; i < 3; i++) {
    try { late; } catch { caught++; }
    try { late; } catch { caught++; }
    let late = i;
  }
  assertEqual(caught, 6);
  class Derived extends Object {
    constructor(calls) {
      if (calls) super();
      this.x = 1;
    }
  }
  assertEqual(new Derived(true).x, 1);
  assertThrows(ReferenceError, () => new Derived(false), "Must call super");
});
