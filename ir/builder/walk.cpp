// Visits the blocks of a function in order, each once all paths to it have arrived.

#include "ir/builder/walk.h"

#include "ir/builder/coroutines.h"
#include "ir/builder/dispatch.h"
#include "ir/builder/observers.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

// Peeling doubles a loop's code.
constexpr int32_t kMaxPeeledOps = 60;
// A call is built once for each of its methods if it runs this often, and its arguments take no more than
// this.
constexpr float kMinSplitFrequency = 0.4;
constexpr int kMaxSplitArgumentOps = 6;

// Once a loop's guards may no longer move ahead of it, a copy of its first iteration does their work: it runs
// only the guards that the loop would, and value numbering then drops them from the later iterations.
bool gains_by_peeling(Builder& b, const Instruction& loop) {
  if (loop.payload_as<LoopPayload>().weight > kMaxPeeledOps ||
      b.request.failures(b.cursor.code(), &loop) < kFailuresToStopSpeculating)
    return false;
  const Instruction* each = loop.jump_target();
  while (each->opcode != Opcode::kLoop) each = each->next();
  return each == &loop;
}

// Whether the instruction is a branch that this value, in this register, decides.
bool is_decided_by(const Instruction& op, Register holder, const Node* value) {
  const bool tests_one_value = op.opcode == Opcode::kJumpIfTruthy || op.opcode == Opcode::kJumpIfUndefined ||
                               op.opcode == Opcode::kJumpIfNullish || op.opcode == Opcode::kJumpIfHole;
  return tests_one_value && op.input(0) == holder && value->is_constant();
}

// Whether the present path can go through the block that starts here for less than a merge would cost. That
// keeps `a && b` from becoming a boolean that is only tested again.
bool passes_through(Builder& b, const Instruction& first) {
  if (first.opcode == Opcode::kJump || first.opcode == Opcode::kReturn) return true;
  return first.info().inputs == 1 && first.info().branches &&
         is_decided_by(first, first.input(0), b.registers.input(0));
}

// If the present instruction reads one of several methods, the call of that. Each case can then make its own
// call, which knows the shape and the callee with no second test.
Instruction* find_call_to_split(Builder& b) {
  Instruction& read = b.cursor.instruction();
  if (read.opcode != Opcode::kGetProperty || !finds_several_methods(read.payload_as<PropertyCache>()) ||
      !b.cursor.speculates() || b.inlining.call_frequency() < kMinSplitFrequency)
    return nullptr;
  Instruction* each = read.next();
  for (int count = 0; count <= kMaxSplitArgumentOps && each != b.cursor.body().block_end;
       ++count, each = each->next()) {
    if (each->opcode == Opcode::kCall)
      return each->payload_as<CallPayload>().first == read.output() ? each : nullptr;
    if (each->opcode == Opcode::kConstruct || each->info().branches) break;
  }
  return nullptr;
}

void walk_instructions(Builder& b, Instruction* instruction, const Instruction* end, const RegisterSet* live);

void split_call(Builder& b, const Instruction& call) {
  Instruction& read = b.cursor.instruction();
  const RegisterSet* const live = b.cursor.body().live;
  read_property_for(b, read.payload_as<PropertyCache>(), b.registers.input(0), [&](Node* method) {
    b.registers.set_output(method);
    walk_instructions(b, read.next(), call.next(), live + 1);
    if (b.flow.is_reachable()) b.registers.prune(b.cursor.body().live[1]);
    b.cursor.move_to(&read, live);
  });
}

void walk_instructions(Builder& b, Instruction* instruction, const Instruction* end,
                       const RegisterSet* live) {
  for (; instruction != end && b.flow.is_reachable(); instruction = instruction->next()) {
    b.cursor.move_to(instruction, live++);
    ++b.graph.bytecode_ops;
    b.virtuals.begin_instruction();
    if (const Instruction* call = find_call_to_split(b)) {
      split_call(b, *call);
      for (; instruction != call; instruction = instruction->next()) ++live;
      b.cursor.move_to(instruction, live - 1);
      continue;
    }
    // An inlined function has no frame for an op_ function to read.
    const bool is_generic = !(instruction->info().effects & (kTierOnly | kReadsFrame)) &&
                            instruction->opcode != Opcode::kThrow && b.cursor.has_given_up();
    is_generic ? visit_generically(b, *instruction) : visit(b, *instruction);
  }
}

