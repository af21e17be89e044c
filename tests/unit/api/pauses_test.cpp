// The collector's slices, as a host meets them.

#include <sched.h>

#include <cmath>
#include <map>
#include <set>

#include "tests/unit/api/process_support.h"

namespace tercel {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMebibyte = size_t{1} << 20;
// So short that each pause does the least work that it can, on any machine.
constexpr std::chrono::duration<double, std::milli> kInstant = 1us;
constexpr char kChurn[] = R"(
  const record = (i) => [i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i];
  const kept = Array.from({ length: 30000 }, (_, i) => record(i));
  for (let i = 0; i < 4000000; i++) kept[i % kept.length] = record(i);
  kept.every(([i], place) => i % kept.length === place))";
// Enough for the clearing of weak references to take several slices.
constexpr char kWeakRefs[] = "var weak = Array.from({ length: 500 }, () => new WeakRef(Object))";

class Pauses : public testing::Test {
 protected:
  Options traced(Options options) {
    options.trace = TERCEL_TRACE_GC;
    options.on_trace = [this](const tercel_trace_event& event) {
      for (const auto& field : std::span(event.fields, event.field_count)) {
        const std::string_view name = field.name;
        if (name == "kind" || name == "phase") ++counts_[last_ = field.text];
        if (name == "slices") fewest_slices_ = std::min(fewest_slices_, field.number);
        if (name == "shared_bytes") shared_bytes_[last_ == "young"] += field.number;
        if (name == "live_bytes") most_bytes_ = std::max<size_t>(most_bytes_, field.number);
      }
    };
    return options;
  }
  void collect_until(const Runtime& runtime, std::string_view phase) {
    last_.clear();
    while (!runtime.collect_for(kInstant) && last_ != phase) {
    }
    ASSERT_EQ(last_, phase);
  }

  std::map<std::string, int> counts_;
  std::string last_;
  int64_t fewest_slices_ = INT64_MAX;
  size_t most_bytes_ = 0;
  int64_t shared_bytes_[2] = {};  // In full collections, and in young ones.
};

TEST_F(Pauses, FullCollectionsComeInSlicesInEveryTier) {
  for (const tercel_tier tier : kTiers) {
    counts_.clear();
    const Runtime runtime(traced({.max_tier = tier, .pause_target = kInstant}));
    EXPECT_EQ(run(Context(runtime), kChurn), "true");
    EXPECT_GT(counts_["full"], 1);
    EXPECT_GT(counts_["mark"], 10);
    EXPECT_GT(counts_["sweep"], 0);
  }
  EXPECT_GT(fewest_slices_, 10);
  EXPECT_LT(most_bytes_, 300 * kMebibyte) << "of the 550 MiB that it allocates";
}

// A tree, a long array, a Map, a WeakMap and cells with destructors, which share many of their cells.
constexpr char kGraph[] = R"(
  const tree = (depth) => depth ? { left: tree(depth - 1), right: tree(depth - 1), text: "at " + depth } : null;
  const size = (node) => node ? size(node.left) + size(node.right) + (node.text.length > 3) : 0;
  var root, list, map, weak;
  function build() {
    root = tree(14);
    list = Array.from({ length: 30000 }, (_, i) => ({ i, root, bytes: i % 100 ? null : new Uint8Array(300).fill(1) }));
    map = new Map(list.map((item) => [item.i, [item]]));
    weak = new WeakMap(list.map((item) => [item, { twice: 2 * item.i }]));
  }
  // The new tree takes the place of any cell that was freed by mistake.
  const isWhole = () => tree(15) && size(root) === 2 ** 14 - 1 && list.every((item, i) =>
    map.get(i)[0] === item && weak.get(item).twice === 2 * i && (i % 100 || item.bytes[299] === 1));)";

class SecondThread : public Pauses {
 protected:
  void SetUp() override {
    cpu_set_t usable;
    sched_getaffinity(0, sizeof usable, &usable);
    if (CPU_COUNT(&usable) < 2) GTEST_SKIP() << "it needs two processors";
  }
  // Whether it comes in time is up to the system, so this stops once it has, in both kinds of collection.
  bool helps(const Options& options, int most_rounds) {
    shared_bytes_[0] = shared_bytes_[1] = 0;
    const Runtime runtime(traced(options));
    const Context context(runtime);
    context.eval(kGraph);
    for (int round = 0; round < most_rounds && (shared_bytes_[0] == 0 || shared_bytes_[1] == 0); ++round) {
      context.eval("build()");
      while (!runtime.collect_for(1ms)) {
      }
      EXPECT_EQ(run(context, "isWhole()"), "true");
    }
    return shared_bytes_[0] + shared_bytes_[1] > 0;
  }
};

