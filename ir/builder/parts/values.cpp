// Boxing, unboxing, and the standard's conversions to numbers and booleans.

#include "ir/builder/parts/values.h"

#include "engine/value/number.h"
#include "engine/vm/operations/operations.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

// The cases of a polymorphic read, or of an inlined call, may give a value in different forms. Checking it
// before they meet spares those that have it unboxed both the boxing and the check.
Node* check_before_merge(Builder& b, Node* value, Type type, Reason reason) {
  const auto is_unboxed = [&](const Node* input) {
    return input->is(Op::kBox) && is_within(input->type & ~kNullType, type);
  };
  if (rep_for(type) == Rep::kValue || value->rep != Rep::kValue || !b.flow.is_just_merged(value) ||
      std::ranges::none_of(value->inputs, is_unboxed))
    return nullptr;
  Node* narrowed = b.flow.narrow_on_each_path(
      value, rep_for(type) == Rep::kDouble ? kNumberType : type,
      [&](Node* input) { return unbox(b, input, type, guard(b, has_type(b, input, type), reason, type)); });
  b.registers.refine(value, narrowed->rep == Rep::kDouble ? box(b, narrowed) : narrowed);
  return narrowed;
}

}  // namespace

Node* box(Builder& b, Node* value) {
  if (value->rep == Rep::kValue) return value;
  if (value->is(Op::kUnbox) && value->rep == Rep::kDouble && value->inputs[0]->rep == Rep::kValue)
    return value->inputs[0];
  return emit(b, {.op = Op::kBox, .rep = Rep::kValue, .type = value->type, .inputs = {value}});
}

Node* has_type(Builder& b, Node* value, Type type) {
  if (is_within(value->type, type) || !(value->type & type)) return b.graph.boolean(value->type & type);
  if (value->rep == Rep::kDouble) value = box(b, value);
  return emit(b, {.op = Op::kHasType,
                  .rep = Rep::kBool,
                  .type = kBooleanType,
                  .inputs = {value},
                  .detail = TestedType{type}});
}

Node* unbox(Builder& b, Node* value, Type type, Node* token) {
  const Rep rep = rep_for(type);
  if (rep == Rep::kValue) return box(b, value);
  if (rep == value->rep && is_within(value->type, type)) return value;
  if (rep == Rep::kDouble && value->rep == Rep::kInt32) return convert(b, value, rep);
  if (rep == Rep::kRef && value->type == kNullType && (type & kNullType))
    return b.graph.constant(rep, type, 0);
  if (rep != Rep::kRef || value->rep != Rep::kRef) value = box(b, value);
  // What the token rules out is needed only for the doubt that the types leave.
  if (is_within(value->type, type)) token = nullptr;
  return emit(b, {.op = Op::kUnbox,
                  .rep = rep,
                  .type = rep == Rep::kDouble ? kNumberType : type,
                  .inputs = {value},
                  .token = token});
}

Node* check(Builder& b, Node* value, Type type, Reason reason) {
  if (is_within(value->type, type)) return rep_for(type) == Rep::kValue ? value : unbox(b, value, type);
  if (Node* narrowed = check_before_merge(b, value, type, reason)) return narrowed;
  Node* token = guard(b, has_type(b, value, type), reason, type);
  if (rep_for(type) == Rep::kValue) return value;
  Node* narrowed = unbox(b, value, type, token);
  // A register keeps its integers, rather than get them back as doubles.
  return narrowed->rep == Rep::kDouble || !(value->type & type) ? narrowed
                                                                : b.registers.refine(value, narrowed);
}

Node* check_constant(Builder& b, Node* value, Value expected, Reason reason) {
  Node* wanted = constant(b, expected);
  if (value == wanted) return wanted;
  const bool is_unboxed = value->rep == Rep::kRef && wanted->rep == Rep::kRef && (value->type & wanted->type);
  guard(b,
        is_unboxed ? compare(b, Condition::kEqual, value, wanted)
                   : compare(b, Condition::kEqual, box(b, value), box(b, wanted)),
        reason);
  return b.registers.refine(value, wanted);
}

