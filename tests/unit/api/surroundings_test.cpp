// Hosts that are sandboxed, limited, locked in memory or real-time, or have changed a mode or a time zone.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cfenv>
#include <filesystem>
#include <fstream>

#include "tests/unit/api/process_support.h"

namespace tercel {
namespace {

using namespace std::literals;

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

TEST(Sandbox, WithoutExecutableMemoryScriptsAreInterpreted) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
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
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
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

// The scheduling policies of the other threads.
std::multiset<int> policies_of_others() {
  std::multiset<int> policies;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (const int id = std::stoi(task.path().filename()); id != gettid())
      policies.insert(sched_getscheduler(id));
  }
  return policies;
}

bool become_real_time() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  const sched_param parameters{.sched_priority = 1};
  return sched_setaffinity(0, sizeof one, &one) == 0 && sched_setscheduler(0, SCHED_FIFO, &parameters) == 0;
}

TEST(RealTime, OnlyTheWatchdogOutranksTheCaller) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  if (status_of_child(become_real_time) != 0) GTEST_SKIP() << "real-time scheduling is not allowed";
  for (const bool is_watchdog_older : {false, true}) {
    const auto child = [&] {
      const Runtime runtime;
      const Context context(runtime);
      if (is_watchdog_older) tercel_set_timeout(runtime.raw(), 1e6);
      if (!become_real_time() || sum_on(context) != "210000") return false;
      const TimeLimit limit(runtime, 10ms);
      const bool was_stopped = run(context, "for (;;);") == "the script ran past its time limit";
      const std::multiset<int> policies = policies_of_others();
      return was_stopped && policies.count(SCHED_FIFO) == 1 && policies.contains(SCHED_OTHER);
    };
    EXPECT_EQ(status_of_child(child), 0) << is_watchdog_older;
  }
}

TEST(TimeZone, FollowsTheHost) {
  const auto child = [] {
    const Runtime runtime;
    const Context context(runtime);
    const auto hour = [&] {
      tzset();
      return context.eval<int>("new Date(1751371200000).getHours()");
    };
    clearenv();
    const int usual = hour();
    setenv("OTHER", "1", 1);
    std::vector<int> hours = {hour() - usual};
    // The last two have the same abbreviations and standard offset.
    for (const char* zone : {"Asia/Tokyo", "America/Denver", "America/Phoenix"}) {
      setenv("TZ", zone, 1);
      hours.push_back(hour());
    }
    unsetenv("TZ");
    hours.push_back(hour() - usual);
    static char variable[] = "TZ=AAA-1";
    unsetenv("OTHER");
    putenv(variable);
    hours.push_back(hour());
    variable[7] = '2';
    hours.push_back(hour());
    return hours == std::vector{0, 21, 6, 5, 0, 13, 14} &&
           run(context, "Date().slice(25)") == "GMT+0200 (GMT+02:00)";
  };
  EXPECT_EQ(status_of_child(child), 0);
}

bool set_limit(int resource, rlim_t amount) {
  const rlimit limit{amount, amount};
  return setrlimit(resource, &limit) == 0;
}

// Whether a new runtime compiles, computes, and ends a runaway recursion with an error.
bool works_in_full() {
  std::set<std::string> compiled;
  const Runtime runtime(noting_compiles(compiled, true));
  const Context context(runtime);
  return sum_on(context) == "210000" && compiled.contains("optimizing") &&
         run(context, "(function f() { [0].map(f); })()") == "RangeError: Maximum call stack size exceeded";
}

TEST(Resources, NoFileMayBeWritten) {
  if (TERCEL_EMULATED) GTEST_SKIP() << "QEMU can map only a file twice";
  EXPECT_EQ(status_of_child([] { return set_limit(RLIMIT_FSIZE, 0) && works_in_full(); }), 0);
}

