// Reading, writing, listing, moving and removing files for scripts.

#include "engine/shell/file_functions.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "engine/shell/file_writer.h"
#include "engine/shell/system_arguments.h"

namespace tercel::shell {
namespace {

namespace fs = std::filesystem;

// For the result of a system call, or of std::filesystem.
Problem check(int result) { return result == 0 ? Problem{} : Problem::from_errno(); }
Problem check(const std::error_code& error) { return error ? Problem::from_error(error.value()) : Problem{}; }

template <Content kContent>
tercel_status read_whole(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  std::string path;
  TRY_STATUS(read_path_and_options(context, *call, path));
  std::string data;
  TRY_STATUS(raise_problem(context, "read", path, read_file(path, data, kContent)));
  return new_content(context, kContent, data, result);
}

Problem append_to_file(const std::string& path, std::string_view data) {
  Descriptor file;
  if (Problem problem = open_file(path, O_WRONLY | O_CREAT | O_APPEND, file)) return problem;
  lseek(file.get(), 0, SEEK_END);
  const Problem problem = append_whole(file.get(), data);
  return problem ? problem : file.close();
}

template <Problem (*kWrite)(const std::string&, std::string_view)>
tercel_status write_with(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string path;
  TRY_STATUS(read_path(context, call->arguments[0], path));
  TRY_STATUS(read_options(context, *call, 2));
  std::string_view data;
  TRY_STATUS(read_data(context, call->arguments[1], data));
  return raise_problem(context, "write", path, kWrite(path, data));
}

// The paths from the folder, sorted, so that each comes after its own folder. Links inside it are not
// followed.
Problem list_folder(const fs::path& folder, bool is_recursive, std::vector<std::string>& names) {
  const size_t prefix = (folder / "").native().size();
  size_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!is_recursive) entry.disable_recursion_pending();
    bytes += sizeof(std::string) + names.emplace_back(entry->path().native().substr(prefix)).size();
    if (const tercel_status stop = wait_stop(); stop != TERCEL_OK) return Problem::from_stop(stop);
    if (Problem problem = check_room(bytes)) return problem;
  }
  std::ranges::sort(names);
  return check(error);
}

tercel_status read_dir(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  std::string path;
  bool is_recursive = false;
  TRY_STATUS(read_path_and_options(context, *call, path, {{"recursive", &is_recursive}}));
  std::vector<std::string> names;
  TRY_STATUS(raise_problem(context, "list", path, list_folder(path, is_recursive, names)));
  return new_strings(context, names, result);
}

tercel_status stat_file(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  std::string path;
  bool follows = true;
  TRY_STATUS(read_path_and_options(context, *call, path, {{"followLinks", &follows}}));
  struct stat status{};
  TRY_STATUS(raise_problem(context, "stat", path, check((follows ? stat : lstat)(path.c_str(), &status))));
  const mode_t mode = status.st_mode;
  *result = tercel_new_object(context);
  TRY_STATUS(put(context, *result, "type",
                 S_ISREG(mode)   ? "file"
                 : S_ISDIR(mode) ? "directory"
                 : S_ISLNK(mode) ? "link"
                                 : "other"));
  TRY_STATUS(put(context, *result, "size", tercel_number(status.st_size)));
  TRY_STATUS(put(context, *result, "mode", tercel_number(mode & ALLPERMS)));
  return put(context, *result, "modified",
             tercel_number(status.st_mtim.tv_sec * 1e3 + status.st_mtim.tv_nsec / 1e6));
}

tercel_status make_dir(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string path;
  bool is_recursive = false;
  TRY_STATUS(read_path_and_options(context, *call, path, {{"recursive", &is_recursive}}));
  std::error_code error;
  if (is_recursive) fs::create_directories(path, error);
  return raise_problem(context, "make", path, is_recursive ? check(error) : check(mkdir(path.c_str(), 0777)));
}

tercel_status rename_file(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string from;
  std::string to;
  TRY_STATUS(read_path(context, call->arguments[0], from));
  TRY_STATUS(read_path(context, call->arguments[1], to));
  TRY_STATUS(read_options(context, *call, 2));
  const Problem problem = check(rename(from.c_str(), to.c_str()));
  return raise_problem(context, "rename", from + " to " + to, problem);
}

Problem remove_tree(std::string path) {
  // A slash at the end would follow a link, and empty the folder behind it.
  while (path.ends_with('/')) path.pop_back();
  const fs::path root = path;
  // The system would refuse these only once they were empty.
  if (path.empty() || root.filename() == "." || root.filename() == "..") return Problem::from_error(EINVAL);
  std::vector<std::string> names;
  if (std::error_code ignored; fs::is_directory(fs::symlink_status(root, ignored))) {
    if (Problem problem = list_folder(root, true, names)) return problem;
  }
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (const tercel_status stop = wait_stop(); stop != TERCEL_OK) return Problem::from_stop(stop);
    if (Problem problem = check(std::remove((root / *name).c_str()))) return problem;
  }
  return check(std::remove(path.c_str()));
}

tercel_status remove_file(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string path;
  bool is_recursive = false;
  TRY_STATUS(read_path_and_options(context, *call, path, {{"recursive", &is_recursive}}));
  return raise_problem(context, "remove", path,
                       is_recursive ? remove_tree(path) : check(std::remove(path.c_str())));
}

tercel_status join_path(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  std::string joined;
  for (const tercel_value argument : std::span(call->arguments, call->count)) {
    std::string part;
    TRY_STATUS(read_path(context, argument, part));
    joined += joined.empty() || part.empty() ? part : '/' + part;
  }
  // One slash stays at the end only if one was given.
  std::string path = fs::path(joined.empty() ? "." : joined).lexically_normal();
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  if (joined.ends_with('/') && path != "/") path += '/';
  return new_string(context, path, result);
}

constexpr HostFunction kFunctions[] = {
    {"readText", 1, read_whole<Content::kText>},
    {"readBytes", 1, read_whole<Content::kBytes>},
    {"writeFile", 2, write_with<write_file>},
    {"appendFile", 2, write_with<append_to_file>},
    {"readDir", 1, read_dir},
    {"stat", 1, stat_file},
    {"makeDir", 1, make_dir},
    {"rename", 2, rename_file},
    {"remove", 1, remove_file},
    {"joinPath", 0, join_path},
};

}  // namespace

std::span<const HostFunction> file_functions() { return kFunctions; }

tercel_status new_content(tercel_context* context, Content content, std::string_view data,
                          tercel_value* result) {
  if (content == Content::kText) return new_string(context, data, result);
  return tercel_new_bytes(context, data.data(), data.size(), result);
}

}  // namespace tercel::shell
