#include "engine/shell/event_loop.h"

#include <chrono>
#include <cmath>

namespace tercel {
namespace {

// As in Node, a delay outside this range counts as the shortest.
constexpr double kShortestDelay = 1;
constexpr double kLongestDelay = INT32_MAX;

tercel_status queue_microtask(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  return tercel_enqueue_job(context, call->arguments[0]);
}

}  // namespace

tercel_status read_clock(tercel_context*, const tercel_call_info*, tercel_value* result) {
  *result = tercel_number(monotonic_now());
  return TERCEL_OK;
}

double monotonic_now() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - origin).count();
}

tercel_status EventLoop::install(tercel_context* context, tercel_value global) {
  static constexpr HostFunction kGlobals[] = {
      {"setTimeout", 2, call_member<EventLoop, &EventLoop::set_timer<false>>},
      {"setInterval", 2, call_member<EventLoop, &EventLoop::set_timer<true>>},
      {"clearTimeout", 1, call_member<EventLoop, &EventLoop::clear_timer>},
      {"clearInterval", 1, call_member<EventLoop, &EventLoop::clear_timer>},
      {"queueMicrotask", 1, queue_microtask},
  };
  static constexpr HostFunction kPerformance[] = {{"now", 0, read_clock}};
  monotonic_now();
  TRY_STATUS(define_functions(context, global, kGlobals, this));
  return define_namespace(context, global, "performance", kPerformance, nullptr);
}

template <bool Repeats>
tercel_status EventLoop::set_timer(tercel_context* context, const tercel_call_info& call,
                                   tercel_value* result) {
  if (tercel_kind_of(context, call.arguments[0]) != TERCEL_KIND_FUNCTION) {
    return tercel_throw_error(context, TERCEL_TYPE_ERROR, "The callback of a timer must be a function");
  }
  double delay = 0;
  TRY_STATUS(tercel_to_number(context, call.arguments[1], &delay));
  if (!(delay >= kShortestDelay && delay <= kLongestDelay)) delay = kShortestDelay;

  Timer timer{++last_id_, {tercel_retain(context, call.arguments[0])}, Repeats ? delay : 0};
  for (size_t i = 2; i < call.count; ++i) timer.call.push_back(tercel_retain(context, call.arguments[i]));
  const double now = monotonic_now();
  timer.earliest = now + delay;
  if (!turn_start_) turn_start_ = now;
  by_id_[last_id_] = queue_.emplace(*turn_start_ + delay, std::move(timer));
  *result = tercel_number(last_id_);
  return TERCEL_OK;
}

tercel_status EventLoop::clear_timer(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  if (tercel_kind_of(context, call.arguments[0]) != TERCEL_KIND_NUMBER) return TERCEL_OK;
  double id = 0;
  TRY_STATUS(tercel_to_number(context, call.arguments[0], &id));
  if (id >= 1 && id <= last_id_) remove(context, id);
  return TERCEL_OK;
}

void EventLoop::remove(tercel_context* context, uint64_t id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return;
  for (const tercel_value value : found->second->second.call) tercel_release(context, value);
  queue_.erase(found->second);
  by_id_.erase(found);
}

bool EventLoop::has_work(tercel_context* context) const {
  return !queue_.empty() || tercel_has_async_waits(tercel_context_runtime(context));
}

tercel_status EventLoop::run_once(tercel_context* context) {
  turn_start_.reset();
  const double earliest = queue_.empty() ? INFINITY : queue_.begin()->second.earliest;
  TRY_STATUS(tercel_wait(context, earliest - monotonic_now()));
  const double now = monotonic_now();
  if (now < earliest) return TERCEL_OK;

  // The callback may clear its own timer, so this works on a copy, with an interval already set again.
  const Timer timer = queue_.begin()->second;
  if (timer.interval > 0) {
    auto node = queue_.extract(queue_.begin());
    node.key() = node.mapped().earliest = now + timer.interval;
    by_id_[timer.id] = queue_.insert(std::move(node));
  }
  const tercel_status status = tercel_call(context, timer.call[0], tercel_undefined(), timer.call.data() + 1,
                                           timer.call.size() - 1, nullptr);
  if (timer.interval == 0) remove(context, timer.id);
  return status;
}

}  // namespace tercel
