// The plugin is looked for beside the file that holds the engine, which is the shared library or else the
// host's executable, and then where the loader would look for that file's libraries. A host of the static
// library has the installed folder in its run path. Only absolute paths are tried, so the working folder
// never counts. A bare name would not do: `dlopen` goes by its caller's run path, and under a sanitizer the
// caller is the sanitizer.

#include "engine/base/plugins.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <span>
#include <string>
#include <vector>

namespace tercel {
namespace {

constexpr const char* kExecutable = "/proc/self/exe";

// The loader noted it when it loaded the library, so a later chdir does no harm.
std::string folder_of_library(void* library) {
  char folder[PATH_MAX] = "";
  dlinfo(library, RTLD_DI_ORIGIN, folder);
  return folder;
}

// Empty if someone else could have put a plugin there: anyone may make a hard link to a setuid program in a
// folder of their own, or a file beside a program in /tmp.
std::string trusted_folder_of_executable(const char* file_name) {
  char path[PATH_MAX] = "";
  if (getauxval(AT_SECURE) != 0 || readlink(kExecutable, path, sizeof path - 1) < 0) return "";
  std::string folder(path, std::string_view(path).rfind('/'));
  struct stat executable{};
  struct stat plugin{};
  if (stat(kExecutable, &executable) != 0 || lstat((folder + '/' + file_name).c_str(), &plugin) != 0)
    return "";
  const uid_t owner = plugin.st_uid;
  return owner == 0 || owner == geteuid() || owner == executable.st_uid ? folder + '/' : "";
}

// The run path, LD_LIBRARY_PATH and the system's folders, less what the loader drops for a setuid program.
void append_search_path(void* object, std::vector<std::string>& folders) {
  Dl_serinfo size{};
  if (dlinfo(object, RTLD_DI_SERINFOSIZE, &size) != 0) return;
  std::vector<Dl_serinfo> list(size.dls_size / sizeof size + 1, size);
  if (dlinfo(object, RTLD_DI_SERINFO, list.data()) != 0) return;
  for (const Dl_serpath& entry : std::span(+list[0].dls_serpath, size.dls_cnt))
    folders.emplace_back(entry.dls_name);
}

std::vector<std::string> folders_to_search(const char* file_name) {
  Dl_info symbol{};
  void* found = nullptr;
  if (!dladdr1(kExecutable, &symbol, &found, RTLD_DL_LINKMAP)) return {};
  // The executable has no name.
  const char* name = static_cast<link_map*>(found)->l_name;
  void* object = dlopen(*name ? name : nullptr, RTLD_LAZY | RTLD_NOLOAD);
  if (!object) return {};
  std::vector<std::string> folders = {*name ? folder_of_library(object)
                                            : trusted_folder_of_executable(file_name)};
  append_search_path(object, folders);
  dlclose(object);
  return folders;
}

}  // namespace

bool load_plugin(const char* file_name, const char* symbol, absl::FunctionRef<bool(void*)> accept) {
  for (const std::string& folder : folders_to_search(file_name)) {
    if (!folder.starts_with('/')) continue;
    void* plugin = dlopen((folder + '/' + file_name).c_str(), RTLD_NOW | RTLD_LOCAL);
    void* address = plugin ? dlsym(plugin, symbol) : nullptr;
    if (address && accept(address)) return true;
  }
  return false;
}

}  // namespace tercel
