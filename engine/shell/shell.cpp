#include "engine/shell/shell.h"

#include <cerrno>
#include <chrono>
#include <cstring>

#include "engine/shell/error_report.h"
#include "engine/shell/modules.h"
#include "engine/shell/repl.h"
#include "engine/shell/test262.h"

namespace tercel::shell {
namespace {

// The line and column of a syntax error.
std::pair<uint32_t, uint32_t> position_of(tercel_context* context, tercel_value error) {
  const tercel_error& details = *tercel_describe_error(context, error);
  if (details.frame_count == 0) return {};
  return {details.frames[0].line, details.frames[0].column};
}

// The word of --trace that covers an event. The report takes all events, whichever are logged.
uint32_t trace_kind_of(const tercel_trace_event& event) {
  const std::string_view name = event.event;
  if (name == "invalidate") return TERCEL_TRACE_TIER | TERCEL_TRACE_EXIT;
  if (name == "exit") return TERCEL_TRACE_EXIT;
  if (name == "ic") return TERCEL_TRACE_IC;
  if (name == "memo") return TERCEL_TRACE_MEMO;
  return name == "gc" ? TERCEL_TRACE_GC : TERCEL_TRACE_TIER;
}

}  // namespace

Shell::Shell(const CommandLine& command) : command_(command) {}

Shell::~Shell() {
  test262_.reset();
  tercel_runtime_destroy(runtime_);
}

int Shell::run() {
  if (!read_inputs() || !open_outputs()) return kExitUsage;
  const auto start = std::chrono::steady_clock::now();
  if (!create_runtime()) return kExitMemoryLimit;
  const int status = report(run_all());
  if (command_.report_file.empty()) return status;
  const uint64_t time_us = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
  const RunOutcome outcome{inputs_.empty() ? "tercel" : inputs_.back().source.name, status, time_us};
  return write_report(render_report(summary_, outcome, kept_sources_)) || status != 0 ? status : kExitError;
}

bool Shell::open_outputs() {
  if (command_.trace_to_stderr) trace_log_.open_standard_error();
  if (!command_.trace_file.empty() && !trace_log_.open_file(command_.trace_file)) {
    const char* why = std::strerror(errno);
    complain("cannot write " + command_.trace_file + ": " + why);
    return false;
  }
  // A path that cannot be written should be found before a long run, not after it.
  return command_.report_file.empty() || write_report("");
}

bool Shell::write_report(const std::string& page) const {
  const std::string problem = write_file(command_.report_file, page);
  if (!problem.empty()) complain("cannot write " + command_.report_file + ": " + problem);
  return problem.empty();
}

void Shell::trace(const tercel_trace_event& event) {
  const bool has_report = !command_.report_file.empty();
  if (has_report) summary_.add(event);
  if (!has_report || (command_.engine.trace & trace_kind_of(event))) trace_log_.write(event);
}

bool Shell::read_inputs() {
  for (const std::string& path : command_.includes) {
    if (!add_file(path, Goal::kScript)) return false;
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
  if (!command_.file) return true;
  return add_file(*command_.file,
                  command_.file->ends_with(".mjs") && !command_.test262 ? Goal::kModule : chosen);
}

bool Shell::add_file(const std::string& path, Goal goal) {
  const bool is_file = path != "-";
  Source source{is_file ? path : "[stdin]", ""};
  const std::string problem = is_file ? read_file(path, source.text) : read_standard_input(source.text);
  if (!problem.empty()) {
    complain("cannot read " + (is_file ? path : "standard input") + ": " + problem);
    return false;
  }
  if (!is_file) kept_sources_.push_back(source);
  inputs_.push_back({std::move(source), goal, is_file});
  return true;
}

bool Shell::create_runtime() {
  tercel_options options = command_.engine;
  options.dump_only = command_.dump_only.c_str();
  options.hook_data = this;
  if (!command_.report_file.empty()) options.trace = TERCEL_TRACE_ALL;
  options.on_trace = [](void* shell, const tercel_trace_event* event) {
    static_cast<Shell*>(shell)->trace(*event);
  };
  options.on_dump = [](void*, const char* text, size_t size) { write_output({text, size}); };
  options.on_log = write_log;
  options.on_import = [](void* shell, tercel_context* context, const tercel_import* import) {
    return static_cast<Shell*>(shell)->import(context, import);
  };
  options.on_import_meta = fill_import_meta;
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
  if (tercel_set_timeout(runtime_, command_.timeout_ms)) return true;
  complain("cannot start the thread that keeps the timeout");
  return false;
}

tercel_status Shell::import(tercel_context* context, const tercel_import* import) {
  const std::string_view specifier(import->specifier.data, import->specifier.size);
  if (specifier != SystemModule::kName || import->type != TERCEL_MODULE_JAVASCRIPT)
    return import_file(context, import);
  tercel_value module;
  TRY_STATUS(system_.load(context, &module));
  return tercel_resolve_import(context, import->request, module);
}

tercel_status Shell::install_globals() {
  TRY_STATUS(install_common_globals(context_));
  if (test262_) return test262_->install(context_);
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
  // It is neither. The reading that got further is the one that the author meant.
  const tercel_value module_error = tercel_take_exception(context_);
  const bool is_further = position_of(context_, module_error) > position_of(context_, script_error);
  return tercel_throw(context_, is_further ? module_error : script_error);
}

tercel_status Shell::run_input(Input& input) {
  tercel_value source;
  TRY_STATUS(new_string(context_, input.source.text, &source));
  std::string().swap(input.source.text);
  tercel_value code;
  bool is_module = false;
  TRY_STATUS(compile_either(input, source, &code, &is_module));
  if (is_module) return tercel_run_module(context_, code, &module_outcomes_.emplace_back());
  if (!input.prints) return tercel_run_script(context_, code, nullptr);

  tercel_value value;
  TRY_STATUS(tercel_run_script(context_, code, &value));
  std::string line;
  TRY_STATUS(append_shown(context_, value, output_has_color(), line));
  write_output(line += '\n');
  return TERCEL_OK;
}

// A module that has failed, or an unhandled rejection, counts as an exception.
tercel_status Shell::run_jobs() {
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
    return !system_.exit_status();
  };
  run_repl({context_, command_.timeout_ms, [&] { return run_jobs(); }, goes_on});
  return TERCEL_OK;
}

int Shell::report(tercel_status status) {
  if (const std::optional<int> chosen = system_.exit_status()) return *chosen;
  switch (status) {
    case TERCEL_OK:
      if (module_outcomes_.empty()) return kExitSuccess;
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
