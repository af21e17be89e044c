#pragma once

// One thread for the whole process, which takes on short tasks for others while it has nothing to do. Nobody
// waits for it to come: whoever finds it busy, asleep or refused by the system does the task alone.

namespace tercel::second_thread {

class Task {
 public:
  virtual void run() = 0;

 protected:
  ~Task() = default;
};

// Whether the calling thread can gain by it. Not if the two would share a processor, nor if the caller is
// real-time, and must not wait for a thread that is not.
bool can_help();
// Whether it has lately kept someone waiting in `withdraw`.
bool was_late();
// Whether it would start a task at once. It stays so for a moment after `wake`, and after a task.
bool is_ready();
void wake();
// False if it has another task. If true, `withdraw` must be called before the task is touched or destroyed.
bool offer(Task& task);
// Whether it has the task still, started or not.
bool has(const Task& task);
// Cancels the task, or waits for its end if it has started. All that it wrote is visible afterwards.
void withdraw(const Task& task);

}  // namespace tercel::second_thread
