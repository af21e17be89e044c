#pragma once

// The file in which prompts keep their inputs, in libedit's format. Each input is appended under a lock, so
// that prompts which are open together keep each other's.

#include <string>
#include <string_view>

#include "engine/shell/descriptors.h"

namespace tercel::shell {

class HistoryFile {
 public:
  // How many inputs a prompt remembers.
  static constexpr int kLength = 1000;

  // It is $TERCEL_HISTORY or ~/.tercel_history. An empty name, or a device, keeps nothing.
  HistoryFile();

  // Empty if nothing is kept.
  const std::string& path() const { return path_; }
  // After a failure it complains, and keeps no more.
  void add(std::string_view input);

 private:
  Problem open_and_lock(Descriptor& file) const;
  Problem append(const std::string& line) const;

  std::string path_;
};

}  // namespace tercel::shell
