#pragma once

// One run of the shell: its runtime, its context and its globals.

#include <deque>
#include <memory>

#include "engine/shell/code_cache.h"
#include "engine/shell/command_line.h"
#include "engine/shell/diagnosis.h"
#include "engine/shell/modules.h"
#include "engine/shell/process_object.h"
#include "engine/shell/source_file.h"
#include "engine/shell/system_module.h"

namespace tercel::shell {

class Test262;

// One run of the `tercel` command.
class Shell {
 public:
  explicit Shell(const CommandLine& command);
  ~Shell();

  // Runs the scripts, then their jobs and timers, and reports how that ended.
  int run();

 private:
  // How a source is compiled.
  enum class Goal : uint8_t { kScript, kModule, kScriptOrModule, kCommonJs };

  // Something to run. A file's text is dropped once it is compiled, and read again to quote an error.
  struct Input {
    Source source;
    Goal goal;
    bool is_file;
    bool prints = false;
    bool is_main = false;  // It is FILE.
  };

  // These complain on failure.
  Problem read_inputs();
  Problem add_file(const std::string& path, Goal goal);
  bool create_runtime();

  // Whether this many more bytes would fit the memory limit.
  bool has_room(size_t bytes) const;

  tercel_status install_globals();
  tercel_status run_input(Input& input);
  tercel_status offer_require(const Input& input);
  tercel_status compile_module(const Input& input, tercel_value source, tercel_value* module);
  tercel_status compile_either(const Input& input, tercel_value source, tercel_value* code, bool* is_module);
  tercel_status run_jobs();
  tercel_status run_all();
  // Says what went wrong, and gives the exit status.
  int report(tercel_status status);

  const CommandLine& command_;
  std::vector<Input> inputs_;
  // The sources that cannot be read again.
  std::vector<Source> kept_sources_;
  Diagnosis diagnosis_{command_};
  std::optional<CodeCache> cache_;
  SystemModule system_{command_.arguments};
  ProcessObject process_{command_, system_};
  ModuleLoader modules_{system_, !command_.test262};
  std::unique_ptr<Test262> test262_;
  tercel_runtime* runtime_ = nullptr;
  tercel_context* context_ = nullptr;
  // The promises of the modules that were run, and the reasons of unhandled rejections.
  std::vector<tercel_value> module_outcomes_;
  std::deque<tercel_value> rejections_;
};

}  // namespace tercel::shell
