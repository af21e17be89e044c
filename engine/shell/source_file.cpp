#include "engine/shell/source_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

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

std::string read_all(int descriptor, std::string& text, Content content) {
  constexpr const char* kTooLarge = "it is larger than 1 GiB";
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    if (static_cast<size_t>(status.st_size) > kMaxSourceBytes) return kTooLarge;
    text.reserve(status.st_size);
  }
  char chunk[1 << 16];
  while (const ssize_t size = read(descriptor, chunk, sizeof chunk)) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) return std::strerror(errno);
    if (text.size() + size > kMaxSourceBytes) return kTooLarge;
    text.append(chunk, size);
  }
  if (content == Content::kBytes) return "";
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return check_encoding(text);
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

std::string read_file(const std::string& path, std::string& data, Content content) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::strerror(errno);
  std::string problem = read_all(descriptor, data, content);
  close(descriptor);
  return problem;
}

std::string read_standard_input(std::string& data, Content content) {
  return read_all(STDIN_FILENO, data, content);
}

std::string find_source(const std::string& name, std::span<const Source> sources) {
  for (const Source& source : sources) {
    if (source.name == name) return source.text;
  }
  // Reading a pipe for a second time could block.
  struct stat status{};
  std::string text;
  const bool is_file = stat(name.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return is_file && read_file(name, text).empty() ? text : "";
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
