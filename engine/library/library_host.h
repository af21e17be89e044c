#pragma once

// What the library needs from whoever embeds the engine.

#include "engine/library/timers.h"
#include "engine/vm/core/host.h"

namespace tercel {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

class LibraryHost : public Host {
 public:
  static LibraryHost& current() { return static_cast<LibraryHost&>(*runtime().host); }

  virtual void log(LogLevel level, const std::string& text) = 0;
  // What is kept for a context, by an address that stands for the purpose; at first undefined. It lives
  // and dies with the global object, where no script sees it.
  virtual Value context_value(Realm& realm, const void* purpose) const = 0;
  virtual void set_context_value(Realm& realm, const void* purpose, Value value) = 0;

  Timers timers;
};

}  // namespace tercel
