#include <cstdio>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

// Says where each exit finds its values, and leaves in each checkpoint only those that the machine must hold.
void plan_exits(Graph& graph) {
  using Kind = FrameState::Source::Kind;
  for (const Block& block : graph.blocks) {
    for (const Node* node : block.nodes) {
      Node* checkpoint = node->checkpoint;
      if (!checkpoint || !checkpoint->state->sources.empty()) continue;
      Inputs held;
      for (Node* value : checkpoint->inputs) {
        const Kind kind = value->is_constant()      ? Kind::kConstant
                          : value->is(Op::kVirtual) ? Kind::kObject
                                                    : Kind::kMachine;
        checkpoint->state->sources.push_back(
            {kind, value->rep, value->type, kind == Kind::kMachine ? held.size() : value->bits});
        if (kind == Kind::kMachine) held.push_back(value);
      }
      checkpoint->inputs = std::move(held);
    }
  }
}

// An exit can do its own boxing.
void unbox_checkpoints(Graph& graph) {
  for (Node& node : graph.nodes) {
    if (!node.is(Op::kCheckpoint)) continue;
    for (Node*& value : node.inputs) {
      if (value->is(Op::kBox)) value = value->inputs[0];
    }
  }
}

}  // namespace

void optimize(Graph& graph) {
  for (const auto pass :
       {analyze_flow, remove_trivial_phis, number_values, unbox_checkpoints, remove_dead_nodes,
        hoist_invariants, predicate_loops, number_values, remove_dead_nodes}) {
    pass(graph);
    if constexpr (TERCEL_ASSERTIONS) {
      const std::string fault = verify(graph);
      if (!fault.empty()) std::fprintf(stderr, "%s%s\n", print_graph(graph).c_str(), fault.c_str());
      TERCEL_CHECK(fault.empty());
    }
  }
  plan_exits(graph);
}

}  // namespace tercel::ir
