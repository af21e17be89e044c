#include "engine/vm/arithmetic.h"
#include "engine/vm/operations.h"
#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

// The types whose values may be equal though their bits differ.
constexpr Type kComparedByValue = kNumberType | kStringType | kBigIntType;

}  // namespace

Node* Builder::visit_relation(Condition condition, Node* left, Node* right) {
  const uint8_t seen = scope_->instruction->seen;
  if (!is_numeric(seen)) return generic_on_primitives();
  const bool had_int32s =
      seen == 0 && speculates() && left->rep != Rep::kDouble && right->rep != Rep::kDouble;
  if (had_int32s || (left->rep == Rep::kInt32 && right->rep == Rep::kInt32)) {
    left = to_int32(left);
    return compare(condition, left, to_int32(right));
  }
  left = to_double(left, seen);
  return compare(condition, left, to_double(right, seen));
}

Node* Builder::strictly_equal(Node* left, Node* right) {
  const Type left_type = left->type & kNumberType ? left->type | kNumberType : left->type;
  const Type shared = left_type & (right->type & kNumberType ? right->type | kNumberType : right->type);
  if (shared == 0) return graph_.boolean(false);
  if (left->is_constant() && right->is_constant())
    return graph_.boolean(tercel::strictly_equal(value_of(left), value_of(right)));
  if (left->is_constant() || left->is(Op::kVirtual)) std::swap(left, right);
  if (right->is(Op::kVirtual)) return graph_.boolean(left == right);
  if (right->type == kNullType || right->type == kUndefinedType) return has_type(left, right->type);
  const auto has_same_bits = [&] {
    const bool is_unboxed =
        left->rep == right->rep && (left->rep != Rep::kRef || tag_for(left->type) == tag_for(right->type));
    return is_unboxed ? compare(Condition::kEqual, left, right)
                      : compare(Condition::kEqual, box(left), box(right));
  };
  if (!(shared & kComparedByValue)) return has_same_bits();

  const auto ask = [&] {
    return equals(call_helper(are_strictly_equal, Rep::kInt32, kInt32Type, {box(left), box(right)}), 1);
  };
  if (is_within(left->type, kNumberType)) std::swap(left, right);
  if (is_within(right->type, kNumberType)) {
    const auto compare_numbers = [&] {
      return compare(Condition::kEqual, unbox(left, kNumberType, anchor()), unbox(right, kNumberType));
    };
    if (right->rep == Rep::kDouble)
      return choose(has_type(left, kNumberType), compare_numbers, [&] { return graph_.boolean(false); });
    return choose(has_type(left, kDoubleType), compare_numbers, has_same_bits, Likelihood::kUnlikely);
  }
  if (left->type == kStringType) std::swap(left, right);
  if (right->type == kStringType) {
    // Two strings that are both interned, or whose lengths differ, need no look at their characters.
    const auto compare_strings = [&] {
      Node* other = unbox(left, kStringType, anchor());
      const auto is_atom = [&](Node* string) {
        if (string->is_constant()) return graph_.boolean(value_of(string).as_string()->is_atom());
        // The field is set once, and an earlier reading only leads to the slow path.
        return compare(Condition::kEqual,
                       load_cell(string, {offsetof(Name, atom), Width::kInt32, Place::kImmutable}), string);
      };
      Node* is_same = compare(Condition::kEqual, other, right);
      Node* is_settled = compute(
          Op::kOr, compute(Op::kAnd, is_atom(other), is_atom(right)),
          compare(Condition::kNotEqual, load_int32(other, field::kSize), load_int32(right, field::kSize)));
      return choose(is_settled, [&] { return is_same; }, ask, Likelihood::kLikely);
    };
    return choose(has_type(left, kStringType), compare_strings, [&] { return graph_.boolean(false); });
  }
  return choose(
      compute(Op::kOr, has_type(left, kDoubleType | kStringType | kBigIntType), has_type(right, kDoubleType)),
      ask, has_same_bits);
}

