#include "engine/vm/source_quotes.h"
#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"
#include "ir/purity/purity.h"

namespace tercel::ir {

namespace {

constexpr Access kMemoLow = {0, Width::kWord, Place::kVolatile};

}  // namespace

void Builder::if_set(Node* flag, absl::FunctionRef<void()> rare) {
  const auto run = [&]() -> Node* {
    rare();
    return nullptr;
  };
  choose(flag, run, []() -> Node* { return nullptr; }, Likelihood::kUnlikely);
}

Node* Builder::memo_low() { return load(address(&runtime().memo_low), kMemoLow, Rep::kWord, 0); }

// One note of the height covers every inlined call, and the frames of the pure functions that are known
// callees. It waits for the first call on each path, since most runs of a recursion make none.
void Builder::prepare_pure_calls() {
  if (!scope_->is_pure || !scope_->code->bytecode->has_call || std::exchange(path_.has_prepared_calls, true))
    return;
  if (request_.counts_only_callers) count_call();
  Node* lowest = memo_heights_.emplace_back(compute(Op::kSubtract, frame_, graph_.word(sizeof(Value))));
  if_set(compare(Condition::kBelow, lowest, memo_low()), [&] {
    emit({.op = Op::kStore, .inputs = {lowest, address(&runtime().memo_low)}, .access = kMemoLow});
  });
}

void Builder::note_pure_call(FunctionCode& code, size_t argument_count) {
  memo_slots_ = std::max(memo_slots_, scope_->depth - frame_offset(argument_count) + slots_below_call(code));
}

void Builder::guard_memo_call(Node* callee, std::optional<size_t> argument_count) {
  if (!scope_->is_pure) return;
  if (argument_count) {
    FunctionCode* code = known_code(callee);
    if (code && code->bytecode && is_pure(*code)) return note_pure_call(*code, *argument_count);
    // A builtin's frame lies within its caller's.
    if (const auto* native = constant_as<NativeFunction>(callee); native && native->is_pure) return;
  }
  if_set(compare(Condition::kNotEqual, memo_low(), graph_.word(0)), [&] {
    const uint32_t distance = scope_->depth - frame_offset(argument_count.value_or(0));
    emit({.op = Op::kCallHelper,
          .rep = Rep::kInt32,
          .inputs = {box(callee), argument_count
                                      ? compute(Op::kSubtract, frame_, graph_.word(distance * sizeof(Value)))
                                      : graph_.word(0)},
          .bits = reinterpret_cast<uintptr_t>(check_memo_call)});
  });
}

void Builder::guard_memo_read(Node* array) {
  if (!scope_->is_pure || assume(Invariant::kNoSharedBuffers)) return;
  if_set(compare(Condition::kNotEqual, memo_low(), graph_.word(0)), [&] {
    emit({.op = Op::kCallHelper,
          .rep = Rep::kInt32,
          .inputs = {box(array)},
          .bits = reinterpret_cast<uintptr_t>(check_memo_read)});
  });
}

bool takes_own_samples(const FunctionCode& code) {
  if (!runtime().options.is_sampled) return false;
  for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end(); each = each->next()) {
    if (each->opcode == Opcode::kLoop) return true;
  }
  return !is_tiny(code);
}

void Builder::offer_sample() {
  if (!runtime().options.is_sampled) return;
  Node* wanted = load_int32(address(&runtime().wants_sample), {0, Width::kUint8, Place::kVolatile});
  if_set(compare(Condition::kNotEqual, wanted, graph_.int32(0)), [&] {
    emit({.op = Op::kCallHelper,
          .rep = Rep::kInt32,
          .inputs = {frame_, address(site())},
          .bits = reinterpret_cast<uintptr_t>(take_sample)});
  });
}

uint32_t Builder::source_line() {
  if (!scope_->instruction) return 0;
  const std::string line = describe_line(*scope_->code, *scope_->instruction);
  if (graph_.lines.empty() || graph_.lines.back() != line) graph_.lines.push_back(line);
  return graph_.lines.size();
}

}  // namespace tercel::ir
