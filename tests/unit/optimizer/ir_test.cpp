// Source in, the optimized graph's text out.

#include <absl/strings/str_cat.h>

#include <regex>

#include "tests/unit/optimizer/listing.h"

namespace tercel {
namespace {

TEST(Ir, KeepsIntegersAndDoublesUnboxedRoundALoop) {
  const Listing graph =
      graph_of("function f(n, x) { for (let i = 0; i < n; i++) x = x * 0.5 + i; return x; }", "f(1, 0.5)");
  EXPECT_EQ(graph.count("int32 = Phi"), 1) << graph;
  EXPECT_EQ(graph.count("double = Phi"), 1) << graph;
  EXPECT_EQ(graph.in_loops("Box") + graph.in_loops("CheckedAdd"), 0) << graph;
}

TEST(Ir, ChecksOverflowOnlyWhereItCanHappenAndMatters) {
  EXPECT_EQ(graph_of("function f(a, b) { return a + b; }", "f(i, 2)").count("CheckedAdd"), 1);
  EXPECT_EQ(graph_of("function f(a, b) { return (a + b + a) | 0; }", "f(i, 2)").count("Checked"), 0);
  EXPECT_EQ(graph_of("function f(a, b) { return (a & 255) * (b >>> 20); }", "f(i, 2)").count("Checked"), 0);
}

TEST(Ir, ComputesCarriesAndRotationsOnIntegers) {
  const Listing carry = graph_of("function f(a, b) { return +(a >>> 0 < b >>> 0); }", "f(~i, 3 - i)");
  EXPECT_EQ(carry.count("Branch") + carry.count("double"), 0) << carry;
  const Listing rotation = graph_of("function f(a) { return a << 5 | a >>> 27; }", "f(i)");
  EXPECT_EQ(rotation.count("RotateRight"), 1) << rotation;
  EXPECT_EQ(rotation.count("Shift"), 0) << rotation;
}

TEST(Ir, KeepsAnUnsignedHashInAnInteger) {
  const Listing graph =
      graph_of("function f(h, n) { for (let i = 0; i < n; i++) h = (h * 31 + i) >>> 0; return h % 1009; }",
               "f(4e9 + i, 1)");
  EXPECT_EQ(graph.count("double = Phi") + graph.in_loops("WrapToInt32") + graph.count("CallPure"), 0)
      << graph;
}

TEST(Ir, DividesByAConstantWithAMultiplication) {
  const Listing graph =
      graph_of("function f(a) { a |= 0; return (a / 7 | 0) + Math.floor(a / 10); }", "f(i * 3 - 99)");
  EXPECT_EQ(graph.count("Divide"), 0) << graph;
}

TEST(Ir, AsksAboutObjectsInLine) {
  const auto calls = [](const std::string& body) {
    return graph_of("const add = (a, b) => a + b; function f(n) { return " + body + "; }", "f(i)")
        .count("Call");
  };
  EXPECT_EQ(calls("Math.sign(n * 0.5 - 9) + Math.sign(n - 9)"), 0);
  EXPECT_EQ(calls("Reflect.apply(add, null, [n, 1])"), 0);
  EXPECT_EQ(calls("Object.is(n + 1, 3)"), 0);
  EXPECT_EQ(graph_of("function f(o) { return Object.getPrototypeOf(o); }", "f([])").count("Load shape"), 1);
  EXPECT_GT(graph_of("function f(o) { return Object.hasOwn(o, 'x'); }", "f({x: 1})").count("Load volatile"),
            3);
}

TEST(Ir, FollowsAKnownShapeThroughSharedHelpers) {
  const Listing graph = graph_of(
      "function put(o, key, value) { if (!(key in o)) o[key] = value; }"
      "function Base(n) { if (this instanceof Base) this.first = n; put(this, 'second', n); put(this, "
      "'third', 1); }"
      "const kinds = Array.from({length: 12}, () => class extends Base {}), Kind = kinds[0];"
      "for (let i = 0; i < 240; i++) new kinds[i % 12](i);"
      "function f(n) { const made = new Kind(n); return made.first + made.second; }",
      "f(i)");
  EXPECT_EQ(graph.count("Allocate") + graph.count("Call"), 0) << graph;
}

TEST(Ir, TestsTheShapeOnceForACallOfOneOfSeveralMethods) {
  const Listing graph = graph_of(
      "class A { x = 1; size(n) { return this.x + n; } } class B { y = 2; size(n) { return this.y * n; } }"
      "const both = [new A, new B]; function f(o, n) { return o.size(n); }",
      "f(both[i & 1], i)");
  EXPECT_EQ(graph.count(", cell#"), 2) << graph;
  EXPECT_EQ(graph.count("ref = Phi") + graph.count("Call"), 0) << graph;
}

TEST(Ir, CountsHeatForTheMemoizerOnlyInCodeThatCanRecurse) {
  // The method seems to call itself, since it calls one of its own name.
  const auto counts = [](const std::string& next) {
    Engine engine({.use_threads = false, .dump_kinds = kDumpIr, .dump_only = "f"});
    engine.eval(
        "const leaf = { f() { return 1; } }, tree = { f(n) { return n > 0 ? this.next[n & 1].f(n - 1) : 0; } "
        "};"
        "tree.next = [" +
        next + ", " + next +
        "]; for (let i = 0; i < 20000; i++) tree.f.apply(tree, new Array(i % 2 + 1).fill(9));");
    const size_t last = engine.dump.rfind("Parameter 6");
    EXPECT_NE(last, std::string::npos);
    return absl::StrContains(engine.dump.substr(std::min(last, engine.dump.size())), "CountDown");
  };
  EXPECT_TRUE(counts("tree"));
  EXPECT_FALSE(counts("leaf"));
}

TEST(Ir, SearchesAndCutsStringsWithNoFrame) {
  const auto graph = [](const std::string& body) {
    return graph_of("function f(s, t, n) { return " + body + "; }", "f('abcdef', 'cd', i & 3)");
  };
  for (const char* body : {"s.startsWith('ab')", "s.endsWith('f', n)"})
    EXPECT_EQ(graph(body).count("Call"), 0) << body;
  for (const char* body : {"s.startsWith(t, n)", "s.endsWith(t)", "s.includes(t)", "s.indexOf(t, n)",
                           "s.slice(n, -1)", "s.substring(n)", "s.substr(1, n)", "s.at(n)"})
    EXPECT_EQ(graph(body).count("after-call"), 0) << body;
}

TEST(Ir, NeedsNoFrameForSmallBuiltinsOnNumbers) {
  for (const char* body : {"Number.isSafeInteger(n / 2)", "Math.atan2(n, 2) + Math.log2(n) + Math.tan(n)",
                           "view.setFloat64(0, n), view.getFloat32(4)", "view.getInt16(0, n & 1)"}) {
    const Listing graph = graph_of(
        absl::StrCat("const view = new DataView(new ArrayBuffer(8)); function f(n) { return ", body, "; }"),
        "f(i)");
    EXPECT_EQ(graph.count("CallHelper"), 0) << graph;
  }
}

TEST(Ir, InlinesTheOwnAccessorsOfAKnownObject) {
  const Listing graph = graph_of(
      "let kept = 0; class Box { static get x() { return kept; } static set x(n) { kept = n; } } function "
      "f(n) { Box.x = n; return Box.x; }",
      "f(i)");
  EXPECT_EQ(graph.count("Call") - graph.count("CallIf"), 0) << graph;
  const Listing unknown = graph_of("function f(o) { return o.x; }", "f({ get x() { return 1; } })");
  EXPECT_EQ(unknown.count("CallEntry"), 1) << unknown;
}

TEST(Ir, StepsABuiltinIteratorThatIsCalledByHand) {
  const std::string source =
      "function f(all) { let sum = 0; for (let step; !(step = all.next()).done;) sum += step.value; return "
      "sum; }";
  for (const char* call :
       {"f([1, 2, 3].values())", "f(new Set([1, 2]).values())", "f(new Map([[1, 2]]).keys())"})
    EXPECT_EQ(graph_of(source, call).count("after-call"), 0) << call;
  EXPECT_EQ(graph_of(source, "f([1, 2, 3].values())").count("Allocate"), 0);
}

TEST(Ir, KeepsTheElementsOfBigIntArraysInWords) {
  for (const char* call : {"f(new BigUint64Array(2))", "f(new BigInt64Array(2))"}) {
    const Listing graph = graph_of("function f(all) { all[0] ^= all[1] * 5n + 1n; }", call);
    EXPECT_EQ(graph.count("Call") + graph.count("BoxBigInt"), 0) << graph;
  }
}

TEST(Ir, InlinesAConstructorThatIsGivenASpread) {
  for (const char* constructor : {"(...all) { super(...all); }", "() { super(...arguments); }"}) {
    const Listing graph = graph_of(
        absl::StrCat(
            "class A { constructor(a, b) { this.sum = a + b; } } class B extends A { constructor",
            constructor,
            " } for (let i = 0; i < 600; i++) new B(i, 1); function f(n) { return new B(n, 1).sum; }"),
        "f(i)");
    EXPECT_EQ(graph.count("Allocate") + graph.count("Call"), 0) << graph;
  }
}

TEST(Ir, ReachesAVariableThroughTheGlobalObject) {
  const Listing graph = graph_of("var total = 0; function f(n) { globalThis.total += n; }", "f(i)");
  EXPECT_EQ(graph.count("CallHelper"), 0) << graph;
}

TEST(Ir, KnowsThatAGlobalIsMissing) {
  EXPECT_EQ(graph_of("function f() { return typeof window === 'object'; }", "f()").count("Return false"), 1);
}

TEST(Ir, SeesAMissingGlobalAppear) {
  for (const char* change : {"let late = 1", "var late = 1", "globalThis.late = 1",
                             "Object.prototype.late = 1", "Object.setPrototypeOf(globalThis, { late: 1 })"}) {
    Engine engine({.eager = true});
    engine.eval("function f() { return typeof late; } for (let i = 0; i < 80; i++) f()");
    engine.eval(change);
    EXPECT_EQ(engine.text("f()"), "number") << change;
  }
}

TEST(Ir, AnswersInstanceofInAHelperThatManyClassesShare) {
  const Listing graph = graph_of(
      "function demand(made, Kind) { if (!(made instanceof Kind)) throw new TypeError(); }"
      "function A() { demand(this, A); } function B(n) { demand(this, B); this.n = n; }"
      "for (let i = 0; i < 600; i++) new A(), new B(i); function f(n) { return new B(n).n; }",
      "f(i)");
  EXPECT_EQ(graph.count("Allocate") + graph.count("Call"), 0) << graph;
}

TEST(Ir, CallsAFunctionThatRunsForLong) {
  std::string source = "function f(n) { return mix(n); } function mix(n) { let all = 0; while (n--) all = n";
  for (int i = 0; i < 70; ++i) source += " ^ all";
  source += "; return all; }";
  EXPECT_EQ(graph_of(source, "f(2)").count("CallEntry"), 0);
  EXPECT_EQ(graph_of(source, "f(900)").count("CallEntry"), 1);
}

TEST(Ir, InlinesAccessorsBelowTheDeepestCallee) {
  std::string source = "const step0 = (n) => n + 1;";
  for (int i = 1; i < 9; ++i) source += absl::StrCat("const step", i, " = (n) => step", i - 1, "(n);");
  EXPECT_EQ(graph_of(source + "function f(n) { return step8(n); }", "f(i)").count("CallEntry"), 0);
}

TEST(Ir, SharesGuardsAndLoads) {
  const Listing graph = graph_of("function f(p) { p.y = 3; return p.x * p.x + p.y; }", "f({x: i, y: 2})");
  EXPECT_EQ(graph.count("(shape"), 1) << graph;
  EXPECT_EQ(graph.count("Load field"), 1) << graph;
}

TEST(Ir, ChecksAValueBeforeItsCasesMeet) {
  const Listing graph =
      graph_of("function f(a, n) { let sum = 0; for (let i = 0; i < n; i++) sum ^= a[i]; return sum; }",
               "f(i & 1 ? [1, 2] : [1, 2, null], 2)");
  EXPECT_EQ(graph.in_loops("Box") + graph.in_loops("value = Phi"), 0) << graph;
  EXPECT_EQ(graph.in_loops("Load elements") + graph.in_loops("Load used"), 0) << graph;
  EXPECT_EQ(graph.in_loops("Load dense"), 2) << graph;
}

TEST(Ir, InlinesWhatAKnownFunctionHolds) {
  const Listing graph =
      graph_of(R"(function Parent() {} function f(o) { return f.parent.prototype.size.call(o); }
                                    Parent.prototype.size = function () { return this.n; }; f.parent = Parent)",
               "f({n: i})");
  EXPECT_EQ(graph.count("Call"), 0) << graph;
}

TEST(Ir, AsksOnceWhetherImpureCallsAreFollowed) {
  const Listing graph =
      graph_of("function bump(o) { o.n++; } function f(o) { bump(o); bump(o); bump(o); }", "f({n: i})");
  EXPECT_EQ(graph.count("CallHelper"), 0) << graph;
  EXPECT_EQ(graph.count("(followed"), 1) << graph;
}

TEST(Ir, LoadsAgainAfterAStoreThatMayAlias) {
  EXPECT_EQ(graph_of("function f(p, q) { const a = p.x; q.x = 1; return a + p.x; }", "f({x: i}, {x: 1})")
                .count("Load field"),
            2);
}

TEST(Ir, DropsAStoreThatIsOverwritten) {
  const Listing graph =
      graph_of("function f(p, v) { p.y = 1; p.x = v[0]; p.y = 2; p.x = 3; }", "f({x: i, y: 2}, [i])");
  EXPECT_EQ(graph.count("Store field"), 3) << graph;
}

TEST(Ir, InlinesEveryKindOfCall) {
  const std::string setup = R"(
    const add = (a, b) => a + b, bound = add.bind(null, 1), adder = (a) => (b) => a + b;
    class A { constructor(x) { this.x = x; } get double() { return this.x * 2; } size() { return 1; } }
    class B extends A { size() { return 2; } }
    const both = [new A(1), new B(2)], items = [1, 2];
    function forward() { return add.apply(null, arguments); })";
  for (const char* body : {"add(i, 1)", "bound(i)", "add.call(null, i, 2)", "add.apply(null, [i, 2])",
                           "forward(i, 2)", "adder(i)(2)", "new B(i).double", "both[i & 1].size()",
                           "items.reduce((sum, item) => sum + item, i)", "add(...[i, 1])"}) {
    const Listing graph = graph_of(setup + "function f(i) { return " + body + "; }", "f(i)");
    EXPECT_EQ(graph.count("CallEntry") + graph.count("Allocate"), 0) << body << "\n" << graph;
  }
}

