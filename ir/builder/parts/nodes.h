#pragma once

// Making nodes, and choosing between two ways to make one.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* choose(Builder& b, Node* condition, absl::FunctionRef<Node*()> if_true,
             absl::FunctionRef<Node*()> if_false, Likelihood likelihood = Likelihood::kEven);
Node* emit(Builder& b, Node node);
Node* constant(Builder& b, Value value);
Node* cell(Builder& b, const Cell* cell);
Node* compute(Builder& b, Op op, Node* left, Node* right = nullptr, Range range = {});
Node* compare(Builder& b, Condition condition, Node* left, Node* right);
Node* select(Builder& b, Node* condition, Node* if_true, Node* if_false);
Node* convert(Builder& b, Node* value, Rep rep);
Node* as_unsigned(Builder& b, Node* int32);
void if_set(Builder& b, Node* flag, absl::FunctionRef<void()> rare);

inline Node* anchor(Builder& b) { return emit(b, {.op = Op::kAnchor}); }

template <class T>
Node* address(Builder& b, T* pointer) {
  return b.graph.word(reinterpret_cast<uintptr_t>(pointer));
}

inline Node* equals(Builder& b, Node* left, int32_t right) {
  return compare(b, Condition::kEqual, left, b.graph.int32(right));
}

// The same bits, as a word or a double.
inline Node* reinterpret(Builder& b, Node* value, Rep rep) {
  return emit(b, {.op = Op::kReinterpret,
                  .rep = rep,
                  .type = rep == Rep::kDouble ? kNumberType : Type{0},
                  .inputs = {value}});
}
inline Node* invert(Builder& b, Node* condition) {
  return compute(b, Op::kXor, condition, b.graph.boolean(true));
}

template <class Function>
Node* call_pure(Builder& b, Function* function, Rep rep, Type type, const Inputs& arguments) {
  return emit(
      b, {.op = Op::kCallPure, .rep = rep, .type = type, .inputs = arguments, .detail = callee_of(function)});
}

inline Node* undefined(Builder& b) { return constant(b, Value::undefined()); }

}  // namespace tercel::ir
