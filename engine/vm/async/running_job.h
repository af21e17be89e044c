#pragma once

// Where a stack trace starts its search for async callers.

#include "engine/vm/async/promise.h"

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

}  // namespace tercel
