// What a service thread does not take from its creator. This is a program of its own, because of its
// thread-local data.

#include "engine/base/service_thread.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <future>

namespace tercel {
namespace {

[[gnu::used]] thread_local volatile char large_data[size_t{4} << 20];

// The result of `Body` on a service thread.
template <bool (*Body)()>
bool holds_on_service_thread() {
  static std::promise<bool> result;
  const auto run = [](void*) { result.set_value(Body()); };
  return start_service_thread(run, nullptr, size_t{1} << 20) && result.get_future().get();
}

bool can_use_stack_and_data() {
  volatile char locals[size_t{768} << 10];
  for (volatile char& byte : locals) byte = large_data[0];
  return locals[0] == 0;
}

TEST(ServiceThread, HasItsStackBesideLargeThreadLocalData) {
  EXPECT_TRUE(holds_on_service_thread<can_use_stack_and_data>());
}

bool has_default_mode() { return std::fegetround() == FE_TONEAREST && fegetexcept() == 0; }

TEST(ServiceThread, HasTheDefaultFloatingPointMode) {
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  const bool is_default = holds_on_service_thread<has_default_mode>();
  std::fesetenv(FE_DFL_ENV);
  EXPECT_TRUE(is_default);
}

}  // namespace
}  // namespace tercel
