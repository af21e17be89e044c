// A stack trace names each call by its callee and receiver, and `f.arguments` reads the arguments of a call
// in progress, but optimized code keeps these in machine registers, or not at all. So before it runs anything
// that may look at the stack, it writes those that a CallRecord cannot hold as constants to the slots that
// they would have in a lower tier. Code that calls nothing pays nothing.
//
// Two things cost more, and few programs ask for them: the arguments, and the identity of a closure or
// receiver that is otherwise done without. Each is kept only for sloppy functions, and only once some source
// in their realm has mentioned a way to ask for it.

#include "ir/builder/call_records.h"

#include "engine/vm/diagnostics/call_sites.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"

namespace tercel::ir {

namespace {

// Makes the virtual objects that no stand-in will do for.
void allocate_for_record(Builder& b, const Body& body) {
  const auto value_in = [&](int index) { return b.virtuals.current(b.registers.peek(body, index)); };
  if (body.shows_arguments) {
    for (uint32_t i = 0; i < body.argument_slots; ++i)
      b.virtuals.allocate(value_in(kFirstArgumentRegister + i));
  }
  if (!body.outer) return;
  if (body.shows_identities) b.virtuals.allocate(value_in(kCalleeRegister));
  Node* receiver = value_in(kReceiverRegister);
  const VirtualObject* contents = b.virtuals.contents_of(receiver);
  if (!contents || (!body.shows_identities && value_in(kNewTargetRegister)->type != kUndefinedType)) return;
  const bool holds_callee = std::ranges::any_of(contents->values, [&](Node* field) {
    return original(b.virtuals.current(field)) == original(value_in(kCalleeRegister));
  });
  Shape* shape = constant_as<Shape>(load_cell(b, receiver, field::kShape));
  if (body.shows_identities || !shape || !can_stand_for_receiver(shape, *body.code, holds_callee))
    b.virtuals.allocate(receiver);
}

const CallRecord* record_call(Builder& b, const Body& body,
                              std::vector<std::pair<Node*, SavedValue>>& saved) {
  const auto value_in = [&](int index) { return b.virtuals.current(b.registers.peek(body, index)); };
  const auto write = [&](int index, Node* value, Width width) {
    const int32_t slot = index - static_cast<int32_t>(body.depth);
    emit(b, {.op = Op::kStore,
             .inputs = {value, b.frame_pointer},
             .access = {slot * static_cast<int32_t>(sizeof(Value)), width, Place::kFrame}});
    return slot;
  };
  const auto save = [&](int index) -> SavedValue {
    Node* value = value_in(index);
    if (value->is(Op::kVirtual))
      value = index == kCalleeRegister ? cell(b, body.code) : load_cell(b, value, field::kShape);
    if (value->is_constant()) return {.constant = value_of(value)};
    if (const int home = b.registers.home_of(value).value_or(0); home > 0)
      return {SavedValue::Kind::kInSlot, home};
    // A method mostly shares its receiver with its caller.
    const auto known = std::ranges::find(saved, original(value), &std::pair<Node*, SavedValue>::first);
    if (known != saved.end()) return known->second;
    const SavedValue result =
        value->rep == Rep::kRef && value->type == kObjectType
            ? SavedValue{SavedValue::Kind::kObjectIndexInSlot, write(index, value, Width::kInt32)}
            : SavedValue{SavedValue::Kind::kInSlot, write(index, box(b, value), Width::kWord)};
    return saved.emplace_back(original(value), result).second;
  };

  CallRecord record{.argument_count = body.argument_count, .has_arguments = body.shows_arguments};
  if (body.outer) {
    record.caller = record_call(b, *body.outer, saved);
    record.is_construction = value_in(kNewTargetRegister)->type != kUndefinedType;
    record.callee = save(kCalleeRegister);
    if (!record.is_construction || body.shows_identities) record.receiver = save(kReceiverRegister);
  }
  for (uint32_t i = 0; body.shows_arguments && i < body.argument_slots; ++i) {
    const int index = kFirstArgumentRegister + static_cast<int>(i);
    Node* value = value_in(index);
    if (body.outer || b.registers.home_of(value) != index) write(index, box(b, value), Width::kWord);
  }
  return &b.data.records.emplace_back(record);
}

}  // namespace

bool is_asked(Builder& b, const FunctionCode& code, Protocol unasked) {
  if (code.is_strict || (unasked == Protocol::kUnaskedArguments && !code.is_plain_sloppy())) return false;
  if (!code.realm().is_pristine(unasked)) return true;
  b.assume(Fact::protocol(code.realm(), unasked));
  return false;
}

void record_calls(Builder& b, OutgoingCall outgoing) {
  const bool needs_record = b.cursor.body().outer || b.cursor.body().shows_arguments;
  if (!needs_record && outgoing == OutgoingCall::kUsual) return;
  InlineSite recorded = *b.cursor.site();
  recorded.outgoing = outgoing;
  if (needs_record) {
    for (const Body* body = &b.cursor.body(); body; body = body->outer) allocate_for_record(b, *body);
    std::vector<std::pair<Node*, SavedValue>> saved;
    recorded.record = record_call(b, b.cursor.body(), saved);
  }
  b.cursor.set_site(&b.data.sites.emplace_back(recorded));
}

}  // namespace tercel::ir
