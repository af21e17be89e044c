// Sums a run's trace events and samples by function and by site.

#include <algorithm>

#include "engine/report/events.h"
#include "engine/report/report.h"

namespace tercel::report {
namespace {

// More than a row of the timeline can show.
constexpr size_t kMaxMoments = 256;

RunSummary::Place start_at(const tercel_location& place, int64_t line, int64_t column) {
  return {place.file, static_cast<uint32_t>(line), static_cast<uint32_t>(column),
          std::string_view(place.function) == "(top level)"};
}

// Where to look for the cause of an event.
RunSummary::Place culprit_of(const tercel_trace_event& event) {
  const auto line = static_cast<uint32_t>(number_in(event, "culprit_line"));
  if (line == 0) return {event.location.file, event.location.line, event.location.column};
  return {std::string(text_in(event, "culprit_file")), line,
          static_cast<uint32_t>(number_in(event, "culprit_column"))};
}

}  // namespace

void RunSummary::Moments::add(uint64_t time) {
  if (count++ % stride != 0) return;
  if (sample.size() == kMaxMoments) {
    for (size_t i = 0; i < kMaxMoments / 2; ++i) sample[i] = sample[2 * i];
    sample.resize(kMaxMoments / 2);
    stride *= 2;
  }
  sample.push_back(time);
}

void RunSummary::add(const tercel_sample& sample, uint64_t microseconds) {
  sampled_us += microseconds;
  // A builtin's time counts for its caller.
  const std::span frames(sample.frames, sample.frame_count);
  const auto frame = std::ranges::find_if(frames, [](const tercel_location& each) { return each.line != 0; });
  if (frame == frames.end()) return;
  Function& function = functions[start_at(*frame, frame->line, frame->column)];
  function.name = frame->function;
  function.time_us[sample.tier] += microseconds;
}

void RunSummary::add(const tercel_trace_event& event) {
  const std::string_view kind = event.event;
  if (kind == "gc") {
    const int64_t pause = number_in(event, "pause_us");
    collections.add(event.time_us);
    total_pause_us += pause;
    longest_pause_us = std::max(longest_pause_us, pause);
    most_live_bytes = std::max(most_live_bytes, number_in(event, "live_bytes"));
    return;
  }
  // The user cannot change a builtin.
  const tercel_location& place = event.location;
  if (place.line == 0 || kind == "inline") return;
  const int64_t first_line = number_in(event, "function_line");
  Function& function = functions[first_line ? start_at(place, first_line, number_in(event, "function_column"))
                                            : start_at(place, place.line, place.column)];
  if (function.name.empty()) function.name = place.function;
  const auto enter = [&](tercel_tier tier) {
    if (function.tiers.size() < kMaxMoments &&
        (function.tiers.empty() || function.tiers.back().second != tier))
      function.tiers.emplace_back(event.time_us, tier);
  };
  if (kind == "compile") {
    const bool is_optimized = text_in(event, "tier") == "optimizing";
    if (is_optimized || function.tiers.empty())
      enter(is_optimized ? TERCEL_TIER_OPTIMIZING : TERCEL_TIER_TEMPLATE);
    function.compile_us += number_in(event, "compile_us");
  }
  if (kind == "osr") function.loop_entries.add(event.time_us);
  if (kind == "exit") function.exits.add(event.time_us);
  if (kind == "invalidate") enter(TERCEL_TIER_TEMPLATE);

  const Advice* advice = advice_for(text_in(event, "cause"));
  if (!advice) return;
  Site& site = sites[{culprit_of(event), advice}];
  const std::string property(text_in(event, "property"));
  if (site.count++ == 0)
    site.detail =
        (property.empty() ? "" : "`" + property + "` is megamorphic: ").append(text_in(event, "reason"));
  if (!site.function || function.total_us() > site.function->total_us()) site.function = &function;
}

}  // namespace tercel::report
