#pragma once

// Whether a compile may go on. After a failure the walk of the tree runs out quickly, and what it emits is
// dropped.

#include "engine/compiler/compiler.h"

namespace tercel::compile {

class Limits {
 public:
  Limits(const Code& code, const Options& options) : code_(code), options_(options) {}

  // Every recursion along the tree asks this.
  bool can_descend() {
    if (code_.size() > kMaxCodeSize) fail("A function is too large to compile");
    if (status_ != Status::kDone) return false;
    if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < options_.stack_limit)
      status_ = Status::kTooDeep;
    if (++steps_ % kStepsPerCheck == 0 && options_.may_go_on && !options_.may_go_on(code_.bytes()))
      status_ = Status::kStopped;
    return status_ == Status::kDone;
  }
  // The first failure is the one that is reported.
  void fail(const char* message) {
    if (status_ != Status::kDone) return;
    status_ = Status::kPastLimit;
    message_ = message;
  }

  Status status() const { return status_; }
  const char* message() const { return message_; }

 private:
  // A jump's offset is 32 bits; this leaves room for whatever one node may add.
  static constexpr uint32_t kMaxCodeSize = 1U << 30;
  static constexpr uint32_t kStepsPerCheck = 256;

  const Code& code_;
  const Options& options_;
  uint32_t steps_ = 0;
  Status status_ = Status::kDone;
  const char* message_ = nullptr;
};

}  // namespace tercel::compile
