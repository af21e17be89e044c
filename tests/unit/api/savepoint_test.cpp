// After a rewind, a runtime is as it was at its savepoint.

#include <random>

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

using namespace std::chrono_literals;

class Savepoint : public ApiTest {
 protected:
  Savepoint() { context_.install_library(); }
};

constexpr std::string_view kState = R"(
  class Point { #hidden = 1; constructor(x) { this.x = x; } get y() { return this.x * 2; } tick() { return this.#hidden++; } }
  let count = 0, text = "a".repeat(40);
  const limit = {n: 30}, point = new Point(1), list = [1, 2, 3], doubles = [0.5, 1.5], big = Array(5000).fill(1);
  const table = {}, map = new Map([[1, 2], ["k", point]]), set = new Set("abc"), weak = new WeakMap([[point, 1]]);
  const buffer = new ArrayBuffer(64, {maxByteLength: 4096}), bytes = new Uint8Array(buffer), words = new Int32Array(3000);
  const pattern = /a+/g, date = new Date(0), rope = text + text.toUpperCase(), walk = map.keys();
  const numbers = (function* () { for (let i = 0; ; i++) count += (yield i) ?? 0; })();
  const next = ((n) => () => ++n)(0), pending = Promise.withResolvers(), ref = new WeakRef(limit);
  const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
  pending.promise.then((value) => { count += value; });
  for (let i = 0; i < 200; i++) table["k" + i] = i;
  function hot() {
    let sum = 0;
    for (let i = 0; i < limit.n; i++) sum += point.y + (list[i % 3] ?? 0) + Math.abs(-i) + words[i] + doubles[i & 1];
    for (const item of list) sum += item;
    return sum;
  }
  function probe() {
    return JSON.stringify([count, text, hot(), point.tick(), Object.entries(point), list, doubles, big.join().length,
      Object.keys(table).length, table.k7, [...map.keys()], [...set], weak.get(point), weak.has(list), buffer.detached || [...bytes],
      words.reduce((a, b) => a + b), pattern.lastIndex, pattern.source, RegExp.lastMatch, +date, rope.at(-1), walk.next(),
      numbers.next(1), next(), ref.deref() === limit, fib(15), Object.keys(globalThis).length, ({}).extra, [].extra,
      Object.isFrozen(list), typeof added, Symbol.keyFor(Symbol.for("s")), Reflect.ownKeys(Math).length]);
  }
  for (let i = 0; i < WARM; i++) hot(), fib(12);
)";

// Each has N for a small number.
constexpr const char* kSteps[] = {
    "count += N",
    "text += N",
    "limit.n = N",
    "point.x = N + 0.5",
    "point['p' + N] = {n: N}",
    "delete point.x",
    "point.x = 'N'",
    "Object.defineProperty(Point.prototype, 'y', {value: N, configurable: true})",
    "Object.setPrototypeOf(point, {y: N, tick() {}})",
    "list.push(N)",
    "list.length = N",
    "list[N] = 'x'",
    "list.shift()",
    "Object.freeze(list)",
    "doubles[N] = {}",
    "big[N * 99] = [N]",
    "big.length = N",
    "big.splice(N, 900)",
    "delete table['k' + N]",
    "for (let i = 0; i < 300; i++) table['n' + i + N] = i",
    "map.set({}, N)",
    "map.delete(1)",
    "map.clear()",
    "for (let i = 0; i < 99; i++) set.add('s' + i * N)",
    "weak.set(list, N)",
    "weak.delete(point)",
    "bytes.fill(N)",
    "buffer.resize(N * 50)",
    "buffer.transfer()",
    "words.fill(N, N)",
    "words.buffer.transfer(N)",
    "pattern.test('b'.repeat(N) + 'aa')",
    "pattern.compile('bN')",
    "date.setFullYear(2000 + N)",
    "rope.indexOf('N')",
    "table[rope] = N",
    "numbers.next(N)",
    "numbers.return()",
    "next()",
    "walk.next()",
    "pending.resolve(N)",
    "Math.abs = () => N",
    "Math.extra = N",
    "Object.prototype.extra = N",
    "Array.prototype[N] = 5",
    "Array.prototype[Symbol.iterator] = function* () { yield N; }",
    "globalThis['gN'] = (N).toLocaleString('de')",
    "(0, eval)('var added = N')",
    "new Function('return N')()",
    "for (let i = 0; i < 3000; i++) hot()",
    "for (let i = 0; i < 3e4; i++) big[i % 5000] = {i, s: 'x' + i}",
    "collect()",
    "setTimeout(() => count++, 0)",
    "queueMicrotask(() => count++)",
    "Symbol.for('sN')",
    "new Uint8Array(1e9)",
    "stop()",
    "(function dive() { dive(); })()",
    "Temporal.PlainDate.from('2020-01-01').add({days: N})",
    "probe()"};

