#include <cmath>

#include "engine/value/number.h"
#include "engine/vm/host.h"
#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

using DoubleFunction = double(double);

constexpr int kMaxSpreadArguments = 16;

uint32_t likely_mode(const Node* value) {
  const ElementMode mode = value->rep == Rep::kInt32    ? ElementMode::kInt32
                           : value->rep == Rep::kDouble ? ElementMode::kDouble
                                                        : ElementMode::kValue;
  return 1U << static_cast<int>(mode) |
         (value->rep == Rep::kValue ? 1U << static_cast<int>(ElementMode::kInt32) : 0);
}

}  // namespace

Node* Builder::check_kind(Node* object, CellKind kind) {
  return guard(equals(load_int32(object, field::kKind), static_cast<int>(kind)), Reason::kObjectKind);
}

Node* Builder::math_extreme(bool is_max, Node* left, Node* right) {
  if (left->rep == Rep::kInt32 && right->rep == Rep::kInt32) {
    Node* is_less = compare(Condition::kLess, left, right);
    return is_max ? select(is_less, right, left) : select(is_less, left, right);
  }
  left = to_double(left);
  right = to_double(right);
  Node* is_less = compare(Condition::kLess, left, right);
  Node* ordered = is_max ? select(is_less, right, left) : select(is_less, left, right);
  // Equal values differ only as zeros, whose sum is the greater one; and a sum is NaN if either is.
  Node* zeros = is_max ? compute(Op::kAdd, left, right)
                       : compute(Op::kNegate, compute(Op::kSubtract, compute(Op::kNegate, left), right));
  Node* is_same = compute(Op::kAnd, compare(Condition::kEqual, left, right),
                          compare(Condition::kNotEqual, left, graph_.number(0)));
  Node* is_plain =
      compute(Op::kOr, compute(Op::kOr, is_less, compare(Condition::kLess, right, left)), is_same);
  return select(is_plain, ordered, zeros);
}

Node* Builder::math_intrinsic(KnownBuiltin which, const Inputs& arguments) {
  const bool is_binary = which == KnownBuiltin::kMathImul || which == KnownBuiltin::kMathPow ||
                         which == KnownBuiltin::kMathMax || which == KnownBuiltin::kMathMin;
  if (arguments.size() < (is_binary ? 2 : 1)) return nullptr;
  if (std::any_of(arguments.begin(), arguments.end(),
                  [](const Node* argument) { return !(argument->type & kNumberType); }))
    return nullptr;
  Node* first = arguments[0];
  const auto through = [&](DoubleFunction* function) {
    return call_pure(function, Rep::kDouble, kNumberType, {to_double(first)});
  };
  // The first guess is that a rounded number is wanted as an int32.
  const auto rounded = [&](absl::FunctionRef<Node*(Node*)> round) {
    if (first->rep == Rep::kInt32) return first;
    Node* result = round(to_double(first));
    return failures() == 0 ? to_int32(result) : result;
  };
  const uint8_t may_be_double = failures() == 0 ? 0 : kSawDouble;
  switch (which) {
    case KnownBuiltin::kMathAbs:
      if (first->rep != Rep::kInt32 || failures() > 0) return compute(Op::kAbs, to_double(first));
      return select(compare(Condition::kLess, first, graph_.int32(0)),
                    int32_arithmetic(Op::kSubtract, graph_.int32(0), first), first);
    case KnownBuiltin::kMathFloor: return rounded([&](Node* number) { return compute(Op::kFloor, number); });
    case KnownBuiltin::kMathCeil: return rounded([&](Node* number) { return compute(Op::kCeil, number); });
    case KnownBuiltin::kMathTrunc: return rounded([&](Node* number) { return compute(Op::kTrunc, number); });
    case KnownBuiltin::kMathRound:
      return rounded([&](Node* number) {
        Node* up = compute(Op::kCeil, number);
        Node* is_too_far = compare(Condition::kLess, number, compute(Op::kSubtract, up, graph_.number(0.5)));
        return select(is_too_far, compute(Op::kSubtract, up, graph_.number(1)), up);
      });
    case KnownBuiltin::kMathSqrt: return compute(Op::kSqrt, to_double(first));
    case KnownBuiltin::kMathFround: return compute(Op::kRoundToFloat, to_double(first));
    case KnownBuiltin::kMathClz32:
      return compute(Op::kLeadingZeros, truncate(first, may_be_double), nullptr, {0, 32});
    case KnownBuiltin::kMathImul:
      first = truncate(first, may_be_double);
      return compute(Op::kMultiply, first, truncate(arguments[1], may_be_double));
    case KnownBuiltin::kMathPow:
      first = to_double(first);
      return call_pure(number_power, Rep::kDouble, kNumberType, {first, to_double(arguments[1])});
    case KnownBuiltin::kMathSin: return through(std::sin);
    case KnownBuiltin::kMathCos: return through(std::cos);
    case KnownBuiltin::kMathExp: return through(std::exp);
    case KnownBuiltin::kMathLog: return through(std::log);
    default:
      for (size_t i = 1; i < arguments.size(); ++i)
        first = math_extreme(which == KnownBuiltin::kMathMax, first, arguments[i]);
      return first;
  }
}

