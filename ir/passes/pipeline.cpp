// The order of the passes, and the planning of exits that follows them.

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
        checkpoint->state->sources.push_back({.kind = kind,
                                              .rep = value->rep,
                                              .type = value->type,
                                              .location = static_cast<uint32_t>(held.size()),
                                              .constant = value->is_constant() ? value->constant_bits() : 0});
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

// Where the checkpoint holds the value, or one that it was only unboxed from; or else its end.
size_t find_held(const Node& checkpoint, const Node* value) {
  const Inputs& held = checkpoint.inputs;
  while (std::ranges::find(held, value) == held.end() && (value->is(Op::kUnbox) || value->is(Op::kRefine)))
    value = value->inputs[0];
  return std::ranges::find(held, value) - held.begin();
}

// Has each guard's exit hold the value that it tests. Most do already, and any other gets an exit of its own.
void explain_exits(Graph& graph) {
  for (const Block& block : graph.blocks) {
    for (Node* node : block.nodes) {
      if (!node->is(Op::kGuard) && !node->is(Op::kCheckedToInt32)) continue;
      const Node* test = node->inputs[0];
      while (test->rep == Rep::kBool && (test->is(Op::kOr) || test->is(Op::kXor))) test = test->inputs[0];
      const bool is_comparison = test->is(Op::kCompare) && test->condition() == Condition::kEqual;
      const bool is_on_bits = test->is(Op::kCompare) && !is_comparison &&
                              test->inputs[0]->rep == Rep::kValue && test->inputs[0]->is_constant();
      if (!is_comparison && !is_on_bits && !test->is(Op::kHasType) && node->is(Op::kGuard)) continue;
      Node* tested = (node->is(Op::kGuard) ? test : node)->inputs[is_on_bits];
      if (tested->is_constant() || tested->rep == Rep::kWord || !needs_details(node->guard->reason)) continue;
      GuardSite guard = *node->guard;
      if (tested->is(Op::kLoad)) guard.tested = tested->access.place;
      // The object says more than its shape or its mode does.
      if ((guard.tested == Place::kShape || guard.tested == Place::kMode) &&
          tested->inputs[0]->rep == Rep::kRef && tested->inputs[0]->type == kObjectType)
        tested = tested->inputs[0];
      guard.tested_location = find_held(*node->checkpoint, tested);
      if (guard.tested_location == node->checkpoint->inputs.size()) {
        node->checkpoint = graph.add(*node->checkpoint);
        node->checkpoint->inputs.push_back(tested);
      }
      guard.tested_rep = node->checkpoint->inputs[guard.tested_location]->rep;
      guard.tested_type = node->checkpoint->inputs[guard.tested_location]->type;
      if (is_comparison && test->inputs[1]->is_constant()) guard.wanted = value_of(test->inputs[1]);
      node->guard = graph.data->add_guard(guard);
    }
  }
}

// An exit can do its own boxing.
void unbox_checkpoints(Graph& graph) {
  for (Node& node : graph.nodes) {
    if (!node.is(Op::kCheckpoint)) continue;
    for (Node*& value : node.inputs) {
      if (value->is(Op::kBox) || value->is(Op::kBoxBigInt)) value = value->inputs[0];
    }
  }
}

}  // namespace

void run_pass(const Pass& pass, Graph& graph) {
  pass.run(graph);
  if constexpr (TERCEL_ASSERTIONS) {
    const std::string fault = verify(graph);
    if (!fault.empty())
      std::fprintf(stderr, "%safter %s, %s\n", print_graph(graph).c_str(), pass.name, fault.c_str());
    TERCEL_CHECK(fault.empty());
  }
}

void optimize(Graph& graph) {
  for (const Pass& pass : optimizing_passes()) {
    if (!pass.is_for_loops || !graph.loops.empty()) run_pass(pass, graph);
  }
  plan_exits(graph);
  if (graph.explains_exits) explain_exits(graph);
}

std::span<const Pass> optimizing_passes() {
#define PASS(function) {#function, function}
#define LOOP_PASS(function) {#function, function, true}
  static constexpr Pass kPasses[] = {
      PASS(analyze_flow),          LOOP_PASS(remove_trivial_phis), PASS(number_values),
      PASS(unbox_checkpoints),     LOOP_PASS(remove_dead_nodes),   LOOP_PASS(hoist_invariants),
      LOOP_PASS(predicate_loops),  LOOP_PASS(number_values),       LOOP_PASS(carry_stored_doubles),
      PASS(combine_bounds_checks), PASS(remove_dead_stores),       PASS(remove_implied_guards),
      PASS(remove_dead_nodes)};
#undef LOOP_PASS
#undef PASS
  return kPasses;
}

}  // namespace tercel::ir
