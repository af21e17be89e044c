// An exit reads the live values from the machine's registers and stack, makes the objects that the code did
// without, and writes a frame for each inlined call. The native frame is then dropped, and the interpreter
// goes on with the innermost call.

#include "tiers/control/exits.h"

#include <cstring>

#include "engine/base/fork_guard.h"
#include "engine/value/bigint.h"
#include "engine/vm/async/generator.h"
#include "engine/vm/operations/calls.h"
#include "tiers/control/controller.h"
#include "tiers/interpreter/interpreter.h"

namespace tercel {

namespace {

// Goes on after the frame's instruction, which has given `result`.
Continuation complete(Frame* frame, Value result) {
  const auto& op = *reinterpret_cast<const Instruction*>(frame->site);
  if ((op.opcode == Opcode::kConstruct || op.opcode == Opcode::kConstructSpread) && !result.is_object() &&
      !result.is_exception()) {
    runtime().top_frame = frame;
    // For a spread, result_for has already put in a receiver if there is one.
    const Value receiver =
        op.opcode == Opcode::kConstructSpread
            ? Value::hole()
            : (*frame)[op.payload_as<CallPayload>().first + kReceiverRegister - kNewTargetRegister];
    result = finish_construction(frame->callee.as<Function>()->code()->realm(), result, receiver).value();
  }
  if (result.is_exception()) return {unwind_at, frame->site};
  if (op.info().outputs > 0) (*frame)[op.output()] = result;
  const bool jumps = op.info().branches && result.is_true() == op.payload_as<BranchPayload>().sense;
  return {interpret_at, reinterpret_cast<uintptr_t>(jumps ? op.jump_target() : op.next())};
}

// What an instruction of `frame` gives, when the call that was inlined at it has given `result`.
Value result_for(Frame* frame, Value receiver, Value result) {
  const auto& op = *reinterpret_cast<const Instruction*>(frame->site);
  if (op.opcode == Opcode::kConstructSpread && receiver.is_object() && !result.is_object() &&
      !result.is_exception())
    return receiver;
  return op.opcode == Opcode::kIteratorStep ? (*frame)[op.input(1)].as<Generator>()->end_step(result)
                                            : result;
}

// These run the rebuilt frames, from the innermost, which is Runtime::top_frame, to `root`.
TERCEL_ENTRY_ABI Value resume_after(Frame* root, char* base, uintptr_t result) {
  Frame* frame = runtime().top_frame;
  for (; frame != root; frame = frame->caller()) {
    const Continuation next = complete(frame, Value::from_bits(result));
    const Value returned = next.entry(frame, base, next.argument);
    result = result_for(frame->caller(), frame->receiver, returned).bits();
  }
  const Continuation next = complete(root, Value::from_bits(result));
  [[clang::musttail]] return next.entry(root, base, next.argument);
}

TERCEL_ENTRY_ABI Value resume_before(Frame* root, char* base, uintptr_t) {
  Frame* frame = runtime().top_frame;
  if (frame == root) [[clang::musttail]]
    return interpret_at(root, base, root->site);
  const Value returned = interpret_at(frame, base, frame->site);
  const Value result = result_for(frame->caller(), frame->receiver, returned);
  runtime().top_frame = frame->caller();
  [[clang::musttail]] return resume_after(root, base, result.bits());
}

class Exit {
 public:
  Exit(const MachineState& machine, const MachineCode& code, const ExitPoint& point)
      : machine_(machine), code_(code), point_(point) {}

  uint64_t read(uint32_t index) const {
    const Location& location = code_.locations[point_.first_location + index];
    if (location.kind == Location::Kind::kConstant) return code_.constants[location.offset];
    uint64_t bits = machine_.registers[location.machine_register];
    if (location.kind == Location::Kind::kStack) bits = read_stack(bits + location.offset);
    return bits;
  }

