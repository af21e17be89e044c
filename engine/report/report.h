#pragma once

// The report of a run, as one HTML page.

#include <absl/functional/function_ref.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/report/advice.h"
#include "engine/report/source_lines.h"
#include "tercel/tercel.h"

namespace tercel::report {

// What the trace events and samples of one run add up to. Its size follows the program's, not the length of
// the run.
struct RunSummary {
  struct Place {
    std::string file;
    uint32_t line;
    uint32_t column;
    // A script and its first function may start at one place.
    bool is_top_level = false;
    auto operator<=>(const Place&) const = default;
  };
  // Moments in microseconds. Of very many, an even sample is kept.
  struct Moments {
    void add(uint64_t time);

    std::vector<uint64_t> sample;
    uint64_t count = 0;
    uint64_t stride = 1;
  };
  // A function that was compiled or sampled.
  struct Function {
    uint64_t total_us() const { return time_us[0] + time_us[1] + time_us[2]; }

    std::string name;
    // When it got code of which tier.
    std::vector<std::pair<uint64_t, tercel_tier>> tiers;
    uint64_t time_us[3] = {};  // In each tier.
    int64_t compile_us = 0;
    Moments loop_entries;
    Moments exits;
  };
  // Something that held a function back, at the place that is to blame.
  struct Site {
    const Function* function = nullptr;
    std::string detail;
    uint64_t count = 0;
  };

  void add(const tercel_trace_event& event);
  void add(const tercel_sample& sample, uint64_t microseconds);

  std::map<Place, Function> functions;  // By where they start.
  std::map<std::pair<Place, const Advice*>, Site> sites;
  uint64_t sampled_us = 0;
  Moments collections;
  int64_t total_pause_us = 0;
  int64_t longest_pause_us = 0;
  int64_t most_live_bytes = 0;
};

// How a run ended.
struct RunOutcome {
  std::string title;
  std::string ending;  // Such as "Timed out".
  uint64_t time_us;
};

// The text of the source with this name, or nothing.
using SourceFinder = absl::FunctionRef<std::string(const std::string&)>;

// One page of HTML that needs no other file and holds no script.
std::string render_report(const RunSummary& summary, const RunOutcome& outcome, SourceFinder sources);

}  // namespace tercel::report
