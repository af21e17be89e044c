#pragma once

// The steps at the entry of a function that all tiers share.

#include "engine/vm/core/function_code.h"

namespace tercel {

// Completes the frame of a direct call, and goes on at `entry`.
template <Entry (*EntryOf)(const FunctionCode&)>
TERCEL_ENTRY_ABI __attribute__((no_sanitize("function"))) Value
enter_from_registers(Frame* frame, char* base, Value first, Value second, Value third) {
  const FunctionCode& code = *frame->callee.as<Function>()->code();
  frame->new_target = {};
  frame->arguments()[0] = first;
  if (code.parameter_count > 1) frame->arguments()[1] = second;
  if (code.parameter_count > 2) frame->arguments()[2] = third;
  // An Entry ignores the last two.
  [[clang::musttail]] return std::bit_cast<DirectEntry>(EntryOf(code))(
      frame, base, Value::from_bits(code.parameter_count), second, third);
}
inline Entry usual_entry_of(const FunctionCode& code) { return code.entry; }

// A copy of a frame that has too few arguments, below it and padded with undefined. The original stays, since
// its caller may read the receiver there.
inline Frame* pad_frame(Frame* frame, size_t available, size_t parameter_count) {
  const size_t size = kFirstArgumentRegister + parameter_count;
  Frame* padded = frame->shifted(-size);
  padded->argument_count = frame->argument_count;
  padded->caller_distance = frame->caller_distance ? frame->caller_distance + size : 0;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = kNewTargetRegister; i < size; ++i)
    (*padded)[i] = i < kFirstArgumentRegister + available ? (*frame)[i] : Value();
  return padded;
}

}  // namespace tercel
