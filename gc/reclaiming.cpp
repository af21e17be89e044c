// What BlockSpace does after a marking: it frees blocks, and gives their memory back to the system.

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/base/pages.h"
#include "gc/block_space.h"

namespace tercel {

namespace {

constexpr size_t kSweepingUnits = 16;  // For one block.
// A young generation of the usual size is not worth another pause. One that is spread over the gaps of a
// large heap has thousands of blocks.
constexpr size_t kBlocksReclaimedAtOnce = 320;
// Memory is given back a huge page at a time.
constexpr uint32_t kBlocksInRelease = (size_t{2} << 20) / kBlockSize;
constexpr size_t kDiscardingUnits = 1024;

// Finding and zeroing a run takes about as long as filling one of this size.
constexpr size_t kMinUsefulRun = 128;

uint32_t block_count_of(const Block& block) { return block.use == Block::Use::kLargeHead ? block.extent : 1; }

void label_as_free(Block& block) {
  for (Block& each : std::span(&block, block_count_of(block))) each.use = Block::Use::kFree;
}

}  // namespace

void BlockSpace::clear_reached_marks() { std::ranges::fill(part_in_use(reached_marks_), 0); }

BlockSpace::Marks BlockSpace::copy_marks() const {
  uint32_t end = top_;
  while (end > first_ && blocks_[end - 1].use == Block::Use::kFree) --end;
  const std::span<uint64_t> bits = part_for(old_marks_, {first_, end - first_});
  Marks marks{{bits.begin(), bits.end()}};
  for (uint32_t i = first_; i < end; ++i) marks.live_cells.push_back(blocks_[i].live_cells);
  return marks;
}

void BlockSpace::restore_marks(const Marks& marks) {
  const std::span<uint64_t> bits = part_in_use(old_marks_);
  std::fill(std::ranges::copy(marks.bits, bits.begin()).out, bits.end(), 0);
  for (uint32_t i = first_; i < top_; ++i)
    blocks_[i].live_cells = i - first_ < marks.live_cells.size() ? marks.live_cells[i - first_] : 0;
  // Blocks that have gone back to the system are as good as unused. So one large request does not slow all
  // later rewinds.
  while (top_ > first_ && blocks_[top_ - 1].use == Block::Use::kFree && !blocks_[top_ - 1].is_dirty) --top_;
}

void BlockSpace::offer_if_roomy(Block& block) {
  // Walking a block that is nearly full costs more than its gaps are worth. The sweep offers those that it
  // has yet to reach.
  if (block.live_cells * block.extent <= kBlockSize * 3 / 4 && &block - blocks_ < unswept_)
    classes_[block.size_class].with_gaps.push_back(&block);
}

void BlockSpace::withhold_young() {
  for (SizeClass& sizes : classes_) {
    sizes.current = nullptr;
    sizes.spare_count_first = 0;
  }
  for (Block* block : young_) {
    block->walked = 0;
    block->is_dirty = true;
  }
  withheld_.swap(young_);
}

uint16_t BlockSpace::count_old_cells(const Block& block) const {
  const std::span<uint64_t, kMarkWordsInBlock> words(
      part_for(old_marks_, {static_cast<uint32_t>(&block - blocks_), 1}));
  // Both loops are vectorized, and have no branch to mispredict.
  if (std::reduce(words.begin(), words.end(), uint64_t{0}, std::bit_or()) == 0) return 0;
  uint64_t count = 0;
  for (const uint64_t bits : words) count += std::popcount(bits);
  return count;
}

bool BlockSpace::reclaim_young(Deadline& deadline) {
  for (size_t count = 0; reclaimed_count_ < withheld_.size(); ++count) {
    if (count >= kBlocksReclaimedAtOnce && !deadline.allows(kSweepingUnits)) return false;
    Block* block = withheld_[reclaimed_count_++];
    const bool is_large = block->use == Block::Use::kLargeHead;
    const uint16_t old_before = std::exchange(block->live_cells, count_old_cells(*block));
    const size_t run_count = std::exchange(block->run_count, 0);
    if (block->live_cells == 0) {
      label_as_free(*block);
      is_large ? free_blocks(block - blocks_, block->extent) : spare_.push_back(block);
      if (!is_large) ++classes_[block->size_class].spare_count_first;
    } else if (!is_large) {
      // Small gaps are worth their cost while they fill up, but not for cells that all die young.
      const size_t gap_bytes = kBlockSize - size_t{block->live_cells} * block->extent;
      const bool is_idle = block->live_cells == old_before && gap_bytes < run_count * kMinUsefulRun;
      is_idle ? void(idle_gap_bytes_ += gap_bytes) : offer_if_roomy(*block);
    }
  }
  withheld_.clear();
  reclaimed_count_ = 0;
  spare_.insert(spare_.end(), set_aside_.begin(), set_aside_.end());
  set_aside_.clear();
  return true;
}

void BlockSpace::reclaim_all() {
  for (auto* list : {&withheld_, &spare_, &set_aside_}) list->clear();
  free_by_start_.clear();
  free_by_length_.clear();
  free_count_ = idle_gap_bytes_ = reclaimed_count_ = 0;
  for (SizeClass& sizes : classes_) sizes.with_gaps.clear();

  uint32_t free_from = first_;
  for (uint32_t i = first_; i < top_;) {
    Block& block = blocks_[i];
    const uint32_t count = block_count_of(block);
    if (block.live_cells == 0) {
      label_as_free(block);
    } else {
      if (free_from < i) free_blocks(free_from, i - free_from);
      free_from = i + count;
      if (block.use == Block::Use::kSmall) offer_if_roomy(block);
    }
    i += count;
  }
  if (free_from < top_) free_blocks(free_from, top_ - free_from);
}

void BlockSpace::begin_sweep() {
  for (SizeClass& sizes : classes_) sizes.with_gaps.clear();
  idle_gap_bytes_ = 0;
  unswept_ = first_;
}

size_t BlockSpace::sweep_block(Block& block) {
  const Extent extent{static_cast<uint32_t>(&block - blocks_), 1};
  const std::span<uint64_t> old = part_for(old_marks_, extent);
  const std::span<uint64_t> reached = part_for(reached_marks_, extent);
  uint16_t dead_count = 0;
  for (size_t i = 0; i < kMarkWordsInBlock; ++i) {
    if (const uint64_t dead = old[i] & ~reached[i]) dead_count += std::popcount(dead);
    old[i] = std::exchange(reached[i], 0);
  }
  block.live_cells -= dead_count;
  return dead_count * cell_size(block);
}

size_t BlockSpace::sweep(Deadline& deadline) {
  size_t freed_bytes = 0;
  Extent emptied{};
  while (unswept_ < top_ && deadline.allows(kSweepingUnits)) {
    const uint32_t first = unswept_;
    Block& block = blocks_[first];
    unswept_ += block_count_of(block);
    if (block.use == Block::Use::kFree || block.use == Block::Use::kLargeTail) continue;
    freed_bytes += sweep_block(block);
    if (block.live_cells != 0) {
      if (block.use == Block::Use::kSmall) offer_if_roomy(block);
      continue;
    }
    label_as_free(block);
    if (emptied.first + emptied.count != first) {
      if (emptied.count > 0) free_blocks(emptied.first, emptied.count);
      emptied.first = first;
    }
    emptied.count = unswept_ - emptied.first;
  }
  if (emptied.count > 0) free_blocks(emptied.first, emptied.count);
  if (unswept_ >= top_) {
    unswept_ = kNoBlock;
    free_spare_blocks();
  }
  return freed_bytes;
}

// So that they can join their neighbours.
void BlockSpace::free_spare_blocks() {
  std::ranges::sort(spare_);
  for (size_t begin = 0, end = 0; begin < spare_.size(); begin = end) {
    while (end < spare_.size() && spare_[end] == spare_[begin] + (end - begin)) ++end;
    free_blocks(spare_[begin] - blocks_, end - begin);
  }
  spare_.clear();
}

void BlockSpace::plan_release(size_t bytes_to_keep) {
  to_release_.clear();
  // The shortest extents are used first, so they are the ones to keep.
  size_t excess = free_count_ - std::min(free_count_, bytes_to_keep / kBlockSize);
  for (auto longest = free_by_length_.rbegin(); excess > 0; ++longest) {
    const auto [length, first] = *longest;
    const uint32_t count = std::min<size_t>(length, excess);
    to_release_.push_back({first + length - count, count});
    excess -= count;
  }
}

void BlockSpace::discard(Extent blocks) {
  if (!discard_pages(address_of(blocks_[blocks.first]), blocks.count * kBlockSize)) return;
  for (Block& block : std::span(blocks_ + blocks.first, blocks.count)) block.is_dirty = false;
  if (blocks.count < kBlocksInRelease) return;
  for (uint64_t* marks : {old_marks_, reached_marks_}) {
    const std::span<uint64_t> words = part_for(marks, blocks);
    discard_pages(words.data(), words.size_bytes());
  }
}

bool BlockSpace::release(Deadline& deadline) {
  for (size_t units = 0; !to_release_.empty();) {
    if (!deadline.allows(units)) return false;
    Extent& extent = to_release_.back();
    const uint32_t limit =
        std::min(extent.first + extent.count, (extent.first / kBlocksInRelease + 1) * kBlocksInRelease);
    // The script may have taken some of the blocks since the plan was made.
    uint32_t end = extent.first;
    bool is_dirty = false;
    for (; end < limit && blocks_[end].use == Block::Use::kFree; ++end) is_dirty |= blocks_[end].is_dirty;
    if (is_dirty) discard({extent.first, end - extent.first});
    units = is_dirty ? kDiscardingUnits : kSweepingUnits;
    while (end < limit && blocks_[end].use != Block::Use::kFree) ++end;
    extent = {end, extent.first + extent.count - end};
    if (extent.count == 0) to_release_.pop_back();
  }
  return true;
}

void BlockSpace::give_back(size_t bytes_to_keep) {
  // A collection may be in the middle of a plan of its own.
  std::vector<Extent> planned = std::exchange(to_release_, {});
  plan_release(bytes_to_keep);
  Deadline never = Deadline::never();
  release(never);
  to_release_ = std::move(planned);
}

}  // namespace tercel
