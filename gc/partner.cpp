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

}  // namespace

void Partner::run() {
  heap_base = base_;
  trace_(*other_, must_stop_);
}

bool Partner::take_back() {
  if (!marker_.is_shared_) return false;
  must_stop_ = true;
  second_thread::withdraw(*this);
  marker_.is_shared_ = false;
  interval_ = other_->traced_bytes_ < kMinUsefulBytes ? std::min(2 * interval_, kMaxUnitsBetweenOffers)
                                                      : kUnitsBetweenOffers;
  marker_.take_all_from(*other_);
  return true;
}

void Partner::offer_half() {
  units_to_offer_ = interval_;
  if (second_thread::has(*this)) return;
  take_back();
  if (!marker_.has_surplus()) return;
  units_with_surplus_ += interval_;
  if (units_with_surplus_ < kUnitsToWake && !second_thread::is_ready()) return;
  if (!is_known_to_help_ && (second_thread::was_late() || !second_thread::can_help())) {
    units_to_offer_ = INT64_MAX;
    return;
  }
  is_known_to_help_ = true;
  if (!second_thread::is_ready()) return second_thread::wake();

  if (!other_) other_.emplace(marker_.marks_, marker_.weak_);
  marker_.give_half_to(*other_);
  must_stop_ = false;
  marker_.is_shared_ = other_->is_shared_ = true;
  if (!second_thread::offer(*this)) take_back();
}

}  // namespace tercel