Node* Builder::visit_equality(bool is_strict) {
  const uint8_t seen = scope_->instruction->seen;
  Node* left = input(0);
  Node* right = input(1);
  const bool may_be_numbers = (left->type & kNumberType) && (right->type & kNumberType);
  const bool are_numbers = is_within(left->type | right->type, kNumberType);
  if (are_numbers || (may_be_numbers && !(seen & ~kSawDouble) && speculates()))
    return visit_relation(Condition::kEqual, left, right);

  // Integers leave no feedback, so these two guesses get one try.
  const Type guess = seen == kSawString ? kStringType : seen == kSawObject ? kObjectType : 0;
  if ((left->type & guess) && (right->type & guess) && failures() == 0) {
    left = check(left, guess);
    return strictly_equal(left, check(right, guess));
  }
  if (is_strict || (left->type == right->type && left->rep != Rep::kValue))
    return strictly_equal(left, right);
  if (!(seen & ~(kSawObject | kSawNullish)) && failures() == 0 && assume(Invariant::kNoUndetectableObjects)) {
    check(left, kObjectType | kNullishType);
    check(right, kObjectType | kNullishType);
    return compute(Op::kOr, compare(Condition::kEqual, box(left), box(right)),
                   compute(Op::kAnd, has_type(left, kNullishType), has_type(right, kNullishType)));
  }
  return generic_on_primitives();
}

Node* Builder::type_test(Node* value, TypeName name) {
  if (!assume(Invariant::kNoUndetectableObjects)) return generic();
  switch (name) {
    case TypeName::kUndefined: return has_type(value, kUndefinedType);
    case TypeName::kBoolean: return has_type(value, kBooleanType);
    case TypeName::kNumber: return has_type(value, kNumberType);
    case TypeName::kString: return has_type(value, kStringType);
    case TypeName::kSymbol: return has_type(value, kSymbolType);
    case TypeName::kBigInt: return has_type(value, kBigIntType);
    default: break;
  }
  const bool wants_function = name == TypeName::kFunction;
  return choose(
      has_type(value, kObjectType),
      [&] {
        return has_flags(unbox(value, kObjectType, anchor()), field::kFixedFlags, Object::kCallable,
                         wants_function ? Object::kCallable : 0);
      },
      [&] { return wants_function ? graph_.boolean(false) : has_type(value, kNullType); });
}

Node* Builder::visit_type_of(Node* value) {
  if (value->is_constant()) return constant(type_of(value_of(value)));
  if (is_within(value->type, kNumberType)) return constant(names().number.pack());
  if (value->type == kStringType) return constant(names().string.pack());
  return unbox(call_pure(type_name_of, Rep::kValue, kStringType, {box(value)}), kStringType);
}

Node* Builder::visit_instance_of(InstanceOfCache& cache) {
  if (exit_if_unreached(cache.state == CacheState::kUnreached)) return nullptr;
  if (!cache.constructor || !speculates()) return generic();
  assume(Fact::cache(scope_->code, scope_->code->bytecode->offset_of(scope_->instruction)));
  check_constant(input(1), &*cache.constructor, Reason::kPrototype);
  Node* prototype = constant(cache.constructor->peek(names().prototype));
  Node* value = input(0);
  const auto walk_chain = [&] {
    Node* answer = emit({.op = Op::kCallHelper,
                         .rep = Rep::kInt32,
                         .type = kInt32Type,
                         .inputs = {box(value), box(prototype)},
                         .bits = reinterpret_cast<uintptr_t>(inherits_from)});
    guard(compare(Condition::kNotEqual, answer, graph_.int32(2)), Reason::kPrototype);
    return equals(answer, 1);
  };
  return choose(
      has_type(value, kObjectType),
      [&] {
        Node* shape = load_cell(unbox(value, kObjectType, anchor()), field::kShape);
        Node* first = load(shape, {offsetof(Shape, prototype), Width::kInt32, Place::kImmutable}, Rep::kRef,
                           kObjectType | kNullType);
        return choose(
            first->rep == Rep::kRef ? compare(Condition::kEqual, first, prototype) : graph_.boolean(false),
            [&] { return graph_.boolean(true); }, walk_chain);
      },
      [&] { return graph_.boolean(false); });
}

}  // namespace tercel::ir