TEST(Ir, PassesArgumentsInRegistersToAKnownCallee) {
  std::string padding;
  for (int i = 0; i < 40; ++i) padding += "b = b * 3 | 1;";
  // The first slot, the callee, and where the caller stands.
  const Listing graph =
      graph_of("function g(a, b) {" + padding + "return a + b; } function f(i) { return g(i, 2); }", "f(i)");
  EXPECT_EQ(graph.count("Store frame"), 3) << graph;
}

TEST(Ir, CallsDirectlyWithManyParametersAndToConstruct) {
  const auto graph = [](const std::string& parameters, const std::string& call) {
    std::string padding;
    for (int i = 0; i < 60; ++i) padding += "b = b * 3 | 1;";
    return graph_of("function g(" + parameters + ") {" + padding +
                        "return a * 0.5; } function f(i) { return " + call + "; }",
                    "f(i)");
  };
  EXPECT_EQ(graph("a, b, c, d, e", "g(i, 2, 3, 4, 5)").count("Store frame"), 3);
  EXPECT_EQ(graph("a, b, c, d, e, h, j", "g(i, 2, 3, 4, 5, 6, 7)").count("Store frame"), 4);
  // Also the receiver and new.target.
  EXPECT_EQ(graph("a, b", "new g(i, 2)").count("Store frame"), 5);
  EXPECT_EQ(graph("a, b", "g(i + 0.25, 2)").count("Box as is"), 1);
  EXPECT_EQ(graph("b, a", "g(i + 0.25, 2)").count("Box as is"), 0);
}

