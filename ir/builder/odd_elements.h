#pragma once

// Element accesses at a site that has also met something odd: a name, a negative index, a missing key, a read
// past the end of a string. Elements that are present keep a fast path, and all else calls the op_ function.
// A read that has only ever found data calls a helper instead, and exits for anything more.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// `seen` is ElementFeedback::seen.
Node* read_where_present(Builder& b, uint32_t seen);
void write_where_present(Builder& b, const KeyedCache& cache);
Node* has_where_present(Builder& b, uint32_t seen);

}  // namespace tercel::ir
