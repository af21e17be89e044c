#pragma once

// From source text to functions. Each of these throws SyntaxError for an early error, and RangeError for text
// that is nested too deeply or past a limit.

#include "engine/bytecode/function_code.h"

namespace tercel {

// A function that runs the script when it is called with the global object as its receiver, and returns
// the script's completion value.
Result<Function*> compile_script(Realm& realm, String* source, String* name);

// Gives a function its bytecode, at its first call.
Result<void> compile_function(FunctionCode* code);

// ECMA-262, CreateDynamicFunction: the body of the four function constructors.
Result<Value> create_dynamic_function(Realm& realm, CallArgs args, bool is_async, bool is_generator);

// ECMA-262, PerformEval when it is not direct.
Result<Value> indirect_eval(Realm& realm, Value source);

// A builtin written in JavaScript, from one strict function expression with static storage. Nothing is parsed
// or copied until its first call. It is a FunctionKind::kMethod.
Function* create_builtin_function(Realm& realm, String* name, uint16_t length, const char* source);

}  // namespace tercel
