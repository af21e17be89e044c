// Takes blocks from the region, and hands out their cells. reclaiming.cpp takes them back.

#include "gc/block_space.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include "engine/base/pages.h"

namespace tercel {

namespace {

constexpr size_t kFirstCoarseClass = kMaxInlineCellSize / 8 + 1;
// Each leaves little of a block unused, and they go in steps of about a fifth.
constexpr uint16_t kCoarseSizes[] = {288,  336,  384,  448,  512,  576,  704,  832,  1024, 1152,
                                     1344, 1600, 2048, 2304, 2688, 3264, 4096, 5440, 8192};
static_assert(std::ranges::all_of(kCoarseSizes, [](size_t size) {
  return size < kMinCardedCellSize || size % kCardSize == 0;
}));
static_assert(kFirstCoarseClass + std::size(kCoarseSizes) <= kSizeClassCount);

// The coarse class for a size, by its count of steps, rounded up.
constexpr size_t kCoarseStep = 16;
static_assert(std::ranges::all_of(kCoarseSizes, [](size_t size) { return size % kCoarseStep == 0; }));
constexpr auto kCoarseClasses = [] {
  std::array<uint8_t, kMaxSmallCellSize / kCoarseStep + 1> classes{};
  for (size_t steps = 0; steps < classes.size(); ++steps)
    classes[steps] =
        kFirstCoarseClass + (std::ranges::lower_bound(kCoarseSizes, steps * kCoarseStep) - kCoarseSizes);
  return classes;
}();

// A heap this small stays in ordinary pages, so that an idle runtime is small.
constexpr size_t kHugePagesFrom = size_t{2} << 20;
// A smaller heap has few pages of marks, and may never need those of a full collection.
constexpr size_t kTouchedMarksFrom = size_t{32} << 20;
// This many blocks past the top are open, to serve as the reserve should the system refuse more.
constexpr size_t kBlocksOpenAhead = 64;

constexpr size_t kMarksInWindow = 57;
// For cells that are so many marks apart, those of a window's marks that are theirs.
constexpr auto kCellStarts = [] {
  std::array<uint64_t, kMarksInWindow + 1> starts{};
  for (size_t stride = 1; stride < starts.size(); ++stride) {
    for (size_t mark = 0; mark < kMarksInWindow; mark += stride) starts[stride] |= uint64_t{1} << mark;
  }
  return starts;
}();

}  // namespace

BlockSpace::BlockSpace(Region region, const HeapOptions& options)
    : region_(region),
      start_(region.start),
      first_((Region::kOwnerSize + options.skipped_bytes) / kBlockSize),
      top_(first_),
      block_count_(region.size / kBlockSize),
      reserve_start_(block_count_ - region.reserve_size() / kBlockSize),
      old_marks_(reinterpret_cast<uint64_t*>(region.old_mark_table())),
      reached_marks_(reinterpret_cast<uint64_t*>(region.reached_mark_table())),
      dirty_cards_(reinterpret_cast<uint64_t*>(region.card_table())),
      blocks_(reinterpret_cast<Block*>(region.block_table())),
      warmer_(region_,
              options.uses_second_thread ? std::min(options.limit, reserve_start_ * kBlockSize) : 0) {
  prefer_huge_pages(start_ + kHugePagesFrom, region.size - kHugePagesFrom);
}

size_t BlockSpace::size_class_of(size_t size) {
  if (size <= kMaxInlineCellSize) return size / 8;
  return kCoarseClasses[(size + kCoarseStep - 1) / kCoarseStep];
}

size_t BlockSpace::cell_size_of(size_t size_class) {
  return size_class < kFirstCoarseClass ? size_class * 8 : kCoarseSizes[size_class - kFirstCoarseClass];
}

// At least kMarksInWindow marks, from that of this address on. Only the start of a cell is ever marked.
uint64_t BlockSpace::marks_from(const char* address) const {
  const size_t index = index_of(address);
  uint64_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(old_marks_) + index / 8, sizeof bits);
  return bits >> index % 8;
}

