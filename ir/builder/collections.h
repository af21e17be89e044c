#pragma once

// Map and Set, and their iterators.

#include "engine/object/builtin_iterator.h"
#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* collection_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info);

// The iterator that for-of gets from a Map or a Set.
Node* open_collection(Builder& b, Node* collection, Object* model);
// Goes on where there is another entry, and gives its key and its value. The other paths go to `ended`.
std::pair<Node*, Node*> step_collection(Builder& b, Node* iterator, bool has_values,
                                        std::vector<Path>& ended);

// $nextKey and $currentValue.
Node* next_key(Builder& b, Node* iterator);
Node* current_value(Builder& b, Node* iterator);

}  // namespace tercel::ir
