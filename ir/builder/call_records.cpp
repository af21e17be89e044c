// A stack trace names each call by its callee and receiver, and `f.arguments` reads the arguments of a call
// in progress, but optimized code keeps these in machine registers, or not at all. So before it runs anything
// that may look at the stack, it writes those that a CallRecord cannot hold as constants to the slots that
// they would have in a lower tier. Code that calls nothing pays nothing.
//
// Two things cost more, and few programs ask for them: the arguments, and the identity of a closure or
// receiver that is otherwise done without. Each is kept only for sloppy functions, and only once some source
// in their realm has mentioned a way to ask for it.

#include "engine/vm/call_sites.h"
#include "ir/builder/builder.h"

namespace tercel::ir {

bool Builder::is_asked(const FunctionCode& code, Protocol unasked) {
  if (code.is_strict || (unasked == Protocol::kUnaskedArguments && !code.is_plain_sloppy())) return false;
  if (!code.realm().is_pristine(unasked)) return true;
  assume(Fact::protocol(code.realm(), unasked));
  return false;
}

// Makes the virtual objects that no stand-in will do for.
void Builder::allocate_for_record(const Scope& scope) {
  const auto value_in = [&](int index) { return path_.current(path_.slots[scope.origin + index]); };
  if (scope.shows_arguments) {
    for (uint32_t i = 0; i < scope.argument_slots; ++i) allocate(value_in(kFirstArgumentRegister + i));
  }
  if (!scope.outer) return;
  if (scope.shows_identities) allocate(value_in(kCalleeRegister));
  Node* receiver = value_in(kReceiverRegister);
  const VirtualObject* contents = contents_of(receiver);
  if (!contents || (!scope.shows_identities && value_in(kNewTargetRegister)->type != kUndefinedType)) return;
  const bool holds_callee = std::ranges::any_of(contents->values, [&](Node* field) {
    return original(path_.current(field)) == original(value_in(kCalleeRegister));
  });
  Shape* shape = constant_as<Shape>(load_cell(receiver, field::kShape));
  if (scope.shows_identities || !shape || !can_stand_for_receiver(shape, *scope.code, holds_callee))
    allocate(receiver);
}

const CallRecord* Builder::record_call(const Scope& scope, std::vector<std::pair<Node*, SavedValue>>& saved) {
  const auto value_in = [&](int index) { return path_.current(path_.slots[scope.origin + index]); };
  const auto write = [&](int index, Node* value, Width width) {
    const int32_t slot = index - static_cast<int32_t>(scope.depth);
    emit({.op = Op::kStore,
          .inputs = {value, frame_},
          .access = {slot * static_cast<int32_t>(sizeof(Value)), width, Place::kFrame}});
    return slot;
  };
  const auto save = [&](int index) -> SavedValue {
    Node* value = value_in(index);
    if (value->is(Op::kVirtual))
      value = index == kCalleeRegister ? cell(scope.code) : load_cell(value, field::kShape);
    if (value->is_constant()) return {.constant = value_of(value)};
    if (resident_.contains(original(value)) && original(value)->int32() > 0)
      return {SavedValue::Kind::kInSlot, original(value)->int32()};
    // A method mostly shares its receiver with its caller.
    const auto known = std::ranges::find(saved, original(value), &std::pair<Node*, SavedValue>::first);
    if (known != saved.end()) return known->second;
    const SavedValue result =
        value->rep == Rep::kRef && value->type == kObjectType
            ? SavedValue{SavedValue::Kind::kObjectIndexInSlot, write(index, value, Width::kInt32)}
            : SavedValue{SavedValue::Kind::kInSlot, write(index, box(value), Width::kWord)};
    return saved.emplace_back(original(value), result).second;
  };

  CallRecord record{.argument_count = scope.argument_count, .has_arguments = scope.shows_arguments};
  if (scope.outer) {
    record.caller = record_call(*scope.outer, saved);
    record.is_construction = value_in(kNewTargetRegister)->type != kUndefinedType;
    record.callee = save(kCalleeRegister);
    if (!record.is_construction || scope.shows_identities) record.receiver = save(kReceiverRegister);
  }
  for (uint32_t i = 0; scope.shows_arguments && i < scope.argument_slots; ++i) {
    const int index = kFirstArgumentRegister + static_cast<int>(i);
    Node* value = value_in(index);
    if (scope.outer || !resident_.contains(original(value)) || original(value)->int32() != index)
      write(index, box(value), Width::kWord);
  }
  return &data_.records.emplace_back(record);
}

void Builder::record_calls(OutgoingCall outgoing) {
  const bool needs_record = scope_->outer || scope_->shows_arguments;
  if (!needs_record && outgoing == OutgoingCall::kUsual) return;
  InlineSite recorded = *site();
  recorded.outgoing = outgoing;
  if (needs_record) {
    for (const Scope* scope = scope_; scope; scope = scope->outer) allocate_for_record(*scope);
    std::vector<std::pair<Node*, SavedValue>> saved;
    recorded.record = record_call(*scope_, saved);
  }
  scope_->site = &data_.sites.emplace_back(recorded);
}

}  // namespace tercel::ir
