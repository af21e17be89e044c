// Loop-invariant code motion, for guards too.

#include <algorithm>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

bool can_hoist(const Node& node, const Loop& loop) {
  if (!node.has(kPure) && !node.is(Op::kGuard)) return false;
  if (node.has(kExits) && !loop.entry_checkpoint) return false;
  if (node.is(Op::kLoad) && (!is_tracked(node.access.place) || (loop.writes & only(node.access.place))))
    return false;
  return is_invariant(node.token, loop) &&
         std::all_of(node.inputs.begin(), node.inputs.end(),
                     [&](const Node* input) { return is_invariant(input, loop); });
}

// It marks code that has never run, and says nothing of the loop. Nor does what follows it.
bool always_fails(const Node& node) { return node.is(Op::kGuard) && node.inputs[0]->is_constant(); }

// Only what runs in every iteration moves. A guard may then fail for a loop that would have ended before it,
// after which that loop's guards stay where they are.
void hoist(CodeData& data, Loop& loop) {
  Block* entry = loop.header->predecessors[0];
  const Block* back_edge = loop.header->predecessors[1];
  bool is_reached = true;
  for (Block* block : loop.blocks) {
    if (!block->dominates(back_edge)) continue;
    std::erase_if(block->nodes, [&](Node* node) {
      is_reached = is_reached && !always_fails(*node);
      if (!is_reached || !can_hoist(*node, loop)) return false;
      if (node->has(kExits)) {
        node->checkpoint = loop.entry_checkpoint;
        GuardSite moved = *node->guard;
        moved.moved_from = loop.hoisted_guard->site;
        node->guard = data.add_guard(moved);
      }
      append(entry, node);
      return true;
    });
  }
}

}  // namespace

void hoist_invariants(Graph& graph) {
  for (auto loop = graph.loops.rbegin(); loop != graph.loops.rend(); ++loop) {
    if (!loop->blocks.empty()) hoist(*graph.data, *loop);
  }
}

}  // namespace tercel::ir