TEST_F(SecondThread, SharesBothKindsOfMarking) {
  for (const auto target : {1ms, 0ms}) {
    helps({.pause_target = target}, 1000);
    EXPECT_GT(shared_bytes_[0], 0);
    EXPECT_GT(shared_bytes_[1], 0);
  }
}

TEST_F(SecondThread, IsNotUsedWithoutThreadsOrWhereRunsMustRepeat) {
  EXPECT_FALSE(helps({.use_threads = false}, 3));
  EXPECT_FALSE(helps({.eager = true}, 3));
}

TEST_F(SecondThread, IsNotUsedOnOneProcessorButComesAgainAfterAFork) {
  if (kChildrenHaveNoThreads) GTEST_SKIP() << "there can be no threads after a fork";
  ASSERT_TRUE(helps({}, 1000));
  EXPECT_EQ(status_of_child([&] { return helps({}, 1000) && !HasFailure(); }), 0);
  EXPECT_EQ(status_of_child([&] {
              cpu_set_t one{};
              CPU_SET(sched_getcpu(), &one);
              return sched_setaffinity(0, sizeof one, &one) == 0 && !helps({}, 3) && !HasFailure();
            }),
            0);
}

TEST_F(Pauses, WithNoTargetEachCollectionIsOnePause) {
  const Runtime runtime(traced({.pause_target = 0ms}));
  EXPECT_EQ(run(Context(runtime), kChurn), "true");
  EXPECT_GT(counts_["full"], 0);
  EXPECT_EQ(counts_["slice"], 0);
}

TEST_F(Pauses, AScriptThatOutrunsTheMarkingStaysWithinItsLimit) {
  const Runtime runtime(traced({.memory_limit = 8 * kMebibyte, .pause_target = kInstant}));
  EXPECT_EQ(run(Context(runtime), kChurn), "true");
  EXPECT_LE(most_bytes_, 8 * kMebibyte + kMebibyte / 8);
}

TEST_F(Pauses, LargeAllocationsDoNotOutrunTheMarking) {
  const Runtime runtime(traced({.pause_target = kInstant}));
  EXPECT_EQ(run(Context(runtime), R"(
    const kept = Array.from({ length: 200000 }, () => ({})), recent = [];
    for (let i = 0; i < 500; i++) recent[i % 4] = new ArrayBuffer(8 << 20);
    kept.length)"),
            "200000");
  EXPECT_LT(most_bytes_, 1024 * kMebibyte);
}

TEST_F(Pauses, IdleTimeFreesWhatAPeakHasLeft) {
  const Runtime runtime(traced({}));
  const Context context(runtime);
  context.eval("var peak = Array.from({ length: 500000 }, (_, i) => [i])");
  EXPECT_GT(runtime.memory_used(), 20 * kMebibyte);
  context.eval("peak = null");
  for (const double nothing : {0.0, -1.0, std::nan("")})
    EXPECT_FALSE(tercel_collect_for(runtime.raw(), nothing));
  while (!runtime.collect_for(kInstant)) {
  }
  EXPECT_LT(runtime.memory_used(), kMebibyte);
  EXPECT_GT(counts_["release"], 1);
  counts_.clear();
  EXPECT_TRUE(runtime.collect_for(std::chrono::hours::max()));
  EXPECT_TRUE(counts_.empty());
}

TEST_F(Pauses, AHeapThatHasStoppedGrowingIsCollectedInTheEnd) {
  const Runtime runtime(traced({}));
  const Context context(runtime);
  context.eval("var peak = new ArrayBuffer(24 << 20)");
  runtime.collect_garbage();
  context.eval("peak = null; for (let i = 0; i < 280000; i++) new ArrayBuffer(1 << 13)");
  EXPECT_LT(runtime.memory_used(), 16 * kMebibyte);
}

// It keeps a list of those that exist, as a game's world might.
struct Unit {
  static inline std::set<Unit*> all;

  Unit() { all.insert(this); }
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;
  ~Unit() { EXPECT_EQ(all.erase(this), 1U); }

