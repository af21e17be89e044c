// In an inlined function the arguments are nodes already, so most of this makes no code.

#include "ir/builder/arguments.h"

#include "ir/builder/calls.h"
#include "ir/builder/comparisons.h"
#include "ir/builder/elements.h"
#include "ir/builder/intrinsics.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

Node* visit_argument_count(Builder& b) {
  if (b.cursor.body().outer) return b.graph.int32(static_cast<int32_t>(b.cursor.body().argument_count));
  return load_int32(b, b.frame_pointer, {offsetof(Frame, argument_count), Width::kInt32, Place::kFrame},
                    nullptr, kLengthRange);
}

Node* visit_load_argument(Builder& b) {
  Node* key = b.registers.input(0);
  Node* hole = constant(b, Value::hole());
  const auto pick = [&] {
    Node* index = unbox(b, key, kInt32Type, anchor(b));
    if (!b.cursor.body().outer) {
      const auto read = [&](Node* token) {
        return load(b, b.frame_pointer, {sizeof(Frame), Width::kWord, Place::kFrame}, Rep::kValue,
                    kScriptType, token, index);
      };
      return within(b, index, visit_argument_count(b), true, read, [&] { return hole; });
    }
    if (index->is_constant()) {
      const auto position = static_cast<uint32_t>(index->int32());
      return position < b.cursor.body().argument_count ? b.registers.get(kFirstArgumentRegister + position)
                                                       : hole;
    }
    Node* result = box(b, hole);
    for (int32_t i = 0; std::cmp_less(i, b.cursor.body().argument_count); ++i) {
      Node* argument = box(b, b.registers.get(kFirstArgumentRegister + i));
      result = select(b, equals(b, index, i), argument, result);
    }
    return result;
  };
  return choose(b, has_type(b, key, kInt32Type), pick, [&] { return hole; }, Likelihood::kLikely);
}

Node* visit_apply_test(Builder& b) {
  const auto* method = constant_as<NativeFunction>(b.registers.input(0));
  if (!method || method->known != KnownBuiltin::kFunctionApply) return generic(b);
  return type_test(b, b.registers.input(1), TypeName::kFunction);
}

Node* visit_forward_arguments(Builder& b) {
  if (!b.cursor.body().outer) return generic(b);
  CallInfo info{b.registers.input(0), b.registers.input(1)};
  for (uint32_t i = 0; i < b.cursor.body().argument_count; ++i)
    info.arguments.push_back(b.registers.get(kFirstArgumentRegister + i));
  return call(b, std::move(info));
}

// An array that has not been made is spread as `apply` would spread it.
Node* visit_call_spread(Builder& b, bool is_iterable, const Inputs& leading) {
  Node* list = b.registers.input(2);
  const bool is_plain =
      b.virtuals.contents_of(list) &&
      load_cell(b, list, field::kShape) == cell(b, b.cursor.realm().common_shape(CommonShape::kArray));
  if (is_plain && b.cursor.speculates() && (!is_iterable || b.assume(Protocol::kArrayIteration))) {
    Node* result = apply_intrinsic(b, {nullptr, b.registers.input(0), {b.registers.input(1), list}}, leading);
    if (result || !b.flow.is_reachable()) return result;
  }
  return generic(b);
}

}  // namespace tercel::ir
