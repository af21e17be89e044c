#pragma once

// The compiler turns the tree of one function into bytecode, in one pass. doc/bytecode.md describes what it
// makes.
//
// A Unit is the state of one such compile. Each of its parts guards one thing, and emits nothing. The rules
// for each family of syntax are free functions over a Unit, a file for each: expressions.cpp, loops.cpp and
// so on.
//
// An expression is given a destination register. If that is a variable's it is written only as the
// expression's last act, since the expression, or a handler, may read it:
//
//     x = f(x) + x      r2 = Call f, x;  x = Add r2, x      and not      x = Call f, x;  x = Add x, x

#include <optional>

#include "engine/compiler/assembler.h"
#include "engine/compiler/constants.h"
#include "engine/compiler/jump_targets.h"
#include "engine/compiler/limits.h"
#include "engine/compiler/registers.h"
#include "engine/compiler/scopes.h"

namespace tercel::compile {

struct Unit {
  Unit(Code& code, const ast::FunctionBody& body, ast::Text source, const Options& options)
      : body(body),
        function(*body.summary),
        source(source),
        is_builtin(options.is_builtin),
        out(code),
        constants(code.constants),
        limits(code, options),
        registers(function, limits),
        scopes(function, limits),
        checks(out),
        is_strict(function.is_strict) {}

  const ast::FunctionBody& body;
  const FunctionSummary& function;
  const ast::Text source;
  const bool is_builtin;

  Assembler out;
  Constants constants;
  Limits limits;
  Registers registers;
  Scopes scopes;
  InitializationChecks checks;
  JumpTargets jumps;

  // Each of the rest is written by one file, which is named.
  bool is_strict;                    // classes.cpp
  Register coroutine = kNoRegister;  // functions.cpp
  // functions.cpp: where the value of a script or eval collects; kNoRegister where that cannot matter.
  Register completion = kNoRegister;
  Variable completion_variable;
  // arguments.cpp: the variable `arguments`, if it holds the hole until something needs the object.
  const Variable* deferred_arguments = nullptr;
  Pooled parameter_slots;
  // expressions.cpp: where a `?.` jumps, and a link of a long chain of calls and accesses that has been
  // evaluated.
  Label* chain_end = nullptr;
  const Node* finished_link = nullptr;
  Register finished_link_value = kNoRegister;
};

}  // namespace tercel::compile
