#pragma once

// A function's state in one realm: its linked code with the feedback in it, its heat, and its machine code.

#include <algorithm>
#include <memory>
#include <vector>

#include "engine/bytecode/liveness.h"
#include "engine/vm/core/resume_point.h"
#include "engine/vm/core/script.h"

namespace tercel {

// What the tiers and the memoizer keep about a function.
struct CodeTiers;
struct MemoRecord;

// A realm's own copy of a function's instructions, with its cells and feedback in their payloads.
struct LinkedCode : InstructionList<Instruction> {
  // These two give null if there is none.
  Instruction* handler_for(const Instruction* instruction) const {
    const Code::Handler* handler = shared->handler_for(offset_of(instruction));
    return handler ? at(handler->target) : nullptr;
  }
  const Code::Position* position_of(const Instruction* instruction) const {
    return shared->position_of(offset_of(instruction));
  }

  std::shared_ptr<const Code> shared;
  std::vector<Value> constants;  // The cells that payloads name. They are traced with the FunctionCode.
  std::vector<std::unique_ptr<ResumePoint>> resume_points;
};

// Whether a function's own bytecode only computes; see ir/purity. It stays unknown where nothing is memoized.
enum class Purity : uint8_t { kUnknown, kPure, kImpure };

// A function literal: its code and feedback, which all its closures share.
class FunctionCode : public FunctionInfo {
 public:
  static constexpr CellKind kKind = CellKind::kFunctionCode;

  // The caller fills in the description.
  static FunctionCode* create(Script* script);
  ~FunctionCode();

  void set_bytecode(std::unique_ptr<LinkedCode> linked);
  // For a function that has bytecode.
  const Code& shared() const { return *bytecode->shared; }

  void set_body(Entry tier_entry) {
    body = tier_entry;
    if (!has_wrapper) entry = tier_entry;
  }

  // Computed on first need, and charged to the memory limit. That may be much, so whoever can do without it
  // asks first.
  const Liveness& liveness() { return liveness_ ? *liveness_ : adopt_liveness(); }
  bool can_afford_liveness() const;
  // For the first instruction of a block.
  const RegisterSet& live_at(const Instruction* first) {
    return liveness().at_block(bytecode->offset_of(first));
  }

  // For the target of a SaveFrame instruction.
  ResumePoint* add_resume_point(const Instruction* target);

  void trace(Marker& marker);
  void sweep_weak(Marker& marker);
  void save(Snapshot& snapshot);

  // Counts down with calls and iterations; below zero, the tiers are asked what to do.
  int32_t heat_budget = 0;
  // Counts down as template code leaves its fast paths; below zero, that code is made again.
  int32_t miss_budget = 0;
  Instruction* first_instruction = nullptr;
  std::unique_ptr<LinkedCode> bytecode;  // Null until the first call.
  // The entry of its best tier. Calls go to `entry`, which is the same unless the memoizer has put its
  // wrapper there.
  Entry body = nullptr;
  // Where optimized code calls it, if it takes arguments in registers.
  DirectEntry direct_entry = nullptr;
  // The same for a caller that passes `int32_parameters` with no tag.
  DirectEntry unboxed_entry = nullptr;
  CodeTiers* tiers = nullptr;
  MemoRecord* memo = nullptr;
  const syntax::FunctionSummary* parsed = nullptr;

  Field<Script> script;
  // For stack traces, when the function has no name of its own but is assigned to one, as `a.b` is.
  Field<String> display_name;
  uint32_t source_begin = 0;
  uint32_t source_end = 0;
  // The argument registers that the bytecode uses. Missing arguments are padded up to this with undefined.
  uint16_t parameter_count = 0;
  // What a call costs, in the units of heat_budget.
  uint16_t call_weight = 0;
  Purity purity = Purity::kUnknown;
  bool has_wrapper = false;
  // A bit for each parameter. Callers rely on it, so once it is not zero it never changes.
  uint8_t int32_parameters = 0;
  // Other values have come for those. New code then takes and passes them boxed.
  bool has_odd_arguments = false;

 private:
  const Liveness& adopt_liveness();

  size_t charged_bytes_ = 0;
  const Liveness* liveness_ = nullptr;
};

// How many arguments a DirectEntry of this compiled function takes in registers; 0 if it has no such entry.
inline uint32_t register_argument_count(const FunctionCode& code) {
  return code.shared().reads_frame ? 0 : std::min<uint32_t>(code.parameter_count, kMaxRegisterArguments);
}

// The parameters that new code takes, or passes, as int32s with no tag.
inline uint32_t unboxed_parameters(const FunctionCode& code) {
  return code.has_odd_arguments ? 0 : code.int32_parameters;
}

// The most slots that a call of a compiled function uses below the frame that its caller builds.
inline uint32_t slots_below_call(const FunctionCode& code) {
  return kFirstArgumentRegister + code.parameter_count + code.frame_size;
}

}  // namespace tercel
