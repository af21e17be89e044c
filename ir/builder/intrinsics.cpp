// Builds the fast paths of known_builtins.def, a function for each family.

#include "ir/builder/intrinsics.h"

#include <cmath>

#include "engine/value/number.h"
#include "engine/vm/core/host.h"
#include "ir/builder/appending.h"
#include "ir/builder/arguments.h"
#include "ir/builder/arithmetic.h"
#include "ir/builder/bigints.h"
#include "ir/builder/calls.h"
#include "ir/builder/collections.h"
#include "ir/builder/comparisons.h"
#include "ir/builder/conversions.h"
#include "ir/builder/elements.h"
#include "ir/builder/host_calls.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/truncation.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/reflection.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/strings.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

using DoubleFunction = double(double);

Node* math_extreme(Builder& b, bool is_max, Node* left, Node* right) {
  if (left->rep == Rep::kInt32 && right->rep == Rep::kInt32) {
    Node* is_less = compare(b, Condition::kLess, left, right);
    return is_max ? select(b, is_less, right, left) : select(b, is_less, left, right);
  }
  left = to_double(b, left);
  right = to_double(b, right);
  Node* is_less = compare(b, Condition::kLess, left, right);
  Node* ordered = is_max ? select(b, is_less, right, left) : select(b, is_less, left, right);
  // Equal values differ only as zeros, whose sum is the greater one; and a sum is NaN if either is.
  Node* zeros =
      is_max ? compute(b, Op::kAdd, left, right)
             : compute(b, Op::kNegate, compute(b, Op::kSubtract, compute(b, Op::kNegate, left), right));
  Node* is_same = compute(b, Op::kAnd, compare(b, Condition::kEqual, left, right),
                          compare(b, Condition::kNotEqual, left, b.graph.number(0)));
  Node* is_plain =
      compute(b, Op::kOr, compute(b, Op::kOr, is_less, compare(b, Condition::kLess, right, left)), is_same);
  return select(b, is_plain, ordered, zeros);
}

Node* sign_of(Builder& b, Node* value) {
  const bool is_int32 = value->rep == Rep::kInt32;
  if (!is_int32) value = to_double(b, value);
  const auto number = [&](int32_t integer) {
    return is_int32 ? b.graph.int32(integer) : b.graph.number(integer);
  };
  Node* is_negative = compare(b, Condition::kLess, value, number(0));
  Node* unless_positive = select(b, is_negative, number(-1), value);
  return select(b, compare(b, Condition::kLess, number(0), value), number(1), unless_positive);
}

// For writable dense elements, whose mode is known only at run time. A hole exits.
Node* load_item(Builder& b, Node* elements, Node* mode, Node* index) {
  // A double is also a value.
  return choose(
      b, equals(b, mode, static_cast<int>(ElementMode::kInt32)),
      [&] {
        return load(b, elements, field::dense_data(ElementMode::kInt32), Rep::kInt32, kInt32Type, anchor(b),
                    index);
      },
      [&] {
        Node* value = load(b, elements, field::dense_data(ElementMode::kValue), Rep::kValue,
                           kScriptType | kHoleType, anchor(b), index);
        if (value->type & kHoleType) guard(b, invert(b, has_type(b, value, kHoleType)), Reason::kHole);
        return value;
      });
}

Node* array_at(Builder& b, Node* array, Node* elements, Node* mode, Node* key, Node* token) {
  Node* relative = to_index(b, key, 0);
  Node* length = array_length(b, array, token);
  Node* index = select(b, compare(b, Condition::kLess, relative, b.graph.int32(0)),
                       compute(b, Op::kAdd, relative, length), relative);
  const auto inside = [&](Node*) {
    guard(b, compare(b, Condition::kBelow, index, load_int32(b, elements, field::kUsed)), Reason::kHole);
    return load_item(b, elements, mode, index);
  };
  return within(b, index, length, b.cursor.failures() > 0, inside, [&] { return undefined(b); });
}

