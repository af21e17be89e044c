#pragma once

// Reads a file or standard input piece by piece, in memory that grows only with the longest line.

#include <optional>

#include "engine/shell/descriptors.h"

namespace tercel::shell {

class StreamReader {
 public:
  // What is asked of the system at a time: the size of a pipe's buffer.
  static constexpr size_t kBlockBytes = 1 << 16;

  // It leaves the descriptor open.
  explicit StreamReader(int descriptor) : descriptor_(descriptor) {}

  // These two give nothing at the end. What they give lasts until the next call.
  // A line loses its LF or CRLF, and the first its byte order mark. Unless `is_lossy`, it must be UTF-8.
  Problem next_line(bool is_lossy, std::optional<std::string_view>& line);
  // As much as there is without waiting again, up to `limit`.
  Problem next_chunk(size_t limit, std::optional<std::string_view>& chunk);
  // What has been read ahead.
  std::string take_buffered();

 private:
  // Reads on, with room for `wanted` bytes in all. `count` is 0 at the end.
  Problem fill(size_t wanted, size_t& count);
  std::string_view buffered() const { return std::string_view(buffer_).substr(begin_, end_ - begin_); }

  int descriptor_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  size_t line_count_ = 0;
};

}  // namespace tercel::shell