Node* Builder::string_intrinsic(KnownBuiltin which, const CallInfo& info) {
  if (info.arguments.size() != 1 || !(info.arguments[0]->type & kNumberType)) return nullptr;
  if (which == KnownBuiltin::kStringFromCharCode) {
    return string_from_code(compute(Op::kAnd, truncate(info.arguments[0], failures() ? kSawDouble : 0),
                                    graph_.int32(UINT16_MAX), {0, UINT16_MAX}));
  }
  if (!(info.receiver->type & kStringType)) return nullptr;
  Node* string = check(info.receiver, kStringType);
  Node* index = to_index(info.arguments[0], failures() ? ElementFeedback::kDoubleKey : 0);
  const bool wants_code = which == KnownBuiltin::kStringCharCodeAt;
  return within(
      index, load_int32(string, field::kSize, nullptr, {0, String::kMaxLength}),
      failures() > 0 || !wants_code,
      [&](Node* token) {
        return wants_code ? character_code(string, index, token)
                          : string_from_code(character_code(string, index, token));
      },
      [&] { return wants_code ? constant(Value::nan()) : constant(String::empty()); });
}

Node* Builder::array_intrinsic(KnownBuiltin which, const CallInfo& info) {
  if (which == KnownBuiltin::kArrayIsArray) {
    if (info.arguments.empty()) return nullptr;
    Node* value = info.arguments[0];
    const auto test_kind = [&] {
      Node* kind = load_int32(unbox(value, kObjectType, anchor()), field::kKind);
      guard(compare(Condition::kNotEqual, kind, graph_.int32(static_cast<int>(CellKind::kProxy))),
            Reason::kShape);
      return equals(kind, static_cast<int>(CellKind::kArray));
    };
    return choose(has_type(value, kObjectType), test_kind, [&] { return graph_.boolean(false); });
  }
  const size_t expected = which == KnownBuiltin::kArrayPop ? 0 : which == KnownBuiltin::kArrayPush ? 1 : 3;
  if (info.arguments.size() != expected || !assume(Invariant::kNoInheritedElements)) return nullptr;
  Node* array =
      check(which == KnownBuiltin::kPrivateDefineElement ? info.arguments[0] : info.receiver, kObjectType);
  Node* token =
      guard(has_flags(array, field::kFlags, Object::kPlainArray, Object::kPlainArray), Reason::kShape);
  if (which == KnownBuiltin::kPrivateDefineElement) {
    write_dense(array, to_index(info.arguments[1], 0), info.arguments[2], likely_mode(info.arguments[2]),
                true);
    return undefined();
  }
  Node* length = load_int32(array, field::kArrayLength, token);
  if (which == KnownBuiltin::kArrayPush) {
    write_dense(array, length, info.arguments[0], likely_mode(info.arguments[0]), true);
    return compute(Op::kAdd, length, graph_.int32(1), kLengthRange);
  }

  Node* mode = load_int32(array, field::kMode);
  Node* is_dense =
      guard(compare(Condition::kBelow,
                    compute(Op::kSubtract, mode, graph_.int32(static_cast<int>(ElementMode::kInt32))),
                    graph_.int32(3)),
            Reason::kElementKind);
  Node* elements = load_cell(array, field::kElements, is_dense);
  guard(compare(Condition::kEqual, length, load_int32(elements, field::kUsed)), Reason::kHole);
  const auto take_last = [&] {
    Node* last = compute(Op::kSubtract, length, graph_.int32(1), kLengthRange);
    // A double is also a value.
    Node* item = choose(
        equals(mode, static_cast<int>(ElementMode::kInt32)),
        [&] {
          return load(elements, field::dense_data(ElementMode::kInt32), Rep::kInt32, kInt32Type, anchor(),
                      last);
        },
        [&] {
          Node* value = load(elements, field::dense_data(ElementMode::kValue), Rep::kValue,
                             kScriptType | kHoleType, anchor(), last);
          if (value->type & kHoleType) guard(invert(has_type(value, kHoleType)), Reason::kHole);
          return value;
        });
    store(elements, field::kUsed, last);
    store(array, field::kArrayLength, last);
    Node* quarter = compute(Op::kShiftRight, load_int32(elements, field::kSize), graph_.int32(2));
    if_set(
        compare(Condition::kLess, graph_.int32(Elements::kStackSlack), compute(Op::kSubtract, quarter, last)),
        [&] {
          call_helper(release_unused_elements, Rep::kInt32, kInt32Type, {box(array)},
                      only(Place::kElements) | only(Place::kUsed) | only(Place::kDenseData));
        });
    return item;
  };
  return choose(equals(length, 0), [&] { return undefined(); }, take_last, Likelihood::kUnlikely);
}

