// One lock guards all waiters. Nothing is allocated in a heap while it is held, since a collection may
// destroy a waiter, which takes the lock.

#include "engine/builtins/binary/waiters.h"

#include <condition_variable>
#include <map>
#include <mutex>

#include "engine/base/process.h"
#include "engine/vm/async/promise.h"
#include "engine/vm/core/host.h"

namespace tercel {
namespace {

// A stop request only sets a flag, so a sleeping thread wakes this often to look at it.
constexpr auto kPollInterval = std::chrono::milliseconds(10);
// About thirty years. A longer timeout could overflow the clock, and counts as none.
constexpr double kMaxTimeoutMs = 1e12;

using Lock = std::unique_lock<std::mutex>;
class AsyncWait;

// A place in the queue of one address.
struct Waiter {
  std::multimap<void*, Waiter*>::iterator position;
  bool is_queued = false;
  std::condition_variable* signal = nullptr;
  AsyncWait* async = nullptr;  // Null for a thread that blocks.
};

// The pending asynchronous waits of one runtime, by when each is due. A notified one is due at once.
struct Agent {
  std::multimap<WaitClock::time_point, AsyncWait*> schedule;
  std::condition_variable signal;
};

struct Waiters {
  std::mutex mutex;
  // Equal keys stay in the order of insertion.
  std::multimap<void*, Waiter*> queues;
  std::map<Runtime*, Agent> agents;

  void enqueue(Waiter& waiter, void* address) {
    waiter.position = queues.emplace(address, &waiter);
    waiter.is_queued = true;
  }
  void dequeue(Waiter& waiter) {
    if (waiter.is_queued) queues.erase(waiter.position);
    waiter.is_queued = false;
  }
  Agent* current_agent() {
    const auto found = agents.find(&runtime());
    return found == agents.end() ? nullptr : &found->second;
  }
  // A child of fork lacks the threads that were asleep, and uses their stacks again.
  void forget_sleepers() {
    std::erase_if(queues, [](const auto& entry) { return !entry.second->async; });
    for (auto& [owner, agent] : agents) new (&agent.signal) std::condition_variable;
  }
};

// Never destroyed, since other threads may still wait when the process exits.
Waiters& waiters() {
  static auto* const instance = new Waiters;
  return *instance;
}

// Both are done at load, so that no fork finds them half done.
[[maybe_unused]] const Waiters& made_at_load = waiters();
[[maybe_unused]] const int fork_handlers =
    on_fork([] { waiters().mutex.lock(); }, [] { waiters().mutex.unlock(); },
            [] {
              waiters().forget_sleepers();
              waiters().mutex.unlock();
            });

// A call of Atomics.waitAsync. It roots itself while it is pending, and its destructor withdraws it if the
// runtime ends first.
class AsyncWait : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kWaiter;

  ~AsyncWait() {
    if (!root_) return;
    const Lock lock(waiters().mutex);
    withdraw();
  }

  // The next three need the lock.
  void begin(void* address, WaitClock::time_point deadline) {
    owner_ = &runtime();
    jobs_ = owner_->jobs;
    root_.emplace(Value::cell(this));
    Agent& agent = waiters().agents[owner_];
    slot_ = agent.schedule.emplace(deadline, this);
    waiter_.signal = &agent.signal;
    waiter_.async = this;
    waiters().enqueue(waiter_, address);
  }
  // From another thread: makes the wait due, and tells its host.
  void hand_to_owner() {
    auto& schedule = waiters().agents[owner_].schedule;
    schedule.erase(slot_);
    slot_ = schedule.emplace(WaitClock::time_point(), this);
    owner_->host->on_async_wait_notified();
  }
  // On the owner's thread. Afterwards only the caller's pointer keeps this alive.
  void withdraw() {
    waiters().dequeue(waiter_);
    auto& schedule = waiters().agents[owner_].schedule;
    schedule.erase(slot_);
    if (schedule.empty()) waiters().agents.erase(owner_);
    root_.reset();
  }

  bool is_queued() const { return waiter_.is_queued; }
  bool is_ours() const { return jobs_ == runtime().jobs; }
  JobQueue* jobs() const { return jobs_; }
  WaitClock::time_point deadline() const { return slot_->first; }
  // None is pending at a savepoint.
  void save(Snapshot&) const { TERCEL_CHECK(!root_); }
  void trace(Marker& marker) const { marker.mark_all(realm, promise, buffer, next_woken); }

  Field<Realm> realm;
  Field<Promise> promise;
  Field<ArrayBuffer> buffer;  // Keeps the address from being used for other memory.
  Field<AsyncWait> next_woken;

