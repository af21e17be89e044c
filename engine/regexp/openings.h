// Which three code units a match can begin with, for a pattern with a list of words. Each place of a text
// passes the tests of single units there, but few triples are the start of a word.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/regexp/tree.h"

namespace tercel::regexp {

// A unit counts only by its low bits, which tell the letters apart and are the same in both cases.
inline constexpr uint32_t kOpeningBits = 5;
inline constexpr uint32_t kOpeningMask = (1 << kOpeningBits) - 1;
inline constexpr uint32_t kOpeningLength = 3;
inline constexpr uint32_t kOpeningRows = 1 << 2 * kOpeningBits;

// Bit c of row `a << kOpeningBits | b` is set if a match can begin where the units a, b and c come next.
// Empty if the pattern does not begin with a choice of many words.
std::vector<uint32_t> find_openings(const Tree& tree);

}  // namespace tercel::regexp
