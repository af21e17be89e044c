// Tests the observers' flags, and calls out only when one is set.

#include "ir/builder/observers.h"

#include "engine/vm/diagnostics/sampler.h"
#include "ir/builder/calls.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/purity/purity.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

bool takes_own_samples(const FunctionCode& code) {
  // A tick knows the inlined calls by its address.
  const Sampler* sampler = Sampler::current();
  if (!runtime().options.is_sampled || (sampler && sampler->ticks.count() > 0)) return false;
  for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end(); each = each->next()) {
    if (each->opcode == Opcode::kLoop) return true;
  }
  return !is_tiny(code);
}

void report_call(Builder& b, Node* callee, std::optional<size_t> argument_count) {
  if (!b.cursor.body().is_pure) return;
  bool is_impure = true;
  if (argument_count) {
    FunctionCode* code = known_code(b, callee);
    if (code && code->bytecode && is_pure(*code)) return b.counters.note_pure_call(*code, *argument_count);
    // A builtin's frame lies within its caller's.
    const auto* native = constant_as<NativeFunction>(callee);
    if (native && native->is_pure) return;
    is_impure = native || (code && code->bytecode);
  }
  // Code that makes such a call is seldom followed. Only a real call can start that, so the passes leave one
  // of these guards between two.
  if (is_impure && b.cursor.failures() == 0) {
    Node* mark = emit(b, {.op = Op::kLoad,
                          .rep = Rep::kWord,
                          .inputs = {address(b, &runtime().observers.stack_mark)},
                          .access = {0, Width::kWord, Place::kFlags}});
    guard(b, compare(b, Condition::kEqual, mark, b.graph.word(0)), Reason::kFollowed);
    return;
  }
  if_set(b, compare(b, Condition::kNotEqual, b.counters.stack_mark(), b.graph.word(0)), [&] {
    const uint32_t distance = b.cursor.body().depth - b.cursor.frame_offset(argument_count.value_or(0));
    emit(b, {.op = Op::kCallHelper,
             .rep = Rep::kInt32,
             .inputs = {box(b, callee), argument_count ? compute(b, Op::kSubtract, b.frame_pointer,
                                                                 b.graph.word(distance * sizeof(Value)))
                                                       : b.graph.word(0)},
             .detail = callee_of(observe_call)});
  });
}

void report_typed_read(Builder& b, Node* array) {
  if (!b.cursor.body().is_pure || b.assume(Invariant::kNoSharedBuffers)) return;
  if_set(b, compare(b, Condition::kNotEqual, b.counters.stack_mark(), b.graph.word(0)), [&] {
    emit(b, {.op = Op::kCallHelper,
             .rep = Rep::kInt32,
             .inputs = {box(b, array)},
             .detail = callee_of(observe_typed_read)});
  });
}

void offer_sample(Builder& b) {
  if (!runtime().options.is_sampled) return;
  Node* wanted =
      load_int32(b, address(b, &runtime().observers.wants_sample), {0, Width::kUint8, Place::kVolatile});
  if_set(b, compare(b, Condition::kNotEqual, wanted, b.graph.int32(0)), [&] {
    emit(b, {.op = Op::kCallHelper,
             .rep = Rep::kInt32,
             .inputs = {b.frame_pointer, address(b, b.cursor.site())},
             .detail = callee_of(take_sample)});
  });
}

}  // namespace tercel::ir
