#include "gc/code_memory.h"

#include <asmjit/core.h>

#include <utility>

namespace tercel {

namespace {

// Never destroyed, since a compiler thread may still be at work when the host calls exit().
asmjit::JitAllocator& allocator() {
  static auto* const instance = [] {
    asmjit::JitAllocator::CreateParams parameters;
    parameters.options = asmjit::JitAllocatorOptions::kUseDualMapping;
    parameters.blockSize = 256 << 10;
    return new asmjit::JitAllocator(&parameters);
  }();
  return *instance;
}

}  // namespace

CodeMemory CodeMemory::allocate(size_t size) {
  void* executable = nullptr;
  void* writable = nullptr;
  CodeMemory memory;
  if (allocator().alloc(&executable, &writable, size) == asmjit::kErrorOk) {
    memory.executable_ = static_cast<uint8_t*>(executable);
    memory.writable_ = static_cast<uint8_t*>(writable);
    memory.size_ = size;
  }
  return memory;
}

CodeMemory::~CodeMemory() {
  if (executable_) allocator().release(executable_);
}

void CodeMemory::swap(CodeMemory& other) noexcept {
  std::swap(executable_, other.executable_);
  std::swap(writable_, other.writable_);
  std::swap(size_, other.size_);
}

}  // namespace tercel
