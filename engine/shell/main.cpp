#include <csignal>
#include <cstdlib>

#include "engine/shell/shell.h"

int main(int argc, char** argv) {
  // A closed pipe is seen as a failed write.
  std::signal(SIGPIPE, SIG_IGN);
  tercel::shell::CommandLine command;
  if (const auto status = tercel::shell::parse_command_line(argc, argv, command)) return *status;
  tercel::shell::Shell shell(command);
  const int status = shell.run();
  // Nothing is buffered, and tearing down would wait for a compile in progress. A checked build does tear
  // down, so that sanitizers see leaks.
  if (!TERCEL_ASSERTIONS) std::_Exit(status);
  return status;
}