TEST(Resources, NoDescriptorIsFree) {
  if (TERCEL_EMULATED) GTEST_SKIP() << "QEMU can map only a file twice";
  if (kUnderAddressSanitizer || kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer needs descriptors";
  EXPECT_EQ(status_of_child([] { return set_limit(RLIMIT_NOFILE, 0) && works_in_full(); }), 0);
}

TEST(Resources, ThereIsNoProc) {
  if (kUnderAddressSanitizer || kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer needs /proc";
  const auto hide_proc = [] {
    return unshare(CLONE_NEWNS) == 0 && mount("", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           mount("none", "/proc", "tmpfs", 0, nullptr) == 0;
  };
  if (status_of_child(hide_proc) != 0) GTEST_SKIP() << "mounting is not allowed";
  EXPECT_EQ(status_of_child([&] { return hide_proc() && works_in_full(); }), 0);
}

size_t resident_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST(Resources, LockedMemoryHoldsOnlyWhatIsUsed) {
  if (kUnderAddressSanitizer || kUnderThreadSanitizer) GTEST_SKIP() << "the sanitizer ignores mlockall";
  const auto lock = [] { return set_limit(RLIMIT_MEMLOCK, RLIM_INFINITY) && mlockall(MCL_FUTURE) == 0; };
  if (status_of_child(lock) != 0) GTEST_SKIP() << "locking memory is not allowed";
  const auto child = [&] {
    const size_t before = resident_bytes();
    if (!lock()) return false;
    const Runtime runtime({.memory_limit = size_t{1} << 20, .use_threads = false});
    const Context context(runtime);
    return run(context, "var kept = new ArrayBuffer(0, {maxByteLength: 2 ** 28}); 1 + 1") == "2" &&
           resident_bytes() - before < size_t{32} << 20;
  };
  EXPECT_EQ(status_of_child(child), 0);
}

#if defined(__aarch64__)
uint32_t control_bits() { return __builtin_arm_rsr64("fpcr"); }
void flush_to_zero() { __builtin_arm_wsr64("fpcr", control_bits() | 1 << 24); }
#else
uint32_t control_bits() { return __builtin_ia32_stmxcsr() & ~0x3FU; }
void flush_to_zero() { __builtin_ia32_ldmxcsr(control_bits() | 0x8040); }
#endif

TEST(FloatMode, TheScriptHasTheDefaultAndTheHostItsOwn) {
  constexpr const char* kCompute =
      "function f(x) { return [5e-324 * x > 0, 0.1 * x + 0.2, x / 10, 1 / (1.5 * x - 1.5), 0 / (x - 1)]; }"
      "let last; for (let i = 0; i < 200; i++) { check(), half(i), last = f(1); }"
      "console.log(1), `${last} ${(1e-300).toString(2).length} ${+'0.1'} ${Math.fround(0.1)}`";
  const std::function<void()> changes[] = {flush_to_zero, [] { fesetround(FE_DOWNWARD); },
                                           [] { fesetround(FE_UPWARD); },
                                           [] { feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT); }};
  for (const auto& change : changes) {
    for (const tercel_tier tier : kTiers) {
      const auto child = [&] {
        change();
        const uint32_t own = control_bits();
        int strangers = 0;
        const auto check = [&] { strangers += control_bits() != own; };
        std::string result;
        {
          const Runtime runtime({.max_tier = tier, .eager = true, .on_log = [&](auto...) { check(); }});
          const Context context(runtime);
          context.install_library();
          context.set("check", check);
          context.set("half", [&](double x) { return check(), x / 2; });
          result = run(context, kCompute);
          check();
        }
        check();
        return strangers == 0 &&
               result == "true,0.30000000000000004,0.1,Infinity,NaN 1051 0.1 0.10000000149011612";
      };
      EXPECT_EQ(status_of_child(child), 0) << &change - changes << " in tier " << tier;
    }
  }
}

// Optimized code calls a function of numbers with a quicker check of the mode.
TEST(FloatMode, AChangeInAHotFunctionDoesNotReachTheScript) {
  const std::function<void()> changes[] = {
      [] { fesetround(FE_DOWNWARD); }, [] { feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT); }, flush_to_zero};
  for (const auto& change : changes) {
    const auto child = [&] {
      std::set<std::string> compiled;
      const Runtime runtime(noting_compiles(compiled, true));
      const Context context(runtime);
      uint32_t own = 0;
      context.set("one", [&](int turn) {
        if (turn == 150) change();
        if (turn == 150) own = control_bits();
        return 1.0;
      });
      const std::string result =
          run(context,
              "function f(i) { const x = one(i); return `${[5e-324 * x > 0, x / 10, 1 / (x - 1)]}` }"
              "[...new Set(Array.from({length: 200}, (_, i) => f(i)))].join(' ')");
      const bool is_of_c_library = &change != &changes[2];
      return result == "true,0.1,Infinity" && compiled.contains("quick") &&
             (control_bits() == own || !is_of_c_library);
    };
    EXPECT_EQ(status_of_child(child), 0) << &change - changes;
  }
}

}  // namespace
}  // namespace tercel
