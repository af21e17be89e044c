#pragma once

// Calls and constructions.

#include "engine/compiler/unit.h"

namespace tercel::compile {

void evaluate_each(Unit& unit, NodeList nodes, Register first);
void emit_call(Unit& unit, Opcode opcode, Register to, Register first, size_t count,
               bool has_receiver = true);
// A call that the source does not spell out.
void call_method(Unit& unit, Register to, Register receiver, absl::FunctionRef<void(Register)> load_function,
                 Register argument = kNoRegister);
void set_call_position(Unit& unit, const ast::Call* node);
void call(Unit& unit, ast::Call* node, Register to);
void construct(Unit& unit, ast::Call* node, Register to);
void super_call(Unit& unit, ast::SuperCall* node, Register to);
void import_call(Unit& unit, const ast::Call* node, Register to);

}  // namespace tercel::compile
