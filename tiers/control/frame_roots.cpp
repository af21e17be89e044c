// A dead slot keeps nothing alive: it may name the first node of a queue, or be left from an earlier call.
//
// A frame's arguments lie in its caller's registers, but belong to the callee. An optimized frame holds its
// values in the native frame, so of its slots, and of the room for its inlined calls, only a few are in use.
// Even a live slot may not have been written, so each is only considered: a template keeps a constant to
// itself, and a direct call skips what the callee does not read.
//
// Scripts can also look into calls in progress: a stack trace reads each receiver, and `f.arguments` the
// arguments of a sloppy function. So those stay, whatever the function itself still reads.

#include "tiers/control/frame_roots.h"

#include "engine/bytecode/liveness.h"
#include "engine/vm/core/stack_walker.h"
#include "tiers/control/code_tiers.h"

namespace tercel {

namespace {

void consider(Value value) {
  if (value.is_cell()) Heap::current().consider(value.payload());
}

void consider_slots(Frame* frame, ptrdiff_t begin, ptrdiff_t end) {
  for (ptrdiff_t slot = begin; slot < end; ++slot) consider((*frame)[slot]);
}

void consider_arguments(Frame* frame) {
  const ptrdiff_t count = frame->argument_count & ~Frame::kAnchorMark;
  consider_slots(frame, kNewTargetRegister, kFirstArgumentRegister + count);
}

// What `f.arguments` would give.
Values visible_arguments(const Activation& call) {
  return call.code && call.code->is_plain_sloppy() ? call.arguments().value_or(Values()) : Values();
}

bool may_yet_read_arguments(const LinkedCode& bytecode, const Instruction* from) {
  if (!bytecode.shared->reads_frame) return false;
  const uint32_t offset = bytecode.offset_of(from);
  for (const Instruction* each =
           bytecode.at(start_of_outermost_loop(*bytecode.shared, offset).value_or(offset));
       each != bytecode.end(); each = each->next()) {
    if ((each->info().effects & kReadsFrame) && each->opcode != Opcode::kSaveFrame) return true;
  }
  return false;
}

// Whether `inner` runs on the instruction's range, rather than for a getter or a trap that it has met on the
// way.
bool has_taken_range(Frame* frame, const Instruction& op, const Frame* inner) {
  if (!inner || op.opcode != Opcode::kConstruct) return inner && op.opcode == Opcode::kCall;
  const Frame* built = frame->shifted(op.payload_as<RangePayload>().first - kNewTargetRegister);
  return inner == built || (inner->callee == built->callee && inner->new_target == built->new_target);
}

// The caller of a constructor reads the receiver afterwards.
void consider_constructed(Frame* frame, const Instruction& op) {
  if (op.opcode == Opcode::kConstruct)
    consider((*frame)[op.payload_as<RangePayload>().first + kReceiverRegister - kNewTargetRegister]);
}

class FrameScan {
 public:
  void consider_live() {
    StackWalker walker;
    for (Activation call{}; walker.next(call);) {
      consider(call.callee);
      consider(call.receiver);
      for (const Value argument : visible_arguments(call)) consider(argument);
    }
    for (Frame *frame = runtime().top_frame, *inner = nullptr; frame;
         inner = frame, frame = frame->caller()) {
      const auto* function = frame->callee.try_as<Function>();
      if (const InlineSite* site = frame->inline_site()) {
        scan_optimized(frame, *site, inner);
      } else if (function && frame->site != 0) {
        scan_lower_tier(frame, *function->code(), inner);
      } else {
        consider_arguments(frame);
      }
    }
  }

  void forget_unasked_arguments() {
    StackWalker walker;
    for (Activation call{}; walker.next(call);) {
      const size_t count = visible_arguments(call).size();
      if (count == 0 || !call.frame || !call.instruction ||
          !call.code->realm().is_pristine(Protocol::kUnaskedArguments))
        continue;
      const Place& place = place_at(*call.code, call.instruction);
      if (!place.live || place.reads_arguments) continue;
      const InlineSite* site = call.frame->inline_site();
      for (size_t i = 0; i < count; ++i) {
        const auto slot = static_cast<Register>(kFirstArgumentRegister + i);
        const bool is_live =
            i < call.code->parameter_count &&
            (site ? std::ranges::count(OptimizedCode::owner_of(*site).resident_slots, slot) > 0
                  : place.live->contains(slot));
        if (!is_live && call.frame->arguments()[i].is_object()) call.frame->arguments()[i] = {};
      }
    }
  }

 private:
  struct Place {
    std::optional<RegisterSet> live;  // Empty if that would cost too much to find out.
    bool reads_arguments;
  };

  const Place& place_at(FunctionCode& code, const Instruction* op) {
    const auto [place, is_new] = places_.try_emplace(op);
    if (is_new) {
      if (code.can_afford_liveness())
        place->second.live = code.liveness().before(code.bytecode->offset_of(op));
      place->second.reads_arguments = may_yet_read_arguments(*code.bytecode, op);
    }
    return place->second;
  }

  void scan_lower_tier(Frame* frame, FunctionCode& code, const Frame* inner) {
    const auto& op = *reinterpret_cast<const Instruction*>(frame->site);
    const Place& place = place_at(code, &op);
    if (place.reads_arguments) consider_arguments(frame);
    consider_constructed(frame, op);
    ptrdiff_t lowest = -ptrdiff_t{code.frame_size};
    if (has_taken_range(frame, op, inner))
      lowest = op.payload_as<RangePayload>().first + op.payload_as<RangePayload>().count;
    if (!place.live) return consider_slots(frame, lowest, kFirstArgumentRegister + code.parameter_count);
    place.live->for_each([&](Register slot) {
      if (slot >= lowest) consider((*frame)[slot]);
    });
  }

  void scan_optimized(Frame* frame, const InlineSite& site, const Frame* inner) {
    for (const Register slot : OptimizedCode::owner_of(site).resident_slots) consider((*frame)[slot]);
    const InlineSite* root = &site;
    while (root->caller) root = root->caller;
    if (place_at(*root->code, root->instruction).reads_arguments) consider_arguments(frame);

    // What the code has put in the frame for the op_ function or the callee of its present instruction.
    Frame* const own = frame->shifted(-ptrdiff_t{site.depth});
    const Instruction& op = *site.instruction;
    if (site.has_filled_range) consider_constructed(own, op);
    if (op.opcode == Opcode::kSaveFrame) {
      site.code->live_at(op.jump_target()).for_each([&](Register slot) { consider((*own)[slot]); });
    } else if (site.has_filled_range && !has_taken_range(own, op, inner)) {
      const auto& range = op.payload_as<RangePayload>();
      consider_slots(own, range.first, range.first + range.count);
    }
  }

  // A deep recursion stands at the same few instructions over and over.
  absl::flat_hash_map<const Instruction*, Place> places_;
};

}  // namespace

void scan_live_slots() { FrameScan().consider_live(); }

void forget_unasked_arguments() { FrameScan().forget_unasked_arguments(); }

}  // namespace tercel
