#pragma once

// The entry to the bytecode compiler. It needs no runtime, so any thread may call it.

#include <memory>

#include "engine/bytecode/code.h"
#include "engine/syntax/program.h"

namespace tercel::compile {

struct Options {
  // The lowest address that the native stack may reach.
  uintptr_t stack_limit = 0;
  // If it gives false, the compile ends with Status::kStopped.
  syntax::ProgressCheck may_go_on = nullptr;
  // The source is a builtin written in JavaScript, which may use `$call`.
  bool is_builtin = false;
};

enum class Status : uint8_t { kDone, kTooDeep, kStopped, kPastLimit };

struct Outcome {
  Status status = Status::kDone;
  const char* message = nullptr;  // For kPastLimit.
  std::unique_ptr<Code> code;     // For kDone.
};

// The code refers to the summaries of the function's Program, which must outlive it. The tree need not.
Outcome compile_function(const syntax::FunctionBody& body, syntax::Text source, const Options& options);

}  // namespace tercel::compile
