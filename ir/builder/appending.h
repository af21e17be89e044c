#pragma once

// Adding items to plain arrays. No prototype may have elements, and `token` shows that the array is plain.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

constexpr size_t kMaxInlinePushes = 6;

void define_item(Builder& b, Node* array, Node* index, Node* value);
// These two give the new length.
Node* push_one(Builder& b, Node* array, Node* token, Node* value);
Node* push_several(Builder& b, Node* array, Node* token, const CallInfo& info);
void visit_append_elements(Builder& b);

}  // namespace tercel::ir
