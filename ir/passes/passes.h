#pragma once

// The passes over a graph. None touches the heap, so they run on the compiler's thread.

#include <span>

#include "ir/graph.h"

namespace tercel::ir {

struct Pass {
  const char* name;
  void (*run)(Graph& graph);
  bool is_for_loops = false;  // Without one, it would find too little to pay for itself.
};

// Runs optimizing_passes(), and plans the exits.
void optimize(Graph& graph);
std::span<const Pass> optimizing_passes();
// With assertions, it verifies the result.
void run_pass(const Pass& pass, Graph& graph);
// Comes after `optimize`, and leaves only nodes that a back end knows.
void lower(Graph& graph);

// Finds dominators, the blocks of each loop, and what each loop writes.
void analyze_flow(Graph& graph);
// Replaces each phi that has only one value.
void remove_trivial_phis(Graph& graph);
// Shares equal computations, loads and guards, and gives loads the values that were just stored.
void number_values(Graph& graph);
// Moves what does not change in a loop, guards included, to before it.
void hoist_invariants(Graph& graph);
// In counted loops, replaces the checks of each index by one check of its first and last values.
void predicate_loops(Graph& graph);
// Keeps a double that each iteration loads and then stores in a register, from one iteration to the next.
void carry_stored_doubles(Graph& graph);
// Of a block's checks of constant indexes against one length, keeps the first, for the greatest index.
void combine_bounds_checks(Graph& graph);
// Removes a store that a later one in its block overwrites, if nothing between them can see it.
void remove_dead_stores(Graph& graph);
// Removes the check that a value is not the hole or the exception sentinel, if a test of its type comes next.
void remove_implied_guards(Graph& graph);
void remove_dead_nodes(Graph& graph);
// The first step of lowering: loads the tag and the payload apart, where a value is only checked and unboxed.
// It leaves its replacements to be applied.
void split_checked_loads(Graph& graph);
// What is wrong with the graph, or nothing.
std::string verify(const Graph& graph);

// For passes: puts a node before the one that ends a block.
inline Node* append(Block* block, Node* node) {
  node->block = block;
  block->nodes.insert(block->nodes.end() - 1, node);
  return node;
}

// For a guard that is known to hold. What depends on it still may not move above this place.
inline void make_anchor(Node& guard) {
  guard.op = Op::kAnchor;
  guard.inputs.clear();
  guard.checkpoint = nullptr;
}

inline bool is_invariant(const Node* node, const Loop& loop) {
  return !node || !node->block || !node->block->is_in(loop);
}

}  // namespace tercel::ir