TEST(Ir, TakesAndPassesInt32sWithNoTag) {
  const std::string walk =
      "let calls = 0; function f(n, o) { calls++; return n < 2 ? o : f(n - 1, f(n - 2, o)); }";
  const Listing integers = graph_of(walk, "f(5, null)");
  EXPECT_EQ(integers.count("int32 = Parameter"), 1) << integers;
  EXPECT_GT(integers.count("word = Reinterpret"), 0) << integers;
  const Listing mixed = graph_of(walk, "f(i < 40 ? 5 : 4.5, null)");
  EXPECT_EQ(mixed.count("int32 = Parameter") + mixed.count("word = Reinterpret"), 0) << mixed;
  EXPECT_EQ(
      graph_of("function f(n) { return n === undefined ? 0 : n + 1; }", "f(i)").count("int32 = Parameter"),
      0);
}

TEST(Ir, TestsTruthByTheTypesSeen) {
  const std::string source = "function f(a) { return a ? a.x : 0; }";
  const Listing objects = graph_of(source, "f(i & 1 ? {x: 1} : null)");
  EXPECT_EQ(objects.count("HasType"), 2) << objects;
  const Listing booleans = graph_of("function f(a) { return a ? 1 : 2; }", "f(i % 2 == 0)");
  EXPECT_EQ(booleans.count("HasType") + booleans.count("Select"), 0) << booleans;
  EXPECT_EQ(graph_of(source, "f([{x: 1}, 0.5, 1n][i % 3])").count("CallPure"), 1);
}

