// Makes `process`, and keeps its queue of ticks.

#include "engine/shell/process_object.h"

#include <cerrno>
#include <cmath>
#include <filesystem>

#include "engine/shell/packages.h"

namespace tercel::shell {
namespace {

constexpr const char* kName = "process";

// If a script has frozen the global object, the accessor stays.
tercel_status replace_global(tercel_context* context, tercel_value holder, tercel_value value) {
  const tercel_status status = tercel_define(context, holder, kName, value);
  if (status == TERCEL_EXCEPTION) tercel_take_exception(context);
  return status == TERCEL_EXCEPTION ? TERCEL_OK : status;
}

tercel_status set_global(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  const bool has_receiver = tercel_kind_of(context, call->receiver) >= TERCEL_KIND_OBJECT;
  return replace_global(context, has_receiver ? call->receiver : tercel_global(context), call->arguments[0]);
}

// From a context of its own, since a script may have replaced the global with something that calls
// `nextTick`.
tercel_status find_queue_microtask(tercel_context* context, tercel_value* result) {
  tercel_context* own = tercel_context_create(tercel_context_runtime(context));
  tercel_value function{};
  tercel_status status = tercel_install_library(own, TERCEL_LIBRARY_TIMERS);
  if (status == TERCEL_OK) status = tercel_get(own, tercel_global(own), "queueMicrotask", &function);
  *result = tercel_retain(context, function);
  tercel_context_release(own);
  return status;
}

tercel_status cwd(tercel_context* context, const tercel_call_info*, tercel_value* result) {
  std::error_code error;
  const fs::path folder = fs::current_path(error);
  if (error) return raise_problem(context, "find", "the working folder", Problem::from_error(error.value()));
  return new_string(context, folder.native(), result);
}

// write(data, [encoding], [callback]). The data has been written when it returns.
template <int kDescriptor>
tercel_status write_stream(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  std::string encoding = "utf8";
  if (call->count > 1 && tercel_kind_of(context, call->arguments[1]) == TERCEL_KIND_STRING)
    TRY_STATUS(append_text(context, call->arguments[1], encoding.erase()));
  if (encoding != "utf8" && encoding != "utf-8")
    return throw_coded(context, TERCEL_TYPE_ERROR, "ERR_UNKNOWN_ENCODING", "Text is written only as UTF-8");
  TRY_STATUS(SystemModule::write_to_stream(context, kDescriptor, call->arguments[0]));
  *result = tercel_boolean(true);
  const tercel_value last = call->arguments[std::max<size_t>(call->count, 1) - 1];
  if (tercel_kind_of(context, last) != TERCEL_KIND_FUNCTION) return TERCEL_OK;
  return tercel_call(context, *static_cast<tercel_value*>(call->data), tercel_undefined(), &last, 1, nullptr);
}

template <int kDescriptor>
tercel_status put_stream(tercel_context* context, tercel_value process, const char* name,
                         tercel_value* queue_microtask) {
  static constexpr HostFunction kFunctions[] = {{"write", 1, write_stream<kDescriptor>}};
  const tercel_value stream = tercel_new_object(context);
  TRY_STATUS(put_functions(context, stream, kFunctions, queue_microtask));
  TRY_STATUS(put(context, stream, "isTTY", tercel_boolean(isatty(kDescriptor))));
  return put(context, process, name, stream);
}

}  // namespace

tercel_status ProcessObject::install(tercel_context* context) {
  const tercel_value global = tercel_global(context);
  return tercel_define_accessor(
      context, global, kName,
      tercel_new_function(context, "get", 0, call_member<ProcessObject, &ProcessObject::get_global>, this,
                          nullptr),
      tercel_new_function(context, "set", 1, set_global, nullptr, nullptr));
}

tercel_status ProcessObject::get_global(tercel_context* context, const tercel_call_info&,
                                        tercel_value* result) {
  if (!object_) {
    TRY_STATUS(create(context, result));
    object_ = tercel_retain(context, *result);
    TRY_STATUS(replace_global(context, tercel_global(context), *object_));
  }
  *result = *object_;
  return TERCEL_OK;
}

tercel_status ProcessObject::create(tercel_context* context, tercel_value* result) {
  static constexpr HostFunction kFunctions[] = {
      {"exit", 1, call_member<ProcessObject, &ProcessObject::exit>},
      {"cwd", 0, cwd},
      {"nextTick", 1, call_member<ProcessObject, &ProcessObject::next_tick>},
  };
  TRY_STATUS(find_queue_microtask(context, &queue_microtask_));
  const tercel_value process = *result = tercel_new_object(context);
  // Bundlers' stand-ins have these three, by which packages tell them from Node.
  const tercel_value versions = tercel_new_object(context);
  TRY_STATUS(put(context, versions, "tercel", tercel_version()));
  TRY_STATUS(put(context, process, "browser", tercel_boolean(true)));
  TRY_STATUS(put(context, process, "version", ""));
  TRY_STATUS(put(context, process, "versions", versions));

  std::vector<std::string> words = {program_invocation_name};
  if (command_.file) words.push_back(*command_.file == "-" ? "-" : module_name_of(*command_.file));
  words.insert(words.end(), command_.arguments.begin(), command_.arguments.end());
  tercel_value value;
  TRY_STATUS(new_strings(context, words, &value));
  TRY_STATUS(put(context, process, "argv", value));
  TRY_STATUS(system_.get_environment(context, &value));
  TRY_STATUS(put(context, process, "env", value));

  TRY_STATUS(put_functions(context, process, kFunctions, this));
  TRY_STATUS(put_stream<STDOUT_FILENO>(context, process, "stdout", &queue_microtask_));
  TRY_STATUS(put_stream<STDERR_FILENO>(context, process, "stderr", &queue_microtask_));
  return tercel_define_accessor(
      context, process, "exitCode",
      tercel_new_function(context, "get", 0, call_member<ProcessObject, &ProcessObject::get_exit_code>, this,
                          nullptr),
      tercel_new_function(context, "set", 1, call_member<ProcessObject, &ProcessObject::set_exit_code>, this,
                          nullptr));
}

tercel_status ProcessObject::get_exit_code(tercel_context*, const tercel_call_info&, tercel_value* result) {
  if (exit_code_) *result = tercel_number(*exit_code_);
  return TERCEL_OK;
}

// As in Node, only the low byte of a number counts, so -1 is 255.
tercel_status ProcessObject::set_exit_code(tercel_context* context, const tercel_call_info& call,
                                           tercel_value*) {
  if (tercel_kind_of(context, call.arguments[0]) <= TERCEL_KIND_NULL) {
    exit_code_.reset();
    return TERCEL_OK;
  }
  double number = 0;
  TRY_STATUS(tercel_to_number(context, call.arguments[0], &number));
  int status = 0;
  TRY_STATUS(SystemModule::read_exit_status(context, tercel_number(number - 256 * std::floor(number / 256)),
                                            status));
  exit_code_ = status;
  return TERCEL_OK;
}

tercel_status ProcessObject::exit(tercel_context* context, const tercel_call_info& call,
                                  tercel_value* result) {
  if (tercel_kind_of(context, call.arguments[0]) != TERCEL_KIND_UNDEFINED)
    TRY_STATUS(set_exit_code(context, call, result));
  return system_.exit_with(exit_code_.value_or(0));
}

tercel_status ProcessObject::next_tick(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  if (tercel_kind_of(context, call.arguments[0]) != TERCEL_KIND_FUNCTION)
    return throw_coded(context, TERCEL_TYPE_ERROR, "ERR_INVALID_ARG_TYPE", "The callback must be a function");
  tercel_value tick;
  TRY_STATUS(tercel_new_array(context, call.arguments, call.count, &tick));
  ticks_.push_back(tercel_retain(context, tick));
  if (std::exchange(is_job_queued_, true)) return TERCEL_OK;
  const tercel_value job = tercel_new_function(
      context, "nextTick", 0, call_member<ProcessObject, &ProcessObject::run_ticks_in_job>, this, nullptr);
  return tercel_call(context, queue_microtask_, tercel_undefined(), &job, 1, nullptr);
}

tercel_status ProcessObject::run_ticks_in_job(tercel_context* context, const tercel_call_info&,
                                              tercel_value*) {
  const tercel_status status = run_ticks(context);
  is_job_queued_ = false;
  return status;
}

// Inside a job the handles would pile up until that ends, so each is released here.
tercel_status ProcessObject::run_ticks(tercel_context* context) {
  while (!ticks_.empty()) {
    const tercel_value tick = ticks_.front();
    ticks_.pop_front();
    std::vector<tercel_value> call;
    tercel_status status = for_each_element(context, tick, [&](tercel_value item) {
      call.push_back(tercel_retain(context, item));
      return TERCEL_OK;
    });
    if (status == TERCEL_OK)
      status = tercel_call(context, call[0], tercel_undefined(), call.data() + 1, call.size() - 1, nullptr);
    for (const tercel_value item : call) tercel_release(context, item);
    tercel_release(context, tick);
    TRY_STATUS(status);
  }
  return TERCEL_OK;
}

void ProcessObject::drop_ticks(tercel_context* context) {
  for (const tercel_value tick : std::exchange(ticks_, {})) tercel_release(context, tick);
  is_job_queued_ = false;
}

}  // namespace tercel::shell