Node* to_int32(Builder& b, Node* value, bool minus_zero_matters) {
  if (value->rep == Rep::kBool) return convert(b, value, Rep::kInt32);
  if (value->rep != Rep::kDouble) return check(b, value, kInt32Type);
  if (value->is(Op::kConvertUnsigned)) {
    guard(b, compare(b, Condition::kLessEqual, b.graph.int32(0), value->inputs[0]), Reason::kNotInteger);
    return value->inputs[0];
  }
  return emit_checked(b,
                      {.op = Op::kCheckedToInt32,
                       .inputs = {value},
                       .detail = minus_zero_matters ? MinusZero::kExits : MinusZero::kAllowed},
                      Reason::kNotInteger);
}

Node* to_double(Builder& b, Node* value, uint8_t seen) {
  if (value->rep == Rep::kBool) return convert(b, convert(b, value, Rep::kInt32), Rep::kDouble);
  if (!(seen & (kSawBoolean | kSawNullish)) || is_within(value->type, kNumberType))
    return check(b, value, kNumberType);
  return choose(
      b, has_type(b, value, kNumberType), [&] { return unbox(b, value, kNumberType, anchor(b)); },
      [&] {
        Node* number = convert(b, special_to_int32(b, value), Rep::kDouble);
        return select(b, has_type(b, value, kUndefinedType), constant(b, Value::nan()), number);
      });
}

Node* special_to_int32(Builder& b, Node* value) {
  Node* special = box(b, check(b, value, kBooleanType | kNullishType));
  return convert(b, compare(b, Condition::kEqual, special, b.graph.boxed(Value::boolean(true))), Rep::kInt32);
}

Node* known_unsigned(Builder& b, Node* number) {
  if (number->is(Op::kConvertUnsigned)) return number->inputs[0];
  if (number->rep == Rep::kInt32) return number->range.min >= 0 ? number : nullptr;
  if (!number->is_constant() || number->rep != Rep::kDouble || !(number->number() > 0)) return nullptr;
  const int32_t bits = wrap_to_int32(number->number());
  return static_cast<uint32_t>(bits) == number->number() ? b.graph.int32(bits) : nullptr;
}

Node* truthiness(Builder& b, Node* value) {
  if (value->rep == Rep::kBool) return value;
  if (value->rep == Rep::kInt32) return compare(b, Condition::kNotEqual, value, b.graph.int32(0));
  if (value->rep == Rep::kDouble)
    return compare(b, Condition::kLess, b.graph.number(0), compute(b, Op::kAbs, value));
  if (value->is_constant()) return b.graph.boolean(to_boolean(value_of(value)));
  const auto ask = [&] {
    return compare(b, Condition::kNotEqual, call_pure(b, is_truthy, Rep::kInt32, kInt32Type, {box(b, value)}),
                   b.graph.int32(0));
  };
  if ((value->type & kObjectType) && !b.assume(Invariant::kNoUndetectableObjects)) return ask();
  if (is_within(value->type, kObjectType | kNullishType)) return has_type(b, value, kObjectType);
  if (value->type == kStringType)
    return compare(b, Condition::kNotEqual, load_int32(b, value, field::kSize), b.graph.int32(0));
  Node* boxed = box(b, value);
  Node* is_true = compare(b, Condition::kEqual, boxed, b.graph.boxed(Value::boolean(true)));
  if (is_within(value->type, kBooleanType | kNullishType)) return is_true;
  return choose(
      b, has_type(b, boxed, kDoubleType | kStringType | kBigIntType),
      [&] {
        const auto as = [&](Type type, absl::FunctionRef<Node*()> otherwise) {
          return choose(
              b, has_type(b, boxed, type), [&] { return truthiness(b, unbox(b, boxed, type, anchor(b))); },
              otherwise);
        };
        return as(kStringType, [&] { return as(kNumberType, ask); });
      },
      [&] {
        // The low half is zero for no other value than the integer.
        Node* is_nonzero = compare(b, Condition::kNotEqual, convert(b, boxed, Rep::kInt32), b.graph.int32(0));
        return select(b, has_type(b, boxed, kBooleanType | kNullishType), is_true, is_nonzero);
      },
      Likelihood::kUnlikely);
}

Node* as_present(Builder& b, Node* item) {
  if (item->rep != Rep::kValue || !(item->type & kHoleType)) return item;
  return emit(
      b, {.op = Op::kRefine, .rep = Rep::kValue, .type = kScriptType, .inputs = {item}, .token = anchor(b)});
}

}  // namespace tercel::ir