void walk_blocks(Builder& b, const Instruction* begin, const Instruction* end, bool may_peel) {
  const Body& body = b.cursor.body();
  const LinkedCode& bytecode = *body.code->bytecode;
  const Liveness& liveness = body.code->liveness();
  absl::flat_hash_map<const Instruction*, const Instruction*> loop_ends;
  for (const Instruction* instruction = begin; instruction != end; instruction = instruction->next()) {
    if (instruction->opcode == Opcode::kLoop) loop_ends[instruction->jump_target()] = instruction;
  }
  b.flow.wait_at(begin, b.flow.leave());
  for (size_t index = liveness.block_of(bytecode.offset_of(begin)); index < liveness.blocks().size();
       ++index) {
    const Liveness::Block& block = liveness.blocks()[index];
    Instruction* first = bytecode.at(block.begin);
    if (first >= end) break;
    b.loops.leave_those_before(first);
    std::vector<Path> arriving = b.flow.take_waiting(first);
    if (arriving.empty()) continue;
    const std::vector<RegisterSet> live = liveness.within(block);
    b.cursor.enter_block(index, live.data());
    const auto loop = loop_ends.find(first);
    for (Path& path : arriving) {
      b.flow.swap(path);
      b.registers.prune(block.live);
      if (arriving.size() > 1 && loop == loop_ends.end() && b.flow.is_reachable() &&
          passes_through(b, *first)) {
        walk_rest_of_block(b, first, live.data());
        b.cursor.move_to(first, live.data());
      }
      b.flow.swap(path);
    }
    b.flow.merge(std::move(arriving));
    if (loop != loop_ends.end() && !(may_peel && gains_by_peeling(b, *loop->second)))
      b.loops.open(loop->second);
    walk_rest_of_block(b, first, live.data());
  }
  b.loops.leave_those_before(end);
}

}  // namespace

void walk(Builder& b, const Instruction* begin, const Instruction* end) {
  const Body& body = b.cursor.body();
  b.data.cells.push_back(body.code->index());
  b.graph.stack_slots = std::max(b.graph.stack_slots, body.depth + body.code->frame_size);
  walk_blocks(b, begin, end, true);
}

// A loop is not yet open after a peeled iteration, or after the rest of the one that a coroutine resumes in.
void visit_loop(Builder& b, const Instruction& op) {
  if (b.loops.is_innermost(&op)) return b.loops.close();
  walk_blocks(b, op.jump_target(), op.next(), false);
}

void walk_rest_of_block(Builder& b, Instruction* from, const RegisterSet* live) {
  const Body& body = b.cursor.body();
  walk_instructions(b, from, body.block_end, live);
  if (b.flow.is_reachable()) jump_to(b, body.block_end, b.flow.leave());
}

void test_known_results(Builder& b, std::vector<Path>& returns) {
  const Body& body = b.cursor.body();
  Instruction* const call = body.instruction;
  const RegisterSet* const live = body.live;
  if (returns.size() < 2 || call->next() == body.block_end) return;
  for (Path& path : returns) {
    b.flow.swap(path);
    if (is_decided_by(*call->next(), call->output(), b.flow.result())) {
      b.registers.set_output(b.flow.result());
      walk_rest_of_block(b, call->next(), live + 1);
      b.cursor.move_to(call, live);
    }
    b.flow.swap(path);
  }
}

void jump_to(Builder& b, Instruction* target, Path path) {
  if (!path.is_reachable()) return;
  const Body& body = b.cursor.body();
  if (body.outer || !b.request.is_for_loop() || target <= b.request.entrance)
    return b.flow.wait_at(target, std::move(path));

  // Code for a loop leaves the rest of its function to the lower tiers.
  Instruction* const instruction = body.instruction;
  const RegisterSet* const live = body.live;
  b.flow.swap(path);
  b.cursor.move_to(target, &body.code->live_at(target));
  b.checkpoints.note_effect();
  exit_for(b, Reason::kLoopEnded);
  b.cursor.move_to(instruction, live);
  b.flow.swap(path);
}

void visit_switch(Builder& b, Instruction& op) {
  const auto& table = op.payload_as<SwitchPayload>();
  Node* key = b.registers.input(0);
  if (!(key->type & kNumberType)) return;
  Node* lowest = b.graph.int32(table.lowest);
  Node* index = choose(
      b, has_type(b, key, kInt32Type),
      [&] { return compute(b, Op::kSubtract, unbox(b, key, kInt32Type, anchor(b)), lowest); },
      [&] { return call_pure(b, switch_index, Rep::kInt32, kInt32Type, {box(b, key), lowest}); },
      Likelihood::kLikely);
  const std::span offsets =
      std::span(b.cursor.code().shared().switch_offsets).subspan(table.first_target, table.count);
  b.flow.split_by_index(index, offsets,
                        [&](int32_t offset, Path path) { jump_to(b, op.shifted(offset), std::move(path)); });
}

void visit_return(Builder& b, Node* value) {
  if (!b.cursor.body().outer || takes_own_samples(b.cursor.code())) offer_sample(b);
  if (!b.cursor.body().outer) {
    emit(b, {.op = Op::kReturn, .inputs = {box(b, value)}});
    b.flow.end();
    return;
  }
  if (b.cursor.body().generator) return finish_generator(b);
  if (b.cursor.body().outer->instruction->opcode == Opcode::kConstructSpread &&
      b.registers.get(kReceiverRegister)->type == kObjectType) {
    value = choose(
        b, has_type(b, value, kObjectType), [&] { return unbox(b, value, kObjectType, anchor(b)); },
        [&] { return b.registers.get(kReceiverRegister); }, Likelihood::kUnlikely);
  }
  b.registers.end_with(*b.cursor.body().outer);
  b.flow.wait_at(Flow::kReturn, b.flow.leave(value));
}

}  // namespace tercel::ir
