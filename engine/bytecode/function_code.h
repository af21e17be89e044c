#pragma once

#include <memory>
#include <vector>

#include "engine/object/function.h"

namespace tercel {

// What the compiler keeps of a source text, and of one function in it, in order to compile it later.
struct ParsedSource;
namespace syntax {
struct FunctionSummary;
}
using ParsedFunction = syntax::FunctionSummary;
class Liveness;

// One source text: a script, a module, an `eval`, or a builtin written in JavaScript.
class Script : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kScript;

  struct LineAndColumn {
    uint32_t line;
    uint32_t column;
  };

  ~Script();
  // Both count from 1.
  LineAndColumn locate(uint32_t position);
  void trace(Marker& marker) const {
    marker.mark_all(realm, name, source_url, source, bindings, module, outer, maker);
  }

  Field<Realm> realm;
  Field<String> name;
  Field<String> source_url;  // From a `//# sourceURL=` comment, or null.
  Field<String> source;
  // Names that LoadGlobal and StoreGlobal try before the realm's: an object without a prototype that maps
  // them to Binding cells. It is set for a module, and for a direct eval in one.
  Field<Object> bindings;
  Field<Cell> module;
  // For a direct eval, the script whose scopes it sees.
  Field<Script> outer;
  // For a dynamic script, the code that asked for it, if any did, and the place in its source.
  Field<FunctionCode> maker;
  uint32_t maker_position = 0;
  ParsedSource* parsed = nullptr;
  bool is_dynamic = false;  // It comes from `eval` or a function constructor.
  // Its functions look native, and their free names are Realm::Builtins::private_value's.
  bool is_builtin = false;
};

// The compiled body of a function.
struct Bytecode {
  // Offsets are in bytes. Inner handlers come before outer ones.
  struct Handler {
    uint32_t begin;
    uint32_t end;
    uint32_t target;
  };
  // Sorted by offset; an entry holds until the next.
  struct Position {
    uint32_t offset;
    uint32_t source;
    // The expression that an error here names, such as the callee of a call; empty if there is none.
    uint32_t culprit_begin;
    uint32_t culprit_end;
  };

  Instruction* begin() const { return at(0); }
  Instruction* end() const { return at(size()); }
  uint32_t size() const { return words.size() * sizeof(uint32_t); }
  Instruction* at(uint32_t offset) const {
    return reinterpret_cast<Instruction*>(reinterpret_cast<uintptr_t>(words.data()) + offset);
  }
  uint32_t offset_of(const Instruction* instruction) const {
    return reinterpret_cast<uintptr_t>(instruction) - reinterpret_cast<uintptr_t>(words.data());
  }
  // Null if there is none.
  Instruction* handler_for(const Instruction* instruction) const;
  const Position* position_of(const Instruction* instruction) const;

  std::vector<uint32_t> words;
  std::vector<Value> constants;  // Traced with the FunctionCode.
  std::vector<Handler> handlers;
  std::vector<Position> positions;
  std::vector<int32_t> switch_offsets;  // From the start of their Switch.
  // The registers are -1 to -register_count. None is read before it is written.
  uint32_t register_count = 0;
  uint32_t instruction_count = 0;
  bool has_call = false;
  bool reads_frame = false;  // Some instruction has kReadsFrame.
};

enum class FunctionKind : uint8_t {
  kTopLevel,  // The body of a script, a module or an eval.
  kNormal,
  kArrow,
  kMethod,  // Also accessors, field initializers and static blocks.
  kBaseConstructor,
  kDerivedConstructor,
};

// Whether a function's own bytecode only computes; see ir/purity. It stays unknown where nothing is memoized.
enum class Purity : uint8_t { kUnknown, kPure, kImpure };

// A function literal: its code and feedback, which all its closures share.
class FunctionCode : public Executable {
 public:
  static constexpr CellKind kKind = CellKind::kFunctionCode;

  // The caller fills in the description.
  static FunctionCode* create(Script* script);
  ~FunctionCode();

  Realm& realm() const { return *realm_; }
  bool is_class_constructor() const { return kind >= FunctionKind::kBaseConstructor; }
  bool is_constructor() const {
    return is_class_constructor() || (kind == FunctionKind::kNormal && !is_async && !is_generator);
  }
  // Whether `arguments` and `caller` may be read from its closures.
  bool is_plain_sloppy() const { return is_constructor() && !is_strict; }
  // Takes the compiled body. Set parameter_count first.
  void set_bytecode(std::unique_ptr<Bytecode> compiled);

  void set_body(Entry tier_entry) {
    body = tier_entry;
    if (!is_memoized) entry = tier_entry;
  }

  // Computed on first need.
  const Liveness& liveness();
  bool has_liveness() const { return liveness_ != nullptr; }

  void trace(Marker& marker);
  void sweep_weak(Marker& marker);

  // Counts down with calls and iterations; below zero, the tiers are asked what to do.
  int32_t heat_budget = 0;
  // Counts down as template code leaves its fast paths; below zero, that code is made again.
  int32_t miss_budget = 0;
  Instruction* first_instruction = nullptr;
  std::unique_ptr<Bytecode> bytecode;  // Null until the first call.
  // The entry of its best tier. Calls go to `entry`, which is the same unless the function is memoized.
  Entry body = nullptr;
  // Where optimized code calls it, if it takes arguments in registers.
  DirectEntry direct_entry = nullptr;
  void* tier_data = nullptr;
  void* memo_data = nullptr;
  const ParsedFunction* parsed = nullptr;

  Field<Script> script;
  Field<String> name;  // Null for the empty name.
  // For stack traces, when the function has no name of its own but is assigned to one, as `a.b` is.
  Field<String> display_name;
  uint32_t source_begin = 0;
  uint32_t source_end = 0;
  // The argument registers that the bytecode uses. Missing arguments are padded up to this with undefined.
  uint16_t parameter_count = 0;
  uint16_t length = 0;
  // What a call costs, in the units of heat_budget.
  uint16_t call_weight = 0;
  FunctionKind kind = FunctionKind::kNormal;
  bool is_strict = false;
  bool is_async = false;
  bool is_generator = false;
  // 0, 1, or 2 for more. While it is 1, optimized code may take the closure for a constant.
  uint8_t closure_count = 0;
  Purity purity = Purity::kUnknown;
  bool is_memoized = false;

 private:
  Ref<Realm> realm_;
  uint32_t charged_bytes_ = 0;
  Liveness* liveness_ = nullptr;  // Owned.
};

// How many arguments a DirectEntry of this compiled function takes; 0 if it has no such entry.
inline uint32_t register_argument_count(const FunctionCode& code) {
  const bool has_entry = code.parameter_count <= kMaxRegisterArguments && !code.bytecode->reads_frame &&
                         !code.is_class_constructor();
  return has_entry ? code.parameter_count : 0;
}

// The most slots that a call of a compiled function uses below the frame that its caller builds.
inline uint32_t slots_below_call(const FunctionCode& code) {
  return kFirstArgumentRegister + code.parameter_count + code.frame_size;
}

}  // namespace tercel
