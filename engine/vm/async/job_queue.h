#pragma once

// The jobs that wait until no script is running.

#include <deque>

#include "engine/vm/core/runtime.h"

namespace tercel {

// Promise reactions and other work that runs when no script is on the stack.
class JobQueue {
 public:
  using Job = Result<void> (*)(Realm&, Value, Value, Value);

  // It does not allocate in the heap, so a collection may call it.
  void enqueue(Realm& realm, Job job, Value first = {}, Value second = {}, Value third = {}) {
    if (!is_open) return;
    entries_.push_back({job, &realm, {first, second, third}});
    Heap::current().charge(sizeof(Entry));
  }
  bool empty() const { return entries_.empty(); }
  // Runs jobs until none is left, then reports unhandled rejections. A job that throws leaves the rest
  // queued.
  Result<void> run();
  // Drops all jobs and pending reports, as after a stop.
  void clear();

  // ECMA-262, HostPromiseRejectionTracker: `is_handled` is asked when the jobs have drained.
  void track_rejection(Realm& realm, Object* promise, Value reason, bool (*is_handled)(Object*));

  void trace(Marker& marker) const;
  // A rewind puts the present jobs back, unless the queue is closed by then.
  void save(Snapshot& snapshot);

  // A closed queue drops what it is given.
  bool is_open = true;

 private:
  struct Entry {
    Job job;
    Ref<Realm> realm;
    Value arguments[3];
  };
  struct Rejection {
    Ref<Realm> realm;
    Ref<Object> promise;
    Value reason;
    bool (*is_handled)(Object*);
  };

  Result<void> run_until_empty();
  Result<void> run_next();
  void report_next_rejection();

  std::deque<Entry> entries_;
  // So many of the first name only cells that a young collection has marked, and so are nothing to the next.
  mutable size_t old_count_ = 0;
  std::deque<Rejection> rejections_;
};

}  // namespace tercel
