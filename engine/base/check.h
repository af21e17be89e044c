#pragma once

// Checks of the engine's own invariants.

#include <cstdio>
#include <cstdlib>

namespace tercel {

// Reports a broken internal invariant. No script or host input may lead here.
[[noreturn, gnu::cold, gnu::noinline]] inline void check_failed(const char* what, const char* file,
                                                                int line) {
  std::fprintf(stderr, "tercel: internal error at %s:%d: %s\n", file, line, what);
  std::abort();
}

}  // namespace tercel

// Checked in every build.
#define TERCEL_CHECK(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::tercel::check_failed(#condition, __FILE__, __LINE__))

// Checked only with -Dassertions=true, but always compiled.
#define TERCEL_ASSERT(condition) (TERCEL_ASSERTIONS ? TERCEL_CHECK(condition) : void())

#define TERCEL_UNREACHABLE() ::tercel::check_failed("unreachable", __FILE__, __LINE__)
