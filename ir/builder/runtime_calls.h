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

// Whether to guess that the present read of a property or an element, which caches do not describe, only ever
// finds data or nothing.
bool expects_plain_data(Builder& b);
// Goes on from what read_plain_data has given: by that guess, or else with the op_ function for what it
// lacks.
Node* finish_plain_read(Builder& b, Node* value);
// A write by a name, at a site that uses the megamorphic cache.
void write_megamorphically(Builder& b, Node* base, Node* key, Node* value);

}  // namespace tercel::ir
