#pragma once

// How a HasType node tests a boxed value, for both back ends. It takes the first test that covers a part of
// the wanted types, and so on until none is left.

#include <algorithm>

#include "ir/graph.h"

namespace tercel::ir {

struct TypeTest {
  Type type;
  // It compares the value's upper half with `operand`. Otherwise the whole value, less `first`.
  bool is_on_tag;
  Condition holds;
  int64_t operand;
  int64_t first = 0;
};

// The tests of the tag come first, so that they can share it.
inline constexpr TypeTest kTypeTests[] = {
    {kNumberType, true, Condition::kBelowEqual, kInt32Tag},
    {kDoubleType, true, Condition::kBelow, kInt32Tag},
    {kInt32Type, true, Condition::kEqual, kInt32Tag},
    {kObjectType, true, Condition::kEqual, kObjectTag},
    {kStringType, true, Condition::kEqual, kStringTag},
    {kSymbolType, true, Condition::kEqual, kSymbolTag},
    {kBigIntType, true, Condition::kEqual, kBigIntTag},
    {kCellType, true, Condition::kEqual, kCellTag},
    {kNullishType | kBooleanType, false, Condition::kBelow, 4, Value::kUndefined},
    {kNullishType, false, Condition::kBelow, 2, Value::kUndefined},
    {kBooleanType, false, Condition::kBelow, 2, Value::kFalse},
    {kUndefinedType, false, Condition::kEqual, Value::kUndefined},
    {kNullType, false, Condition::kEqual, Value::kNull},
    {kHoleType, false, Condition::kEqual, Value::kHole},
};

inline const TypeTest& first_test_for(Type type) {
  const auto* test =
      std::ranges::find_if(kTypeTests, [&](const TypeTest& each) { return is_within(each.type, type); });
  TERCEL_CHECK(test != std::end(kTypeTests));
  return *test;
}

inline bool compares_only_tag(Type type) {
  const TypeTest& test = first_test_for(type);
  return test.is_on_tag && test.type == type;
}

}  // namespace tercel::ir
