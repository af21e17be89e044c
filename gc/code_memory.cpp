#include "gc/code_memory.h"

#include <asmjit/core.h>
#include <pthread.h>

#include <mutex>
#include <utility>

namespace tercel {

namespace {

// The two mappings stay shared across a fork. So both processes give up the allocator then: its pieces stay
// as they are until they are freed, and are never handed out again.
struct Pool {
  // Never destroyed, since a compiler thread may still be at work when the host calls exit().
  static Pool& instance() {
    static auto* const pool = new Pool;
    return *pool;
  }

  Pool() {
    const auto after_fork = [] {
      instance().allocator.reset();
      instance().mutex.unlock();
    };
    pthread_atfork([] { instance().mutex.lock(); }, after_fork, after_fork);
  }

  std::mutex mutex;
  std::shared_ptr<asmjit::JitAllocator> allocator;
};

}  // namespace

CodeMemory CodeMemory::allocate(size_t size) {
  Pool& pool = Pool::instance();
  const std::lock_guard lock(pool.mutex);
  if (!pool.allocator) {
    asmjit::JitAllocator::CreateParams parameters;
    parameters.options = asmjit::JitAllocatorOptions::kUseDualMapping;
    parameters.blockSize = 256 << 10;
    pool.allocator = std::make_shared<asmjit::JitAllocator>(&parameters);
  }
  void* executable = nullptr;
  void* writable = nullptr;
  CodeMemory memory;
  if (pool.allocator->alloc(&executable, &writable, size) == asmjit::kErrorOk) {
    memory.allocator_ = pool.allocator;
    memory.executable_ = static_cast<uint8_t*>(executable);
    memory.writable_ = static_cast<uint8_t*>(writable);
    memory.size_ = size;
  }
  return memory;
}

CodeMemory::~CodeMemory() {
  if (!executable_) return;
  const std::lock_guard lock(Pool::instance().mutex);
  static_cast<asmjit::JitAllocator*>(allocator_.get())->release(executable_);
}

void CodeMemory::swap(CodeMemory& other) noexcept {
  allocator_.swap(other.allocator_);
  std::swap(executable_, other.executable_);
  std::swap(writable_, other.writable_);
  std::swap(size_, other.size_);
}

}  // namespace tercel
