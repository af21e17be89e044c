// Runtimes among threads and processes.

#include <pthread.h>
#include <unistd.h>

#include <future>

#include "tests/unit/api/process_support.h"

namespace tercel {
namespace {

using namespace std::literals;

TEST(Threads, EachHasItsRuntimes) {
  std::vector<std::future<std::string>> results(8);
  for (auto& result : results) {
    result = std::async(std::launch::async, [] {
      const Runtime runtime;
      const TimeLimit limit(runtime, 1h);
      return sum_on(Context(runtime));
    });
  }
  for (auto& result : results) EXPECT_EQ(result.get(), "210000");
}

TEST(Threads, PassARuntimeOn) {
  const Runtime runtime;
  const Context context(runtime);
  context.eval("var kept = []");
  for (int i = 1; i <= 4; ++i) {
    const auto step = [&] {
      runtime.collect_garbage();
      return run(context,
                 "try { (function f() { [0].map(f); })(); } catch (error) { kept.push(error); } kept.length");
    };
    EXPECT_EQ(std::async(std::launch::async, step).get(), std::to_string(i));
  }
}

TEST(Threads, AnErrorMayDieOnAnother) {
  const Runtime runtime;
  const Context context(runtime);
  std::vector<Error> errors;
  for (int i = 0; i < 100; ++i) {
    try {
      context.eval("null.a");
    } catch (const Error& error) {
      errors.push_back(error);
    }
  }
  [[maybe_unused]] const auto cleared = std::async(std::launch::async, [&] { errors.clear(); });
  for (int i = 0; i < 100; ++i) EXPECT_THROW(context.eval("null.b"), Error);
}

TEST(Threads, ASmallStackOverflowsAsAnError) {
  const auto body = [](void*) -> void* {
    for (const tercel_tier tier : kTiers) {
      const Runtime runtime({.max_tier = tier, .eager = true});
      const Context context(runtime);
      context.install_library();
      EXPECT_EQ(sum_on(context), "210000");
      for (const char* source :
           {"(function f() { f(); })()", "eval('['.repeat(1e5))",
            "JSON.parse('['.repeat(1e5) + ']'.repeat(1e5))",
            "var deep = []; for (let i = 0; i < 1e5; i++) deep = [deep]; structuredClone(deep)",
            "String(deep)"}) {
        EXPECT_EQ(run(context, source), "RangeError: Maximum call stack size exceeded") << source;
      }
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{kUnderAddressSanitizer ? 1024 : 256} << 10);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Runtimes, OneMayCallAnother) {
  const Runtime outer;
  const Runtime inner;
  const Context first(outer);
  const Context second(inner);
  first.set("ask", [&](const std::string& source) { return second.eval<std::string>(source); });
  second.set("collect", [&] { outer.collect_garbage(); });
  EXPECT_EQ(run(first, "['a'.repeat(2), ask('collect(), `b`')]"), "aa,b");
  EXPECT_EQ(run(first, "try { ask('missing') } catch (error) { error.name }"), "ReferenceError");
}

TEST(Runtimes, ManyLiveAtOnce) {
  // The sanitizer leaves room for only a few hundred regions.
  const std::vector<Runtime> runtimes(kUnderThreadSanitizer ? 50 : 1000);
  for (const Runtime& runtime : runtimes) ASSERT_EQ(Context(runtime).eval<int>("1 + 1"), 2);
}

// Address space would run out if regions were kept, and the leak checker sees the rest.
TEST(Runtimes, ComeAndGo) {
  for (int i = 0; i < (TERCEL_EMULATED ? 200 : 10'000); ++i)
    ASSERT_EQ(Context(Runtime()).eval<int>("[1, 2].length"), 2);
}

TEST(Fork, BothSidesGoOn) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  const Runtime runtime;
  const Context context(runtime);
  ASSERT_EQ(sum_on(context), "210000");
  {
    const TimeLimit starts_the_watchdog(runtime, 1h);
  }
  // The child frees the code that the parent has, and compiles other code that could take its place.
  const auto child = [&] {
    context.eval("sum = null");
    runtime.collect_garbage();
    context.eval(
        "for (let k = 0; k < 200; k++) Function('for (let i = 0, s = 1; i < 1e4; i++) s ^= i * ' + k)()");
    const bool computes = sum_on(Context(runtime)) == "210000";
    const TimeLimit limit(runtime, 10ms);
    return computes && run(context, "for (;;);") == "the script ran past its time limit";
  };
  EXPECT_EQ(status_of_child(child), 0);
  EXPECT_EQ(run(context, "sum(70000)"), "210000");
}

TEST(Fork, EachChildHasItsOwnRandomNumbers) {
  const Runtime runtime;
  const Context context(runtime);
  context.eval("function draw() { return Math.random(); } for (let i = 0; i < 1e5; i++) draw();");
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const auto draw = [&] {
    const auto number = context.eval<double>("draw()");
    return write(ends[1], &number, sizeof number) == sizeof number;
  };
  ASSERT_EQ(status_of_child(draw), 0);
  ASSERT_EQ(status_of_child([&] { return status_of_child(draw) == 0 && draw(); }), 0);
  ASSERT_TRUE(draw());
  double numbers[4];
  ASSERT_EQ(read(ends[0], numbers, sizeof numbers), ssize_t{sizeof numbers});
  EXPECT_EQ(std::set(std::begin(numbers), std::end(numbers)).size(), std::size(numbers));
  close(ends[0]);
  close(ends[1]);
}

TEST(Fork, NoLockOfAnotherThreadStaysHeld) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  if (kUnderAddressSanitizer) GTEST_SKIP() << "the sanitizer's own locks may stay held";
  const auto take_locks = [](const Context& context, const Runtime& runtime) {
    const TimeLimit limit(runtime, 1h);
    for (int i = 0; i < 1000; ++i) tercel_time_to_next_task(runtime.raw());
    return context.eval<bool>(
        "RegExp('\\\\p{Lu}', 'iu').test('é') && 'a'.localeCompare('B') < 0 && !!Date()");
  };
  const Runtime runtime;
  const Context context(runtime);
  std::atomic<bool> is_over = false;
  [[maybe_unused]] const auto other = std::async(std::launch::async, [&] {
    const Runtime own;
    for (const Context own_context(own); !is_over;) take_locks(own_context, own);
  });
  for (int i = 0; i < 100 && !HasFailure(); ++i)
    EXPECT_EQ(status_of_child([&] { return take_locks(context, runtime); }), 0);
  is_over = true;
}

TEST(Fork, TheChildHasNoSleepersToWake) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  alignas(8) uint8_t memory[8] = {};
  const tercel_bytes bytes{memory, sizeof memory, true};
  const auto share = [&](const Context& context) {
    tercel_value view;
    ASSERT_EQ(tercel_wrap_bytes(context.raw(), &bytes, nullptr, nullptr, &view), TERCEL_OK);
    ASSERT_EQ(tercel_set(context.raw(), tercel_global(context.raw()), "view", view), TERCEL_OK);
    context.eval("var cells = new Int32Array(view.buffer)");
  };
  const Runtime runtime;
  const Context context(runtime);
  const TimeLimit hang_guard(runtime, 2min);
  share(context);
  [[maybe_unused]] const auto sleeper = std::async(std::launch::async, [&] {
    const Runtime own_runtime;
    const Context own(own_runtime);
    share(own);
    own.eval("while (Atomics.wait(cells, 0, 0) !== 'not-equal');");
  });
  for (int i = 0; i < 20; ++i) {
    context.eval("while (Atomics.notify(cells, 0) === 0); Atomics.wait(cells, 1, 0, 1)");
    EXPECT_EQ(status_of_child([&] { return context.eval<int>("Atomics.notify(cells, 0)") == 0; }), 0);
  }
  context.eval("Atomics.store(cells, 0, 1); Atomics.notify(cells, 0)");
}

TEST(Fork, TheChildFinishesTheCompilesThatWereWaiting) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  for (int round = 0; round < 10; ++round) {
    std::set<std::string> compiled;
    const Runtime runtime(noting_compiles(compiled, false));
    const Context context(runtime);
    context.eval(kDefineSum);
    const Value sum = context.get("sum");
    const auto goes_on = [&] {
      while (!compiled.contains("optimizing")) sum(100);
      return true;
    };
    // One of these rounds ends with a job in the queue.
    for (int i = 0; i < 20 * round; ++i) sum(100);
    EXPECT_EQ(status_of_child(goes_on), 0) << round;
  }
}

TEST(Exit, MayComeDuringACompile) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  if (kUnderAddressSanitizer) GTEST_SKIP() << "a runtime that is alive at exit counts as a leak";
  for (int round = 1; round <= 10; ++round) {
    const auto child = [&] {
      const Runtime runtime;
      const Context context(runtime);
      context.set("exit", [] { std::exit(0); });
      context.set("rounds", round * 20);
      context.eval(kDefineSum);
      context.eval("for (let i = 0; i < rounds; i++) sum(20000); exit()");
      return false;
    };
    std::fflush(nullptr);
    EXPECT_EQ(status_of_child(child), 0) << round;
  }
}

}  // namespace
}  // namespace tercel
