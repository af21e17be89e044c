#pragma once

// The region's memory, in blocks. A block holds cells of one size, or is part of one large cell.
//
// Nothing is swept ahead of time. A size class walks its blocks and hands out each run of unmarked cells,
// so between collections a cell exists if it is marked, or if it lies behind that walk.

#include <array>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "gc/heap.h"

namespace tercel {

constexpr size_t kBlockSize = size_t{16} << 10;
constexpr size_t kMaxSmallCellSize = kBlockSize / 2;
constexpr size_t kCardSize = kBlockSize / 32;

struct Block {
  enum class Use : uint8_t { kFree, kSmall, kLargeHead, kLargeTail };

  // kSmall: bytes in a cell. kLargeHead: blocks in the cell. kLargeTail: blocks back to the head.
  uint32_t extent;
  uint32_t dirty_cards;
  uint16_t live_cells;
  // How far allocation has walked since the last collection. For a large cell, non-zero while it is young.
  uint16_t walked;
  Use use;
  uint8_t size_class;
  bool is_dirty;  // It may hold something other than zeros.
};

class BlockSpace {
 public:
  BlockSpace(Region region, size_t skipped_bytes);
  BlockSpace(const BlockSpace&) = delete;
  BlockSpace& operator=(const BlockSpace&) = delete;

  static size_t size_class_of(size_t size);
  static size_t cell_size_of(size_t size_class);

  // The next zeroed run of at most `max_cells` cells; empty if the region is full.
  Heap::FreeRun next_run(size_t size_class, size_t max_cells, bool may_use_reserve);
  // The same within the block that the class is walking; empty at its end.
  Heap::FreeRun next_run_in_block(size_t size_class) {
    Block* block = classes_[size_class].current;
    return block ? walk(*block, kBlockSize) : Heap::FreeRun{};
  }
  // Null if the region is full.
  void* allocate_large(size_t size, bool zeroed, bool may_use_reserve);

  Block& block_of(const void* address) const {
    return blocks_[(static_cast<const char*>(address) - start_) / kBlockSize];
  }
  char* address_of(const Block& block) const { return start_ + (&block - blocks_) * kBlockSize; }
  static size_t cell_size(const Block& block) {
    return block.use == Block::Use::kSmall ? block.extent : block.extent * kBlockSize;
  }
  // The cell that contains this address, if one does.
  Cell* find_cell(uintptr_t address) const;

  // For a word on the stack that looks like this address, where no cell is. A cell put there would be kept
  // for as long as the word stays, so small cells avoid its block while it is one of the last few that were
  // named.
  void shun(uintptr_t address) {
    const uintptr_t block = (address - reinterpret_cast<uintptr_t>(start_)) / kBlockSize;
    if (block < top_ + kShunnedReach) shunned_[shunned_count_++ % shunned_.size()] = block;
  }

  uint64_t* marks() const { return marks_; }
  bool is_marked(const void* cell) const {
    const size_t index = index_of(cell);
    return (marks_[index >> 6] >> (index & 63)) & 1;
  }
  void clear_marks();
  // The outcome of a marking, from the first block on.
  struct Marks {
    std::vector<uint64_t> bits;
    std::vector<uint16_t> live_cells;
  };
  Marks copy_marks() const;
  // Takes the place of marking. None of those cells has been freed.
  void restore_marks(const Marks& marks);

  // After marking: frees the blocks with no survivors, and offers the gaps in the others again.
  void reclaim_young();
  // The same for all blocks. It gives free memory beyond `bytes_to_keep` back to the system.
  void reclaim_all(size_t bytes_to_keep);
  void give_back(size_t bytes_to_keep);

  template <class Visit>
  void for_each_marked_cell(const Visit& visit) const {
    for_each_cell_in(marks_in_use(), visit);
  }
  template <class Visit>
  void for_each_cell_in(const Marks& marks, Visit visit) const {
    for_each_cell_in(std::span(marks.bits), visit);
  }

 private:
  // Blocks this far past the top are not handed out before the next collection looks again.
  static constexpr uint32_t kShunnedReach = 4096;

  struct SizeClass {
    Block* current = nullptr;
    std::vector<Block*> with_gaps;
  };

  size_t index_of(const void* address) const {
    return (static_cast<const char*>(address) - start_ + kRegionBias) >> kCellShift;
  }
  std::span<uint64_t> marks_in_use() const {
    return {marks_ + index_of(start_ + first_ * kBlockSize) / 64,
            marks_ + index_of(start_ + top_ * kBlockSize) / 64};
  }
  template <class Visit>
  void for_each_cell_in(std::span<const uint64_t> words, const Visit& visit) const {
    size_t index = index_of(start_ + first_ * kBlockSize);
    for (uint64_t bits : words) {
      for (; bits != 0; bits &= bits - 1) visit(cell_at(index + __builtin_ctzll(bits)));
      index += 64;
    }
  }
  char* next_marked(char* from, char* limit) const;
  Heap::FreeRun walk(Block& block, size_t max_cells);
  bool is_shunned(const Block& block) const;
  Block* take_empty_block(bool may_use_reserve);
  Block* take_blocks(uint32_t count, bool may_use_reserve);
  Block* take_from_reserve(uint32_t count);
  void free_blocks(uint32_t first, uint32_t count);
  void offer_if_roomy(Block& block);

  Region region_;
  char* start_;
  uint32_t first_;
  uint32_t top_;  // Blocks from here on have never been used.
  uint32_t block_count_;
  uint32_t reserve_start_;  // See Region::reserve_size. The lists of free blocks end here.
  uint64_t* marks_;
  Block* blocks_;

  SizeClass classes_[kSizeClassCount];
  std::vector<Block*> young_;
  std::vector<Block*> spare_;      // Emptied by the last young collections, and likely still in the cache.
  std::vector<Block*> set_aside_;  // Empty, but shunned.
  std::array<uint32_t, 32> shunned_{};
  size_t shunned_count_ = 0;
  std::map<uint32_t, uint32_t> free_by_start_;
  std::set<std::pair<uint32_t, uint32_t>> free_by_length_;
};

}  // namespace tercel