  // Gives the last instruction's result, if it has one.
  std::optional<Value> rebuild(Frame* root) {
    const ir::FrameState& state = *point_.state;
    for (const ir::FrameState::Source& source : state.sources) {
      const bool is_held = source.kind == ir::FrameState::Source::Kind::kMachine;
      const uint64_t bits = is_held ? read(kFixedLocations + source.location) : source.constant;
      values_.push_back(source.rep == ir::Rep::kWord ? BigInt::from_uint64(bits)
                                                     : ir::value_of(source.rep, source.type, bits));
    }
    // All objects exist before any is filled, since they may refer to each other.
    for (const ir::FrameState::SavedObject& object : state.objects) {
      const auto* cell = static_cast<Cell*>(Heap::current().allocate(object.plan.size));
      if (object.plan.model != 0)
        std::memcpy(cell->at<char>(sizeof(Cell)), cell_at(object.plan.model)->at<char>(sizeof(Cell)),
                    object.plan.size - sizeof(Cell));
      values_[object.value] = Value::tagged(ir::tag_for(state.sources[object.value].type), cell->index());
    }
    for (const ir::FrameState::SavedObject& object : state.objects) {
      for (size_t i = 0; i < object.fields.size(); ++i)
        fill(values_[object.value].as<Cell>(), object.plan.fields[i], values_[object.fields[i]]);
    }
    for (const ir::FrameState::SavedFrame& saved : state.frames) {
      Frame* frame = root->shifted(-ptrdiff_t{saved.site->depth});
      if (saved.site->caller) {
        frame->caller_distance = saved.site->depth - saved.site->caller->depth;
        frame->argument_count = saved.argument_count;
      }
      frame->site = reinterpret_cast<uintptr_t>(saved.site->instruction);
      for (const auto [slot, value] : saved.slots) (*frame)[slot] = values_[value];
      runtime().top_frame = frame;
    }
    return state.result == ir::FrameState::kNoResult ? std::nullopt : std::optional(values_[state.result]);
  }

 private:
  // A narrow value's neighbours are read with it, and ignored.
  __attribute__((no_sanitize("address"))) static uint64_t read_stack(uintptr_t address) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, reinterpret_cast<const void*>(address), sizeof(bits));
    return bits;
  }

  static void fill(Cell* cell, ir::MemoryAccess field, Value value) {
    if (field.width == ir::Width::kFloat64) value = Value::raw_double(value.as_number());
    const uint64_t bits = value.is_null() && field.width != ir::Width::kWord ? 0 : value.bits();
    std::memcpy(cell->at<char>(field.offset), &bits, size_of(field.width));
  }

  const MachineState& machine_;
  const MachineCode& code_;
  const ExitPoint& point_;
  absl::InlinedVector<Value, 32> values_;  // Nothing is collected during an exit.
};

Continuation handle_exit(MachineState& machine) {
  const NoCollection no_collection;
  Controller& controller = Controller::current();
  OptimizedCode& optimized = controller.code_at(machine.return_address);
  const std::vector<ExitPoint>& points = optimized.machine->exits;
  const auto point = std::partition_point(points.begin(), points.end(), [&](const ExitPoint& each) {
    return each.return_address < machine.return_address;
  });
  TERCEL_CHECK(point != points.end() && point->return_address == machine.return_address);

  Exit exit(machine, *optimized.machine, *point);
  machine.frame = reinterpret_cast<Frame*>(exit.read(1));
  machine.base = heap_base;
  const uint32_t guard = point->guard == ExitPoint::kSeveralGuards ? exit.read(0) : point->guard;
  const ir::GuardSite& site = optimized.guards[guard];
  std::optional<Value> tested;
  if (site.tested_rep != ir::Rep::kNone)
    tested =
        ir::value_of(site.tested_rep, site.tested_type, exit.read(kFixedLocations + site.tested_location));
  // Only now, since the tested value may lie in a slot that this overwrites.
  const std::optional<Value> result = exit.rebuild(machine.frame);
  // The frame that runs the inlined calls lasts as long as they do, where the optimized one lay.
  const bool needs_clean_stack = optimized.must_exit || point->state->frames.size() > 1;
  controller.on_exit(optimized, site, machine.frame, tested, result && result->is_exception());
  const Continuation next =
      result ? Continuation{resume_after, result->bits()} : Continuation{resume_before, 0};
  return needs_clean_stack ? controller.restarts().on_clean_stack(next) : next;
}

}  // namespace

uintptr_t exit_thunk_address() {
  return reinterpret_cast<uintptr_t>(made_once([] { return make_exit_thunk(handle_exit); }).executable());
}

}  // namespace tercel
