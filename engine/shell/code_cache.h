#pragma once

// `--cache=DIR`: compiled code that is kept from one run to the next.

#include <map>
#include <memory>
#include <string>

#include "engine/shell/descriptors.h"

namespace tercel::shell {

// A folder with a file for each source. The engine decides whether a file still fits its source.
class CodeCache {
 public:
  explicit CodeCache(std::string folder) : folder_(std::move(folder)) {}

  // Makes the folder. It complains on failure.
  bool open();
  // Gives the program what earlier runs compiled of it.
  void load(tercel_program* program);
  // Writes the programs that have gained code. A failure costs only time, so it is a warning.
  void save() const;

 private:
  struct Entry {
    std::shared_ptr<tercel_program> program;
    size_t loaded_count;
  };

  std::string path_for(tercel_program* program) const;

  std::string folder_;
  std::map<std::string, Entry> entries_;  // By path.
};

}  // namespace tercel::shell
