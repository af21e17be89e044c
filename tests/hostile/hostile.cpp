// Calls every builtin with inputs that are too long, too deep or endless, under limits. Each call must
// return, throw or be stopped: a crash or a hang ends the run. It also lists the calls that took longest to
// stop.

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <sstream>
#include <tercel/tercel.hpp>

namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

constexpr size_t kMemoryLimit = size_t{512} << 20;
constexpr auto kTimeLimit = 1ms;
// Only a hang takes this many seconds.
constexpr unsigned kPatience = 120;
constexpr int kListedMs = 25;

double thread_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// A runtime with the inputs, which the calls may change.
class Trial {
 public:
  Trial()
      : runtime_({.memory_limit = kMemoryLimit, .on_trace = [this](const tercel_trace_event& event) {
                    if (event.event == std::string_view("gc")) collecting_ms_ += event.fields[1].number / 1e3;
                  }}) {
    context_.install_library();
    script_ = context_.eval((std::stringstream() << std::ifstream(HOSTILE_INPUTS).rdbuf()).str());
    prepare_ = script_["prepare"];
  }

  Names list(const char* name) const { return script_.get<Names>(name); }

  // False if the call threw a TypeError.
  bool call(size_t builtin, const std::string& receiver, const std::string& first,
            const std::string& second) {
    const tercel::Value call = prepare_(builtin, receiver, first, second);
    alarm(kPatience);
    collecting_ms_ = 0;
    const double start = thread_ms();
    bool is_accepted = true;
    try {
      const tercel::TimeLimit limit(runtime_, kTimeLimit);
      call();
      context_.run_jobs();
    } catch (const tercel::Error& error) {
      is_accepted = error.name() != "TypeError";
    } catch (const tercel::Stopped&) {
      ++stops;
    }
    ++calls;
    if (const double ms = thread_ms() - start - collecting_ms_; ms > longest_ms) {
      longest_ms = ms;
      longest = "on " + receiver + ", with " + first + " and " + second;
    }
    return is_accepted;
  }

  int calls = 0;
  int stops = 0;
  double longest_ms = 0;
  std::string longest;

 private:
  tercel::Runtime runtime_;
  tercel::Context context_{runtime_};
  tercel::Value script_;
  tercel::Value prepare_;
  double collecting_ms_ = 0;
};

void try_builtin(Trial& trial, size_t builtin, bool is_method, const Names& inputs) {
  const std::string& nothing = inputs[0];
  const std::string& function = inputs[1];
  for (const std::string& receiver : std::span(inputs).first(is_method ? inputs.size() : 2)) {
    const auto accepts = [&](const std::string& input) {
      return trial.call(builtin, receiver, input, input);
    };
    if (is_method && !accepts(nothing) && !accepts(function) && !accepts(receiver)) continue;
    for (const std::string& input : inputs) {
      trial.call(builtin, receiver, input, input);
      trial.call(builtin, receiver, input, function);
      trial.call(builtin, receiver, nothing, input);
    }
  }
}

void try_builtins(const std::regex& wanted) {
  const Names builtins = Trial().list("builtins");
  const Names inputs = Trial().list("inputs");
  int tried = 0;
  int calls = 0;
  int stops = 0;
  for (size_t builtin = 0; builtin < builtins.size(); ++builtin) {
    const std::string& name = builtins[builtin];
    if (!std::regex_search(name, wanted)) continue;
    // After a crash, this is the last line. Writing to `cerr` also flushes `cout`.
    std::cerr << "\r\033[K" << name << std::flush;
    Trial trial;
    try_builtin(trial, builtin, name.find(".prototype.") != std::string::npos, inputs);
    std::cerr << "\r\033[K";
    if (trial.longest_ms > kListedMs)
      std::cout << static_cast<int>(trial.longest_ms) << " ms: " << name << ' ' << trial.longest << '\n';
    ++tried;
    calls += trial.calls;
    stops += trial.stops;
  }
  std::cout << calls << " calls, of which " << stops << " were stopped\n" << tried << " passed, 0 failed\n";
}

}  // namespace

int main(int count, char** arguments) {
  try {
    try_builtins(std::regex(count > 1 ? arguments[1] : ""));
  } catch (const std::exception& error) {
    std::cerr << "hostile: " << error.what() << '\n';
    return 1;
  }
}
