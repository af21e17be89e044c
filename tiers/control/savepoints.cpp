// The tiers' part of a savepoint. Machine code is never patched, so a rewind only has to put back the records
// of which code is valid. Code that has been discarded since comes back, because the snapshot holds it.

#include <thread>

#include "gc/snapshot.h"
#include "tiers/control/controller.h"

namespace tercel {

namespace {

constexpr std::chrono::microseconds kWaitForCompile(200);

void save_tiers(CodeTiers& tiers, Snapshot& snapshot) {
  if (tiers.template_code) {
    tiers.template_code->save(snapshot);
  } else {
    snapshot.before_rewind([&tiers] { tiers.template_code.reset(); });
  }
  snapshot.keep_copy(tiers.optimized);
  snapshot.keep_copy(tiers.failures);
  snapshot.keep_copy(tiers.discards);
  snapshot.keep(static_cast<FunctionHeat&>(tiers));
  for (const auto& optimized : tiers.optimized)
    snapshot.keep(static_cast<CodeStanding&>(*optimized), optimized->must_exit, optimized->heat_budget);
}

}  // namespace

void Controller::settle(bool finishes_compiles) {
  memoizer_.release_table();
  if (!finishes_compiles) {
    for (const PendingJob& pending : std::exchange(pending_, {})) pending.job->is_cancelled = true;
  }
  for (install_finished_jobs(); !pending_.empty(); install_finished_jobs())
    std::this_thread::sleep_for(kWaitForCompile);
}

void Controller::save(Snapshot& snapshot) {
  snapshot.keep_copy(valid_);
  snapshot.keep_copy(by_address_);
  snapshot.keep_copy(retired_);
  snapshot.keep(last_id_, total_heat_);
}

// A function that was about to move up a tier would do so after every rewind, and never gain by it.
void Controller::cool(FunctionCode& code) {
  for (const auto& point : code.bytecode->resume_points) point->resumptions = 0;
  if (code.memo) Memoizer::cool(*code.memo);
  if (!code.tiers || !code.tiers->template_code) {
    code.heat_budget = std::max(code.heat_budget, first_budget(code));
    return;
  }
  CodeTiers& tiers = *code.tiers;
  tiers.heat = tiers.eager_calls = tiers.eager_iterations = 0;
  grant_budget(code);
  tiers.template_code->cool();
  for (const auto& optimized : tiers.optimized) {
    optimized->exit_count = optimized->error_count = 0;
    optimized->is_hot = false;
    grant_budget(*optimized);
  }
}

void Controller::save_code(FunctionCode& code, Snapshot& snapshot) {
  cool(code);
  if (code.tiers) save_tiers(*code.tiers, snapshot);
  if (code.memo) snapshot.keep(*code.memo);
  snapshot.before_rewind([&code, had_tiers = code.tiers != nullptr, had_memo = code.memo != nullptr] {
    if (!had_tiers) delete code.tiers;
    if (!had_memo) Memoizer::forget(code);
  });
}

}  // namespace tercel
