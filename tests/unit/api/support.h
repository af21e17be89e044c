#pragma once

#include <gtest/gtest.h>

#include <tercel/tercel.hpp>

namespace tercel {

constexpr tercel_tier kTiers[] = {TERCEL_TIER_INTERPRETER, TERCEL_TIER_TEMPLATE, TERCEL_TIER_OPTIMIZING};

// What `body` throws, as text.
template <class Body>
std::string failure_of(const Body& body) {
  try {
    body();
  } catch (const std::exception& failure) {
    return failure.what();
  }
  return "nothing was thrown";
}

// The script's value as text, once it has settled, or else what it throws.
inline std::string run(const Context& context, std::string_view source) {
  try {
    return context.eval(source).await().to_string();
  } catch (const std::exception& failure) {
    return failure.what();
  }
}

class ApiTest : public testing::Test {
 protected:
  std::string run(std::string_view source) const { return tercel::run(context_, source); }

  Runtime runtime_;
  Context context_{runtime_};
};

}  // namespace tercel
