#pragma once

// Accesses that have met too many shapes or names to list, and look in the runtime's table instead.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* read_at_crowded_site(Builder& b, Node* base, Name* name);
void write_at_crowded_site(Builder& b, Node* base, Name* name, Node* value);

// The same for a computed key. `otherwise` serves all but a field of the object itself.
Node* read_at_crowded_site(Builder& b, Node* base, Node* key, absl::FunctionRef<Node*()> otherwise);
void write_at_crowded_site(Builder& b, Node* base, Node* key, Node* value);
Node* has_own_by_table(Builder& b, Node* base, Node* key, absl::FunctionRef<Node*()> otherwise);

}  // namespace tercel::ir
