// A script acts between two slices of a full collection, for each of the slices in turn.

#include "engine/object/shape.h"
#include "tests/unit/core/support.h"

namespace tercel {
namespace {

// Each defines `prepare`, `act` and `check`. What they move is spread among many boxes, with work for the
// marker between them, so some boxes have been traced at each slice and others not.
struct Scenario {
  const char* name;
  const char* source;
};

constexpr char kHelpers[] = R"(
  var boxes, round = 0;
  const range = (length, make) => Array.from({ length }, (_, i) => make(i));
  const padding = () => range(60, () => ({}));
  const makeBoxes = (make) => { round++; boxes = range(12, (i) => ({ padding: padding(), ...make(i), more: padding() })); };
  const opposite = (i) => boxes[boxes.length - 1 - i];
  const warm = (source, make, ...given) => {
    const made = new Function(source)()(...given);
    for (let i = 0; i < 12; i++) made(make());
    return made;
  };)";

constexpr Scenario kScenarios[] = {
    {"Moves", R"(
      const holders = [
        () => { const o = { held: null }; return [() => o.held, (v) => { o.held = v; }]; },
        () => { let held; return [() => held, (v) => { held = v; }]; },
        () => { const m = new Map(range(100, (i) => [i, null])); return [() => m.get(50), (v) => m.set(50, v)]; },
        ...[2, 300, 3000].map((n) => () => { const a = range(n, () => null); return [() => a[n - 1], (v) => { a[n - 1] = v; }]; }),
        () => { const a = range(3000, () => null); return [() => a[2999], (v) => { a[0] = v; a.reverse(); a[0] = null; }]; },
        () => { const a = range(300, () => null); return [() => a[200], (v) => a.fill(v, 200, 201)]; },
        () => { const w = new WeakMap, key = {}; return [() => w.get(key), (v) => w.set(key, v)]; },
      ];
      function prepare() {
        makeBoxes(() => ({ places: holders.map((make) => make()) }));
        for (const box of boxes) for (const [, set] of box.places) set({ round });
      }
      function act() {
        for (let i = 0; i < 6; i++) holders.forEach((_, j) => {
          const [getOne, setOne] = boxes[i].places[j], [getOther, setOther] = opposite(i).places[j];
          const one = getOne();
          setOne(getOther());
          setOther(one);
        });
      }
      function check() { return boxes.every((box) => box.places.every(([get]) => exists(get()) && get().round === round)); })"},
    {"Shapes", R"(
      const bare = () => Object.create(null);
      const crowded = () => { const o = bare(); for (let i = 0; i < 9; i++) o["f" + i] = i; return o; };
      const adder = (i, make) => warm(`return () => (o) => { o.added${round}_${i} = 1; }`, make);
      function prepare() {
        makeBoxes((i) => ({ one: bare(), other: crowded(), add: adder(i, bare), addSpilled: adder(i, crowded) }));
      }
      function act() {
        boxes.forEach((box, i) => {
          box.add(opposite(i).one);
          box.addSpilled(opposite(i).other);
          box.add = box.addSpilled = null;
        });
      }
      function check() { return boxes.every((box) => exists(box.one) && exists(box.other)); })"},
    {"Constants", R"(
      const holder = () => ({ held: "" });
      function prepare() {
        makeBoxes((i) => ({ holder: holder(), store: warm(`return () => (o) => { o.held = "text ${round} ${i}"; }`, holder) }));
      }
      function act() { boxes.forEach((box, i) => { box.store(opposite(i).holder); box.store = null; }); }
      function check() { return boxes.every((box) => exists(box.holder.held)); })"},
    {"Atoms", R"(
      const name = (i) => [round, "name", i].join("_");
      function prepare() {
        makeBoxes((i) => ({ text: name(i) }));
        boxes.forEach((_, i) => ({})[name(i)] = ({ [name(i) + "!"]: 1 }));
      }
      function act() {
        boxes.forEach((box, i) => { box.text in box; box.keyed = { [name(i) + "!"]: i }; });
      }
      function check() {
        return boxes.every((box, i) => exists(box.text) && exists(box.keyed) && box.keyed[name(i) + "!"] === i);
      })"},
    {"WeakRefs", R"(
      function prepare() { makeBoxes(() => ({ weak: range(20, () => new WeakRef({ round })) })); }
      function act() { boxes.forEach((box, i) => { opposite(i).strong = box.weak.map((each) => each.deref()); }); }
      function check() { return boxes.every((box) => box.strong.every((each) => !each || exists(each))); })"},
    {"WeakMaps", R"(
      var maps;
      function prepare() {
        makeBoxes(() => ({ keys: range(32, () => ({})) }));
        maps = range(2, () => new WeakMap);
        for (const map of maps) for (const box of boxes) for (const key of box.keys) map.set(key, [key]).set({}, { dead: true });
      }
      function act() {
        for (const box of boxes) box.keys.splice(8).forEach((key) => maps[0].delete(key));
        boxes[0].grown = range(400, () => { const key = {}; maps[1].set(key, [key]); return key; });
      }
      function check() {
        return maps.every((map) => namesOnlyLivingCells(map) && boxes.every((box) => box.keys.every((key) => exists(map.get(key)))));
      })"},
};

bool exists(const Cell* cell) { return Heap::current().find_cell(cell) == cell; }

Result<Value> value_exists(Realm&, CallArgs args) {
  if (!exists(args[0].as<Cell>())) return Value::boolean(false);
  if (args[0].is_object()) return Value::boolean(exists(args[0].as_object()->shape()));
  return Value::boolean(!args[0].as_string()->atom || exists(args[0].as_string()->atom.get()));
}

// Traces a map and its table as a young collection would, on marks of its own.
Result<Value> names_only_living_cells(Realm&, CallArgs args) {
  constexpr size_t kFirstIndex = kRegionBias >> kCellShift;
  std::vector<uint64_t> marks((kFirstIndex + (size_t{1} << 23)) / 64);
  Marker marker(marks.data(), nullptr);
  const auto for_each_marked = [&](auto visit) {
    for (size_t word = kFirstIndex / 64; word < marks.size(); ++word) {
      for (uint64_t bits = marks[word]; bits != 0; bits &= bits - 1)
        visit(cell_at(word * 64 + std::countr_zero(bits)));
    }
  };
  const auto trace = [&](Cell* cell) { Heap::current().kind_info(cell).trace(cell, marker); };
  trace(args[0].as<Cell>());
  Cell* table = nullptr;
  for_each_marked([&](Cell* cell) { table = kind_of(cell) == CellKind::kWeakTable ? cell : table; });
  if (!table) return Value::boolean(false);
  trace(table);
  bool do_all_exist = true;
  for_each_marked([&](const Cell* cell) { do_all_exist &= exists(cell); });
  return Value::boolean(do_all_exist);
}

// A full collection, a slice at a time.
class Cycle {
 public:
  Cycle() {
    runtime().kept_objects = {};
    Heap::current().collect_young();
  }

