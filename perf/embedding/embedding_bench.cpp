// What the C API costs a host: making runtimes and contexts, calls each way, and how soon a script stops.

#include <benchmark/benchmark.h>
#include <pthread.h>

#include <cstdio>
#include <map>
#include <tercel/tercel.hpp>
#include <thread>

#include "perf/embedding/measure.h"

namespace {

using bench::milliseconds_on;
using bench::resident_kib;

tercel_value evaluate(tercel_context* context, std::string_view source) {
  tercel_value result;
  if (tercel_eval(context, source.data(), source.size(), "bench", &result) != TERCEL_OK) std::abort();
  return result;
}

void runtime_for_one_sum(benchmark::State& state) {
  while (state.KeepRunning()) {
    tercel_runtime* runtime = tercel_runtime_create(nullptr);
    evaluate(tercel_context_create(runtime), "1+1");
    tercel_runtime_destroy(runtime);
  }
}

void context_for_one_sum(benchmark::State& state) {
  const tercel::Runtime runtime;
  while (state.KeepRunning()) {
    tercel_context* context = tercel_context_create(runtime.raw());
    evaluate(context, "1+1");
    tercel_context_release(context);
  }
}

tercel_status add(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  double left = 0;
  double right = 0;
  tercel_status status = tercel_to_number(context, call->arguments[0], &left);
  if (status == TERCEL_OK) status = tercel_to_number(context, call->arguments[1], &right);
  *result = tercel_number(left + right);
  return status;
}

void call_add_from_script(benchmark::State& state, const tercel::Context& context) {
  constexpr int kCalls = 100'000;
  const tercel::Value loop =
      context.eval("n => { let sum = 0; for (let i = 0; i < n; i++) sum = add(sum, 1); }");
  while (state.KeepRunningBatch(kCalls)) loop(kCalls);
}

void script_calls_c(benchmark::State& state) {
  const tercel::Runtime runtime;
  const tercel::Context context(runtime);
  context.set("add",
              tercel::Value(context, tercel_new_function(context.raw(), "add", 2, add, nullptr, nullptr)));
  call_add_from_script(state, context);
}

void script_calls_lambda(benchmark::State& state) {
  const tercel::Runtime runtime;
  const tercel::Context context(runtime);
  context.set("add", [](double left, double right) { return left + right; });
  call_add_from_script(state, context);
}

void c_calls_script(benchmark::State& state) {
  const tercel::Runtime runtime;
  tercel_context* context = tercel_context_create(runtime.raw());
  const tercel_value function = evaluate(context, "(a, b) => a + b");
  const tercel_value arguments[] = {tercel_number(1), tercel_number(2)};
  while (state.KeepRunning()) {
    tercel_value result;
    if (tercel_call(context, function, tercel_value{}, arguments, 2, &result) != TERCEL_OK) std::abort();
  }
}

void idle_runtimes(benchmark::State& state) {
  constexpr int kCount = 1000;
  while (state.KeepRunning()) {
    const double before = resident_kib();
    const std::vector<tercel::Runtime> runtimes(kCount);
    for (const tercel::Runtime& runtime : runtimes) evaluate(tercel_context_create(runtime.raw()), "1+1");
    state.counters["KiB_each"] = (resident_kib() - before) / kCount;
  }
}

// The most CPU time that the script's thread uses between an interrupt and the return to the host.
void stop(benchmark::State& state, tercel_tier tier, const char* setup, const char* body) {
  const tercel::Runtime runtime({.max_tier = tier});
  const tercel::Context context(runtime);
  context.eval(setup);
  const tercel::Value function = context.eval(std::string("() => { for (;;) {") + body + "} }");
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  double worst = 0;
  for (int round = 0; state.KeepRunning(); ++round) {
    double asked = 0;
    std::thread stopper([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(60 + 37 * round));
      asked = milliseconds_on(clock);
      runtime.interrupt();
    });
    try {
      function().await();
      std::abort();
    } catch (const tercel::Stopped&) {
      const double stopped = milliseconds_on(clock);
      stopper.join();
      worst = std::max(worst, stopped - asked);
    }
  }
  state.counters["worst_ms"] = worst;
}

void register_stops() {
  const auto add_case = [](const char* name, tercel_tier tier, const char* setup, const char* body) {
    benchmark::RegisterBenchmark(name, stop, tier, setup, body)->Iterations(5)->Unit(benchmark::kMillisecond);
  };
  constexpr const char* kLoop = "for (let i = 0, sum = 0; i < 2e9; i++) sum = (sum + i) | 0;";
  constexpr const char* kItems = "var items = Array.from({length: 2e6}, (_, i) => Math.sin(i));";
  add_case("stop/interpreter", TERCEL_TIER_INTERPRETER, "", kLoop);
  add_case("stop/template", TERCEL_TIER_TEMPLATE, "", kLoop);
  add_case("stop/optimizing", TERCEL_TIER_OPTIMIZING, "", kLoop);
  add_case("stop/regexp", TERCEL_TIER_OPTIMIZING, "", "/(a+)+b/.test('a'.repeat(60) + 'cb')");
  add_case("stop/sort", TERCEL_TIER_OPTIMIZING, kItems, "items.toSorted()");
  add_case("stop/join", TERCEL_TIER_OPTIMIZING, kItems, "items.join()");
  add_case("stop/json", TERCEL_TIER_OPTIMIZING, kItems, "JSON.parse(JSON.stringify(items))");
  add_case("stop/promises", TERCEL_TIER_OPTIMIZING, "", "return (async () => { for (;;) await 0; })()");
}

// Prints as usual, and ends with Tercel's time over QuickJS's for the cases that have a goal.
class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      double& least = times_.try_emplace(run.run_name.function_name, run.GetAdjustedCPUTime()).first->second;
      least = std::min(least, run.GetAdjustedCPUTime());
    }
  }

  void Finalize() override {
    show_ratio("numeric_member", "quickjs_numeric_member", 0.05);
    show_ratio("numeric_method", "quickjs_numeric_method", 0.15);
    show_ratio("method_makes_object", "quickjs_method_makes_object", 0.6);
    show_ratio("row_as_record", "quickjs_row_by_names", 0.5);
    show_ratio("row_as_record", "quickjs_row_by_atoms", 0.5);
    show_ratio("c_calls_script", "quickjs_c_calls_script", 0.8);
  }

 private:
  void show_ratio(const char* name, const char* peer, double goal) const {
    if (!times_.contains(name) || !times_.contains(peer)) return;
    const double ratio = times_.at(name) / times_.at(peer);
    std::printf("%-20s / %-28s %6.3fx   goal %gx%s\n", name, peer, ratio, goal,
                ratio <= goal ? "" : ", missed");
  }

  std::map<std::string, double> times_;
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RegisterBenchmark("idle_runtimes", idle_runtimes)->Iterations(1)->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("runtime_for_one_sum", runtime_for_one_sum);
  benchmark::RegisterBenchmark("context_for_one_sum", context_for_one_sum);
  benchmark::RegisterBenchmark("script_calls_c", script_calls_c);
  benchmark::RegisterBenchmark("script_calls_lambda", script_calls_lambda);
  benchmark::RegisterBenchmark("c_calls_script", c_calls_script);
  register_stops();
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
