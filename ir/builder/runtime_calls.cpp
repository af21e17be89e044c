// Publishes the frame before a call, and afterwards checks for exceptions and broken assumptions.

#include "ir/builder/runtime_calls.h"

#include "ir/builder/call_records.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/walk.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

void throw_to_handler(Builder& b, const Body& catcher, Path path) {
  if (!path.is_reachable()) return;
  b.flow.swap(path);
  b.registers.end_with(catcher);
  b.checkpoints.note_effect();
  b.cursor.within(catcher, [&] { jump_to(b, catcher.handler(), b.flow.leave()); });
  b.flow.swap(path);
}

}  // namespace

void publish(Builder& b) {
  store_slot(b, b.cursor.body().depth + offsetof(Frame, site) / sizeof(Value),
             b.graph.word(reinterpret_cast<uintptr_t>(b.cursor.site()) | Frame::kOptimizedSite));
}

Node* call_address(Builder& b, uintptr_t function, Rep rep, Type type, Inputs arguments, Places writes) {
  publish(b);
  emit(b, {.op = Op::kStore,
           .inputs = {b.frame_pointer, address(b, &runtime().top_frame)},
           .access = {0, Width::kWord, Place::kFrame}});
  return emit(b, {.op = Op::kCallHelper,
                  .rep = rep,
                  .type = type,
                  .inputs = std::move(arguments),
                  .detail = Callee{function},
                  .writes = writes | kWhatCollectionWrites});
}

// One exit serves an exception, a broken assumption, and the guards that follow.
Node* after_call(Builder& b, Node* result) {
  b.cursor.set_site(nullptr);  // What record_calls wrote is no longer kept up.
  b.registers.prune_for_call();
  b.shapes.forget_all();
  b.checkpoints.resume_after(result);
  Node* is_valid =
      equals(b, load_int32(b, address(b, &b.data.must_exit), {0, Width::kUint8, Place::kVolatile}), 0);
  Node* returned = result->rep != Rep::kValue
                       ? b.graph.boolean(true)
                       : compare(b, Condition::kNotEqual, result, b.graph.boxed(Value::exception()));
  const Body* catcher = b.cursor.instruction().info().effects & kThrows ? b.cursor.catcher() : nullptr;
  const bool has_edge = catcher && catcher->handler()->payload_as<ReachFeedback>().was_reached;
  guard(b, is_valid, Reason::kAfterCall);
  if (has_edge) {
    throw_to_handler(b, *catcher, b.flow.split(returned, Likelihood::kLikely));
  } else if (!catcher && b.request.passes_exceptions && !returned->is_constant()) {
    Path goes_on = b.flow.split(invert(b, returned), Likelihood::kUnlikely);
    emit(b, {.op = Op::kReturn, .inputs = {result}});
    b.flow.resume(std::move(goes_on));
  } else {
    // An exit into a handler is to blame, so that the next code has an edge to it.
    guard(b, returned, catcher ? Reason::kUnreached : Reason::kAfterCall);
  }
  return result;
}

Node* call_operation(Builder& b, Places writes) {
  Instruction& op = b.cursor.instruction();
  Inputs arguments = {address(b, &b.cursor.realm()), address(b, &op)};
  for (int i = 0; i < op.info().inputs; ++i) arguments.push_back(box(b, b.registers.input(i)));
  if (op.info().has_range) {
    const auto& range = op.payload_as<RangePayload>();
    for (int i = 0; i < range.count; ++i) box(b, b.registers.get(range.first + i));
    for (int i = 0; i < range.count; ++i) store_slot(b, range.first + i, b.registers.get(range.first + i));
    b.cursor.note_filled_range();
    arguments.push_back(
        compute(b, Op::kAdd, b.frame_pointer,
                b.graph.word((range.first - static_cast<int64_t>(b.cursor.body().depth)) * sizeof(Value))));
  }
  if (op.opcode == Opcode::kSaveFrame) {
    b.cursor.code().live_at(op.jump_target()).for_each([&](Register index) {
      store_slot(b, index, b.registers.get(index));
    });
  }
  return call_address(b, operation_address(op.opcode), Rep::kValue,
                      op.info().branches ? kBooleanType | kUndefinedType : kAnyType, std::move(arguments),
                      writes);
}

Node* generic(Builder& b) {
  if (!(b.cursor.instruction().info().effects & ~kReads)) return call_operation(b, 0);
  if (b.cursor.instruction().info().effects & kThrows) record_calls(b);
  return after_call(b, call_operation(b, kEverywhere));
}

Node* generic_on_primitives(Builder& b) {
  const Instruction& op = b.cursor.instruction();
  if ((op.types_seen & kSawObject) || !b.cursor.speculates()) return generic(b);
  for (int i = 0; i < op.info().inputs; ++i) {
    if (b.registers.input(i)->type == kObjectType) return generic(b);
  }
  for (int i = 0; i < op.info().inputs; ++i)
    guard(b, invert(b, has_type(b, b.registers.input(i), kObjectType)), Reason::kType);
  Node* result = call_operation(b, 0);
  // The interpreter does it again, and throws in its own frame.
  guard(b, compare(b, Condition::kNotEqual, result, b.graph.boxed(Value::exception())), Reason::kType);
  return result;
}

bool expects_plain_data(Builder& b) {
  return !(b.cursor.instruction().types_seen & kSawMoreThanData) && b.request.prunes_unreached &&
         b.cursor.speculates();
}

Node* finish_plain_read(Builder& b, Node* value) {
  if (!expects_plain_data(b)) {
    return choose(
        b, has_type(b, value, kHoleType), [&] { return generic(b); }, [&] { return value; },
        Likelihood::kUnlikely);
  }
  Node* token = guard(b, invert(b, has_type(b, value, kHoleType)), Reason::kUnreached);
  return emit(
      b, {.op = Op::kRefine, .rep = Rep::kValue, .type = kScriptType, .inputs = {value}, .token = token});
}

void write_megamorphically(Builder& b, Node* base, Node* key, Node* value) {
  // The extra branch is not worth compiling for a write that seldom runs.
  constexpr float kMinFrequency = 0.25;
  if (b.inlining.call_frequency() < kMinFrequency) return static_cast<void>(generic(b));
  Node* is_done = emit(b, {.op = Op::kCallHelper,
                           .rep = Rep::kInt32,
                           .type = kInt32Type,
                           .inputs = {box(b, base), box(b, key), box(b, value)},
                           .detail = callee_of(write_megamorphic),
                           .writes = kEverywhere});
  b.shapes.forget_all();
  b.checkpoints.note_effect();
  if_set(b, equals(b, is_done, 0), [&] { generic(b); });
}

void visit_throw(Builder& b) {
  const Body* catcher = b.cursor.catcher();
  if (exit_if_unreached(b, catcher && !catcher->handler()->payload_as<ReachFeedback>().was_reached)) return;
  if (!catcher && b.cursor.is_in_generator()) return exit_for(b, Reason::kUnreached);
  Node* exception = call_operation(b, 0);
  if (catcher) return throw_to_handler(b, *catcher, b.flow.leave());
  emit(b, {.op = Op::kReturn, .inputs = {exception}});
  b.flow.end();
}

}  // namespace tercel::ir
