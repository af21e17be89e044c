#pragma once

// The marking loop, which both kinds of collection run.

#include "gc/block_space.h"
#include "gc/deadline.h"
#include "gc/partner.h"

namespace tercel {

// A large cell is traced this many bytes at a time.
constexpr size_t kPartSize = 4096;
// Looking through this many bytes of references is one unit of work.
constexpr size_t kBytesInUnit = 32;

inline bool is_traced_in_parts(const KindInfo& kind, const Block& block) {
  return block.use == Block::Use::kLargeHead && kind.trace_part;
}

template <bool kIsOnSecondThread, class OnMarked, class MayGoOn>
bool Marker::trace_pending(const Heap& heap, const BlockSpace& space, OnMarked on_marked, MayGoOn may_go_on) {
  // Cells wait in a short queue after they leave the stack, so that their memory is on its way by their turn.
  constexpr size_t kQueueSize = 64;
  // A small cell often reaches into the next cache line.
  constexpr size_t kUsualCellSize = 32;
  Cell* queue[kQueueSize];
  size_t head = 0;
  size_t tail = 0;
  size_t units = 0;
  for (;;) {
    while (tail - head < kQueueSize && has_pending()) {
      const Cell* next = queue[tail++ % kQueueSize] = cell_at(*--top_);
      __builtin_prefetch(next, 1);
      __builtin_prefetch(next->at<char>(kUsualCellSize - 1));
      __builtin_prefetch(&space.block_of(next));
    }
    if (head == tail && take_back_overflow()) continue;
    if (head == tail && parts_.empty()) return true;
    if (!may_go_on(units)) [[unlikely]]
      break;
    if (head == tail) {
      trace_next_part(heap, parts_);
      units = kPartSize / kBytesInUnit;
      continue;
    }
    Cell* cell = queue[head++ % kQueueSize];
    TERCEL_ASSERT(cell->cell_kind != 0 && space.cell_around(cell) == cell);
    const Block& block = space.block_of(cell);
    const KindInfo& kind = heap.kind_info(cell);
    if (kIsOnSecondThread && kind.needs_own_thread) [[unlikely]] {
      if (!leave_for_own_thread(cell)) break;
      continue;
    }
    on_marked(*this, cell, kind, block);
    traced_bytes_ += BlockSpace::cell_size(block);
    units = 1 + block.extent / kBytesInUnit;
    if (kind.has_ephemerons && is_full()) [[unlikely]] {
      last_parts_.push_back({cell, 0, BlockSpace::cell_size(block)});
      add_weak(cell);
    } else if (is_traced_in_parts(kind, block)) [[unlikely]] {
      parts_.push_back({cell, 0, BlockSpace::cell_size(block)});
    } else if (kind.trace) {
      kind.trace(cell, *this);
    }
  }
  for (; head != tail; ++head) {
    if (top_ == stack_end_) make_room();
    *top_++ = queue[head % kQueueSize]->index();
  }
  return false;
}

template <class OnMarked>
bool Marker::drain(const Heap& heap, const BlockSpace& space, Deadline& deadline, OnMarked on_marked) {
  const auto help = [&](Marker& other, const std::atomic<bool>& must_stop) {
    other.trace_pending<true>(heap, space, on_marked,
                              [&must_stop](size_t) { return !must_stop.load(std::memory_order_relaxed); });
  };
  Partner partner(*this, help, heap.uses_second_thread());
  const auto may_go_on = [&](size_t units) {
    partner.note_work(units);
    return deadline.allows(units);
  };
  while (trace_pending<false>(heap, space, on_marked, may_go_on)) {
    if (partner.take_back()) continue;
    // These add to the waiting values, which the second thread reads.
    if (last_parts_.empty()) return true;
    if (!deadline.allows(kPartSize / kBytesInUnit)) break;
    trace_next_part(heap, last_parts_);
  }
  return false;
}

}  // namespace tercel
