// Checks that a graph is well formed.

#include <absl/strings/str_cat.h>

#include "ir/passes/passes.h"

namespace tercel::ir {

namespace {

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : is_defined_(graph.nodes.size()) {}

  const char* check(const Node& node, const Block& block) {
    if (node.block != &block || node.replacement || node.has(kFloats)) return "does not belong in its block";
    if (node.has(kEnds) != (&node == block.nodes.back())) return "ends a block too early, or fails to";
    if (node.has(kExits) != (node.checkpoint != nullptr))
      return "has a checkpoint if and only if it needs none";
    if (node.is(Op::kPhi) && node.inputs.size() != block.predecessors.size())
      return "does not match its predecessors";
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Node* input = node.inputs[i];
      if (input->is(Op::kVirtual)) return "uses an object that was not allocated";
      if (node.has(kUniform) && input->rep != node.rep) return "has an input of another representation";
      const bool is_reached = node.is(Op::kPhi)
                                  ? !input->block || input->block->dominates(block.predecessors[i])
                                  : reaches(input, block);
      if (!is_reached) return "uses a value that does not reach it";
    }
    if (node.is(Op::kCompare) && node.inputs[0]->rep != node.inputs[1]->rep)
      return "compares two representations";
    if (node.token && !reaches(node.token, block)) return "comes before its token";
    for (const Node* value : node.checkpoint ? node.checkpoint->inputs : Inputs()) {
      if (!reaches(value, block)) return "has a checkpoint with a value that does not reach it";
    }
    is_defined_[node.id] = true;
    return nullptr;
  }

 private:
  bool reaches(const Node* value, const Block& block) const {
    return value->has(kFloats) || (is_defined_[value->id] && value->block->dominates(&block));
  }

  std::vector<bool> is_defined_;
};

}  // namespace

std::string verify(const Graph& graph) {
  Verifier verifier(graph);
  for (const Block& block : graph.blocks) {
    if (block.nodes.empty()) return absl::StrCat("b", block.id, " is empty");
    for (const Node* node : block.nodes) {
      if (const char* fault = verifier.check(*node, block))
        return absl::StrCat("v", node->id, " in b", block.id, " ", fault);
    }
  }
  return "";
}

}  // namespace tercel::ir
