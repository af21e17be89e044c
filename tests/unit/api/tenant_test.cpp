// What one context does never reaches another; and how limits, handles and stacks keep that so.

#include <ucontext.h>

#include <thread>

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMiB = 1 << 20;
constexpr std::string_view kWait = "new Promise((done) => setTimeout(done, 5, 'fine'))";

class Tenants : public testing::Test {
 protected:
  Context tenant() const {
    Context context(runtime_);
    context.install_library();
    return context;
  }
  size_t settled_memory() const {
    runtime_.collect_garbage();
    return runtime_.memory_used();
  }

  Runtime runtime_{{.memory_limit = 32 * kMiB}};
  Context good_ = tenant();
};

TEST_F(Tenants, KeepTheirJobsTimersAndErrors) {
  const Context other = tenant();
  other.eval(
      "setTimeout(() => { throw Error('secret'); }); var ran = false; queueMicrotask(() => { ran = true; })");
  EXPECT_EQ(run(good_, kWait), "fine");
  EXPECT_FALSE(other.get<bool>("ran"));
  EXPECT_EQ(run(other, kWait), "Error: secret");
  EXPECT_TRUE(other.get<bool>("ran"));
}

TEST_F(Tenants, GetTheErrorOfATaskThatAnotherRan) {
  const Context other = tenant();
  other.eval("setTimeout(() => { throw Error('secret'); })");
  ASSERT_EQ(tercel_wait(good_.raw(), 3), TERCEL_OK);
  EXPECT_EQ(tercel_next_task_context(runtime_.raw()), other.raw());
  EXPECT_EQ(tercel_run_task(good_.raw()), TERCEL_OK);
  EXPECT_EQ(failure_of([&] { other.run_jobs(); }), "Error: secret");
}

TEST_F(Tenants, LoseOnlyTheirOwnWorkInAStop) {
  const Value waiting = good_.eval(kWait);
  {
    const TimeLimit limit(runtime_, 5ms);
    EXPECT_THROW(tenant().eval("for (;;);"), Stopped);
  }
  EXPECT_EQ(waiting.await<std::string>(), "fine");
}

TEST_F(Tenants, StopAndAreFreedOnceLetGo) {
  tenant().eval<void>(
      "var held = new Uint8Array(8 << 20); setInterval(() => {}); queueMicrotask(() => { for (;;); })");
  EXPECT_LT(tercel_time_to_next_task(runtime_.raw()), 0);
  EXPECT_EQ(run(good_, kWait), "fine");
  EXPECT_LT(settled_memory(), 2 * kMiB);
}

TEST_F(Tenants, AreFreedAfterAStopToo) {
  {
    const Context other = tenant();
    const TimeLimit limit(runtime_, 50ms);
    EXPECT_THROW(other.eval("var held = new Uint8Array(8 << 20); for (;;);"), Stopped);
  }
  EXPECT_LT(settled_memory(), 2 * kMiB);
}

TEST_F(Tenants, AreFreedByClosingWhateverRefersToThem) {
  const Context other = tenant();
  const auto stored = std::make_shared<Value>();
  other.set("store", [stored](Value callback) { *stored = std::move(callback); });
  other.eval<void>("var held = new Uint8Array(8 << 20); store(() => held); setInterval(() => {})");
  other.close();
  EXPECT_LT(settled_memory(), 2 * kMiB);
  EXPECT_EQ(stored.use_count(), 1);
  EXPECT_EQ(run(other, "1"), "TypeError: The context is closed");
  EXPECT_THROW(stored->call(), Error);
}

TEST_F(Tenants, CanBeClosedWhileTheyRun) {
  const Context other = tenant();
  other.set("leave", [](const Context& context) { context.close(); });
  EXPECT_THROW(other.eval("leave(); for (;;);"), Stopped);
  EXPECT_EQ(run(good_, kWait), "fine");
}

TEST_F(Tenants, LeaveMemoryFlatWhenDropped) {
  const size_t before = settled_memory();
  for (int i = 0; i < 3000; ++i)
    tenant().eval<void>("setTimeout(() => {}, 1e6); var big = Array(1000).fill(0)");
  EXPECT_LT(settled_memory(), before + kMiB);
}

