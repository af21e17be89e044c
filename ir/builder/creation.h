#pragma once

// Objects, arrays, closures and environments. Each starts as a virtual object.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// What the present instruction's range of registers holds.
Inputs range_values(Builder& b);
// The header of an object, and zeros.
VirtualObject blank_object(Builder& b, const Shape* shape, uint32_t size, uint8_t flags);
Node* visit_new_object(Builder& b, const ObjectLiteralPayload& payload);
Node* visit_new_array(Builder& b, const ArrayLiteralPayload& payload);
Node* visit_new_constant_array(Builder& b, Values items);
Node* visit_new_closure(Builder& b, FunctionCode& code);
Node* visit_new_environment(Builder& b, const EnvironmentPayload& payload);
Node* visit_clone_environment(Builder& b, uint32_t size);
Node* visit_new_arguments(Builder& b, Instruction& op);
// ECMA-262, CreateArrayFromList
Node* create_array_of(Builder& b, const Inputs& values);
// Gives a virtual array that has no elements room for its first items. It does nothing to any other.
void make_room_in_unmade_array(Builder& b, Node* array, uint32_t count);
// `Array()` and `Array(length)`, with or without `new`. Null, with nothing emitted, for any other call.
Node* construct_array(Builder& b, const CallInfo& info);
Node* create_receiver(Builder& b, Function* new_target);

}  // namespace tercel::ir
