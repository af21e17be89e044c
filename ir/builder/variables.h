#pragma once

// Captured and global variables, and `this`.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* environment(Builder& b, Node* start, uint32_t depth);
Node* visit_load_captured(Builder& b, const CapturedPayload& payload);
// For a global or module variable. The first gives null, and the second false, if that takes the runtime.
Node* read_binding(Builder& b, const Binding& binding);
bool write_binding(Builder& b, const Binding& binding, Node* value);
Node* visit_load_global(Builder& b, const GlobalPayload& payload);
void visit_store_global(Builder& b, const GlobalPayload& payload);
Node* visit_coerce_this(Builder& b);
void visit_check_initialized(Builder& b);

}  // namespace tercel::ir
