#include "engine/shell/source_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace tercel::shell {
namespace {

// No longer text fits a string. The limit also ends the reading of an endless device.
constexpr size_t kMaxSourceBytes = size_t{1} << 30;
// How many characters are quoted on each side of the column, so that the line fits a terminal.
constexpr size_t kQuoteReach = 50;

// Negative for ill-formed bytes.
UChar32 next_code_point(std::string_view text, size_t& offset) {
  UChar32 code_point = 0;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  U8_NEXT(bytes, offset, text.size(), code_point);  // NOLINT(bugprone-*): the findings are in ICU's macro.
  return code_point;
}

std::string check_encoding(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "it is UTF-16, not UTF-8";
  unsigned char all_bits = 0;
  for (const unsigned char byte : text) all_bits |= byte;
  if (all_bits < 0x80) return "";
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    if (next_code_point(text, offset) >= 0) continue;
    const auto line = std::count(text.begin(), text.begin() + start, '\n') + 1;
    return "it is not UTF-8 (the first bad byte is on line " + std::to_string(line) + ")";
  }
  return "";
}

// The agents of test262 read from threads of their own, to quote an error.
thread_local std::function<bool(size_t)> has_room_in_heap;
thread_local std::set<std::pair<dev_t, ino_t>> files_read;

bool fits(size_t bytes) { return !has_room_in_heap || has_room_in_heap(bytes); }

Problem read_all(int descriptor, std::string& data) {
  constexpr const char* kTooLarge = "it is larger than 1 GiB";
  struct stat status{};
  const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  if (is_file) {
    files_read.emplace(status.st_dev, status.st_ino);
    const size_t size = std::max<off_t>(status.st_size - lseek(descriptor, 0, SEEK_CUR), 0);
    if (size > kMaxSourceBytes) return {kTooLarge};
    if (!fits(size)) return Problem::from_stop(TERCEL_MEMORY_LIMIT);
    data.reserve(size);
  }
  char chunk[1 << 16];
  for (size_t size = 0;;) {
    if (Problem problem = read_some(descriptor, chunk, sizeof chunk, size); problem || size == 0)
      return problem;
    // A source that never blocks may still never end.
    if (const tercel_status stop = wait_stop(); stop != TERCEL_OK && !is_file)
      return Problem::from_stop(stop);
    if (data.size() + size > kMaxSourceBytes) return {kTooLarge};
    if (!fits(data.size() + size)) return Problem::from_stop(TERCEL_MEMORY_LIMIT);
    data.append(chunk, size);
  }
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool ends_line(UChar32 c) { return c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029; }

// The blank that is as wide as this character on a terminal.
const char* blank_for(UChar32 c) {
  if (c == '\t') return "\t";
  if (c < 0x80) return " ";
  if (u_charType(c) == U_NON_SPACING_MARK) return "";
  const int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? "  " : " ";
}

}  // namespace

Problem read_file(const std::string& path, std::string& data, Content content) {
  Descriptor file;
  if (Problem problem = open_file(path, O_RDONLY, file)) return problem;
  return read_descriptor(file.get(), data, content);
}

Problem read_descriptor(int descriptor, std::string& data, Content content) {
  try {
    if (Problem problem = read_all(descriptor, data)) return problem;
  } catch (const std::bad_alloc&) {
    return Problem::from_stop(TERCEL_MEMORY_LIMIT);
  }
  if (content == Content::kBytes) return {};
  if (data.starts_with("\xEF\xBB\xBF")) data.erase(0, 3);
  return {check_encoding(data)};
}

void limit_reading(std::function<bool(size_t)> has_room) { has_room_in_heap = std::move(has_room); }

bool was_read(const struct stat& file) { return files_read.contains({file.st_dev, file.st_ino}); }

std::string start_of_file(const std::string& path, size_t size) {
  Descriptor file;
  std::string start(size, '\0');
  if (!is_regular_file(path) || open_file(path, O_RDONLY, file) ||
      read_some(file.get(), start.data(), size, size))
    return "";
  return start.substr(0, size);
}

std::string find_source(const std::string& name, std::span<const Source> sources) {
  for (const Source& source : sources) {
    if (source.name == name) return source.text;
  }
  // Reading a pipe for a second time could block.
  std::string text;
  return is_regular_file(name) && !read_file(name, text) ? text : "";
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  size_t start = 0;
  for (size_t offset = 0; offset < text.size();) {
    const size_t end = offset;
    const UChar32 c = next_code_point(text, offset);
    if (!ends_line(c)) continue;
    if (c == '\r' && text.substr(offset).starts_with('\n')) ++offset;
    lines.push_back(text.substr(start, end - start));
    start = offset;
  }
  if (start < text.size()) lines.push_back(text.substr(start));
  return lines;
}

Quote quote_line(std::string_view line, size_t column) {
  const size_t first = column > kQuoteReach && line.size() > 2 * kQuoteReach ? column - kQuoteReach : 1;
  Quote quote = first > 1 ? Quote{"...", "   "} : Quote{};
  for (size_t offset = 0, at = 1; offset < line.size();) {
    if (at > first + 2 * kQuoteReach) {
      quote.text += "...";
      break;
    }
    const size_t start = offset;
    const UChar32 c = next_code_point(line, offset);
    if (at >= first) {
      // A control character would act on the terminal.
      quote.text += c != '\t' && u_charType(c) == U_CONTROL_CHAR ? " " : line.substr(start, offset - start);
      if (at < column) quote.indent += blank_for(c);
    }
    at += c > 0xFFFF ? 2 : 1;
  }
  return quote;
}

}  // namespace tercel::shell
