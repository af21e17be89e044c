#pragma once

// The ways into the interpreter.

#include "engine/object/frame.h"

namespace tercel {

// The entry of a function that has bytecode and no better tier.
TERCEL_ENTRY_ABI Value enter_interpreter(Frame* frame, char* base, uintptr_t available);
// These take the address of an Instruction, and go on with a frame that is already set up. The first runs the
// instruction, and the second acts as if it had just thrown.
TERCEL_ENTRY_ABI Value interpret_at(Frame* frame, char* base, uintptr_t instruction);
TERCEL_ENTRY_ABI Value unwind_at(Frame* frame, char* base, uintptr_t instruction);

// Throws for a function whose entry found no room on the stack, or a request to stop. It has an Entry's
// signature, so that an entry can jump to it.
TERCEL_ENTRY_ABI Value refuse_entry(Frame* frame, char* base, uintptr_t unused);

// Tells the CallObservers of a Call or a Construct that is about to run.
void report_pure_call(Frame* frame, const Instruction& op);

}  // namespace tercel
