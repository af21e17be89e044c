// The `tercel` command.

#include <csignal>
#include <cstdlib>

#include "engine/shell/shell.h"

int main(int argc, char** argv) {
  // A closed pipe, and the limit on the size of files, are seen as failed writes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  tercel::shell::reserve_standard_streams();
  tercel::shell::CommandLine command;
  if (const auto status = tercel::shell::parse_command_line(argc, argv, command))
    return tercel::shell::output_failure().value_or(*status);
  tercel::shell::Shell shell(command);
  const int status = shell.run();
  // Nothing is buffered, and tearing down would wait for a compile in progress. A checked build does tear
  // down, so that sanitizers see leaks.
  if (!TERCEL_ASSERTIONS) std::_Exit(status);
  return status;
}
