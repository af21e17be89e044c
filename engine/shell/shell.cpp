// Runs the inputs and then their jobs, and works out the exit status.

#include "engine/shell/shell.h"

#include <unistd.h>

#include "engine/shell/error_report.h"
#include "engine/shell/repl.h"
#include "engine/shell/source_hints.h"
#include "engine/shell/test262.h"

namespace tercel::shell {
namespace {

// However short the timeout, a pipe gets this long to take the report and the profile.
constexpr double kLeastFinishMs = 1000;

ExitStatus status_of_failed_write() { return has_wait_timed_out() ? kExitTimeout : kExitError; }

}  // namespace

Shell::Shell(const CommandLine& command) : command_(command) {}

Shell::~Shell() {
  test262_.reset();
  interrupt_on_output_failure(nullptr);
  tercel_runtime_destroy(runtime_);
}

int Shell::run() {
  limit_waits(command_.timeout_ms);
  if (command_.engine.memory_limit != 0) limit_reading([this](size_t bytes) { return has_room(bytes); });
  if (const Problem problem = read_inputs()) {
    if (problem.stop == TERCEL_MEMORY_LIMIT) return kExitMemoryLimit;
    return problem.stop == TERCEL_TIMEOUT ? kExitTimeout : kExitUsage;
  }
  if (!diagnosis_.check_paths()) return kExitUsage;
  if (command_.cache_folder && !cache_.emplace(*command_.cache_folder).open()) return kExitUsage;
  if (!diagnosis_.open()) return status_of_failed_write();
  if (!create_runtime() || !diagnosis_.start(runtime_)) return kExitMemoryLimit;
  const tercel_status outcome = run_all();
  // A hook whose write was cut short cannot say so, and the script may have ended before it was stopped.
  const int status = report(outcome == TERCEL_OK && has_wait_timed_out() ? TERCEL_TIMEOUT : outcome);

  limit_reading(nullptr);
  if (command_.timeout_ms > 0) limit_waits(std::max(command_.timeout_ms, kLeastFinishMs));
  if (cache_) cache_->save();
  const std::string title = inputs_.empty() ? "tercel" : inputs_.back().source.name;
  const bool is_all_written = diagnosis_.finish(title, status, kept_sources_) && !has_lost_errors();
  return is_all_written || status != kExitSuccess ? status : status_of_failed_write();
}

bool Shell::has_room(size_t bytes) const {
  const size_t limit = command_.engine.memory_limit;
  if (!runtime_ || bytes > limit) return bytes <= limit;
  if (tercel_memory_used(runtime_) > limit - bytes) tercel_collect_garbage(runtime_);
  return tercel_memory_used(runtime_) <= limit - bytes;
}

Problem Shell::read_inputs() {
  for (const std::string& path : command_.includes) {
    if (Problem problem = add_file(path, Goal::kScript)) return problem;
  }
  const Goal unmarked = command_.test262 ? Goal::kScript : Goal::kScriptOrModule;
  const Goal chosen = command_.is_module ? Goal::kModule : unmarked;
  for (const auto& [code, prints] : command_.snippets) {
    const size_t number = kept_sources_.size() + 1;
    const Source source{number == 1 ? "[eval]" : "[eval " + std::to_string(number) + "]", code};
    // A module has no value to print.
    inputs_.push_back({source, prints ? Goal::kScript : command_.file ? unmarked : chosen, false, prints});
    kept_sources_.push_back(source);
  }
  if (!command_.file) return {};
  Goal goal = chosen;
  if (goal == Goal::kScriptOrModule && command_.file->ends_with(".mjs")) goal = Goal::kModule;
  if (goal == Goal::kScriptOrModule && command_.file->ends_with(".cjs")) goal = Goal::kCommonJs;
  if (Problem problem = add_file(*command_.file, goal)) return problem;
  inputs_.back().is_main = true;
  return {};
}

Problem Shell::add_file(const std::string& path, Goal goal) {
  const bool is_file = path != "-";
  Source source{is_file ? path : "[stdin]", ""};
  if (Problem problem = is_file ? read_file(path, source.text) : read_descriptor(STDIN_FILENO, source.text)) {
    complain("cannot read " + (is_file ? path : "standard input") + ": " + problem.text);
    return problem;
  }
  if (!is_file) kept_sources_.push_back(source);
  inputs_.push_back({std::move(source), goal, is_file});
  return {};
}

bool Shell::create_runtime() {
  tercel_options options = command_.engine;
  options.dump_only = command_.dump_only.c_str();
  options.hook_data = this;
  diagnosis_.configure(options);
  if (diagnosis_.wants_samples()) {
    options.on_sample = [](void* shell, const tercel_sample* sample) {
      static_cast<Shell*>(shell)->diagnosis_.on_sample(*sample);
    };
  }
  options.on_trace = [](void* shell, const tercel_trace_event* event) {
    static_cast<Shell*>(shell)->diagnosis_.on_trace(*event);
  };
  options.on_dump = [](void*, const char* text, size_t size) { write_output({text, size}); };
  options.on_log = write_log;
  if (cache_) {
    options.on_program = [](void* shell, tercel_program* program) {
      static_cast<Shell*>(shell)->cache_->load(program);
    };
  }
  options.on_import = [](void* shell, tercel_context* context, const tercel_import* import) {
    return static_cast<Shell*>(shell)->modules_.import(context, *import);
  };
  options.on_import_meta = [](void* shell, tercel_context* context, tercel_value meta, const char* name) {
    static_cast<Shell*>(shell)->modules_.fill_import_meta(context, meta, name);
  };
  if (command_.test262) {
    test262_ = std::make_unique<Test262>(options);
  } else {
    options.on_unhandled_rejection = [](void* shell, tercel_context* context, tercel_value,
                                        tercel_value reason) {
      static_cast<Shell*>(shell)->rejections_.push_back(tercel_retain(context, reason));
    };
  }
  runtime_ = tercel_runtime_create(&options);
  if (!runtime_) {
    complain("cannot reserve address space for the heap");
    return false;
  }
  context_ = tercel_context_create(runtime_);
  interrupt_on_output_failure(runtime_);
  limit_waits(command_.timeout_ms);
  if (tercel_set_timeout(runtime_, command_.timeout_ms)) return true;
  complain("cannot start the thread that keeps the timeout");
  return false;
}

tercel_status Shell::install_globals() {
  TRY_STATUS(install_common_globals(context_));
  if (test262_) return test262_->install(context_);
  TRY_STATUS(process_.install(context_));
  tercel_value arguments;
  TRY_STATUS(new_strings(context_, command_.arguments, &arguments));
  return tercel_define(context_, tercel_global(context_), "scriptArgs", arguments);
}

tercel_status Shell::compile_module(const Input& input, tercel_value source, tercel_value* module) {
  const std::string name = input.is_file ? module_name_of(input.source.name) : input.source.name;
  return tercel_compile_module(context_, source, name.c_str(), TERCEL_MODULE_JAVASCRIPT, module);
}

tercel_status Shell::compile_either(const Input& input, tercel_value source, tercel_value* code,
                                    bool* is_module) {
  *is_module = input.goal == Goal::kModule;
  if (*is_module) return compile_module(input, source, code);
  tercel_status status = tercel_compile_script(context_, source, input.source.name.c_str(), code);
  if (status != TERCEL_EXCEPTION || input.goal == Goal::kScript) return status;

  const tercel_value script_error = tercel_take_exception(context_);
  *is_module = true;
  status = compile_module(input, source, code);
  if (status != TERCEL_EXCEPTION) return status;
  return throw_further(context_, script_error, tercel_take_exception(context_));
}

// A script gets `require` if it seems to count on it. One that asks whether there is one has another way to
// run, and would take the shell for Node.
tercel_status Shell::offer_require(const Input& input) {
  const std::string& text = input.source.text;
  if (command_.test262 || !assumes_require(text)) return TERCEL_OK;
  return modules_.commonjs().define_globals(
      context_, module_name_of(input.source.name),
      [&](const char* name) { return input.is_main && !tests_for_global(text, name); });
}

tercel_status Shell::run_input(Input& input) {
  tercel_value source;
  TRY_STATUS(new_string(context_, input.source.text, &source));
  if (input.goal == Goal::kCommonJs) {
    std::string().swap(input.source.text);
    return modules_.commonjs().run_main(context_, module_name_of(input.source.name), source);
  }
  tercel_value code;
  bool is_module = false;
  TRY_STATUS(compile_either(input, source, &code, &is_module));
  if (!is_module) TRY_STATUS(offer_require(input));
  std::string().swap(input.source.text);
  if (is_module) return tercel_run_module(context_, code, &module_outcomes_.emplace_back());
  if (!input.prints) return tercel_run_script(context_, code, nullptr);

  tercel_value value;
  TRY_STATUS(tercel_run_script(context_, code, &value));
  std::string line;
  TRY_STATUS(append_shown(context_, value, output_has_color(), line));
  return write_output(line += '\n');
}

// A module that has failed, or an unhandled rejection, counts as an exception.
tercel_status Shell::run_jobs() {
  TRY_STATUS(process_.run_ticks(context_));
  TRY_STATUS(tercel_run_jobs(context_));
  for (size_t i = 0; i < module_outcomes_.size();) {
    tercel_promise_state state = TERCEL_PENDING;
    tercel_value result;
    TRY_STATUS(tercel_get_promise_state(context_, module_outcomes_[i], &state, &result));
    if (state == TERCEL_PENDING) {
      ++i;
      continue;
    }
    module_outcomes_.erase(module_outcomes_.begin() + i);
    if (state == TERCEL_REJECTED) return tercel_throw(context_, result);
  }
  if (rejections_.empty()) return TERCEL_OK;
  const tercel_status status = tercel_throw(context_, rejections_.front());
  tercel_release(context_, rejections_.front());
  rejections_.pop_front();
  return status;
}

tercel_status Shell::run_all() {
  TRY_STATUS(install_globals());
  for (Input& input : inputs_) {
    TRY_STATUS(run_input(input));
    TRY_STATUS(run_jobs());
  }
  if (!command_.opens_repl) return run_tasks(context_, [&] { return run_jobs(); });
  const auto goes_on = [&](tercel_status status) {
    report(status);
    if (status != TERCEL_EXCEPTION) process_.drop_ticks(context_);
    return !system_.exit_status() && !output_failure();
  };
  const auto note_input = [&](const Source& source) {
    kept_sources_.push_back(source);
    return offer_require({source, Goal::kScript, false});
  };
  run_repl({context_, command_.timeout_ms, note_input, [&] { return run_jobs(); }, goes_on});
  return TERCEL_OK;
}

int Shell::report(tercel_status status) {
  if (const std::optional<ExitStatus> failure = output_failure()) return *failure;
  if (const std::optional<int> chosen = system_.exit_status()) return *chosen;
  switch (status) {
    case TERCEL_OK:
      if (module_outcomes_.empty()) return process_.exit_code().value_or(kExitSuccess);
      complain("a top-level await never finished, and nothing is left that could finish it");
      return kExitError;
    case TERCEL_EXCEPTION: {
      const tercel_value thrown = tercel_take_exception(context_);
      write_error(report_error(context_, thrown, kept_sources_));
      tercel_release(context_, thrown);
      return kExitError;
    }
    case TERCEL_TIMEOUT: complain("timeout: the script ran past its time limit"); return kExitTimeout;
    case TERCEL_MEMORY_LIMIT:
      complain("out of memory: the script passed its memory limit");
      return kExitMemoryLimit;
    case TERCEL_INTERRUPTED: complain("interrupted"); return kExitError;
  }
  return kExitError;
}

}  // namespace tercel::shell
