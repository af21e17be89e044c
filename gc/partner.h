#pragma once

// Has the second thread share one run of the marking loop, while the script is stopped.
//
// The second thread gets a marker of its own, with half of the pending cells, and the two set their marks
// atomically. Only the script's thread moves work between them, and only while the other rests: when that has
// run out it gets half again, and when the script's thread has, it stops the other and takes back all.

#include <absl/functional/function_ref.h>

#include <atomic>
#include <optional>

#include "engine/base/second_thread.h"
#include "gc/marker.h"

namespace tercel {

class Partner final : second_thread::Task {
 public:
  // `trace` runs on the second thread, until the marker that it is given has run out or the flag is set.
  using Trace = absl::FunctionRef<void(Marker&, const std::atomic<bool>& must_stop)>;

  Partner(Marker& marker, Trace trace, bool may_use_thread)
      : marker_(marker),
        trace_(trace),
        units_to_offer_(may_use_thread ? kUnitsBetweenOffers : INT64_MAX),
        other_(marker.marks_, marker.weak_) {}
  Partner(const Partner&) = delete;
  Partner& operator=(const Partner&) = delete;
  ~Partner();

  // Counts the work of the script's thread, and now and then shares what is pending.
  void note_work(size_t units) {
    units_to_offer_ -= static_cast<int64_t>(units);
    if (units_to_offer_ < 0) [[unlikely]]
      offer_half();
  }
  // Says whether the second thread had been given anything.
  bool take_back();

 private:
  static constexpr int64_t kUnitsBetweenOffers = 256;

  bool is_worth_waking() const;
  void offer_half();
  void run() override;

  Marker& marker_;
  Trace trace_;
  int64_t units_to_offer_;
  int64_t interval_ = kUnitsBetweenOffers;
  int64_t units_with_surplus_ = 0;
  std::optional<size_t> traced_at_wake_;
  size_t shared_bytes_ = 0;
  char* base_ = heap_base;
  // The second thread reads or writes these all the time, so they keep to cache lines of their own.
  alignas(128) std::atomic<bool> must_stop_ = false;
  Marker other_;
};

}  // namespace tercel
