#pragma once

#include <chrono>
#include <optional>

#include "engine/shell/command_line.h"
#include "engine/shell/profiler.h"
#include "engine/shell/report.h"
#include "engine/shell/trace_log.h"

namespace tercel::shell {

// All that the shell writes about a run: the trace, the report, the profile and the map for perf.
class Diagnosis {
 public:
  explicit Diagnosis(const CommandLine& command) : command_(command) {}

  // A path that cannot be written should be found before a long run, not after it. This complains on failure.
  bool open();
  // Asks for the events and samples that the outputs need, which go to the next two.
  void configure(tercel_options& options) const;
  void on_trace(const tercel_trace_event& event);
  void on_sample(const tercel_sample& sample);
  bool wants_samples() const { return !command_.report_file.empty() || !command_.profile_file.empty(); }

  void start(tercel_runtime* runtime);
  // Comes before the runtime is destroyed. This complains on failure.
  bool finish(const std::string& title, int exit_status, std::span<const Source> sources);

 private:
  const CommandLine& command_;
  TraceLog log_;
  RunSummary summary_;
  CallProfile profile_;
  std::optional<Sampler> sampler_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> perf_map_{nullptr, std::fclose};
  std::chrono::steady_clock::time_point start_;
};

}  // namespace tercel::shell
