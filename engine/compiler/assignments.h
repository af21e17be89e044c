#pragma once

// References, and the operators that write them.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// A place that can be read and written, whose subexpressions have been evaluated.
struct Reference {
  enum class Kind : uint8_t { kVariable, kProperty, kElement, kSuper, kPrivateMethod, kInvalid };

  Kind kind = Kind::kInvalid;
  Node* node = nullptr;
  // For a variable: the object that holds it or else undefined, if a dynamic scope may hide it.
  Register object = kNoRegister;
  Register key = kNoRegister;
  Register receiver = kNoRegister;
  Pooled name;
};

void init_cache(Unit& unit, PropertyOperand& cache, Pooled name = {});
void get_property(Unit& unit, Register to, Register object, Pooled name);
// `later` will be evaluated before the reference is used. The object goes in `spare` if that is a temporary.
Reference reference(Unit& unit, Node* target, const Node* later = nullptr, Register spare = kNoRegister);
Register load(Unit& unit, const Reference& place, Register to);
// The caller has set the position.
void store(Unit& unit, const Reference& place, Register value);
// Evaluates what is assigned to `target`, after which an anonymous function is named.
Register evaluate_for(Unit& unit, const Node* target, Node* value, Register to);
// This and the next three give the register of the result, which may be a new temporary.
Register assign_to(Unit& unit, Node* target, Node* value, Register to);
Register assign(Unit& unit, ast::Binary* node, Register to);
// `to` is kNoRegister if the result is unused.
Register update(Unit& unit, ast::Unary* node, Register to);

}  // namespace tercel::compile
