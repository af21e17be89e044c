#pragma once

// Named accesses that have met too many shapes to list, and look in the runtime's table instead.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* read_at_crowded_site(Builder& b, Node* base, Name* name);
void write_at_crowded_site(Builder& b, Node* base, Name* name, Node* value);

}  // namespace tercel::ir
