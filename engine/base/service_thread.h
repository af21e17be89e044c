#pragma once

// The engine's own threads, which last as long as the process. A new thread takes after its creator, which
// may be any thread of the host, so these undo what would harm them.

#include <pthread.h>

#include <cstddef>
#include <optional>

namespace tercel {

using ServiceThread = pthread_t;

// Starts a thread that takes none of the host's signals, has the default floating-point mode and is not
// real-time. It has `stack_bytes` whatever the process's limit and thread-local data. Nothing if the system
// refuses.
std::optional<ServiceThread> start_service_thread(void (*run)(void*), void* data, size_t stack_bytes);

// How many the calling thread may run on.
int usable_processor_count();
// That of the calling thread, from 1 to 99, or 0 if it is not real-time.
int real_time_priority();
// Lets a service thread run while a thread of this real-time priority is busy, as far as the system allows.
void outrank(ServiceThread thread, int priority);

}  // namespace tercel