// These two may give an address past the limit. Gaps are mostly short, so that each takes one step, and the
// processor predicts that.
char* BlockSpace::next_marked(char* from, const char* limit) const {
  for (; from < limit; from += kMarksInWindow << kCellShift) {
    if (const uint64_t bits = marks_from(from)) return from + (std::countr_zero(bits) << kCellShift);
  }
  return from;
}

char* BlockSpace::next_unmarked(char* from, const char* limit, size_t size) const {
  const uint64_t starts = kCellStarts[std::min<size_t>(size >> kCellShift, kMarksInWindow)];
  for (; from < limit; from += ((std::bit_width(starts) - 1) << kCellShift) + size) {
    if (const uint64_t bits = starts & ~marks_from(from))
      return from + (std::countr_zero(bits) << kCellShift);
  }
  return from;
}

Heap::FreeRun BlockSpace::walk(Block& block, size_t max_cells) {
  const size_t size = block.extent;
  char* const base = address_of(block);
  char* begin = base + block.walked;
  // No cell starts past this.
  char* const last = base + kBlockSize - size;
  if (block.live_cells != 0) begin = next_unmarked(begin, base + kBlockSize, size);
  if (begin > last) return {};
  char* end = block.live_cells != 0 ? next_marked(begin, base + kBlockSize) : base + kBlockSize;
  if (end > last) end = base + kBlockSize / size * size;
  end = begin + std::min<size_t>(end - begin, max_cells * size);
  block.walked = end - base;
  block.run_count += block.run_count != UINT8_MAX;
  if (block.is_dirty) std::memset(begin, 0, end - begin);
  return {begin, end};
}

// Faults in the pages of a block's marks, so that no pause has to. A marking sets marks all over the heap,
// and could fault in thousands of pages, or a huge one, between two readings of the clock.
void BlockSpace::touch_marks(const Block& block) const {
  const auto number = static_cast<uint32_t>(&block - blocks_);
  if ((number - first_) * kBlockSize < kTouchedMarksFrom) return;
  for (uint64_t* marks : {old_marks_, reached_marks_}) touch_pages(part_for(marks, {number, 1}).data(), 1);
}

void BlockSpace::fetch_marks(const Block& block) const {
  const std::span<uint64_t> words = part_for(old_marks_, {static_cast<uint32_t>(&block - blocks_), 1});
  for (size_t i = 0; i < words.size(); i += kCardSize / sizeof(uint64_t)) __builtin_prefetch(&words[i]);
  __builtin_prefetch(&block);
}

bool BlockSpace::is_shunned(const Block& block) const {
  return std::ranges::find(shunned_, &block - blocks_) != shunned_.end();
}

Block* BlockSpace::take_empty_block(bool may_use_reserve) {
  for (;;) {
    Block* block = spare_.empty() ? take_blocks(1, may_use_reserve) : spare_.back();
    if (block && spare_.empty()) touch_marks(*block);
    if (!spare_.empty()) spare_.pop_back();
    if (!block || may_use_reserve || !is_shunned(*block)) return block;
    set_aside_.push_back(block);
  }
}

Heap::FreeRun BlockSpace::next_run(size_t size_class, size_t max_cells, bool may_use_reserve) {
  SizeClass& sizes = classes_[size_class];
  for (;;) {
    if (sizes.current) {
      const Heap::FreeRun run = walk(*sizes.current, max_cells);
      if (run.cursor != run.end) return run;
    }
    while (!sizes.with_gaps.empty() && is_shunned(*sizes.with_gaps.back())) sizes.with_gaps.pop_back();
    if (sizes.with_gaps.empty() || (sizes.spare_count_first > 0 && !spare_.empty())) {
      sizes.spare_count_first -= sizes.spare_count_first > 0;
      sizes.current = take_empty_block(may_use_reserve);
      if (!sizes.current) return {};
      sizes.current->use = Block::Use::kSmall;
      sizes.current->extent = cell_size_of(size_class);
      sizes.current->size_class = size_class;
    } else {
      sizes.current = sizes.with_gaps.back();
      sizes.with_gaps.pop_back();
      if (!sizes.with_gaps.empty()) fetch_marks(*sizes.with_gaps.back());
    }
    young_.push_back(sizes.current);
  }
}

