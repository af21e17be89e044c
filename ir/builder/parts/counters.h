#pragma once

// What optimized code counts as it runs: its heat, and how far down the stack its pure calls reach. Both
// amounts are known only once the whole graph is built, so they are filled in then.

#include "engine/vm/core/function_code.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

class Counters {
 public:
  Counters(Builder& builder, Path& path) : b_(builder), path_(path) {}

  // Gives the CountDown, whose amount is not yet known; or null if there is none to set.
  Node* count_heat(int32_t per_event);
  void set_heat(Node* count, uint32_t amount, bool is_kernel);
  void count_call();
  // The code calls a function that it has not inlined, whose code may be unknown.
  void note_call_of(const FunctionCode* code);
  // Loads CallObservers::stack_mark.
  Node* stack_mark();
  void prepare_pure_calls();
  void note_pure_call(FunctionCode& code, size_t argument_count);
  void finish();

 private:
  Builder& b_;
  Path& path_;
  // How far below the frame pointer the calls of pure functions reach.
  uint32_t pure_call_slots_ = 0;
  // The nodes that lack their amounts.
  Inputs heights_;
  Inputs call_heats_;
  // The counts that only the memoizer could want.
  Inputs spare_heats_;
  bool is_recursive_ = false;
};

}  // namespace tercel::ir
