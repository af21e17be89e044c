#pragma once

// All that the shell records about a run.

#include <chrono>
#include <optional>

#include "engine/report/profiler.h"
#include "engine/report/report.h"
#include "engine/shell/command_line.h"
#include "engine/shell/source_file.h"
#include "engine/shell/trace_log.h"

namespace tercel::shell {

// All that the shell writes about a run: the trace, the report, the profile and the map for perf.
class Diagnosis {
 public:
  explicit Diagnosis(const CommandLine& command) : command_(command) {}

  // A path that cannot be written should be found before a long run, not after it. These two complain on
  // failure.
  bool check_paths() const;
  bool open();
  // Asks for the events and samples that the outputs need, which go to the next two.
  void configure(tercel_options& options) const;
  void on_trace(const tercel_trace_event& event);
  void on_sample(const tercel_sample& sample);
  bool wants_samples() const { return !command_.report_file.empty() || !command_.profile_file.empty(); }

  // These two complain on failure. The second comes before the runtime is destroyed.
  bool start(tercel_runtime* runtime);
  bool finish(const std::string& title, int exit_status, std::span<const Source> sources);

 private:
  const CommandLine& command_;
  TraceLog log_;
  report::RunSummary summary_;
  report::CallProfile profile_;
  std::optional<report::Sampler> sampler_;
  Descriptor perf_map_;
  Problem perf_map_problem_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace tercel::shell
