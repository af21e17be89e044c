#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/shell/source_file.h"
#include "tercel/tercel.h"

namespace tercel::shell {

// What the trace events of one run add up to. Its size follows the program's, not the length of the run.
struct RunSummary {
  struct Place {
    std::string file;
    uint32_t line;
    uint32_t column;
    auto operator<=>(const Place&) const = default;
  };
  // Moments in microseconds. Of very many, an even sample is kept.
  struct Moments {
    void add(uint64_t time);

    std::vector<uint64_t> sample;
    uint64_t count = 0;
    uint64_t stride = 1;
  };
  // A function that was compiled.
  struct Function {
    std::string name;
    // When it entered which tier.
    std::vector<std::pair<uint64_t, tercel_tier>> tiers;
    tercel_tier best_tier = TERCEL_TIER_INTERPRETER;
    int64_t compile_us = 0;
    Moments loop_entries;
    Moments exits;
  };
  // In order of their usual cost.
  enum class Trouble : uint8_t { kInvalidation, kExit, kRefusedMemo, kMegamorphic };
  struct Site {
    std::string function;
    std::string detail;
    uint64_t count = 0;
  };

  void add(const tercel_trace_event& event);
  // The nearest function of this name that starts at or before the place; null if none was compiled.
  const Function* function_at(const std::string& name, const Place& place) const;

  std::map<std::pair<std::string, Place>, Function> functions;
  std::map<std::pair<Place, Trouble>, Site> sites;
  Moments collections;
  int64_t total_pause_us = 0;
  int64_t longest_pause_us = 0;
  int64_t most_live_bytes = 0;
};

// How a run ended.
struct RunOutcome {
  std::string title;
  int exit_status;
  uint64_t time_us;
};

// One page of HTML that needs no other file and holds no script.
std::string render_report(const RunSummary& summary, const RunOutcome& outcome,
                          std::span<const Source> sources);

}  // namespace tercel::shell
