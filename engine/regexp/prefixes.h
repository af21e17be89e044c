#pragma once

// Makes a long list of words into a tree, so that each character is read once and not for each word.

#include "engine/regexp/tree.h"

namespace tercel::regexp {

// Rewrites alternatives that are matched from left to right: `cat|dog|cow` becomes `c(?:at|ow)|dog`.
void share_prefixes(Tree& tree, std::vector<NodeId>& alternatives);

}  // namespace tercel::regexp
