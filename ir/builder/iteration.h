#pragma once

// `for-of` and `for-in`. Over a plain array it is a counted loop, with no iterator.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* visit_iterator_open(Builder& b);
Node* visit_iterator_cursor(Builder& b);
Node* visit_iterator_step(Builder& b, const StepFeedback& feedback);
Node* visit_iterator_advance(Builder& b);
void visit_iterator_close(Builder& b);
Node* visit_scripted_test(Builder& b);
void visit_check_iterator_result(Builder& b);
Node* visit_for_in_key(Builder& b);
Node* visit_still_there_test(Builder& b);

}  // namespace tercel::ir
