// A value is mostly loaded only to have its tag checked and its payload used. Loading the two halves apart
// lets the check read memory itself, and leaves nothing to unbox:
//
//     v1: value = Load @16 object        v4: int32 = Load @16 object
//     v2: bool = HasType int32 v1        v1: int32 = Load @20 object
//     Guard v2                           v2: bool = Compare equal v1, the tag of int32s
//     v3: int32 = Unbox v1               Guard v2

#include "ir/passes/passes.h"
#include "ir/type_tests.h"

namespace tercel::ir {

namespace {

bool is_boxed_load(const Node* node) {
  return node->is(Op::kLoad) && node->rep == Rep::kValue && is_tracked(node->access.place);
}

// For each load, the test of its tag that comes right after it. Null if anything needs the whole value.
std::vector<Node*> find_tests(const Graph& graph) {
  std::vector<Node*> tests(graph.nodes.size());
  const auto need_whole = [&](const Node* node) { tests[node->id] = nullptr; };
  for (const Block& block : graph.blocks) {
    const Node* previous = nullptr;
    const Node* last_checkpoint = nullptr;
    for (Node* node : block.nodes) {
      Node* value = node->inputs.empty() ? nullptr : node->inputs[0];
      if (node->is(Op::kHasType) && value == previous && is_boxed_load(value) &&
          compares_only_tag(node->tested_type())) {
        tests[value->id] = node;
      } else if (!node->is(Op::kUnbox) || node->rep == Rep::kDouble || !tests[value->id] ||
                 tests[value->id]->tested_type() != node->type) {
        std::ranges::for_each(node->inputs, need_whole);
      }
      if (node->checkpoint && std::exchange(last_checkpoint, node->checkpoint) != node->checkpoint)
        std::ranges::for_each(node->checkpoint->inputs, need_whole);
      if (!node->is(Op::kAnchor)) previous = node;
    }
  }
  // The phis of a loop come before some of their inputs.
  for (const Loop& loop : graph.loops) {
    for (const Node* node : loop.header->nodes) {
      if (node->is(Op::kPhi)) std::ranges::for_each(node->inputs, need_whole);
    }
  }
  return tests;
}

// Makes `load` that of the tag, and gives a new one for the payload.
Node* split(Graph& graph, Node& load, Node& test) {
  const Type type = test.tested_type();
  load.access.width = Width::kHalfWord;
  load.rep = Rep::kInt32;
  load.type = kInt32Type;
  Node* payload = graph.add(load);
  if (rep_for(type) == Rep::kRef) std::tie(payload->rep, payload->type) = std::pair(Rep::kRef, type);
  load.access.offset += sizeof(uint32_t);

  const TypeTest& on_tag = first_test_for(type);
  test.op = Op::kCompare;
  test.detail = on_tag.holds;
  test.inputs.push_back(graph.int32(static_cast<int32_t>(on_tag.operand)));
  return payload;
}

}  // namespace

void split_checked_loads(Graph& graph) {
  // A trace gives the value that failed.
  if (graph.explains_exits) return;
  const std::vector<Node*> tests = find_tests(graph);
  std::vector<Node*> payloads(tests.size());
  for (Block& block : graph.blocks) {
    for (auto each = block.nodes.begin(); each != block.nodes.end(); ++each) {
      Node& node = **each;
      if (node.is(Op::kUnbox) && payloads[node.inputs[0]->id])
        node.replacement = payloads[node.inputs[0]->id];
      if (!tests[node.id]) continue;
      payloads[node.id] = split(graph, node, *tests[node.id]);
      each = block.nodes.insert(each, payloads[node.id]) + 1;
    }
  }
}

}  // namespace tercel::ir
