// Makes a loop's phis from guesses, and checks those at its back-edge.

#include "ir/builder/parts/loops.h"

#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/truncation.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/parts/words.h"

namespace tercel::ir {

namespace {

// A type that stands for all values of its representation.
Type widen(Type type) {
  if (rep_for(type) == Rep::kDouble) return kNumberType;
  return rep_for(type) == Rep::kValue && type != kNullType ? kAnyType : type;
}

// Other fields say what kind of object it is, and the builder relies on their being constants.
bool may_have_phi(MemoryAccess field) {
  return field.place == Place::kDenseData || field.place >= Place::kFirstField;
}

// What a field of this width can hold, if it holds this value.
Type types_for(Width width, const Node* value) {
  if (width == Width::kWord) return kAnyType;
  if (width == Width::kFloat64) return kNumberType;
  return value->rep == Rep::kInt32 ? kInt32Type : value->type | kNullType;
}

Node* to_unsigned(Builder& b, Node* value, Requirement require) {
  Node* number = unbox(b, value, kNumberType, require(has_type(b, value, kNumberType)));
  Node* bits = truncate(b, number, kSawDouble);
  Node* again = convert(b, as_unsigned(b, bits), Rep::kDouble);
  require(
      compare(b, Condition::kEqual, reinterpret(b, again, Rep::kWord), reinterpret(b, number, Rep::kWord)));
  return bits;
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

  const auto require = [&](Node* condition) -> Node* {
    if (condition == b_.graph.boolean(true)) return nullptr;
    return emit(b_,
                {.op = Op::kGuard, .inputs = {condition}, .checkpoint = entry_checkpoint, .guard = hoisted});
  };
  written.for_each([&](Register index) { loop.phis.emplace_back(index, start_phi(loop, index, require)); });
  start_field_phis(loop);

  loop.header = b_.flow.begin_loop();
  for (const auto [index, phi] : loop.phis) b_.flow.append(phi);
  for (const auto& [object, field, phi] : loop.field_phis)
    b_.virtuals.set_field(object, field, b_.flow.append(phi));
  for (const auto [index, phi] : loop.phis)
    b_.registers.set(index, phi->rep == Rep::kWord  ? box_word(b_, phi)
                            : loop.is_unsigned(phi) ? as_unsigned(b_, phi)
                                                    : phi);
  loop.virtuals = b_.virtuals.keep_only([](const Node*) { return true; });
  static_assert(offsetof(Runtime, wants_loop_exit) == offsetof(Runtime, stop_request) + 1);
  Node* request = load_int32(b_, address(b_, &runtime().stop_request), {0, Width::kUint16, Place::kVolatile});
  loop.poll = guard(b_, equals(b_, request, 0), Reason::kStop);
  loop.heat = b_.counters.count_heat(1);
  loop.ops_before = b_.graph.bytecode_ops;
  loop.frequency = b_.cursor.frequency().value_or(0);
  b_.graph.loops.push_back({loop.header, loop.speculates ? entry_checkpoint : nullptr, hoisted, loop.poll});
  open_.push_back(std::move(loop));
}

Node* Loops::start_phi(OpenLoop& loop, Register index, absl::FunctionRef<Node*(Node*)> require) {
  Node* entry = b_.virtuals.allocate(b_.registers.get(index));
  const auto hint = hints_.is_word.find(mix_key(loop.key, index));
  if (hint != hints_.is_word.end() && hint->second && (entry->type & kBigIntType) && !hints_.guess_nothing)
    return b_.graph.add({.op = Op::kPhi, .rep = Rep::kWord, .inputs = {to_word(b_, entry, require)}});
  const auto sign = hints_.is_unsigned.find(mix_key(loop.key, index));
  if (sign != hints_.is_unsigned.end() && sign->second && (entry->type & kNumberType) &&
      !hints_.guess_nothing) {
    Node* bits = known_unsigned(b_, entry);
    Node* phi = b_.graph.add({.op = Op::kPhi,
                              .rep = Rep::kInt32,
                              .type = kInt32Type,
                              .inputs = {bits ? bits : to_unsigned(b_, entry, require)}});
    loop.unsigned_phis.push_back(phi);
    return phi;
  }
  const Type type = guess_type(loop, index, entry);
  Node* token = is_within(entry->type, type) ? nullptr : require(has_type(b_, entry, type));
  return b_.graph.add(
      {.op = Op::kPhi, .rep = rep_for(type), .type = type, .inputs = {unbox(b_, entry, type, token)}});
}

// Also makes real the objects that will not survive the loop.
void Loops::start_field_phis(OpenLoop& loop) {
  const auto may_stay = [&](const Node* object) {
    return !hints_.guess_nothing && !hints_.escaping.contains(mix_key(loop.key, object->object_key()));
  };
  for (const VirtualEntry& entry : b_.virtuals.keep_only(may_stay)) {
    for (size_t i = 0; i < entry.contents->values.size(); ++i) {
      const MemoryAccess field = entry.contents->plan.fields[i];
      const auto hint = hints_.types.find(loop.key_of(entry.node, field));
      if (hint == hints_.types.end()) continue;
      Node* value = b_.virtuals.allocate(entry.contents->values[i]);
      const Type type = widen((hint->second | value->type) & types_for(field.width, value));
      loop.field_phis.push_back(
          {entry.node, field,
           b_.graph.add(
               {.op = Op::kPhi, .rep = rep_for(type), .type = type, .inputs = {unbox(b_, value, type)}})});
    }
  }
  // The value of one field may have led to another object.
  std::erase_if(loop.field_phis, [&](const FieldPhi& each) { return !b_.virtuals.contents_of(each.object); });
}

bool Loops::is_innermost(const Instruction* end) const {
  return !open_.empty() && open_.back().end == end && open_.back().level == b_.cursor.body().level;
}

void Loops::note_call() {
  constexpr float kSeldomShare = 8;
  if (!open_.empty() && b_.inlining.call_frequency() * kSeldomShare >= open_.back().frequency)
    open_.back().is_kernel = false;
}

void Loops::close() {
  const OpenLoop& loop = open_.back();
  if (loop.heat) b_.counters.set_heat(loop.heat, b_.graph.bytecode_ops - loop.ops_before, loop.is_kernel);
  // A loop that runs a few times for each run of the one around it takes over its counting.
  if (open_.size() > 1 && loop.frequency >= open_.end()[-2].frequency) open_.end()[-2].is_kernel = false;
  for (const auto [index, phi] : loop.phis) {
    Node* value = b_.virtuals.allocate(b_.registers.get(index));
    const uint64_t key = mix_key(loop.key, index);
    if (phi->rep == Rep::kWord) {
      end_guessed_phi(hints_.is_word[key], phi, known_word(b_, value));
    } else if (loop.is_unsigned(phi)) {
      end_guessed_phi(hints_.is_unsigned[key], phi, known_unsigned(b_, value));
    } else {
      end_phi(loop, key, phi, value);
    }
  }
  for (const auto& [object, field, phi] : loop.field_phis) {
    const VirtualObject* contents = b_.virtuals.if_still_virtual(object);
    Node* value = contents ? contents->find(field) : nullptr;
    end_phi(loop, loop.key_of(object, field), phi, value ? b_.virtuals.allocate(value) : phi);
  }
  for (const VirtualEntry& before : loop.virtuals) {
    if (survives(loop, before)) continue;
    hints_.escaping.insert(mix_key(loop.key, before.node->object_key()));
    hints_.changed = true;
  }
  b_.flow.end_loop(loop.header);
}

void Loops::end_phi(const OpenLoop& loop, uint64_t key, Node* phi, Node* value) {
  const bool fits = is_within(value->type, phi->type);
  const bool may_guess = loop.speculates && !hints_.guess_nothing;
  const bool could_narrow = fits && phi->rep == Rep::kValue && value->rep != Rep::kValue &&
                            original(value) != phi && may_guess && !hints_.types.contains(key);
  if (!fits || could_narrow) {
    hints_.types[key] = fits ? value->type : value->type | phi->type;
    hints_.changed = true;
  }
  if (value->is(Op::kBoxBigInt) && may_guess && hints_.is_word.try_emplace(key, true).second)
    hints_.changed = true;
  if (value->is(Op::kConvertUnsigned) && may_guess && hints_.is_unsigned.try_emplace(key, true).second)
    hints_.changed = true;
  phi->inputs.push_back(fits ? unbox(b_, value, phi->type) : phi);
}

void Loops::end_guessed_phi(bool& guess, Node* phi, Node* bits) {
  if (!bits) {
    guess = false;
    hints_.changed = true;
  }
  phi->inputs.push_back(bits ? bits : phi);
}

// Whether the object can stay virtual. If only with further phis, this notes them.
bool Loops::survives(const OpenLoop& loop, const VirtualEntry& before) {
  const VirtualObject* after = b_.virtuals.if_still_virtual(before.node);
  if (!after || after->plan != before.contents->plan) return false;
  for (size_t i = 0; i < after->values.size(); ++i) {
    const Node* first = before.contents->values[i];
    const MemoryAccess field = after->plan.fields[i];
    const bool has_phi = first->is(Op::kPhi) && first->block == loop.header;
    if (after->values[i] == first || has_phi) continue;
    if (!may_have_phi(field)) return false;
    hints_.types[loop.key_of(before.node, field)] |= after->values[i]->type;
    hints_.changed = true;
  }
  return true;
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
  while (!open_.empty() && open_.back().level == b_.cursor.body().level && open_.back().end < next) {
    const OpenLoop& loop = open_.back();
    // It never repeats, as when each iteration yields.
    if (loop.header->predecessors.size() == 1) {
      Flow::remove(loop.poll);
      if (loop.heat) Flow::remove(loop.heat);
    }
    open_.pop_back();
  }
}

}  // namespace tercel::ir
