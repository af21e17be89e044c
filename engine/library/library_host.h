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
  // What is kept in an object where no script sees it, by an address that stands for the purpose; at first
  // undefined.
  virtual Value hidden_value(Object* object, const void* purpose) const = 0;
  virtual void set_hidden_value(Object* object, const void* purpose, Value value) = 0;
  // The same for a context. It lives and dies with the global object.
  Value context_value(Realm& realm, const void* purpose) const {
    return hidden_value(realm.global_object, purpose);
  }
  void set_context_value(Realm& realm, const void* purpose, Value value) {
    set_hidden_value(realm.global_object, purpose, value);
  }
  // Those of the context that is running.
  virtual Timers& timers() = 0;
};

}  // namespace tercel
