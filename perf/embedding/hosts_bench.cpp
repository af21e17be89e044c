// What the C++ API costs a game, a data pipeline and a server: members of host classes from hot code, rows
// passed to a script, and the memory that dropped entities and contexts leave behind.

#include "perf/embedding/hosts.h"

#include <benchmark/benchmark.h>

#include <tercel/tercel.hpp>

#include "perf/embedding/measure.h"

namespace bench {
namespace {

constexpr double kWarmUpMilliseconds = 400;

// The label says which back end compiled last, since a figure without LLVM is not the peak.
void hot_loop(benchmark::State& state, const char* source) {
  std::string backend = "not optimized";
  const auto note_backend = [&](const tercel_trace_event& event) {
    for (const tercel_trace_field& field : std::span(event.fields, event.field_count)) {
      if (field.text && std::string_view(field.name) == "backend") backend = field.text;
    }
  };
  const tercel::Runtime runtime({.trace = TERCEL_TRACE_TIER, .on_trace = note_backend});
  const tercel::Context context(runtime);
  context.define_class<Vec3(double, double, double)>("Vec3")
      .property("x", &Vec3::x)
      .method("plus", &Vec3::plus);
  context.define_class<Entity()>("Entity").property("x", &Entity::x).method("damage", &Entity::damage);
  const auto run = [loop = context.eval(source)] {
    if (loop.call<double>(kTurns) != kTurns) std::abort();
  };
  warm_up(kWarmUpMilliseconds, run);
  while (state.KeepRunningBatch(kTurns)) run();
  state.SetLabel(backend);
}

void numeric_member(benchmark::State& state) { hot_loop(state, kMemberLoop); }
void numeric_method(benchmark::State& state) { hot_loop(state, kMethodLoop); }
void method_makes_object(benchmark::State& state) { hot_loop(state, kNewObjectLoop); }

template <class Convert>
void pass_rows(benchmark::State& state, const tercel::Context& context, Convert convert) {
  const std::vector<Row> rows = make_rows();
  const tercel::Value score = context.eval(kScore);
  const auto run = [&] {
    score_rows(rows, [&](const Row& row) { return score.call<double>(convert(row)); });
  };
  warm_up(kWarmUpMilliseconds, run);
  while (state.KeepRunningBatch(kRows)) run();
}

void row_as_record(benchmark::State& state) {
  const tercel::Runtime runtime;
  const tercel::Context context(runtime);
  const tercel::Record record(context, {"id", "name", "country", "price", "quantity", "active"});
  pass_rows(state, context, [&](const Row& row) {
    return record(row.id, row.name, row.country, row.price, row.quantity, row.active);
  });
}

void row_by_names(benchmark::State& state) {
  const tercel::Runtime runtime;
  const tercel::Context context(runtime);
  pass_rows(state, context, [&](const Row& row) {
    tercel::Value object = context.object();
    object.set("id", row.id);
    object.set("name", row.name);
    object.set("country", row.country);
    object.set("price", row.price);
    object.set("quantity", row.quantity);
    object.set("active", row.active);
    return object;
  });
}

// Reports the resident memory after each quarter of 100,000 turns, with no collection forced, and then what a
// collection leaves in the heap.
template <class Turn>
void watch_memory(benchmark::State& state, const tercel::Runtime& runtime, Turn turn) {
  for (int done = 1; state.KeepRunning(); ++done) {
    turn();
    if (done % (kTurns / 4) == 0)
      state.counters["MiB_" + std::to_string(done / (kTurns / 4))] = resident_kib() / 1024;
  }
  runtime.collect_garbage();
  state.counters["heap_KiB"] = static_cast<double>(runtime.memory_used()) / 1024;
}

struct Target {
  double health = 100;
  std::function<void()> on_hit;
};

void entities_with_callbacks(benchmark::State& state) {
  const tercel::Runtime runtime;
  const tercel::Context context(runtime);
  context.define_class<Target()>("Target")
      .property("health", &Target::health)
      .method("onHit",
              [](Target& target, std::function<void()> callback) { target.on_hit = std::move(callback); })
      .method("hit", [](const Target& target) { target.on_hit(); })
      .holds(&Target::on_hit);
  const tercel::Value spawn =
      context.eval("() => { const e = new Target(); e.onHit(() => e.health--); e.hit(); return e.health; }");
  watch_memory(state, runtime, [&] {
    if (spawn.call<double>() != 99) std::abort();
  });
}

// Each leaves a timer and a job behind.
void dropped_contexts(benchmark::State& state) {
  const tercel::Runtime runtime;
  watch_memory(state, runtime, [&] {
    const tercel::Context context(runtime);
    context.install_library(TERCEL_LIBRARY_TIMERS);
    context.eval<void>("setInterval(() => {}, 1000); Promise.resolve().then(() => {})");
  });
}

// Fixed counts, so that each case warms up only once.
BENCHMARK(numeric_member)->Iterations(200 * kTurns);
BENCHMARK(numeric_method)->Iterations(200 * kTurns);
BENCHMARK(method_makes_object)->Iterations(50 * kTurns);
BENCHMARK(row_as_record)->Iterations(100 * kRows);
BENCHMARK(row_by_names)->Iterations(100 * kRows);
BENCHMARK(entities_with_callbacks)->Iterations(kTurns);
BENCHMARK(dropped_contexts)->Iterations(kTurns);

}  // namespace
}  // namespace bench
