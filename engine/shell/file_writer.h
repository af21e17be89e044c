#pragma once

// Writes files so that a failure, such as a full disk, leaves what they held.

#include <string>
#include <string_view>

#include "engine/shell/descriptors.h"

namespace tercel::shell {

// Creates a file or replaces its contents. Its links, owner, mode and attributes stay.
Problem write_file(const std::string& path, std::string_view data);
// The same in place, so that a reader who has it open can follow. Leaves `file` open for more.
Problem begin_file(const std::string& path, std::string_view data, Descriptor& file);
// Adds all of `data` at the descriptor's offset, which is the end of the file, or none of it.
Problem append_whole(int descriptor, std::string_view data);

// What write_file would be refused for. It changes nothing, and does not wait for a FIFO.
Problem check_writable(const std::string& path);

}  // namespace tercel::shell
