#include "engine/shell/code_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "engine/shell/output.h"

namespace tercel::shell {
namespace {

// Far more than the code of the longest source that anyone runs.
constexpr off_t kMaxFileBytes = off_t{1} << 31;

// Compiled code is trusted as the engine's own is, so a file that another user could have written is ignored.
bool is_trusted(const struct stat& file) {
  return S_ISREG(file.st_mode) && file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void load_from(const std::string& path, tercel_program* program) {
  Descriptor file;
  struct stat facts{};
  if (open_file(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW, file) || fstat(file.get(), &facts) != 0) return;
  if (!is_trusted(facts) || facts.st_size > kMaxFileBytes) return;
  const auto size = static_cast<size_t>(facts.st_size);
  const auto bytes = std::make_unique_for_overwrite<char[]>(size);
  for (size_t done = 0, count = 0; done < size; done += count) {
    if (read_some(file.get(), &bytes[done], size - done, count) || count == 0) return;
  }
  tercel_program_load(program, reinterpret_cast<const uint8_t*>(bytes.get()), size);
}

// Other processes see the old file or the new one, and never a part.
Problem replace_file(const std::string& path, std::string_view data) {
  std::string draft = path + ".XXXXXX";
  Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) return Problem::from_errno();
  Problem problem = write_all(file.get(), data);
  if (!problem) problem = file.close();
  if (!problem && rename(draft.c_str(), path.c_str()) != 0) problem = Problem::from_errno();
  if (problem) unlink(draft.c_str());
  return problem;
}

}  // namespace

bool CodeCache::open() {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) complain("cannot use " + folder_ + " as the cache: " + error.message());
  return !error;
}

std::string CodeCache::path_for(tercel_program* program) const {
  std::error_code ignored;
  const std::string source =
      std::filesystem::absolute(tercel_program_name(program), ignored).lexically_normal();
  const bool is_module = tercel_program_kind_of(program) == TERCEL_PROGRAM_MODULE;
  return folder_ + '/' + std::to_string(std::hash<std::string>()(source)) +
         (is_module ? ".module" : ".script");
}

void CodeCache::load(tercel_program* program) {
  // What was typed or piped has a name such as "[eval]", and no file to go with.
  if (tercel_program_name(program)[0] == '[') return;
  const std::string path = path_for(program);
  load_from(path, program);
  entries_[path] = {{tercel_program_retain(program), tercel_program_release},
                    tercel_program_compiled_count(program)};
}

void CodeCache::save() const {
  struct Write {
    const std::string& path;
    Problem problem;
  };
  const auto write = [](void* data, const uint8_t* bytes, size_t size) {
    Write& job = *static_cast<Write*>(data);
    job.problem = replace_file(job.path, {reinterpret_cast<const char*>(bytes), size});
  };
  for (const auto& [path, entry] : entries_) {
    if (tercel_program_compiled_count(entry.program.get()) == entry.loaded_count) continue;
    Write job{path, {}};
    tercel_program_save(entry.program.get(), write, &job);
    if (job.problem) return complain("cannot write to the cache " + folder_ + ": " + job.problem.text);
  }
}

}  // namespace tercel::shell