TEST(Ir, ComparesBooleansLooselyWithNoCall) {
  EXPECT_EQ(
      graph_of("function f(a, b) { return a == b; }", "f(i % 2 == 0, [1, null, true][i % 3])").count("Call"),
      0);
}

TEST(Ir, TestsAFieldForNullOnce) {
  const Listing graph = graph_of(
      "const nodes = Array.from({length: 20}, () => ({next: null, size: 1})); nodes[0].next = nodes[1];"
      "function f(o) { return o.next === null ? 0 : o.next.size; }",
      "f(nodes[i & 1])");
  EXPECT_EQ(graph.count("HasType"), 2) << graph;
}

TEST(Ir, LooksForMinusZeroOnlyWhereASumCanShowIt) {
  const auto checks = [](const std::string& sum) {
    return graph_of("function f(a, b, c) { return " + sum + "; }", "f(i + 1, 3, 4)").count("minus zero");
  };
  EXPECT_EQ(checks("a * b + c") + checks("c - a * b"), 0);
  EXPECT_EQ(checks("a * b - c"), 1);
  EXPECT_EQ(checks("a * b + c * c * a"), 1);
}

TEST(Ir, SplitsALongProductInAWord) {
  const std::string split =
      "function f(a, b) { const r = a * b + 5; return (r & 67108863) + (r / 67108864 | 0); }";
  const Listing exact = graph_of(split, "f(6e7 + i, 5e7)");
  EXPECT_EQ(exact.count("double"), 0) << exact;
  EXPECT_EQ(graph_of(split, "f(2e9 + i, 2e9)").count("word = Multiply"), 0);
}

