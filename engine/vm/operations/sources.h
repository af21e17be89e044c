#pragma once

// From source text to functions. Each of these throws SyntaxError for an early error, and RangeError for text
// that is nested too deeply or past a limit.

#include "engine/vm/core/function_code.h"

namespace tercel {

namespace syntax {
struct ModuleSummary;
}

// A function that runs the script when it is called with the global object as its receiver, and returns
// the script's completion value.
Result<Function*> compile_script(Realm& realm, String* source, String* name);
Result<Function*> compile_script(Realm& realm, std::shared_ptr<compile::Source> source, String* name);

// The source of a host's script or module, which is shared if the process has lately been given the same
// text.
Result<std::shared_ptr<compile::Source>> find_source(StringView text, bool is_module);

// The code of a module's body. The summary lives as long as that does.
Result<FunctionCode*> compile_module(Realm& realm, std::shared_ptr<compile::Source> source, String* name,
                                     const syntax::ModuleSummary*& summary);

// Gives a function its bytecode, at its first call.
Result<void> compile_function(FunctionCode* code);

// ECMA-262, CreateDynamicFunction: the body of the four function constructors.
Result<Value> create_dynamic_function(Realm& realm, CallArgs args, bool is_async, bool is_generator);

// ECMA-262, PerformEval when it is not direct.
Result<Value> indirect_eval(Realm& realm, Value source);

// A builtin written in JavaScript, from one strict function expression with static storage. Nothing is parsed
// or copied until its first call. It is a FunctionForm::kMethod.
Function* create_builtin_function(Realm& realm, String* name, uint16_t length, const char* source);

}  // namespace tercel