 private:
  Runtime* owner_ = nullptr;
  JobQueue* jobs_ = nullptr;
  Waiter waiter_;
  std::multimap<WaitClock::time_point, AsyncWait*>::iterator slot_;
  std::optional<RootedValue> root_;
};

String* outcome(bool notified) { return String::intern(notified ? "ok" : "timed-out"); }

bool holds_expected(const WaitRequest& request) {
  if (request.is_wide) return std::atomic_ref(*static_cast<int64_t*>(request.address)) == request.expected;
  return std::atomic_ref(*static_cast<int32_t*>(request.address)) == request.expected;
}

WaitClock::time_point deadline_of(const WaitRequest& request) {
  if (request.timeout_ms > kMaxTimeoutMs) return kNoDeadline;
  const std::chrono::duration<double, std::milli> timeout(request.timeout_ms);
  return WaitClock::now() + std::chrono::ceil<WaitClock::duration>(timeout);
}

// Sleeps until `is_over()`, until `deadline`, or until the script is asked to stop.
template <class IsOver>
void sleep(Lock& lock, std::condition_variable& signal, WaitClock::time_point deadline, IsOver is_over) {
  while (!is_over() && runtime().stop_request.load() == StopReason::kNone) {
    const auto now = WaitClock::now();
    if (now >= deadline) return;
    signal.wait_until(lock, std::min(deadline, now + kPollInterval));
  }
}

// It needs the lock. Null if there is none.
AsyncWait* first_wait(const JobQueue* owner) {
  const Agent* agent = waiters().current_agent();
  if (!agent) return nullptr;
  const auto first = std::ranges::find_if(
      agent->schedule, [&](const auto& entry) { return !owner || entry.second->jobs() == owner; });
  return first == agent->schedule.end() ? nullptr : first->second;
}

WaitClock::time_point first_deadline(const JobQueue* owner) {
  const AsyncWait* wait = first_wait(owner);
  return wait ? wait->deadline() : kNoDeadline;
}

}  // namespace

std::optional<NextWait> next_async_wait(const JobQueue* owner) {
  const Lock lock(waiters().mutex);
  const AsyncWait* wait = first_wait(owner);
  return wait ? std::optional(NextWait{wait->deadline(), wait->jobs()}) : std::nullopt;
}

void cancel_async_waits(const JobQueue* owner) {
  const Lock lock(waiters().mutex);
  while (AsyncWait* wait = first_wait(owner)) wait->withdraw();
}

Result<void> settle_async_waits() {
  for (;;) {
    Lock lock(waiters().mutex);
    AsyncWait* wait = first_wait(runtime().jobs);
    if (!wait || wait->deadline() > WaitClock::now()) return {};
    const bool notified = !wait->is_queued();
    wait->withdraw();
    lock.unlock();
    TRY(wait->promise->resolve(*wait->realm, outcome(notified)));
  }
}

Result<void> sleep_until_async_wait_ends(const JobQueue* owner, WaitClock::time_point deadline) {
  Lock lock(waiters().mutex);
  Agent* agent = waiters().current_agent();
  std::condition_variable never_signalled;
  sleep(lock, agent ? agent->signal : never_signalled, std::min(deadline, first_deadline(owner)),
        [=] { return first_deadline(owner) <= WaitClock::now(); });
  lock.unlock();
  return runtime().poll();
}

Result<String*> wait_for_notification(const WaitRequest& request) {
  Lock lock(waiters().mutex);
  if (!holds_expected(request)) {
    lock.unlock();
    return String::intern("not-equal");
  }
  std::condition_variable signal;
  Waiter waiter{.signal = &signal};
  waiters().enqueue(waiter, request.address);
  sleep(lock, signal, deadline_of(request), [&] { return !waiter.is_queued; });
  const bool notified = !waiter.is_queued;
  waiters().dequeue(waiter);
  lock.unlock();
  TRY(runtime().poll());
  return outcome(notified);
}

Value begin_async_wait(Realm& realm, const WaitRequest& request) {
  auto* wait = Heap::current().make<AsyncWait>();
  wait->realm.set(wait, &realm);
  wait->buffer.set(wait, request.buffer);
  wait->promise.set(wait, Promise::create(realm));

  Lock lock(waiters().mutex);
  const bool is_equal = holds_expected(request);
  if (is_equal && request.timeout_ms > 0) {
    if (runtime().jobs->is_open) wait->begin(request.address, deadline_of(request));
    return wait->promise.get();
  }
  lock.unlock();
  return is_equal ? outcome(false) : String::intern("not-equal");
}

Result<size_t> notify_waiters(void* address, double count) {
  // This agent's own promises are resolved at once, in order, when the lock is free again.
  AsyncWait* first_woken = nullptr;
  AsyncWait* last_woken = nullptr;
  size_t woken = 0;
  Lock lock(waiters().mutex);
  for (; woken < count; ++woken) {
    const auto position = waiters().queues.lower_bound(address);
    if (position == waiters().queues.end() || position->first != address) break;
    Waiter& waiter = *position->second;
    waiters().dequeue(waiter);
    waiter.signal->notify_one();
    if (!waiter.async) continue;
    if (waiter.async->is_ours()) {
      waiter.async->withdraw();
      if (last_woken) last_woken->next_woken.set(last_woken, waiter.async);
      last_woken = waiter.async;
      if (!first_woken) first_woken = last_woken;
    } else {
      waiter.async->hand_to_owner();
    }
  }
  lock.unlock();
  for (AsyncWait* wait = first_woken; wait; wait = wait->next_woken) {
    TRY(wait->promise->resolve(*wait->realm, outcome(true)));
  }
  return woken;
}

}  // namespace tercel
