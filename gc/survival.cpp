// The rule for promoting young cells unmarked.

#include "gc/survival.h"

#include <algorithm>
#include <utility>

namespace tercel {

namespace {

// A shorter run of survivors is often one structure that is about to die.
constexpr size_t kMinStreak = size_t{24} << 20;

}  // namespace

void Survival::note_promoted(size_t allocated) {
  stretch_left_ -= std::min(stretch_left_, allocated);
  streak_ += allocated;
}

void Survival::note_marked(size_t allocated, size_t survived, size_t sample_size, size_t longest_stretch) {
  allocated_ += allocated;
  survived_ += survived;
  if (allocated_ < sample_size) return;
  const size_t sampled = std::exchange(allocated_, 0);
  streak_ = std::exchange(survived_, 0) >= sampled / 4 * 3 ? streak_ + sampled : 0;
  stretch_left_ = streak_ >= kMinStreak ? std::min(streak_ / 2, longest_stretch) : 0;
}

}  // namespace tercel
