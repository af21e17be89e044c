// Generators and async functions that resume in optimized code. tests/unit/optimizer/ir_test.cpp shows that they do.
import { checkBody, each } from "./trials_fixture.mjs";

// Under --eager, a place where a function resumes has quick code after 10 times, and LLVM's after 30.
const STEPS = 70;

test("a generator keeps its variables, whatever they become", () => {
  function* nested(step) {
    let total = 0;
    const kept = { count: 0 };
    for (let i = 0; ; i++) {
      for (const j of [1, 2]) {
        const pair = [i, j];
        step = (yield total) ?? step;
        total += step * pair[1];
        kept.count++;
      }
      if (kept.count >= 2 * STEPS) return [i, kept.count];
    }
  }
  for (const late of [1, 0.5, 2 ** 31, "3"]) {
    const running = nested(1);
    let expected = running.next().value;
    for (let i = 0; i < 2 * STEPS - 1; i++) {
      expected += (i < STEPS ? 1 : late) * (1 + (i & 1));
      assertEqual(running.next(i === STEPS ? late : undefined).value, expected);
    }
    assertEqual(running.next(), { value: [STEPS - 1, 2 * STEPS], done: true });
  }
});

test("a generator goes on after its code was discarded while it waited", () => {
  const scale = { stepSize: 1 };
  function* steps() {
    for (let total = 0; ; ) yield (total += scale.stepSize);
  }
  const running = steps(), step = running.next.bind(running);
  let expected = 0;
  for (const size of [1, 2, 0.5]) {
    Object.defineProperty(scale, "stepSize", { value: size });
    for (let i = 0; i < STEPS; i++) assertEqual(step().value, (expected += size));
  }
});

test("throw and return reach a generator's handlers", () => {
  function* guarded(log) {
    try {
      for (let i = 0; ; i++) {
        try {
          yield i;
        } catch (error) {
          log.push(error, i);
        }
      }
    } finally {
      log.push("closed");
    }
  }
  const log = [];
  const running = guarded(log);
  for (let i = 0; i <= STEPS; i++) running.next();
  assertEqual([running.throw("oops").value, running.return(5)], [STEPS + 1, { value: 5, done: true }]);
  assertEqual(log, ["oops", STEPS, "closed"]);
});

test("a later place may save more variables than the first", () => {
  function* growing(seed) {
    yield seed;
    const a = [seed], b = seed + 0.5, c = `${seed}`, d = () => seed;
    yield seed;
    return [a, b, c, d(), this.name];
  }
  for (let i = 0; i < STEPS; i++) {
    const running = growing.call({ name: "self" }, i);
    running.next();
    running.next();
    assertEqual(running.next().value, [[i], i + 0.5, `${i}`, i, "self"]);
  }
});

test("an async function goes on after values and rejections", async () => {
  let total = 0;
  for (let i = 0; i < STEPS; i++) {
    try {
      total += await (i === STEPS - 5 ? Promise.reject(1000) : 1);
    } catch (error) {
      total += error;
    }
  }
  assertEqual(total, STEPS - 1 + 1000);
});

test("a generator whose steps are inlined", () => {
  const source = `function* steps(items, log) {
    let total = 0;
    try {
      for (const item of items) {
        if (item === "throw") throw new Error("thrown");
        if (item === "return") return "unseen";
        if (item === "again") log.running.next();
        if (item === "rare") yield [total, item, log.length];
        total += item;
        log.push(yield total);
      }
    } finally {
      if (items.closes) log.push("closed");
    }
  }`;
  const body = `subject.steps ??= ${source}; const log = []; const running = log.running = subject.steps(a, log); b?.(running);
    try { for (const total of running) { log.push(total); if (total > 99) break; } } catch (error) { log.push(error.message); }
    return [[...log], running.next()];`;
  const closing = Object.assign([1, 100, 2], { closes: true });
  const failing = { valueOf() { throw new Error("no value"); } };
  const trials = each([[1, 2, 0.5, 3]], [[1, 2, "x"]], [[1, 2, "throw"]], [[1, 2, "return", 3]], [[1, 2, "again"]], [[1, 2, "rare", 3]], [closing],
    [[1, 2, failing]], [[]], [[1, 2, 3], (running) => running.next()], [[1, 2], (running) => running.return()],
    [[1, 2], (running) => (running.next = () => ({ done: true }))]);
  checkBody(body, (i) => [[i & 3, 2, 3]], ...trials);
  checkBody(body, (i) => [[1, i & 1 ? "rare" : 2, 3]], ...trials);
});

test("inlined steps within inlined steps, and in patterns", () => {
  const body = `subject.made ??= [function* (n) { for (let i = 0; i < n; i++) yield i; }, function* (xs, f) { for (const x of xs) yield f(x); }];
    const [range, map] = subject.made; let sum = 0; for (const x of map(range(a), (x) => x + b)) sum += x;
    const [first, second, third = "none"] = range(a); return [sum, first, second, third];`;
  checkBody(body, (i) => [4, i], ...each([2, 1], [5, 0.5], [3, "s"], [3, 1n], [0, 1], [2.5, 2 ** 31 - 2]));
});
