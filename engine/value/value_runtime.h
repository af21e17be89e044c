#pragma once

// The part of a runtime that strings and BigInts need: the heap, throwing and stopping, and the tables of
// strings.

#include <atomic>

#include "engine/value/names.h"
#include "engine/value/value_array.h"

namespace tercel {

class AtomTable;

// Why a script is being stopped. No handler runs while it is.
enum class StopReason : uint8_t { kNone, kInterrupt, kTimeout, kMemoryLimit };

class ValueRuntime {
 public:
  // Makes `value` the pending exception.
  Thrown throw_value(Value value) {
    exception_ = value;
    return {};
  }
  // After a throw: takes the exception, as `catch` does. It throws on if the script is being stopped.
  Result<Value> catch_exception();

  // Asks the running script to stop at its next poll. Any thread may call it.
  void request_stop(StopReason reason);
  // Stops the script now.
  Thrown stop(StopReason reason);
  bool is_stopping() const { return stopping_; }
  // Throws if a stop has been requested. Every loop whose length a script controls calls this.
  Result<void> poll() {
    count_poll();
    if (stop_request.load(std::memory_order_relaxed) == StopReason::kNone) [[likely]]
      return {};
    return stop(stop_request.load());
  }
  // For memory that is about to be taken from malloc, and given back before any script runs: stops the script
  // if it would pass the limit.
  Result<void> make_room_for(size_t bytes) {
    if (heap.has_room_for(bytes) && !heap.limit_tripwire().is_set()) [[likely]]
      return {};
    return collect_for(bytes);
  }
  // With assertions, a test can interrupt at any poll that is not in generated code.
  void count_poll() {
    if (TERCEL_ASSERTIONS && poll_tripwire.trips()) request_stop(StopReason::kInterrupt);
  }
  // Whether the native stack has this much room, besides the little that any code may use.
  bool has_native_stack(size_t bytes) const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > native_stack_limit + bytes;
  }
  // Throws RangeError if it has not. Every recursion that a script controls calls this.
  Result<void> check_native_stack(size_t bytes = 0) {
    if (has_native_stack(bytes)) [[likely]]
      return {};
    return throw_stack_overflow();
  }
  Thrown throw_stack_overflow();
  // Whether a frame that reaches down to `lowest` may run. If not, call throw_stack_overflow, which also
  // serves a stop request.
  bool has_stack_for(const void* lowest) const {
    return reinterpret_cast<uintptr_t>(lowest) > stack_limit.load(std::memory_order_relaxed) &&
           has_native_stack(0);
  }

  Heap heap;

  // Generated code reads these.
  // A frame must lie above this address. A stop request raises it, so that one comparison covers both.
  std::atomic<uintptr_t> stack_limit = 0;
  uintptr_t native_stack_limit = 0;
  // An optimized loop reads these two as one, and exits if either is set.
  std::atomic<StopReason> stop_request = StopReason::kNone;
  bool wants_loop_exit = false;
  Ref<String> single_characters[256];

  Names names;
  Ref<String> empty_string;
  Value number_strings;  // A cache, made on first need.
  // The last rope that was flattened past the memory limit; see String::flatten.
  String::Parts overdrawn_rope;
  AtomTable* atoms = nullptr;
  Tripwire poll_tripwire;

 protected:
  ValueRuntime(Region region, HeapClient& client, const HeapOptions& options);
  ~ValueRuntime();
  void create_roots();
  void trace_roots(Marker& marker) const;
  void save(Snapshot& snapshot);

  Value exception_;
  bool stopping_ = false;
  // The host has entered on a stack whose end the engine does not know, so every check of it fails.
  bool is_stack_unknown_ = false;

 private:
  Result<void> collect_for(size_t bytes);
};

inline ValueRuntime& value_runtime() { return *reinterpret_cast<ValueRuntime*>(heap_base + kRegionBias); }
inline const Names& names() { return value_runtime().names; }

}  // namespace tercel
