// Calls on several stacks that wait in host functions of one runtime, and go on in any order.

#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <deque>
#include <random>
#include <semaphore>
#include <thread>

#include "tests/unit/api/process_support.h"
#include "tests/unit/api/support.h"

namespace tercel {
namespace {

constexpr size_t kStackSize = size_t{512} << 10;
// A sanitizer has to be told of each switch of stacks.
constexpr bool kHasFibers = !kUnderAddressSanitizer && !kUnderThreadSanitizer;

// A body with a stack of its own, which runs only inside `resume`.
class Task {
 public:
  virtual ~Task() = default;

  // Runs it until it waits or ends.
  void resume() {
    Task* const outer = std::exchange(current_, this);
    switch_in();
    current_ = outer;
  }
  static void wait() {
    if (current_) current_->switch_out();
  }

  // What the body gave, or threw.
  std::optional<std::string> result;

 protected:
  explicit Task(std::function<std::string()> body) : body_(std::move(body)) {}

  static void run_current() {
    Task& self = *current_;
    try {
      self.result = self.body_();
    } catch (const std::exception& failure) {
      self.result = failure.what();
    }
  }

 private:
  virtual void switch_in() = 0;
  virtual void switch_out() = 0;

  static inline Task* current_ = nullptr;
  std::function<std::string()> body_;
};

class Fiber final : public Task {
 public:
  Fiber(const Runtime& runtime, std::function<std::string()> body)
      : Task(std::move(body)), runtime_(runtime) {
    getcontext(&own_);
    own_.uc_stack = {stack_, 0, kStackSize};
    own_.uc_link = &resumer_;
    makecontext(&own_, run_current, 0);
    runtime.add_stack(stack_, kStackSize);
  }
  // Unmapped, so that any later look at the stack is a crash.
  ~Fiber() override {
    runtime_.remove_stack(stack_);
    munmap(stack_, kStackSize);
  }

 private:
  void switch_in() override { swapcontext(&resumer_, &own_); }
  void switch_out() override { swapcontext(&own_, &resumer_); }

  const Runtime& runtime_;
  void* stack_ = mmap(nullptr, kStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t own_{};
  ucontext_t resumer_{};
};

class Thread final : public Task {
 public:
  explicit Thread(std::function<std::string()> body) : Task(std::move(body)) {}
  ~Thread() override { thread_.join(); }

 private:
  void switch_in() override {
    may_run_.release();
    has_paused_.acquire();
  }
  void switch_out() override {
    has_paused_.release();
    may_run_.acquire();
  }

  std::counting_semaphore<> may_run_{0};
  std::counting_semaphore<> has_paused_{0};
  std::thread thread_{[this] {
    may_run_.acquire();
    run_current();
    has_paused_.release();
  }};
};

enum class Kind : uint8_t { kThread, kFiber };

class Waiting : public testing::TestWithParam<Kind> {
 protected:
  void SetUp() override {
    if (GetParam() == Kind::kFiber && !kHasFibers) GTEST_SKIP();
    open({});
  }

  void open(Options options) {
    tasks_.clear();
    context_.reset();
    options.on_log = [](auto...) { Task::wait(); };
    runtime_ = std::make_unique<Runtime>(std::move(options));
    context_ = std::make_unique<Context>(new_context());
  }
  Context new_context() {
    Context context(*runtime_);
    context.install_library();
    context.set("wait", [](const Value& value) { return Task::wait(), value; });
    // Optimized code calls this one directly.
    context.set("pause", [](double number) { return Task::wait(), number; });
    return context;
  }

  // Each runs it until it first waits.
  Task& start(std::function<std::string()> body) {
    if (GetParam() == Kind::kFiber) {
      tasks_.push_back(std::make_unique<Fiber>(*runtime_, std::move(body)));
    } else {
      tasks_.push_back(std::make_unique<Thread>(std::move(body)));
    }
    tasks_.back()->resume();
    return *tasks_.back();
  }
  Task& start(const std::string& source) {
    return start([this, source] { return run(*context_, source); });
  }
  static std::string finish(Task& task) {
    while (!task.result) task.resume();
    return *task.result;
  }

