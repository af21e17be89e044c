#pragma once

// Iteration. Over a plain array it is a counted loop, with no iterator.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* visit_iterator_open(Builder& b);
Node* visit_iterator_step(Builder& b, const ElementFeedback& feedback);
Node* visit_iterator_advance(Builder& b);
void visit_iterator_close(Builder& b);

}  // namespace tercel::ir
