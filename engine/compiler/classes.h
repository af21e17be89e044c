#pragma once

// Classes, their fields and their private methods.

#include "engine/compiler/assignments.h"

namespace tercel::compile {

// ECMA-262, ClassDefinitionEvaluation
void class_literal(Unit& unit, const ast::Class* node, Register to, Pooled name,
                   Register computed_name = kNoRegister);
void define_field(Unit& unit, const ast::Field* field);
// The first act of the initializer of instances.
void add_brand(Unit& unit);
void run_initializer(Unit& unit, const FunctionSummary& initializer, Register receiver);
// ECMA-262, InitializeInstanceElements
void initialize_instance(Unit& unit, Register instance);
void default_derived_constructor(Unit& unit);
void load_private_method(Unit& unit, const Reference& place, Register to);
void store_private_method(Unit& unit, const Reference& place, Register value);
// `#name in object`
void has_private(Unit& unit, const ast::Binary* node, Register to);

}  // namespace tercel::compile