  // False once it has freed what it has condemned.
  bool step() {
    constexpr int64_t kUnits = 400;
    Heap& heap = Heap::current();
    has_ended_ |= has_condemned_ && !heap.has_condemned_cells();
    if (!has_ended_) heap.collect_until(Deadline::after_work(kUnits));
    has_condemned_ |= heap.has_condemned_cells();
    return !has_ended_;
  }

 private:
  bool has_condemned_ = false;
  bool has_ended_ = false;
};

class BetweenSlices : public testing::TestWithParam<std::tuple<Scenario, Tier>> {};

TEST_P(BetweenSlices, NothingIsLost) {
  const auto [scenario, tier] = GetParam();
  // Nothing else may start a collection, and none may be left half done.
  const Engine engine({.heap = {.pause_target = {}}, .max_tier = tier, .eager = true, .stress_quick = true});
  engine.define("exists", value_exists);
  engine.define("namesOnlyLivingCells", names_only_living_cells);
  engine.eval(kHelpers);
  engine.eval(scenario.source);
  int marking_count = 0;
  int condemned_count = 0;
  for (int slices = 2;; slices += 1 + slices / 16) {
    Heap::current().collect_all();
    engine.eval("prepare()");
    Cycle cycle;
    bool is_running = true;
    for (int i = 0; i < slices && is_running; ++i) is_running = cycle.step();
    if (!is_running) break;
    ++(Heap::current().has_condemned_cells() ? condemned_count : marking_count);
    engine.eval("act()");
    while (cycle.step()) {
    }
    ASSERT_EQ(engine.text("check()"), "true") << "after slice " << slices;
  }
  EXPECT_GT(marking_count, 5);
  EXPECT_GT(condemned_count, 1);
}

INSTANTIATE_TEST_SUITE_P(Collection, BetweenSlices,
                         testing::Combine(testing::ValuesIn(kScenarios),
                                          testing::Values(Tier::kInterpreter, Tier::kTemplate,
                                                          Tier::kOptimizing)),
                         [](const auto& info) {
                           return std::get<0>(info.param).name +
                                  std::to_string(static_cast<int>(std::get<1>(info.param)));
                         });

class Slices : public CoreTest {
 protected:
  static int count_slices() {
    int count = 0;
    for (Cycle cycle; cycle.step();) ++count;
    return count;
  }
};

// The new shape may be marked by nothing else, whatever the value is.
TEST(Barrier, RemembersAnOldObjectThatGainsANumber) {
  for (const Tier tier : {Tier::kInterpreter, Tier::kTemplate, Tier::kOptimizing}) {
    const Engine engine({.max_tier = tier, .eager = true, .stress_quick = true});
    engine.eval(kHelpers);
    for (const char* make : {"() => Object.create(null)",
                             "() => Object.assign(Object.create(null), 'abcdefghi'.split('').reduce((o, key) "
                             "=> ({ ...o, [key]: 1 }), {}))"}) {
      engine.eval(std::string("var make = ") + make);
      engine.eval("var add = warm(`return () => (o) => { o.added = 1; } // ${round++}`, make), old = make()");
      const Cell* old = engine.eval("old").as<Cell>();
      Heap::current().collect_young();
      ASSERT_EQ(old->barrier_state, BarrierState::kOld);
      engine.eval("add(old)");
      EXPECT_EQ(old->barrier_state, BarrierState::kNone) << make << " in tier " << static_cast<int>(tier);
    }
  }
}

TEST_F(Slices, TakeALargeArrayOrTableInPieces) {
  const int for_the_realm = count_slices();
  for (const char* large : {"Array.from({length: 400000}, () => Object)",
                            "new Map(Array.from({length: 200000}, (_, i) => [i, Object]))"}) {
    eval(std::string("var large = ") + large);
    Heap::current().collect_all();
    eval("large");
    EXPECT_GT(count_slices(), for_the_realm + 100) << large;
  }
}

TEST_F(Slices, FindShapesWhileTheirTableIsSwept) {
  eval("var make = (i) => ({ ['key' + i]: i }), kept = Array.from({length: 40000}, (_, i) => make(i)), made");
  int found_count = 0;
  for (Cycle cycle; cycle.step();) {
    if (!Heap::current().has_condemned_cells()) continue;
    const std::string number = std::to_string(++found_count * 37 % 40000);
    ASSERT_EQ(object("made = make(" + number + ")")->shape(), object("kept[" + number + "]")->shape());
    Heap::current().collect_young();
  }
  EXPECT_GT(found_count, 500);
}

TEST_F(Slices, OfAYoungCollectionLoseNothingThatMovesMeanwhile) {
  define("exists", value_exists);
  eval("var items = Array.from({length: 5000}, (_, i) => ({ held: { i } })), next = 0");
  const Cell* garbage = Heap::current().make<Bytes>(64);
  const uint32_t hidden = ~garbage->index();
  garbage = nullptr;
  for (int i = 0; i < 12; ++i) {
    Heap::current().collect_until(Deadline::after_work(500));
    eval(
        "for (let i = 0; i < 20; i++, next++) [items[next].held, items[4999 - next].held] = [items[4999 - "
        "next].held, items[next].held]");
  }
  EXPECT_TRUE(exists(cell_at(~hidden))) << "the collection is still going on";
  Heap::current().collect_young();
  EXPECT_EQ(text("items.every((item) => exists(item.held))"), "true");
}

}  // namespace
}  // namespace tercel
