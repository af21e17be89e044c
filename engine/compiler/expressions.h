#pragma once

// Expressions in general, and operators.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// Whether the result is certain not to be an object.
bool is_primitive(const Node* node);
inline bool is_pattern(const Node* node) { return node->is(NodeKind::Array) || node->is(NodeKind::Object); }
inline bool is_member(const Node* node) {
  return node->is(NodeKind::Member) || node->is(NodeKind::Index) || node->is(NodeKind::PrivateMember);
}
Span span_of(const Node* node);
void blame(Unit& unit, const Node* node);
void throw_error(Unit& unit, Failure failure, Pooled name = {});
Register constant_register(Unit& unit, Literal value);
std::optional<Literal> constant_of(Unit& unit, const Node* node);
// The same, in a new temporary if one is needed and `spare` is not one.
Register operand(Unit& unit, Node* node, Register spare = kNoRegister);
void evaluate_into(Unit& unit, Node* node, Register to);
// A register that keeps the result whatever statements follow.
Register lasting_operand(Unit& unit, Node* node);
// `value`, or a copy of it if it is a variable that `later` may assign.
Register protect(Unit& unit, Register value, const Node* later);
// Gives the register that holds the result: `to`, or a variable's.
Register evaluate(Unit& unit, Node* node, Register to);
void discard(Unit& unit, Node* node);
void optional_chain(Unit& unit, Action links, Action if_skipped);
Register type_of_operand(Unit& unit, Node* node, Register spare);
void operate(Unit& unit, const ast::Binary* node, Register to, Register left, Register right);
// A chain of `?:` or of `else if`.
void conditional(Unit& unit, Node* node, absl::FunctionRef<void(Node*)> arm);

}  // namespace tercel::compile
