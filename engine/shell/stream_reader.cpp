// Cuts what a descriptor gives into lines or chunks.

#include "engine/shell/stream_reader.h"

#include <algorithm>
#include <cstring>

#include "engine/shell/source_file.h"

namespace tercel::shell {

Problem StreamReader::fill(size_t wanted, size_t& count) {
  // A source that never blocks may still never end.
  if (const tercel_status stop = wait_stop(); stop != TERCEL_OK) return Problem::from_stop(stop);
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (buffer_.size() < wanted) {
    if (Problem problem = check_room(wanted)) return problem;
    try {
      buffer_.resize(wanted);
    } catch (const std::bad_alloc&) {
      return Problem::from_stop(TERCEL_MEMORY_LIMIT);
    }
  }
  Problem problem = read_some(descriptor_, buffer_.data() + end_, wanted - end_, count);
  if (!problem) end_ += count;
  return problem;
}

Problem StreamReader::next_line(bool is_lossy, std::optional<std::string_view>& line) {
  size_t length = buffered().find('\n');
  for (size_t count = 1; length == std::string_view::npos && count > 0;) {
    const size_t searched = end_ - begin_;
    if (Problem problem = fill(searched + kBlockBytes, count)) return problem;
    length = buffered().find('\n', searched);
  }
  if (begin_ == end_) return {};
  std::string_view text = buffered().substr(0, length);
  begin_ = std::min(begin_ + text.size() + 1, end_);
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (++line_count_ == 1) {
    if (Problem problem = check_byte_order_mark(text)) return problem;
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  }
  line = text;
  if (is_lossy) return {};
  Problem problem = check_utf8(text, line_count_);
  if (problem) problem.text += "; { lossy: true } would replace it";
  return problem;
}

Problem StreamReader::next_chunk(size_t limit, std::optional<std::string_view>& chunk) {
  if (size_t count = 0; begin_ == end_) {
    // Small chunks still come from large reads, of a size that they divide.
    if (Problem problem = fill(std::max(limit, kBlockBytes / limit * limit), count); problem || count == 0)
      return problem;
  }
  chunk = buffered().substr(0, limit);
  begin_ += chunk->size();
  return {};
}

std::string StreamReader::take_buffered() {
  std::string rest(buffered());
  begin_ = end_;
  return rest;
}

}  // namespace tercel::shell
