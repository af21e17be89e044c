// Reads and refines registers, and clears those that liveness shows to be dead.

#include "ir/builder/parts/registers.h"

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node*& Registers::slot(Register index) { return path_.slots[b_.cursor.body().origin + index]; }

Node* Registers::get(Register index) { return b_.virtuals.current(slot(index)); }

Node* Registers::input(int index) { return get(b_.cursor.instruction().input(index)); }

void Registers::set_output(Node* value) {
  if (path_.is_reachable()) slot(b_.cursor.instruction().output()) = value;
}

Node* Registers::refine(Node* value, Node* better) {
  std::replace(path_.slots.begin(), path_.slots.end(), value, better);
  return better;
}

void Registers::prune(const RegisterSet& live) {
  const Body& body = b_.cursor.body();
  const bool keeps_arguments = body.shows_arguments || body.instruction <= body.last_frame_read;
  const int declared_end = kFirstArgumentRegister + body.code->parameter_count;
  const int end = kFirstArgumentRegister + (keeps_arguments ? 0 : body.argument_slots);
  for (int index = -body.code->frame_size; index < end; ++index) {
    const bool names_call = index == kCalleeRegister ||
                            (body.outer && (index == kNewTargetRegister || index == kReceiverRegister));
    if (!names_call && (index >= declared_end || !live.contains(index))) slot(index) = nullptr;
  }
}

// Keeps what is needed once the instruction has returned or thrown.
void Registers::prune_for_call() {
  const Instruction& op = b_.cursor.instruction();
  RegisterSet live = b_.cursor.body().live[1];
  if (op.info().outputs > 0) live.remove(op.output());
  if (op.opcode == Opcode::kConstruct)
    live.add(op.payload_as<CallPayload>().first + kReceiverRegister - kNewTargetRegister);
  // An exit from a generator's inlined step finds it there.
  if (op.opcode == Opcode::kIteratorStep) live.add(op.input(1));
  if (const Instruction* handler = b_.cursor.code().bytecode->handler_for(&op))
    live.add_all(b_.cursor.code().live_at(handler));
  prune(live);
}

void Registers::replace_each(absl::FunctionRef<Node*(Node*)> replace) {
  for (Node*& value : path_.slots) {
    if (value) value = replace(value);
  }
}

void Registers::make_resident(const Node* parameter) {
  resident_.insert(parameter);
  b_.data.resident_slots.push_back(parameter->frame_slot());
}

std::optional<int> Registers::home_of(Node* value) const {
  return original(value)->is(Op::kParameter) && resident_.contains(original(value))
             ? std::optional(original(value)->frame_slot())
             : std::nullopt;
}

}  // namespace tercel::ir
