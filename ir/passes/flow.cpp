// Finds dominators and loops.

#include <algorithm>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

Block* common_dominator(Block* first, Block* second) {
  while (first != second) {
    Block*& later = first->id > second->id ? first : second;
    later = later->dominator;
  }
  return first;
}

void number_dominator_tree(Graph& graph) {
  // First each position is relative to that of the dominator.
  for (auto block = graph.blocks.rbegin(); block != graph.blocks.rend(); ++block) {
    if (!block->dominator) continue;
    block->tree_position = block->dominator->tree_size;
    block->dominator->tree_size += block->tree_size;
  }
  for (Block& block : graph.blocks) {
    if (block.dominator) block.tree_position += block.dominator->tree_position;
  }
}

void find_blocks(Loop& loop) {
  loop.outer = loop.header->loop;
  if (loop.outer) loop.outer->is_innermost = false;
  loop.header->loop = &loop;
  loop.blocks = {loop.header};
  for (std::vector<Block*> pending = {loop.header->predecessors[1]}; !pending.empty();) {
    Block* block = pending.back();
    pending.pop_back();
    if (block->loop == &loop) continue;
    block->loop = &loop;
    loop.blocks.push_back(block);
    pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
  }
  std::sort(loop.blocks.begin(), loop.blocks.end(),
            [](const Block* a, const Block* b) { return a->id < b->id; });
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) loop.writes |= node->written();
  }
}

}  // namespace

void analyze_flow(Graph& graph) {
  for (Block& block : graph.blocks) {
    for (Block* predecessor : block.predecessors) {
      if (predecessor->id < block.id)
        block.dominator = block.dominator ? common_dominator(block.dominator, predecessor) : predecessor;
    }
  }
  number_dominator_tree(graph);
  // A loop whose back-edge was never reached is no loop, and gets no blocks.
  for (Loop& loop : graph.loops) {
    if (loop.header->predecessors.size() == 2) find_blocks(loop);
  }
}

}  // namespace tercel::ir
