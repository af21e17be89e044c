// Local simplification, for the builder and for value numbering. LLVM folds far more; this does what removes
// guards, or tells the builder something.

#include <optional>

#include "engine/value/number.h"
#include "ir/graph.h"

namespace tercel::ir {

namespace {

std::optional<uint32_t> compute_int32(Op op, uint32_t left, uint32_t right) {
  switch (op) {
    case Op::kAdd: return left + right;
    case Op::kSubtract: return left - right;
    case Op::kMultiply: return left * right;
    case Op::kAnd: return left & right;
    case Op::kOr: return left | right;
    case Op::kXor: return left ^ right;
    case Op::kShiftLeft: return left << (right & 31);
    case Op::kShiftRight: return static_cast<int32_t>(left) >> (right & 31);
    case Op::kShiftRightUnsigned: return left >> (right & 31);
    default: return std::nullopt;
  }
}

Node* fold_binary(Graph& graph, const Node& node) {
  Node* left = node.inputs[0];
  Node* right = node.inputs[1];
  if (node.rep == Rep::kBool) {
    if (left->is_constant()) std::swap(left, right);
    if (!right->is_constant()) return nullptr;
    if (node.is(Op::kXor))
      return !right->constant_bits() ? left
             : left->is_constant()   ? graph.boolean(!left->constant_bits())
                                     : nullptr;
    return (right->constant_bits() != 0) == node.is(Op::kAnd) ? left : right;
  }
  if (node.rep == Rep::kDouble && node.is(Op::kMultiply)) {
    if (left->is_constant()) std::swap(left, right);
    return right->is_constant() && right->number() == 1 ? left : nullptr;
  }
  if (node.rep != Rep::kInt32 || !right->is_constant()) return nullptr;
  if (left->is_constant()) {
    const std::optional<uint32_t> result =
        compute_int32(node.op, left->constant_bits(), right->constant_bits());
    return result ? graph.int32(*result) : nullptr;
  }
  // An unsigned shift by zero stays, since its node stands for another number.
  const bool has_identity_zero = node.is(Op::kAdd) || node.is(Op::kSubtract) || node.is(Op::kOr) ||
                                 node.is(Op::kXor) || node.is(Op::kShiftLeft) || node.is(Op::kShiftRight);
  return has_identity_zero && right->constant_bits() == 0 ? left : nullptr;
}

template <class T>
bool holds(Condition condition, T left, T right) {
  switch (condition) {
    case Condition::kEqual: return left == right;
    case Condition::kNotEqual: return left != right;
    case Condition::kLess:
    case Condition::kBelow: return left < right;
    default: return left <= right;
  }
}

Node* fold_compare(Graph& graph, const Node& node) {
  const Node* left = node.inputs[0];
  const Node* right = node.inputs[1];
  const Condition condition = node.condition();
  if (left->is_constant() && right->is_constant()) {
    if (condition != Condition::kLess && condition != Condition::kLessEqual && left->rep != Rep::kDouble) {
      return graph.boolean(holds(condition, left->constant_bits(), right->constant_bits()));
    }
    if (left->rep == Rep::kWord)
      return graph.boolean(holds<int64_t>(condition, left->constant_bits(), right->constant_bits()));
    return graph.boolean(holds(condition, left->number(), right->number()));
  }
  if (left == right && left->rep != Rep::kDouble) return graph.boolean(holds(condition, 0, 0));
  // Ranges decide only the checks of indexes, never a script's comparison: a range may rest on an overflow
  // check, which goes if nothing else uses its result.
  if (left->rep != Rep::kInt32 || (condition != Condition::kBelow && condition != Condition::kBelowEqual) ||
      left->range.min < 0 || right->range.min < 0)
    return nullptr;
  return holds(condition, left->range.max, right->range.min) ? graph.boolean(true) : nullptr;
}

Node* fold_has_type(Graph& graph, Node& node) {
  Node*& value = node.inputs[0];
  if (value->is_constant() && value->rep == Rep::kRef)
    return graph.boolean(type_of_value(value_of(value)) & node.tested_type());
  if (is_within(value->type, node.tested_type())) return graph.boolean(true);
  if (!(value->type & node.tested_type())) return graph.boolean(false);
  if (value->is(Op::kBox) && value->inputs[0]->rep == Rep::kRef) value = value->inputs[0];
  return nullptr;
}

Node* fold_unbox(Graph& graph, Node& node) {
  Node* value = node.inputs[0];
  if (value->is(Op::kBox)) value = value->inputs[0];
  if (!is_within(value->type, node.type)) {
    if (value->rep == Rep::kRef && node.rep == Rep::kRef) node.inputs[0] = value;
    return nullptr;
  }
  if (value->rep == node.rep && (value->type == node.type || !(node.type & kNullType))) return value;
  if (value->is_constant()) {
    const Value constant = value_of(value);
    if (node.rep == Rep::kDouble) return graph.number(constant.as_number());
    return constant.is_null() ? graph.constant(Rep::kRef, node.type, 0) : graph.unboxed(constant);
  }
  if (value->rep == node.rep) return value;
  if (value->rep == Rep::kInt32) {
    node.op = Op::kConvert;
    node.inputs[0] = value;
    node.range = value->range;
  }
  return nullptr;
}

Node* fold_to_int32(Graph& graph, const Node& node) {
  Node* number = node.inputs[0];
  if (number->is(Op::kConvert) && number->inputs[0]->rep == Rep::kInt32) return number->inputs[0];
  if (!number->is_constant()) return nullptr;
  const bool is_exact = Value::number(number->number()).is_int32();
  return is_exact || node.is(Op::kWrapToInt32) ? graph.int32(wrap_to_int32(number->number())) : nullptr;
}

}  // namespace

Node* fold(Graph& graph, Node& node) {
  Node* first = node.inputs.empty() ? nullptr : node.inputs[0];
  switch (node.op) {
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kShiftRightUnsigned: return fold_binary(graph, node);
    case Op::kCompare: return fold_compare(graph, node);
    case Op::kSelect: return first->is_constant() ? node.inputs[first->constant_bits() ? 1 : 2] : nullptr;
    case Op::kHasType: return fold_has_type(graph, node);
    case Op::kUnbox: return fold_unbox(graph, node);
    case Op::kBox:
      if (first->is_constant()) return graph.boxed(value_of(first));
      if (first->is(Op::kConvert) && first->inputs[0]->rep == Rep::kInt32) node.inputs[0] = first->inputs[0];
      return nullptr;
    case Op::kConvert:
      if (!first->is_constant() || (first->rep != Rep::kInt32 && first->rep != Rep::kBool)) return nullptr;
      if (node.rep == Rep::kDouble) return graph.number(first->int32());
      return node.rep == Rep::kWord ? graph.word(first->int32())
                                    : graph.constant(node.rep, node.type, first->constant_bits());
    case Op::kCheckedToInt32:
    case Op::kWrapToInt32: return fold_to_int32(graph, node);
    default: return nullptr;
  }
}

}  // namespace tercel::ir
