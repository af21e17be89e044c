#pragma once

// Where a stack trace starts its search for async callers.

#include "engine/vm/async/promise.h"
#include "engine/vm/core/runtime.h"

namespace tercel {

// Tells stack traces, while it exists, what the job works for: an AsyncCall, an AsyncGenerator, or a packed
// PromiseCapability.
class RunningJob {
 public:
  RunningJob(Realm& realm, Value subject)
      : realm_(realm), subject_(subject), outer_(std::exchange(runtime().running_job, this)) {}
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob() { runtime().running_job = outer_; }

  // Undefined unless a job of the realm that the host has called into is running.
  static Value subject() {
    const RunningJob* job = runtime().running_job;
    while (job && &job->realm_ != runtime().host_realm) job = job->outer_;
    return job ? job->subject_ : Value();
  }

 private:
  Realm& realm_;
  Value subject_;
  const RunningJob* outer_;
};

}  // namespace tercel
