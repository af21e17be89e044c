#include <cmath>

#include "engine/vm/operations.h"
#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

// How far truncation looks into an expression.
constexpr int kMaxTruncationDepth = 5;

Op unchecked(Op op) {
  switch (op) {
    case Op::kCheckedAdd: return Op::kAdd;
    case Op::kCheckedSubtract: return Op::kSubtract;
    case Op::kCheckedMultiply: return Op::kMultiply;
    default: return op;
  }
}

// Whether a node computes a script's sum, difference or product, rather than one that wraps.
bool is_exact_arithmetic(const Node* node) {
  const Op op = unchecked(node->op);
  return (op == Op::kAdd || op == Op::kSubtract || op == Op::kMultiply) &&
         (node->rep == Rep::kDouble || node->has(kExits));
}

// The greatest size that an expression on integers can have, were its overflow checks not there.
double magnitude(const Node* node, int depth) {
  if (depth == 0 || !is_exact_arithmetic(node)) return std::max(-node->range.min, node->range.max);
  const double left = magnitude(node->inputs[0], depth - 1);
  const double right = magnitude(node->inputs[1], depth - 1);
  if (!(left < 0x1p53 && right < 0x1p53)) return INFINITY;
  return unchecked(node->op) == Op::kMultiply ? left * right : left + right;
}

}  // namespace

Node* Builder::emit(Node node) {
  for (Node*& input : node.inputs) input = allocate(input);
  if (Node* folded = fold(graph_, node)) return folded;
  node.block = path_.block;
  if (request_.records_lines) node.line = source_line();
  if (node.has(kCollects)) node.site = site();
  return path_.block->nodes.emplace_back(graph_.add(std::move(node)));
}

Node* Builder::constant(Value value) {
  if (value.cell_index_or_zero() != 0) data_.cells.push_back(value.payload());
  return graph_.unboxed(value);
}

Node* Builder::cell(const Cell* cell) { return constant(Value::tagged(kCellTag, Ref(cell).index())); }

Node* Builder::compute(Op op, Node* left, Node* right, Range range) {
  Node node{.op = op,
            .rep = left->rep,
            .type = left->rep == Rep::kDouble ? kNumberType : left->type,
            .inputs = {left},
            .range = range};
  if (right) node.inputs.push_back(right);
  return emit(std::move(node));
}

Node* Builder::compare(Condition condition, Node* left, Node* right) {
  left = path_.current(left);
  right = path_.current(right);
  // An object that has not been made equals only itself.
  if (left->is(Op::kVirtual) || right->is(Op::kVirtual))
    return graph_.boolean((left == right) == (condition == Condition::kEqual));
  return emit({.op = Op::kCompare,
               .rep = Rep::kBool,
               .type = kBooleanType,
               .inputs = {left, right},
               .bits = static_cast<uint64_t>(condition)});
}

Node* Builder::select(Node* condition, Node* if_true, Node* if_false) {
  const Range range = {std::min(if_true->range.min, if_false->range.min),
                       std::max(if_true->range.max, if_false->range.max)};
  return emit({.op = Op::kSelect,
               .rep = if_true->rep,
               .type = static_cast<Type>(if_true->type | if_false->type),
               .inputs = {condition, if_true, if_false},
               .range = range});
}

Node* Builder::convert(Node* value, Rep rep) {
  if (value->rep == rep) return value;
  if (value->rep == Rep::kWord && value->is_constant() && rep == Rep::kInt32)
    return graph_.int32(value->int32());
  const Type type = rep == Rep::kInt32 ? kInt32Type : rep == Rep::kDouble ? kNumberType : 0;
  return emit({.op = Op::kConvert,
               .rep = rep,
               .type = type,
               .inputs = {value},
               .range = value->rep == Rep::kBool ? Range{0, 1} : value->range});
}

Node* Builder::as_unsigned(Node* int32) {
  if (int32->range.min >= 0) return int32;
  if (int32->is_constant()) return graph_.number(static_cast<uint32_t>(int32->bits));
  return emit({.op = Op::kConvertUnsigned,
               .rep = Rep::kDouble,
               .type = kNumberType,
               .inputs = {int32},
               .range = {0, UINT32_MAX}});
}

Node* Builder::box(Node* value) {
  if (value->rep == Rep::kValue) return value;
  if (value->is(Op::kUnbox) && value->rep == Rep::kDouble && value->inputs[0]->rep == Rep::kValue)
    return value->inputs[0];
  return emit({.op = Op::kBox, .rep = Rep::kValue, .type = value->type, .inputs = {value}});
}

Node* Builder::has_type(Node* value, Type type) {
  if (is_within(value->type, type) || !(value->type & type)) return graph_.boolean(value->type & type);
  if (value->rep == Rep::kDouble) value = box(value);
  return emit({.op = Op::kHasType, .rep = Rep::kBool, .type = kBooleanType, .inputs = {value}, .bits = type});
}

Node* Builder::unbox(Node* value, Type type, Node* token) {
  const Rep rep = rep_for(type);
  if (rep == Rep::kValue) return box(value);
  if (rep == value->rep && is_within(value->type, type)) return value;
  if (rep == Rep::kDouble && value->rep == Rep::kInt32) return convert(value, rep);
  if (rep == Rep::kRef && value->type == kNullType) return graph_.constant(rep, type, 0);
  if (rep != Rep::kRef || value->rep != Rep::kRef) value = box(value);
  // What the token rules out is needed only for the doubt that the types leave.
  if (is_within(value->type, type)) token = nullptr;
  return emit({.op = Op::kUnbox,
               .rep = rep,
               .type = rep == Rep::kDouble ? kNumberType : type,
               .inputs = {value},
               .token = token});
}

