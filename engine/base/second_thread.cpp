// The second thread's loop. Tasks are too short for a sleep between them, so each side spins before it
// sleeps.

#include "engine/base/second_thread.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "engine/base/process.h"
#include "engine/base/processor.h"
#include "engine/base/service_thread.h"

namespace tercel::second_thread {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kStackBytes = size_t{256} << 10;
// About what it takes to wake a thread.
constexpr std::chrono::microseconds kLongestSpin(50);
// Waiting for it past that means that the processors are busy with other work. That is remembered for this
// many times as long as the wait, up to the second.
constexpr int kRestPerWait = 200;
constexpr std::chrono::seconds kLongestRest(2);

// A state is one of these, or the address of a task, with kStarted added once it runs.
constexpr uintptr_t kAsleep = 0;
constexpr uintptr_t kWaking = 2;
constexpr uintptr_t kReady = 4;
constexpr uintptr_t kRefused = 6;
constexpr uintptr_t kStarted = 1;

struct alignas(64) Shared {
  std::atomic<uintptr_t> state = kAsleep;
  std::atomic<int> waiting_count = 0;
  std::atomic<Clock::time_point> rests_until;
  std::mutex mutex;
  std::condition_variable has_work;
  std::condition_variable has_finished;
  bool has_thread = false;
};

// It has no destructor to run at exit, while the thread sleeps in it.
Shared& shared() {
  static Shared* const made = new Shared;
  return *made;
}

// A child has no second thread, and its copy of the mutex may be locked.
[[maybe_unused]] const int registered = (shared(), on_fork(nullptr, nullptr, [] { new (&shared()) Shared; }));

bool change(uintptr_t from, uintptr_t to) { return shared().state.compare_exchange_strong(from, to); }

// Says whether the state has become another in time.
bool spin_while(uintptr_t state) {
  const auto end = Clock::now() + kLongestSpin;
  while (shared().state == state) {
    if (Clock::now() > end) return false;
    pause_processor();
  }
  return true;
}

void become_ready() {
  shared().state = kReady;
  if (shared().waiting_count == 0) return;
  const std::lock_guard lock(shared().mutex);
  shared().has_finished.notify_all();
}

void serve(void*) {
  for (;;) {
    const uintptr_t state = shared().state;
    if (state == kAsleep) {
      std::unique_lock lock(shared().mutex);
      shared().has_work.wait(lock, [] { return shared().state != kAsleep; });
    } else if (state == kWaking) {
      change(kWaking, kReady);
    } else if (state == kReady) {
      if (!spin_while(kReady)) change(kReady, kAsleep);
    } else if (change(state, state + kStarted)) {
      reinterpret_cast<Task*>(state)->run();
      become_ready();
    }
  }
}

// After the state has left kAsleep.
void rouse() {
  std::unique_lock lock(shared().mutex);
  if (!shared().has_thread) {
    shared().has_thread = start_service_thread(serve, nullptr, kStackBytes).has_value();
    if (!shared().has_thread) shared().state = kRefused;
  }
  lock.unlock();
  shared().has_work.notify_one();
}

}  // namespace

bool can_help() {
  return shared().state != kRefused && real_time_priority() == 0 && usable_processor_count() > 1;
}

bool was_late() { return Clock::now() < shared().rests_until.load(); }

bool is_ready() { return shared().state == kReady; }

void wake() {
  if (shared().state == kAsleep && change(kAsleep, kWaking)) rouse();
}

bool offer(Task& task) {
  const auto address = reinterpret_cast<uintptr_t>(&task);
  wake();
  return change(kReady, address) || change(kWaking, address);
}

bool has(const Task& task) { return (shared().state & ~kStarted) == reinterpret_cast<uintptr_t>(&task); }

void withdraw(const Task& task) {
  const auto address = reinterpret_cast<uintptr_t>(&task);
  if (!has(task) || change(address, kWaking) || spin_while(address + kStarted)) return;
  // It may have lost its processor, and can now have this one.
  const Clock::time_point start = Clock::now();
  ++shared().waiting_count;
  std::unique_lock lock(shared().mutex);
  shared().has_finished.wait(lock, [&] { return !has(task); });
  --shared().waiting_count;
  const Clock::time_point end = Clock::now();
  shared().rests_until = end + std::min<Clock::duration>((end - start) * kRestPerWait, kLongestRest);
}

}  // namespace tercel::second_thread
