// What an exit, or a refused entry into a loop, does to the code. Each of them is routine, or counts toward
// discarding the code, and each discard makes the next code less likely to fail in that way:
//
//   a guard failed          the lower tiers have recorded what was missing. If it fails in new code as well,
//   the
//                           instruction stops speculating, and after that it has no guards at all
//   code ran for the first time    after a few discards, all code is compiled
//   an argument was no int32       the next code takes its arguments boxed
//   a call threw            the next code returns the exception itself
//   no stack for inlined calls     the next code inlines none
//
// So a steady loop ends up in optimized code, after a bounded number of exits.

#include "tiers/control/controller.h"
#include "tiers/control/exit_reasons.h"

namespace tercel {

namespace {

constexpr uint32_t kExitsBeforeDiscard = 8;
// Each discard doubles that, up to this many times.
constexpr int kMaxDoublings = 6;
// Making an error takes longer than an exit, so code that leaves errors to exits is worth keeping for longer.
constexpr uint32_t kErrorsBeforeDiscard = 128;
// What an ended loop adds to its function's heat, as a share of its own price.
constexpr int64_t kEndedLoopShare = 8;

}  // namespace

bool Controller::has_failed_enough(OptimizedCode& optimized) {
  const int doublings = std::min(optimized.code->tiers->discards_of(optimized.entrance), kMaxDoublings);
  return ++optimized.exit_count >= (runtime().options.eager ? 1 : kExitsBeforeDiscard) << doublings;
}

void Controller::blame(const OptimizedCode& optimized, const InlineSite& site, int failures) {
  Failures& known = tiers_for(*site.code).failures[site.instruction];
  if (optimized.id > known.last_id) known = {known.count + failures, last_id_};
}

bool Controller::may_enter(OptimizedCode& optimized, Frame* frame) {
  if (runtime().has_stack_for(frame->slots() - optimized.stack_slots)) return true;
  // A stop that has just been asked for looks like a full stack.
  if (runtime().stop_request != StopReason::kNone) return false;
  if (runtime().is_tracing(kTraceTier))
    trace_event("refuse", optimized.code, optimized.entrance, Reason::kShortOfStack);
  if (has_failed_enough(optimized)) {
    optimized.code->tiers->is_short_of_stack = true;
    discard(optimized, Reason::kShortOfStack);
  }
  return false;
}

void Controller::on_odd_arguments(FunctionCode& code) {
  const NoCollection no_collection;
  code.has_odd_arguments = true;
  if (OptimizedCode* optimized = code.tiers->find(nullptr); optimized && has_failed_enough(*optimized))
    discard(*optimized, Reason::kTooManyExits);
}

void Controller::on_exit(OptimizedCode& optimized, const ir::GuardSite& guard, Frame* frame,
                         std::optional<Value> tested, bool has_thrown) {
  runtime().observers.offer_sample(Tier::kOptimizing);
  CodeTiers& tiers = *optimized.code->tiers;
  const bool was_asked = std::exchange(optimized.must_exit, optimized.is_invalid) && !optimized.is_invalid;
  const bool is_stopping = runtime().stop_request != StopReason::kNone;
  runtime().wants_loop_exit = false;
  if (guard.reason == Reason::kStress)
    stress_countdown_ = 1 + (++stress_exit_count_ * 0x9E3779B1U >> 16) % 200;
  if (guard.reason == Reason::kLoopEnded) {
    // The time inside was not counted, and an enclosing loop may now be worth compiling.
    tiers.heat += heat_needed(*optimized.code, optimized.entrance) / kEndedLoopShare;
    // Or the function. The loop uses up each budget, so no call would report by itself.
    if (tiers.heat >= heat_needed(*optimized.code, nullptr) && !std::exchange(tiers.awaits_call, true))
      update_entry(*optimized.code);
    return;
  }
  if (guard.reason == Reason::kHot) return on_heat_check(optimized, frame);
  const bool is_restart = guard.reason == Reason::kStop
                              ? !is_stopping
                              : guard.reason == Reason::kAfterCall && was_asked && !has_thrown;
  if (is_restart) return;
  if (runtime().is_tracing(kTraceExit)) {
    ExitReason reason = explain_exit(guard, tested);
    trace_event("exit", guard.site->code, guard.site->instruction, reason.why, std::move(reason.fields));
  }
  if (optimized.is_invalid || is_stopping || guard.reason == Reason::kStress) return;

  // A test of a call's result may have stood in for the check that it returned.
  if (guard.reason == Reason::kHelperFailed || guard.reason == Reason::kAfterCall ||
      (has_thrown && guard.reason != Reason::kUnreached)) {
    if (++optimized.error_count < kErrorsBeforeDiscard) return;
    tiers.passes_exceptions = true;
    if (!has_thrown) blame(optimized, *guard.site, ir::kFailuresToGiveUp);
  } else {
    if (!has_failed_enough(optimized)) return;
    if (guard.reason != Reason::kUnreached)
      blame(optimized, guard.moved_from ? *guard.moved_from : *guard.site, 1);
  }
  discard(optimized, Reason::kTooManyExits);
}

}  // namespace tercel
