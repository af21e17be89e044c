#pragma once

// Calls of C++ functions, and the exceptions and exits that may follow one.

#include "ir/builder/parts/nodes.h"

namespace tercel::ir {

void publish(Builder& b);
Node* call_address(Builder& b, uintptr_t function, Rep rep, Type type, Inputs arguments, Places writes);
// Follows anything that may have run a script or thrown.
Node* after_call(Builder& b, Node* result);
Node* call_operation(Builder& b, Places writes);
// Runs the instruction by its op_ function.
Node* generic(Builder& b);
// The same for an opcode that is pure on primitives, when it has met nothing else.
Node* generic_on_primitives(Builder& b);
void visit_throw(Builder& b);

// For a function that runs no script, and changes nothing visible if it fails.
template <class Function>
Node* call_helper(Builder& b, Function* function, Rep rep, Type type, Inputs arguments, Places writes = 0) {
  return call_address(b, reinterpret_cast<uintptr_t>(function), rep, type, std::move(arguments), writes);
}

}  // namespace tercel::ir
