// Starts the engine's own threads.

#include "engine/base/service_thread.h"

#include <link.h>
#include <sched.h>

#include <cfenv>
#include <csignal>
#include <cstring>
#include <span>

namespace tercel {
namespace {

// The C library takes these out of each thread's stack.
size_t thread_local_bytes() {
  static const size_t total = [] {
    size_t sum = 0;
    const auto add = [](dl_phdr_info* object, size_t, void* bytes) {
      for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
        if (segment.p_type == PT_TLS) *static_cast<size_t*>(bytes) += segment.p_memsz + 2 * segment.p_align;
      }
      return 0;
    };
    dl_iterate_phdr(add, &sum);
    return sum;
  }();
  return total;
}
// Counted at load, since a child of fork may find the loader's list locked.
[[maybe_unused]] const size_t counted_at_load = thread_local_bytes();

// A real-time caller is often pinned, and leaves no time on its processor.
void allow_every_processor(pthread_t thread) {
  cpu_set_t all;
  std::memset(&all, 0xFF, sizeof all);
  pthread_setaffinity_np(thread, sizeof all, &all);
}

bool set_policy(pthread_t thread, int policy, int priority) {
  const sched_param parameters{.sched_priority = priority};
  return pthread_setschedparam(thread, policy, &parameters) == 0;
}

}  // namespace

std::optional<pthread_t> start_service_thread(void (*run)(void*), void* data, size_t stack_bytes) {
  struct Work {
    void (*run)(void*);
    void* data;
  };
  const auto begin = [](void* given) -> void* {
    const Work work = *static_cast<Work*>(given);
    delete static_cast<Work*>(given);
    std::fesetenv(FE_DFL_ENV);
    work.run(work.data);
    return nullptr;
  };
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_bytes + thread_local_bytes());
  auto* work = new Work{run, data};
  pthread_t thread{};
  const bool has_started = pthread_attr_setsigmask_np(&attributes, &all_signals) == 0 &&
                           pthread_create(&thread, &attributes, begin, work) == 0;
  pthread_attr_destroy(&attributes);
  if (!has_started) {
    delete work;
    return std::nullopt;
  }
  if (real_time_priority() > 0) {
    set_policy(thread, SCHED_OTHER, 0);
    allow_every_processor(thread);
  }
  return thread;
}

int usable_processor_count() {
  cpu_set_t usable;
  // It fails only if there are more than the set can hold.
  return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : CPU_SETSIZE;
}

int real_time_priority() {
  // pthread_getschedparam would miss a change made with sched_setscheduler or chrt.
  sched_param parameters{};
  sched_getparam(0, &parameters);
  return parameters.sched_priority;
}

void outrank(pthread_t thread, int priority) {
  allow_every_processor(thread);
  // Where nothing higher is allowed, an equal at least moves to a free processor at once.
  if (!set_policy(thread, SCHED_FIFO, priority + 1)) set_policy(thread, SCHED_FIFO, priority);
}

}  // namespace tercel
