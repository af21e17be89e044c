#pragma once

// A thread's floating-point mode (rounding, flush-to-zero, traps) belongs to the host, and JavaScript needs
// the default. So the engine switches when it is entered, and switches back while it calls the host. A host
// in the default mode pays for one read of the control register each time.

#include <cfenv>
#include <optional>
#include "engine/base/processor.h"

namespace tercel {

class FloatMode {
 public:
  // While one exists, the thread is in the default mode.
  class ForEngine {
   public:
    [[gnu::always_inline]] ForEngine() : outer_(host_) { take_over(); }
    ForEngine(const ForEngine&) = delete;
    ForEngine& operator=(const ForEngine&) = delete;
    [[gnu::always_inline]] ~ForEngine() {
      hand_back();
      host_ = outer_;
    }

   private:
    std::optional<femode_t> outer_;
  };

  // While one exists within a ForEngine, the thread is in the host's mode, which the host may change.
  class ForHost {
   public:
    ForHost() { hand_back(); }
    ForHost(const ForHost&) = delete;
    ForHost& operator=(const ForHost&) = delete;
    ~ForHost() { take_over(); }
  };

 private:
  [[gnu::always_inline]] static void take_over() {
    host_.reset();
    if (!is_surely_default_float_mode()) [[unlikely]]
      switch_to_default();
  }
  [[gnu::cold, gnu::noinline]] static void switch_to_default() {
    fegetmode(&host_.emplace());
    fesetmode(FE_DFL_MODE);
  }
  static void hand_back() {
    if (host_) [[unlikely]]
      fesetmode(&*host_);
  }

  // Empty if it is the default.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local std::optional<femode_t> host_;
};

// Calls a function of the host's, in the host's mode.
template <class Function, class... Arguments>
[[gnu::always_inline]] inline auto call_host(Function* function, Arguments... arguments) {
  const FloatMode::ForHost float_mode;
  return function(arguments...);
}

}  // namespace tercel
