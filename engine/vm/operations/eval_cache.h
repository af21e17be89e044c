#pragma once

// The linked code of recent calls of `eval` and `Function`. A place that evaluates the same text again runs
// the same FunctionCode, so that it keeps its feedback and gets hot as a function would. A full collection
// empties the cache.

#include "engine/compiler/source.h"
#include "engine/vm/core/function_code.h"

namespace tercel {

struct EvalRequest {
  Realm& realm;
  String* text;  // Flat.
  compile::SourceForm form;
  // The innermost code that is no builtin, if there is any: ECMA-262, GetActiveScriptOrModule.
  FunctionCode* caller = nullptr;
  const Instruction* site = nullptr;
};

// Null if there is none.
FunctionCode* find_evaluated(const EvalRequest& request);
void remember_evaluated(const EvalRequest& request, FunctionCode* code);

}  // namespace tercel
