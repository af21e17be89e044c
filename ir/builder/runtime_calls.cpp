#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

void Builder::publish() {
  store_slot(scope_->depth + offsetof(Frame, site) / sizeof(Value),
             graph_.word(reinterpret_cast<uintptr_t>(site()) | Frame::kOptimizedSite));
}

Node* Builder::call_address(uintptr_t function, Rep rep, Type type, Inputs arguments, Places writes) {
  publish();
  emit({.op = Op::kStore,
        .inputs = {frame_, address(&runtime().top_frame)},
        .access = {0, Width::kWord, Place::kFrame}});
  return emit({.op = Op::kCallHelper,
               .rep = rep,
               .type = type,
               .inputs = std::move(arguments),
               .bits = function,
               .writes = writes | kWhatCollectionWrites});
}

Builder::Scope* Builder::catching_scope() const {
  Scope* scope = scope_;
  while (scope && !scope->code->bytecode->handler_for(scope->instruction)) scope = scope->outer;
  return scope;
}

void Builder::throw_to_handler(Scope& scope, Path path) {
  path.slots.resize(scope.origin + kFirstArgumentRegister + scope.argument_slots);
  path.checkpoint = nullptr;
  Scope* const thrower = std::exchange(scope_, &scope);
  jump_to(scope.code->bytecode->handler_for(scope.instruction), std::move(path));
  scope_ = thrower;
}

// One exit serves an exception, a broken assumption, and the guards that follow.
Node* Builder::after_call(Node* result) {
  scope_->site = nullptr;  // What record_calls wrote is no longer kept up.
  prune_for_call();
  path_.shapes.clear();
  path_.checkpoint = capture(result);
  Node* is_valid = equals(load_int32(address(&data_.must_exit), {0, Width::kUint8, Place::kVolatile}), 0);
  Node* returned = result->rep != Rep::kValue
                       ? graph_.boolean(true)
                       : compare(Condition::kNotEqual, result, graph_.boxed(Value::exception()));
  Scope* catcher = scope_->instruction->info().effects & kThrows ? catching_scope() : nullptr;
  const bool has_edge = catcher && catcher->code->bytecode->handler_for(catcher->instruction)->seen;
  guard(is_valid, Reason::kAfterCall);
  if (has_edge) {
    throw_to_handler(*catcher, split(returned, Likelihood::kLikely));
  } else if (!catcher && request_.passes_exceptions && !returned->is_constant()) {
    Path goes_on = split(invert(returned), Likelihood::kUnlikely);
    emit({.op = Op::kReturn, .inputs = {result}});
    path_ = std::move(goes_on);
  } else {
    // An exit into a handler is to blame, so that the next code has an edge to it.
    guard(returned, catcher ? Reason::kUnreached : Reason::kAfterCall);
  }
  return result;
}

Node* Builder::call_operation(Places writes) {
  Instruction& op = *scope_->instruction;
  Inputs arguments = {address(&realm()), address(&op)};
  for (int i = 0; i < op.info().inputs; ++i) arguments.push_back(box(input(i)));
  if (op.info().has_range) {
    const auto& range = op.payload_as<RangePayload>();
    for (int i = 0; i < range.count; ++i) box(get(range.first + i));
    for (int i = 0; i < range.count; ++i) store_slot(range.first + i, get(range.first + i));
    arguments.push_back(compute(
        Op::kAdd, frame_, graph_.word((range.first - static_cast<int64_t>(scope_->depth)) * sizeof(Value))));
  }
  if (op.opcode == Opcode::kSaveFrame) {
    scope_->code->liveness().at_block(op.jump_target()).for_each([&](Register index) {
      store_slot(index, get(index));
    });
  }
  return call_address(operation_address(op.opcode), Rep::kValue,
                      op.info().branches ? kBooleanType | kUndefinedType : kAnyType, std::move(arguments),
                      writes);
}

Node* Builder::generic() {
  if (!(scope_->instruction->info().effects & ~kReads)) return call_operation(0);
  if (scope_->instruction->info().effects & kThrows) record_calls();
  return after_call(call_operation(kEverywhere));
}

Node* Builder::generic_on_primitives() {
  const Instruction& op = *scope_->instruction;
  if ((op.seen & kSawObject) || !speculates()) return generic();
  for (int i = 0; i < op.info().inputs; ++i) {
    if (input(i)->type == kObjectType) return generic();
  }
  for (int i = 0; i < op.info().inputs; ++i) guard(invert(has_type(input(i), kObjectType)), Reason::kType);
  Node* result = call_operation(0);
  // The interpreter does it again, and throws in its own frame.
  guard(compare(Condition::kNotEqual, result, graph_.boxed(Value::exception())), Reason::kType);
  return result;
}

void Builder::visit_throw() {
  Scope* catcher = catching_scope();
  if (exit_if_unreached(catcher && !catcher->code->bytecode->handler_for(catcher->instruction)->seen)) return;
  Node* exception = call_operation(0);
  if (catcher) return throw_to_handler(*catcher, leave());
  emit({.op = Op::kReturn, .inputs = {exception}});
  path_ = {};
}

}  // namespace tercel::ir