Node* Builder::collection_intrinsic(KnownBuiltin which, const CallInfo& info) {
  if (info.arguments.empty()) return nullptr;
  Node* collection = check(info.receiver, kObjectType);
  check_kind(collection, which == KnownBuiltin::kSetHas ? CellKind::kSet : CellKind::kMap);
  const Inputs arguments = {box(collection), box(info.arguments[0])};
  if (which == KnownBuiltin::kMapGet) return call_helper(map_lookup, Rep::kValue, kScriptType, arguments);
  return equals(call_helper(which == KnownBuiltin::kMapHas ? map_contains : set_contains, Rep::kInt32,
                            kInt32Type, arguments),
                1);
}

// The host reads its arguments from the frame, where a double is also a value, and writes over the receiver.
Node* Builder::numeric_host_call(const NativeFunction& function, const CallInfo& info) {
  if (info.arguments.size() < function.length) return nullptr;
  Inputs numbers(info.arguments.begin(), info.arguments.begin() + function.length);
  for (Node*& number : numbers) number = to_double(number);
  const auto* callback = function.captured[0].as<Bytes>()->at<NumericCallback>(sizeof(Cell));
  Node* frame = build_frame({info.callee, undefined(), Inputs(numbers.size(), undefined())});
  const auto slot_of = [](size_t index) {
    return Access{static_cast<int32_t>(index * sizeof(Value)), Width::kFloat64, Place::kFrame};
  };
  for (size_t i = 0; i < numbers.size(); ++i)
    emit({.op = Op::kStore, .inputs = {numbers[i], frame}, .access = slot_of(kFirstArgumentRegister + i)});
  publish_native(frame, numbers.size());
  Node* failure = emit({.op = Op::kCallHelper,
                        .rep = Rep::kInt32,
                        .type = kInt32Type,
                        .inputs = {address(&*function.realm), address(callback), frame},
                        .bits = reinterpret_cast<uintptr_t>(call_numeric_host),
                        .writes = kEverywhere});
  graph_.reads_foreign_doubles = true;
  Path succeeded = split(compare(Condition::kNotEqual, failure, graph_.int32(0)), Likelihood::kUnlikely);
  after_call(call_helper(raise_host_failure, Rep::kValue, kAnyType, {failure}, kEverywhere));
  exit(Reason::kAfterCall);
  path_ = std::move(succeeded);
  return after_call(load(frame, slot_of(kReceiverRegister), Rep::kDouble, kNumberType));
}

