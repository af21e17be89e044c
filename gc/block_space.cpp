// Takes blocks from the region, and gives them back.

#include "gc/block_space.h"

#include <algorithm>
#include <cstring>
#include "engine/base/pages.h"

namespace tercel {

namespace {

constexpr size_t kFirstCoarseClass = kMaxInlineCellSize / 8 + 1;
// Each is the largest size of which a whole number fit a block, in steps of about a fifth.
constexpr uint16_t kCoarseSizes[] = {288,  336,  384,  448,  528,  624,  736,  848,  1024, 1168,
                                     1360, 1632, 2048, 2336, 2720, 3264, 4096, 5456, 8192};
static_assert(kFirstCoarseClass + std::size(kCoarseSizes) <= kSizeClassCount);

// A heap this small stays in ordinary pages, so that an idle runtime is small.
constexpr size_t kHugePagesFrom = size_t{2} << 20;
// This many blocks past the top are open, to serve as the reserve should the system refuse more.
constexpr size_t kBlocksOpenAhead = 64;

}  // namespace

BlockSpace::BlockSpace(Region region, size_t skipped_bytes)
    : region_(region),
      start_(region.start),
      first_((Region::kOwnerSize + skipped_bytes) / kBlockSize),
      top_(first_),
      block_count_(region.size / kBlockSize),
      reserve_start_(block_count_ - region.reserve_size() / kBlockSize),
      marks_(reinterpret_cast<uint64_t*>(region.mark_table())),
      blocks_(reinterpret_cast<Block*>(region.block_table())) {
  prefer_huge_pages(start_ + kHugePagesFrom, region.size - kHugePagesFrom);
}

size_t BlockSpace::size_class_of(size_t size) {
  if (size <= kMaxInlineCellSize) return size / 8;
  return kFirstCoarseClass +
         (std::lower_bound(std::begin(kCoarseSizes), std::end(kCoarseSizes), size) - kCoarseSizes);
}

size_t BlockSpace::cell_size_of(size_t size_class) {
  return size_class < kFirstCoarseClass ? size_class * 8 : kCoarseSizes[size_class - kFirstCoarseClass];
}

// Only the start of a cell is ever marked.
char* BlockSpace::next_marked(char* from, char* limit) const {
  const size_t first = index_of(from);
  const size_t last = index_of(limit);
  for (size_t index = first; index < last; index = (index | 63) + 1) {
    if (const uint64_t bits = marks_[index >> 6] >> (index & 63))
      return from + ((index + __builtin_ctzll(bits) - first) << kCellShift);
  }
  return limit;
}

Heap::FreeRun BlockSpace::walk(Block& block, size_t max_cells) {
  const size_t size = block.extent;
  char* const base = address_of(block);
  char* begin = base + block.walked;
  // No cell starts past this.
  char* const last = base + kBlockSize - size;
  while (block.live_cells != 0 && begin <= last && is_marked(begin)) begin += size;
  if (begin > last) return {};
  char* end = block.live_cells != 0 ? next_marked(begin, base + kBlockSize) : base + kBlockSize;
  if (end > last) end = base + kBlockSize / size * size;
  end = begin + std::min<size_t>(end - begin, max_cells * size);
  block.walked = end - base;
  if (block.is_dirty) std::memset(begin, 0, end - begin);
  return {begin, end};
}

bool BlockSpace::is_shunned(const Block& block) const {
  return std::ranges::find(shunned_, &block - blocks_) != shunned_.end();
}

Block* BlockSpace::take_empty_block(bool may_use_reserve) {
  for (;;) {
    Block* block = spare_.empty() ? take_blocks(1, may_use_reserve) : spare_.back();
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
    if (sizes.with_gaps.empty()) {
      sizes.current = take_empty_block(may_use_reserve);
      if (!sizes.current) return {};
      sizes.current->use = Block::Use::kSmall;
      sizes.current->extent = cell_size_of(size_class);
      sizes.current->size_class = size_class;
    } else {
      sizes.current = sizes.with_gaps.back();
      sizes.with_gaps.pop_back();
    }
    young_.push_back(sizes.current);
  }
}

void* BlockSpace::allocate_large(size_t size, bool zeroed, bool may_use_reserve) {
  if (size / kBlockSize >= block_count_) return nullptr;
  const uint32_t count = (size + kBlockSize - 1) / kBlockSize;
  Block* head = take_blocks(count, may_use_reserve);
  if (!head) return nullptr;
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
    return blocks_ + top_ - count;
  }
  const auto [length, first] = *fit;
  free_by_length_.erase(fit);
  free_by_start_.erase(first);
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
  const Block* block = blocks_ + offset / kBlockSize;
  size_t position = 0;
  switch (block->use) {
    case Block::Use::kFree: return nullptr;
    case Block::Use::kSmall: position = offset % kBlockSize / block->extent * block->extent; break;
    case Block::Use::kLargeTail: block -= block->extent; break;
    case Block::Use::kLargeHead: break;
  }
  auto* cell = reinterpret_cast<Cell*>(address_of(*block) + position);
  return is_marked(cell) || (position < block->walked && cell->cell_kind != 0) ? cell : nullptr;
}

