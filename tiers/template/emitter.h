#pragma once

// The assembler that the templates share. doc/template.md describes the code that they make.
//
// A template emits the fast path of the current instruction and leaves its result in rax. It may jump to
// slow(), where the opcode's handler does the whole instruction, until it has changed something; and to
// done() with the result. Every value that is still needed is in the frame between instructions.

#include <asmjit/x86.h>

#include <optional>

#include "engine/bytecode/function_code.h"
#include "engine/bytecode/instruction.h"
#include "engine/vm/realm.h"
#include "tiers/template/template_code.h"

namespace tercel::templates {

using namespace asmjit::x86::regs;
using asmjit::Imm;
using asmjit::Label;
using asmjit::x86::CondCode;
using asmjit::x86::Gp;
using asmjit::x86::Mem;
using asmjit::x86::ptr;
using asmjit::x86::Xmm;

// C++ handlers preserve all of these; a call of a function's entry, only the first.
constexpr auto kFrame = rbp;
constexpr auto kBytecode = rbx;
constexpr auto kBase = r13;
constexpr auto kObjectBits = r12;  // These two hold a tag in their upper half, once they are pinned.
constexpr auto kInt32Bits = r15;
// The first and third arguments of an Entry.
constexpr auto kEntryFrame = r12;
constexpr auto kEntryArgument = r14;

// A member of a cell.
struct Member {
  int32_t offset;
  uint32_t size;
};
#define MEMBER(Type, name) (::tercel::templates::Member{offsetof(Type, name), sizeof(Type::name)})

// What holds on every path to a place in the code.
struct Knowledge {
  // Only the slots near the frame pointer have a bit.
  static uint64_t bit(Register slot) { return slot >= -48 && slot < 16 ? uint64_t{1} << (slot + 48) : 0; }
  void intersect(const Knowledge& other) {
    int32s &= other.int32s;
    objects &= other.objects;
    has_int32_bits &= other.has_int32_bits;
    has_object_bits &= other.has_object_bits;
  }

  uint64_t int32s = 0;
  uint64_t objects = 0;
  bool has_int32_bits = false;
  bool has_object_bits = false;
};

class Emitter : public asmjit::x86::Assembler {
 public:
  Emitter(asmjit::CodeHolder& holder, FunctionCode& function, const TemplateCode* owner);

  // While one exists, code goes after the end of the function. It starts with `entry`.
  class OutOfLine {
   public:
    OutOfLine(Emitter& emitter, const Label& entry);
    OutOfLine(const OutOfLine&) = delete;
    OutOfLine& operator=(const OutOfLine&) = delete;
    ~OutOfLine();

   private:
    Emitter& emitter_;
    asmjit::Section* outer_;
    Register in_rax_;
  };

  // These bracket each template. `target` is where the instruction jumps, and `on_throw` where it throws.
  void begin_instruction(Instruction& instruction, const Label& target, const Label& on_throw);
  void end_instruction();
  // At a place that other code jumps to.
  void begin_block(const Knowledge& knowledge);

  FunctionCode& function() const { return function_; }
  Realm& realm() const { return function_.realm(); }
  const Knowledge& knowledge() const { return knowledge_; }

  // Control.

  const Label& slow() { return on_demand(slow_); }
  const Label& done() { return on_demand(done_); }
  const Label& target() const { return target_; }
  // Where a branch goes when its test has this result.
  const Label& outcome(bool test) { return test == sense() ? target_ : done(); }
  // Ends a branch, whose test is true on `condition`.
  void branch(CondCode condition) { j(sense() ? condition : asmjit::x86::negateCond(condition), target_); }
  void branch_always(bool test);
  // Does the whole instruction by its handler.
  void run_handler();
  // The same where later feedback may allow a fast path.
  void miss();
  // For a site that has never run.
  void note_unreached() { is_unreached_ = true; }
  void count_miss() { dec(fixed(function_.miss_budget)); }
  // Calls `handler(frame, instruction, inputs...)`, and leaves if that throws.
  void call_handler(const void* handler);
  void call_function(const void* address);
  // Calls `hook(frame, instruction)` if the flag is not zero. It keeps rax and rcx, so it can go before a
  // template.
  void call_hook_if(const Mem& flag, void (*hook)(Frame*, const Instruction*));
  // The same for a hook that keeps a memo table true, in a function that may run under one.
  void guard_memo(void (*hook)(Frame*, const Instruction*));
  // The same for the profiler, if there is one.
  void offer_sample();
  void leave_if_thrown();
  // After the call of an entry.
  void restore_registers();

  // Guesses. When one fails the interpreter takes over the frame, so later instructions may rely on them.

