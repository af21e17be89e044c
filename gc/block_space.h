#pragma once

// The region's memory, in blocks. A block holds cells of one size, or is part of one large cell.
//
// There are no lists of free cells. A size class walks its blocks and hands out each run of cells that are
// not marked as old, so a cell exists if it is marked so, or if it lies behind that walk. A full collection
// sets marks of its own on the cells that it reaches, and its sweep makes those the old marks.

#include <array>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "gc/heap.h"
#include "gc/page_warmer.h"

namespace tercel {

constexpr size_t kBlockSize = size_t{16} << 10;
constexpr size_t kMaxSmallCellSize = kBlockSize / 2;
// Writes to a cell of at least the second size are remembered by the card: a cache line, which has one bit.
// Such cells are made of whole cards. The cards of one word of bits are a span.
constexpr size_t kCardSize = 64;
constexpr size_t kMinCardedCellSize = 512;
constexpr size_t kCardSpanSize = 64 * kCardSize;

struct Block {
  enum class Use : uint8_t { kFree, kSmall, kLargeHead, kLargeTail };

  // kSmall: bytes in a cell. kLargeHead: blocks in the cell. kLargeTail: blocks back to the head.
  uint32_t extent;
  uint32_t card_writes;  // For kSmall; see Heap::remember.
  uint16_t live_cells;   // Its old cells, as of the last collection that has ended.
  // How far allocation has walked since the last collection. For a large cell, non-zero while it is young.
  uint16_t walked;
  Use use;
  uint8_t size_class;
  bool is_dirty;      // It may hold something other than zeros.
  uint8_t run_count;  // How many runs that walk has handed out, up to the most that this holds.
};

class BlockSpace {
 public:
  BlockSpace(Region region, const HeapOptions& options);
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
  // Where the cell starts that contains this address, or would. Its block is in use.
  Cell* cell_around(const void* address) const {
    const Block& block = block_of(address);
    char* const start = address_of(block);
    if (block.use != Block::Use::kSmall)
      return reinterpret_cast<Cell*>(start -
                                     (block.use == Block::Use::kLargeTail ? block.extent * kBlockSize : 0));
    const auto offset = static_cast<uint32_t>(static_cast<const char*>(address) - start);
    return reinterpret_cast<Cell*>(start + (offset - offset % block.extent));
  }
  // The region starts at a page, so spans are aligned.
  uint64_t& dirty_cards_of(const void* address) const {
    return dirty_cards_[(static_cast<const char*>(address) - start_) / kCardSpanSize];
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

  uint64_t* old_marks() const { return old_marks_; }
  uint64_t* reached_marks() const { return reached_marks_; }
  void clear_reached_marks();
  size_t first_index() const { return index_of(blocks_[first_]); }
  // The outcome of a marking, from the first block on.
  struct Marks {
    std::vector<uint64_t> bits;
    std::vector<uint16_t> live_cells;
  };
  Marks copy_marks() const;
  // Takes the place of marking. None of those cells has been freed.
  void restore_marks(const Marks& marks);

  // After a young marking. The first ends the unmarked cells, but keeps their memory from being used. The
  // second frees the blocks with no survivors, offers the gaps in the others again, and says whether there
  // was time to finish.
  void withhold_young();
  bool reclaim_young(Deadline& deadline);
  // The same for all blocks, after a rewind.
  void reclaim_all();
  // The gaps that were too small to be worth offering. They wait for the next sweep.
  size_t idle_gap_bytes() const { return idle_gap_bytes_; }

  // After a full marking. Only in pauses in which no young cell exists. `sweep` gives the bytes that it
  // frees.
  void begin_sweep();
  size_t sweep(Deadline& deadline);
  bool is_sweeping() const { return unswept_ != kNoBlock; }
  size_t first_unswept_index() const { return index_of(blocks_[unswept_]); }

  // Gives free memory beyond `bytes_to_keep` back to the system, at once or in pieces. `release` says whether
  // there was time to finish.
  void give_back(size_t bytes_to_keep);
  void plan_release(size_t bytes_to_keep);
  bool release(Deadline& deadline);

  // Marks each young cell as old, and calls `visit(cell, block)`.
  template <class Visit>
  void mark_young_cells(const Visit& visit) {
    for (const Block* block : young_) {
      char* const start = address_of(*block);
      const size_t size = cell_size(*block);
      const char* const end = start + block->walked;
      for (char* next = start; next < end;) {
        // One word of marks at a time, which stays in a register.
        const size_t word = index_of(next) >> 6;
        uint64_t marks = old_marks_[word];
        for (; next < end && index_of(next) >> 6 == word; next += size) {
          auto* cell = reinterpret_cast<Cell*>(next);
          const uint64_t bit = uint64_t{1} << (index_of(cell) & 63);
          if ((marks & bit) || cell->cell_kind == 0) continue;
          marks |= bit;
          visit(cell, *block);
        }
        old_marks_[word] = marks;
      }
    }
  }
  template <class Visit>
  void for_each_old_cell(const Visit& visit) const {
    for_each_cell_in(part_in_use(old_marks_), visit);
  }
  template <class Visit>
  void for_each_reached_cell(const Visit& visit) const {
    for_each_cell_in(part_in_use(reached_marks_), visit);
  }
  template <class Visit>
  void for_each_cell_in(const Marks& marks, Visit visit) const {
    for_each_cell_in(std::span(marks.bits), visit);
  }

 private:
  // Blocks this far past the top are not handed out before the next collection looks again.
  static constexpr uint32_t kShunnedReach = 4096;

  static constexpr uint32_t kNoBlock = UINT32_MAX;
  static constexpr size_t kMarkWordsInBlock = (kBlockSize >> kCellShift) / 64;

  struct Extent {
    uint32_t first;
    uint32_t count;
  };
  struct SizeClass {
    Block* current = nullptr;
    std::vector<Block*> with_gaps;
    // Spare blocks to take before those: as many as the last young collection emptied. What is allocated last
    // survives most, and then fills the gaps. The other way round it would make new ones each time, until all
    // allocation went through them, a few cells at a time.
    uint32_t spare_count_first = 0;
  };

  size_t index_of(const void* address) const {
    return (static_cast<const char*>(address) - start_ + kRegionBias) >> kCellShift;
  }
  size_t index_of(const Block& block) const { return index_of(address_of(block)); }
  bool is_marked(const void* cell) const {
    const size_t index = index_of(cell);
    return (old_marks_[index >> 6] >> (index & 63)) & 1;
  }
  std::span<uint64_t> part_for(uint64_t* marks, Extent blocks) const {
    return {marks + index_of(blocks_[blocks.first]) / 64, blocks.count * kMarkWordsInBlock};
  }
  std::span<uint64_t> part_in_use(uint64_t* marks) const { return part_for(marks, {first_, top_ - first_}); }
  template <class Visit>
  void for_each_cell_in(std::span<const uint64_t> words, const Visit& visit) const {
    size_t index = first_index();
    for (uint64_t bits : words) {
      for (; bits != 0; bits &= bits - 1) visit(cell_at(index + __builtin_ctzll(bits)));
      index += 64;
    }
  }
  uint64_t marks_from(const char* address) const;
  char* next_marked(char* from, const char* limit) const;
  char* next_unmarked(char* from, const char* limit, size_t size) const;
  Heap::FreeRun walk(Block& block, size_t max_cells);
  bool is_shunned(const Block& block) const;
  Block* take_empty_block(bool may_use_reserve);
  Block* take_blocks(uint32_t count, bool may_use_reserve);
  Block* take_from_reserve(uint32_t count);
  void free_blocks(uint32_t first, uint32_t count);
  void free_spare_blocks();
  void offer_if_roomy(Block& block);
  void touch_marks(const Block& block) const;
  void fetch_marks(const Block& block) const;
  uint16_t count_old_cells(const Block& block) const;
  // Gives the bytes that it frees.
  size_t sweep_block(Block& block);
  void discard(Extent blocks);

  Region region_;
  char* start_;
  uint32_t first_;
  uint32_t top_;  // Blocks from here on have never been used.
  uint32_t block_count_;
  uint32_t reserve_start_;  // See Region::reserve_size. The lists of free blocks end here.
  uint32_t unswept_ = kNoBlock;
  uint64_t* old_marks_;
  uint64_t* reached_marks_;
  uint64_t* dirty_cards_;
  Block* blocks_;
  PageWarmer warmer_;

  SizeClass classes_[kSizeClassCount];
  std::vector<Block*> young_;
  std::vector<Block*> withheld_;
  size_t reclaimed_count_ = 0;     // Of those.
  std::vector<Block*> spare_;      // Emptied by the last young collections, and likely still in the cache.
  std::vector<Block*> set_aside_;  // Empty, but shunned.
  std::array<uint32_t, 32> shunned_{};
  size_t shunned_count_ = 0;
  size_t idle_gap_bytes_ = 0;
  std::map<uint32_t, uint32_t> free_by_start_;
  std::set<std::pair<uint32_t, uint32_t>> free_by_length_;
  size_t free_count_ = 0;  // The blocks in those two.
  std::vector<Extent> to_release_;
};

}  // namespace tercel
