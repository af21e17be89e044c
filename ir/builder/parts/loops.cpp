// Makes a loop's phis from guesses, and checks those at its back-edge.

#include "ir/builder/parts/loops.h"

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"

namespace tercel::ir {

namespace {

// A type that stands for all values of its representation.
Type widen(Type type) {
  if (rep_for(type) == Rep::kDouble) return kNumberType;
  return rep_for(type) == Rep::kValue && type != kNullType ? kAnyType : type;
}

}  // namespace

void Loops::open(const Instruction* end) {
  b_.counters.prepare_pure_calls();
  const Body& body = b_.cursor.body();
  OpenLoop loop{body.level, end, mix_key(body.key, body.code->bytecode->offset_of(end)), nullptr,
                b_.request.failures(*body.code, end) < kFailuresToStopSpeculating};
  RegisterSet written(body.code->shared());
  for_each_output(body.instruction, end, [&](Register index) {
    if (b_.registers.peek(body, index)) written.add(index);
  });
  Node* const entry_checkpoint = b_.checkpoints.current();
  b_.data.sites.push_back({body.code, end, body.call_site, body.depth, &b_.data});
  const GuardSite* hoisted = b_.data.add_guard({.site = &b_.data.sites.back(), .reason = Reason::kLoopEntry});

  written.for_each([&](Register index) {
    Node* entry = b_.virtuals.allocate(b_.registers.get(index));
    const Type type = guess_type(loop, index, entry);
    Node* token = nullptr;
    if (!is_within(entry->type, type))
      token = emit(b_, {.op = Op::kGuard,
                        .inputs = {has_type(b_, entry, type)},
                        .checkpoint = entry_checkpoint,
                        .guard = hoisted});
    loop.phis.emplace_back(
        index,
        b_.graph.add(
            {.op = Op::kPhi, .rep = rep_for(type), .type = type, .inputs = {unbox(b_, entry, type, token)}}));
  });
  loop.virtuals = b_.virtuals.keep_only([&](const Node* object) {
    return !hints_.guess_nothing && !hints_.escaping.contains(mix_key(loop.key, object->object_key()));
  });

  loop.header = b_.flow.begin_loop();
  for (const auto [index, phi] : loop.phis) b_.registers.set(index, b_.flow.append(phi));
  static_assert(offsetof(Runtime, wants_loop_exit) == offsetof(Runtime, stop_request) + 1);
  Node* request = load_int32(b_, address(b_, &runtime().stop_request), {0, Width::kUint16, Place::kVolatile});
  Node* poll = guard(b_, equals(b_, request, 0), Reason::kStop);
  loop.heat = b_.counters.count_heat(1);
  loop.ops_before = b_.graph.bytecode_ops;
  b_.graph.loops.push_back({loop.header, loop.speculates ? entry_checkpoint : nullptr, hoisted, poll});
  open_.push_back(std::move(loop));
}

bool Loops::is_innermost(const Instruction* end) const {
  return !open_.empty() && open_.back().end == end && open_.back().level == b_.cursor.body().level;
}

void Loops::close() {
  const OpenLoop& loop = open_.back();
  if (loop.heat) loop.heat->inputs[1] = b_.graph.int32(b_.graph.bytecode_ops - loop.ops_before);
  for (const auto [index, phi] : loop.phis) {
    Node* value = b_.virtuals.allocate(b_.registers.get(index));
    const uint64_t key = mix_key(loop.key, index);
    const bool fits = is_within(value->type, phi->type);
    const bool could_narrow = fits && phi->rep == Rep::kValue && value->rep != Rep::kValue &&
                              original(value) != phi && loop.speculates && !hints_.guess_nothing &&
                              !hints_.types.contains(key);
    if (!fits || could_narrow) {
      hints_.types[key] = fits ? value->type : value->type | phi->type;
      hints_.changed = true;
    }
    phi->inputs.push_back(fits ? unbox(b_, value, phi->type) : phi);
  }
  for (const VirtualEntry& before : loop.virtuals) {
    if (b_.virtuals.is_unchanged(before)) continue;
    hints_.escaping.insert(mix_key(loop.key, before.node->object_key()));
    hints_.changed = true;
  }
  b_.flow.end_loop(loop.header);
}

Type Loops::guess_type(const OpenLoop& loop, Register index, Node* entry) {
  if (hints_.guess_nothing) return kAnyType;
  Type type = entry->type;
  if (const auto hint = hints_.types.find(mix_key(loop.key, index)); hint != hints_.types.end()) {
    type = hint->second;
  } else if (loop.end == b_.request.entrance && !b_.cursor.body().outer) {
    type = type_of_value((*b_.request.frame)[index]);
  }
  type = widen(type);
  // Only a value that nothing is known of is worth a guard.
  const bool can_narrow =
      loop.speculates && is_within(kScriptType, entry->type) && rep_for(type) != Rep::kValue;
  return is_within(entry->type, type) || can_narrow ? type : widen(type | entry->type);
}

void Loops::leave_those_before(const Instruction* next) {
  while (!open_.empty() && open_.back().level == b_.cursor.body().level && open_.back().end < next)
    open_.pop_back();
}

}  // namespace tercel::ir
