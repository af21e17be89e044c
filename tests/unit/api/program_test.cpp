// Code that is compiled once: programs, their saved bytes, and texts that come again.

#include <thread>

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

constexpr std::string_view kLibrary = R"(
  var runs = (globalThis.runs ?? 0) + 1;
  const tag = (strings) => strings[0];
  class Counter { static #made = 0; constructor() { this.id = ++Counter.#made; } }
  function* squares(n) { for (let i = 0; i < n; i++) yield i * i; }
  function unused() { return () => /never/.test("é"); }
  const sum = (n) => { let total = 0n; for (const x of squares(n)) total += BigInt(x); return total + 10n ** 20n; };
  [runs, new Counter().id, tag`é€`, sum(300), /(?<a>b+)/d.exec("abbc").groups.a, eval("runs + 1"), sum.length].join()
)";
constexpr std::string_view kAnswer = "1,1,é€,100000000000008955050,bb,2,1";

size_t compiled(const Program& program) { return tercel_program_compiled_count(program.raw()); }

std::string run_in_new_runtime(const Program& program, const Options& options = {}) {
  const Runtime runtime(options);
  return Context(runtime).run<std::string>(program);
}

TEST(Programs, CompileEachFunctionOnceAndOnlyWhenItIsCalled) {
  const Program program(kLibrary);
  const size_t at_first = compiled(program);
  EXPECT_EQ(run_in_new_runtime(program), kAnswer);
  const size_t after_one_run = compiled(program);
  EXPECT_GT(after_one_run, at_first);
  for (const tercel_tier tier : kTiers)
    EXPECT_EQ(run_in_new_runtime(program, {.max_tier = tier, .eager = true}), kAnswer);
  EXPECT_EQ(compiled(program), after_one_run);

  const Runtime runtime;
  const Context context(runtime);
  context.run(program);
  context.eval("unused()");
  EXPECT_EQ(compiled(program), after_one_run + 1);
}

// From the third on, a context copies what the second has linked.
TEST(Programs, GiveEachContextOfARuntimeItsOwnCells) {
  const Program library(kLibrary);
  const Program probe(R"(
    const site = () => ((strings) => strings)`a`, pattern = () => /a+/g, list = () => [1, "two", 3n];
    const make = (name) => ({[name]: class {}})[name];
    function assign() { "use strict"; try { maybe = 1; return "set"; } catch { return "undeclared"; } }
    const inner = () => () => ({rareKey: 1n << 70n});
    let failure; try { (class Named {})(); } catch (error) { failure = error.message; }
    const all = [site(), pattern(), list(), inner(), inner()()];
    list()[0] = 9; pattern().exec("aa");
    [all.every((each) => each instanceof Object), site() === site(), pattern().lastIndex, list(), inner()().rareKey,
     make("own").name, failure.includes("Named"), assign()].join())");
  for (const tercel_tier tier : kTiers) {
    const Runtime runtime({.max_tier = tier, .eager = true});
    std::vector<Context> contexts;
    for (int i = 0; i < 8; ++i) {
      // Those that linked first die meanwhile.
      if (i >= 3) contexts.erase(contexts.begin());
      runtime.collect_garbage();
      if (i == 5) runtime.savepoint();
      const Context& context = contexts.emplace_back(runtime);
      if (i % 2) context.eval("var maybe");
      EXPECT_EQ(context.run<std::string>(library), kAnswer);
      EXPECT_EQ(context.run<std::string>(probe),
                std::string("true,true,0,1,two,3,1180591620717411303424,own,true,") +
                    (i % 2 ? "set" : "undeclared"));
      if (i >= 5) runtime.rewind();
    }
  }
}

TEST(Programs, LeaveNothingLinkedInARuntimeThatNoLongerUsesThem) {
  std::string source = "const o = {};";
  for (int i = 0; i < 5000; ++i) source += "o.name" + std::to_string(i) + ";";
  const Runtime runtime;
  const auto size_after = [&](const Program& program) {
    for (const Context& context : {Context(runtime), Context(runtime), Context(runtime)})
      context.run(program);
    runtime.collect_garbage();
    runtime.collect_garbage();
    return runtime.memory_used();
  };
  const size_t before = size_after(Program("1"));
  EXPECT_LT(size_after(Program(source)), before + (100 << 10));
}

TEST(Programs, ReportASyntaxErrorWithItsPlace) {
  try {
    const Program program("let a;\nfunction f() { let b, b; }", "bad.js");
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.name(), "SyntaxError");
    EXPECT_EQ(error.stack().at(0).file, "bad.js");
    EXPECT_EQ(error.stack().at(0).line, 2U);
  }
}

