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

bool needs_details(Reason reason) {
  return reason == Reason::kType || reason == Reason::kNotInteger || reason == Reason::kShape ||
         reason == Reason::kElementKind || reason == Reason::kCallee || reason == Reason::kKey;
}

// Gives each guard an exit of its own, which also holds the value that it tests.
void explain_exits(Graph& graph) {
  for (const Block& block : graph.blocks) {
    for (Node* node : block.nodes) {
      if (!node->is(Op::kGuard) && !node->is(Op::kCheckedToInt32)) continue;
      const Node* test = node->inputs[0];
      while (test->rep == Rep::kBool && (test->is(Op::kOr) || test->is(Op::kXor))) test = test->inputs[0];
      const bool is_comparison =
          test->is(Op::kCompare) && static_cast<Condition>(test->bits) == Condition::kEqual;
      if (!is_comparison && !test->is(Op::kHasType) && node->is(Op::kGuard)) continue;
      Node* tested = (node->is(Op::kGuard) ? test : node)->inputs[0];
      if (tested->is_constant() || tested->rep == Rep::kWord || !needs_details(node->guard->reason)) continue;
      GuardSite guard = *node->guard;
      guard.tested_rep = tested->rep;
      guard.tested_type = tested->type;
      guard.tested_location = node->checkpoint->inputs.size();
      if (tested->is(Op::kLoad)) guard.tested = tested->access.place;
      if (is_comparison && test->inputs[1]->is_constant()) guard.wanted = value_of(test->inputs[1]);
      node->guard = graph.data->add_guard(guard);
      node->checkpoint = graph.add(*node->checkpoint);
      node->checkpoint->inputs.push_back(tested);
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
        hoist_invariants, predicate_loops, number_values, remove_dead_stores, remove_dead_nodes}) {
    pass(graph);
    if constexpr (TERCEL_ASSERTIONS) {
      const std::string fault = verify(graph);
      if (!fault.empty()) std::fprintf(stderr, "%s%s\n", print_graph(graph).c_str(), fault.c_str());
      TERCEL_CHECK(fault.empty());
    }
  }
  plan_exits(graph);
  if (graph.explains_exits) explain_exits(graph);
}

}  // namespace tercel::ir