TEST(Ir, InlinesALongLoopThatIsGivenItsDivisor) {
  const auto calls = [](const std::string& divisor) {
    Engine engine({.use_threads = false, .dump_kinds = kDumpIr, .dump_only = "f"});
    engine.eval(
        "function sum(n, by) { let s = 0; for (let k = 0; k < n; k++) s += k % by; return s; }"
        "function f(n) { return sum(300, " +
        divisor + "); } for (let i = 0; i < 20000; i++) f(i & 7);");
    EXPECT_TRUE(absl::StrContains(engine.dump, "optimized code of f"));
    return absl::StrContains(engine.dump, "CallEntry");
  };
  EXPECT_FALSE(calls("7"));
  EXPECT_TRUE(calls("n + 1"));
}

TEST(Ir, CopiesTheVariablesOfALoopAndMakesShortStringsInLine) {
  const Listing copies =
      graph_of("let kept; function f(n) { for (let i = 0; i < n; i++) kept = () => i; }", "f(3)");
  EXPECT_EQ(copies.count("CallHelper"), 0) << copies;
  EXPECT_GT(graph_of("function f(n) { return String.fromCodePoint(n); }", "f(65 + i)").count("Compare"), 1);
  EXPECT_EQ(graph_of("function f(s, n) { return s[n]; }", "f('ab', i & 3)").count("after-call"), 0);
}

TEST(Ir, InlinesACallThatSpreadsAfterOtherArguments) {
  const Listing graph = graph_of(
      "const add = (a, b, c) => a + b + c, pass = (first, ...rest) => add(first, ...rest);"
      "function f(i) { return pass(i, 1, 2); }",
      "f(i)");
  EXPECT_EQ(graph.count("CheckedAdd"), 2) << graph;
  EXPECT_EQ(graph.count("CallEntry") + graph.count("Allocate"), 0) << graph;
}

TEST(Ir, BranchesWithoutMakingABoolean) {
  const Listing graph =
      graph_of("const fits = (x) => x > 3 && x < 50 || x === 1; function f(i, o) { if (fits(i)) o.x = 1; }",
               "f(i, {x: 0})");
  EXPECT_EQ(graph.count("Phi"), 0) << graph;
}

TEST(Ir, KeepsAnObjectVirtualThroughALoopThatChangesIt) {
  for (const char* body :
       {"const p = {x: 0, y: 0.5}; for (let k = 0; k < 3; k++) p.x += k, p.y *= 3; return p.x + p.y",
        "let sum = 0; items.forEach((item) => { sum += item; }); return sum"}) {
    const Listing graph = graph_of(std::string("const items = [1, 2]; function f() {") + body + "}", "f()");
    EXPECT_EQ(graph.count("Allocate") + graph.count("Store"), 0) << graph;
  }
}

TEST(Ir, CopiesALiteralOfConstantsOnlyIfItMust) {
  std::string items = "7";
  for (int i = 0; i < 50; ++i) items += ", 2";
  const auto graph = [](const std::string& body) { return graph_of("function f(i) {" + body + "}", "f(i)"); };
  EXPECT_EQ(graph("return [3, 1, 4, 1][i & 3]").count("Allocate"), 0);
  EXPECT_EQ(graph("return [" + items + "][i & 31]").count("Call"), 0);
  EXPECT_EQ(graph("const made = [" + items + "]; made[i & 31] = 1; return made[0]").count("CallMaker"), 1);
}

TEST(Ir, KeepsBigIntsInWords) {
  const Listing graph = graph_of(
      "function f(hash) { for (let i = 0n; i < 3n; i += 1n) hash = ((hash ^ i) * 0x100000001b3n) & "
      "0xffffffffffffffffn; return hash; }",
      "f(0xcbf29ce484222325n)");
  EXPECT_EQ(graph.count("word = Phi"), 2) << graph;
  EXPECT_EQ(graph.in_loops("BoxBigInt") + graph.count("Call"), 0) << graph;
}

