// Compares by the cheapest means that the types of the operands allow.

#include "ir/builder/comparisons.h"

#include "engine/vm/operations/arithmetic.h"
#include "engine/vm/operations/operations.h"
#include "ir/builder/arithmetic.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

// The types whose values may be equal though their bits differ.
constexpr Type kComparedByValue = kNumberType | kStringType | kBigIntType;
// How far `instanceof` follows prototypes before it calls a helper.
constexpr int kInlineChainLinks = 3;

Node* relate_strings(Builder& b, Condition condition, Node* left, Node* right) {
  const auto is_character = [&](Node* string) { return equals(b, load_int32(b, string, field::kSize), 1); };
  const auto by_codes = [&] {
    Node* first = character_code(b, left, b.graph.int32(0), anchor(b));
    return compare(b, condition, first, character_code(b, right, b.graph.int32(0), anchor(b)));
  };
  const auto by_text = [&] {
    return compare(b, condition,
                   call_helper(b, order_of_strings, Rep::kInt32, kInt32Type, {box(b, left), box(b, right)}),
                   b.graph.int32(0));
  };
  return choose(b, compute(b, Op::kAnd, is_character(left), is_character(right)), by_codes, by_text);
}

Node* relate_if_strings(Builder& b, Condition condition, Node* left, Node* right) {
  const auto as_string = [&](Node* value) { return unbox(b, value, kStringType, anchor(b)); };
  return choose(
      b, compute(b, Op::kAnd, has_type(b, left, kStringType), has_type(b, right, kStringType)),
      [&] { return relate_strings(b, condition, as_string(left), as_string(right)); },
      [&] { return truthiness(b, generic_on_primitives(b)); }, Likelihood::kLikely);
}

Node* relate_if_unsigned(Builder& b, Condition condition, Node* left, Node* right) {
  const auto is_apt = [](const Node* node) { return node->is(Op::kConvertUnsigned) || node->is_constant(); };
  if (!is_apt(left) || !is_apt(right)) return nullptr;
  left = known_unsigned(b, left);
  right = known_unsigned(b, right);
  const Condition on_bits = condition == Condition::kLess        ? Condition::kBelow
                            : condition == Condition::kLessEqual ? Condition::kBelowEqual
                                                                 : condition;
  return left && right ? compare(b, on_bits, left, right) : nullptr;
}

// For int32s, booleans and what is nullish: a value that has the same bits as all that are `==` to this one.
Node* as_loosely_compared(Builder& b, Node* value, uint8_t seen) {
  const Type types = kInt32Type | kBooleanType | (seen & kSawNullish ? kNullishType : 0);
  value = box(b, value);
  guard(b, has_type(b, value, types), Reason::kType, types);
  Node* result = value;
  for (const auto& [from, to] : {std::pair(Value::boolean(false), Value::int32(0)),
                                 {Value::boolean(true), Value::int32(1)},
                                 {Value::null(), Value::undefined()}}) {
    if (type_of_value(from) & types & value->type)
      result =
          select(b, compare(b, Condition::kEqual, value, b.graph.boxed(from)), b.graph.boxed(to), result);
  }
  return result;
}

Node* cached_prototype(Builder& b, const InstanceOfCache& cache) {
  b.assume(Fact::cache(b.cursor.body().code, b.cursor.offset()));
  check_constant(b, b.registers.input(1), &*cache.constructor, Reason::kPrototype);
  return constant(b, cache.constructor->peek(names().prototype));
}

}  // namespace

