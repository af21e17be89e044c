// Clocks, resident memory and warming up, for the benchmarks that embed the engine.

#pragma once

#include <unistd.h>

#include <chrono>
#include <ctime>
#include <fstream>
#include <thread>

namespace bench {

inline double milliseconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

inline double resident_kib() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1024;
}

// The processor time of the other threads, which is mostly that of the compiler.
inline double background_milliseconds() {
  return milliseconds_on(CLOCK_PROCESS_CPUTIME_ID) - milliseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

inline void wait_for_compiler() {
  for (double before = -1; background_milliseconds() - before > 0.2;) {
    before = background_milliseconds();
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
}

// Repeats `work` for this much processor time. The compiler catches up in between, so a busy machine ends
// with the same code as an idle one.
template <class Work>
void warm_up(double milliseconds, const Work& work) {
  constexpr int kRounds = 8;
  for (int round = 0; round < kRounds; ++round) {
    const double end = milliseconds_on(CLOCK_THREAD_CPUTIME_ID) + milliseconds / kRounds;
    while (milliseconds_on(CLOCK_THREAD_CPUTIME_ID) < end) work();
    wait_for_compiler();
  }
}

}  // namespace bench
