#pragma once

// The module through which scripts reach files, streams and the environment.

#include <unistd.h>

#include <optional>
#include <vector>

#include "engine/shell/bindings.h"
#include "engine/shell/source_file.h"
#include "engine/shell/stream_reader.h"

namespace tercel::shell {

// The module `tercel:sys`: arguments, environment, exit, standard streams and files.
class SystemModule {
 public:
  static constexpr const char* kName = "tercel:sys";

  explicit SystemModule(const std::vector<std::string>& arguments) : arguments_(arguments) {}

  tercel_status load(tercel_context* context, tercel_value* module);
  // What the script has passed to `exit`, which stops it as an interrupt does.
  std::optional<int> exit_status() const { return exit_status_; }

  // These serve `process` too.
  tercel_status get_environment(tercel_context* context, tercel_value* result);
  tercel_status exit_with(int status);
  static tercel_status read_exit_status(tercel_context* context, tercel_value value, int& status);
  static tercel_status write_to_stream(tercel_context* context, int descriptor, tercel_value data);

 private:
  enum class Origin : uint8_t { kFile, kInput };

  tercel_status exit(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  template <Content kContent>
  tercel_status read_input(tercel_context* context, const tercel_call_info& call, tercel_value* result);
  // An iterator over lines of text or chunks of bytes.
  template <Origin kOrigin, Content kContent>
  tercel_status iterate(tercel_context* context, const tercel_call_info& call, tercel_value* result);

  const std::vector<std::string>& arguments_;
  std::optional<int> exit_status_;
  // All who read standard input share it, so none loses what another has read ahead.
  StreamReader input_{STDIN_FILENO};
  // These are made on first need.
  std::optional<tercel_value> environment_;
  std::optional<tercel_value> generator_;
};

}  // namespace tercel::shell
