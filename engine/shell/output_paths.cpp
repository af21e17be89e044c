// Checks that an output file would overwrite nothing that the run needs.

#include "engine/shell/output_paths.h"

#include <unistd.h>

#include <filesystem>

#include "engine/shell/source_file.h"

namespace tercel::shell {

namespace fs = std::filesystem;

bool OutputKind::is_free(const std::string& path) const {
  const std::string start = start_of_file(path, opening.size());
  return start.empty() || start == opening;
}

bool OutputKind::may_be_script(const std::string& path, bool is_separate) const {
  if (path.ends_with(".js") || path.ends_with(".mjs") || path.ends_with(".cjs")) return true;
  return start_of_file(path, 2) == "#!" || (is_separate && !path.ends_with(extension) && !is_free(path));
}

Problem check_is_no_input(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  struct stat input{};
  const bool is_input = was_read(file) || (fstat(STDIN_FILENO, &input) == 0 && is_same_file(file, input));
  return is_input ? Problem{"it is an input of this run"} : Problem{};
}

bool would_collide(const std::string& left, const std::string& right) {
  std::error_code error;
  if (left.empty() || right.empty() || fs::is_other(left, error)) return false;
  const auto resolve = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return fs::equivalent(left, right, error) || (resolve(left) == resolve(right) && !error);
}

}  // namespace tercel::shell
