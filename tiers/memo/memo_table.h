#pragma once

// The remembered results of one outer call, by their arguments.

#include <vector>

#include "engine/value/value_array.h"

namespace tercel {

// The calls of one outer call, by callee and arguments. It is charged to the heap's limit.
class MemoTable {
 public:
  struct Entry {
    static constexpr uint32_t kNoResult = 0;

    uint32_t hash;
    uint32_t key;                 // These two index the table's values.
    uint32_t result = kNoResult;  // Also while the call is in progress, and after it has thrown.
    uint32_t height = 0;          // The bytes of stack that the call may need below its frame.
    uint32_t cost = 0;            // The calls that it stands for.
  };
  // What `find` gives for a new call when the table is as large as it gets, and when memory is short.
  static constexpr uint32_t kFull = UINT32_MAX;
  static constexpr uint32_t kOutOfMemory = UINT32_MAX - 1;

  MemoTable() = default;
  MemoTable(const MemoTable&) = delete;
  MemoTable& operator=(const MemoTable&) = delete;
  ~MemoTable() { Heap::current().refund(charged_bytes_); }

  // Makes equal numbers equal in their bits too. It may flatten strings, and so collect.
  static uint32_t prepare_key(std::span<Value> key);
  // The number of the entry for a prepared key, which is added if it is new. The key starts with the callee,
  // which fixes its length. It never collects.
  uint32_t find(Values key, uint32_t hash);
  const Entry& operator[](uint32_t number) const { return entries_[number]; }
  Value result_of(const Entry& entry) const { return values_[entry.result]; }
  void record(uint32_t number, Value result, uint32_t height, uint32_t cost);

  void clear();
  // For a table that is clear.
  void release();
  void trace(Marker& marker);

 private:
  bool make_room(size_t key_size);
  void link(uint32_t number);
  size_t reserved_bytes() const;

  std::vector<Entry> entries_;
  std::vector<uint32_t> buckets_;  // An entry's number plus one, or 0.
  std::vector<Value> values_;      // It only grows, so a young collection looks only at its end.
  size_t promised_values_ = 0;     // With the results that are yet to come.
  size_t traced_values_ = 0;
  size_t charged_bytes_ = 0;
};

}  // namespace tercel
