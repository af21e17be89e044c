#pragma once

// The memory behind an ArrayBuffer, which several runtimes may share.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace tercel {

// Counts the address space that resizable buffers reserve, for one runtime or for the process. The memory
// limit does not, since unused pages cost no memory.
class ReservedSpace {
 public:
  ReservedSpace(size_t max_bytes, size_t max_mappings) : max_bytes_(max_bytes), max_mappings_(max_mappings) {}

  // False if one more mapping of this size would be too much.
  bool take(size_t bytes);
  void give_back(size_t bytes);

 private:
  const size_t max_bytes_;
  const size_t max_mappings_;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<size_t> mappings_ = 0;
};

// The memory of a buffer, outside every heap, with a count of references that any thread may change.
//
// To share a SharedArrayBuffer with another runtime, retain() its storage, pass that to the other thread, and
// there call ArrayBuffer::adopt and then release().
class BufferStorage {
 public:
  using Deleter = void (*)(void* data, size_t length, void* context);

  // Zeroed memory with one reference, or null if it is refused. With `max_length` it is resizable, and may
  // count in the runtime's `reserved_space`, which is made if it is null.
  static BufferStorage* allocate(size_t length, std::optional<size_t> max_length, bool shared,
                                 std::shared_ptr<ReservedSpace>& reserved_space);
  // What such storage takes of the memory limit.
  static size_t bytes_to_charge(size_t length, std::optional<size_t> max_length);
  // The host's memory, with one reference. It is aligned to 8 bytes and not charged to any heap. `deleter`
  // may be null; it runs when the last reference goes, perhaps in a collection, so it may not call the
  // engine.
  static BufferStorage* wrap(void* data, size_t length, Deleter deleter, void* context, bool shared = false);

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release();

  uint8_t* data() const { return data_; }
  size_t length() const { return length_.load(); }
  size_t max_length() const { return max_length_; }
  bool is_resizable() const { return is_resizable_; }
  bool is_shared() const { return is_shared_; }
  bool belongs_to_host() const { return belongs_to_host_; }

  // The host has taken its memory back, which no rewind undoes.
  void withdraw() { is_withdrawn_ = belongs_to_host_; }
  bool is_withdrawn() const { return is_withdrawn_; }

  // Sets a length within the maximum; new bytes are zero. False if that would shrink shared storage.
  bool resize(size_t new_length);

 private:
  BufferStorage() = default;

  uint8_t* data_ = nullptr;
  std::atomic<size_t> length_ = 0;
  size_t max_length_ = 0;
  std::atomic<size_t> references_ = 1;
  Deleter deleter_ = nullptr;
  void* context_ = nullptr;
  std::shared_ptr<ReservedSpace> reserved_space_;  // If it maps its own pages.
  bool is_resizable_ = false;
  bool is_shared_ = false;
  bool belongs_to_host_ = false;
  bool is_withdrawn_ = false;
};

}  // namespace tercel