Node* strictly_equal(Builder& b, Node* left, Node* right) {
  const Type left_type = left->type & kNumberType ? left->type | kNumberType : left->type;
  const Type shared = left_type & (right->type & kNumberType ? right->type | kNumberType : right->type);
  if (shared == 0) return b.graph.boolean(false);
  if (left->is_constant() && right->is_constant())
    return b.graph.boolean(tercel::strictly_equal(value_of(left), value_of(right)));
  if (left->is_constant() || left->is(Op::kVirtual)) std::swap(left, right);
  if (right->is(Op::kVirtual)) return b.graph.boolean(left == right);
  if (right->type == kNullType || right->type == kUndefinedType) return has_type(b, left, right->type);
  const auto has_same_bits = [&] {
    const bool is_unboxed =
        left->rep == right->rep && (left->rep != Rep::kRef || tag_for(left->type) == tag_for(right->type));
    return is_unboxed ? compare(b, Condition::kEqual, left, right)
                      : compare(b, Condition::kEqual, box(b, left), box(b, right));
  };
  if (!(shared & kComparedByValue)) return has_same_bits();

  const auto ask = [&] {
    return equals(
        b, call_helper(b, are_strictly_equal, Rep::kInt32, kInt32Type, {box(b, left), box(b, right)}), 1);
  };
  if (is_within(left->type, kNumberType)) std::swap(left, right);
  if (is_within(right->type, kNumberType)) {
    const auto compare_numbers = [&] {
      return compare(b, Condition::kEqual, unbox(b, left, kNumberType, anchor(b)),
                     unbox(b, right, kNumberType));
    };
    if (right->rep == Rep::kDouble)
      return choose(b, has_type(b, left, kNumberType), compare_numbers,
                    [&] { return b.graph.boolean(false); });
    return choose(b, has_type(b, left, kDoubleType), compare_numbers, has_same_bits, Likelihood::kUnlikely);
  }
  if (left->type == kStringType) std::swap(left, right);
  if (right->type == kStringType) {
    // Two strings that are both interned, or whose lengths differ, need no look at their characters.
    const auto compare_strings = [&] {
      Node* other = unbox(b, left, kStringType, anchor(b));
      const auto is_atom = [&](Node* string) {
        if (string->is_constant()) return b.graph.boolean(value_of(string).as_string()->is_atom());
        // The field is set once, and an earlier reading only leads to the slow path.
        return compare(b, Condition::kEqual,
                       load_cell(b, string, {offsetof(Name, atom), Width::kInt32, Place::kImmutable}),
                       string);
      };
      Node* is_same = compare(b, Condition::kEqual, other, right);
      Node* is_settled = compute(b, Op::kOr, compute(b, Op::kAnd, is_atom(other), is_atom(right)),
                                 compare(b, Condition::kNotEqual, load_int32(b, other, field::kSize),
                                         load_int32(b, right, field::kSize)));
      return choose(b, is_settled, [&] { return is_same; }, ask, Likelihood::kLikely);
    };
    return choose(b, has_type(b, left, kStringType), compare_strings, [&] { return b.graph.boolean(false); });
  }
  const auto compare_others = [&](Type by_value) {
    return choose(b, compute(b, Op::kOr, has_type(b, left, by_value), has_type(b, right, kDoubleType)), ask,
                  has_same_bits);
  };
  if (!(b.cursor.instruction().types_seen & kSawString) || !(shared & kStringType) ||
      b.inlining.call_frequency() < 1)
    return compare_others(kDoubleType | kStringType | kBigIntType);
  return choose(
      b, has_type(b, left, kStringType),
      [&] { return strictly_equal(b, right, unbox(b, left, kStringType, anchor(b))); },
      [&] { return compare_others(kDoubleType | kBigIntType); });
}

Node* visit_relation(Builder& b, Condition condition, Node* left, Node* right) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  if (!is_numeric(b, seen))
    return seen & kSawString ? relate_if_strings(b, condition, left, right) : generic_on_primitives(b);
  if (Node* result = relate_if_unsigned(b, condition, left, right)) return result;
  const bool had_int32s =
      seen == 0 && b.cursor.speculates() && left->rep != Rep::kDouble && right->rep != Rep::kDouble;
  if (had_int32s || (left->rep == Rep::kInt32 && right->rep == Rep::kInt32)) {
    left = to_int32(b, left);
    return compare(b, condition, left, to_int32(b, right));
  }
  left = to_double(b, left, seen);
  return compare(b, condition, left, to_double(b, right, seen));
}

Node* visit_equality(Builder& b, bool is_strict) {
  const uint8_t seen = b.cursor.instruction().types_seen;
  Node* left = b.registers.input(0);
  Node* right = b.registers.input(1);
  const bool may_be_numbers = (left->type & kNumberType) && (right->type & kNumberType);
  const bool are_numbers = is_within(left->type | right->type, kNumberType);
  if (are_numbers || (may_be_numbers && !(seen & ~kSawDouble) && b.cursor.speculates()))
    return visit_relation(b, Condition::kEqual, left, right);

  // Integers leave no feedback, so these two guesses get one try.
  const Type guess = seen == kSawString ? kStringType : seen == kSawObject ? kObjectType : 0;
  if ((left->type & guess) && (right->type & guess) && b.cursor.failures() == 0) {
    left = check(b, left, guess);
    return strictly_equal(b, left, check(b, right, guess));
  }
  if (is_strict || (left->type == right->type && left->rep != Rep::kValue))
    return strictly_equal(b, left, right);
  if (!(seen & ~(kSawObject | kSawNullish)) && b.cursor.failures() == 0 &&
      b.assume(Invariant::kNoUndetectableObjects)) {
    check(b, left, kObjectType | kNullishType);
    check(b, right, kObjectType | kNullishType);
    return compute(b, Op::kOr, compare(b, Condition::kEqual, box(b, left), box(b, right)),
                   compute(b, Op::kAnd, has_type(b, left, kNullishType), has_type(b, right, kNullishType)));
  }
  if (!(seen & ~(kSawBoolean | kSawNullish)) && b.cursor.speculates()) {
    left = as_loosely_compared(b, left, seen);
    return compare(b, Condition::kEqual, left, as_loosely_compared(b, right, seen));
  }
  return generic_on_primitives(b);
}