TEST(Ir, AccessesManyShapesWithoutTheGeneralPath) {
  const std::string setup = "const all = Array.from({length: 9}, (_, i) => ({['k' + i]: i, x: 1, y: 2}));";
  const auto graph = [&](const std::string& body) {
    return graph_of(setup + "function f(o, key) {" + body + "}", "f(all[i % 9], i & 1 ? 'x' : 'y')");
  };
  EXPECT_EQ(graph("return o.x").count("Call"), 1);
  EXPECT_EQ(graph("return o[key]").count("after-call"), 0);
  // The second is for what the cache lacks.
  EXPECT_EQ(graph("o.x = 1").count("Call"), 2);
  EXPECT_EQ(graph("o[key] = 1").count("Call"), 2);
  // A probe of the table comes before either.
  EXPECT_EQ(graph("return o.x").count("Load field@0"), 1);
  EXPECT_EQ(graph("o.x = 1").count("Store field@0"), 2);
  EXPECT_EQ(graph("return o[key]").count("Load raw@0"), 2);
  EXPECT_EQ(graph("o[key] = 1").count("Store raw@0"), 2);
  EXPECT_GT(graph("return Object.prototype.hasOwnProperty.call(o, key)").count("Load volatile"), 3);
}

TEST(Ir, DefinesAComputedKeyInLine) {
  const Listing graph =
      graph_of("function f(o, key) { return {...o, [key]: 1}; }", "f({a: i}, i & 1 ? 'x' : 'y')");
  EXPECT_EQ(graph.count("Store raw@0"), 2) << graph;
}

TEST(Ir, TakesApartAMatchWithoutAnIterator) {
  const Listing graph =
      graph_of("function f(match) { const [, a, b] = match; return b ?? a; }", "f(/(a)(b)/.exec('ab'))");
  EXPECT_EQ(graph.count("Call"), 0) << graph;
}

TEST(Ir, DoesNotProbeForTheKeysOfATable) {
  const Listing graph = graph_of(
      "const table = {}; for (let i = 0; i < 200; i++) table['k' + i] = i;"
      "function f(o, key) { o[key] = o[key] + 1; }",
      "f(table, 'k' + i)");
  EXPECT_EQ(graph.count("raw@"), 0) << graph;
}

TEST(Ir, InlinesTheStepsOfAGenerator) {
  const Listing graph = graph_of(
      "function* halves(n) { for (let i = 0; i < n; i++) yield i / 2; }"
      "function f(o) { for (const x of halves(3)) o.x = x; }",
      "f({x: 0.5})");
  EXPECT_EQ(graph.in_loops("Divide"), 1) << graph;
}

TEST(Ir, AllocatesOnlyWhereAnObjectEscapes) {
  EXPECT_EQ(
      graph_of("function f(x) { const p = {x, y: [x, 1]}; const [a, b] = p.y; return p.x + a + b; }", "f(i)")
          .count("Allocate"),
      0);
  EXPECT_EQ(graph_of("function f(x) { const p = {x}; return x & 1 ? p : p.x; }", "f(i)").count("Allocate"),
            1);
}

TEST(Ir, FoldsConstantsAndFrozenObjects) {
  const std::string setup = R"(const K = Symbol(), N = 3,
    C = Object.freeze({inner: Object.freeze({size: 4}), list: Object.freeze([5, 6]), [K]: 7});)";
  const Listing graph =
      graph_of(setup + "function f() { return N + C.inner.size + C.list[1] + C.list.length + C[K]; }", "f()");
  EXPECT_EQ(graph.count("Load") + graph.count("Guard"), 0) << graph;
}

TEST(Ir, FoldsAPropertyUntilACacheWritesItsName) {
  const auto loads = [](const std::string& setup, const std::string& call) {
    return graph_of(setup + "; function f() { return Kind.Leaf; }", call).count("Load");
  };
  EXPECT_EQ(loads("const Kind = {Leaf: 1}", "f()"), 0);
  EXPECT_EQ(loads("class Kind { static Leaf = 1; }", "f()"), 0);
  EXPECT_EQ(loads("function Kind() {} Kind.Leaf = 0; Kind.Leaf = 1", "f()"), 0);
  EXPECT_GT(loads("const Kind = {Leaf: 1}, other = {Leaf: 0}", "f(), other.Leaf = i"), 0);
  EXPECT_GT(loads("const Kind = {Leaf: 1}", "f(), i == 20 && Reflect.set(Kind, 'Leaf', 2)"), 0);
}

TEST(Ir, TruncatesUndefinedAndBooleansWithNoDouble) {
  const Listing graph = graph_of("function f(a) { return a | 0; }", "f([i, undefined, true][i % 3])");
  EXPECT_EQ(graph.count("double") + graph.count("Call"), 0) << graph;
}

TEST(Ir, NeedsNoCallForIntrinsics) {
  const std::string setup = "const view = new DataView(new ArrayBuffer(8)), text = 'abc';";
  for (const char* body :
       {"Math.floor(i / 3) + Math.sqrt(i) + Math.min(i, 4) + Math.abs(i)", "text.charCodeAt(i & 1)",
        "view.getInt32(i & 3, true)", "typeof o === 'function'", "[i, 2].pop()", "Array.isArray(o)"}) {
    const Listing graph =
        graph_of(setup + "function f(i, o) { o.x = 1; return " + body + "; }", "f(i, {x: 0})");
    EXPECT_EQ(graph.count("Call"), 0) << body << "\n" << graph;
  }
}

