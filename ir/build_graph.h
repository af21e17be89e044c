#pragma once

// The way into the graph builder.

#include <functional>
#include <memory>

#include "engine/bytecode/block_counts.h"
#include "engine/object/watches.h"
#include "ir/graph.h"

namespace tercel::ir {

// With Counting::kEvents an iteration counts one, and a call this much.
constexpr int32_t kCallEventHeat = 10;

// After this many failures at an instruction it is compiled with no guard at all, so it cannot fail again.
constexpr int kFailuresToGiveUp = 3;

struct BuildRequest {
  // Such code covers that loop alone. Any other goes on until the function returns.
  bool is_for_loop() const;

  Function* function = nullptr;
  // For code that is entered midway: the Loop or SaveFrame instruction whose target it starts at, and a frame
  // that stands there.
  const Instruction* entrance = nullptr;
  Frame* frame = nullptr;
  // How often code has been thrown away because of a guard at this instruction.
  std::function<int(const FunctionCode&, const Instruction*)> failures;
  // Why a call of this function may not be inlined even if it is small enough, if there is a reason.
  std::function<std::optional<Reason>(FunctionCode&)> refuses_inlining;
  // Null for a function that has not been counted.
  const BlockCounts* (*counts_of)(const FunctionCode&) = nullptr;
  // Whether instructions that have never run become exits.
  bool prunes_unreached = true;
  // Whether an exception that it does not catch is returned to its caller, rather than left to an exit.
  bool passes_exceptions = false;
  // What the code takes from CodeData::heat_budget: nothing, about the number of instructions that it runs,
  // or a fixed amount for each call and iteration.
  enum class Counting : uint8_t { kNone, kInstructions, kEvents } counting = Counting::kNone;
  // Only a run that calls something is counted, which is enough to notice a long recursion.
  bool counts_only_callers = false;
  // What LLVM would speed up is counted: a recursion, and innermost loops that seldom call a function.
  bool counts_kernels = false;
  // Everything is counted, for the memoizer, unless the code proves to call nothing and so cannot recurse.
  bool counts_possible_recursion = false;
  bool records_lines = false;
  bool records_sites = false;  // In CodeData::line_sites.
  // With --stress=effects, each load is compared with what memory then holds.
  bool checks_loads = false;
  // With --stress=exits, a counter that makes an exit when it reaches zero.
  int32_t* stress_countdown = nullptr;
};

struct InliningDecision {
  const InlineSite* site;
  FunctionCode* callee;
  bool is_inlined;
  Explanation why;
};

struct BuiltGraph {
  Graph graph;
  // The code is right only while none of these changes.
  std::vector<Fact> assumptions;
  // Only while tiers are traced.
  std::vector<InliningDecision> decisions;
};

// Builds the graph of a function from its bytecode and feedback. It runs no script, and nothing is collected
// meanwhile. The code will refer to `data`, which must be empty.
std::unique_ptr<BuiltGraph> build_graph(const BuildRequest& request, CodeData& data);

}  // namespace tercel::ir