// `["GET", "HEAD"].includes(method)` is a few comparisons.
Node* search_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info) {
  const std::optional<Inputs> items =
      info.arguments.size() == 1 ? items_of_virtual(b, info.receiver) : std::nullopt;
  // `includes` also finds NaN.
  const auto may_be_nan = [](const Node* item) {
    return (item->type & kDoubleType) && (!item->is_constant() || value_of(item) == Value::nan());
  };
  const bool wants_index = which == KnownBuiltin::kArrayIndexOf;
  if (!items || (!wants_index && std::ranges::any_of(*items, may_be_nan))) return nullptr;
  std::vector<Path> done;
  for (int32_t i = 0; std::cmp_less(i, items->size()) && b.flow.is_reachable(); ++i) {
    Path differs = b.flow.split(
        strictly_equal(b, b.virtuals.current(info.arguments[0]), b.virtuals.current((*items)[i])));
    done.push_back(b.flow.leave(wants_index ? b.graph.int32(i) : b.graph.boolean(true)));
    b.flow.resume(std::move(differs));
  }
  done.push_back(b.flow.leave(wants_index ? b.graph.int32(-1) : b.graph.boolean(false)));
  return b.flow.merge(std::move(done));
}

Node* array_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info) {
  if (which == KnownBuiltin::kArrayIsArray) {
    Node* value = info.arguments[0];
    const auto test_kind = [&] {
      Node* kind = load_int32(b, unbox(b, value, kObjectType, anchor(b)), field::kKind);
      guard(b, compare(b, Condition::kNotEqual, kind, b.graph.int32(static_cast<int>(CellKind::kProxy))),
            Reason::kShape);
      return equals(b, kind, static_cast<int>(CellKind::kArray));
    };
    return choose(b, has_type(b, value, kObjectType), test_kind, [&] { return b.graph.boolean(false); });
  }
  const bool pushes_several = which == KnownBuiltin::kArrayPush && info.arguments.size() <= kMaxInlinePushes;
  if ((info.arguments.size() != info_of(which).arity && !pushes_several) ||
      !b.assume(Invariant::kNoInheritedElements))
    return nullptr;
  Node* array =
      check(b, which == KnownBuiltin::kPrivateDefineElement ? info.arguments[0] : info.receiver, kObjectType);
  Node* token =
      guard(b, has_flags(b, array, field::kFlags, Object::kPlainArray, Object::kPlainArray), Reason::kShape);
  if (which == KnownBuiltin::kPrivateDefineElement) {
    define_item(b, array, to_index(b, info.arguments[1], 0), info.arguments[2]);
    return undefined(b);
  }
  if (which == KnownBuiltin::kArrayPush)
    return info.arguments.size() == 1 ? push_one(b, array, token, info.arguments[0])
                                      : push_several(b, array, token, info);

  Node* length = load_int32(b, array, field::kArrayLength, token);
  Node* mode = load_int32(b, array, field::kMode);
  Node* is_dense =
      guard(b,
            compare(b, Condition::kBelow,
                    compute(b, Op::kSubtract, mode, b.graph.int32(static_cast<int>(ElementMode::kInt32))),
                    b.graph.int32(3)),
            Reason::kElementKind);
  Node* elements = load_cell(b, array, field::kElements, is_dense);
  if (which == KnownBuiltin::kArrayAt) return array_at(b, array, elements, mode, info.arguments[0], token);
  guard(b, compare(b, Condition::kEqual, length, load_int32(b, elements, field::kUsed)), Reason::kHole);
  const auto take_last = [&] {
    Node* last = compute(b, Op::kSubtract, length, b.graph.int32(1), kLengthRange);
    Node* item = load_item(b, elements, mode, last);
    store(b, elements, field::kUsed, last);
    store(b, array, field::kArrayLength, last);
    Node* quarter = compute(b, Op::kShiftRight, load_int32(b, elements, field::kSize), b.graph.int32(2));
    if_set(b,
           compare(b, Condition::kLess, b.graph.int32(Elements::kStackSlack),
                   compute(b, Op::kSubtract, quarter, last)),
           [&] {
             call_helper(b, release_unused_elements, Rep::kInt32, kInt32Type, {box(b, array)},
                         only(Place::kElements) | only(Place::kUsed) | only(Place::kDenseData));
           });
    return item;
  };
  return choose(b, equals(b, length, 0), [&] { return undefined(b); }, take_last, Likelihood::kUnlikely);
}

// Among the used elements, a loop passes over a hole in less time than a call could skip it.
Node* holes_after(Builder& b, const CallInfo& info) {
  if (info.arguments[1]->rep != Rep::kInt32) return nullptr;
  Node* array = check(b, info.arguments[0], kObjectType);
  std::vector<Path> others;
  others.push_back(
      b.flow.split(equals(b, load_int32(b, array, field::kMode), static_cast<int>(ElementMode::kValue))));
  if (b.flow.is_reachable()) {
    Node* used =
        load_int32(b, load_cell(b, array, field::kElements, anchor(b)), field::kUsed, nullptr, kLengthRange);
    others.push_back(b.flow.split(compare(b, Condition::kBelow, info.arguments[1], used)));
  }
  std::vector<Path> done;
  done.push_back(b.flow.leave(b.graph.int32(0)));
  b.flow.merge(std::move(others));
  if (b.flow.is_reachable()) done.push_back(b.flow.leave(call_out(b, info)));
  return b.flow.merge(std::move(done));
}

