// The functions of `$262`, and its agents.

#include "engine/shell/test262.h"

#include <algorithm>

#include "engine/shell/error_report.h"
#include "engine/shell/output.h"

namespace tercel::shell {
namespace {

// How often a blocked agent looks for a request to stop.
constexpr std::chrono::milliseconds kStopCheckInterval(10);

double monotonic_now() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

tercel_status read_clock(tercel_context*, const tercel_call_info*, tercel_value* result) {
  *result = tercel_number(monotonic_now());
  return TERCEL_OK;
}

// The object is made when it is first read, since it slows the whole runtime.
tercel_status get_html_dda(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  *result = tercel_new_html_dda(context);
  return tercel_define(context, call->receiver, "IsHTMLDDA", *result);
}

tercel_status eval_script(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  tercel_value script;
  TRY_STATUS(tercel_compile_script(context, call->arguments[0], "[evalScript]", &script));
  return tercel_run_script(context, script, result);
}

tercel_status detach_array_buffer(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  return tercel_detach_bytes(context, call->arguments[0]);
}

tercel_status gc(tercel_context* context, const tercel_call_info*, tercel_value*) {
  tercel_collect_garbage(tercel_context_runtime(context));
  return TERCEL_OK;
}

tercel_status sleep(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  double duration = 0;
  TRY_STATUS(tercel_to_number(context, call->arguments[0], &duration));
  for (const double end = monotonic_now() + duration; monotonic_now() < end;) {
    TRY_STATUS(tercel_wait(context, end - monotonic_now()));
  }
  return TERCEL_OK;
}

// An agent ends on its own when it has nothing left to do.
tercel_status leaving(tercel_context*, const tercel_call_info*, tercel_value*) { return TERCEL_OK; }

}  // namespace

Test262::Test262(const tercel_options& options) : options_(options) {
  options_.on_trace = nullptr;
  options_.on_dump = nullptr;
  options_.on_import = nullptr;
  options_.on_unhandled_rejection = nullptr;
}

Test262::~Test262() {
  {
    const std::lock_guard lock(mutex_);
    for (Agent& agent : agents_) {
      if (agent.runtime) tercel_interrupt(agent.runtime);
    }
  }
  for (Agent& agent : agents_) agent.thread.join();
}

tercel_status Test262::install(tercel_context* context, tercel_value* result) {
  static constexpr HostFunction kFunctions[] = {
      {"createRealm", 0, call_member<Test262, &Test262::create_realm>},
      {"detachArrayBuffer", 1, detach_array_buffer},
      {"evalScript", 1, eval_script},
      {"gc", 0, gc},
  };
  static constexpr HostFunction kAgentFunctions[] = {
      {"start", 1, call_member<Test262, &Test262::start>},
      {"broadcast", 2, call_member<Test262, &Test262::broadcast>},
      {"getReport", 0, call_member<Test262, &Test262::get_report>},
      {"sleep", 1, sleep},
      {"monotonicNow", 0, read_clock},
  };
  const tercel_value global = tercel_global(context);
  tercel_value object;
  TRY_STATUS(define_namespace(context, global, "$262", kFunctions, this, &object));
  if (result) *result = object;
  TRY_STATUS(tercel_define(context, object, "global", global));
  const tercel_value getter = tercel_new_function(context, "IsHTMLDDA", 0, get_html_dda, nullptr, nullptr);
  TRY_STATUS(tercel_define_accessor(context, object, "IsHTMLDDA", getter, tercel_undefined()));
  return define_namespace(context, object, "agent", kAgentFunctions, this);
}

tercel_status Test262::create_realm(tercel_context* context, const tercel_call_info&, tercel_value* result) {
  tercel_context* realm = tercel_context_create(tercel_context_runtime(context));
  tercel_status status = install_common_globals(realm);
  if (status == TERCEL_OK) status = install(realm, result);
  tercel_context_release(realm);
  return status;
}

template <class Predicate>
tercel_status Test262::wait_until(tercel_context* context, Predicate is_ready) {
  for (;;) {
    if (std::unique_lock lock(mutex_); changed_.wait_for(lock, kStopCheckInterval, is_ready))
      return TERCEL_OK;
    TRY_STATUS(tercel_wait(context, 0));
  }
}

tercel_status Test262::start(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  std::string source;
  TRY_STATUS(append_text(context, call.arguments[0], source));
  tercel_runtime* runtime = tercel_runtime_create(&options_);
  if (!runtime) return tercel_throw_error(context, TERCEL_RANGE_ERROR, "No memory for another agent");
  const std::lock_guard lock(mutex_);
  Agent& agent = agents_.emplace_back(*this, runtime);
  agent.thread = std::thread([this, &agent, source] { run_agent(agent, source); });
  return TERCEL_OK;
}

void Test262::run_agent(Agent& agent, const std::string& source) {
  static constexpr HostFunction kFunctions[] = {
      {"report", 1, call_member<Test262, &Test262::report>},
      {"sleep", 1, sleep},
      {"leaving", 0, leaving},
      {"monotonicNow", 0, read_clock},
  };
  static constexpr HostFunction kOwnFunctions[] = {
      {"receiveBroadcast", 1, call_member<Agent, &Agent::receive_broadcast>}};
  tercel_runtime* runtime = agent.runtime;
  tercel_context* context = tercel_context_create(runtime);
  const auto run = [&] {
    const tercel_value global = tercel_global(context);
    TRY_STATUS(install_common_globals(context));
    tercel_value object;
    TRY_STATUS(define_namespace(context, global, "$262", {}, nullptr, &object));
    TRY_STATUS(define_namespace(context, object, "agent", kFunctions, this, &object));
    TRY_STATUS(define_functions(context, object, kOwnFunctions, &agent));
    TRY_STATUS(tercel_eval(context, source.data(), source.size(), "[agent]", nullptr));
    TRY_STATUS(tercel_run_jobs(context));
    return run_tasks(context, [] { return TERCEL_OK; });
  };
  if (run() == TERCEL_EXCEPTION) {
    const Source script{"[agent]", source};
    write_error(report_error(context, tercel_take_exception(context), {&script, 1}));
  }
  {
    const std::lock_guard lock(mutex_);
    agent.runtime = nullptr;
  }
  changed_.notify_all();
  tercel_runtime_destroy(runtime);
}

tercel_status Test262::broadcast(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  Broadcast message;
  TRY_STATUS(tercel_get_bytes(context, call.arguments[0], &message.memory));
  if (!message.memory.is_shared) {
    return tercel_throw_error(context, TERCEL_TYPE_ERROR, "Only a SharedArrayBuffer can be broadcast");
  }
  tercel_retain(context, call.arguments[0]);
  tercel_value number = call.arguments[1];
  const tercel_kind kind = tercel_kind_of(context, number);
  if (kind != TERCEL_KIND_BIGINT && kind != TERCEL_KIND_NUMBER) number = tercel_number(0);
  TRY_STATUS(append_text(context, number, message.number));
  if (kind == TERCEL_KIND_BIGINT) message.number += 'n';
  {
    const std::lock_guard lock(mutex_);
    for (Agent& agent : agents_) agent.inbox = message;
  }
  changed_.notify_all();
  return wait_until(context, [&] {
    return std::ranges::none_of(agents_, [](const Agent& agent) { return agent.runtime && agent.inbox; });
  });
}

tercel_status Test262::Agent::receive_broadcast(tercel_context* context, const tercel_call_info& call,
                                                tercel_value*) {
  Broadcast message;
  TRY_STATUS(owner.wait_until(context, [&] {
    if (!inbox) return false;
    message = std::move(*inbox);
    inbox.reset();
    return true;
  }));
  owner.changed_.notify_all();
  tercel_value view;
  tercel_value arguments[2];
  TRY_STATUS(tercel_wrap_bytes(context, &message.memory, nullptr, nullptr, &view));
  TRY_STATUS(tercel_get(context, view, "buffer", &arguments[0]));
  TRY_STATUS(tercel_eval(context, message.number.data(), message.number.size(), "[agent]", &arguments[1]));
  return tercel_call(context, call.arguments[0], tercel_undefined(), arguments, std::size(arguments),
                     nullptr);
}

tercel_status Test262::report(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  std::string text;
  TRY_STATUS(append_text(context, call.arguments[0], text));
  const std::lock_guard lock(mutex_);
  reports_.push_back(std::move(text));
  return TERCEL_OK;
}

tercel_status Test262::get_report(tercel_context* context, const tercel_call_info&, tercel_value* result) {
  const std::lock_guard lock(mutex_);
  *result = tercel_null();
  if (reports_.empty()) return TERCEL_OK;
  const std::string text = std::move(reports_.front());
  reports_.pop_front();
  return new_string(context, text, result);
}

}  // namespace tercel::shell