// `f.apply(x, list)`, when the list has not been made and so its items are at hand.
Node* Builder::apply_intrinsic(const CallInfo& info) {
  if (info.arguments.size() != 2 || !contents_of(info.arguments[1])) return nullptr;
  Node* list = info.arguments[1];
  const auto kind = static_cast<CellKind>(load_int32(list, field::kKind)->int32());
  if (kind != CellKind::kArray && kind != CellKind::kArguments) return nullptr;
  const std::optional<Property> length =
      cell_at<Shape>(load_cell(list, field::kShape)->bits)->find(names().length);
  const Node* mode = load_int32(list, field::kMode);
  Node* elements = load_cell(list, field::kElements);
  const bool is_empty = elements == cell(runtime().empty_elements);
  if (!length || !mode->is_constant() || (!is_empty && !contents_of(elements))) return nullptr;
  Node* count = is_empty ? graph_.int32(0) : load_int32(elements, field::kUsed);
  const Access stated = kind == CellKind::kArray
                            ? field::kArrayLength
                            : field::named(names().length.as_name(), length->storage, length->offset);
  if (!count->is_constant() || count->int32() > kMaxSpreadArguments ||
      load(list, stated, Rep::kValue, kAnyType) != count)
    return nullptr;
  CallInfo inner{info.receiver, info.arguments[0]};
  for (int i = 0; i < count->int32(); ++i) {
    inner.arguments.push_back(load(elements, field::dense_data(static_cast<ElementMode>(mode->int32())),
                                   Rep::kValue, kAnyType, nullptr, graph_.int32(i)));
    if (inner.arguments.back()->type & kHoleType) return nullptr;
  }
  return call(std::move(inner));
}

Node* Builder::call_intrinsic(const NativeFunction& function, const CallInfo& info) {
  const KnownBuiltin which = function.known;
  const Inputs& arguments = info.arguments;
  if (which == KnownBuiltin::kFunctionCall) {
    return call({info.receiver, arguments.empty() ? undefined() : arguments[0],
                 Inputs(arguments.begin() + !arguments.empty(), arguments.end())});
  }
  if (which == KnownBuiltin::kPrivateCall)
    return call({arguments[0], arguments[1], Inputs(arguments.begin() + 2, arguments.end())});
  if (which == KnownBuiltin::kFunctionApply) return apply_intrinsic(info);
  if (!speculates()) return nullptr;
  if (which <= KnownBuiltin::kMathLog) return math_intrinsic(which, arguments);
  switch (which) {
    case KnownBuiltin::kStringCharAt:
    case KnownBuiltin::kStringCharCodeAt:
    case KnownBuiltin::kStringFromCharCode: return string_intrinsic(which, info);
    case KnownBuiltin::kArrayIsArray:
    case KnownBuiltin::kArrayPush:
    case KnownBuiltin::kArrayPop:
    case KnownBuiltin::kPrivateDefineElement: return array_intrinsic(which, info);
    case KnownBuiltin::kMapGet:
    case KnownBuiltin::kMapHas:
    case KnownBuiltin::kSetHas: return collection_intrinsic(which, info);
    case KnownBuiltin::kHostNumeric: return numeric_host_call(function, info);
    case KnownBuiltin::kDataViewGet:
    case KnownBuiltin::kDataViewSet: return data_view_intrinsic(function, info);
    case KnownBuiltin::kTypedArrayLength: {
      Node* array = check(info.receiver, kObjectType);
      // An array on a resizable buffer has the mode kExotic.
      Node* mode = load_int32(array, {field::kMode.offset, Width::kUint8, Place::kImmutable});
      return typed_length(
          array, guard(compare(Condition::kLess, graph_.int32(static_cast<int>(ElementMode::kExotic)), mode),
                       Reason::kElementKind));
    }
    case KnownBuiltin::kPrivateToObject: return check(arguments[0], kObjectType);
    case KnownBuiltin::kPrivateIsCallable:
      return runtime().holds(Invariant::kNoUndetectableObjects) ? type_test(arguments[0], TypeName::kFunction)
                                                                : nullptr;
    case KnownBuiltin::kPrivateToLength: {
      Node* length = to_index(arguments[0], 0);
      guard(compare(Condition::kLessEqual, graph_.int32(0), length), Reason::kOverflow);
      return length;
    }
    default: return nullptr;
  }
}

}  // namespace tercel::ir
