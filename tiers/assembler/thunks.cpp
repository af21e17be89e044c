// The parts of the thunks that are the same on every processor.

#include "tiers/assembler/thunks.h"

#include <bit>

namespace tercel {

using namespace masm;

CodeMemory make_exit_thunk(Continuation (*handler)(MachineState&)) {
  const Reg state = kKept[0];
  MacroAssembler masm;
  emit_save_of_state(masm, state);
  masm.move(kArguments[0], state);
  masm.call(reinterpret_cast<const void*>(handler));
  masm.move(kEntryFrame, at(state, offsetof(MachineState, frame)));
  masm.move(kHeapBase, at(state, offsetof(MachineState, base)));
  masm.move(kEntryArguments[0], kSecondResult);
  masm.leave_frame_with_spills();
  masm.jump(kResult);
  return masm.finish();
}

ArgumentLoader make_argument_loader(uint32_t count, Entry if_too_few, uint32_t int32s, DirectEntry if_other) {
  MacroAssembler masm;
  const Label has_enough = masm.new_label();
  const Label has_other = masm.new_label();
  const Label direct_entry = masm.new_label();
  masm.jump_if(kEntryArguments[0], Condition::kAboveEqual, count, has_enough, Reach::kNear);
  masm.jump(reinterpret_cast<const void*>(if_too_few));
  masm.bind(has_other);
  if (int32s != 0) masm.jump(reinterpret_cast<const void*>(if_other));
  masm.bind(has_enough);
  for (uint32_t i = 0; i < std::min(count, kMaxRegisterArguments); ++i)
    masm.move(kEntryArguments[i], at(kEntryFrame, sizeof(Frame) + i * sizeof(Value)));
  masm.bind(direct_entry);
  for (uint32_t rest = int32s; rest != 0; rest &= rest - 1) {
    masm.move(kScratch, kEntryArguments[std::countr_zero(rest)]);
    masm.shift(Shift::kRightUnsigned, kScratch, 32);
    masm.jump_if(kScratch.narrow(), Condition::kNotEqual, static_cast<int32_t>(kInt32Tag), has_other);
  }
  for (uint32_t rest = int32s; rest != 0; rest &= rest - 1)
    masm.move(kEntryArguments[std::countr_zero(rest)], kEntryArguments[std::countr_zero(rest)].narrow());
  std::vector<uint8_t> bytes = masm.finish_as_bytes();
  return {std::move(bytes), masm.offset_of(direct_entry)};
}

}  // namespace tercel