Node* Builder::check(Node* value, Type type, Reason reason) {
  if (is_within(value->type, type)) return rep_for(type) == Rep::kValue ? value : unbox(value, type);
  Node* token = guard(has_type(value, type), reason, type);
  if (rep_for(type) == Rep::kValue) return value;
  Node* narrowed = unbox(value, type, token);
  // A register keeps its integers, rather than get them back as doubles.
  return narrowed->rep == Rep::kDouble || !(value->type & type) ? narrowed : refine(value, narrowed);
}

Node* Builder::check_constant(Node* value, Value expected, Reason reason) {
  Node* wanted = constant(expected);
  if (value == wanted) return wanted;
  const bool is_unboxed = value->rep == Rep::kRef && wanted->rep == Rep::kRef && (value->type & wanted->type);
  guard(is_unboxed ? compare(Condition::kEqual, value, wanted)
                   : compare(Condition::kEqual, box(value), box(wanted)),
        reason);
  return refine(value, wanted);
}

Node* Builder::to_int32(Node* value, bool minus_zero_matters) {
  if (value->rep == Rep::kBool) return convert(value, Rep::kInt32);
  if (value->rep != Rep::kDouble) return check(value, kInt32Type);
  if (value->is(Op::kConvertUnsigned)) {
    guard(compare(Condition::kLessEqual, graph_.int32(0), value->inputs[0]), Reason::kNotInteger);
    return value->inputs[0];
  }
  return emit_checked({.op = Op::kCheckedToInt32, .inputs = {value}, .bits = minus_zero_matters},
                      Reason::kNotInteger);
}

Node* Builder::to_double(Node* value, uint8_t seen) {
  if (value->rep == Rep::kBool) return convert(convert(value, Rep::kInt32), Rep::kDouble);
  if (!(seen & (kSawBoolean | kSawNullish)) || is_within(value->type, kNumberType))
    return check(value, kNumberType);
  return choose(
      has_type(value, kNumberType), [&] { return unbox(value, kNumberType, anchor()); },
      [&] {
        return call_pure(special_to_number, Rep::kDouble, kNumberType,
                         {box(check(value, kBooleanType | kNullishType))});
      });
}

// ToInt32. Where doubles would hold every step of an expression exactly, integers that wrap give the same
// bits, and the first computation then usually goes unused.
Node* Builder::truncate(Node* value, uint8_t seen) {
  if (value->rep == Rep::kBool ||
      (value->rep == Rep::kValue && !(seen & (kSawDouble | kSawBoolean | kSawNullish))))
    return to_int32(value);
  if (value->rep != Rep::kInt32) value = to_double(value, seen);
  const auto wrap = [&](const auto& self, Node* node, int depth) -> Node* {
    if (depth > 0 && is_exact_arithmetic(node)) {
      Node* left = self(self, node->inputs[0], depth - 1);
      return compute(unchecked(node->op), left, self(self, node->inputs[1], depth - 1));
    }
    if (node->rep == Rep::kInt32) return node;
    if (node->is(Op::kConvertUnsigned)) return node->inputs[0];
    if (node->is(Op::kConvert)) return convert(node->inputs[0], Rep::kInt32);
    return emit({.op = Op::kWrapToInt32, .rep = Rep::kInt32, .type = kInt32Type, .inputs = {node}});
  };
  int depth = kMaxTruncationDepth;
  while (depth > 0 && !(magnitude(value, depth) < 0x1p53)) --depth;
  return wrap(wrap, value, depth);
}

Node* Builder::truthiness(Node* value) {
  if (value->rep == Rep::kBool) return value;
  if (value->rep == Rep::kInt32) return compare(Condition::kNotEqual, value, graph_.int32(0));
  if (value->rep == Rep::kDouble)
    return compare(Condition::kLess, graph_.number(0), compute(Op::kAbs, value));
  if (value->is_constant()) return graph_.boolean(to_boolean(value_of(value)));
  const auto ask = [&] {
    return compare(Condition::kNotEqual, call_pure(is_truthy, Rep::kInt32, kInt32Type, {box(value)}),
                   graph_.int32(0));
  };
  if ((value->type & kObjectType) && !assume(Invariant::kNoUndetectableObjects)) return ask();
  if (is_within(value->type, kObjectType | kNullishType)) return has_type(value, kObjectType);
  if (value->type == kStringType)
    return compare(Condition::kNotEqual, load_int32(value, field::kSize), graph_.int32(0));
  Node* boxed = box(value);
  Node* is_true = compare(Condition::kEqual, boxed, graph_.boxed(Value::boolean(true)));
  if (is_within(value->type, kBooleanType | kNullishType)) return is_true;
  return choose(
      has_type(boxed, kDoubleType | kStringType | kBigIntType),
      [&] {
        const auto as = [&](Type type, absl::FunctionRef<Node*()> otherwise) {
          return choose(
              has_type(boxed, type), [&] { return truthiness(unbox(boxed, type, anchor())); }, otherwise);
        };
        return as(kStringType, [&] { return as(kNumberType, ask); });
      },
      [&] {
        // The low half is zero for no other value than the integer.
        Node* is_nonzero = compare(Condition::kNotEqual, convert(boxed, Rep::kInt32), graph_.int32(0));
        return select(has_type(boxed, kBooleanType | kNullishType), is_true, is_nonzero);
      },
      Likelihood::kUnlikely);
}

}  // namespace tercel::ir
