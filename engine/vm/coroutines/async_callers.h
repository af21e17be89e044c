#pragma once

// The async functions that await the running code. They are on no stack, so they are found by following the
// promise that the running job will settle to whatever alone waits for it, and so on.

#include "engine/vm/promise.h"

namespace tercel {

// Tells stack traces, while it exists, what the job works for: an AsyncCall, an AsyncGenerator, or a packed
// PromiseCapability.
class RunningJob {
 public:
  RunningJob(Realm& realm, Value subject) : realm_(realm), outer_(realm.running_job.get()) {
    realm.running_job.set(&realm, subject);
  }
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob() { realm_.running_job.set(&realm_, outer_); }

 private:
  Realm& realm_;
  Value outer_;
};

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
