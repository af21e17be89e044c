// Executable memory comes in chunks, which are cut into pieces by best fit.

#include "gc/code_memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace tercel {

// The same memory at two addresses.
struct CodeChunk {
  explicit CodeChunk(size_t size) : size(size) {}
  CodeChunk(const CodeChunk&) = delete;
  CodeChunk& operator=(const CodeChunk&) = delete;
  ~CodeChunk() {
    for (void* view : {writable, executable}) {
      if (view != MAP_FAILED) munmap(view, size);
    }
  }

  size_t size;
  void* writable = MAP_FAILED;
  void* executable = MAP_FAILED;
  bool is_open = true;  // Whether its free pieces may be handed out.
};

namespace {

constexpr size_t kChunkSize = size_t{1} << 20;
constexpr size_t kPieceAlignment = 64;

constexpr size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }

// Valgrind and emulators can map only a file twice. But that takes a free descriptor, and growing a file past
// `ulimit -f` kills the process. So this gives -1 then, for anonymous memory.
int open_backing_file(size_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size) return -1;
  const int file = memfd_create("tercel-code", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(size)) == 0) return file;
  close(file);
  return -1;
}

std::shared_ptr<CodeChunk> map_chunk(size_t size) {
  auto chunk = std::make_shared<CodeChunk>(size);
  const int file = open_backing_file(size);
  const int flags = file < 0 ? MAP_SHARED | MAP_ANONYMOUS : MAP_SHARED;
  chunk->executable = mmap(nullptr, size, PROT_READ | PROT_EXEC, flags, file, 0);
  if (file >= 0) {
    chunk->writable = mmap(nullptr, size, PROT_READ, flags, file, 0);
    close(file);
  } else if (chunk->executable != MAP_FAILED) {
    chunk->writable = mremap(chunk->executable, 0, size, MREMAP_MAYMOVE);
  }
  const bool is_mapped = chunk->executable != MAP_FAILED && chunk->writable != MAP_FAILED &&
                         mprotect(chunk->writable, size, PROT_READ | PROT_WRITE) == 0;
  return is_mapped ? chunk : nullptr;
}

class Pool {
 public:
  struct Piece {
    std::shared_ptr<CodeChunk> chunk;
    uint8_t* start = nullptr;  // In the executable view.
    size_t size = 0;
  };

  // Never destroyed, since a compiler thread may still be at work when the host calls exit().
  static Pool& instance() {
    static auto* const pool = new Pool;
    return *pool;
  }

  Piece take(size_t size) {
    const std::lock_guard lock(mutex_);
    Piece piece;
    if (const auto fit = by_size_.lower_bound({size, nullptr}); fit != by_size_.end()) {
      piece = remove(by_start_.find(fit->second));
    } else {
      piece.chunk = map_chunk(round_up(size, kChunkSize));
      if (!piece.chunk) return {};
      std::erase_if(chunks_, [](const std::weak_ptr<CodeChunk>& chunk) { return chunk.expired(); });
      chunks_.push_back(piece.chunk);
      piece.start = static_cast<uint8_t*>(piece.chunk->executable);
      piece.size = piece.chunk->size;
    }
    if (piece.size > size) add({piece.chunk, piece.start + size, piece.size - size});
    piece.size = size;
    return piece;
  }

  void give_back(Piece piece) {
    const std::lock_guard lock(mutex_);
    if (!piece.chunk->is_open) return;
    const auto absorb = [&](Pieces::iterator other) {
      const Piece& gap = other->second;
      const bool touches = gap.start + gap.size == piece.start || piece.start + piece.size == gap.start;
      if (!touches || gap.chunk != piece.chunk) return;
      piece.start = std::min(piece.start, gap.start);
      piece.size += remove(other).size;
    };
    if (const auto next = by_start_.upper_bound(piece.start); next != by_start_.end()) absorb(next);
    if (const auto next = by_start_.upper_bound(piece.start); next != by_start_.begin())
      absorb(std::prev(next));
    // One empty chunk stays, for a host that makes runtime after runtime.
    const bool has_spare = !by_size_.empty() && by_size_.rbegin()->first >= kChunkSize;
    if (piece.size < piece.chunk->size || (piece.size == kChunkSize && !has_spare)) add(std::move(piece));
  }

 private:
  using Pieces = std::map<uint8_t*, Piece>;

  Pool() {
    const auto after_fork = [] { instance().close_chunks(); };
    pthread_atfork([] { instance().mutex_.lock(); }, after_fork, after_fork);
  }

  // Chunks stay shared across a fork. So both processes stop cutting from them: their pieces stay as they are
  // until they are freed, and are never handed out again.
  void close_chunks() {
    for (const std::weak_ptr<CodeChunk>& each : chunks_) {
      if (const auto chunk = each.lock()) chunk->is_open = false;
    }
    chunks_.clear();
    by_start_.clear();
    by_size_.clear();
    mutex_.unlock();
  }

  void add(Piece piece) {
    by_size_.emplace(piece.size, piece.start);
    by_start_.emplace(piece.start, std::move(piece));
  }
  Piece remove(Pieces::iterator place) {
    by_size_.erase({place->second.size, place->first});
    return std::move(by_start_.extract(place).mapped());
  }

  std::mutex mutex_;
  std::vector<std::weak_ptr<CodeChunk>> chunks_;
  // The free pieces.
  Pieces by_start_;
  std::set<std::pair<size_t, uint8_t*>> by_size_;
};

// A fork takes first the locks that were registered last, and must take the compilers' before this one.
[[gnu::constructor(101)]] void make_pool_first() { Pool::instance(); }

}  // namespace

CodeMemory CodeMemory::allocate(size_t size) {
  Pool::Piece piece = Pool::instance().take(round_up(size, kPieceAlignment));
  CodeMemory memory;
  if (!piece.chunk) return memory;
  memory.executable_ = piece.start;
  memory.writable_ = static_cast<uint8_t*>(piece.chunk->writable) +
                     (piece.start - static_cast<uint8_t*>(piece.chunk->executable));
  memory.size_ = size;
  memory.chunk_ = std::move(piece.chunk);
  return memory;
}

CodeMemory::~CodeMemory() {
  if (chunk_) Pool::instance().give_back({std::move(chunk_), executable_, round_up(size_, kPieceAlignment)});
}

void CodeMemory::swap(CodeMemory& other) noexcept {
  chunk_.swap(other.chunk_);
  std::swap(executable_, other.executable_);
  std::swap(writable_, other.writable_);
  std::swap(size_, other.size_);
}

}  // namespace tercel
