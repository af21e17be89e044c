#include "engine/bytecode/compiler.h"
#include "engine/vm/tiers.h"
#include "engine/vm/trace_event.h"
#include "tiers/create_tiers.h"
#include "tiers/interpreter/interpreter.h"
#include "tiers/template/template_code.h"

namespace tercel {

namespace {

constexpr int32_t kTemplateHeatPerOp = 12;
constexpr int32_t kIdleBudget = 1 << 30;

TemplateCode* template_of(FunctionCode& code) { return static_cast<TemplateCode*>(code.tier_data); }

void heat_up(FunctionCode& code, const char* reason) {
  code.heat_budget = kIdleBudget;
  if (code.tier_data || runtime().options.max_tier == Tier::kInterpreter) return;
  const uint64_t start = runtime().microseconds();
  code.tier_data = TemplateCode::compile(code).release();
  if (!code.tier_data) return;
  code.entry = template_of(code)->entry();
  if (!runtime().is_tracing(kTraceTier)) return;
  trace_event("compile", &code, nullptr,
              {{"tier", "template"},
               {"reason", reason},
               {"ops", code.bytecode->instruction_count},
               {"compile_us", static_cast<int64_t>(runtime().microseconds() - start)}});
}

TERCEL_ENTRY_ABI Value enter_first(Frame* frame, char* base, uintptr_t available) {
  FunctionCode* code = frame->callee.as<Function>()->code();
  frame->site = 0;
  runtime().top_frame = frame;
  if (!code->bytecode && compile_function(code).threw()) return Value::exception();
  code->entry = enter_interpreter;
  code->heat_budget =
      runtime().options.eager ? 0 : 200 + kTemplateHeatPerOp * code->bytecode->instruction_count;
  [[clang::musttail]] return enter_interpreter(frame, base, available);
}

class Controller final : public Tiers {
 public:
  Entry first_entry() const override { return enter_first; }
  Value resume(Frame* frame, const Instruction* instruction) override {
    FunctionCode& code = *frame->callee.as<Function>()->code();
    if (!code.tier_data) return interpret_at(frame, heap_base, reinterpret_cast<uintptr_t>(instruction));
    const Continuation next = template_of(code)->continue_at(instruction);
    return next.entry(frame, heap_base, next.argument);
  }
  void invalidate(uint32_t code_id, std::string_view reason) override {}
  void trace_roots(Marker& marker) override {}
  void trace_code(FunctionCode& code, Marker& marker) override {}
  void release_code(FunctionCode& code) override { delete template_of(code); }
};

}  // namespace

TERCEL_ENTRY_ABI Value enter_hot(Frame* frame, char* base, uintptr_t available) {
  FunctionCode* code = frame->callee.as<Function>()->code();
  frame->site = 0;
  runtime().top_frame = frame;
  heat_up(*code, "called often");
  [[clang::musttail]] return code->entry(frame, base, available);
}

Continuation on_hot_loop(Frame* frame, const op::Loop* loop, Tier tier) {
  if (runtime().poll().threw()) return {unwind_at, reinterpret_cast<uintptr_t>(loop)};
  FunctionCode& code = *frame->callee.as<Function>()->code();
  heat_up(code, "a loop is warm");
  if (tier != Tier::kInterpreter || !code.tier_data) return {};
  return template_of(code)->continue_at(loop->jump_target());
}

void install_tiers(Runtime& runtime) { runtime.tiers = new Controller; }

}  // namespace tercel
