// setTimeout and its kin, and running the timers that are due.

#include "engine/library/timers.h"

#include "engine/library/conversions.h"
#include "engine/library/library.h"
#include "engine/library/library_host.h"
#include "engine/vm/async/job_queue.h"
#include "gc/snapshot.h"

namespace tercel {
namespace {

// As in Node, a delay outside this range counts as the shortest.
constexpr double kShortestDelay = 1;
constexpr double kLongestDelay = INT32_MAX;

Result<void> list_call(Realm& realm, Value function, Values arguments, ValueVector& call) {
  call.push_back(TRY(require_callable(realm, function)));
  for (const Value argument : arguments) call.push_back(argument);
  return {};
}

template <Timers::Kind kKind>
Result<Value> set_timer(Realm& realm, CallArgs args) {
  ValueVector call;
  TRY(list_call(realm, args[0], args.from(2), call));
  double delay = TRY(to_number(realm, args[1]));
  if (!(delay >= kShortestDelay && delay <= kLongestDelay)) delay = kShortestDelay;
  const std::chrono::milliseconds whole(static_cast<int64_t>(delay));
  return Value::integer(LibraryHost::current().timers().add(realm, call, whole, kKind));
}

Result<Value> set_immediate(Realm& realm, CallArgs args) {
  ValueVector call;
  TRY(list_call(realm, args[0], args.from(1), call));
  return Value::integer(LibraryHost::current().timers().add(realm, call, {}, Timers::Kind::kOnce));
}

Result<Value> clear_timer(Realm& realm, CallArgs args) {
  // An id that has been a property key comes back as text.
  const double id = args[0].is_number() || args[0].is_string() ? TRY(to_number(realm, args[0])) : 0;
  if (id >= 1 && id < 0x1p53) LibraryHost::current().timers().remove(realm, static_cast<uint64_t>(id));
  return Value::undefined();
}

Result<Value> queue_microtask(Realm& realm, CallArgs args) {
  const auto job = [](Realm& job_realm, Value function, Value, Value) -> Result<void> {
    TRY(call(job_realm, function, Value::undefined()));
    return {};
  };
  // Nothing here allocates in the heap, which is where the limit is otherwise checked.
  TRY(require_room(0));
  runtime().jobs->enqueue(realm, job, TRY(require_callable(realm, args[0])));
  return Value::undefined();
}

Result<Value> now(Realm&, CallArgs) { return Value::number(runtime().microseconds() / 1000.0); }

}  // namespace

void library::define_timers(Realm& realm, Object* globals) {
  static constexpr Method kGlobals[] = {
      {"setTimeout", 2, set_timer<Timers::Kind::kOnce>},
      {"setInterval", 2, set_timer<Timers::Kind::kRepeating>},
      {"clearTimeout", 1, clear_timer},
      {"clearInterval", 1, clear_timer},
      {"queueMicrotask", 1, queue_microtask},
  };
  static constexpr Method kPerformance[] = {{"now", 0, now}};
  define_methods(realm, globals, kGlobals);
  Object* performance = Object::create(realm);
  define_methods(realm, performance, kPerformance);
  globals->put("performance"_key, performance);
}

void library::define_immediates(Realm& realm, Object* globals) {
  static constexpr Method kGlobals[] = {{"setImmediate", 1, set_immediate},
                                        {"clearImmediate", 1, clear_timer}};
  define_methods(realm, globals, kGlobals);
}

uint64_t Timers::add(Realm& realm, Values call, WaitClock::duration delay, Kind kind) {
  if (!is_open) return ++last_id_;
  Heap::current().charge(kTimerBytes);
  const ValueArray* values = ValueArray::create(call, call.size());
  const WaitClock::time_point time = WaitClock::now();
  const WaitClock::time_point start = queue_.empty() ? time : turn_start_.value_or(time);
  turn_start_ = start;
  const WaitClock::duration interval = kind == Kind::kRepeating ? delay : WaitClock::duration();
  const Timer timer{++last_id_, &realm, values, interval, time + delay, kind == Kind::kBackground};
  background_count_ += timer.is_background;
  by_id_[timer.id] = queue_.emplace(start + delay, timer);
  return timer.id;
}

void Timers::remove(Realm& realm, uint64_t id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end() || found->second->second.realm.get() != &realm) return;
  background_count_ -= found->second->second.is_background;
  queue_.erase(found->second);
  by_id_.erase(found);
  Heap::current().refund(kTimerBytes);
}

void Timers::clear() {
  Heap::current().refund(queue_.size() * kTimerBytes);
  queue_.clear();
  by_id_.clear();
  background_count_ = 0;
}

WaitClock::time_point Timers::next_time() const {
  turn_start_.reset();
  return queue_.empty() ? kNoDeadline : queue_.begin()->second.earliest;
}

Result<void> Timers::run_if_due() {
  const WaitClock::time_point time = WaitClock::now();
  if (time < next_time()) return {};
  // The callback may clear its own timer, so an interval is set again first.
  const Timer timer = queue_.begin()->second;
  if (timer.interval == WaitClock::duration()) {
    remove(*timer.realm, timer.id);
  } else {
    auto node = queue_.extract(queue_.begin());
    node.key() = node.mapped().earliest = time + timer.interval;
    by_id_[timer.id] = queue_.insert(std::move(node));
  }
  TRY(call(*timer.realm, timer.call->get(0), Value::undefined(), timer.call->values().subspan(1)));
  return {};
}

void Timers::trace(Marker& marker) const {
  for (const auto& [time, timer] : queue_) marker.mark_all(timer.realm, timer.call);
}

void Timers::save(Snapshot& snapshot) {
  snapshot.keep(last_id_);
  snapshot.before_rewind([this, saved = queue_, then = WaitClock::now()] {
    clear();
    if (!is_open) return;
    const WaitClock::duration since = saved.empty() ? WaitClock::duration() : WaitClock::now() - then;
    for (auto [time, timer] : saved) {
      timer.earliest += since;
      background_count_ += timer.is_background;
      by_id_[timer.id] = queue_.emplace(time + since, timer);
    }
    turn_start_.reset();
  });
}

}  // namespace tercel
