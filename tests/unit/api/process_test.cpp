// Runtimes among threads and processes.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <set>

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

using namespace std::literals;

#if defined(__has_feature) && __has_feature(thread_sanitizer)
constexpr bool kUnderThreadSanitizer = true;
#else
constexpr bool kUnderThreadSanitizer = false;
#endif
// Its frames are several times as large.
#if defined(__has_feature) && __has_feature(address_sanitizer)
constexpr bool kUnderAddressSanitizer = true;
#else
constexpr bool kUnderAddressSanitizer = false;
#endif

constexpr const char* kDefineSum =
    "function sum(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s; }";

std::string sum_on(const Context& context) {
  context.eval(kDefineSum);
  return run(context, "let last; for (let i = 0; i < 50; i++) last = sum(70000); last");
}

int status_of_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    // A child that hangs must not hang the test.
    alarm(120);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

// As a host's own sandbox would: from now on, this system call fails if an argument has one of these bits.
bool refuse_system_call(uint32_t number, size_t argument, uint32_t bits) {
  const uint32_t place = offsetof(seccomp_data, args) + argument * sizeof(uint64_t);
  sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
                          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, place),
                          BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{std::size(filter), filter};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

// Options that add the tier or back end of each compile to `compiled`.
Options noting_compiles(std::set<std::string>& compiled, bool eager) {
  return {.eager = eager, .on_trace = [&](const tercel_trace_event& event) {
            for (const tercel_trace_field& field : std::span(event.fields, event.field_count)) {
              if (event.event == "compile"sv && (field.name == "tier"sv || field.name == "backend"sv))
                compiled.insert(field.text);
            }
          }};
}

TEST(Sandbox, WithoutExecutableMemoryScriptsAreInterpreted) {
  if (kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer allows no threads after a fork";
  constexpr const char* kMatches = "'ab1 '.repeat(5000).match(/[a-z]+\\d/g).length";
  for (const int warm_calls : {0, 2, 15}) {
    const auto child = [&] {
      // The code that is made before the refusal goes on running.
      std::set<std::string> compiled;
      const Runtime runtime(noting_compiles(compiled, true));
      const Context context(runtime);
      context.eval("function twice(n) { return 2 * n; }");
      for (int i = 0; i < warm_calls; ++i) context.get("twice")(i);
      if (warm_calls > 0) sum_on(Context(Runtime({.eager = true})));
      if (!refuse_system_call(SYS_mmap, 2, PROT_EXEC) || !refuse_system_call(SYS_mprotect, 2, PROT_EXEC))
        return false;
      // A fork gives up the code memory that is already mapped.
      const auto grandchild = [&] {
        compiled.clear();
        for (int i = 0; i < 100; ++i) {
          if (context.get("twice").call<int>(i) != 2 * i) return false;
        }
        return sum_on(context) == "210000" && run(context, kMatches) == "5000" && compiled.empty();
      };
      return status_of_child(grandchild) == 0;
    };
    EXPECT_EQ(status_of_child(child), 0) << warm_calls;
  }
}

TEST(Sandbox, WithoutThreadsCompilesRunOnTheCaller) {
  if (kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer allows no threads after a fork";
  const auto child = [&] {
    if (!refuse_system_call(SYS_clone3, 1, UINT32_MAX) || !refuse_system_call(SYS_clone, 0, CLONE_THREAD))
      return false;
    std::set<std::string> compiled;
    const Runtime runtime(noting_compiles(compiled, false));
    return sum_on(Context(runtime)) == "210000" && compiled.contains("optimizing") &&
           !tercel_set_timeout(runtime.raw(), 1000);
  };
  EXPECT_EQ(status_of_child(child), 0);
}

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
  for (int i = 0; i < 10'000; ++i) ASSERT_EQ(Context(Runtime()).eval<int>("[1, 2].length"), 2);
}

TEST(Fork, BothSidesGoOn) {
  if (kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer allows no threads after a fork";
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

TEST(Exit, MayComeDuringACompile) {
  if (kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer allows no threads after a fork";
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
