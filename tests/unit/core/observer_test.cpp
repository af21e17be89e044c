// What a CallObserver hears, in each tier.

#include "tests/unit/core/support.h"

namespace tercel {
namespace {

struct Listener final : CallObserver {
  void on_pure_call(Value, const Frame*) override { ++calls; }
  void on_impurity(Reason, Value) override { ++impurities; }
  void on_sample(Tier tier) override { sampled.push_back(tier); }

  int calls = 0;
  int impurities = 0;
  std::vector<Tier> sampled;
};

TEST(CallObservers, GetOneSampleFromTheTierThatRuns) {
  for (const Tier tier : {Tier::kInterpreter, Tier::kTemplate, Tier::kOptimizing}) {
    Listener listener;
    const Engine engine({.max_tier = tier, .eager = true, .is_sampled = true});
    runtime().observers.add(&listener);
    Object* function = engine.object("function f(x) { return x + 1; } for (let i = 0; i < 15; i++) f(i); f");
    EXPECT_TRUE(listener.sampled.empty());
    runtime().observers.wants_sample = true;
    for (int i = 0; i < 2; ++i)
      EXPECT_EQ(call(engine.realm(), function, {}, {Value::int32(1)}).value(), Value::int32(2));
    EXPECT_EQ(listener.sampled, std::vector{tier});
  }
}

TEST(CallObservers, HearOfCallsOnlyWhilePureCodeIsFollowed) {
  for (const Tier tier : {Tier::kInterpreter, Tier::kTemplate, Tier::kOptimizing}) {
    Listener listener;
    const Engine engine({.max_tier = tier, .eager = true});
    runtime().observers.add(&listener);
    engine.eval("const id = (x) => x; for (let i = 0; i < 50; i++) id(i)");
    EXPECT_EQ(listener.calls, 0);
    EXPECT_EQ(engine.text("function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(20)"), "6765");
    EXPECT_GT(listener.calls, 0);
    EXPECT_EQ(listener.impurities, 0);
    engine.eval("function sum(n, o) { return n && o.x + sum(n - 1, o); } sum(3, {get x() { return 1; }})");
    EXPECT_GT(listener.impurities, 0);
  }
}

}  // namespace
}  // namespace tercel
