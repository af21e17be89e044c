#pragma once

// Calls and constructions: seen through, inlined, or made.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* visit_call(Builder& b, const CallPayload& payload);
Node* visit_construct(Builder& b, const CallPayload& payload);
// For a ConstructSpread, whose `info` has no receiver yet. Null unless the constructor is inlined.
Node* construct_inline(Builder& b, CallInfo info);
FunctionCode* known_code(Builder& b, Node* callee);
Node* call(Builder& b, CallInfo info);
// The same, with no inlining and no fast path.
Node* call_out(Builder& b, const CallInfo& info);
// Starts on the body of a callee, with no register set. The last two are as in Body.
void enter_callee(Builder& b, FunctionCode& code, uint32_t argument_count, Node* generator = nullptr,
                  const Instruction* resumed_at = nullptr);
Node* build_frame(Builder& b, const CallInfo& info);
// Makes a frame from build_frame the top one, as enter_native does.
void publish_native(Builder& b, Node* frame, size_t argument_count);

}  // namespace tercel::ir
