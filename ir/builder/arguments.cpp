// Reading and passing on a call's arguments, with no object to hold them.

#include "ir/builder/builder.h"

namespace tercel::ir {

Node* Builder::visit_argument_count() {
  if (scope_->outer) return graph_.int32(static_cast<int32_t>(scope_->argument_count));
  return unbox(call_operation(0), kInt32Type, anchor());
}

Node* Builder::visit_load_argument() {
  if (!scope_->outer) return call_operation(0);
  Node* key = input(0);
  Node* hole = constant(Value::hole());
  const auto pick = [&] {
    Node* index = unbox(key, kInt32Type, anchor());
    if (index->is_constant()) {
      const auto position = static_cast<uint32_t>(index->int32());
      return position < scope_->argument_count ? get(kFirstArgumentRegister + position) : hole;
    }
    Node* result = box(hole);
    for (int32_t i = 0; std::cmp_less(i, scope_->argument_count); ++i) {
      Node* argument = box(get(kFirstArgumentRegister + i));
      result = select(equals(index, i), argument, result);
    }
    return result;
  };
  return choose(has_type(key, kInt32Type), pick, [&] { return hole; }, Likelihood::kLikely);
}

Node* Builder::visit_apply_test() {
  const auto* method = constant_as<NativeFunction>(input(0));
  if (!method || method->known != KnownBuiltin::kFunctionApply) return generic();
  return type_test(input(1), TypeName::kFunction);
}

Node* Builder::visit_forward_arguments() {
  if (!scope_->outer) return generic();
  CallInfo info{input(0), input(1)};
  for (uint32_t i = 0; i < scope_->argument_count; ++i)
    info.arguments.push_back(get(kFirstArgumentRegister + i));
  return call(std::move(info));
}

// An array that has not been made is spread as `apply` would spread it.
Node* Builder::visit_call_spread(bool is_iterable) {
  Node* list = input(2);
  const bool is_plain =
      contents_of(list) && load_cell(list, field::kShape) == cell(realm().common_shape(CommonShape::kArray));
  if (is_plain && speculates() && (!is_iterable || assume(Protocol::kArrayIteration))) {
    Node* result = apply_intrinsic({nullptr, input(0), {input(1), list}});
    if (result || !path_.block) return result;
  }
  return generic();
}

}  // namespace tercel::ir
