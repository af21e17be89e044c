#pragma once

// One step of an iteration. Each function goes on where there is an item, and gives it; the paths on which
// the iteration has ended go to `ended`.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// For a plain array, which has no iterator. `seen` is ElementFeedback::seen.
Node* step_by_index(Builder& b, uint32_t seen, std::vector<Path>& ended);
Node* step_with_iterator(Builder& b, const StepFeedback& feedback, std::vector<Path>& ended);

// A call of the `next` of an array's, a Map's or a Set's iterator, as in code that was compiled for ES5.
// Null, with nothing emitted, for any other function.
Node* call_builtin_next(Builder& b, const NativeFunction& next, Node* receiver);

}  // namespace tercel::ir
