// Reads and writes a Coroutine in place, so that registers go to the heap without passing through the frame.

#include "ir/builder/coroutines.h"

#include "engine/vm/async/coroutine.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {
namespace {

constexpr MemoryAccess kSuspendedAt = {offsetof(Coroutine, suspended_at), Width::kWord, Place::kVolatile};
constexpr MemoryAccess kSavedFrame = {offsetof(Coroutine, saved_frame), Width::kInt32, Place::kVolatile};
constexpr MemoryAccess kSentValue = {offsetof(Coroutine, sent_value), Width::kWord, Place::kVolatile};
constexpr MemoryAccess kSentMode = {offsetof(Coroutine, sent_mode), Width::kUint8, Place::kVolatile};

Node* coroutine_of(Builder& b) { return unbox(b, b.registers.input(0), kObjectType, anchor(b)); }

}  // namespace

// The target is reached only by resuming, which starts other code.
void visit_save_frame(Builder& b, const Instruction& op) {
  const uint32_t list = op.payload_as<SavePayload>().list;
  // Only a call that has been resumed is sure to have a saved frame, with the callee and the receiver in it.
  const bool was_resumed = b.request.entrance && !b.request.is_for_loop();
  if (list == 0 || !was_resumed) return static_cast<void>(generic(b));
  const std::span<const Register> live = b.cursor.code().saved_slots(list);
  Node* coroutine = coroutine_of(b);
  Node* saved = load_cell(b, coroutine, kSavedFrame);
  const auto save = [&] {
    MemoryAccess slot = {ValueArray::kDataOffset + Coroutine::kFirstSavedRegister * sizeof(Value),
                         Width::kWord, Place::kVolatile};
    for (const Register index : live) {
      store(b, saved, slot, b.registers.get(index));
      slot.offset += sizeof(Value);
    }
    emit(b, {.op = Op::kStore, .inputs = {address(b, &op), coroutine}, .access = kSuspendedAt});
    b.checkpoints.note_effect();
    return undefined(b);
  };
  Node* needed = b.graph.int32(static_cast<int32_t>(Coroutine::kFirstSavedRegister + live.size()));
  choose(
      b, compare(b, Condition::kBelowEqual, needed, load_int32(b, saved, field::kSize)), save,
      [&] { return generic(b); }, Likelihood::kLikely);
}

Node* visit_resumed_mode(Builder& b) { return load_int32(b, coroutine_of(b), kSentMode); }

Node* visit_resumed_value(Builder& b) { return load(b, coroutine_of(b), kSentValue, Rep::kValue, kAnyType); }

Node* visit_resumed_value_or_throw(Builder& b) {
  return choose(
      b, equals(b, visit_resumed_mode(b), static_cast<int>(ResumeMode::kThrow)), [&] { return generic(b); },
      [&] { return visit_resumed_value(b); }, Likelihood::kUnlikely);
}

}  // namespace tercel::ir
