// New contents go to a draft in the same folder, which then takes the file's name. Where a draft cannot stand
// for the file, because that has other names or is open by another route, or the folder is not ours, the file
// is overwritten, but only after the disk has granted all the room that this needs.

#include "engine/shell/file_writer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>

namespace tercel::shell {
namespace {

namespace fs = std::filesystem;

// As many as Linux follows.
constexpr int kMaxLinks = 40;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Where symbolic links lead; no file need be there. Nothing for a path such as /dev/fd/3, which stands for an
// open file and not for its name.
std::optional<fs::path> follow_links(fs::path path) {
  for (int count = 0; count < kMaxLinks; ++count) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    struct statfs system{};
    if (statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) break;
    path = folder_of(path) / target;
  }
  return std::nullopt;
}

// Access control lists are among them.
bool copy_attributes(int from, int to) {
  // The draft may have got one from its folder.
  fremovexattr(to, "system.posix_acl_access");
  const ssize_t list_size = flistxattr(from, nullptr, 0);
  if (list_size <= 0) return list_size == 0 || errno == ENOTSUP;
  std::string names(list_size, '\0');
  if (flistxattr(from, names.data(), names.size()) != list_size) return false;
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const auto name : absl::StrSplit(names, '\0', absl::SkipEmpty())) {
    const std::string key(name);
    const ssize_t size = fgetxattr(from, key.c_str(), value.data(), value.size());
    if (size < 0 || fsetxattr(to, key.c_str(), value.data(), size, 0) != 0) return false;
  }
  return true;
}

// A new file that is to take the place of `target`, and is removed if it does not.
class Draft {
 public:
  explicit Draft(fs::path target) : target_(std::move(target)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (file_.is_open()) unlink(path_.c_str());
  }

  Problem create(mode_t mode) {
    for (int attempt = 0;; ++attempt) {
      path_ = folder_of(target_) / absl::StrCat(".tercel-", getpid(), "-", attempt);
      Problem problem = open_file(path_, O_WRONLY | O_CREAT | O_EXCL, file_, mode);
      if (problem.error != EEXIST) return problem;
    }
  }

  bool take_after(int original, const struct stat& status) {
    return fchown(file_.get(), status.st_uid, status.st_gid) == 0 && copy_attributes(original, file_.get()) &&
           fchmod(file_.get(), status.st_mode & ALLPERMS) == 0;
  }

  Problem write(std::string_view data) {
    if (Problem problem = write_all(file_.get(), data)) return problem;
    // Closing a copy brings out the failures that a network file system keeps until then.
    return Descriptor(dup(file_.get())).close();
  }

  Problem publish(Descriptor& file) {
    if (rename(path_.c_str(), target_.c_str()) != 0) return Problem::from_errno();
    file = std::exchange(file_, Descriptor());
    return {};
  }

 private:
  fs::path target_;
  fs::path path_;
  Descriptor file_;
};

Problem create_file(const fs::path& target, std::string_view data, Descriptor& file) {
  Draft draft(target);
  if (Problem problem = draft.create(0666)) return problem;
  if (Problem problem = draft.write(data)) return problem;
  return draft.publish(file);
}

Problem overwrite(int file, size_t old_size, std::string_view data) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && data.size() > limit.rlim_cur) return Problem::from_error(EFBIG);
  // The files of /proc seem empty, and some cannot seek.
  if (old_size == 0) return append_whole(file, data);
  // Room is needed for any holes, and for what lies past the old end.
  const std::string_view head = data.substr(0, old_size);
  if (fallocate(file, 0, 0, head.size()) != 0 && (errno == ENOSPC || errno == EDQUOT))
    return Problem::from_errno();
  lseek(file, old_size, SEEK_SET);
  if (Problem problem = append_whole(file, data.substr(head.size()))) return problem;
  lseek(file, 0, SEEK_SET);
  if (Problem problem = write_all(file, head)) return problem;
  if (data.size() < old_size && ftruncate(file, data.size()) != 0) return Problem::from_errno();
  lseek(file, data.size(), SEEK_SET);
  return {};
}

// Standard output or standard error, if it goes to this file.
std::optional<int> stream_to(const struct stat& file) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (struct stat status{}; fstat(stream, &status) == 0 && is_same_file(status, file)) return stream;
  }
  return std::nullopt;
}

enum class Replacement : uint8_t { kInPlace, kByDraft };

Problem put_contents(const std::string& path, std::string_view data, Descriptor& file, Replacement how) {
  const std::optional<fs::path> target = follow_links(path);
  // What has been printed to /dev/stdout must stay, and what is printed later must follow.
  struct stat status{};
  if (const auto stream = !target && stat(path.c_str(), &status) == 0 ? stream_to(status) : std::nullopt) {
    file = Descriptor(dup(*stream));
    return write_all(file.get(), data);
  }
  if (Problem problem = open_file(path, O_WRONLY, file))
    return problem.error == ENOENT && target ? create_file(*target, data, file) : problem;
  if (fstat(file.get(), &status) != 0) return Problem::from_errno();
  if (!S_ISREG(status.st_mode)) return write_all(file.get(), data);

  // An empty file has nothing to lose, and whoever made it for us may be holding it open.
  if (how == Replacement::kByDraft && status.st_size > 0 && target && status.st_nlink == 1 &&
      !stream_to(status)) {
    Draft draft(*target);
    if (!draft.create(0600) && draft.take_after(file.get(), status)) {
      if (Problem problem = draft.write(data)) return problem;
      // This fails for a file that is a mount point.
      if (!draft.publish(file)) return {};
    }
  }
  return overwrite(file.get(), status.st_size, data);
}

}  // namespace

Problem begin_file(const std::string& path, std::string_view data, Descriptor& file) {
  return put_contents(path, data, file, Replacement::kInPlace);
}

Problem write_file(const std::string& path, std::string_view data) {
  Descriptor file;
  const Problem problem = put_contents(path, data, file, Replacement::kByDraft);
  return problem ? problem : file.close();
}

Problem append_whole(int descriptor, std::string_view data) {
  const off_t start = lseek(descriptor, 0, SEEK_CUR);
  Problem problem = write_all(descriptor, data);
  if (!problem) return {};
  // If it has grown by more, someone else appends to it too.
  const off_t growth = lseek(descriptor, 0, SEEK_CUR) - start;
  if (growth > 0 && growth < std::ssize(data)) std::ignore = ftruncate(descriptor, start);
  return problem;
}

Problem check_writable(const std::string& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) return Problem::from_error(EISDIR);
  if (eaccess(path.c_str(), W_OK) == 0) return {};
  if (errno != ENOENT) return Problem::from_errno();
  return Draft(follow_links(path).value_or(path)).create(0600);
}

}  // namespace tercel::shell
