#include "gc/service_thread.h"

#include <pthread.h>

#include <csignal>

namespace tercel {

bool start_service_thread(void* (*run)(void*), void* data, size_t stack_bytes) {
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread;
  const bool has_started = pthread_attr_setsigmask_np(&attributes, &all_signals) == 0 &&
                           pthread_create(&thread, &attributes, run, data) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

}  // namespace tercel
