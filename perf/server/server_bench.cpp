// Serves requests in one way, under a time and a memory limit, for perf/server/run. It prints the processor
// time of one request in milliseconds, the resident MiB after a tenth of the requests and after all, and then
// the distinct answers, one a line.

#include <iostream>
#include <sstream>
#include <tercel/tercel.hpp>

#include "perf/embedding/measure.h"
#include "perf/server/server.h"

namespace bench {
namespace {

// A tenant's answers repeat after this many requests.
constexpr int kPeriod = 10;
constexpr double kWarmUpMilliseconds = 2000;

std::string read_file(const char* path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("cannot read ") + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

Server with_programs(const tercel::Runtime& runtime, const Sources& sources) {
  return [&runtime, bundle = tercel::Program(sources.bundle, "bundle.js"),
          tenant = tercel::Program(sources.tenant, "tenant.js")](int request) {
    const tercel::TimeLimit limit(runtime, kTimeLimit);
    const tercel::Context context(runtime);
    context.run<void>(bundle);
    return context.run(tenant).call<std::string>(request);
  };
}

tercel::Value load(const tercel::Runtime& runtime, const Sources& sources) {
  const tercel::Context context(runtime);
  context.eval<void>(sources.bundle, "bundle.js");
  return context.eval(sources.tenant, "tenant.js");
}

Server with_eval(const tercel::Runtime& runtime, const Sources& sources) {
  return [&](int request) {
    const tercel::TimeLimit limit(runtime, kTimeLimit);
    return load(runtime, sources).call<std::string>(request);
  };
}

Server with_warm_context(const tercel::Runtime& runtime, const Sources& sources) {
  Server serve = [&runtime, handle = load(runtime, sources)](int request) {
    const tercel::TimeLimit limit(runtime, kTimeLimit);
    return handle.call<std::string>(request);
  };
  int request = 0;
  warm_up(kWarmUpMilliseconds, [&] { serve(request++); });
  return serve;
}

Server with_rewind(const tercel::Runtime& runtime, const Sources& sources) {
  Server serve = with_warm_context(runtime, sources);
  runtime.savepoint();
  return [&runtime, serve = std::move(serve)](int request) {
    std::string answer = serve(request);
    runtime.rewind();
    return answer;
  };
}

// Empty for a mode that this build lacks.
Server make_server(std::string_view mode, const tercel::Runtime& runtime, const Sources& sources) {
  if (mode == "program" || mode == "interpreter") return with_programs(runtime, sources);
  if (mode == "eval") return with_eval(runtime, sources);
  if (mode == "rewind") return with_rewind(runtime, sources);
  if (mode == "warm") return with_warm_context(runtime, sources);
#ifdef WITH_QUICKJS
  if (mode == "quickjs") return quickjs_server(sources);
#endif
  return nullptr;
}

void measure(const Server& serve, int requests) {
  std::vector<std::string> answers(kPeriod);
  for (int request = 0; request < kPeriod; ++request) answers[request] = serve(request);
  double early_kib = 0;
  const double start = milliseconds_on(CLOCK_PROCESS_CPUTIME_ID);
  for (int request = 0; request < requests; ++request) {
    if (serve(request) != answers[request % kPeriod])
      throw std::runtime_error("request " + std::to_string(request) + " has a wrong answer");
    if (request == requests / 10) early_kib = resident_kib();
  }
  const double each = (milliseconds_on(CLOCK_PROCESS_CPUTIME_ID) - start) / requests;
  std::cout << each << ' ' << early_kib / 1024 << ' ' << resident_kib() / 1024 << '\n';
  for (const std::string& answer : answers) std::cout << answer << '\n';
}

}  // namespace
}  // namespace bench

// The status is 3 for a mode that this build lacks.
int main(int argc, char** argv) try {
  if (argc != 5) {
    std::cerr << "Usage: server_bench program|interpreter|eval|rewind|warm|quickjs BUNDLE TENANT REQUESTS\n";
    return 2;
  }
  const std::string_view mode = argv[1];
  const bench::Sources sources{bench::read_file(argv[2]), bench::read_file(argv[3])};
  tercel::Options options{.memory_limit = bench::kMemoryLimit};
  if (mode == "interpreter") options.max_tier = TERCEL_TIER_INTERPRETER;
  const tercel::Runtime runtime(options);
  const bench::Server serve = bench::make_server(mode, runtime, sources);
  if (!serve) return 3;
  bench::measure(serve, std::stoi(argv[4]));
} catch (const std::exception& error) {
  std::cerr << "server_bench: " << error.what() << '\n';
  return 1;
}
