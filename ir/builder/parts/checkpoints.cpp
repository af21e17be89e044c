// Captures the live registers of all inlined frames, and the virtual objects that they reach.

#include "ir/builder/parts/checkpoints.h"

#include <absl/container/flat_hash_map.h>

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"

namespace tercel::ir {

Node* Checkpoints::capture(Node* result) {
  FrameState& state = b_.data.states.emplace_back();
  Inputs values;
  absl::flat_hash_map<const Node*, uint32_t> numbers;
  const auto number = [&](Node* value) {
    value = b_.virtuals.current(value);
    const auto [entry, is_new] = numbers.try_emplace(value, values.size());
    if (is_new) values.push_back(value);
    return entry->second;
  };

  const InlineSite* frame_site = b_.cursor.site();
  for (const Body* body = &b_.cursor.body(); body; body = body->outer, frame_site = frame_site->caller) {
    FrameState::SavedFrame frame{frame_site, body->argument_count};
    for (int index = -body->code->frame_size;
         index < static_cast<int>(kFirstArgumentRegister + body->argument_slots); ++index) {
      Node* value = b_.registers.peek(*body, index);
      // A walk of the stack may read any argument, so one that was never in its slot must not be left stale.
      if (!value && index >= kFirstArgumentRegister && (body->outer || b_.graph.register_arguments > 0))
        value = undefined(b_);
      if (!value) continue;
      const bool is_in_place = index == kCalleeRegister || b_.registers.home_of(value) == index;
      if (body->outer || !is_in_place) frame.slots.emplace_back(index, number(value));
    }
    state.frames.insert(state.frames.begin(), std::move(frame));
  }
  if (result) state.result = number(result);
  for (uint32_t i = 0; i < values.size(); ++i) {
    const VirtualObject* contents = b_.virtuals.contents_of(values[i]);
    if (!contents) continue;
    FrameState::SavedObject object{i, contents->plan};
    for (Node* value : contents->values) object.fields.push_back(number(value));
    state.objects.push_back(std::move(object));
  }
  return b_.graph.add({.op = Op::kCheckpoint, .inputs = std::move(values), .state = &state});
}

Node* Checkpoints::current() {
  if (path_.checkpoint) return path_.checkpoint;
  b_.registers.prune(*b_.cursor.body().live);
  path_.checkpoint = capture(nullptr);
  if (b_.request.stress_countdown) {
    constexpr MemoryAccess kCounter = {0, Width::kInt32, Place::kVolatile};
    Node* count =
        compute(b_, Op::kSubtract, load_int32(b_, address(b_, b_.request.stress_countdown), kCounter),
                b_.graph.int32(1));
    emit(b_,
         {.op = Op::kStore, .inputs = {count, address(b_, b_.request.stress_countdown)}, .access = kCounter});
    guard(b_, compare(b_, Condition::kLess, b_.graph.int32(0), count), Reason::kStress);
  }
  return path_.checkpoint;
}

}  // namespace tercel::ir
