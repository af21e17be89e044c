#pragma once

// Which calls are inlined, and the limits that keep the graph and the builder's own stack small.

#include "engine/vm/core/function_code.h"
#include "ir/build_graph.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

constexpr size_t kMaxInlinedArguments = 16;

// A call, after `call`, `apply` and bound functions have been seen through.
struct CallInfo {
  Node* callee;
  Node* receiver;
  Inputs arguments;
  Node* new_target = nullptr;
  FunctionCode* code = nullptr;  // Of a callee that is no constant, if a guard has shown it.
};

// What a loop is taken to repeat, where there are no counts.
constexpr float kLoopFrequency = 8;

// A function this small costs less to inline than to call.
inline bool is_tiny(const FunctionCode& code) { return code.shared().instruction_count <= 16; }

class Inlining {
 public:
  Inlining(Builder& builder, std::vector<InliningDecision>& decisions) : b_(builder), decisions_(decisions) {}

  // How often the present call runs for each run of the outermost function, by the counts or else by a guess.
  float call_frequency() const;

  // It records the decision for traces.
  bool should_inline(FunctionCode& code, const CallInfo& info);
  // The same for the step of a generator, whose body is built once for each of the places that it resumes at.
  bool should_resume(FunctionCode& code, uint32_t place_count);
  // False if too many calls are being seen through at once. Otherwise end_call must follow.
  bool begin_call();
  void end_call() { --call_depth_; }

 private:
  // What inlining saves. The last is work in each iteration of a loop, as when a builtin's callback inlines
  // too.
  enum class Gain : uint8_t { kCall, kMoreThanCall, kInLoop };

  Explanation judge(FunctionCode& code, const CallInfo& info);
  Explanation judge_body(FunctionCode& code, uint32_t copies, Gain gain);
  bool decide(FunctionCode& code, Explanation why);

  Builder& b_;
  std::vector<InliningDecision>& decisions_;
  int call_depth_ = 0;
};

}  // namespace tercel::ir
