// In `for (...) e.x += dx`, each load waits for the store of the iteration before, and a double takes several
// times as long through memory as the addition does. So the load moves before the loop, and a phi carries the
// stored value round. The store stays, and exits and calls find memory as it should be.

#include <algorithm>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

// Each takes a register for the whole loop.
constexpr int kMaxCarried = 6;

const Node* unrefined(const Node* base) {
  while (base->is(Op::kRefine)) base = base->inputs[0];
  return base;
}

bool runs_once_each_time(const Node& node, const Loop& loop) {
  return node.block->loop == &loop && node.block->dominates(loop.header->predecessors[1]);
}

bool is_candidate(const Node& load, const Loop& loop) {
  return load.is(Op::kLoad) && !load.replacement && load.access.width == Width::kFloat64 &&
         load.access.place != Place::kVolatile && load.inputs.size() == 1 &&
         is_invariant(load.inputs[0], loop) && is_invariant(load.token, loop) &&
         runs_once_each_time(load, loop);
}

// Null unless one store after the load is all that can write its bytes in the loop.
const Node* only_store_for(const Node& load, const Loop& loop) {
  const Node* found = nullptr;
  bool is_past_load = false;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      is_past_load |= node == &load;
      if (!(node->written() & only(load.access.place))) continue;
      if (!node->is(Op::kStore) || node->inputs.size() != 2 ||
          unrefined(node->inputs[1]) != unrefined(load.inputs[0]))
        return nullptr;
      const int64_t distance = int64_t{node->access.offset} - load.access.offset;
      if (distance >= size_of(load.access.width) || -distance >= size_of(node->access.width)) continue;
      if (found || !is_past_load || node->access != load.access || node->inputs[0]->rep != load.rep ||
          !runs_once_each_time(*node, loop))
        return nullptr;
      found = node;
    }
  }
  return found;
}

bool carry(Graph& graph, const Loop& loop) {
  std::vector<Node*> phis;
  int tries = 0;
  for (const Block* block : loop.blocks) {
    for (Node* load : block->nodes) {
      // Each try walks the whole loop.
      if (!is_candidate(*load, loop) || ++tries > kMaxCarried) continue;
      const Node* store = only_store_for(*load, loop);
      if (!store) continue;
      Node* first = append(loop.header->predecessors[0], graph.add(*load));
      load->replacement = phis.emplace_back(graph.add({.op = Op::kPhi,
                                                       .rep = load->rep,
                                                       .type = load->type,
                                                       .inputs = {first, store->inputs[0]},
                                                       .block = loop.header}));
    }
  }
  loop.header->nodes.insert(loop.header->nodes.begin(), phis.begin(), phis.end());
  return !phis.empty();
}

}  // namespace

void carry_stored_doubles(Graph& graph) {
  bool has_carried = false;
  for (const Loop& loop : graph.loops) has_carried |= loop.is_innermost && carry(graph, loop);
  if (has_carried) graph.apply_replacements();
}

}  // namespace tercel::ir
