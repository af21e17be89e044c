// Reads and writes a Coroutine in place, so that registers go to the heap without passing through the frame.
//
// An inlined step does what Generator::step does: it takes the registers from the object, runs the body to
// its next `yield`, and puts them back. The object is always as the interpreter would have it, so an exit
// only has to end the step.

#include "ir/builder/coroutines.h"

#include "engine/vm/async/generator.h"
#include "ir/builder/calls.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/walk.h"

namespace tercel::ir {
namespace {

constexpr MemoryAccess kSuspendedAt = {offsetof(Coroutine, suspended_at), Width::kWord, Place::kVolatile};
constexpr MemoryAccess kSavedFrame = {offsetof(Coroutine, saved_frame), Width::kInt32, Place::kVolatile};
constexpr MemoryAccess kSentValue = {offsetof(Coroutine, sent_value), Width::kWord, Place::kVolatile};
constexpr MemoryAccess kSentMode = {offsetof(Coroutine, sent_mode), Width::kUint8, Place::kVolatile};

// The body is built once for each place that it resumes at.
constexpr size_t kMaxInlinedYields = 3;

Node* coroutine_of(Builder& b) {
  Node* generator = b.cursor.body().generator;
  return generator ? generator : unbox(b, b.registers.input(0), kObjectType, anchor(b));
}

MemoryAccess saved_slot(size_t index) {
  return field::changing(ValueArray::kDataOffset + index * sizeof(Value), Width::kWord);
}

// For a field that holds no value, and so needs neither a box nor a barrier.
void store_raw(Builder& b, Node* coroutine, MemoryAccess field, Node* bits) {
  emit(b, {.op = Op::kStore, .inputs = {bits, coroutine}, .access = field});
  b.checkpoints.note_effect();
}

void set_busy(Builder& b, Node* generator, bool is_busy) {
  store_raw(b, generator, field::changing(GeneratorBase::busy_offset(), Width::kUint8),
            b.graph.int32(is_busy));
}

std::span<const Register> saved_at(const Instruction& save_frame) {
  return save_frame.payload_as<SavePayload>().point->saved;
}

Node* has_room(Builder& b, Node* saved, size_t register_count) {
  return compare(b, Condition::kBelowEqual,
                 b.graph.int32(static_cast<int32_t>(Coroutine::kFirstSavedRegister + register_count)),
                 load_int32(b, saved, field::kSize));
}

void save_registers(Builder& b, const Instruction& op, Node* coroutine, Node* saved) {
  size_t next = Coroutine::kFirstSavedRegister;
  for (const Register index : saved_at(op)) store(b, saved, saved_slot(next++), b.registers.get(index));
  store_raw(b, coroutine, kSuspendedAt, address(b, &op));
}

// The `yield`s that have run. None, unless all that follows the function's first SaveFrame can do without a
// frame.
std::vector<const Instruction*> yields_of(const FunctionCode& code) {
  std::vector<const Instruction*> yields;
  bool has_started = false;
  for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end(); each = each->next()) {
    if (each->opcode == Opcode::kSaveFrame) {
      if (each->next()->opcode != Opcode::kReturn) return {};
      if (std::exchange(has_started, true) && each->payload_as<SavePayload>().point) yields.push_back(each);
    } else if (each->opcode == Opcode::kDelegate || (has_started && (each->info().effects & kReadsFrame))) {
      return {};
    }
  }
  return yields;
}

Object* builtin_next(Realm& realm) {
  Object* prototype = realm.intrinsic_if_made(Intrinsic::kGeneratorPrototype);
  auto* next = prototype ? prototype->peek(names().next).try_as<NativeFunction>() : nullptr;
  return next && next->step == Generator::step ? next : nullptr;
}

void resume_inline(Builder& b, FunctionCode& code, const Instruction& place, Node* generator, Node* saved,
                   std::vector<Path>& items, std::vector<Path>& ended) {
  enter_callee(b, code, code.parameter_count, generator, &place);
  const auto take = [&](size_t index, Type type) {
    return load(b, saved, saved_slot(index), Rep::kValue, type);
  };
  size_t next = Coroutine::kFirstSavedRegister;
  for (const Register index : saved_at(place)) {
    b.registers.set(index, take(next, kAnyType));
    store(b, saved, saved_slot(next++), undefined(b));
  }
  b.registers.set(kNewTargetRegister, undefined(b));
  b.registers.set(kCalleeRegister, unbox(b, take(0, kObjectType), kObjectType));
  if (!b.registers.peek(b.cursor.body(), kReceiverRegister))
    b.registers.set(kReceiverRegister, take(1, kScriptType));
  store_raw(b, generator, kSuspendedAt, b.graph.word(0));
  store_raw(b, generator, kSentMode, b.graph.int32(static_cast<int>(ResumeMode::kNext)));
  store(b, generator, kSentValue, undefined(b));
  set_busy(b, generator, true);
  walk(b, place.jump_target(), code.bytecode->end());
  std::ranges::move(b.flow.take_waiting(Flow::kReturn), std::back_inserter(items));
  std::ranges::move(b.flow.take_waiting(code.bytecode->end()), std::back_inserter(ended));
  b.cursor.leave();
}

// Gives the path to whoever has inlined the step: at Flow::kReturn with an item, or at the end of the code.
void end_step(Builder& b, const Instruction* target, Node* item) {
  set_busy(b, b.cursor.body().generator, false);
  b.registers.end_with(*b.cursor.body().outer);
  b.flow.wait_at(target, b.flow.leave(item));
}

}  // namespace

