// Builds the counting of heat, and the lowering of the stack mark.

#include "ir/builder/parts/counters.h"

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"

namespace tercel::ir {

namespace {

// A call is taken to run a part of what it has inlined, up to this many instructions.
constexpr uint32_t kMaxInlinedHeat = 200;
constexpr MemoryAccess kStackMark = {0, Width::kWord, Place::kVolatile};

}  // namespace

Node* Counters::count_heat(int32_t per_event) {
  if (b_.request.counting == BuildRequest::Counting::kNone) return nullptr;
  Node* count = emit_exiting(b_, Op::kCountDown,
                             {address(b_, &b_.data.heat_budget), b_.graph.int32(per_event)}, Reason::kHot);
  return b_.request.counting == BuildRequest::Counting::kInstructions ? count : nullptr;
}

void Counters::set_heat(Node* count, uint32_t amount, bool is_kernel) {
  count->inputs[1] = b_.graph.int32(amount);
  if (!is_kernel || !b_.request.counts_kernels) spare_heats_.push_back(count);
}

void Counters::count_call() {
  if (Node* heat = count_heat(kCallEventHeat)) call_heats_.push_back(heat);
}

void Counters::note_call_of(const FunctionCode* code) {
  is_recursive_ |= code == b_.request.function->code();
  b_.loops.note_call();
}

// One note of the height covers every inlined call, and the frames of the pure functions that are known
// callees. It waits for the first call on each path, since most runs of a recursion make none.
void Counters::prepare_pure_calls() {
  if (!b_.cursor.body().is_pure || !b_.cursor.code().shared().has_call ||
      std::exchange(path_.has_prepared_calls, true))
    return;
  if (b_.request.counts_only_callers) count_call();
  Node* lowest =
      heights_.emplace_back(compute(b_, Op::kSubtract, b_.frame_pointer, b_.graph.word(sizeof(Value))));
  if_set(b_, compare(b_, Condition::kBelow, lowest, stack_mark()), [&] {
    emit(b_, {.op = Op::kStore,
              .inputs = {lowest, address(b_, &runtime().observers.stack_mark)},
              .access = kStackMark});
  });
}

void Counters::note_pure_call(FunctionCode& code, size_t argument_count) {
  pure_call_slots_ =
      std::max(pure_call_slots_,
               b_.cursor.body().depth - b_.cursor.frame_offset(argument_count) + slots_below_call(code));
}

Node* Counters::stack_mark() {
  return load(b_, address(b_, &runtime().observers.stack_mark), kStackMark, Rep::kWord, 0);
}

void Counters::finish() {
  Graph& graph = b_.graph;
  for (Node* heat : call_heats_)
    set_heat(heat, b_.cursor.code().call_weight + std::min(graph.bytecode_ops / 4, kMaxInlinedHeat),
             is_recursive_);
  if (!b_.request.counts_possible_recursion || graph.is_leaf)
    std::ranges::for_each(spare_heats_, Flow::remove);
  for (Node* height : heights_)
    height->inputs[1] = graph.word(std::max(pure_call_slots_, graph.stack_slots) * sizeof(Value));
}

}  // namespace tercel::ir
