#include "engine/bytecode/function_code.h"

#include <algorithm>

#include "engine/bytecode/liveness.h"
#include "engine/bytecode/printer.h"
#include "engine/vm/caches.h"
#include "engine/vm/calls.h"
#include "engine/vm/host.h"
#include "engine/vm/tiers.h"

namespace tercel {

namespace {

// A call is taken to run a part of its function's instructions, and no more than this many outside loops.
constexpr uint32_t kMaxCallWeight = 200;
constexpr uint32_t kCallOverhead = 8;

}  // namespace

Instruction* Bytecode::handler_for(const Instruction* instruction) const {
  const uint32_t offset = offset_of(instruction);
  for (const Handler& handler : handlers) {
    if (offset >= handler.begin && offset < handler.end) return at(handler.target);
  }
  return nullptr;
}

const Bytecode::Position* Bytecode::position_of(const Instruction* instruction) const {
  const uint32_t offset = offset_of(instruction);
  const auto after = std::partition_point(positions.begin(), positions.end(), [&](const Position& position) {
    return position.offset <= offset;
  });
  return after == positions.begin() ? nullptr : &after[-1];
}

FunctionCode* FunctionCode::create(Script* script) {
  auto* code = Heap::current().make<FunctionCode>();
  code->set_body(runtime().tiers->first_entry());
  code->direct_entry = enter_from_registers<usual_entry_of>;
  code->script.set(code, script);
  code->realm_ = script->realm;
  return code;
}

FunctionCode::~FunctionCode() {
  if (tier_data || memo_data) runtime().tiers->release_code(*this);
  Heap::current().refund(charged_bytes_);
  delete liveness_;
}

void FunctionCode::set_bytecode(std::unique_ptr<Bytecode> compiled) {
  bytecode = std::move(compiled);
  barrier();
  first_instruction = bytecode->begin();
  frame_size = bytecode->register_count;
  call_weight = kCallOverhead + std::min(bytecode->instruction_count / 2, kMaxCallWeight);
  charged_bytes_ = sizeof(Bytecode) + bytecode->size() + bytecode->constants.size() * sizeof(Value) +
                   bytecode->positions.size() * sizeof(Bytecode::Position);
  Heap::current().charge(charged_bytes_);
  if (wants_dump(*this, kDumpBytecode)) runtime().host->on_dump(print_bytecode(*this));
}

const Liveness& FunctionCode::liveness() {
  if (!liveness_) liveness_ = new Liveness(*this);
  return *liveness_;
}

void FunctionCode::trace(Marker& marker) {
  marker.mark_all(script, name, display_name);
  if (!bytecode) return;
  for (const Value constant : bytecode->constants) marker.mark(constant);
  if (tier_data) runtime().tiers->trace_code(*this, marker);
  // What feedback refers to is tenured, so young collections pass it by.
  if (!marker.is_full()) return;
  for (Instruction* instruction = bytecode->begin(); instruction != bytecode->end();
       instruction = instruction->next())
    trace_feedback(instruction, marker);
  marker.add_weak(this);
}

void FunctionCode::sweep_weak(Marker& marker) {
  for (Instruction* instruction = bytecode->begin(); instruction != bytecode->end();
       instruction = instruction->next())
    sweep_feedback(instruction, marker);
}

}  // namespace tercel
