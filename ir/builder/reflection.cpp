// Each answers the usual case in line, and makes the call for any other.

#include "ir/builder/reflection.h"

#include "engine/vm/feedback/cached_access.h"
#include "ir/builder/calls.h"
#include "ir/builder/crowded_sites.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

namespace {

Node* is_true(Builder& b, Node* boolean) {
  return compare(b, Condition::kEqual, boolean, b.graph.boxed(Value::boolean(true)));
}

Node* has_own(Builder& b, const CallInfo& info, Node* base, Node* key) {
  return has_own_by_table(b, base, key, [&] {
    Node* answer = emit(b, {.op = Op::kCallHelper,
                            .rep = Rep::kValue,
                            .type = kBooleanType | kHoleType,
                            .inputs = {box(b, base), box(b, key)},
                            .detail = callee_of(has_own_if_known)});
    return choose(
        b, has_type(b, answer, kHoleType), [&] { return is_true(b, call_out(b, info)); },
        [&] { return is_true(b, answer); });
  });
}

int32_t are_the_same(Value left, Value right) { return same_value(left, right); }

Node* is_same_value(Builder& b, Node* left, Node* right) {
  left = box(b, left);
  right = box(b, right);
  return choose(
      b,
      compute(b, Op::kOr, has_type(b, left, kDoubleType | kStringType | kBigIntType),
              has_type(b, right, kDoubleType)),
      [&] { return equals(b, call_helper(b, are_the_same, Rep::kInt32, kInt32Type, {left, right}), 1); },
      [&] { return compare(b, Condition::kEqual, left, right); });
}

// A proxy's shape has no prototype, so it leads to the call.
Node* prototype_of(Builder& b, const CallInfo& info) {
  Node* value = info.arguments[0];
  const auto ask = [&] { return call_out(b, info); };
  const auto read = [&] {
    Node* found = load_prototype(b, unbox(b, value, kObjectType, anchor(b)));
    return choose(b, has_type(b, found, kObjectType), [&] { return found; }, ask, Likelihood::kLikely);
  };
  return choose(b, has_type(b, value, kObjectType), read, ask, Likelihood::kLikely);
}

}  // namespace

Node* object_intrinsic(Builder& b, KnownBuiltin which, const CallInfo& info) {
  switch (which) {
    case KnownBuiltin::kHasOwnProperty: return has_own(b, info, info.receiver, info.arguments[0]);
    case KnownBuiltin::kObjectHasOwn: return has_own(b, info, info.arguments[0], info.arguments[1]);
    case KnownBuiltin::kObjectIs: return is_same_value(b, info.arguments[0], info.arguments[1]);
    default: return prototype_of(b, info);
  }
}

}  // namespace tercel::ir
