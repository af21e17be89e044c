// A long-lived server in small: threads that keep making runtimes, and run real programs and runaway ones
// under limits. It fails on a wrong result, a runaway that is not stopped, or resident memory that grows.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <random>
#include <sstream>
#include <tercel/tercel.hpp>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kThreads = 8;
constexpr int kRunawaysPerProgram = 8;
// The last third of the run may hold this much more than the middle one. The first is warm-up.
constexpr double kMaxGrowth = 1.1;

constexpr const char* kRunaways[] = {
    "for (let i = 0; ; i = (i + 1) | 0) Math.sqrt(i);",
    "for (let list = null; ; ) list = {list};",
    "for (const all = []; ; ) all.push(new ArrayBuffer(1e5));",
    "for (let text = 'x'; ; ) try { text += text; text.at(-1); } catch { text = 'x'; }",
    "/(a+)+b/.test('a'.repeat(60) + 'cb');",
    "for (let i = 0; ; i++) Function(`for (let k = 0, s = 0; k < 1e5; k++) s += k * ${i};`)();",
    "for (let map = new Map(), i = 0; ; ) map.set('k' + i++, i);",
    "for (let n = 3n; ; ) n = BigInt.asUintN(1 << 20, n * n + 1n);",
    "for (;;) try { (function dive() { dive(); })(); } catch {}",
    "(async () => { for (;;) await 0; })()",
};

struct Program {
  std::string name;
  std::string source;
};

struct Counts {
  std::atomic<int> programs = 0;
  std::atomic<int> runaways = 0;
  std::atomic<int> failures = 0;
};

// A program ends by printing `ok` and its name.
void run_program(const Program& program) {
  std::string last_line;
  const tercel::Runtime runtime({.memory_limit = size_t{512} << 20});
  const tercel::Context context(runtime);
  context.install_library();
  context.set("print", [&](std::string line) { last_line = std::move(line); });
  const tercel::TimeLimit limit(runtime, 10min);
  context.eval(program.source, program.name.c_str());
  context.run_jobs();
  if (last_line != "ok " + program.name) throw std::runtime_error("it printed " + last_line);
}

void run_runaway(const char* source, std::mt19937& random) {
  const tercel::Runtime runtime({.memory_limit = size_t{8} << 20 << random() % 3,
                                 .max_tier = static_cast<tercel_tier>(std::min(random() % 4, 2UL))});
  try {
    const tercel::TimeLimit limit(runtime, 1ms * (1 + random() % 200));
    tercel::Context(runtime).eval(source).await();
    throw std::runtime_error("it was not stopped");
  } catch (const tercel::Stopped&) {
    if (tercel::Context(runtime).eval<int>("6 * 7") != 42) throw std::runtime_error("its runtime is broken");
  }
}

void serve(const std::vector<Program>& programs, Clock::time_point end, int seed, Counts& counts) {
  std::mt19937 random(seed);
  while (Clock::now() < end) {
    const Program& program = programs[random() % programs.size()];
    const char* runaway =
        random() % (1 + kRunawaysPerProgram) ? kRunaways[random() % std::size(kRunaways)] : nullptr;
    try {
      runaway ? run_runaway(runaway, random) : run_program(program);
      ++(runaway ? counts.runaways : counts.programs);
    } catch (const std::exception& failure) {
      ++counts.failures;
      std::cout << "FAIL " + (runaway ? runaway : program.name) + ": " + failure.what() + '\n';
    }
  }
}

double resident_mib() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages * sysconf(_SC_PAGESIZE)) / (1 << 20);
}

double mean_resident_mib_until(Clock::time_point end) {
  std::vector<double> samples;
  do {
    samples.push_back(resident_mib());
    std::this_thread::sleep_for(100ms);
  } while (Clock::now() < end);
  return std::reduce(samples.begin(), samples.end()) / samples.size();
}

}  // namespace

int main(int count, char** arguments) {
  const int seconds = count > 2 ? std::atoi(arguments[1]) : 0;
  if (seconds <= 0) {
    std::cerr << "Usage: soak SECONDS SCRIPT...\n";
    return 2;
  }
  std::vector<Program> programs;
  for (const std::filesystem::path path : std::span(arguments + 2, count - 2))
    programs.push_back({path.stem(), (std::stringstream() << std::ifstream(path).rdbuf()).str()});

  const Clock::time_point start = Clock::now();
  const Clock::duration length = 1s * seconds;
  Counts counts;
  std::vector<std::jthread> threads(kThreads);
  for (int i = 0; i < kThreads; ++i)
    threads[i] = std::jthread([&, i] { serve(programs, start + length, i, counts); });
  double means[3];
  for (int third = 0; third < 3; ++third)
    means[third] = mean_resident_mib_until(start + length * (third + 1) / 3);
  threads.clear();

  std::cout << counts.programs << " programs and " << counts.runaways
            << " runaways; mean resident MiB by thirds: " << means[0] << ", " << means[1] << ", " << means[2]
            << '\n';
  counts.failures += means[2] > means[1] * kMaxGrowth;
  std::cout << counts.programs + counts.runaways << " passed, " << counts.failures << " failed\n";
  return counts.failures > 0;
}
