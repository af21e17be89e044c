// trace(--eager): memo +walk .*dropped: it reached `valueOf`
// trace(--max-tier=template): memo +walk .*dropped: it reached a getter
// trace(--eager): memo +walk .*dropped: it read a shared buffer
// trace(--max-tier=interpreter): memo +walk .*dropped: it reached `now`
// trace(--eager): compile +walk .*optimizing llvm

let effects = 0;
const bump = () => (effects++, 1);

// Proves and warms up a recursion whose leaves evaluate `leaf`, and then lets `spoil` make that impure. Each of the
// 64 leaves must then have its effect: at once, and again when the tiers have adapted.
function checkGuard(declarations, leaf, spoil, effectsPerLeaf = 1) {
  for (const warmUps of [1, 12]) {
    const [walk, change] = new Function("bump", `${declarations};
      function walk(n) { return n === 0 ? ${leaf} : walk(n - 1) + walk(n - 1); }
      return [walk, () => { ${spoil} }];`)(bump);
    // This saves so much that the drops below do not switch the function off.
    assertEqual(walk(20), 2 ** 20);
    for (let i = 1; i < warmUps; i++) walk(3);
    const undo = change();
    for (let round = 0; round < 3; round++) {
      effects = 0;
      assertEqual(walk(6), 64);
      assertEqual(effects, 64 * effectsPerLeaf, `${spoil}, round ${round}`);
    }
    undo?.();
  }
}

test("a getter", () => {
  checkGuard("let o = {size: 1}", "o.size", "Object.defineProperty(o, 'size', {get: bump});");
  checkGuard("let o = {size: 1}", "o.size", "o = new (class { get size() { return bump(); } });");
  checkGuard("let a = [1]", "a[0]", "Object.defineProperty(a, 0, {get: bump});");
  checkGuard("globalThis.size = 1", "size", "Object.defineProperty(globalThis, 'size', {get: bump}); return () => delete globalThis.size;");
});

test("a proxy", () => {
  checkGuard("let o = {size: 1}", "o.size", "o = new Proxy(o, {get: bump});");
  checkGuard("let o = {size: 1}", "+('size' in o)", "Object.setPrototypeOf(o = {}, new Proxy({}, {has: bump}));");
  checkGuard("let one = () => 1", "one()", "one = new Proxy(one, {apply: bump});");
});

test("a conversion", () => {
  checkGuard("let x = 1", "x * 1", "x = {valueOf() { return bump(); }};");
  checkGuard("let x = 1", "Math.abs(x)", "x = {valueOf() { return bump(); }};");
  checkGuard("let x = 1", "+`${x}`", "x = {toString: bump};");
});

test("an iterator, or Symbol.hasInstance", () => {
  checkGuard("let a = [1]; const first = ([x]) => x", "first(a)", "a = {*[Symbol.iterator]() { yield bump(); }};");
  checkGuard("class A {} const a = new A", "+(a instanceof A)", "Object.defineProperty(A, Symbol.hasInstance, {value: bump});");
});

test("a replaced builtin", () => {
  checkGuard("", "Math.sign(1)", "const {sign} = Math; Math.sign = bump; return () => (Math.sign = sign);");
});

test("a rebound name", () => {
  checkGuard("let one = () => 1", "one()", "one = bump;");
  checkGuard("let one = () => 1", "one()", "one = bump.bind(null);");
  checkGuard("", "1", "const inner = walk; walk = (n) => (n === 0 && bump(), inner(n));");
});

test("a host function", () => {
  checkGuard("let clock = () => 1", "Math.sign(clock())", "clock = performance.now;", 0);
});

test("a shared buffer", () => {
  checkGuard("let bytes = new Uint8Array([1])", "bytes[0]", "(bytes = new Uint8Array(new SharedArrayBuffer(1)))[0] = 1;", 0);
});

test("a helper that was optimized while no table was open still reports its impure call", () => {
  const counter = { calls: 0 };
  const count = (o) => { o.calls++; };
  const leaf = (n) => { count(counter); return n; };
  const fib = (n) => (n < 2 ? leaf(n) : fib(n - 1) + fib(n - 2));
  for (let i = 0; i < 100; i++) leaf(i);
  counter.calls = 0;
  assertEqual([fib(18), counter.calls], [2584, 4181]);
});
