// Captures the live registers of all inlined frames, and the virtual objects that they reach.

#include "ir/builder/parts/checkpoints.h"

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"

namespace tercel::ir {

Node* Checkpoints::capture(Node* result) {
  FrameState& state = b_.data.states.emplace_back();
  constexpr size_t kUsualCount = 48;
  absl::InlinedVector<Node*, kUsualCount> values;
  const auto number = [&](Node* value) {
    value = b_.virtuals.current(value);
    if (value->id >= places_.size()) places_.resize(size_t{2} * value->id + 1);
    uint32_t& place = places_[value->id];
    if (place >= values.size() || values[place] != value) {
      place = values.size();
      values.push_back(value);
    }
    return place;
  };
  state.frames.resize(b_.cursor.body().level + 1);

  const InlineSite* frame_site = b_.cursor.site();
  for (const Body* body = &b_.cursor.body(); body; body = body->outer, frame_site = frame_site->caller) {
    absl::InlinedVector<std::pair<Register, uint32_t>, kUsualCount> slots;
    for (int index = -body->code->frame_size;
         index < static_cast<int>(kFirstArgumentRegister + body->argument_slots); ++index) {
      Node* value = b_.registers.peek(*body, index);
      // A walk of the stack may read any argument, so one that was never in its slot must not be left stale.
      if (!value && index >= kFirstArgumentRegister && (body->outer || b_.graph.register_arguments > 0))
        value = undefined(b_);
      if (!value) continue;
      if (body->outer || (index != kCalleeRegister && b_.registers.home_of(value) != index))
        slots.emplace_back(index, number(value));
    }
    state.frames[body->level] = {frame_site, body->argument_count, {slots.begin(), slots.end()}};
  }
  if (result) state.result = number(result);
  for (uint32_t i = 0; i < values.size(); ++i) {
    const VirtualObject* contents = b_.virtuals.contents_of(values[i]);
    if (!contents) continue;
    FrameState::SavedObject object{i, contents->plan};
    for (Node* value : contents->values) object.fields.push_back(number(value));
    state.objects.push_back(std::move(object));
  }
  return b_.graph.add({.op = Op::kCheckpoint, .inputs = {values.begin(), values.end()}, .state = &state});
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
