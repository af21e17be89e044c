// When the second thread is called, and given work.

#include "gc/partner.h"

#include <algorithm>

namespace tercel {

namespace {

// Less work than this would be over before the second thread woke.
constexpr int64_t kUnitsToWake = 4096;
// A share that proves smaller than the first has cost more than it saved, as in a linked list. Offers then
// become rarer, up to the second.
constexpr size_t kMinUsefulBytes = 2048;
constexpr int64_t kMaxUnitsBetweenOffers = 16384;
// The second thread spins while it has no work, as when most cells need the script's thread. So if it has
// traced less than one byte in this many, the next runs of the loop go without it: more each time, up to the
// second.
constexpr size_t kLeastUsefulShare = 4;
constexpr int kMaxRunsAlone = 31;

struct RunsAlone {
  int planned = 0;
  int left = 0;
};

RunsAlone& runs_alone(const Marker& marker) {
  thread_local RunsAlone by_kind[2];
  return by_kind[marker.is_full()];
}

}  // namespace

Partner::~Partner() {
  take_back();
  if (!traced_at_wake_) return;
  const bool has_helped = shared_bytes_ * kLeastUsefulShare >= marker_.traced_bytes_ - *traced_at_wake_;
  RunsAlone& alone = runs_alone(marker_);
  alone.left = alone.planned = has_helped ? 0 : std::min(2 * alone.planned + 1, kMaxRunsAlone);
}

bool Partner::is_worth_waking() const {
  int& left = runs_alone(marker_).left;
  if (left == 0) return !second_thread::was_late() && second_thread::can_help();
  --left;
  return false;
}

void Partner::run() {
  heap_base = base_;
  trace_(other_, must_stop_);
}

bool Partner::take_back() {
  if (!marker_.is_shared_) return false;
  must_stop_ = true;
  second_thread::withdraw(*this);
  marker_.is_shared_ = false;
  interval_ = other_.traced_bytes_ < kMinUsefulBytes ? std::min(2 * interval_, kMaxUnitsBetweenOffers)
                                                     : kUnitsBetweenOffers;
  shared_bytes_ += other_.traced_bytes_;
  marker_.take_all_from(other_);
  return true;
}

void Partner::offer_half() {
  units_to_offer_ = interval_;
  if (second_thread::has(*this)) return;
  take_back();
  if (!marker_.has_surplus()) return;
  units_with_surplus_ += interval_;
  if (units_with_surplus_ < kUnitsToWake && !second_thread::is_ready()) return;
  if (!traced_at_wake_) {
    if (!is_worth_waking()) {
      units_to_offer_ = INT64_MAX;
      return;
    }
    traced_at_wake_ = marker_.traced_bytes_;
  }
  if (!second_thread::is_ready()) return second_thread::wake();

  marker_.give_half_to(other_);
  must_stop_ = false;
  marker_.is_shared_ = other_.is_shared_ = true;
  if (!second_thread::offer(*this)) take_back();
}

}  // namespace tercel
