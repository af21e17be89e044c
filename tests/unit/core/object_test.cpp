#include "engine/object/array.h"
#include "engine/object/layout.h"
#include "tests/unit/core/support.h"

namespace tercel {
namespace {

class Objects : public CoreTest {
 protected:
  Storage storage(std::string_view source, const char* name) {
    return object(source)->find_own(PropertyKey::from_text(name)).value_or(Property{}).storage;
  }
  ElementMode mode(std::string_view source) { return object(source)->element_mode(); }
  void make_many(const std::string& maker) {
    eval("var make = " + maker + "; var all = Array.from({length: 20}, (_, i) => make(i))");
  }
};

TEST_F(Objects, AreBornPackedOnceTheirSamplesAgree) {
  eval(R"(function Old(i) { this.count = i; this.ratio = i + 0.5; this.name = 'n'; this.next = null; }
          class Fields { count = 1; ratio = 0.5; name = 'n'; next = null; }
          class Base { constructor(i) { this.count = i; this.ratio = 0.5; } }
          class Derived extends Base { name = 'n'; next = null; })");
  for (const char* maker : {"(i) => ({count: i, ratio: i + 0.5, name: 'n', next: null})", "(i) => new Old(i)",
                            "() => new Fields", "(i) => new Derived(i)"}) {
    SCOPED_TRACE(maker);
    make_many(maker);
    EXPECT_EQ(storage("all[19]", "count"), Storage::kInt32);
    EXPECT_EQ(storage("all[19]", "ratio"), Storage::kDouble);
    EXPECT_EQ(storage("all[19]", "name"), Storage::kStringRef);
    EXPECT_EQ(storage("all[19]", "next"), Storage::kObjectRef);
    EXPECT_EQ(object("all[0]")->shape(), object("all[19]")->shape()) << "the samples are converted";
  }
}

TEST_F(Objects, ATreeNodeTakesSixteenBytes) {
  make_many("() => ({left: null, right: null})");
  Heap::current().collect_all();
  EXPECT_EQ(Heap::current().size_of(object("make()")), 16U);
}

TEST(Layouts, StopMakingRoomyCellsInEveryTier) {
  for (const Tier tier : {Tier::kInterpreter, Tier::kTemplate, Tier::kOptimizing}) {
    const Engine engine({.max_tier = tier, .eager = true});
    engine.eval(
        "function Pair() { this.a = this.b = null; } var make = () => [new Pair, {c: null, d: null}]");
    engine.eval("for (let i = 0; i < 1100; i++) make()");
    if (tier == Tier::kTemplate) Heap::current().collect_all();
    for (const char* made : {"make()[0]", "make()[1]"})
      EXPECT_EQ(Heap::current().size_of(engine.object(made)), 16U);
  }
}

TEST_F(Objects, ThoseThatCameBeforeTheirValuesWidenedShareTheLaterShape) {
  eval("function Vector() { this.x = this.y = this.z = 0; this.tag = null; }");
  for (const char* maker : {"() => ({x: 0, y: 0, z: 0, tag: null})", "() => new Vector"}) {
    make_many(maker);
    eval("for (const each of all) Object.assign(each, {x: 0.5, y: 1.5, z: 2.5, tag: 1})");
    EXPECT_EQ(storage("all[19]", "z"), Storage::kDouble) << maker;
    for (const char* early : {"all[0]", "all[12]", "all[19]"})
      EXPECT_EQ(object(early)->shape(), object("make()")->shape()) << maker;
  }
}

TEST_F(Objects, OneThatWasBornBoxedTeachesThePlanOrLeavesTheOthersFreeToMove) {
  eval("function Point() { this.x = 1; } var first = new Point");
  object("first")->shape()->root_shape->layout->postpone_settling();
  eval(R"(var all = Array.from({length: 400}, () => new Point);
          all[100].x = 0.5;
          all[200].extra = 1;
          for (let i = 0; i < 200; i++) new Point;)");
  EXPECT_EQ(text("[all[200].x, all[200].extra, all[100].x, all[300].x]"), "1,1,0.5,1");
  EXPECT_FALSE(object("all[200]")->shape()->is_packed());
  EXPECT_EQ(storage("new Point", "x"), Storage::kDouble);
  for (const char* moved : {"all[100]", "all[300]"})
    EXPECT_EQ(object(moved)->shape(), object("new Point")->shape());
}

TEST_F(Objects, AValueThatDoesNotFitWidensThePlan) {
  make_many("(i) => ({x: i, y: i})");
  EXPECT_EQ(text("all[15].x = 0.5; all[16].y = 'text'; [all[14].x, all[15].x, all[15].y, all[16].y]"),
            "14,0.5,15,text");
  EXPECT_EQ(storage("make(1)", "x"), Storage::kDouble);
  EXPECT_EQ(storage("make(1)", "y"), Storage::kInline);
}

TEST_F(Objects, ANewPropertyConvertsOnlyItsObject) {
  make_many("(i) => ({x: i})");
  EXPECT_EQ(text("all[15].extra = 1; all[15][0] = 2; JSON.stringify(all[15])"),
            R"({"0":2,"x":15,"extra":1})");
  EXPECT_FALSE(object("all[15]")->shape()->is_packed());
  EXPECT_TRUE(object("make(1)")->shape()->is_packed());
}

TEST_F(Objects, ThoseThatGainedAPropertyBeforeThePlanDidRejoinIt) {
  eval("function Pooled() { this.x = 1; }");
  make_many("() => new Pooled");
  eval("for (const each of all) each.late = 0.5; all.forEach((each) => each.late)");
  EXPECT_EQ(storage("all[19]", "late"), Storage::kDouble);
  EXPECT_EQ(object("all[0]")->shape(), object("all[19]")->shape());
}

TEST_F(Objects, CopiesThatGainPropertiesAreNotConvertedOneByOne) {
  make_many("(i) => ({x: i, y: i})");
  eval("Array.from({length: 2000}, () => make(0)); var exact = ({...make(1)})");
  eval("var copies = Array.from({length: 9}, (_, i) => ({...exact, z: i}))");
  EXPECT_EQ(text("JSON.stringify(copies[8])"), R"({"x":1,"y":1,"z":8})");
  EXPECT_EQ(object("copies[8]")->shape()->root_shape.get(), object("({})")->shape()->root_shape.get());
}

TEST_F(Objects, ElementsWidenOneWayAndTheirSiteRemembers) {
  eval("var make = () => [1, 2], items = make()");
  EXPECT_EQ(mode("items"), ElementMode::kInt32);
  EXPECT_EQ(mode("items[0] = 0.5; items"), ElementMode::kDouble);
  EXPECT_EQ(mode("make()"), ElementMode::kDouble);
  EXPECT_EQ(mode("items[0] = null; items[0] = 1; items"), ElementMode::kValue);
  EXPECT_EQ(mode("items[5e6] = 1; items"), ElementMode::kSparse);
}

TEST_F(Objects, ARestParameterHasTheNarrowestMode) {
  eval("var gather = (...items) => items");
  EXPECT_EQ(mode("gather()"), ElementMode::kInt32);
  EXPECT_EQ(mode("gather(1, 2, 3)"), ElementMode::kInt32);
  EXPECT_EQ(mode("gather(1, 0.5, 3)"), ElementMode::kDouble);
}

TEST_F(Objects, TakeAllItemsOfAFreshBuiltinIteratorAtOnce) {
  const auto count = [&](const std::string& iterator, const std::string& next = "steps.next") {
    Array* array = Array::create(realm());
    const Value steps = eval("var steps = " + iterator + "; steps");
    return realm().builtins->append_items(realm(), steps, eval(next), array, 0).value() ? array->length : 0;
  };
  EXPECT_EQ(count("'abc'[Symbol.iterator]()"), 3U);
  EXPECT_EQ(count("new Set([1, 2]).values()"), 2U);
  EXPECT_EQ(count("new Map([[1, 2]]).entries()"), 1U);
  EXPECT_EQ(count("new Set([1, 2]).values()", "() => ({done: true})"), 0U);
}

TEST_F(Objects, APresizedArrayStaysPacked) {
  EXPECT_EQ(mode("var items = new Array(1000); for (let i = 0; i < 600; i++) items[i] = i; items"),
            ElementMode::kInt32);
  EXPECT_EQ(text("[items.length, 599 in items, 600 in items]"), "1000,true,false");
}

TEST_F(Objects, ANamedPropertyChangesOnlyItsArray) {
  Shape* plain = object("[1]")->shape();
  EXPECT_EQ(mode("var tagged = [1]; tagged.tag = 1; tagged"), ElementMode::kInt32);
  EXPECT_NE(Array::if_plain(eval("tagged")), nullptr);
  EXPECT_EQ(object("[2]")->shape(), plain);
}

}  // namespace
}  // namespace tercel
