#pragma once

// The one frame layout of all three tiers. The VM stack grows downwards:
//
//    6...  arguments       the caller builds these, and the header, in its own lowest registers
//    5     receiver
//    4     callee
//    3     new.target
//    2     environment     written by the callee
//    1     site            where this frame stands; written before it calls anything
//    0     distance to the caller's frame, and the argument count       <- the frame pointer
//   -1...  registers
//
// A bytecode operand is a signed slot number, so the header and the arguments are registers too.

#include "engine/bytecode/registers.h"
#include "engine/value/value.h"

// No register is saved across a call, so an exit can drop an optimized frame without restoring any.
#define TERCEL_ENTRY_ABI __attribute__((preserve_none))

namespace tercel {

namespace ir {
struct CodeData;
}

class FunctionCode;
struct Instruction;

// Where optimized code has left a value for a walk of the stack to find.
struct SavedValue {
  enum class Kind : uint8_t { kConstant, kInSlot, kObjectIndexInSlot };

  Kind kind = Kind::kConstant;
  int32_t slot = 0;  // From the real frame pointer.
  // An object that the code has done without has a stand-in: a closure its FunctionCode, any other its Shape.
  Value constant;
};

// What a frame would say of one call that optimized code has in progress.
struct CallRecord {
  // These four are for an inlined call; the outermost has its frame.
  SavedValue callee;
  SavedValue receiver;
  uint32_t argument_count = 0;
  bool is_construction = false;
  // The arguments are in their slots, as they now stand.
  bool has_arguments = false;
  const CallRecord* caller = nullptr;
};

// What a site leaves out of its callee's frame. A call of a DirectEntry gives no new.target, and may give no
// receiver; a construction gives both, whichever entry it calls.
enum class OutgoingCall : uint8_t { kUsual, kDirect, kDirectWithoutReceiver };

// Where optimized code stands: an instruction, and the chain of inlined calls that leads to it.
struct InlineSite {
  FunctionCode* code;
  const Instruction* instruction;
  const InlineSite* caller;
  // How many slots below the real frame pointer this function's own would be.
  uint32_t depth;
  // The optimized code that this belongs to, which must stay while a frame refers to it.
  ir::CodeData* owner;
  // These two are set only while the site runs something that may look at the stack.
  const CallRecord* record = nullptr;
  OutgoingCall outgoing = OutgoingCall::kUsual;
  // The code has written the instruction's range of registers to the frame. Otherwise those slots are stale.
  bool has_filled_range = false;
};

struct Frame {
  // In `site`: the rest is the address of an InlineSite rather than of an Instruction.
  static constexpr uintptr_t kOptimizedSite = 1;
  // In `argument_count`: the memoizer's mark on the frame of a pure function, which never reads the count.
  static constexpr uint32_t kAnchorMark = 1U << 31;

  uint32_t caller_distance;  // In slots; 0 in the outermost frame.
  uint32_t argument_count;   // As the caller gave them, without padding.
  uintptr_t site;
  Value environment;
  Value new_target;
  Value callee;
  Value receiver;

  Value* slots() { return reinterpret_cast<Value*>(this); }
  Value& operator[](ptrdiff_t slot) { return slots()[slot]; }
  Value* arguments() { return slots() + kFirstArgumentRegister; }
  Frame* shifted(ptrdiff_t slot_count) { return reinterpret_cast<Frame*>(slots() + slot_count); }
  Frame* caller() { return caller_distance ? shifted(caller_distance) : nullptr; }
  const InlineSite* inline_site() const {
    return site & kOptimizedSite ? reinterpret_cast<const InlineSite*>(site - kOptimizedSite) : nullptr;
  }
};
static_assert(sizeof(Frame) == kFirstArgumentRegister * sizeof(Value));

// Runs a function on a frame that the caller has built, in which `available` argument slots are filled.
// It returns the result, or the exception sentinel.
using Entry = Value(TERCEL_ENTRY_ABI*)(Frame* frame, char* base, uintptr_t available);

// The same with the first arguments in registers, and any others in the frame. That has room for all, and of
// its header only the callee and what the function reads are sure to be filled; see OutgoingCall.
constexpr uint32_t kMaxRegisterArguments = 6;
using DirectEntry = Value(TERCEL_ENTRY_ABI*)(Frame* frame, char* base, Value, Value, Value, Value, Value,
                                             Value);

}  // namespace tercel