TEST(Ir, HasFastPathsForEverydayIdioms) {
  const std::string setup = R"(
    const items = [1, 2, 3], record = {x: 1, y: 2}, letters = ["a", "b"];
    const counter = {at: 0, [Symbol.iterator]() { this.at = 0; return this; }, next() { return {value: 7, done: this.at++ > 0}; }};)";
  const auto graph = [&](const char* body) {
    return graph_of(setup + "function f(i) {" + body + "}", "f(i)");
  };
  EXPECT_EQ(graph("return items.at(-(i & 1))").count("Call"), 0);
  EXPECT_EQ(graph("return letters[i & 1] < 'b'").count("StringData"), 1);
  EXPECT_EQ(graph("return items[i % 3 - 1]").count("Load dense"), 1);
  EXPECT_EQ(graph("items[i % 3 - 1] = 1").count("Store dense"), 1);
  EXPECT_EQ(graph("return 'ab'[i & 3]").count("StringData"), 1);
  EXPECT_GT(graph("const made = new Array(4); made[2] = i; made[1] = i; return made").count("Store dense"),
            0);
  // The site, and the top frame; a construction would also need a frame of its own.
  EXPECT_EQ(graph("return new Array(i & 3)").count("Store frame"), 2);
  EXPECT_EQ(graph("for (const x of counter) record.x = x").in_loops("Call"), 0);
  // What is left is for a key that has gone.
  EXPECT_EQ(graph("for (const key in record) i++; return i").in_loops("Call"), 1);
}

TEST(Ir, StepsBuiltinIteratorsInPlace) {
  const std::string setup =
      "const map = new Map([[1, 2]]), set = new Set([1]), items = [1, 2], bytes = new Uint8Array(2);";
  const auto graph = [&](const std::string& loop) {
    return graph_of(setup + "function f(i) {" + loop + "; return i}", "f(i)");
  };
  for (const char* loop :
       {"for (const [at, x] of items.entries()) i += at + x", "for (const x of bytes) i += x"})
    EXPECT_EQ(graph(loop).in_loops("Call") + graph(loop).in_loops("Allocate"), 0) << graph(loop);
  // What is left is a helper for gaps, which needs no frame.
  for (const char* loop : {"for (const [key, x] of map) i += key + x", "for (const x of set) i += x"})
    EXPECT_EQ(graph(loop).in_loops("Store frame") + graph(loop).in_loops("Allocate"), 0) << graph(loop);
  EXPECT_EQ(graph("for (const x of set) items[0] = x").count("after-call"), 0);
  EXPECT_EQ(graph("map.forEach((x) => i + x)").in_loops("after-call"), 0);
  EXPECT_EQ(graph("for (const x of 'ab') i += x.length").in_loops("StringData"), 1);
  EXPECT_EQ(graph("i = map.size + set.size").count("Store frame"), 0);
  EXPECT_EQ(graph("map.set(1, i); set.add(1)").count("after-call"), 0);
  EXPECT_EQ(graph("i = 'ab'.codePointAt(i & 1)").count("StringData"), 1);
}

TEST(Ir, DoesSmallBuiltinsWithoutACall) {
  for (const char* body :
       {"Boolean(i & 1) && Number(i | 0) && parseInt(i | 0, 10)", "Number.isInteger(i / 2) || isNaN(i / 2)",
        "[1, 2, 3].includes(i & 7)", "new Array().length + i", "Object(record).x + i"}) {
    const Listing graph = graph_of(
        std::string("const record = {x: 1}; function f(i) { record.x = 1; return ") + body + "; }", "f(i)");
    EXPECT_EQ(graph.count("Call") + graph.count("Allocate"), 0) << graph;
  }
  const Listing stack = graph_of(
      "class Stack extends Array {} const stack = new Stack(); function f(i) { stack.push(i); return "
      "stack.pop(); }",
      "f(i)");
  EXPECT_EQ(stack.count("after-call"), 0) << stack;
}

// The object is made only for an index that is out of range, on a path that leaves the code.
TEST(Ir, ReadsArgumentsFromTheFrame) {
  const Listing graph = graph_of("function f(i) { return arguments.length + arguments[i & 0]; }", "f(i)");
  EXPECT_EQ(graph.count("value = Load frame"), 1) << graph;
  EXPECT_EQ(graph.count("Call"), 1) << graph;
  EXPECT_EQ(graph.count("Exit (unreached"), 1) << graph;
}

TEST(Ir, ResumesAGeneratorAndSavesItsRegistersItself) {
  const Listing graph =
      graph_of("function* f() { for (let n = 0; ; n++) yield n; } const running = f()", "running.next()");
  EXPECT_EQ(graph.count("CheckedAdd"), 1) << graph;
  // The coroutine and `n`, and where it stands.
  EXPECT_EQ(graph.count("Store volatile"), 3) << graph;
}

