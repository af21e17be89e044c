#pragma once

// The few pieces of code that depend on how a processor calls and returns.

#include <vector>

#include "engine/object/frame.h"
#include "tiers/assembler/macro_assembler.h"

namespace tercel {

// A way to go on with a frame: drop the native frame, and jump to `entry` with `argument` in third place.
struct Continuation {
  Entry entry = nullptr;
  uintptr_t argument = 0;
};

// What the exit thunk saves, and what it takes back.
struct MachineState {
  // Registers, by masm::dwarf_number. The stack pointer is that of the code which exits.
  uint64_t registers[masm::kFirstDwarfFloat + masm::kRegCount];
  uintptr_t return_address;
  Frame* frame;
  char* base;
};

// Code for optimized code to call at an exit. It gives `handler` every register, drops the caller's native
// frame, and goes on as that says. Empty if the system refuses executable memory.
CodeMemory make_exit_thunk(Continuation (*handler)(MachineState&));

// The part of that which each processor defines: puts a MachineState, with its registers and return address,
// on the stack and its address in `state`, and aligns the stack for a call.
void emit_save_of_state(masm::MacroAssembler& masm, masm::Reg state);

// The start of code that takes arguments in registers. Both back ends take it as bytes, since LLVM has no
// other way to give a function several entries.
struct ArgumentLoader {
  std::vector<uint8_t> bytes;
  uint32_t direct_entry_offset;
};
// First comes the Entry, which loads `count` parameters or goes to `if_too_few`. It runs on into the
// DirectEntry, which takes the tags off those that have a bit in `int32s`, or goes to `if_other`.
ArgumentLoader make_argument_loader(uint32_t count, Entry if_too_few, uint32_t int32s, DirectEntry if_other);

// Emits a routine that calls `function(kEntryFrame, kSecondScratch, kScratch)` and gives its result in
// kScratch. The function is `preserve_most`. The routine keeps all general registers but those two, and the
// first `float_count` float registers.
void emit_preserving_call(masm::MacroAssembler& masm, uintptr_t function, int float_count);

// An Entry whose argument is the address of a Continuation. It goes on there with no old word in the
// registers, or below the stack pointer. It needs no executable memory.
TERCEL_ENTRY_ABI Value continue_on_clean_stack(Frame* frame, char* base, uintptr_t continuation);

}  // namespace tercel
