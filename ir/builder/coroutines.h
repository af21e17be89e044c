#pragma once

// Suspending and resuming generators and async functions.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

void visit_save_frame(Builder& b, const Instruction& op);
// The step of a `for-of` or a pattern that has met only generators of this function, with its body inlined.
// As in steps.h, with `otherwise` for any other state or iterator. Null, with nothing emitted, if it is
// unsuitable.
Node* step_generator(Builder& b, FunctionCode& code, std::vector<Path>& ended,
                     absl::FunctionRef<Node*()> otherwise);
// Where that body returns.
void finish_generator(Builder& b);
Node* visit_resumed_mode(Builder& b);
Node* visit_resumed_value(Builder& b);
Node* visit_resumed_value_or_throw(Builder& b);

}  // namespace tercel::ir
