#pragma once

// The async functions that await the running code. They are on no stack, so they are found by following the
// promise that the running job will settle to whatever alone waits for it, and so on. engine/vm/async defines
// this.

#include "engine/vm/core/function_code.h"

namespace tercel {

class Promise;

// A suspended call, or a combinator such as Promise.all.
struct AsyncCaller {
  FunctionCode* code;  // Null for a combinator.
  Value callee;
  Value receiver;
  uint32_t position;  // In the source; for a combinator, the index of the promise.
};

// Visits them from the innermost out. It neither allocates nor runs a script.
class AsyncWalker {
 public:
  AsyncWalker();
  // False at the end.
  bool next(AsyncCaller& caller);

 private:
  Promise* promise_;
  uint32_t count_ = 0;
};

}  // namespace tercel
