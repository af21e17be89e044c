#include <sys/mman.h>

#include <algorithm>
#include <set>
#include <thread>

#include "engine/base/pages.h"
#include "engine/object/watches.h"
#include "engine/vm/async/job_queue.h"
#include "gc/block_space.h"
#include "tests/unit/core/support.h"

namespace tercel {
namespace {

// The stack is scanned conservatively, so a few dead cells may stay. Tests count many.
constexpr int kMany = 1000;
constexpr int kFewStrays = 20;

class Counted : public Cell {
 public:
  static constexpr auto kKind = static_cast<CellKind>(200);
  static inline int alive = 0;

  Counted() { ++alive; }
  ~Counted() { --alive; }
  void trace(Marker& marker) const { marker.mark(next); }
  void save(Snapshot&) {}

  Field<Counted> next;
};

[[gnu::noinline]] void fill(ValueArray* owner, size_t stride = 1) {
  for (size_t i = 0; i < kMany; ++i) owner->set(i * stride, Value::cell(Heap::current().make<Counted>()));
}

class Collector : public CoreTest {
 protected:
  Heap& heap_ = Heap::current();
};

TEST(SizeClasses, AreTheSmallestThatFit) {
  for (size_t size = 16; size <= kMaxSmallCellSize; size += 8) {
    const size_t size_class = BlockSpace::size_class_of(size);
    ASSERT_GE(BlockSpace::cell_size_of(size_class), size);
    ASSERT_LT(BlockSpace::cell_size_of(size_class - 1), size);
  }
}

TEST_F(Collector, FreesWhatNoRootReaches) {
  RootedValue root(Value::cell(ValueArray::create(kMany)));
  fill(root.value.as<ValueArray>());
  heap_.collect_all();
  EXPECT_EQ(Counted::alive, kMany);
  for (int i = 0; i < kMany; ++i) root.value.as<ValueArray>()->set(i, {});
  heap_.collect_young();
  EXPECT_EQ(Counted::alive, kMany) << "old cells wait for a full collection";
  heap_.collect_all();
  EXPECT_LT(Counted::alive, kFewStrays);
}

TEST_F(Collector, FreesYoungCycles) {
  for (int i = 0; i < kMany; ++i) {
    auto* cell = heap_.make<Counted>();
    cell->next.set(cell, cell);
  }
  heap_.collect_young();
  EXPECT_LT(Counted::alive, kFewStrays);
}

TEST_F(Collector, RemembersWritesToOldCellsAndToCards) {
  for (const size_t stride : {1, 1000}) {
    const RootedValue root(Value::cell(ValueArray::create(kMany * stride)));
    heap_.collect_all();
    const int before = Counted::alive;
    auto* owner = root.value.as<ValueArray>();
    EXPECT_EQ(owner->barrier_state, BarrierState::kCards);
    fill(owner, stride);
    heap_.collect_young();
    EXPECT_EQ(Counted::alive, before + kMany);
  }
}

TEST_F(Collector, KeepsWhatWaitingJobsHoldThroughYoungCollections) {
  define("collectYoung", [](Realm&, CallArgs) -> Result<Value> {
    Heap::current().collect_young();
    return Value::undefined();
  });
  eval(R"(let sum = 0;
          const add = (item) => { sum += item.n; if (item.n < 1000) queue(item.n + 1000); if (item.n % 50 == 0) collectYoung(); };
          const queue = (n) => void Promise.resolve({n}).then(add);
          for (let i = 0; i < 1000; i++) queue(i), i % 100 || collectYoung();)");
  runtime().jobs = realm().jobs;
  EXPECT_FALSE(runtime().jobs->run().threw());
  EXPECT_EQ(text("sum"), "1999000");
}

TEST_F(Collector, KeepsTheElementsOfShortArraysOfIntegers) {
  eval("const rows = Array.from({length: 1000}, (_, i) => Array.from({length: i % 70}, () => i))");
  for (int round = 0; round < 2; ++round) {
    heap_.collect_all();
    eval("for (let i = 0; i < 5000; i++) Array.from({length: i % 70}, () => -1)");
  }
  EXPECT_EQ(text("rows.every((row, i) => row.every((item) => item === i))"), "true");
}

TEST_F(Collector, FindsIndexesAndInnerPointersOnTheStack) {
  volatile uint32_t indexes[kMany / 2];
  const char* volatile insides[kMany / 2];
  for (int i = 0; i < kMany / 2; ++i) {
    indexes[i] = heap_.make<Counted>()->index();
    insides[i] = heap_.make<Counted>(200)->at<char>(150);
  }
  heap_.collect_all();
  EXPECT_EQ(Counted::alive, kMany);
  EXPECT_EQ(kind_of(cell_at(indexes[0])), Counted::kKind);
  EXPECT_EQ(*insides[0], 0);
}

TEST_F(Collector, PutsNoNewCellWhereAStaleWordPoints) {
  // Some blocks ahead, where no cell is yet.
  const volatile uintptr_t stale = reinterpret_cast<uintptr_t>(heap_.make<Counted>()) + 20 * kBlockSize;
  // The region may start at any page.
  const auto base = reinterpret_cast<uintptr_t>(heap_.base());
  heap_.collect_young();
  uintptr_t highest = 0;
  for (size_t i = 0; i < 40 * kBlockSize / 256; ++i) {
    const auto address = reinterpret_cast<uintptr_t>(heap_.make<Bytes>(256));
    ASSERT_NE((address - base) / kBlockSize, (stale - base) / kBlockSize);
    highest = std::max(highest, address);
  }
  EXPECT_GT(highest, stale);
}

TEST_F(Collector, TakesNoPlaceInBytecodeForACell) {
  const Cell* code = heap_.make<Counted>();
  EXPECT_EQ(Fact::cache(code, 1U << 30).name(), 0U);
  EXPECT_EQ(Fact::property(realm().global_object, names().length).name(), names().length.as_name()->index());
}

TEST_F(Collector, MarksALongChainWithoutRecursion) {
  constexpr int kLength = 500'000;
  Counted* head = nullptr;
  for (int i = 0; i < kLength; ++i) {
    auto* cell = heap_.make<Counted>();
    cell->next.set(cell, head);
    head = cell;
  }
  heap_.collect_all();
  EXPECT_EQ(Counted::alive, kLength);
  keep_alive(head);
}

TEST_F(Collector, GivesZeroedCellsOfEverySize) {
  for (int round = 0; round < 2; ++round) {
    for (size_t size = 16; size < 100'000; size += size / 8) {
      auto* bytes = heap_.make<Bytes>(size);
      const std::span<uint8_t> data(bytes->data(), size - sizeof(Cell));
      ASSERT_GE(heap_.size_of(bytes), size);
      ASSERT_EQ(std::ranges::count(data, 0), data.size());
      std::ranges::fill(data, 0xFF);
    }
    heap_.collect_all();
  }
}

TEST_F(Collector, KeepsAnEphemeronOnlyWithItsKey) {
  eval(R"(var map = new WeakMap, keys = [];
          for (let i = 0; i < 200; i++) { const key = {}; keys.push(key); map.set(key, [key, new Array(5000).fill(0.5)]); })");
  heap_.collect_all();
  const size_t full = heap_.used_bytes();
  EXPECT_EQ(text("keys.length = 1; map.get(keys[0])[1].length"), "5000");
  heap_.collect_all();
  EXPECT_LT(heap_.used_bytes(), full / 4);
}

TEST_F(Collector, PutsWhatSurvivesInTheGapsThatEarlierSurvivorsLeft) {
  constexpr size_t kRounds = 40;
  constexpr size_t kSize = 200;
  const RootedValue root(Value::cell(ValueArray::create(kRounds)));
  std::set<uintptr_t> blocks;
  for (size_t round = 0; round < kRounds; ++round) {
    // Each round fills ten blocks, less the gaps that have closed, and only its last cell survives.
    const Cell* last = nullptr;
    for (size_t i = 0; i < 10 * (kBlockSize / kSize) - kRounds / 4 - round; ++i)
      last = heap_.make<Bytes>(kSize);
    root.value.as<ValueArray>()->set(round, Value::cell(last));
    blocks.insert(reinterpret_cast<uintptr_t>(last) / kBlockSize);
    heap_.collect_young();
  }
  EXPECT_LT(blocks.size(), kRounds / 4);
}

TEST_F(Collector, LeavesSmallGapsAloneOnceNothingSurvivesInThem) {
  constexpr size_t kSize = 40;
  constexpr size_t kKept = 4 * kBlockSize / kSize;
  const RootedValue root(Value::cell(ValueArray::create(kKept)));
  std::set<uintptr_t> blocks;
  for (size_t i = 0; i < kKept; ++i) {
    heap_.make<Bytes>(kSize);
    const Cell* kept = heap_.make<Bytes>(kSize);
    root.value.as<ValueArray>()->set(i, Value::cell(kept));
    blocks.insert(reinterpret_cast<uintptr_t>(kept) / kBlockSize);
  }
  const auto count_in_gaps = [&] {
    heap_.collect_young();
    size_t count = 0;
    for (size_t i = 0; i < 8 * kKept; ++i)
      count += blocks.contains(reinterpret_cast<uintptr_t>(heap_.make<Bytes>(kSize)) / kBlockSize);
    return count;
  };
  EXPECT_GT(count_in_gaps(), kKept / 2);
  EXPECT_LT(count_in_gaps(), kKept / 2);
  heap_.collect_all();
  EXPECT_GT(count_in_gaps(), kKept / 2) << "a sweep offers them again";
}

TEST(PageWarmer, TouchesThePageAheadOfAGrowingHeapAndNoneBeyondItsReach) {
  if (!second_thread::can_help()) GTEST_SKIP() << "it needs two processors";
  constexpr size_t kMebibyte = size_t{1} << 20;
  Region region = Region::reserve(64 * kMebibyte);
  const auto resident_after = [&](size_t top) {
    std::vector<unsigned char> pages(4 * kMebibyte / page_size());
    mincore(region.start + top, 4 * kMebibyte, pages.data());
    return std::ranges::count_if(pages, [](unsigned char page) { return page & 1; }) * page_size();
  };
  {
    PageWarmer warmer(region, 32 * kMebibyte);
    for (const size_t top : {2 * kMebibyte, 30 * kMebibyte}) warmer.stay_ahead_of(top);
    // The second thread may miss an offer as it wakes or falls asleep.
    while (resident_after(16 * kMebibyte) < 2 * kMebibyte) {
      warmer.stay_ahead_of(16 * kMebibyte);
      std::this_thread::yield();
    }
  }
  EXPECT_EQ(resident_after(2 * kMebibyte), 0U);
  EXPECT_EQ(resident_after(30 * kMebibyte), 0U);
  region.release();
}

TEST_F(Collector, PromotesUnmarkedOnlyWhileNearlyAllSurvives) {
  constexpr size_t kCellValues = 126;  // A kibibyte.
  constexpr size_t kKeptCount = size_t{96} << 10;
  RootedValue kept(Value::cell(ValueArray::create(kKeptCount)));
  const auto dead_after = [&](size_t count, bool keeps) {
    const int before = Counted::alive;
    for (size_t i = 0; i < count; ++i) {
      const Value made = Value::cell(ValueArray::create(kCellValues));
      if (keeps) kept.value.as<ValueArray>()->set(i, made);
      if (i % 64 == 0) heap_.make<Counted>();
    }
    heap_.collect_young();
    return Counted::alive - before;
  };
  EXPECT_GT(dead_after(kKeptCount, true), 15 * kFewStrays);
  dead_after(kKeptCount, false);
  heap_.collect_all();
  EXPECT_LT(Counted::alive, kFewStrays);
  EXPECT_LT(dead_after(kKeptCount, false), 5 * kFewStrays) << "each young collection may leave a stray";
}

TEST(Collection, EndsEvenIfEverySliceIsOverAtOnce) {
  const Engine engine;
  engine.eval("Array.from({ length: 5000 }, (_, i) => [i]).length");
  int slices = 0;
  while (slices < 10000 && !Heap::current().collect_until(Deadline::after({}))) ++slices;
  EXPECT_LT(slices, 10000);
}

TEST(Collection, FreesDeadShapesAndCode) {
  const Engine engine({.eager = true});
  const auto used_after_round = [&] {
    engine.eval(R"(var serial = serial || 0;
      for (let i = 0; i < 1500; i++) {
        const made = new Function('o', `return {k${serial++}: o.x, f() {}}`);
        for (let j = 0; j < 12; j++) made({x: j});
      })");
    Heap::current().collect_all();
    return Heap::current().used_bytes();
  };
  const size_t first = used_after_round();
  used_after_round();
  EXPECT_LT(used_after_round(), first + (size_t{256} << 10));
}

TEST(Collection, RefusesALargeCellPastTheLimit) {
  const Engine engine({.heap = {.limit = size_t{8} << 20}});
  EXPECT_NE(Heap::current().try_make<Bytes>(size_t{1} << 20), nullptr);
  EXPECT_EQ(runtime().stop_request, StopReason::kNone);
  EXPECT_EQ(Heap::current().try_make<Bytes>(size_t{9} << 20), nullptr);
  EXPECT_EQ(runtime().clear_stop(), StopReason::kMemoryLimit);
}

// With -Dlarge_heap=true these cells lie above 32 GiB.
TEST(Collection, WorksWhereIndexesHaveTheirTopBitSet) {
  constexpr size_t kHalf = size_t{1} << (31 + kCellShift);
  const Region largest = Region::reserve(SIZE_MAX);
  largest.release();
  if (largest.size <= kHalf) GTEST_SKIP() << "the address space is too small";
  const Engine engine({.heap = {.stress = true, .skipped_bytes = kHalf}, .eager = true});
  EXPECT_GE(engine.object("({})")->index(), 1U << 31);
  EXPECT_EQ(engine.text(R"(
    class Node { constructor(next, name) { this.next = next; this.name = name; this.items = [name.length, 0.5]; } }
    function chain(length) { let head = null; for (let i = 0; i < length; i++) head = new Node(head, 'n' + i); return head; }
    function weigh(head) { let sum = 0; for (; head; head = head.next) sum += head.name.charCodeAt(1) + head.items[0]; return sum; }
    let total = 0;
    for (let i = 0; i < 100; i++) total += weigh(chain(10));
    total)"),
            "54500");
}

}  // namespace
}  // namespace tercel
