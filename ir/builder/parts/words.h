#pragma once

// BigInts that fit an unsigned word. The builder holds one as a BoxBigInt of that word, which later
// arithmetic looks through, so that it is allocated only if something else needs it.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// The parts of a BigInt. Zero has a lowest limb too.
struct BigIntParts {
  Node* limb_count;
  Node* is_negative;
  Node* lowest_limb;
};

// Emits a guard of the condition, and gives its token.
using Requirement = absl::FunctionRef<Node*(Node* condition)>;

Node* box_word(Builder& b, Node* word);
// Null unless the value is known to be such a BigInt.
Node* known_word(Builder& b, Node* value);
// These two require the value to be a BigInt, and the second that it fits.
BigIntParts parts_of(Builder& b, Node* value, Requirement require);
Node* to_word(Builder& b, Node* value, Requirement require);

}  // namespace tercel::ir
