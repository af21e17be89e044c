#pragma once

// What the controller keeps about each function and each piece of optimized code.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "engine/vm/core/function_code.h"
#include "tiers/control/compiler_thread.h"
#include "tiers/template/template_code.h"

namespace tercel {

// What changes about optimized code once it is installed.
struct CodeStanding {
  // Exits and refused entries that count toward discarding it; those for errors are counted apart.
  uint32_t exit_count = 0;
  uint32_t error_count = 0;
  int32_t granted_budget = 0;
  // For quick code: the id of the job for LLVM's code; and that it has used up its first budget, so that such
  // code is wanted.
  uint32_t successor = 0;
  bool is_hot = false;
  // A fact that it relies on has changed, or it has been replaced.
  bool is_invalid = false;
  bool was_entered = false;  // For the code of a loop, so that the trace says so once.
};

// The optimized code of a function, of one of its loops, or of what follows one place where it resumes. Its
// sites name it as their owner.
struct OptimizedCode : ir::CodeData, CodeStanding {
  static OptimizedCode& owner_of(const InlineSite& site) { return *static_cast<OptimizedCode*>(site.owner); }
  bool is_for_loop() const { return entrance && entrance->opcode == Opcode::kLoop; }
  // Has the next resumption at its entrance ask the controller.
  void close_resume_point() const {
    if (entrance && !is_for_loop()) entrance->payload_as<SavePayload>().point->entry = nullptr;
  }
  void trace(Marker& marker) const {
    for (const uint32_t index : cells) marker.mark_index(index);
  }

  uint32_t id = 0;
  FunctionCode* code = nullptr;
  const Instruction* entrance = nullptr;  // As in ir::BuildRequest; null for the whole function.
  uint32_t stack_slots = 0;
  uint32_t bytecode_ops = 0;
  Gear gear = Gear::kQuick;
  size_t charged_bytes = 0;
  std::unique_ptr<MachineCode> machine;
  std::shared_ptr<const CodePiece> piece;  // Only in a sampled runtime.
};

// How often code has been thrown away because a guard at one instruction failed.
struct Failures {
  bool operator==(const Failures&) const = default;

  int count = 0;
  // The newest code at the last failure. It and all older code were built without knowing of that, so their
  // failures are no news.
  uint32_t last_id = 0;
};

// How a function has been running.
struct FunctionHeat {
  // About the number of instructions that the template code has run since its last compile or discard.
  int64_t heat = 0;
  int32_t granted_budget = 0;
  uint32_t eager_calls = 0;
  uint32_t eager_iterations = 0;
  bool has_job = false;
  // The interpreter has handed over a loop. It does so after each exit too, which is no news for the trace.
  bool has_left_interpreter = false;
  // The next call reports to the controller, which wants to know whether there are any.
  bool awaits_call = false;
  bool was_called = false;
  // Exceptions have often left its optimized code.
  bool passes_exceptions = false;
  // The code of a loop has often lacked the stack for its inlined calls.
  bool is_short_of_stack = false;
};

// What the tiers keep for a function that has warmed up: its FunctionCode::tiers.
struct CodeTiers : FunctionHeat {
  // The code for an entrance, or with null for the function; null if there is none.
  OptimizedCode* find(const Instruction* entrance) const {
    for (const auto& candidate : optimized) {
      if (candidate->entrance == entrance) return candidate.get();
    }
    return nullptr;
  }

  // How often that code has been thrown away.
  int discards_of(const Instruction* entrance) const {
    const auto found = discards.find(entrance);
    return found == discards.end() ? 0 : found->second;
  }

  std::unique_ptr<TemplateCode> template_code;
  std::vector<std::shared_ptr<OptimizedCode>> optimized;
  absl::flat_hash_map<const Instruction*, Failures> failures;
  absl::flat_hash_map<const Instruction*, int> discards;
  // The entrances, and with null the function, that are too large to optimize and have been traced so.
  absl::flat_hash_set<const Instruction*> too_large;
};

}  // namespace tercel