void BlockSpace::clear_marks() {
  std::ranges::fill(marks_in_use(), 0);
  for (uint32_t i = first_; i < top_; ++i) blocks_[i].live_cells = blocks_[i].dirty_cards = 0;
}

BlockSpace::Marks BlockSpace::copy_marks() const {
  uint32_t end = top_;
  while (end > first_ && blocks_[end - 1].use == Block::Use::kFree) --end;
  const std::span<uint64_t> bits = marks_in_use().first((end - first_) * (kBlockSize >> kCellShift) / 64);
  Marks marks{{bits.begin(), bits.end()}};
  for (uint32_t i = first_; i < end; ++i) marks.live_cells.push_back(blocks_[i].live_cells);
  return marks;
}

void BlockSpace::restore_marks(const Marks& marks) {
  clear_marks();
  std::ranges::copy(marks.bits, marks_in_use().begin());
  for (size_t i = 0; i < marks.live_cells.size(); ++i) blocks_[first_ + i].live_cells = marks.live_cells[i];
  // Blocks that have gone back to the system are as good as unused. So one large request does not slow all
  // later rewinds.
  while (top_ > first_ && blocks_[top_ - 1].use == Block::Use::kFree && !blocks_[top_ - 1].is_dirty) --top_;
}

void BlockSpace::offer_if_roomy(Block& block) {
  // Walking a block that is nearly full costs more than its gaps are worth.
  if (block.live_cells * block.extent <= kBlockSize * 3 / 4)
    classes_[block.size_class].with_gaps.push_back(&block);
}

void BlockSpace::reclaim_young() {
  for (SizeClass& sizes : classes_) sizes.current = nullptr;
  for (Block* block : young_) {
    block->walked = 0;
    block->is_dirty = true;
    if (block->use == Block::Use::kLargeHead) {
      if (block->live_cells != 0) continue;
      for (uint32_t i = 0; i < block->extent; ++i) block[i].use = Block::Use::kFree;
      free_blocks(block - blocks_, block->extent);
    } else if (block->live_cells == 0) {
      block->use = Block::Use::kFree;
      spare_.push_back(block);
    } else {
      offer_if_roomy(*block);
    }
  }
  young_.clear();
  spare_.insert(spare_.end(), set_aside_.begin(), set_aside_.end());
  set_aside_.clear();
}

void BlockSpace::reclaim_all(size_t bytes_to_keep) {
  for (Block* block : young_) {
    block->walked = 0;
    block->is_dirty = true;
  }
  young_.clear();
  spare_.clear();
  set_aside_.clear();
  free_by_start_.clear();
  free_by_length_.clear();
  for (SizeClass& sizes : classes_) sizes = {};

  uint32_t free_from = first_;
  for (uint32_t i = first_; i < top_;) {
    Block& block = blocks_[i];
    const uint32_t count = block.use == Block::Use::kLargeHead ? block.extent : 1;
    if (block.live_cells == 0) {
      for (uint32_t j = 0; j < count; ++j) blocks_[i + j].use = Block::Use::kFree;
    } else {
      if (free_from < i) free_blocks(free_from, i - free_from);
      free_from = i + count;
      if (block.use == Block::Use::kSmall) offer_if_roomy(block);
    }
    i += count;
  }
  if (free_from < top_) free_blocks(free_from, top_ - free_from);
  give_back(bytes_to_keep);
}

void BlockSpace::give_back(size_t bytes_to_keep) {
  // The shortest extents are used first, so they are the ones to keep.
  size_t blocks_to_keep = bytes_to_keep / kBlockSize;
  for (auto [count, first] : free_by_length_) {
    const uint32_t kept = std::min<size_t>(count, blocks_to_keep);
    blocks_to_keep -= kept;
    Block* const begin = blocks_ + first + kept;
    Block* const end = blocks_ + first + count;
    if (std::none_of(begin, end, [](const Block& block) { return block.is_dirty; })) continue;
    if (!discard_pages(address_of(*begin), (end - begin) * kBlockSize)) continue;
    for (Block* block = begin; block != end; ++block) block->is_dirty = false;
  }
}

}  // namespace tercel