Node* type_test(Builder& b, Node* value, TypeName name) {
  if (!b.assume(Invariant::kNoUndetectableObjects)) return generic(b);
  switch (name) {
    case TypeName::kUndefined: return has_type(b, value, kUndefinedType);
    case TypeName::kBoolean: return has_type(b, value, kBooleanType);
    case TypeName::kNumber: return has_type(b, value, kNumberType);
    case TypeName::kString: return has_type(b, value, kStringType);
    case TypeName::kSymbol: return has_type(b, value, kSymbolType);
    case TypeName::kBigInt: return has_type(b, value, kBigIntType);
    default: break;
  }
  const bool wants_function = name == TypeName::kFunction;
  return choose(
      b, has_type(b, value, kObjectType),
      [&] {
        return has_flags(b, unbox(b, value, kObjectType, anchor(b)), field::kFixedFlags, Object::kCallable,
                         wants_function ? Object::kCallable : 0);
      },
      [&] { return wants_function ? b.graph.boolean(false) : has_type(b, value, kNullType); });
}

Node* visit_type_of(Builder& b, Node* value) {
  if (value->is_constant()) return constant(b, type_of(value_of(value)));
  if (is_within(value->type, kNumberType)) return constant(b, names().number.pack());
  if (value->type == kStringType) return constant(b, names().string.pack());
  return unbox(b, call_pure(b, type_name_of, Rep::kValue, kStringType, {box(b, value)}), kStringType);
}

Node* visit_instance_of(Builder& b, InstanceOfCache& cache) {
  if (exit_if_unreached(b, cache.state == CacheState::kUnreached)) return nullptr;
  if (!b.cursor.speculates()) return generic(b);
  // A helper that many classes share may have been inlined for one of them.
  Node* prototype =
      cache.constructor ? cached_prototype(b, cache) : prototype_to_find(b, b.registers.input(1));
  if (!prototype) return generic(b);
  Node* value = b.registers.input(0);
  if (Node* known = inherits_by_shape(b, value, constant_object(prototype))) return known;
  const auto walk_chain = [&] {
    Node* answer = emit(b, {.op = Op::kCallHelper,
                            .rep = Rep::kInt32,
                            .type = kInt32Type,
                            .inputs = {box(b, value), box(b, prototype)},
                            .detail = callee_of(inherits_from)});
    guard(b, compare(b, Condition::kNotEqual, answer, b.graph.int32(2)), Reason::kPrototype);
    return equals(b, answer, 1);
  };
  Node* root = constant(b, b.cursor.realm().intrinsic(Intrinsic::kObjectPrototype));
  const auto no = [&] { return b.graph.boolean(false); };
  // A proxy's shape has no prototype, so it leads to the helper.
  const auto inherits = [&](const auto& self, Node* object, int links) -> Node* {
    Node* next = load_prototype(b, object);
    if (next->rep != Rep::kRef) return walk_chain();
    const auto go_on = [&] { return self(self, unbox(b, next, kObjectType, anchor(b)), links - 1); };
    const auto look_further = [&] {
      return links == 1 ? walk_chain()
                        : choose(b, has_type(b, next, kObjectType), go_on, walk_chain, Likelihood::kLikely);
    };
    return choose(
        b, compare(b, Condition::kEqual, next, prototype), [&] { return b.graph.boolean(true); },
        [&] { return choose(b, compare(b, Condition::kEqual, next, root), no, look_further); });
  };
  const auto test_object = [&] {
    Node* object = unbox(b, value, kObjectType, anchor(b));
    Node* shape = load_cell(b, object, field::kShape);
    const auto follow_links = [&] { return inherits(inherits, object, kInlineChainLinks); };
    if (shape->is_constant() || !b.assume(Invariant::kStableAncestors)) return follow_links();
    Node* ruled_out = compute(
        b, Op::kAnd,
        load(b, shape, {offsetof(Shape, non_ancestors), Width::kWord, Place::kVolatile}, Rep::kWord, 0),
        b.graph.word(Shape::ancestor_bit(prototype->constant_bits())));
    return choose(b, compare(b, Condition::kNotEqual, ruled_out, b.graph.word(0)), no, follow_links);
  };
  return choose(b, has_type(b, value, kObjectType), test_object, no);
}

}  // namespace tercel::ir