  // Whether the instruction may guess at all. If not, the next three fall back on slow().
  bool guesses() const;
  void stop_guessing() { may_guess_ = false; }
  // Leaves the whole instruction to the interpreter.
  const Label& wrong_guess() { return guesses() ? on_demand(wrong_guess_) : slow(); }
  // Call it before the template's first jump to anywhere else.
  void guess_tag(Register index, uint32_t tag);
  // The fast path gives this tag, and so will the handler.
  void guess_result_tag(uint32_t tag);
  // At the end of the function.
  void emit_exit_to_interpreter();

  // Addresses. Use the last three at once, since they may rest on r11.

  Mem slot(Register index) const;
  Mem payload_of(Register index) const;
  Mem tag_of(Register index) const;
  // A part of the bytecode.
  template <class T>
  Mem data(const T& part) const {
    return in_bytecode(&part, sizeof(T) <= sizeof(Value) ? sizeof(T) : 0);
  }
  // A part of the runtime, or of a cell that the bytecode keeps alive.
  template <class T>
  Mem fixed(const T& part) {
    return in_region(static_cast<const void*>(&part), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }
  // A member of the cell whose index is in `cell`.
  Mem field(const Gp& cell, Member member) { return field(kBase, cell, member); }
  // The same, where `base` is kBase plus a further offset.
  Mem field(const Gp& base, const Gp& cell, Member member);
  void load_address(const Gp& to, const Gp& cell) { lea(to, field(cell, {0, 0})); }

  // Values. An input may still be in rax, so load all inputs before writing that, other than by a load.

  std::optional<Value> constant(Register index) const;
  // The tag that the slot is known to have, or 0. All doubles count as unknown.
  uint32_t known_tag(Register index) const;
  bool is_in_rax(Register index) const { return index == in_rax_; }
  void forget_rax() { in_rax_ = kNoRegister; }
  void load(const Gp& to, Register from);
  void load(const Gp& to, Value value);
  void load_payload(const Gp& to, Register from);
  void load_pointer(const Gp& to, const void* address);
  // May use rdx.
  void store(const Mem& to, Value value);
  void guard_tag(Register index, uint32_t tag, const Label& otherwise);
  void guard_tag(Register index, uint32_t tag);
  // Sets the flags as an unsigned comparison of the slot's tag with `tag`.
  void compare_tag(Register index, uint32_t tag);
  void compare(Register index, Value special);
  // Loads an int32 or a double, and otherwise goes to slow().
  void load_number(const Xmm& to, Register from);
  void convert_int32(const Xmm& to, Register from);
  // Loads a tag's register for this and later instructions. Call it before the template's first jump.
  void pin(uint32_t tag);
  // Gives a tag to a payload whose upper half is zero. It may use r11.
  void box(const Gp& value, uint32_t tag);
  // Says what the result is on every path.
  void set_result_tag(uint32_t tag) { result_tag_ = tag; }
  // The template has nothing in rax, and has dealt with its output itself.
  void set_constant(Register index, Value value, bool is_stored);

  // Feedback and the heap.

  // Sets bits of Instruction::seen, unless they are set already. It changes the flags.
  void record(uint8_t bits);
  void guard_invariant(Invariant invariant, const Label& otherwise);
  // After `value`, the contents of `from`, has been stored at `address` in the cell whose index is in `cell`.
  // It must end the template, since it may make a call.
  void write_barrier(const Gp& cell, const Mem& address, Register from);

 private:
  // The slot of the frame's link, which is never an operand.
  static constexpr Register kNoRegister = 0;

  const Label& on_demand(Label& label);
  bool sense() const { return instruction_->payload_as<BranchPayload>().sense; }
  Mem in_bytecode(const void* address, uint32_t size) const;
  Mem in_region(const void* address, uint32_t size);
  void overwrite(Register index, uint32_t tag);
  void learn(Register index, uint32_t tag);
  void emit_slow_path();

  FunctionCode& function_;
  const TemplateCode* owner_;
  asmjit::Section* hot_;
  asmjit::Section* cold_ = nullptr;
  asmjit::Section* colder_ = nullptr;  // For what is out of line from cold_.
  asmjit::Section* current_;

  Instruction* instruction_ = nullptr;
  Label slow_;
  Label done_;
  Label wrong_guess_;
  Label target_;
  Label on_throw_;
  uint32_t result_tag_ = 0;
  bool has_result_ = false;
  bool result_is_guessed_ = false;
  bool may_guess_ = false;
  // Set from a site that has never run to the end of its block, where empty feedback says nothing.
  bool is_unreached_ = false;
  // These take the instruction to blame in rsi, and go on at it or at the one in kEntryArgument.
  Label exit_before_;
  Label exit_after_;

  Knowledge knowledge_;
  Register in_rax_ = kNoRegister;
  // The last constant that was loaded. If only the next instruction reads it, it is not stored.
  Register constant_slot_ = kNoRegister;
  Value constant_;
  bool constant_is_stored_ = true;
};

}  // namespace tercel::templates
