// Constants, and replacing nodes.

#include "ir/graph.h"

#include <cmath>

namespace tercel::ir {

Node* Graph::constant(Rep rep, Type type, uint64_t bits) {
  Node*& node = constants[{rep, type, bits}];
  if (node) return node;
  node = add({.op = Op::kConstant, .rep = rep, .type = type, .detail = ConstantBits{bits}});
  if ((rep == Rep::kInt32 || rep == Rep::kDouble) && std::trunc(node->number()) == node->number()) {
    node->range = {node->number(), node->number()};
  }
  return node;
}

Node* Graph::unboxed(Value value) {
  if (value.is_double()) value = Value::number(value.as_double());
  const Type type = type_of_value(value);
  switch (rep_for(type)) {
    case Rep::kInt32: return int32(value.as_int32());
    case Rep::kDouble: return number(value.as_double());
    case Rep::kBool: return boolean(value.is_true());
    case Rep::kRef: return constant(Rep::kRef, type, value.payload());
    default: return boxed(value);
  }
}

void Graph::apply_replacements() {
  for (Node& node : nodes) {
    for (Node*& input : node.inputs) input = resolved(input);
    node.token = resolved(node.token);
  }
  for (Block& block : blocks)
    std::erase_if(block.nodes, [&](const Node* node) { return node->replacement || node->block != &block; });
}

Value value_of(Rep rep, Type type, uint64_t bits) {
  const auto low = static_cast<uint32_t>(bits);
  switch (rep) {
    case Rep::kInt32: return Value::int32(low);
    case Rep::kDouble: return Value::number(std::bit_cast<double>(bits));
    case Rep::kBool: return Value::boolean(low & 1);
    case Rep::kRef: return low == 0 && type != kCellType ? Value::null() : Value::tagged(tag_for(type), low);
    default: return Value::from_bits(bits);
  }
}

}  // namespace tercel::ir
