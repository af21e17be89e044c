#include "tiers/assembler/code_memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "tiers/optimizing/llvm/target.h"

namespace tercel {
namespace {

TEST(CodeMemory, PiecesNeverOverlap) {
  std::mt19937 chance(7);
  std::vector<CodeMemory> pieces(200);
  for (int step = 0; step < 5000; ++step) {
    const size_t index = chance() % pieces.size();
    CodeMemory& piece = pieces[index];
    ASSERT_EQ(std::count(piece.executable(), piece.executable() + piece.size(), index), piece.size());
    // A few are larger than a chunk.
    piece = CodeMemory::allocate(1 + chance() % (step % 100 == 0 ? 3 << 20 : 20'000));
    std::memset(piece.writable(), static_cast<int>(index), piece.size());
  }
}

TEST(TargetFeatures, NoneBringsRegistersThatExitsDoNotSave) {
  const std::vector<std::string> features = usable_features([](const char*) { return true; });
  EXPECT_EQ(std::ranges::count(features, "+avx2"), 1);
  for (const std::string& feature : features) {
    for (const char* family :
         {"+egpr", "+apx", "+ndd", "+push2pop2", "+ppx", "+avx512", "+avx10", "+evex", "+amx"})
      EXPECT_FALSE(feature.starts_with(family)) << feature;
  }
}

TEST(TargetFeatures, AreOnlyThoseThatTheProcessorHas) {
  EXPECT_EQ(usable_features([](std::string_view name) { return name == "bmi" || name == "egpr"; }),
            std::vector<std::string>{"+bmi"});
}

}  // namespace
}  // namespace tercel
