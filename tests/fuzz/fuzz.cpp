// libFuzzer's entry points. `--target=NAME` chooses `source`, or a function of targets.js.

#include <fstream>
#include <iostream>
#include <sstream>

#include "engine/api/embedding.h"
#include "engine/vm/operations/sources.h"

namespace tercel {
namespace {

constexpr double kTimeLimitMs = 100;

[[noreturn]] void fail(std::string_view finding) {
  std::cerr << "FINDING: " << finding << '\n';
  std::abort();
}

class Host {
 public:
  explicit Host(tercel_tier tier) {
    tercel_options options;
    tercel_options_init(&options, sizeof options);
    options.memory_limit = size_t{64} << 20;
    options.stack_size = size_t{128} << 10;
    options.max_tier = tier;
    options.eager = true;
    runtime_ = tercel_runtime_create(&options);
    context = tercel_context_create(runtime_);
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { tercel_runtime_destroy(runtime_); }

  void start_clock() const { tercel_set_timeout(runtime_, kTimeLimitMs); }
  tercel_value string(std::string_view text) const {
    tercel_value result{};
    tercel_new_string(context, text.data(), text.size(), &result);
    return result;
  }
  const tercel_error& error() const {
    return *tercel_describe_error(context, tercel_take_exception(context));
  }

  tercel_context* context;

 private:
  tercel_runtime* runtime_;
};

Result<void> compile_all(FunctionCode* code) {
  if (!code->bytecode) TRY(compile_function(code));
  for (const Value constant : code->bytecode->constants) {
    if (auto* inner = constant.try_as<FunctionCode>()) TRY(compile_all(inner));
  }
  return {};
}

// What the checking pass accepts must compile. Then it runs, as a script and as a module.
void try_source(std::string_view text) {
  const Host host(TERCEL_TIER_OPTIMIZING);
  host.start_clock();
  tercel_value code{};
  if (tercel_compile_script(host.context, host.string(text), "script", &code) == TERCEL_OK) {
    const tercel_status status = attempt(host.context, [&](Embedding&, Realm& realm) -> Result<void> {
      String* source = TRY(string_from_host(realm, text));
      return compile_all(TRY(compile_script(realm, source, source))->code());
    });
    if (status == TERCEL_EXCEPTION) {
      if (const tercel_error& error = host.error(); std::string_view(error.name) != "RangeError")
        fail(error.message.data);
    }
    if (tercel_run_script(host.context, code, nullptr) == TERCEL_OK) tercel_run_jobs(host.context);
  }
  host.start_clock();
  if (tercel_compile_module(host.context, host.string(text), "module", TERCEL_MODULE_JAVASCRIPT, &code) ==
          TERCEL_OK &&
      tercel_run_module(host.context, code, nullptr) == TERCEL_OK)
    tercel_run_jobs(host.context);
}

class Target : Host {
 public:
  Target(const std::string& name, tercel_tier tier) : Host(tier) {
    const std::string source = (std::stringstream() << std::ifstream(FUZZ_TARGETS).rdbuf()).str();
    if (tercel_eval(context, source.data(), source.size(), FUZZ_TARGETS, &function_) != TERCEL_OK ||
        tercel_get(context, function_, name.c_str(), &function_) != TERCEL_OK)
      fail(error().message.data);
  }

  // Nothing if a limit was reached.
  std::optional<std::string> run(std::string_view text) const {
    start_clock();
    const tercel_value argument = string(text);
    tercel_value result{};
    const tercel_status status = tercel_call(context, function_, tercel_undefined(), &argument, 1, &result);
    if (status == TERCEL_EXCEPTION) fail(error().message.data);
    tercel_text json{};
    const bool has_result = status == TERCEL_OK && tercel_to_json(context, result, &json) == TERCEL_OK;
    tercel_release(context, argument);
    tercel_release(context, result);
    return has_result ? std::optional(std::string(json.data, json.size)) : std::nullopt;
  }

 private:
  tercel_value function_{};
};

std::string target_name = "source";

void try_target(std::string_view text) {
  static const Target interpreted(target_name, TERCEL_TIER_INTERPRETER);
  static const Target compiled(target_name, TERCEL_TIER_OPTIMIZING);
  const std::optional<std::string> expected = interpreted.run(text);
  if (!expected) return;
  if (const std::optional<std::string> found = compiled.run(text); found && found != expected)
    fail("the interpreter gives " + *expected + ", and compiled code " + *found);
}

}  // namespace
}  // namespace tercel

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view kFlag = "--target=";
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (argument.starts_with(kFlag)) tercel::target_name = argument.substr(kFlag.size());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  tercel::target_name == "source" ? tercel::try_source(text) : tercel::try_target(text);
  return 0;
}
