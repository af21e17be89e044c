#pragma once

// The steps at the entry of a function that all tiers share.

#include "engine/vm/core/function_code.h"

namespace tercel {

// Completes the frame of a direct call, and goes on at `entry`.
template <Entry (*EntryOf)(const FunctionCode&)>
TERCEL_ENTRY_ABI __attribute__((no_sanitize("function"))) Value
enter_from_registers(Frame* frame, char* base, Value first, Value second, Value third, Value fourth,
                     Value fifth, Value sixth) {
  const FunctionCode& code = *frame->callee.as<Function>()->code();
  // Any caller may have come here, through the Entry of code that then found too little stack.
  const InlineSite* origin = frame->caller() ? frame->caller()->inline_site() : nullptr;
  if (origin && origin->outgoing != OutgoingCall::kUsual) frame->new_target = {};
  Value* arguments = frame->arguments();
  switch (code.parameter_count) {
    default: arguments[5] = sixth; [[fallthrough]];
    case 5: arguments[4] = fifth; [[fallthrough]];
    case 4: arguments[3] = fourth; [[fallthrough]];
    case 3: arguments[2] = third; [[fallthrough]];
    case 2: arguments[1] = second; [[fallthrough]];
    case 1: arguments[0] = first;
  }
  // An Entry ignores all but the first.
  [[clang::musttail]] return std::bit_cast<DirectEntry>(EntryOf(code))(
      frame, base, Value::from_bits(code.parameter_count), second, third, fourth, fifth, sixth);
}
inline Entry usual_entry_of(const FunctionCode& code) { return code.entry; }

// Tags the arguments of a call of FunctionCode::unboxed_entry, and goes on at `entry`.
template <DirectEntry (*EntryOf)(const FunctionCode&)>
TERCEL_ENTRY_ABI __attribute__((no_sanitize("function"))) Value enter_unboxed(Frame* frame, char* base,
                                                                              Value first, Value second,
                                                                              Value third, Value fourth,
                                                                              Value fifth, Value sixth) {
  const FunctionCode& code = *frame->callee.as<Function>()->code();
  const uint32_t int32s = code.int32_parameters;
  const auto boxed = [int32s](int index, Value argument) {
    return int32s >> index & 1 ? Value::tagged(kInt32Tag, argument.bits()) : argument;
  };
  [[clang::musttail]] return EntryOf(code)(frame, base, boxed(0, first), boxed(1, second), boxed(2, third),
                                           boxed(3, fourth), boxed(4, fifth), boxed(5, sixth));
}
inline DirectEntry direct_entry_of(const FunctionCode& code) { return code.direct_entry; }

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
