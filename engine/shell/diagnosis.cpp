#include "engine/shell/diagnosis.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace tercel::shell {
namespace {

// The word of --trace that covers an event.
uint32_t trace_kind_of(const tercel_trace_event& event) {
  const std::string_view name = event.event;
  if (name == "invalidate") return TERCEL_TRACE_TIER | TERCEL_TRACE_EXIT;
  if (name == "exit") return TERCEL_TRACE_EXIT;
  if (name == "ic") return TERCEL_TRACE_IC;
  if (name == "memo") return TERCEL_TRACE_MEMO;
  return name == "gc" ? TERCEL_TRACE_GC : TERCEL_TRACE_TIER;
}

bool succeeded(const std::string& path, const std::string& problem) {
  if (!problem.empty()) complain("cannot write " + path + ": " + problem);
  return problem.empty();
}

bool write_if_wanted(const std::string& path, const auto& make_text) {
  return path.empty() || succeeded(path, write_file(path, make_text()));
}

// "7f3a1c000040 1a0 JS:step physics.js:41 [optimizing]"
std::string perf_map_line(const tercel_trace_event& event) {
  const tercel_location& place = event.location;
  const std::string name =
      absl::StrFormat("%s %s:%d", *place.function ? place.function : "(anonymous)", place.file, place.line);
  return absl::StrFormat("%x %x JS:%s [%s]\n", number_in(event, "address"), number_in(event, "code_bytes"),
                         absl::StrReplaceAll(name, {{"\n", " "}}), std::string(text_in(event, "tier")));
}

}  // namespace

bool Diagnosis::open() {
  if (command_.trace_to_stderr) log_.open_standard_error();
  if (!command_.trace_file.empty() && !log_.open_file(command_.trace_file))
    return succeeded(command_.trace_file, std::strerror(errno));
  if (command_.perf_map) {
    // This is where perf looks. Anyone may write there, so only a new file will do.
    const std::string path = absl::StrFormat("/tmp/perf-%d.map", getpid());
    unlink(path.c_str());
    perf_map_.reset(std::fopen(path.c_str(), "wxe"));
    if (!perf_map_) return succeeded(path, std::strerror(errno));
  }
  const auto nothing = [] { return std::string(); };
  return write_if_wanted(command_.report_file, nothing) && write_if_wanted(command_.profile_file, nothing);
}

void Diagnosis::configure(tercel_options& options) const {
  if (command_.perf_map) options.trace |= TERCEL_TRACE_TIER;
  if (!command_.report_file.empty()) options.trace = TERCEL_TRACE_ALL;
  // The report needs only the innermost function that is not a builtin.
  if (command_.profile_file.empty()) options.sample_depth = 2;
}

void Diagnosis::on_trace(const tercel_trace_event& event) {
  if (!command_.report_file.empty()) summary_.add(event);
  if (command_.engine.trace & trace_kind_of(event)) log_.write(event);
  if (perf_map_ && std::string_view(event.event) == "compile") {
    std::fputs(perf_map_line(event).c_str(), perf_map_.get());
    std::fflush(perf_map_.get());
  }
}

void Diagnosis::on_sample(const tercel_sample& sample) {
  if (!sampler_) return;
  const uint64_t microseconds = sampler_->take_microseconds();
  if (!command_.report_file.empty()) summary_.add(sample, microseconds);
  if (!command_.profile_file.empty()) profile_.add(sample, microseconds);
}

void Diagnosis::start(tercel_runtime* runtime) {
  start_ = std::chrono::steady_clock::now();
  if (wants_samples()) sampler_.emplace(runtime);
}

bool Diagnosis::finish(const std::string& title, int exit_status, std::span<const Source> sources) {
  sampler_.reset();
  const uint64_t time_us = (std::chrono::steady_clock::now() - start_) / std::chrono::microseconds(1);
  const bool has_report = write_if_wanted(
      command_.report_file, [&] { return render_report(summary_, {title, exit_status, time_us}, sources); });
  return write_if_wanted(command_.profile_file, [&] { return profile_.to_json(); }) && has_report;
}

}  // namespace tercel::shell