void* BlockSpace::allocate_large(size_t size, bool zeroed, bool may_use_reserve) {
  if (size / kBlockSize >= block_count_) return nullptr;
  const uint32_t count = (size + kBlockSize - 1) / kBlockSize;
  Block* head = take_blocks(count, may_use_reserve);
  if (!head) return nullptr;
  touch_marks(*head);
  char* const cell = address_of(*head);
  for (uint32_t i = 0; i < count; ++i) {
    if (zeroed && head[i].is_dirty)
      std::memset(cell + i * kBlockSize, 0, std::min(kBlockSize, size - i * kBlockSize));
    head[i] = {.extent = i, .use = Block::Use::kLargeTail, .is_dirty = true};
  }
  std::memset(cell, 0, kMinCellSize);
  *head = {.extent = count, .walked = 1, .use = Block::Use::kLargeHead, .is_dirty = true};
  young_.push_back(head);
  return cell;
}

Block* BlockSpace::take_blocks(uint32_t count, bool may_use_reserve) {
  const auto fit = free_by_length_.lower_bound({count, 0});
  if (fit == free_by_length_.end()) {
    if (top_ + count > reserve_start_ || !region_.open((top_ + count + kBlocksOpenAhead) * kBlockSize))
      return may_use_reserve ? take_from_reserve(count) : nullptr;
    top_ += count;
    warmer_.stay_ahead_of(top_ * kBlockSize);
    return blocks_ + top_ - count;
  }
  const auto [length, first] = *fit;
  free_by_length_.erase(fit);
  free_by_start_.erase(first);
  free_count_ -= length;
  if (length > count) free_blocks(first + count, length - count);
  return blocks_ + first;
}

Block* BlockSpace::take_from_reserve(uint32_t count) {
  if (!region_.open(size_t{reserve_start_} * kBlockSize)) reserve_start_ = top_;
  if (top_ < reserve_start_) {
    free_blocks(top_, reserve_start_ - top_);
    top_ = reserve_start_;
  }
  // Its free blocks are on no list but these two.
  for (auto* list : {&spare_, &set_aside_})
    std::erase_if(*list, [this](const Block* block) { return block >= blocks_ + reserve_start_; });
  uint32_t first = reserve_start_;
  for (uint32_t i = first; i < top_ && i < first + count; ++i) {
    if (blocks_[i].use != Block::Use::kFree) first = i + 1;
  }
  if (first + count > block_count_ || !region_.open(size_t{first + count} * kBlockSize)) return nullptr;
  top_ = std::max(top_, first + count);
  return blocks_ + first;
}

void BlockSpace::free_blocks(uint32_t first, uint32_t count) {
  if (first >= reserve_start_) return;
  count = std::min(count, reserve_start_ - first);
  free_count_ += count;
  const auto absorb = [&](auto extent) {
    first = std::min(first, extent->first);
    count += extent->second;
    free_by_length_.erase({extent->second, extent->first});
    return free_by_start_.erase(extent);
  };
  auto next = free_by_start_.lower_bound(first);
  if (next != free_by_start_.end() && next->first == first + count) next = absorb(next);
  if (next != free_by_start_.begin()) {
    const auto previous = std::prev(next);
    if (previous->first + previous->second == first) absorb(previous);
  }
  free_by_start_.emplace(first, count);
  free_by_length_.emplace(count, first);
}

Cell* BlockSpace::find_cell(uintptr_t address) const {
  const uintptr_t offset = address - reinterpret_cast<uintptr_t>(start_);
  if (offset >= top_ * kBlockSize) return nullptr;
  if (blocks_[offset / kBlockSize].use == Block::Use::kFree) return nullptr;
  Cell* cell = cell_around(start_ + offset);
  const Block& block = block_of(cell);
  return is_marked(cell) || (cell->at<char>(0) < address_of(block) + block.walked && cell->cell_kind != 0)
             ? cell
             : nullptr;
}

}  // namespace tercel
