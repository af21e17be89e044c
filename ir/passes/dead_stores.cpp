// Removes stores that are overwritten before anything can read them.

#include <algorithm>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

bool has_same_address(const Node* first, const Node* second) {
  return first->access == second->access && std::equal(first->inputs.begin() + 1, first->inputs.end(),
                                                       second->inputs.begin() + 1, second->inputs.end());
}

// An exit, a call and the collector may each read anything.
bool may_read_all(const Node* node) {
  return node->has(kExits | kCollects) || node->is(Op::kCallPure) || node->is(Op::kCallHelper) ||
         node->is(Op::kCallEntry) || (node->is(Op::kLoad) && node->access.place == Place::kRaw);
}

}  // namespace

void remove_dead_stores(Graph& graph) {
  // More would make a long run of stores quadratic.
  constexpr size_t kMaxRemembered = 32;
  for (Block& block : graph.blocks) {
    std::vector<const Node*> later;
    for (auto each = block.nodes.rbegin(); each != block.nodes.rend(); ++each) {
      Node* node = *each;
      if (may_read_all(node)) later.clear();
      if (node->is(Op::kLoad))
        std::erase_if(later, [&](const Node* store) { return store->access.place == node->access.place; });
      if (!node->is(Op::kStore) || !is_tracked(node->access.place)) continue;
      if (std::ranges::any_of(later, [&](const Node* store) { return has_same_address(store, node); })) {
        node->block = nullptr;
      } else if (later.size() < kMaxRemembered) {
        later.push_back(node);
      }
    }
    std::erase_if(block.nodes, [](const Node* node) { return !node->block; });
  }
}

}  // namespace tercel::ir
