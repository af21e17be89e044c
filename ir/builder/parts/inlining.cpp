// Judges each call against the limits on size and depth.

#include "ir/builder/parts/inlining.h"

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

namespace {

// LLVM's time grows with the graph, so these count bytecode instructions.
constexpr uint32_t kMaxInlined = 70;
constexpr uint32_t kMaxInlinedInLoop = 160;
constexpr uint32_t kInliningBudget = 500;
constexpr uint32_t kTinyInliningBudget = 1500;
constexpr int kMaxInlineDepth = 7;
constexpr int kMaxRecursion = 2;
// Calls within calls, by inlining or by seeing through `call`, `apply` and `bind`. A list of arguments that
// contains itself would go on for ever.
constexpr int kMaxCallDepth = 24;

// An inlined function has no frame, but its arguments are at hand.
bool reads_only_arguments(Opcode opcode) {
  return opcode == Opcode::kNewArguments || opcode == Opcode::kNewRest || opcode == Opcode::kArgumentCount ||
         opcode == Opcode::kLoadArgument || opcode == Opcode::kForwardArguments;
}

}  // namespace

Explanation Inlining::judge(FunctionCode& code, const CallInfo& info) {
  if (!code.bytecode || (code.is_class_constructor() && !info.new_target)) return Reason::kSeldomCalled;
  if (code.is_generator || code.is_async || info.arguments.size() > kMaxInlinedArguments)
    return Reason::kNeedsFrame;
  const uint32_t size = code.shared().instruction_count;
  // A builtin that takes a callback is worth its size, since the callback then inlines too.
  const uint32_t limit = b_.loops.is_inside() || code.script->is_builtin ? kMaxInlinedInLoop : kMaxInlined;
  if (size > limit) return {Reason::kLargeCallee, {std::to_string(size), std::to_string(limit)}};
  if (b_.graph.bytecode_ops + size > (is_tiny(code) ? kTinyInliningBudget : kInliningBudget))
    return Reason::kInliningBudget;
  int depth = 0;
  int recursion = 0;
  for (const Body* body = &b_.cursor.body(); body; body = body->outer) {
    ++depth;
    recursion += body->code == &code;
  }
  if (depth > kMaxInlineDepth || recursion > kMaxRecursion) return Reason::kDeepInlining;
  for (const Instruction* instruction = code.bytecode->begin(); instruction != code.bytecode->end();
       instruction = instruction->next()) {
    if ((instruction->info().effects & kReadsFrame) && !reads_only_arguments(instruction->opcode))
      return Reason::kNeedsFrame;
  }
  const std::optional<Reason> refusal = b_.request.refuses_inlining(code);
  if (refusal && !(refusal == Reason::kSeldomCalled && is_tiny(code))) return *refusal;
  return {Reason::kSmallCallee, {std::to_string(size)}};
}

bool Inlining::should_inline(FunctionCode& code, const CallInfo& info) {
  Explanation why = judge(code, info);
  const bool is_inlined = why.reason == Reason::kSmallCallee;
  if (!runtime().is_tracing(kTraceTier)) return is_inlined;
  // One instruction is asked about again for each of its inlined copies.
  std::erase_if(decisions_, [&](const InliningDecision& each) {
    return each.site->instruction == b_.cursor.body().instruction && each.callee == &code &&
           each.is_inlined == is_inlined;
  });
  decisions_.push_back({b_.cursor.site(), &code, is_inlined, std::move(why)});
  return is_inlined;
}

bool Inlining::begin_call() {
  if (call_depth_ == kMaxCallDepth) return false;
  ++call_depth_;
  return true;
}

}  // namespace tercel::ir