// `f.apply(x, list)`, when the list has not been made and so its items are at hand.
Node* apply_intrinsic(Builder& b, const CallInfo& info) {
  std::optional<Inputs> items =
      info.arguments.size() == 2 ? items_of_virtual(b, info.arguments[1]) : std::nullopt;
  if (!items) return nullptr;
  return call(b, {info.receiver, info.arguments[0], std::move(*items)});
}

}  // namespace

Node* check_kind(Builder& b, Node* object, CellKind kind) {
  return guard(b, equals(b, load_int32(b, object, field::kKind), static_cast<int>(kind)),
               Reason::kObjectKind);
}

Node* math_intrinsic(Builder& b, KnownBuiltin which, const Inputs& arguments) {
  if (std::any_of(arguments.begin(), arguments.end(),
                  [](const Node* argument) { return !(argument->type & kNumberType); }))
    return nullptr;
  Node* first = arguments[0];
  const auto through = [&](DoubleFunction* function) {
    return call_pure(b, function, Rep::kDouble, kNumberType, {to_double(b, first)});
  };
  // The first guess is that a rounded number is wanted as an int32.
  const auto rounded = [&](absl::FunctionRef<Node*(Node*)> round) {
    if (first->rep == Rep::kInt32) return first;
    Node* result = round(to_double(b, first));
    return b.cursor.failures() == 0 ? to_int32(b, result) : result;
  };
  const uint8_t may_be_double = b.cursor.failures() == 0 ? 0 : kSawDouble;
  switch (which) {
    case KnownBuiltin::kMathAbs:
      if (first->rep != Rep::kInt32 || b.cursor.failures() > 0)
        return compute(b, Op::kAbs, to_double(b, first));
      return select(b, compare(b, Condition::kLess, first, b.graph.int32(0)),
                    int32_arithmetic(b, Op::kSubtract, b.graph.int32(0), first), first);
    case KnownBuiltin::kMathSign: return sign_of(b, first);
    case KnownBuiltin::kMathFloor:
      if (Node* quotient = integer_quotient(b, first, Op::kFloor)) return quotient;
      return rounded([&](Node* number) { return compute(b, Op::kFloor, number); });
    case KnownBuiltin::kMathCeil: return rounded([&](Node* number) { return compute(b, Op::kCeil, number); });
    case KnownBuiltin::kMathTrunc:
      return rounded([&](Node* number) { return compute(b, Op::kTrunc, number); });
    case KnownBuiltin::kMathRound:
      return rounded([&](Node* number) {
        Node* up = compute(b, Op::kCeil, number);
        Node* is_too_far =
            compare(b, Condition::kLess, number, compute(b, Op::kSubtract, up, b.graph.number(0.5)));
        return select(b, is_too_far, compute(b, Op::kSubtract, up, b.graph.number(1)), up);
      });
    case KnownBuiltin::kMathSqrt: return compute(b, Op::kSqrt, to_double(b, first));
    case KnownBuiltin::kMathFround: return compute(b, Op::kRoundToFloat, to_double(b, first));
    case KnownBuiltin::kMathClz32:
      return compute(b, Op::kLeadingZeros, truncate(b, first, may_be_double), nullptr, {0, 32});
    case KnownBuiltin::kMathImul:
      first = truncate(b, first, may_be_double);
      return compute(b, Op::kMultiply, first, truncate(b, arguments[1], may_be_double));
    case KnownBuiltin::kMathPow:
      first = to_double(b, first);
      return call_pure(b, number_power, Rep::kDouble, kNumberType, {first, to_double(b, arguments[1])});
    case KnownBuiltin::kMathAtan2: {
      double (*const angle)(double, double) = std::atan2;
      first = to_double(b, first);
      return call_pure(b, angle, Rep::kDouble, kNumberType, {first, to_double(b, arguments[1])});
    }
    case KnownBuiltin::kMathAcos: return through(std::acos);
    case KnownBuiltin::kMathAsin: return through(std::asin);
    case KnownBuiltin::kMathAtan: return through(std::atan);
    case KnownBuiltin::kMathTan: return through(std::tan);
    case KnownBuiltin::kMathTanh: return through(std::tanh);
    case KnownBuiltin::kMathLog2: return through(std::log2);
    case KnownBuiltin::kMathLog10: return through(std::log10);
    case KnownBuiltin::kMathSin: return through(std::sin);
    case KnownBuiltin::kMathCos: return through(std::cos);
    case KnownBuiltin::kMathExp: return through(std::exp);
    case KnownBuiltin::kMathLog: return through(std::log);
    default:
      for (size_t i = 1; i < arguments.size(); ++i)
        first = math_extreme(b, which == KnownBuiltin::kMathMax, first, arguments[i]);
      return first;
  }
}

