// Removes phis that choose nothing, guards that others imply, and nodes that nothing needs.

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

// The value, if this guard only shows it to be no hole, or no exception that an exit would pass on.
const Node* kept_from_sentinel(const Node& guard) {
  const Node* test = guard.inputs[0];
  if (guard.guard->reason == Reason::kHole && test->is(Op::kXor) && test->inputs[0]->is(Op::kHasType) &&
      test->inputs[0]->tested_type() == kHoleType)
    return test->inputs[0]->inputs[0];
  const bool is_after_call = guard.guard->reason == Reason::kAfterCall && test->is(Op::kCompare) &&
                             test->condition() == Condition::kNotEqual && test->inputs[1]->is_constant() &&
                             test->inputs[1]->rep == Rep::kValue && value_of(test->inputs[1]).is_exception();
  return is_after_call ? test->inputs[0] : nullptr;
}

bool tests_for_script_type(const Node& guard, const Node* value) {
  const Node* test = guard.inputs[0];
  return test->is(Op::kHasType) && test->inputs[0] == value && is_within(test->tested_type(), kScriptType) &&
         guard.guard->reason == Reason::kType;
}

bool checks_constant_index(const Node& node) {
  if (!node.is(Op::kGuard) || node.guard->reason != Reason::kOutOfBounds) return false;
  const Node* test = node.inputs[0];
  return test->is(Op::kCompare) && test->condition() == Condition::kBelow && test->inputs[0]->is_constant();
}

}  // namespace

void remove_implied_guards(Graph& graph) {
  // A trace should name the check that failed.
  if (graph.explains_exits) return;
  for (Block& block : graph.blocks) {
    Node* last_guard = nullptr;
    for (Node* node : block.nodes) {
      if (node->is(Op::kGuard)) {
        if (last_guard && last_guard->checkpoint == node->checkpoint &&
            tests_for_script_type(*node, kept_from_sentinel(*last_guard)))
          make_anchor(*last_guard);
        last_guard = node;
      } else if (!node->is(Op::kHasType)) {
        last_guard = nullptr;
      }
    }
  }
}

void combine_bounds_checks(Graph& graph) {
  if (graph.explains_exits) return;
  for (Block& block : graph.blocks) {
    absl::InlinedVector<Node*, 4> firsts;
    for (size_t i = 0; i < block.nodes.size(); ++i) {
      Node& node = *block.nodes[i];
      // A call may throw, and then the later indexes are never used.
      if (node.writes == kEverywhere) firsts.clear();
      if (!checks_constant_index(node)) continue;
      const Node& test = *node.inputs[0];
      const auto first = std::ranges::find_if(firsts, [&](const Node* each) {
        return each->inputs[0]->inputs[1] == test.inputs[1] &&
               each->guard->moved_from == node.guard->moved_from;
      });
      if (first == firsts.end()) {
        firsts.push_back(&node);
        continue;
      }
      if (Node*& kept = (*first)->inputs[0];
          test.inputs[0]->constant_bits() > kept->inputs[0]->constant_bits()) {
        kept = graph.add(test);
        kept->block = &block;
        block.nodes.insert(std::ranges::find(block.nodes, *first), kept);
        ++i;
      }
      make_anchor(node);
    }
  }
}

void remove_trivial_phis(Graph& graph) {
  std::vector<Node*> phis;
  for (const Block& block : graph.blocks) {
    for (auto each = block.nodes.begin(); (*each)->is(Op::kPhi); ++each) phis.push_back(*each);
  }
  bool has_replaced = false;
  for (bool changed = true; changed;) {
    changed = false;
    for (Node* each : phis) {
      Node& phi = *each;
      if (phi.replacement) continue;
      Node* only_value = nullptr;
      bool is_trivial = true;
      for (Node* input : phi.inputs) {
        input = resolved(input);
        if (input == &phi || input == only_value) continue;
        is_trivial = is_trivial && !only_value;
        only_value = input;
      }
      if (is_trivial && only_value) {
        phi.replacement = only_value;
        has_replaced = changed = true;
      }
    }
  }
  if (has_replaced) graph.apply_replacements();
}

void remove_dead_nodes(Graph& graph) {
  std::vector<uint8_t> is_live(graph.nodes.size());
  std::vector<const Node*> pending;
  const auto keep = [&](const Node* node) {
    if (!node || is_live[node->id]) return;
    is_live[node->id] = true;
    if (!node->is_constant()) pending.push_back(node);
  };
  for (const Block& block : graph.blocks) {
    for (const Node* node : block.nodes) {
      if (node->has(kStays)) keep(node);
    }
  }
  // No guard may use these yet, but one that is hoisted will.
  for (const Loop& loop : graph.loops) {
    if (!loop.blocks.empty()) keep(loop.entry_checkpoint);
  }
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Node* input : node->inputs) keep(input);
    keep(node->token);
    keep(node->checkpoint);
  }
  for (Block& block : graph.blocks)
    std::erase_if(block.nodes, [&](const Node* node) { return !is_live[node->id]; });
}

}  // namespace tercel::ir
