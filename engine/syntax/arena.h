#pragma once

// Memory for trees and summaries, which is freed all at once.

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "engine/syntax/text.h"

namespace tercel::syntax {

// A bump allocator for objects without destructors, which can be wound back to an earlier state.
class Arena {
 public:
  // A state to return to.
  struct Checkpoint {
    size_t chunks_in_use;
    std::byte* next;
    std::byte* limit;
  };

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  template <typename T>
  T* make() {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return new (allocate(sizeof(T))) T;
  }

  template <typename T>
  std::span<T> copy(std::span<const T> items) {
    T* first = static_cast<T*>(allocate(items.size_bytes()));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  // Copies the text, as Latin-1 if it fits.
  Text copy(Text text);

  Checkpoint checkpoint() const { return {chunks_in_use_, next_, limit_}; }
  // Frees, for reuse, all that was allocated since the checkpoint.
  void rewind(const Checkpoint& to) {
    chunks_in_use_ = to.chunks_in_use;
    next_ = to.next;
    limit_ = to.limit;
  }

  // The bytes taken from the system.
  size_t size() const { return size_; }

 private:
  static constexpr size_t kAlignment = 8;

  struct Chunk {
    std::unique_ptr<std::byte[]> bytes;
    size_t size = 0;
  };

  void* allocate(size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > static_cast<size_t>(limit_ - next_)) [[unlikely]]
      open_chunk(size);
    void* result = next_;
    next_ += size;
    return result;
  }
  void open_chunk(size_t least);

  std::byte* next_ = nullptr;
  std::byte* limit_ = nullptr;
  std::vector<Chunk> chunks_;
  size_t chunks_in_use_ = 0;
  size_t size_ = 0;
};

}  // namespace tercel::syntax
