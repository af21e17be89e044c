// Removes phis that choose nothing, and nodes that nothing needs.

#include "ir/passes/passes.h"

namespace tercel::ir {

void remove_trivial_phis(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Node& phi : graph.nodes) {
      if (!phi.is(Op::kPhi) || phi.replacement) continue;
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
        changed = true;
      }
    }
  }
  graph.apply_replacements();
}

void remove_dead_nodes(Graph& graph) {
  std::vector<bool> is_live(graph.nodes.size());
  std::vector<const Node*> pending;
  const auto keep = [&](const Node* node) {
    if (!node || is_live[node->id]) return;
    is_live[node->id] = true;
    pending.push_back(node);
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