std::string write_request(std::mt19937& random) {
  std::string request;
  for (size_t steps = random() % 12; steps > 0; --steps) {
    std::string step = kSteps[random() % std::size(kSteps)];
    const std::string number = std::to_string(random() % 40);
    for (size_t at = 0; (at = step.find('N', at)) != std::string::npos; ++at) {
      if (std::islower(step[at + 1]) == 0) step.replace(at, 1, number);
    }
    request += "try { " + step + "; } catch (error) { text += error.name; }\n";
  }
  return request + "probe()";
}

class Server {
 public:
  Server(const Options& options, int warm_up_runs) : runtime(options) {
    context.install_library();
    context.set("WARM", warm_up_runs);
    context.set("collect", [this] { runtime.collect_garbage(); });
    context.set("stop", [] { throw Stopped(TERCEL_INTERRUPTED); });
    context.eval(kState);
  }

  std::string serve(const std::string& request) const {
    const std::string answer = run(context, request);
    return answer + run(context, "probe()");
  }

  Runtime runtime;
  Context context{runtime};
};

TEST(GeneratedRequests, GiveWhatAFreshRuntimeGives) {
  constexpr size_t kLimit = 32 << 20;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const int warm_up_runs : {0, 30, 3000}) {
    const Server server({.memory_limit = kLimit, .eager = warm_up_runs == 30}, warm_up_runs);
    server.runtime.savepoint();
    const size_t used = server.runtime.memory_used();
    for (int i = 0; i < 120; ++i) {
      const std::string request = write_request(random);
      const Server fresh({.memory_limit = kLimit, .max_tier = TERCEL_TIER_INTERPRETER}, 0);
      ASSERT_EQ(server.serve(request), fresh.serve(request)) << request;
      server.runtime.rewind();
      ASSERT_LE(server.runtime.memory_used(), used + 4096) << request;
    }
  }
}

TEST_F(Savepoint, IsNeededAndIsRefusedInsideACallback) {
  EXPECT_THROW(runtime_.rewind(), std::logic_error);
  runtime_.savepoint();
  context_.set("back", [&] { runtime_.rewind(); });
  EXPECT_THROW(context_.eval("back()"), Error);
}

TEST_F(Savepoint, IsReplacedByALaterOne) {
  context_.eval("var list = [1]");
  for (const char* expected : {"1,2", "1,2,2"}) {
    context_.eval("list.push(2)");
    runtime_.savepoint();
    context_.eval("list.push(3)");
    runtime_.rewind();
    EXPECT_EQ(run("list"), expected);
  }
}

TEST_F(Savepoint, UndoesModulesJobsAndTimers) {
  context_.eval_module("export let n = 0; export const add = () => ++n;", "early");
  context_.eval("var log = []; setTimeout(() => log.push('early'), 1)");
  runtime_.savepoint();
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(run("import('late').catch(() => new Promise((done) => setTimeout(done, 5))).then(() => log)"),
              "early");
    EXPECT_EQ(
        context_.eval_module("import {add} from 'early'; export default add();", "late").get<int>("default"),
        1);
    context_.eval("setInterval(() => log.push('timer'), 1); Promise.resolve().then(() => log.push('job'))");
    runtime_.rewind();
  }
}

