#pragma once

// Reading and passing on a call's arguments, with no object to hold them.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// All items of a short array or `arguments` that has not been made, if none is a hole.
std::optional<Inputs> items_of_virtual(Builder& b, Node* list);
Node* visit_argument_count(Builder& b);
Node* visit_load_argument(Builder& b);
Node* visit_apply_test(Builder& b);
Node* visit_forward_arguments(Builder& b);
Node* visit_call_spread(Builder& b, bool is_iterable, const Inputs& leading = {});
Node* visit_construct_spread(Builder& b, bool is_iterable);

}  // namespace tercel::ir
