// Reads the prompt's history, and adds to it without losing another prompt's lines.

#include "engine/shell/history_file.h"

#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "engine/shell/file_writer.h"
#include "engine/shell/output.h"
#include "engine/shell/source_file.h"

namespace tercel::shell {
namespace {

constexpr std::string_view kHeader = "_HiStOrY_V2_\n";
// Inputs may hold secrets.
constexpr mode_t kMode = 0600;

// With the escapes that libedit undoes when it loads the file. Its own way to save rewrites the whole file.
std::string to_line(std::string_view input) {
  std::string line;
  for (const unsigned char c : input)
    line += c <= ' ' || c == '\\' || c == 0x7F ? absl::StrFormat("\\%03o", c) : std::string(1, c);
  return line + '\n';
}

}  // namespace

HistoryFile::HistoryFile() {
  if (const char* chosen = std::getenv("TERCEL_HISTORY")) {
    path_ = chosen;
  } else if (const char* home = std::getenv("HOME")) {
    path_ = std::string(home) + "/.tercel_history";
  }
  if (struct stat status{}; stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) path_.clear();
}

void HistoryFile::add(std::string_view input) {
  if (path_.empty()) return;
  if (const Problem problem = append(to_line(input))) {
    complain("history is not kept in " + path_ + ": " + problem.text);
    path_.clear();
  }
}

Problem HistoryFile::open_and_lock(Descriptor& file) const {
  for (;;) {
    if (Problem problem = open_file(path_, O_RDWR | O_CREAT, file, kMode)) return problem;
    struct stat opened{};
    if (flock(file.get(), LOCK_EX) != 0 || fstat(file.get(), &opened) != 0) return Problem::from_errno();
    if (!S_ISREG(opened.st_mode)) return {"it is not a file"};
    // The prompt that had the lock may have put a shorter file in its place.
    if (struct stat named{}; stat(path_.c_str(), &named) == 0 && is_same_file(opened, named)) return {};
  }
}

Problem HistoryFile::append(const std::string& line) const {
  Descriptor file;
  if (Problem problem = open_and_lock(file)) return problem;
  const std::string start = start_of_file(path_, kHeader.size());
  if (start.empty()) {
    fchmod(file.get(), kMode);
    return append_whole(file.get(), std::string(kHeader) + line);
  }
  if (start != kHeader) return {"it holds something else"};

  std::string text;
  if (Problem problem = read_descriptor(file.get(), text, Content::kBytes)) return problem;
  if (text.ends_with('\n' + line)) return {};
  const std::string addition = text.ends_with('\n') ? line : '\n' + line;
  // It may grow to twice the length, so that it is seldom rewritten.
  if (std::ranges::count(text, '\n') <= ptrdiff_t{2} * kLength) return append_whole(file.get(), addition);
  size_t cut = text.size();
  for (int i = 0; i < kLength; ++i) cut = text.rfind('\n', cut - 1);
  return write_file(path_, std::string(kHeader) + text.substr(cut + 1) + addition);
}

}  // namespace tercel::shell
