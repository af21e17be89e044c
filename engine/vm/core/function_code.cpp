// What a FunctionCode charges to the memory limit, and how the collector treats it.

#include "engine/vm/core/function_code.h"

#include <algorithm>

#include "engine/vm/core/entries.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/runtime.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/core/upcalls.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

// A call is taken to run a part of its function's instructions, and no more than this many outside loops.
constexpr uint32_t kMaxCallWeight = 200;
constexpr uint32_t kCallOverhead = 8;
// Up to this many registers, liveness takes about as much memory as the bytecode.
constexpr uint32_t kFewRegisters = 256;
// Past this, the analysis would take too long as well.
constexpr size_t kMaxLivenessBytes = size_t{256} << 20;

}  // namespace

FunctionCode* FunctionCode::create(Script* script) {
  auto* code = Heap::current().make<FunctionCode>();
  code->set_body(runtime().tiers->first_entry());
  code->direct_entry = enter_from_registers<usual_entry_of>;
  code->unboxed_entry = enter_unboxed<direct_entry_of>;
  code->script.set(code, script);
  code->realm_ = script->realm;
  return code;
}

FunctionCode::~FunctionCode() {
  if (runtime().options.is_sampled) runtime().host->forget_code(*this);
  if (tiers || memo) runtime().tiers->release_code(*this);
  Heap::current().refund(charged_bytes_);
}

void FunctionCode::set_bytecode(std::unique_ptr<LinkedCode> linked) {
  bytecode = std::move(linked);
  barrier();
  first_instruction = bytecode->begin();
  frame_size = shared().register_count;
  parameter_count = shared().parameter_count;
  call_weight = kCallOverhead + std::min(shared().instruction_count / 2, kMaxCallWeight);
  charged_bytes_ =
      sizeof(LinkedCode) + bytecode->size() + std::span(bytecode->constants).size_bytes() + shared().bytes();
  Heap::current().charge(charged_bytes_);
}

bool FunctionCode::can_afford_liveness() const {
  if (liveness_ || frame_size + parameter_count <= kFewRegisters) return true;
  const size_t bytes = Liveness::bytes_for(shared());
  return bytes <= kMaxLivenessBytes && Heap::current().has_room_for(bytes);
}

const Liveness& FunctionCode::adopt_liveness() {
  liveness_ = &shared().liveness();
  charged_bytes_ += liveness_->bytes();
  Heap::current().charge(liveness_->bytes());
  return *liveness_;
}

ResumePoint* FunctionCode::add_resume_point(const Instruction* target) {
  ResumePoint& point = *bytecode->resume_points.emplace_back(
      new ResumePoint{.frame_size = frame_size, .parameter_count = parameter_count});
  live_at(target).for_each([&](Register slot) { point.saved.push_back(slot); });
  const size_t bytes = sizeof point + point.saved.capacity() * sizeof(Register);
  charged_bytes_ += bytes;
  Heap::current().charge(bytes);
  return &point;
}

void FunctionCode::trace(Marker& marker) {
  marker.mark_all(script, name, display_name);
  if (!bytecode) return;
  for (const Value constant : bytecode->constants) marker.mark(constant);
  if (tiers) runtime().tiers->trace_code(*this, marker);
  // What feedback refers to is tenured, so young collections pass it by.
  if (!marker.is_full()) return;
  for (Instruction* instruction = bytecode->begin(); instruction != bytecode->end();
       instruction = instruction->next())
    trace_feedback(instruction, marker);
  marker.add_cache(this);
}

void FunctionCode::sweep_weak(Marker& marker) {
  for (Instruction* instruction = bytecode->begin(); instruction != bytecode->end();
       instruction = instruction->next())
    sweep_feedback(instruction, marker);
}

void FunctionCode::save(Snapshot& snapshot) {
  if (!bytecode) {
    return snapshot.before_rewind([this] {
      if (tiers || memo) runtime().tiers->release_code(*this);
      bytecode.reset();
    });
  }
  runtime().tiers->save_code(*this, snapshot);
  snapshot.keep_bytes(bytecode->words.data(), bytecode->size());
  if (!is_generator && !is_async && form != FunctionForm::kTopLevel) return;
  auto& points = bytecode->resume_points;
  for (const auto& point : points) snapshot.keep(point->entry, point->stack_slots, point->resumptions);
  snapshot.before_rewind([&points, count = points.size()] { points.resize(count); });
}

}  // namespace tercel
