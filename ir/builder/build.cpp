// The start of a graph: its parameters, and the attempts that its loops may take.

#include "ir/builder/call_records.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/walk.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

// Each attempt widens some hint, and few functions need more than three.
constexpr int kMaxAttempts = 8;

void enter_root(Builder& b) {
  const Body& body = b.cursor.body();
  FunctionCode& code = *body.code;
  Instruction* first = b.request.entrance ? b.request.entrance->jump_target() : code.bytecode->begin();
  b.flow.begin();
  b.registers.end_with(body);
  RegisterSet written(code.shared());
  const auto note_written = [&](Register index) { written.add(index); };
  if (b.request.is_for_loop()) {
    for_each_output(first, b.request.entrance, note_written);
  } else if (b.request.entrance) {
    for_each_output(code.bytecode->begin(), code.bytecode->end(), note_written);
  }
  RegisterSet live = code.live_at(first);
  const bool needs_environment = live.contains(kEnvironmentRegister);
  live.add(kCalleeRegister);
  for (int i = 0; body.shows_arguments && i < code.parameter_count; ++i) live.add(kFirstArgumentRegister + i);
  live.for_each([&](Register index) {
    const bool may_be_anything =
        index < 0 || b.request.entrance || code.form == FunctionForm::kDerivedConstructor;
    Node* parameter = emit(b, {.op = Op::kParameter,
                               .rep = Rep::kValue,
                               .type = may_be_anything ? kAnyType : Type{kScriptType | kCellType},
                               .detail = FrameSlot{index}});
    b.registers.set(index, parameter);
    if (const std::optional<uint32_t> position = register_argument_of(b.graph, *parameter)) {
      if (b.graph.int32_parameters >> *position & 1)
        std::tie(parameter->rep, parameter->type, parameter->range) =
            std::tuple(Rep::kInt32, kInt32Type, kInt32Range);
      return;
    }
    if (index == kEnvironmentRegister && !b.request.entrance) return;
    if (index < 0 && written.contains(index)) return;
    b.registers.make_resident(parameter);
  });

  if (body.shows_arguments) {
    // record_calls overwrites the slot of a parameter that is assigned.
    for_each_output(code.bytecode->begin(), code.bytecode->end(), [&](Register index) {
      if (index >= kFirstArgumentRegister) b.registers.end_residence(b.registers.get(index));
    });
  }

  const bool has_one_closure = code.closure_count == 1;
  if (has_one_closure) b.assume(Fact::state_of(&code));
  Node* callee = has_one_closure ? constant(b, b.request.function)
                                 : unbox(b, b.registers.get(kCalleeRegister), kObjectType);
  b.registers.set(kCalleeRegister, callee);
  if (!b.request.entrance) {
    if (needs_environment) b.registers.set(kEnvironmentRegister, load_cell(b, callee, field::kEnvironment));
    return;
  }
  // A script runs once, so the environments that its loop leaves alone are constant. Elsewhere only the
  // closure's own is.
  const Node* own_environment = has_one_closure ? cell(b, b.request.function->environment) : nullptr;
  live.for_each([&](Register index) {
    const Value value = (*b.request.frame)[index];
    if (value.tag() != kCellTag || written.contains(index)) return;
    const bool is_fixed = own_environment && (value.payload() == own_environment->constant_bits() ||
                                              code.form == FunctionForm::kTopLevel);
    if (!is_fixed || b.request.failures(code, first) > 0) return;
    b.cursor.move_to(first, &live);
    check_constant(b, b.registers.get(index), value, Reason::kType);
  });
}

void build(Builder& b) {
  FunctionCode* code = b.request.function->code();
  b.graph.heap_base = heap_base;
  b.graph.slow_paths.wrap_to_int32 = reinterpret_cast<uintptr_t>(wrap_slowly);
  b.graph.is_entered_midway = b.request.entrance != nullptr;
  b.graph.parameter_count = code->parameter_count;
  b.graph.register_arguments = b.request.entrance ? 0 : register_argument_count(*code);
  b.graph.int32_parameters = b.request.entrance ? 0 : unboxed_parameters(*code);
  b.graph.explains_exits = runtime().is_tracing(kTraceExit);
  b.graph.stack_limit = &runtime().stack_limit;
  b.graph.top_frame = static_cast<const void*>(&runtime().top_frame);
  b.graph.native_stack_limit = &runtime().native_stack_limit;

  b.cursor.enter({.code = code,
                  .origin = code->frame_size,
                  .argument_slots = code->parameter_count,
                  .is_pure = code->purity == Purity::kPure,
                  .shows_arguments = is_asked(b, *code, Protocol::kUnaskedArguments),
                  .frequency = b.request.is_for_loop() ? kLoopFrequency : 1});
  enter_root(b);
  if (b.request.is_for_loop()) {
    walk(b, b.request.entrance->jump_target(), b.request.entrance->next());
  } else {
    Instruction* first = b.request.entrance ? b.request.entrance->jump_target() : code->bytecode->begin();
    b.cursor.move_to(first, &code->live_at(first));
    if (!b.request.counts_only_callers) b.counters.count_call();
    walk(b, first, code->bytecode->end());
  }
  b.counters.finish();
}

}  // namespace

bool BuildRequest::is_for_loop() const { return entrance && entrance->opcode == Opcode::kLoop; }

std::unique_ptr<BuiltGraph> build_graph(const BuildRequest& request, CodeData& data) {
  const NoCollection no_collection;
  LoopHints hints;
  for (int attempt = 1;; ++attempt) {
    hints.changed = false;
    hints.guess_nothing = attempt == kMaxAttempts;
    data = {};
    auto output = std::make_unique<BuiltGraph>();
    output->graph.data = &data;
    Builder builder(request, *output, hints);
    build(builder);
    if (!hints.changed) return output;
  }
}

}  // namespace tercel::ir