TEST_F(Savepoint, UndoesAScriptThatRanOutOfTime) {
  context_.eval("var list = []");
  runtime_.savepoint();
  {
    const TimeLimit limit(runtime_, 20ms);
    EXPECT_THROW(context_.eval("for (let i = 0; ; i++) list[i % 1000] = {i}"), Stopped);
  }
  runtime_.rewind();
  EXPECT_EQ(run("list.length"), "0");
}

TEST_F(Savepoint, ReleasesLaterHandlesAndFinalizesLaterObjectsOnce) {
  struct Token {
    std::shared_ptr<int> owner;
  };
  const auto early = std::make_shared<int>();
  const auto late = std::make_shared<int>();
  context_.define_class<Token>("Token");
  context_.set("token", Token{early});
  const Value kept = context_.eval("[1]");
  runtime_.savepoint();
  for (int i = 0; i < 3; ++i) {
    const Value made = context_.value(Token{late});
    const Context other(runtime_);
    other.set("f", [late] {});
    context_.set("token", made);
    if (i == 1) runtime_.collect_garbage();
    runtime_.rewind();
    EXPECT_EQ(late.use_count(), 1);
    EXPECT_EQ(context_.get("token").as<Token&>().owner, early);
    EXPECT_THROW(made.to_string(), Error);
    EXPECT_THROW(other.eval("1"), Error);
    EXPECT_EQ(kept.to_string(), "1");
  }
  runtime_ = Runtime();
  EXPECT_EQ(early.use_count(), 1);
}

TEST_F(Savepoint, DoesNotRepeatRandomNumbers) {
  const Value draw = context_.eval("Math.random(); () => Math.random() + ''");
  runtime_.savepoint();
  const auto first = draw.call<std::string>();
  runtime_.rewind();
  EXPECT_NE(draw.call<std::string>().substr(0, 12), first.substr(0, 12));
}

TEST_F(Savepoint, KeepsFormattersUsable) {
  context_.eval(
      "var format = new Intl.DateTimeFormat('en', {timeZone: 'UTC'}); format.format(0); "
      "(1).toLocaleString('de')");
  runtime_.savepoint();
  const size_t used = runtime_.memory_used();
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(
        run("format.formatRange(0, 1) + ' ' + (1e3).toLocaleString('de') + ' ' + (1e3).toLocaleString('en')"),
        "1/1/1970 1.000 1,000");
    runtime_.rewind();
    EXPECT_EQ(runtime_.memory_used(), used);
  }
}

TEST(SavedCode, StaysThoughARequestInvalidatesIt) {
  std::map<std::string, int> events;
  const Runtime runtime({.eager = true, .on_trace = [&](const tercel_trace_event& event) {
                           if (event.location.function == std::string_view("hot")) ++events[event.event];
                         }});
  const Context context(runtime);
  context.eval(R"(class Shape { area() { return 2; } } const shape = new Shape;
                  function hot(n) { return shape.area() * n; } for (let i = 0; i < 100; i++) hot(i);)");
  runtime.savepoint();
  for (int i = 0; i < 3; ++i) {
    events.clear();
    EXPECT_EQ(run(context, "let sum = 0; for (let i = 0; i < 100; i++) sum += hot(i); sum"), "9900");
    EXPECT_EQ(events["compile"] + events["exit"] + events["invalidate"], 0);
    EXPECT_EQ(run(context, "Shape.prototype.area = () => 3; hot(2)"), "6");
    EXPECT_GE(events["invalidate"], 1);
    runtime.rewind();
  }
}

TEST(SavedCode, ReliesOnAPropertyThatEachRequestOverwrites) {
  const Runtime runtime({.eager = true});
  const Context context(runtime);
  context.eval(R"(const limits = {most: 2}, hot = () => limits.most, write = (n) => { limits.most = n; };
                  function* steps() { for (;;) yield limits.most; }
                  const running = steps(); for (let i = 0; i < 100; i++) hot(), running.next();)");
  runtime.savepoint();
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(run(context, "hot() + running.next().value"), "4");
    EXPECT_EQ(
        run(context,
            "let sum = 0; for (let i = 0; i < 100; i++) write(i), sum += hot() + running.next().value; sum"),
        "9900");
    runtime.rewind();
  }
}

}  // namespace
}  // namespace tercel
