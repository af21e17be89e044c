#pragma once

// Reading and passing on a call's arguments, with no object to hold them.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* visit_argument_count(Builder& b);
Node* visit_load_argument(Builder& b);
Node* visit_apply_test(Builder& b);
Node* visit_forward_arguments(Builder& b);
Node* visit_call_spread(Builder& b, bool is_iterable, const Inputs& leading = {});

}  // namespace tercel::ir
