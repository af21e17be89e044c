// Judges each call against the limits on size and depth.

#include "ir/builder/parts/inlining.h"

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

namespace {

// What a call may inline, by how often it runs. A compile's time grows with the graph, so the sizes count
// bytecode instructions. Calls that run less leave a part of the budget to hotter ones that come later.
struct Allowance {
  float frequency;  // At least this.
  uint32_t callee_size;
  uint32_t graph_size;
};
constexpr Allowance kAllowances[] = {{2, 180, 900}, {0.4, 90, 550}, {0.05, 50, 300}};
// Beyond this, most of a callee is code that has never run, which still costs to look at.
constexpr uint32_t kMaxCalleeSize = 600;
constexpr uint32_t kTinyInliningBudget = 1500;
// The last levels are left to tiny functions, or those inlined just above would call all their accessors.
constexpr int kMaxInlineDepth = 7;
constexpr int kMaxTinyInlineDepth = 10;
// A callee that runs more instructions than this in each call gains little. On its own it is compiled once,
// and its loops reach LLVM sooner.
constexpr uint64_t kMaxCalleeRun = 500;
constexpr int kMaxRecursion = 2;
// Calls within calls, by inlining or by seeing through `call`, `apply` and `bind`. A list of arguments that
// contains itself would go on for ever.
constexpr int kMaxCallDepth = 24;

struct Extent {
  uint32_t size;     // The instructions that will be compiled. Those that have never run become exits.
  uint64_t run = 0;  // How many an average call has run, if that is known.
};

Extent extent_of(const BuildRequest& request, FunctionCode& code) {
  const BlockCounts* counts = request.counts_of(code);
  const uint32_t whole = code.shared().instruction_count;
  if (!counts || counts->calls == 0 || !request.prunes_unreached || whole > kMaxCalleeSize) return {whole};
  uint32_t size = 0;
  uint64_t run = 0;
  for (size_t i = 0; i < counts->blocks.size(); ++i) {
    const Liveness::Block& block = code.liveness().blocks()[i];
    if (counts->blocks[i] == 0) continue;
    for (const Instruction* each = code.bytecode->at(block.begin); each != code.bytecode->at(block.end);
         each = each->next()) {
      ++size;
      run += counts->blocks[i];
    }
  }
  return {size, run / counts->calls};
}

// Inlining saves more than the call if it shows the callee a function to inline, or spares an allocation.
bool passes_more_than_values(Builder& b, const CallInfo& info) {
  const auto is_unmade = [&](Node* value) { return b.virtuals.contents_of(value) != nullptr; };
  return is_unmade(info.callee) || is_unmade(info.receiver) ||
         std::ranges::any_of(info.arguments, [&](Node* argument) {
           return is_unmade(argument) || (argument->is_constant() && is_callable(value_of(argument)));
         });
}

// Whether one of the callee's loops multiplies or divides by an argument that is a constant here, which makes
// that cheaper in each iteration.
bool passes_constant_factor(const FunctionCode& code, const CallInfo& info) {
  const auto is_number = [](const Node* node) { return node->is_constant() && (node->type & kNumberType); };
  if (code.shared().instruction_count > kMaxCalleeSize || std::ranges::none_of(info.arguments, is_number))
    return false;
  const Instruction* last_use = nullptr;
  for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end(); each = each->next()) {
    if (each->opcode == Opcode::kLoop && last_use && each->jump_target() <= last_use) return true;
    const bool divides = each->opcode == Opcode::kDivide || each->opcode == Opcode::kRemainder;
    if (!divides && each->opcode != Opcode::kMultiply) continue;
    for (int side = divides; side < 2; ++side) {
      const auto index = static_cast<size_t>(each->input(side) - kFirstArgumentRegister);
      if (index < info.arguments.size() && is_number(info.arguments[index]) &&
          (divides || value_of(info.arguments[index]) == Value::int32(1)))
        last_use = each;
    }
  }
  return false;
}

// An inlined function has no frame, but its arguments are at hand.
bool reads_only_arguments(Opcode opcode) {
  return opcode == Opcode::kNewArguments || opcode == Opcode::kNewRest || opcode == Opcode::kArgumentCount ||
         opcode == Opcode::kLoadArgument || opcode == Opcode::kForwardArguments;
}

}  // namespace

float Inlining::call_frequency() const {
  return b_.cursor.frequency().value_or(b_.loops.is_inside() ? kLoopFrequency : b_.cursor.body().frequency);
}

Explanation Inlining::judge(FunctionCode& code, const CallInfo& info) {
  if (!code.bytecode || (code.is_class_constructor() && !info.new_target)) return Reason::kSeldomCalled;
  if (code.is_generator || code.is_async || info.arguments.size() > kMaxInlinedArguments)
    return Reason::kNeedsFrame;
  return judge_body(code, 1,
                    code.script->is_builtin || passes_constant_factor(code, info) ? Gain::kInLoop
                    : passes_more_than_values(b_, info)                           ? Gain::kMoreThanCall
                                                                                  : Gain::kCall);
}

Explanation Inlining::judge_body(FunctionCode& code, uint32_t copies, Gain gain) {
  const Extent extent = extent_of(b_.request, code);
  const uint32_t size = extent.size * copies;
  Allowance allowed = {.callee_size = size, .graph_size = kTinyInliningBudget};
  if (!is_tiny(code)) {
    const auto* fitting = std::ranges::find_if(
        kAllowances,
        [frequency = call_frequency()](const Allowance& each) { return frequency >= each.frequency; });
    if (fitting == std::end(kAllowances)) return Reason::kSeldomCalled;
    allowed = *fitting;
  }
  const uint32_t limit = gain == Gain::kInLoop ? kAllowances[0].callee_size : allowed.callee_size;
  if (size > limit) return {Reason::kLargeCallee, {std::to_string(size), std::to_string(limit)}};
  if (extent.run > kMaxCalleeRun && gain == Gain::kCall)
    return {Reason::kLongCallee, {std::to_string(extent.run)}};
  if (b_.graph.bytecode_ops + size > allowed.graph_size) return Reason::kInliningBudget;
  int depth = 0;
  int recursion = 0;
  for (const Body* body = &b_.cursor.body(); body; body = body->outer) {
    ++depth;
    recursion += body->code == &code;
  }
  if (depth > (is_tiny(code) ? kMaxTinyInlineDepth : kMaxInlineDepth) || recursion > kMaxRecursion)
    return Reason::kDeepInlining;
  if (code.shared().reads_frame && !code.is_generator) {
    for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end();
         each = each->next()) {
      if ((each->info().effects & kReadsFrame) && !reads_only_arguments(each->opcode))
        return Reason::kNeedsFrame;
    }
  }
  const std::optional<Reason> refusal = b_.request.refuses_inlining(code);
  if (refusal && !(refusal == Reason::kSeldomCalled && is_tiny(code))) return *refusal;
  return {Reason::kSmallCallee, {std::to_string(size)}};
}

bool Inlining::should_inline(FunctionCode& code, const CallInfo& info) {
  return decide(code, judge(code, info));
}

bool Inlining::should_resume(FunctionCode& code, uint32_t place_count) {
  return decide(code, judge_body(code, place_count, Gain::kMoreThanCall));
}

bool Inlining::decide(FunctionCode& code, Explanation why) {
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
