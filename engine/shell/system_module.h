#pragma once

// The module through which scripts reach files, streams and the environment.

#include <optional>
#include <vector>

#include "engine/shell/bindings.h"

namespace tercel::shell {

// The module `tercel:sys`: arguments, environment, exit, standard streams and files.
class SystemModule {
 public:
  static constexpr const char* kName = "tercel:sys";

  explicit SystemModule(const std::vector<std::string>& arguments) : arguments_(arguments) {}

  tercel_status load(tercel_context* context, tercel_value* module);
  // What the script has passed to `exit`, which stops it as an interrupt does.
  std::optional<int> exit_status() const { return exit_status_; }

 private:
  tercel_status exit(tercel_context* context, const tercel_call_info& call, tercel_value* result);

  const std::vector<std::string>& arguments_;
  std::optional<int> exit_status_;
};

}  // namespace tercel::shell
