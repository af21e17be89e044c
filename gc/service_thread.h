#pragma once

#include <cstddef>

namespace tercel {

// Starts a detached thread that takes none of the host's signals, and whose stack does not depend on the
// process's limit. False if the system refuses.
bool start_service_thread(void* (*run)(void*), void* data, size_t stack_bytes);

}  // namespace tercel
