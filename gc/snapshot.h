#pragma once

// The state of a runtime at a savepoint, and the means to return to it.
//
// Cells never move, and those of the savepoint are never freed, so a rewind copies their bytes back in place
// and forgets all later cells. Whatever else is mutable registers here: the heap asks its client, and each
// kind of cell that has a `save`. A rewind then goes in this order:
//
//   1. the cells made since are destroyed
//   2. the `before_rewind` actions run, and see the state as the scripts have left it
//   3. the kept bytes are copied back, with the cells
//   4. the `after_rewind` actions run

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace tercel {

class Snapshot {
 public:
  using Action = std::function<void()>;

  // These bytes stay at their address, and get back what they hold when the savepoint is complete.
  void keep_bytes(void* address, size_t size);
  template <class... T>
  void keep(T&... fields) {
    static_assert((std::is_trivially_copyable_v<T> && ...));
    (keep_bytes(static_cast<void*>(&fields), sizeof fields), ...);
  }
  // For a container outside the heap.
  template <class T>
  void keep_copy(T& container) {
    before_rewind([&container, copy = container] {
      if (container != copy) container = copy;
    });
  }
  // For a member of a cell that owns memory, and so cannot simply get its old bytes back.
  template <class T>
  void keep_member(T& member) {
    before_rewind([&member] { std::destroy_at(&member); });
    after_rewind([&member, copy = member] { std::construct_at(&member, copy); });
  }
  // For a member of a cell that is not rewound, since it names no cell and scripts cannot see it.
  template <class T>
  void spare(T& member) {
    spare_bytes(static_cast<void*>(&member), sizeof(T));
  }
  void spare_bytes(void* address, size_t size);
  void before_rewind(Action action) { before_.push_back(std::move(action)); }
  void after_rewind(Action action) { after_.push_back(std::move(action)); }

  // For the heap: copies the kept bytes, and does steps 2 to 4.
  void complete();
  void restore() const;

 private:
  std::vector<std::span<std::byte>> ranges_;
  std::unique_ptr<std::byte[]> bytes_;
  std::vector<std::span<std::byte>> spared_;
  std::vector<Action> before_;
  std::vector<Action> after_;
};

}  // namespace tercel
