#pragma once

// What the core needs from engine/vm/feedback, which defines it.

namespace tercel {

class Marker;
struct Instruction;

// In a full collection: marks what the instruction's feedback owns, and drops what it has outlived.
void trace_feedback(Instruction* instruction, Marker& marker);
void sweep_feedback(Instruction* instruction, const Marker& marker);

}  // namespace tercel
