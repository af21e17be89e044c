// The graphs of accesses by index.

#include "tests/unit/optimizer/listing.h"

namespace tercel {
namespace {

TEST(Elements, KeepsTheFastPathOfACallbackBuiltinThatHasMetAHole) {
  const Listing graph = graph_of(
      "[1, , 2].forEach(Boolean); let sum = 0; function f(all) { all.forEach((x) => { sum ^= x; }); }",
      "f([1, 2, i])");
  EXPECT_GT(graph.in_loops("bool = Phi"), 0) << graph;
  EXPECT_GT(graph_of("function f(all, i) { return i in all; }", "f([1, , 3], i & 3)").count("Load dense"), 0);
}

TEST(Elements, KeepsTheFastPathOfATypedArrayThatHasMetANegativeIndex) {
  const Listing graph =
      graph_of("function f(all, i) { all[i] = all[i - 1]; }", "f(new Int16Array(4), (i & 3) - 1)");
  EXPECT_EQ(graph.count("Load typed@"), 1) << graph;
  EXPECT_EQ(graph.count("Store typed@"), 1) << graph;
}

TEST(Elements, ChecksConstantIndexesOnce) {
  const Listing graph =
      graph_of("function f(m) { return m[1] * m[7] + m[3] * m[4]; }", "f(Array(8).fill(0.5))");
  EXPECT_EQ(graph.count("(out-of-bounds"), 1) << graph;
}

TEST(Elements, MovesGuardsAndBoundsChecksOutOfACountedLoop) {
  const Listing graph = graph_of("function f(a, p, n) { for (let i = 0; i < n; i++) a[i] += p.x; }",
                                 "f(new Float64Array(2), {x: 1.5}, 1)");
  EXPECT_EQ(graph.in_loops("Guard"), 0) << graph;
  EXPECT_EQ(graph.in_loops("Store typed"), 1) << graph;
}

TEST(Elements, LlvmVectorizesSuchALoop) {
  for (const char* array : {"new Float64Array(2)", "[0.5, 1.5]"}) {
    const Listing code("function f(a, n) { for (let i = 0; i < n; i++) a[i] = a[i] * 1.5 + 2; }",
                       std::string("f(") + array + ", 1)", kDumpLlvm);
    EXPECT_GT(code.count("x double>"), 0) << code;
  }
}

TEST(Elements, AppendsInLine) {
  const Listing fresh = graph_of(
      "function f(a, b) { const all = []; all.push(a | 0); all.push(b | 0, 1); return all; }", "f(i, 2)");
  EXPECT_EQ(fresh.count("Allocate"), 2) << fresh;
  EXPECT_EQ(fresh.count("Call") + fresh.count("Store"), 0) << fresh;
  EXPECT_EQ(graph_of("function f(all, a) { all.push(a, 'x'); }", "f(['y'], i)").count("Store dense"), 2);
  EXPECT_GT(graph_of("function f([, ...rest]) { return rest; }", "f([1, 2, i])").in_loops("Store dense"), 0);
}

TEST(Elements, MakesAShortArrayInTheModeThatItWillNeed) {
  const Listing graph =
      graph_of("function f(o) { const made = new Array(2); made[0] = o; return made; }", "f({})");
  EXPECT_EQ(graph.count("Allocate"), 2) << graph;
  EXPECT_EQ(graph.count("Call"), 0) << graph;
}

TEST(Elements, FillsAnArrayBackwardsWithoutACall) {
  const Listing graph = graph_of(
      "function f(n) { const a = new Array(n); for (let i = n - 1; i >= 0; i--) a[i] = i; return a; }",
      "f(40)");
  EXPECT_EQ(graph.in_loops("Store dense"), 1) << graph;
  EXPECT_EQ(graph.in_loops("Call") + graph.in_loops("Load dense") + graph.in_loops("Load mode"), 0) << graph;
}

TEST(Elements, ChecksBoundsOnEntryToEachKindOfCountedLoop) {
  const auto checks = [](const std::string& loop) {
    return graph_of("function f(a, i, n) { " + loop + " }", "f(new Int32Array(9), 1, 2)")
        .in_loops("out-of-bounds");
  };
  for (const char* loop :
       {"for (; n >= 0; n--) a[n] = 1;", "while (--n >= 0) a[i++] = a[i] + a[n];",
        "for (; i != n; i++) a[i] = 1;", "for (; i < n; i += 2) a[i] = a[i + 1];",
        "for (let k = 0; k < n; k++) a[2 * k + 1] = a[k * i + n];", "for (; i < n; i++) a[n - i] = 1;"})
    EXPECT_EQ(checks(loop), 0) << loop;
  EXPECT_EQ(checks("for (; i < n; i++) a[i * i] = 1;"), 1);
}

TEST(Elements, MakesAShortArrayOfAnyLengthInLine) {
  const Listing graph = graph_of("function f(n) { return new Array(n); }", "f(i % 12)");
  EXPECT_EQ(graph.count("= Allocate"), 4) << graph;
  EXPECT_EQ(graph.count("CallHelper"), 1) << graph;
}

TEST(Elements, ForgetsAModeThatOnlyTheFirstArraysHad) {
  const auto branches = [](const std::string& array) {
    return graph_of("function f(a) { return a[0]; }", "f(" + array + ")").count("Branch");
  };
  EXPECT_EQ(branches("i < 1 ? [i] : [i + 0.5]"), 0);
  EXPECT_GT(branches("i & 1 ? [i] : [i + 0.5]"), 0);
}

TEST(Elements, WidensAnArrayThatIsOlderThanItsSitesMode) {
  const Listing graph = graph_of("const make = (x) => [x], old = make(1); function f(a) { return a[0]; }",
                                 "f(i & 1 ? old : Object.assign(make(1), [0.5]))");
  EXPECT_EQ(graph.count("Branch"), 0) << graph;
}

TEST(Elements, StoresAtTheEndWithNoHelperWhileThereIsRoom) {
  const auto helpers = [](const std::string& array) {
    return graph_of("function f(a) { a[a.length] = 1; }", "f(" + array + ")").count("CallHelper");
  };
  EXPECT_EQ(helpers("Object.assign([i, i, i, i], {length: 2})"), 0);
  EXPECT_EQ(helpers("[i, i, i, i]"), 1);
}

TEST(Elements, ReachesATypedArrayOnAResizableBuffer) {
  const Listing graph = graph_of("function f(a) { a[1] = a[0]; }",
                                 "f(new Int32Array(new ArrayBuffer(8, {maxByteLength: 16})))");
  // One case for each kind of buffer.
  EXPECT_EQ(graph.count("Load typed"), 2) << graph;
  EXPECT_EQ(graph.count("Store typed"), 2) << graph;
}

TEST(Elements, NeverReadsAKnownArrayAsATypedOne) {
  const Listing graph = graph_of(
      "const list = [1, 2], bytes = new Int8Array(2), read = (a, i) => a[i]; function f(i) { return "
      "read(list, i); }",
      "read(bytes, -1), f(i & 1)");
  EXPECT_EQ(graph.count("Load dense"), 1) << graph;
  EXPECT_EQ(graph.count("Load typed"), 0) << graph;
}

TEST(Elements, ClampsAFractionInLine) {
  const Listing graph = graph_of("function f(a, x) { a[0] = x; }", "f(new Uint8ClampedArray(1), i + 0.5)");
  EXPECT_EQ(graph.count("Call"), 0) << graph;
}

TEST(Elements, AsksAHelperWhetherAHoleIsThere) {
  const Listing graph = graph_of("function f(a, i) { return i in a; }", "f([1, , 3], i % 4 - 1)");
  EXPECT_EQ(graph.count("int32 = CallHelper"), 1) << graph;
}

}  // namespace
}  // namespace tercel
