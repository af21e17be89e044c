// Scans the stacks conservatively, and calls the other roots.

#include "gc/root_scan.h"

#include <utility>

#include "gc/block_space.h"

namespace tercel {

namespace {

bool is_inner_header(const Cell* candidate, const Cell* cell, const Block& block) {
  return block.use == Block::Use::kLargeHead && candidate->barrier_state == BarrierState::kCards &&
         candidate->cell_kind == cell->cell_kind;
}

}  // namespace

void RootScan::consider(uint32_t index) {
  BlockSpace& space = *heap_.space_;
  const auto address = reinterpret_cast<uintptr_t>(heap_.base()) + (size_t{index} << kCellShift);
  const Cell* cell = space.find_cell(address);
  if (cell && (cell == cell_at(index) || is_inner_header(cell_at(index), cell, space.block_of(cell)))) {
    ambiguous_.push_back(cell->index());
  } else {
    space.shun(address);
  }
}

__attribute__((no_sanitize("address", "thread"))) void RootScan::scan_words(const void* begin,
                                                                            const void* end) {
  BlockSpace& space = *heap_.space_;
  for (const auto* word = static_cast<const uint64_t*>(begin); word < end; ++word) {
    consider(*word);
    consider(*word >> 32);
    const Cell* pointee = space.find_cell(*word);
    pointee ? ambiguous_.push_back(pointee->index()) : space.shun(*word);
    // A pointer just past a cell's end may be all that a loop over its contents keeps. But it usually means
    // the next cell, whose neighbour may be the first node of a queue.
    const Cell* before = space.find_cell(*word - 1);
    if (before && before != pointee && !heap_.kind_info(before).is_record)
      ambiguous_.push_back(before->index());
    // Compiled code may keep an index that is already scaled.
    if (*word % kCellAlignment == 0 && *word >> (32 + kCellShift) == 0) consider(*word >> kCellShift);
  }
}

void RootScan::trace_stacks(Marker& marker) {
  // The native stack comes last, and its outermost words last of all: they stay longest, so they matter most
  // to BlockSpace::shun.
  heap_.client_.scan_ambiguous_roots(heap_, marker.is_full());
  scan_words(stack_end_, heap_.stack_origin_);
  for (const Heap::WaitingStack* stack = heap_.waiting_stacks_; stack; stack = stack->next)
    scan_words(stack->end, stack->origin);
  for (const uint32_t index : ambiguous_) marker.mark_index(index);
  ambiguous_.clear();
}

void RootScan::trace(Marker& marker) {
  trace_stacks(marker);
  for (Root* root = heap_.roots_; root; root = root->next_) root->trace(marker);
  heap_.client_.trace_roots(marker);
}

void RootScan::begin_tracing_ahead(Marker& marker) {
  trace_stacks(marker);
  for (Root* root = heap_.roots_; root; root = root->next_) root->begin_tracing_ahead(marker);
  heap_.client_.trace_roots(marker);
}

bool RootScan::trace_ahead(Marker& marker, Deadline& deadline) const {
  for (Root* root = heap_.roots_; root; root = root->next_) {
    if (!root->trace_ahead(marker, deadline)) return false;
  }
  return true;
}

void RootScan::sweep(const Marker& marker) const {
  for (Root* root = heap_.roots_; root; root = root->next_) root->sweep(marker);
}

void RootScan::destroy_roots_within(const void* begin, const void* end) const {
  for (Root* root = heap_.roots_; root;) {
    Root* const each = std::exchange(root, root->next_);
    if (each >= begin && each < end) each->~Root();
  }
}

}  // namespace tercel