TEST(Programs, MayBeModules) {
  const Program counter("export let n = 0; export const next = () => ++n;", "counter",
                        Program::Kind::kModule);
  const Program main("import {next} from 'counter'; export default await next();", "main",
                     Program::Kind::kModule);
  const Runtime runtime({.on_import = [&](const Import& import) { import.resolve(counter); }});
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Context(runtime).run(main).get<int>("default"), 1);
}

TEST(Programs, LastAsLongAsTheirFunctions) {
  const Runtime runtime;
  const Context context(runtime);
  const Value function =
      context.run(Program("(function later(x) { return [x].map((y) => y + 1) + later; })"));
  runtime.collect_garbage();
  EXPECT_TRUE(function.call<std::string>(1).starts_with("2function later(x)"));
}

TEST(Programs, AreChargedOnceToARuntimeUntilItsLastUse) {
  constexpr size_t kSize = 4 << 20;
  const Program program("var f = () => 1; //" + std::string(kSize, '.'));
  const Runtime runtime;
  std::vector<Context> contexts;
  for (int i = 0; i < 5; ++i) contexts.emplace_back(runtime).run(program);
  runtime.collect_garbage();
  EXPECT_GT(runtime.memory_used(), kSize);
  EXPECT_LT(runtime.memory_used(), 2 * kSize);
  contexts.clear();
  runtime.collect_garbage();
  EXPECT_LT(runtime.memory_used(), kSize / 2);
}

TEST(Programs, AreSharedByThreads) {
  for (int round = 0; round < 10; ++round) {
    const Program program(kLibrary);
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([program] {
        EXPECT_EQ(run_in_new_runtime(program), kAnswer);
        EXPECT_TRUE(Program(kLibrary, "copy", Program::Kind::kScript, program.save()).was_loaded());
      });
    }
  }
}

TEST(Programs, LoadWhatWasCompiled) {
  const Program first(kLibrary);
  run_in_new_runtime(first);
  const Program second(kLibrary, "other name", Program::Kind::kScript, first.save());
  ASSERT_TRUE(second.was_loaded());
  EXPECT_EQ(compiled(second), compiled(first));
  EXPECT_EQ(run_in_new_runtime(second), kAnswer);
  EXPECT_EQ(compiled(second), compiled(first));

  const Runtime runtime;
  const Context context(runtime);
  context.run(second);
  EXPECT_EQ(run(context, "unused()()"), "false");
}

TEST(Programs, RefuseBytesThatAreCutOrChangedOrOfAnotherSource) {
  const std::string source = "const f = (x) => x + 1; String(f(1))";
  const Program first(source);
  run_in_new_runtime(first);
  std::vector<uint8_t> bytes = first.save();
  const auto loads = [](std::string_view text, std::span<const uint8_t> saved, Program::Kind kind = {}) {
    return Program(text, "", kind, saved).was_loaded();
  };
  ASSERT_TRUE(loads(source, bytes));
  for (size_t i = 0; i < bytes.size(); ++i) {
    ASSERT_FALSE(loads(source, std::span(bytes).first(i))) << i;
    bytes[i] ^= 1 << i % 8;
    ASSERT_FALSE(loads(source, bytes)) << i;
    bytes[i] ^= 1 << i % 8;
  }
  EXPECT_FALSE(loads(source, bytes, Program::Kind::kModule));
  EXPECT_EQ(run_in_new_runtime(Program("const f = (x) => x + 2; String(f(1))", "", {}, bytes)), "3");
}

TEST(RepeatedText, SharesNothingThatScriptsCanSee) {
  const Runtime runtime;
  for (int i = 0; i < 3; ++i) {
    const Context context(runtime);
    EXPECT_EQ(run(context, kLibrary), kAnswer);
    EXPECT_EQ(
        run(context, "var f = Function('return 1'); f.n = (f.n ?? 0) + 1; [f.n, Function('return 1').n]"),
        "1,");
    EXPECT_EQ(run(context, "var site = () => (0, eval)('((s) => s)`a`'); site() === site()"), "false");
    EXPECT_EQ(run(context, "[1, 2].map((x) => eval('x')).concat(((y, x = 7) => eval('x'))())"), "1,2,7");
  }
}

TEST(RepeatedText, MeansWhatItsContextMakesOfIt) {
  const Runtime runtime;
  const Context plain(runtime);
  const Context lexical(runtime);
  plain.eval("var name = 'property'");
  lexical.eval("const name = 'constant'");
  constexpr std::string_view kText =
      "(() => { try { return name += '!'; } catch (error) { return error.name; } })()";
  EXPECT_EQ(run(plain, kText), "property!");
  EXPECT_EQ(run(lexical, kText), "TypeError");
  EXPECT_EQ(run(Context(runtime), kText), "ReferenceError");
  EXPECT_NE(plain.eval<std::string>("Error().stack", "a.js"),
            plain.eval<std::string>("Error().stack", "b.js"));
}

}  // namespace
}  // namespace tercel
