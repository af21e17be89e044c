// Gets the arena's chunks.

#include "engine/syntax/arena.h"

#include <algorithm>

namespace tercel::syntax {

// Chunks start small, because most eval strings and functions are, and grow with the arena.
constexpr size_t kSmallestChunk = 512;
constexpr size_t kLargestChunk = 65536;

void Arena::open_chunk(size_t least) {
  if (chunks_in_use_ == chunks_.size()) chunks_.emplace_back();
  Chunk& chunk = chunks_[chunks_in_use_++];
  if (chunk.size < least) {
    size_ -= chunk.size;
    chunk.size = std::max(least, std::clamp(size_, kSmallestChunk, kLargestChunk));
    chunk.bytes = std::make_unique_for_overwrite<std::byte[]>(chunk.size);
    size_ += chunk.size;
  }
  next_ = chunk.bytes.get();
  limit_ = next_ + chunk.size;
}

Text Arena::copy(Text text) {
  if (!text.is_wide()) return std::span<const uint8_t>(copy(text.latin1()));
  const std::span<const char16_t> units = text.utf16();
  if (std::any_of(units.begin(), units.end(), [](char16_t unit) { return unit > 0xFF; })) {
    return std::span<const char16_t>(copy(units));
  }
  auto* narrow = static_cast<uint8_t*>(allocate(units.size()));
  std::copy(units.begin(), units.end(), narrow);
  return std::span<const uint8_t>(narrow, units.size());
}

}  // namespace tercel::syntax
