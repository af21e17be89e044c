// The pacer's rules.

#include "gc/pacer.h"

#include <algorithm>
#include <bit>

namespace tercel {

namespace {

constexpr size_t kKibibyte = 1024;
constexpr size_t kMebibyte = 1024 * kKibibyte;

// Young cells stay in the cache while the budget is small; it grows when many of them survive.
constexpr size_t kUsualYoungBudget = 4 * kMebibyte;
constexpr size_t kMaxYoungBudget = 32 * kMebibyte;
// It shrinks, down to the first, when a young collection takes more pauses than the second.
constexpr size_t kMinYoungBudget = 256 * kKibibyte;
constexpr size_t kMaxYoungSlices = 32;
// One that takes more than so many pauses has half the greatest budget, since the script allocates meanwhile.
constexpr size_t kFewYoungSlices = 4;
// Promoting all young cells is not divided, and is quickest while they are still in the cache.
constexpr size_t kPromotingStep = 512 * kKibibyte;
// The allocator looks at the step only once for each block.
constexpr size_t kMinStep = 16 * kKibibyte;
// After the marking, the work that is left is unknown, and a step takes this share of the room that is left.
constexpr size_t kSweepStepShare = 16;

constexpr size_t kMinCycleThreshold = 16 * kMebibyte;
// A heap that has stopped growing is collected once it has been allocated this many times over, since it may
// be past a peak.
constexpr size_t kTurnoversToCycle = 64;
// How many times at most HeapClient::on_growth is called while the heap grows from nothing to a full
// collection.
constexpr size_t kGrowthSteps = 8;

// While a collection is overdue, pauses double with each so many bytes after the first. One allocation counts
// for no more than half of that: a single huge one says nothing of the pace.
constexpr size_t kOverdueBytesToDouble = 16 * kMebibyte;
// A large heap takes longer to catch up with, and can spare more: this share of a full collection's room.
constexpr size_t kRoomShareToDouble = 8;
constexpr size_t kMaxDoublings = 16;
constexpr std::chrono::microseconds kShortestDoubled(100);

size_t excess(size_t size, size_t over) { return size - std::min(size, over); }

}  // namespace

Pacer::Pacer(const HeapOptions& options, size_t limit)
    : target_(options.pause_target),
      limit_(limit),
      stress_(options.stress),
      young_budget_(std::min(kUsualYoungBudget, limit / 8)) {
  plan_next_cycle(0, 0);
}

size_t Pacer::young_room() const { return std::max(young_budget_, kUsualYoungBudget); }

bool Pacer::is_overdue(size_t mature) const {
  return young_overshoot_ > young_room() || (is_cycle_due() && mature > room_end_ + room_);
}

void Pacer::note_allocation(size_t bytes) {
  (young_slices_ == 0 ? young_allocated_ : young_overshoot_) += bytes;
  allocated_since_cycle_start_ += bytes;
  allocated_since_slice_ += bytes;
  last_step_ = bytes;
}

Deadline Pacer::begin_pause(size_t mature, const HeapClient& client) {
  if (stress_) {
    // Most slices are tiny, but some are large enough to end a marking.
    stress_state_ = stress_state_ * 1664525 + 1013904223;
    const size_t bits = (stress_state_ >> 16) % std::bit_width(mature / 8 + kKibibyte);
    return Deadline::after_work(int64_t{1} << bits);
  }
  if (target_.count() == 0) return Deadline::never().or_interrupt(client);
  overdue_bytes_ = is_overdue(mature) ? overdue_bytes_ + std::min(last_step_, kOverdueBytesToDouble / 2) : 0;
  const size_t bytes_to_double = std::max(kOverdueBytesToDouble, room_ / kRoomShareToDouble);
  const size_t doublings = std::min(excess(overdue_bytes_ / bytes_to_double, 1), kMaxDoublings);
  if (doublings == 0) return Deadline::after(target_);
  return Deadline::after(std::max(target_, kShortestDoubled) * (int64_t{1} << doublings))
      .or_interrupt(client);
}

bool Pacer::promotes_all() const {
  constexpr uint32_t kStressedShare = 8;
  return stress_ ? (stress_state_ >> 8) % kStressedShare == 0 : survival_.promotes_all();
}

void Pacer::note_young_start(size_t mature, size_t old, bool promotes_all) {
  mature_at_young_start_ = mature;
  old_at_young_start_ = old;
  is_promoting_all_ = promotes_all;
}

// Only cells count as survivors, since memory outside the heap takes no time to mark.
void Pacer::note_survival(size_t mature, size_t old) {
  if (is_promoting_all_) return survival_.note_promoted(last_allocated_);
  // One huge cell says nothing of the next ones.
  if (last_allocated_ > 3 * young_room()) return;
  // Should the script turn to making garbage, the heap grows by at most half.
  const size_t longest_stretch = std::min(old, excess(limit_, mature) / 4) / 2;
  survival_.note_marked(last_allocated_, excess(old, old_at_young_start_), kUsualYoungBudget,
                        longest_stretch);
}

void Pacer::resize_young_generation() {
  if (young_slices_ > kMaxYoungSlices) {
    young_budget_ = std::max(young_budget_ / 2, kMinYoungBudget);
  } else if (young_allocated_ < young_budget_ / 2) {
    // It was cut short, and says nothing of a whole one.
  } else if (young_budget_ < kUsualYoungBudget || last_survived_ > young_budget_ / 16) {
    if (young_slices_ <= kMaxYoungSlices / 2) young_budget_ *= 2;
  } else if (last_survived_ < young_budget_ / 128) {
    young_budget_ = std::max(young_budget_ - young_budget_ / 8, kUsualYoungBudget);
  }
  const size_t greatest = young_slices_ > kFewYoungSlices ? kMaxYoungBudget / 2 : kMaxYoungBudget;
  young_budget_ = std::min({young_budget_, greatest, limit_ / 8});
}

void Pacer::note_young_end(size_t mature, size_t old, size_t idle) {
  last_allocated_ = young_allocated_ + young_overshoot_;
  last_survived_ = excess(mature, mature_at_young_start_);
  survived_in_cycle_ += last_survived_;
  note_survival(mature, old);
  if (!is_promoting_all_) resize_young_generation();
  young_slices_ = young_allocated_ = young_overshoot_ = 0;

  const bool is_past_peak =
      mature > kMinCycleThreshold && allocated_since_cycle_start_ / kTurnoversToCycle > mature;
  if (is_cycle_due() || !(mature + idle >= cycle_threshold_ || is_past_peak || stress_)) return;
  room_ = std::min(room_for_cycle(std::clamp(last_marked_, old / 2, old)), excess(limit_, mature) / 2);
  room_end_ = mature + room_ + 1;
}

void Pacer::note_cycle_start(size_t mature) {
  mature_at_cycle_start_ = mature;
  allocated_since_cycle_start_ = survived_in_cycle_ = 0;
}

// With this much, marking goes about three times as fast as cells grow old.
size_t Pacer::room_for_cycle(size_t live) const { return target_.count() == 0 ? 0 : live / 2; }

// The heap may double. The collection starts early enough to end about then, less what the young generation,
// which is small meanwhile, does not need.
void Pacer::plan_next_cycle(size_t live, size_t mature) {
  const size_t doubled =
      std::max({kMinCycleThreshold, 2 * live, mature + std::clamp(kMaxYoungBudget, mature / 4, mature)});
  const size_t end = std::min(doubled, mature + excess(limit_, mature) / 8 * 7);
  const size_t growth = excess(end, mature);
  const size_t lead = excess(room_for_cycle(live), end == doubled ? young_budget_ : 0);
  cycle_threshold_ = mature + growth - std::min(lead, growth / 2);
  growth_threshold_ = mature + std::min(end, limit_ / 2) / kGrowthSteps;
}

void Pacer::note_cycle_end(size_t mature, size_t marked) {
  last_marked_ = marked;
  // Where the script replaces what it has, much that was marked has died meanwhile. Counting that as alive
  // would make each collection later than the last.
  const size_t freed = excess(mature_at_cycle_start_ + survived_in_cycle_, mature);
  plan_next_cycle(mature - std::min({survived_in_cycle_, freed, mature}), mature);
  room_ = room_end_ = 0;
  // A full collection that leaves half the limit in use may be the last before the script is stopped.
  if (mature > limit_ / 2 || stress_) growth_threshold_ = 0;
}

bool Pacer::is_idle_cycle_worthwhile(size_t mature) const {
  return allocated_since_cycle_start_ >= std::max(mature / 4, kMinCycleThreshold);
}

bool Pacer::take_growth(size_t used) {
  if (used < growth_threshold_) return false;
  growth_threshold_ =
      used + std::min(std::max(cycle_threshold_, kMinCycleThreshold), limit_ / 2) / kGrowthSteps;
  return true;
}

size_t Pacer::free_bytes_to_keep(size_t live) const {
  return std::max(kMinCycleThreshold, live) + young_budget_;
}

size_t Pacer::allocation_for(size_t survivors) const {
  constexpr size_t kOne = 16;
  return survivors * std::clamp(last_allocated_ * kOne / (last_survived_ + 1), kOne, kKibibyte * kOne) / kOne;
}

// Marking goes steadily, and faster than the script can make work for it. But where little usually survives,
// it first hurries: what it is chasing is about to die, and the script is making the next such thing.
size_t Pacer::step_in_young() const {
  const size_t room_left = excess(young_room(), young_overshoot_);
  const bool is_steady = last_survived_ > last_allocated_ / 3;
  if (!is_steady && young_slices_ < kFewYoungSlices) return room_left / 128;
  return std::clamp(young_progress_ / 8, room_left / 32, room_left / 4);
}

size_t Pacer::step_in_cycle(size_t mature, const Progress& progress) const {
  if (is_overdue(mature)) return kMinStep;
  const size_t room_left = std::max(excess(room_end_, mature), room_ / 8);
  size_t may_survive = room_left / kSweepStepShare;
  if (progress.is_marking) {
    // Some of what has grown old since the last collection is alive, and perhaps all.
    const size_t unmarked = std::max(excess((last_marked_ + progress.old) / 2, progress.marked),
                                     excess(progress.old, progress.marked) / 4);
    const size_t in_one_slice =
        std::max(progress.marked / std::max<size_t>(progress.slice_count, 1), 4 * kMinStep);
    // What survives meanwhile must be marked too.
    may_survive = std::min(room_left / (unmarked / in_one_slice + 2), in_one_slice / 3);
  }
  return std::min(allocation_for(may_survive), young_budget_);
}

size_t Pacer::next_step(size_t mature, size_t used, const Progress* progress) {
  if (stress_) return kKibibyte / 2 + mature / 32;
  size_t step = young_slices_ == 0 ? young_budget_ : step_in_young();
  if (survival_.promotes_all()) step = std::min(step, kPromotingStep);
  between_slices_ = progress && is_cycle_due() ? step_in_cycle(mature, *progress) : 0;
  if (between_slices_ != 0) {
    // A slice comes only in a pause that completes a young collection, so the step must let one do so.
    const size_t fitting = young_slices_ == 0 ? last_step_ + last_step_ / 4 : last_step_ / 2;
    step = std::min({step, between_slices_, fitting});
  }
  // At the limit itself, all the work that is left would be done in one pause.
  step = std::min(step, std::max(excess(limit_, used) / 2, limit_ / 64));
  return std::max(step, kMinStep);
}

}  // namespace tercel
