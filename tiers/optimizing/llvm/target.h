#pragma once

// All that the LLVM back end knows of its processor.

#include <cstdint>
#include <string>
#include <vector>

namespace tercel {

// The size of the call that a patchpoint becomes.
constexpr uint32_t kExitCallSize = 13;

// An exit saves sixteen general and sixteen vector registers, and newer extensions bring more (AVX-512,
// AVX10, APX). So the features are named one by one on top of the baseline, and whatever a later processor or
// LLVM adds stays off.
constexpr char kBaselineProcessor[] = "x86-64";

// `has(name)` says whether this processor has a feature, by LLVM's name for it.
template <class Has>
std::vector<std::string> usable_features(Has has) {
  std::vector<std::string> features;
  for (const char* name : {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "sahf", "cx16", "avx", "avx2",
                           "f16c", "fma", "bmi", "bmi2", "lzcnt", "movbe"}) {
    if (has(name)) features.push_back(std::string("+") + name);
  }
  return features;
}

}  // namespace tercel
