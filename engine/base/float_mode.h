#pragma once

// A thread's floating-point mode (rounding, flush-to-zero, traps) belongs to the host, and JavaScript needs
// the default. So the engine switches when it is entered, and switches back while it calls the host. A host
// in the default mode pays for one read of the control register each time.

#include <cfenv>

#include "engine/base/processor.h"

namespace tercel {

class FloatMode {
 public:
  // The first half of a ForEngine, for a caller that has work to do meanwhile, and none with doubles.
  struct Reading {
    [[gnu::always_inline]] Reading() { read_float_mode(); }
  };

  // While one exists, the thread is in the default mode.
  class ForEngine {
   public:
    [[gnu::always_inline]] explicit ForEngine(Reading = {}) : is_nested_(has_switched_) {
      if (!has_read_default_float_mode()) [[unlikely]]
        switch_to_default();
    }
    ForEngine(const ForEngine&) = delete;
    ForEngine& operator=(const ForEngine&) = delete;
    [[gnu::always_inline]] ~ForEngine() {
      if (has_switched_ && !is_nested_) [[unlikely]]
        switch_to_host();
    }

   private:
    bool is_nested_;
  };

  // While one exists within a ForEngine, the thread is in the host's mode, which the host may change.
  class ForHost {
   public:
    [[gnu::always_inline]] ForHost() {
      if (has_switched_) [[unlikely]]
        switch_to_host();
    }
    ForHost(const ForHost&) = delete;
    ForHost& operator=(const ForHost&) = delete;
    [[gnu::always_inline]] ~ForHost() {
      read_float_mode();
      if (!has_read_default_float_mode()) [[unlikely]]
        switch_to_default();
    }
  };

  // Where the host has the default mode, a hot call may do without a ForHost, and call the second after it.
  static bool is_default_in_host() { return !has_switched_; }
  [[gnu::always_inline]] static void keep_default() {
    if (!keep_default_float_mode()) [[unlikely]]
      take_over();
  }

 private:
  [[gnu::cold, gnu::noinline]] static void take_over() { const ForHost ending; }
  [[gnu::cold, gnu::noinline]] static void switch_to_default() {
    if (!has_switched_) fegetmode(&host_);
    has_switched_ = true;
    fesetmode(FE_DFL_MODE);
  }
  [[gnu::cold, gnu::noinline]] static void switch_to_host() {
    fesetmode(&host_);
    has_switched_ = false;
  }

  // False if the host has the default, and while the host runs. So the host may switch fibers.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool has_switched_ = false;
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local femode_t host_{};
};

// Calls a function of the host's, in the host's mode.
template <class Function, class... Arguments>
[[gnu::always_inline]] inline auto call_host(Function* function, Arguments... arguments) {
  const FloatMode::ForHost float_mode;
  return function(arguments...);
}

}  // namespace tercel
