// The marker's lists of work.

#include "gc/marker.h"

#include <algorithm>

#include "gc/drain.h"
#include "gc/weak_work.h"

namespace tercel {

namespace {

constexpr ptrdiff_t kStackSize = 4096;
// Less than this is not worth sharing.
constexpr ptrdiff_t kMinSharedCells = 4;
constexpr size_t kMinSharedBytes = 4 * kPartSize;

bool starts_with_long_part(const auto& parts) {
  return !parts.empty() && parts.front().end - parts.front().begin >= kMinSharedBytes;
}

template <class T>
void move_to_end(std::vector<T>& from, size_t count, std::vector<T>& to) {
  const auto first = from.end() - static_cast<ptrdiff_t>(count);
  to.insert(to.end(), std::move_iterator(first), std::move_iterator(from.end()));
  from.erase(first, from.end());
}

}  // namespace

void Marker::make_room() {
  if (stack_.empty()) {
    stack_.resize(kStackSize);
    top_ = stack_.data();
    stack_end_ = top_ + kStackSize;
    return;
  }
  const auto middle = stack_.begin() + kStackSize / 2;
  overflow_.emplace_back(stack_.begin(), middle);
  top_ = std::copy(middle, stack_.end(), stack_.data());
}

bool Marker::take_back_overflow() {
  if (overflow_.empty()) return false;
  top_ = std::ranges::copy(overflow_.back(), top_).out;
  overflow_.pop_back();
  return true;
}

void Marker::wait_for(uint32_t key, uint32_t value) { weak_->waiting.add(key, value); }

void Marker::add_weak(const Cell* cell) { weak_->weak_cells.push_back(cell->index()); }

void Marker::add_cache(const Cell* cell) { weak_->caches.push_back(cell->index()); }

void Marker::drop_pending() {
  top_ = stack_.data();
  traced_bytes_ = 0;
  overflow_.clear();
  parts_.clear();
}

void Marker::trace_next_part(const Heap& heap, std::vector<Part>& parts) {
  const auto [cell, begin, end] = parts.back();
  parts.back().begin += kPartSize;
  if (begin + kPartSize >= end) parts.pop_back();
  heap.kind_info(cell).trace_part(cell, *this, begin, begin + kPartSize);
}

bool Marker::has_surplus() const {
  return top_ - stack_.data() >= kMinSharedCells || !overflow_.empty() || starts_with_long_part(parts_);
}

void Marker::give_half_to(Marker& other) {
  if (other.stack_.empty()) other.make_room();
  if (starts_with_long_part(parts_)) {
    Part& part = parts_.front();
    const size_t middle = part.begin + (part.end - part.begin) / kPartSize / 2 * kPartSize;
    other.parts_.push_back({part.cell, middle, std::exchange(part.end, middle)});
  } else if (!overflow_.empty()) {
    // A few lists last long enough.
    move_to_end(overflow_, std::min<size_t>((overflow_.size() + 1) / 2, 8), other.overflow_);
  } else {
    // In a tree, the cells at the bottom of the stack lead to the most. But neighbours on the stack tend to
    // share cache lines, so the two take stripes.
    const ptrdiff_t count = top_ - stack_.data();
    const ptrdiff_t stripe = std::max<ptrdiff_t>(count / 8, 1);
    top_ = stack_.data();
    for (ptrdiff_t first = 0; first < count; first += stripe) {
      uint32_t*& to = first / stripe % 2 == 0 ? other.top_ : top_;
      to = std::copy_n(stack_.data() + first, std::min(stripe, count - first), to);
    }
  }
}

void Marker::take_all_from(Marker& other) {
  move_to_end(other.parts_, other.parts_.size(), parts_);
  move_to_end(other.overflow_, other.overflow_.size(), overflow_);
  const auto push = [this](uint32_t index) {
    if (top_ == stack_end_) make_room();
    *top_++ = index;
  };
  std::for_each(other.stack_.data(), other.top_, push);
  std::ranges::for_each(other.left_for_own_thread_, push);
  other.left_for_own_thread_.clear();
  traced_bytes_ += other.traced_bytes_;
  shared_bytes_ += other.traced_bytes_;
  other.drop_pending();
}

bool Marker::leave_for_own_thread(const Cell* cell) {
  left_for_own_thread_.push_back(cell->index());
  return std::ssize(left_for_own_thread_) < kStackSize;
}

}  // namespace tercel
