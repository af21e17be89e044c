// trace(--trace=memo): memo +fib .*done.*\(31 computed, 28 hits\)
// trace(--eager): memo +fib .*done.*\(31 computed, 28 hits\)
// trace(--eager): compile +distance .*optimizing llvm
// trace(--eager): osr +partitions .*-> optimizing
// trace(--eager): memo +late .*off: the table saved no work
// trace(--eager): memo +late .*another trial
// trace(--eager): memo +counted .*refused: writes to `calls` at \d+:\d+
// trace(--eager): memo +fresh .*refused: makes an object at
// trace(--eager): memo +symbols .*refused: calls `Symbol` at \d+:\d+, which is not a pure builtin
// Without a table, most of these would never finish.

function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

test("numbers and BigInts", () => {
  assertEqual(fib(30), 832040);
  assertEqual(fib(90), 2880067194370816000);
  const big = (n) => (n < 2n ? n : big(n - 1n) + big(n - 2n));
  assertEqual(big(500n) % 10n ** 12n, 222521294125n);
});

test("strings, by position and by content", () => {
  const [from, to] = ["kitten".repeat(50), "sittin".repeat(50)];
  function distance(i, j) {
    if (i === 0 || j === 0) return i + j;
    return Math.min(distance(i - 1, j) + 1, distance(i, j - 1) + 1, distance(i - 1, j - 1) + (from[i - 1] !== to[j - 1]));
  }
  assertEqual(distance(300, 300), 100);
  const splits = (text) => (text.length < 2 ? 1 : splits(text.slice(1)) + splits(text.slice(2)));
  assertEqual(splits("ab".repeat(35)), fib(71));
});

test("mutual recursion, methods, helpers, loops and destructuring", () => {
  const even = (n) => (n < 1 ? 1 : odd(n - 1) + odd(n - 1));
  const odd = (n) => (n < 1 ? 1 : even(n - 1) + twice(even(n - 1)));
  const twice = (x) => x * 2;
  assertEqual(even(40), 6 ** 20);
  class Node {
    constructor(below) {
      this.pair = [below, below];
    }
    size() {
      const { pair: [left, right] } = this;
      return left ? left.size() + right.size() : 1;
    }
  }
  let top = new Node(null);
  for (let i = 0; i < 50; i++) top = new Node(top);
  assertEqual(top.size(), 2 ** 50);
  function partitions(n) {
    let sum = n === 0 ? 1 : 0;
    for (let first = 1; first <= n; first++) sum += partitions(n - first);
    return sum;
  }
  assertEqual(partitions(200), 2 ** 199);
});

test("keys are compared by SameValue", () => {
  const values = [0, -0, NaN, 1, "1", 1n, 0.5 + 0.5, true, null, undefined, [1], [1]];
  const name = (value) => typeof value + values.indexOf(value) + Object.is(value, -0) + ";";
  function walk(n, value) {
    if (n === 0) return name(value);
    let text = "";
    for (const each of values) text += walk(0, each);
    return text;
  }
  assertEqual(walk(1), values.map(name).join(""));
});

test("the receiver and the closure are part of the key", () => {
  function weigh(n) {
    return n === 0 ? this.weight : light.weigh(n - 1) + heavy.weigh(n - 1);
  }
  const [light, heavy] = [1, 10].map((weight) => ({ weight, weigh }));
  assertEqual(light.weigh(40), 11 * 2 ** 39);
  const make = (base) => (n) => (n === 0 ? base : one(n - 1) + ten(n - 1));
  const [one, ten] = [make(1), make(10)];
  assertEqual(one(40), 11 * 2 ** 39);
});

test("a parameter may be reassigned before the return", () => {
  function sum(n) {
    if (n-- < 2) return n + 1;
    const first = sum(n--);
    return first + sum(n);
  }
  assertEqual(sum(70), fib(70));
});

test("each outer call sees what has changed", () => {
  let base = 1;
  const weights = [1];
  const total = (n) => (n === 0 ? base * weights[0] : total(n - 1) + total(n - 1));
  assertEqual(total(40), 2 ** 40);
  base = 2;
  weights[0] = 4;
  assertEqual(total(40), 2 ** 43);
});

test("what has an identity or an effect is made each time", () => {
  const fresh = (n) => (n === 0 ? {} : fresh(0) === fresh(0));
  const symbols = (n) => (n === 0 ? Symbol() : symbols(0) === symbols(0));
  String.prototype.boxed = function (n) {
    return n === 0 ? this : "a".boxed(0) === "a".boxed(0);
  };
  assertEqual([fresh(1), symbols(1), "a".boxed(1)], [false, false, false]);
  let calls = 0;
  const counted = (n) => (calls++, n < 2 ? n : counted(n - 1) + counted(n - 2));
  counted(10);
  assertEqual(calls, 177);
});

test("a throw halfway is not remembered", () => {
  let bad = 50;
  function checked(n) {
    const sum = n < 2 ? n : checked(n - 1) + checked(n - 2);
    if (n === bad) throw new RangeError(`at ${n}`);
    return sum;
  }
  assertThrows(RangeError, () => checked(70), "at 50");
  bad = -1;
  assertEqual(checked(70), fib(70));
});

test("a recursion that was switched off comes back when a call runs long", () => {
  let base = 1;
  const late = (n) => (n < 2 ? n * base : late(n - 1) + late(n - 2));
  for (let i = 0; i < 20000; i++) late(3);
  assertEqual(late(75), fib(75));
  base = 2;
  assertEqual(late(75), 2 * fib(75));
});
