// A hot loop ends up in optimized code, whatever its values become. These count events, with the usual
// thresholds.

#include <map>

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

class Progress : public testing::Test {
 protected:
  // The code has `PROBE(isLast)` in its outermost loop. That adds an integer, and in the last round a
  // fraction, so it takes an exit there if, and only if, the loop is then in optimized code.
  void expect_optimized_at_the_end(std::string code, const std::string& result, int most_exits) {
    code.replace(code.find("PROBE"), 5, "\ntally += steps[+");
    code.replace(code.find(';', code.find("steps[+")), 1, "];\n");
    EXPECT_EQ(run(context_, "const steps = [1, 0.5, 'boxed']; (() => { let tally = 0;" + code + "})()"),
              result);
    EXPECT_GE(counts_["exit in line 2"], 1);
    EXPECT_LE(counts_["exit"], most_exits);
  }

  void count(const tercel_trace_event& event) {
    const std::string name = event.event;
    ++counts_[name];
    ++counts_[name + " in line " + std::to_string(event.location.line)];
    for (const tercel_trace_field& field : std::span(event.fields, event.field_count)) {
      if (field.text) ++counts_[name + " " + field.text];
    }
  }

  std::map<std::string, int> counts_;
  Runtime runtime_{{.use_threads = false, .on_trace = [this](const auto& event) { count(event); }}};
  Context context_{runtime_};
};

TEST_F(Progress, ASumThatPassesTheIntegers) {
  expect_optimized_at_the_end(
      "let sum = 0; for (let i = 0; i <= 1e6; i++) { sum += i; PROBE(i === 1e6); } return sum",
      "500000500000", 40);
}

TEST_F(Progress, AVariableThatChangesItsTypeAgainAndAgain) {
  expect_optimized_at_the_end(
      "const kinds = [1, 0.5, 'a', null, 2n, {}, true]; let x = 0, n = 0;"
      "for (let i = 0; i <= 3e6; i++) { if (i % 1e5 === 0) x = kinds[i / 1e5 % 7]; if (x < 3) n++;"
      "PROBE(i === 3e6); } return n",
      "2200000", 200);
}

TEST_F(Progress, TheOutermostLoopOfANest) {
  expect_optimized_at_the_end(
      "let sum = 0; for (let i = 0; i <= 400; i++) { for (let j = 0; j < 100; j++) for (let k = 0; k < 100; "
      "k++)"
      "sum ^= i + j * k; PROBE(i === 400); } return typeof sum",
      "number", 40);
}

TEST_F(Progress, AFunctionWhoseFirstCallWasLongAndTheRestAreShort) {
  const Value total =
      context_.eval("(n) => { let sum = 0; for (let i = 0; i < n; i++) sum ^= i; return sum; }");
  total.call<int>(100000);
  ASSERT_EQ(counts_["compile optimizing"], 1);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(total.call<int>(64), 0);
  EXPECT_EQ(counts_["compile called-very-often"], 1);
}

TEST_F(Progress, ALoopThatCatchesInEachRound) {
  expect_optimized_at_the_end(
      "const fail = (i) => { throw i; }; let n = 0;"
      "for (let i = 0; i <= 5e5; i++) { try { fail(i); } catch { n++; } PROBE(i === 5e5); } return n",
      "500001", 600);
}

TEST_F(Progress, ALoopWhoseBuiltinsThrowInEachRound) {
  expect_optimized_at_the_end(
      "Error.stackTraceLimit = 0; const read = (o) => o.x, make = (n) => new Array(n); let n = 0;"
      "for (let i = 0; i <= 2e5; i++) { try { i & 1 ? read(null) : make(-1); } catch { n++; } PROBE(i === "
      "2e5); }"
      "return n",
      "200001", 1000);
}

TEST_F(Progress, AnArgumentListThatHoldsItself) {
  expect_optimized_at_the_end(
      "const {apply} = Function.prototype; let n = 0;"
      "const go = (may) => { const list = [apply, 0]; list[1] = list; if (may) apply.apply(apply, list); };"
      "for (let i = 0; i <= 2e5; i++) { try { go(i < 3); } catch { n++; } PROBE(i === 2e5); } return n",
      "3", 40);
}

TEST_F(Progress, ALoopWithNoRoomForItsInlinedCallsIsCompiledWithoutThem) {
  context_.eval(R"js(
    const wide = (a) => Math.max(a, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
    function spin(count, mayCall) {
      let sum = 0;
      for (let i = 0; i < count; i++) sum += mayCall ? wide(i) & 1 : 1;
      return sum;
    }
    function dive() {
      try { return dive(); } catch { return spin(2e6, false); }
    }
    spin(2e5, true), spin(10, false))js");
  EXPECT_EQ(run(context_, "dive()"), "2000000");
  EXPECT_GE(counts_["refuse short-of-stack"], 1);
  EXPECT_LE(counts_["refuse short-of-stack"], 16);
  EXPECT_EQ(counts_["invalidate short-of-stack"], 1);
}

}  // namespace
}  // namespace tercel