Node* step_generator(Builder& b, FunctionCode& code, std::vector<Path>& ended,
                     absl::FunctionRef<Node*()> otherwise) {
  // An exception or a `yield` that has never run leaves by an exit, which must not happen for ever.
  if (!b.request.prunes_unreached || b.request.passes_exceptions || b.cursor.body().is_pure ||
      &code.realm() != &b.cursor.realm() || !code.can_afford_liveness())
    return nullptr;
  Object* next = builtin_next(code.realm());
  const std::vector<const Instruction*> yields = yields_of(code);
  if (!next || yields.empty() || yields.size() > kMaxInlinedYields ||
      b.virtuals.contents_of(b.registers.input(1)) || !(b.registers.input(1)->type & kObjectType) ||
      !b.inlining.should_resume(code, yields.size()))
    return nullptr;
  size_t most_saved = 0;
  for (const Instruction* place : yields) most_saved = std::max(most_saved, saved_at(*place).size());

  std::vector<Path> items;
  std::vector<Path> unusual;
  const auto require = [&](Node* condition) {
    unusual.push_back(b.flow.split(condition, Likelihood::kLikely));
    return b.flow.is_reachable();
  };
  Node* generator = unbox(b, b.registers.input(1), kObjectType, anchor(b));
  if (require(compare(b, Condition::kEqual, box(b, b.registers.input(2)), box(b, constant(b, next)))) &&
      require(equals(b, load_int32(b, generator, field::kKind), static_cast<int>(Generator::kKind)))) {
    Node* suspended_at = load(b, generator, kSuspendedAt, Rep::kWord, 0);
    for (const Instruction* place : yields) {
      Path elsewhere = b.flow.split(compare(b, Condition::kEqual, suspended_at, address(b, place)),
                                    place == yields.back() ? Likelihood::kLikely : Likelihood::kEven);
      Node* saved = load_cell(b, generator, kSavedFrame);
      if (saved_at(*place).size() < most_saved) require(has_room(b, saved, most_saved));
      resume_inline(b, code, *place, generator, saved, items, ended);
      b.flow.resume(std::move(elsewhere));
    }
  }
  unusual.push_back(b.flow.leave());
  b.flow.merge(std::move(unusual));
  items.push_back(b.flow.leave(otherwise()));
  return b.flow.merge(std::move(items));
}

void finish_generator(Builder& b) {
  store_raw(b, b.cursor.body().generator, kSavedFrame, b.graph.int32(0));
  end_step(b, b.cursor.code().bytecode->end(), nullptr);
}

// The target is reached only by resuming, which starts other code.
void visit_save_frame(Builder& b, const Instruction& op) {
  const bool has_run = op.payload_as<SavePayload>().point != nullptr;
  if (Node* generator = b.cursor.body().generator) {
    if (!has_run) return exit_for(b, Reason::kUnreached);
    save_registers(b, op, generator, load_cell(b, generator, kSavedFrame));
    return end_step(b, Flow::kReturn, as_present(b, b.registers.get(op.next()->input(0))));
  }
  // Only a call that has been resumed is sure to have a saved frame, with the callee and the receiver in it.
  const bool was_resumed = b.request.entrance && !b.request.is_for_loop();
  if (!has_run || !was_resumed) return static_cast<void>(generic(b));
  Node* coroutine = coroutine_of(b);
  Node* saved = load_cell(b, coroutine, kSavedFrame);
  const auto save = [&] {
    save_registers(b, op, coroutine, saved);
    return undefined(b);
  };
  choose(b, has_room(b, saved, saved_at(op).size()), save, [&] { return generic(b); }, Likelihood::kLikely);
}

// A step always resumes with `next()`.
Node* visit_resumed_mode(Builder& b) {
  if (b.cursor.body().generator) return b.graph.int32(static_cast<int>(ResumeMode::kNext));
  return load_int32(b, coroutine_of(b), kSentMode);
}

Node* visit_resumed_value(Builder& b) {
  if (b.cursor.body().generator) return undefined(b);
  return load(b, coroutine_of(b), kSentValue, Rep::kValue, kAnyType);
}

Node* visit_resumed_value_or_throw(Builder& b) {
  return choose(
      b, equals(b, visit_resumed_mode(b), static_cast<int>(ResumeMode::kThrow)), [&] { return generic(b); },
      [&] { return visit_resumed_value(b); }, Likelihood::kUnlikely);
}

}  // namespace tercel::ir