  int health = 7;
  std::vector<Value> callbacks;
};

TEST_F(Pauses, FinalizersArePacedAndAnObjectThatTheHostStillUsesIsSpared) {
  for (const bool is_old : {false, true}) {
    const Runtime runtime(traced({}));
    const Context context(runtime);
    context.define_class<Unit()>("Unit").property("health", &Unit::health);
    context.eval("var units = Array.from({ length: 2000 }, () => new Unit)");
    if (is_old) runtime.collect_garbage();
    context.eval("units = null");
    while (Unit::all.size() == 2000) ASSERT_FALSE(runtime.collect_for(kInstant));
    EXPECT_GT(Unit::all.size(), 1900U);

    context.set("again", *Unit::all.rbegin());
    runtime.collect_garbage();
    EXPECT_EQ(Unit::all.size(), 1U);
    EXPECT_EQ(run(context, "again instanceof Unit && again.health"), "7");
    context.eval("again = null");
    runtime.collect_garbage();
    EXPECT_TRUE(Unit::all.empty());
  }
}

TEST_F(Pauses, HandlesMayMoveBetweenOwnersAndTheHostDuringAMarking) {
  const Runtime runtime(traced({}));
  const Context context(runtime);
  context.define_class<Unit()>("Unit")
      .holds(&Unit::callbacks)
      .method("on", [](Unit& unit, const Value& callback) { unit.callbacks.push_back(callback); });
  context.eval(kWeakRefs);
  for (int slices = 0; last_ != "clear" && !HasFailure(); ++slices) {
    context.eval(
        "var units = Array.from({ length: 500 }, () => { const u = new Unit; u.on(() => u instanceof Unit); "
        "return u; })");
    runtime.collect_garbage();
    context.eval("units = units.filter((_, i) => i % 2)");
    collect_until(runtime, "mark");
    for (int i = 0; i < slices && last_ != "clear"; ++i) runtime.collect_for(kInstant);
    const std::string phase = last_;

    // Whichever still exist have their callbacks.
    std::vector<Value> taken;
    taken.reserve(Unit::all.size());
    for (Unit* unit : Unit::all) taken.push_back(std::move(unit->callbacks.at(0)));
    for (Unit* unit : Unit::all) unit->callbacks.clear();
    EXPECT_LE(taken.size(), phase == "clear" ? 250U : 500U);
    collect_until(runtime, "full");
    context.eval("for (let i = 0; i < 2000; i++) [new Array(i % 8), () => i]");
    for (const Value& callback : taken) ASSERT_EQ(callback.call().to_string(), "true");
    last_ = phase;
  }
}

TEST_F(Pauses, ARewindMayComeInAnyPhase) {
  const Runtime runtime(traced({}));
  const Context context(runtime);
  context.define_class<Unit()>("Unit");
  context.eval("var map = new WeakMap, kept = { count: 0, unit: new Unit }; map.set(kept, [1])");
  runtime.savepoint();
  for (const char* phase : {"young", "mark", "clear", "finalize", "sweep"}) {
    context.eval(R"(kept.count++;
      kept.made = Array.from({ length: 30000 }, (_, i) => ({ ["key" + i % 1000]: i % 10 ? [i] : new Unit }));
      for (const each of kept.made) map.set(each, each);)");
    if (phase != std::string_view("young")) runtime.collect_garbage();
    context.eval("kept.made.length = 9000");
    collect_until(runtime, phase);
    runtime.rewind();
    EXPECT_EQ(Unit::all.size(), 1U) << phase;
    runtime.collect_garbage();
    EXPECT_EQ(run(context, "[kept.count, kept.made, map.get(kept), { key5: 5 }.key5].join()"), "0,,1,5")
        << phase;
  }
}

TEST_F(Pauses, ARuntimeMayEndInAnyPhase) {
  for (const char* phase : {"mark", "clear", "finalize", "sweep"}) {
    {
      const Runtime runtime(traced({}));
      const Context context(runtime);
      context.define_class<Unit()>("Unit");
      context.eval(kWeakRefs);
      context.eval("var units = Array.from({ length: 20000 }, () => new Unit)");
      runtime.collect_garbage();
      context.eval("units = units.filter((_, i) => i % 2)");
      collect_until(runtime, phase);
    }
    EXPECT_TRUE(Unit::all.empty()) << phase;
  }
}

}  // namespace
}  // namespace tercel