TEST(Ir, InlinesAHotCallAndNotARareOne) {
  std::string body;
  for (int i = 0; i < 16; ++i) body += "x = x * 3 | 1;";
  const auto graph = [&](const std::string& test) {
    return graph_of(
        "function g(x) {" + body + "return x; } function f(i) { return " + test + " ? g(i) : 0; }", "f(i)");
  };
  EXPECT_EQ(graph("i % 30 !== 1").count("CallEntry"), 0);
  EXPECT_EQ(graph("i % 30 === 1").count("CallEntry"), 1);
}

TEST(Ir, PeelsALoopWhoseGuardsMayNotMove) {
  const Listing graph = graph_of("function f(p, n) { let sum = 0; while (n-- > 0) sum += p.x; return sum; }",
                                 "for (let k = 0; k < 4; k++) k & 1 ? f(null, 0) : f({x: 1}, 2)");
  EXPECT_EQ(graph.count("(shape"), 1) << graph;
  EXPECT_EQ(graph.in_loops("(shape"), 0) << graph;
}

TEST(Ir, CallsANumericHostFunctionWithoutBoxing) {
  Engine engine({.eager = true, .dump_kinds = kDumpIr, .dump_only = "f"});
  tercel_context* context = engine.context();
  const auto half = [](tercel_context*, void*, const double* arguments, double* result) {
    *result = arguments[0] / 2;
    return TERCEL_OK;
  };
  tercel_set(context, tercel_global(context), "half",
             tercel_new_numeric_function(context, "half", 1, half, nullptr, nullptr));
  EXPECT_EQ(
      engine.text("function f(x) { return half(x * 1.5) < 9; } for (let i = 0; i < 20; i++) f(i); f(11)"),
      "true");
  EXPECT_TRUE(absl::StrContains(engine.dump, "double = Load frame")) << engine.dump;
}

TEST(Ir, ReadsAndWritesAHostsNumericMemberInPlace) {
  Engine engine({.eager = true, .dump_kinds = kDumpIr, .dump_only = "f"});
  tercel_context* context = engine.context();
  static constexpr char kType = 0;
  static int calls = 0;
  const auto count = [](tercel_context*, void*, const tercel_operand*, tercel_operand* result) {
    result->number = ++calls;
    return TERCEL_OK;
  };
  const tercel_parameter parameters[] = {{&kType, true}, {nullptr, false}};
  tercel_direct_call direct{count, parameters,          1, true, TERCEL_RESULT_NUMBER, nullptr,
                            0,     TERCEL_FIELD_DOUBLE, 8};
  const tercel_value get = tercel_new_direct_function(context, "x", &direct, nullptr, nullptr, nullptr);
  direct.count = 2;
  const tercel_value set = tercel_new_direct_function(context, "x", &direct, nullptr, nullptr, nullptr);
  void* data = nullptr;
  const tercel_value prototype = tercel_new_object(context);
  const tercel_value object = tercel_new_inline_object(context, prototype, &kType, 2 * sizeof(double), &data);
  ASSERT_EQ(tercel_define_accessor(context, prototype, "x", get, set), TERCEL_OK);
  tercel_set(context, tercel_global(context), "point", object);
  engine.eval("function f(p) { return p.x += 1.5; } for (let i = 0; i < 20; i++) f(point);");
  calls = 0;
  static_cast<double*>(data)[1] = 4;
  EXPECT_EQ(engine.text("f(point)"), "5.5");
  EXPECT_EQ(static_cast<double*>(data)[1], 5.5);
  EXPECT_EQ(calls, 0) << engine.dump;
}

#if defined(__x86_64__)
TEST(QuickCode, ComparesShapesAndTagsWhereTheyLie) {
  Engine engine({.eager = true, .stress_quick = true, .dump_kinds = kDumpAsm, .dump_only = "f"});
  engine.eval("function f(o) { return o.x + 1; } const o = {}; o.x = 1; for (let i = 0; i < 20; i++) f(o);");
  const std::string code = engine.dump.substr(engine.dump.rfind("optimized code of f"));
  const std::regex in_cell(R"(cmp dword ptr \[r13\+\w+\*8)");
  EXPECT_EQ(std::distance(std::sregex_iterator(code.begin(), code.end(), in_cell), {}), 2) << code;
}
#endif

TEST(Ir, WritesInlineUnlessTheTargetIsUnusual) {
  EXPECT_EQ(graph_of("function f(o) { o.x = 1; }", "f({x: 0})").count("Call"), 0);
  EXPECT_GT(graph_of("function f(o) { o.x = 1; }", "f(Object.freeze({x: 0}))").count("CallHelper"), 0);
}

}  // namespace
}  // namespace tercel