TEST_F(Tenants, AwaitAPromiseThatAnotherGaveThem) {
  const Context library = tenant();
  good_.set("shared", library.eval(kWait));
  EXPECT_EQ(run(good_, "shared"), "fine");
}

TEST_F(Tenants, TimeLimitsNest) {
  const TimeLimit outer(runtime_, 300ms);
  {
    const TimeLimit inner(runtime_, 1h);
  }
  good_.set("briefly", [&](const Value& body) {
    const TimeLimit inner(runtime_, 1ms);
    return failure_of([&] { body(); });
  });
  EXPECT_THROW(good_.eval("var inner = briefly(() => { for (;;); }); for (;;);"), Stopped);
  EXPECT_EQ(run(good_, "inner"), "the script ran past its time limit");
}

TEST_F(Tenants, AreNotHitByStopsThatAreNoLongerDue) {
  runtime_.interrupt();
  runtime_.withdraw_interrupt();
  EXPECT_EQ(run(good_, "1 + 1"), "2");
  std::vector<Value> objects;
  while (runtime_.memory_used() < 40 * kMiB) objects.push_back(good_.object());
  objects.clear();
  EXPECT_EQ(run(good_, "1 + 1"), "2");
}

TEST_F(Tenants, PayForTheCopiesThatConversionsMake) {
  good_.set("count", [](const std::vector<std::string>& all) { return all.size(); });
  EXPECT_EQ(run(good_, "count(Array(500).fill('x'.repeat(1 << 20)))"), "the script passed its memory limit");
  EXPECT_EQ(run(good_, "count(Array(5).fill('x'.repeat(1 << 20)))"), "5");
}

TEST_F(Tenants, NeverReachALiveValueByAStaleOrForeignHandle) {
  tercel_context* context = good_.raw();
  const tercel_value stale = tercel_new_object(context);
  tercel_release(context, stale);
  const Runtime second;
  const Value foreign = Context(second).object();
  for (int i = 0; i < 200'000; ++i) {
    const tercel_value live = tercel_new_object(context);
    ASSERT_NE(tercel_kind_of(context, stale), TERCEL_KIND_OBJECT);
    ASSERT_NE(tercel_kind_of(context, foreign.raw()), TERCEL_KIND_OBJECT);
    tercel_release(context, live);
  }
}

// Runs a function to its end on a stack of its own.
class Fiber {
 public:
  void run(const std::function<void()>& body) {
    static const std::function<void()>* current = nullptr;
    current = &body;
    ucontext_t caller;
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = {stack.data(), 0, stack.size()};
    fiber.uc_link = &caller;
    makecontext(&fiber, [] { (*current)(); }, 0);
    swapcontext(&caller, &fiber);
  }

  std::vector<char> stack = std::vector<char>(kMiB);
};

class Stacks : public Tenants {
 protected:
  // The script's objects are held only by frames on the stack that waits.
  void expect_rows_from(const std::function<void(const std::function<void()>&)>& elsewhere) {
    good_.set("query", [&](int id) {
      Value row;
      elsewhere([&] {
        row = good_.eval("(id) => ({id})")(id);
        runtime_.collect_garbage();
      });
      return row;
    });
    EXPECT_EQ(
        run(good_, "Array.from({length: 20}, (_, i) => [{i}, query(i)]).every(([a, b]) => a.i === b.id)"),
        "true");
  }
};

TEST_F(Stacks, AnotherThreadMayEnterWhileACallbackWaits) {
  expect_rows_from([](const auto& body) { std::thread(body).join(); });
}

// A sanitizer has to be told of each switch of stacks.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
TEST_F(Stacks, AFiberMayEnterOnceItsBoundsAreKnown) {
  Fiber fiber;
  fiber.run([&] { EXPECT_NE(run(good_, "1").find("tercel_add_stack"), std::string::npos); });
  runtime_.add_stack(fiber.stack.data(), fiber.stack.size());
  fiber.run([&] {
    EXPECT_TRUE(run(good_, "JSON.stringify({toJSON: function f() { return [{toJSON: f}]; }})")
                    .starts_with("RangeError"));
  });
  expect_rows_from([&](const auto& body) { fiber.run(body); });
  runtime_.remove_stack(fiber.stack.data());
}
#endif

}  // namespace
}  // namespace tercel