Node* call_intrinsic(Builder& b, const NativeFunction& function, const CallInfo& info) {
  const KnownBuiltin which = function.known;
  const Inputs& arguments = info.arguments;
  if (arguments.size() < info_of(which).arity) return nullptr;
  if (which == KnownBuiltin::kFunctionCall) {
    return call(b, {info.receiver, arguments.empty() ? undefined(b) : arguments[0],
                    Inputs(arguments.begin() + !arguments.empty(), arguments.end())});
  }
  if (which == KnownBuiltin::kPrivateCall)
    return call(b, {arguments[0], arguments[1], Inputs(arguments.begin() + 2, arguments.end())});
  if (which == KnownBuiltin::kFunctionApply) return apply_intrinsic(b, info);
  if (which == KnownBuiltin::kReflectApply && known_code(b, arguments[0]))
    return apply_intrinsic(b, {nullptr, arguments[0], {arguments[1], arguments[2]}});
  if (!b.cursor.speculates()) return nullptr;
  switch (info_of(which).family) {
    case BuiltinFamily::kMath: return math_intrinsic(b, which, arguments);
    case BuiltinFamily::kString: return string_intrinsic(b, which, info);
    case BuiltinFamily::kArray: return array_intrinsic(b, which, info);
    case BuiltinFamily::kSearch: return search_intrinsic(b, which, info);
    case BuiltinFamily::kConversion: return conversion_intrinsic(b, which, info);
    case BuiltinFamily::kCollection: return collection_intrinsic(b, which, info);
    case BuiltinFamily::kObject: return object_intrinsic(b, which, info);
    case BuiltinFamily::kDataView: return data_view_intrinsic(b, function, info);
    default: break;
  }
  switch (which) {
    case KnownBuiltin::kBigIntAsUintN: return wrap_bigint(b, info);
    case KnownBuiltin::kHostDirect: return direct_host_call(b, function, info);
    case KnownBuiltin::kTypedArrayLength: {
      Node* array = check(b, info.receiver, kObjectType);
      if (b.cursor.failures() > 0) {
        check_kind(b, array, CellKind::kTypedArray);
        Node* length = changing_length(b, array);
        guard(b, compare(b, Condition::kLess, length, b.graph.int32(INT32_MAX)), Reason::kOverflow);
        return length;
      }
      // An array on a resizable buffer has the mode kExotic.
      Node* mode = load_int32(b, array, {field::kMode.offset, Width::kUint8, Place::kImmutable});
      return typed_length(
          b, array,
          guard(b, compare(b, Condition::kLess, b.graph.int32(static_cast<int>(ElementMode::kExotic)), mode),
                Reason::kElementKind));
    }
    case KnownBuiltin::kPrivateCurrentValue:
      return current_value(b, unbox(b, arguments[0], kObjectType, anchor(b)));
    case KnownBuiltin::kPrivateHolesAfter: return holes_after(b, info);
    case KnownBuiltin::kPrivateNextKey: return next_key(b, unbox(b, arguments[0], kObjectType, anchor(b)));
    case KnownBuiltin::kPrivateToObject: return check(b, arguments[0], kObjectType);
    case KnownBuiltin::kPrivateIsCallable:
      return runtime().holds(Invariant::kNoUndetectableObjects)
                 ? type_test(b, arguments[0], TypeName::kFunction)
                 : nullptr;
    case KnownBuiltin::kPrivateToLength: {
      Node* length = to_index(b, arguments[0], 0);
      guard(b, compare(b, Condition::kLessEqual, b.graph.int32(0), length), Reason::kOverflow);
      return length;
    }
    default: return nullptr;
  }
}

}  // namespace tercel::ir
