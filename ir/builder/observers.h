#pragma once

// What optimized code reports to the CallObservers.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// Whether an inlined call can take long enough to be worth telling from its caller in a profile.
bool takes_own_samples(const FunctionCode& code);
// Without a count, the callee is one that no table survives.
void report_call(Builder& b, Node* callee, std::optional<size_t> argument_count);
void report_typed_read(Builder& b, Node* array);
void offer_sample(Builder& b);

}  // namespace tercel::ir
