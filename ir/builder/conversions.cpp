// Nothing records the types of a builtin's arguments, so these do not guess: any other type makes the usual
// call.

#include "ir/builder/conversions.h"

#include "engine/base/numbers.h"
#include "ir/builder/calls.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"

namespace tercel::ir {
namespace {

Node* test_number(Builder& b, KnownBuiltin which, Node* number) {
  const bool asks_nan = which == KnownBuiltin::kIsNaN || which == KnownBuiltin::kNumberIsNaN;
  if (number->rep == Rep::kInt32) return b.graph.boolean(!asks_nan);
  if (asks_nan) return compare(b, Condition::kNotEqual, number, number);
  if (which == KnownBuiltin::kNumberIsSafeInteger) {
    return compute(
        b, Op::kAnd, compare(b, Condition::kEqual, compute(b, Op::kTrunc, number), number),
        compare(b, Condition::kLessEqual, compute(b, Op::kAbs, number), b.graph.number(kMaxSafeInteger)));
  }
  // An infinity less itself is NaN.
  Node* whole = which == KnownBuiltin::kNumberIsInteger ? compute(b, Op::kTrunc, number) : number;
  return compare(b, Condition::kEqual, compute(b, Op::kSubtract, number, whole), b.graph.number(0));
}

}  // namespace

Node* conversion_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info) {
  using enum KnownBuiltin;
  Node* value = info.arguments[0];
  if (which == kBoolean) return truthiness(b, value);
  const auto where_it_is = [&](Type type, absl::FunctionRef<Node*(Node*)> build) -> Node* {
    if (!(value->type & type)) return nullptr;
    const bool converts = which != kNumberIsFinite && which != kNumberIsInteger && which != kNumberIsNaN &&
                          which != kNumberIsSafeInteger;
    return choose(
        b, has_type(b, value, type),
        [&] {
          return build(is_within(value->type, type) && value->rep != Rep::kValue
                           ? value
                           : unbox(b, value, type, anchor(b)));
        },
        [&] { return converts ? call_out(b, info) : b.graph.boolean(false); });
  };
  const auto itself = [&](Node*) { return value; };
  switch (which) {
    case kNumber: return where_it_is(kNumberType, itself);
    case kObject: return where_it_is(kObjectType, itself);
    case kString: return where_it_is(kStringType, itself);
    case kParseInt: {
      const bool is_decimal = info.arguments.size() == 1 || info.arguments[1] == b.graph.int32(10);
      return is_decimal ? where_it_is(kInt32Type, [](Node* integer) { return integer; }) : nullptr;
    }
    default: return where_it_is(kNumberType, [&](Node* number) { return test_number(b, which, number); });
  }
}

}  // namespace tercel::ir