  std::unique_ptr<Runtime> runtime_;
  std::unique_ptr<Context> context_;
  std::deque<std::unique_ptr<Task>> tasks_;
};

INSTANTIATE_TEST_SUITE_P(Stacks, Waiting, testing::Values(Kind::kThread, Kind::kFiber),
                         [](const auto& info) { return info.param == Kind::kFiber ? "Fibers" : "Threads"; });

TEST_P(Waiting, CallsEndInAnyOrder) {
  std::array order{0, 1, 2};
  do {
    Task* tasks[] = {&start("[{a: 1}, wait({b: 2})].map(Object.keys).join()"), &start("pause(20) + 1"),
                     &start("try { console.log(1); throw new Error('own') } catch (e) { e.message }")};
    for (const int index : order) {
      runtime_->collect_garbage();
      EXPECT_EQ(run(*context_, "1 + 1"), "2");
      EXPECT_FALSE(tasks[index]->result);
      EXPECT_EQ(finish(*tasks[index]), (std::array{"a,b", "21", "own"}[index]));
    }
  } while (std::ranges::next_permutation(order).found);
}

// Only the frames that wait hold the objects. Their code is invalidated and collected meanwhile.
TEST_P(Waiting, FramesOfEachTierOutlastCollectionsAndInvalidation) {
  constexpr const char* kWork = R"(
    class Box { constructor(n) { this.n = n } get() { return this.n } }
    function* steps(n) { for (let i = 0; i < n; i++) yield pause(i) }
    function descend(id, depth) {
      const own = new Box(id), text = 'x' + id + depth;
      const below = depth ? [depth - 1].map(d => descend(id, d))[0] : wait([id])[0];
      return text === 'x' + id + depth ? below + own.get() : NaN;
    }
    function work(id) {
      let sum = 0;
      for (let i = 0; i < 150; i++) { const box = new Box(i); sum += pause(id) + box.get() }
      for (const step of steps(20)) sum += step + descend(id, step % 5);
      return sum;
    })";
  for (const tercel_tier tier : kTiers) {
    int invalidations = 0;
    open({.max_tier = tier,
          .eager = true,
          .trace = TERCEL_TRACE_TIER,
          .on_trace = [&](const tercel_trace_event& event) {
            invalidations += std::string_view(event.event) == "invalidate";
          }});
    context_->eval<void>(kWork);
    std::vector<Task*> left(6);
    for (size_t id = 0; id < left.size(); ++id) left[id] = &start("work(" + std::to_string(id) + ")");
    std::mt19937 random(tier);
    for (int turn = 1; !left.empty(); ++turn) {
      left[random() % left.size()]->resume();
      std::erase_if(left, [](const Task* task) { return task->result.has_value(); });
      if (turn % 200 == 0) context_->eval<void>("Box.prototype.get = function () { return this.n }");
      if (turn % 10 == 0) context_->eval<void>("Array.from({length: 20000}, (_, i) => new Array(3).fill(i))");
      if (turn % 70 == 0) runtime_->collect_garbage();
    }
    for (size_t id = 0; id < tasks_.size(); ++id)
      EXPECT_EQ(tasks_[id]->result, std::to_string(11175 + 190 + 230 * id)) << "in tier " << tier;
    EXPECT_EQ(invalidations > 0, tier == TERCEL_TIER_OPTIMIZING);
    open({});
  }
}

TEST_P(Waiting, EachHasItsOwnTraceJoinsAndRecursionLimit) {
  context_->eval<void>(R"(
    const names = () => new Error().stack.match(/first|second/g).join();
    function first() { wait(0); return names() }
    function second() { wait(0); return names() }
    const list = [1, {toString: () => wait('two')}])");
  Task* tasks[] = {&start("first()"),
                   &start("second()"),
                   &start("list.join()"),
                   &start("list.join('-')"),
                   &start("wait(0); (function f() { f() })()"),
                   &start("wait(0); JSON.stringify([[1]])")};
  EXPECT_EQ(finish(*tasks[0]), "first");
  EXPECT_EQ(finish(*tasks[2]), "1,two");
  EXPECT_EQ(finish(*tasks[1]), "second");
  EXPECT_EQ(finish(*tasks[3]), "1-two");
  EXPECT_EQ(finish(*tasks[4]), "RangeError: Maximum call stack size exceeded");
  EXPECT_EQ(finish(*tasks[5]), "[[1]]");
  EXPECT_EQ(run(*context_, "list.join()"), "1,two");
}

TEST_P(Waiting, HandlesAndExceptionsBelongToTheirCall) {
  const tercel_function reject = [](tercel_context* context, const tercel_call_info* call, tercel_value*) {
    Task::wait();
    const tercel_value copy = tercel_copy_handle(context, call->arguments[0]);
    static_cast<std::vector<tercel_value>*>(call->data)->push_back(copy);
    Task::wait();
    const tercel_status status = tercel_throw(context, copy);
    Task::wait();
    return status;
  };
  std::vector<tercel_value> copies;
  tercel_context* raw = context_->raw();
  context_->set("reject", Value(*context_, tercel_new_function(raw, "reject", 1, reject, &copies, nullptr)));
  Task& first = start("try { reject(['first']) } catch (e) { e[0] }");
  Task& second = start("try { reject(['second']) } catch (e) { e[0] }");
  for (Task* task : {&first, &second, &first, &second}) task->resume();
  const tercel_value outside = tercel_new_object(raw);
  runtime_->collect_garbage();
  EXPECT_EQ(finish(first), "first");
  EXPECT_EQ(tercel_kind_of(raw, copies[0]), TERCEL_KIND_RELEASED);
  EXPECT_EQ(tercel_kind_of(raw, copies[1]), TERCEL_KIND_ARRAY);
  EXPECT_EQ(finish(second), "second");
  EXPECT_EQ(tercel_kind_of(raw, copies[1]), TERCEL_KIND_RELEASED);
  EXPECT_EQ(tercel_kind_of(raw, outside), TERCEL_KIND_OBJECT);
}

TEST_P(Waiting, ScopesBelongToTheirStack) {
  tercel_value made[2];
  const auto body = [&](int index) {
    return [&, index] {
      const size_t scope = tercel_open_scope(runtime_->raw());
      Task::wait();
      made[index] = tercel_new_object(context_->raw());
      Task::wait();
      tercel_close_scope(runtime_->raw(), scope);
      return std::string();
    };
  };
  Task& first = start(body(0));
  Task& second = start(body(1));
  second.resume();
  finish(first);
  EXPECT_EQ(tercel_kind_of(context_->raw(), made[0]), TERCEL_KIND_RELEASED);
  EXPECT_EQ(tercel_kind_of(context_->raw(), made[1]), TERCEL_KIND_OBJECT);
  finish(second);
  EXPECT_EQ(tercel_kind_of(context_->raw(), made[1]), TERCEL_KIND_RELEASED);
}

TEST_P(Waiting, JobsStayWithTheirContext) {
  const Context other = new_context();
  constexpr const char* kSource = "wait(0); Promise.resolve().then(() => { globalThis.ran = wait(1) }); 0";
  Task& first = start([&] { return context_->eval(kSource).to_string(); });
  Task& second = start([&] { return other.eval(kSource).to_string(); });
  finish(first);
  finish(second);
  Task& job = start([&] { return run(other, "(async () => { await 0; return wait(ran + 1) })()"); });
  EXPECT_EQ(context_->eval<std::string>("typeof ran"), "undefined");
  Task& timer = start("new Promise(done => setTimeout(() => done(wait(ran + 2))))");
  EXPECT_EQ(finish(job), "2");
  EXPECT_EQ(finish(timer), "3");
}

TEST_P(Waiting, ADependencySettlesWhileAModuleWaits) {
  for (const bool fails : {false, true}) {
    open({.on_import = [&](const Import& import) {
      import.resolve(import.specifier(), import.specifier() == "waits" ? "log.push(wait('waits'))"
                                         : fails                       ? "await 0; throw new Error('late')"
                                                                       : "await 0; log.push('late')");
    }});
    context_->eval<void>("var log = []");
    Task& task = start([&] {
      context_->eval_module("import 'late'; import 'waits'; log.push('main')", "main");
      return run(*context_, "log");
    });
    context_->run_jobs();
    EXPECT_EQ(finish(task), fails ? "Error: late" : "late,waits,main");
    EXPECT_EQ(run(*context_, "log.includes('main')"), fails ? "false" : "true");
    open({});
  }
}

TEST_P(Waiting, AStopEndsOnlyItsOwnCall) {
  context_->set("stopThenWait", [&] {
    runtime_->interrupt();
    EXPECT_EQ(failure_of([&] { context_->eval("for (;;);"); }), "the script was interrupted");
    Task::wait();
  });
  Task& innocent = start("wait(1)");
  Task& stopped = start("try { stopThenWait() } finally { globalThis.escaped = true }");
  EXPECT_EQ(finish(innocent), "1");
  EXPECT_EQ(finish(stopped), "the script was interrupted");
  EXPECT_EQ(run(*context_, "typeof escaped"), "undefined");
}

TEST_P(Waiting, ClosingAContextInterruptsItsCalls) {
  const Context other = new_context();
  Task* doomed[] = {&start([&] { return run(other, "wait(0); for (;;);"); }),
                    &start([&] { return run(other, "console.log(0)"); })};
  Task& innocent = start("wait(1)");
  other.close();
  EXPECT_EQ(finish(*doomed[0]), "the script was interrupted");
  EXPECT_EQ(finish(*doomed[1]), "the script was interrupted");
  EXPECT_EQ(finish(innocent), "1");
  EXPECT_EQ(run(*context_, "2"), "2");
}

TEST_P(Waiting, TheRuntimesTimeLimitEndsAllCalls) {
  Task& waits = start("wait(0); for (;;);");
  {
    const TimeLimit limit(*runtime_, std::chrono::milliseconds(1));
    EXPECT_EQ(finish(start("for (;;);")), "the script ran past its time limit");
  }
  EXPECT_EQ(finish(waits), "the script ran past its time limit");
  EXPECT_EQ(run(*context_, "2"), "2");
}

TEST_P(Waiting, NoSavepointOrRewindMeanwhile) {
  runtime_->savepoint();
  Task& task = start("wait(1)");
  EXPECT_FALSE(tercel_savepoint(runtime_->raw()));
  EXPECT_FALSE(tercel_rewind(runtime_->raw()));
  EXPECT_EQ(finish(task), "1");
  EXPECT_TRUE(tercel_rewind(runtime_->raw()));
}

class Fibers : public Waiting {};
INSTANTIATE_TEST_SUITE_P(Stacks, Fibers, testing::Values(Kind::kFiber));

TEST_P(Fibers, ATimeLimitBelongsToItsFiber) {
  Task& late = start([&] {
    const TimeLimit limit(*runtime_, std::chrono::milliseconds(200));
    return run(*context_, "wait(0); for (;;);");
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  Task& innocent = start("for (let i = 0; i < 1e6; i++); wait(1)");
  EXPECT_EQ(finish(late), "the script ran past its time limit");
  EXPECT_EQ(finish(innocent), "1");
}

TEST_P(Fibers, ManyMayWaitAndBeGivenUp) {
  constexpr int kCount = 300;
  context_->eval<void>("var references = []; const track = o => (references.push(new WeakRef(o)), o)");
  for (int i = 0; i < kCount; ++i) start("[track({i: " + std::to_string(i) + "}), pause(0)][0].i");
  // The first, the last and some between.
  for (int i = kCount - 1; i >= 0; --i) {
    if (i % 3 != 1) tasks_[i].reset();
  }
  runtime_->collect_garbage();
  // A stale word in a stack that waits may keep a few.
  EXPECT_LT(context_->eval<int>("references.filter(each => each.deref()).length"), kCount / 2);
  for (int i = 1; i < kCount; i += 3) EXPECT_EQ(finish(*tasks_[i]), std::to_string(i));
  EXPECT_TRUE(tercel_savepoint(runtime_->raw()));
}

TEST_P(Fibers, WithNoRoomForItsFramesAScriptIsARangeError) {
  if (TERCEL_EMULATED) GTEST_SKIP() << "QEMU ignores a limit on address space";
  const auto child = [&] {
    open({.stack_size = size_t{1} << 30});
    Task& first = start("wait(1)");
    Task& second = start([&] {
      const rlimit none{0, RLIM_INFINITY};
      rlimit before{};
      getrlimit(RLIMIT_AS, &before);
      setrlimit(RLIMIT_AS, &none);
      const tercel_value object = tercel_new_object(context_->raw());
      tercel_value result{};
      const tercel_status status = tercel_eval(context_->raw(), "2", 1, "", &result);
      setrlimit(RLIMIT_AS, &before);
      tercel_release(context_->raw(), object);
      const Value error(*context_, tercel_take_exception(context_->raw()));
      return status == TERCEL_EXCEPTION ? error.to_string() + run(*context_, "3") : "it ran";
    });
    return finish(first) == "1" && finish(second) == "RangeError: Maximum call stack size exceeded3";
  };
  EXPECT_EQ(status_of_child(child), 0);
}

}  // namespace
}  // namespace tercel
