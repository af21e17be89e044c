#include <algorithm>

#include "engine/shell/report.h"

namespace tercel::shell {
namespace {

// More than a row of the timeline can show.
constexpr size_t kMaxMoments = 256;

const tercel_trace_field& field_of(const tercel_trace_event& event, std::string_view name) {
  static constexpr tercel_trace_field kAbsent{};
  for (const tercel_trace_field& field : std::span(event.fields, event.field_count)) {
    if (field.name == name) return field;
  }
  return kAbsent;
}

std::string_view text_of(const tercel_trace_event& event, std::string_view name) {
  const char* text = field_of(event, name).text;
  return text ? text : "";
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

const RunSummary::Function* RunSummary::function_at(const std::string& name, const Place& place) const {
  auto found = functions.upper_bound({name, place});
  if (found == functions.begin()) return nullptr;
  --found;
  return found->first.first == name && found->first.second.file == place.file ? &found->second : nullptr;
}

void RunSummary::add(const tercel_trace_event& event) {
  const std::string_view kind = event.event;
  if (kind == "gc") {
    const int64_t pause = field_of(event, "pause_us").number;
    collections.add(event.time_us);
    total_pause_us += pause;
    longest_pause_us = std::max(longest_pause_us, pause);
    most_live_bytes = std::max(most_live_bytes, field_of(event, "live_bytes").number);
    return;
  }
  // The user cannot change a builtin.
  if (event.location.line == 0) return;
  const std::string name = event.location.function;
  const Place place{event.location.file, event.location.line, event.location.column};
  if (kind == "compile") {
    Function& function = functions[{name, place}];
    const tercel_tier tier =
        text_of(event, "tier") == "optimizing" ? TERCEL_TIER_OPTIMIZING : TERCEL_TIER_TEMPLATE;
    function.name = name;
    function.tiers.emplace_back(event.time_us, tier);
    function.best_tier = std::max(function.best_tier, tier);
    function.compile_us += field_of(event, "compile_us").number;
    return;
  }

  auto* function = const_cast<Function*>(function_at(name, place));
  const auto note = [&](Trouble trouble, std::string_view field) {
    Site& site = sites[{place, trouble}];
    if (site.count++ == 0) site = {name, std::string(text_of(event, field)), 1};
  };
  if (kind == "osr") {
    if (function) function->loop_entries.add(event.time_us);
  } else if (kind == "exit") {
    if (function) function->exits.add(event.time_us);
    note(Trouble::kExit, "reason");
  } else if (kind == "invalidate") {
    if (function) function->tiers.emplace_back(event.time_us, TERCEL_TIER_TEMPLATE);
    note(Trouble::kInvalidation, "reason");
  } else if (kind == "ic" && text_of(event, "state") == "megamorphic") {
    note(Trouble::kMegamorphic, "property");
  } else if (kind == "memo" && text_of(event, "state") == "refused") {
    note(Trouble::kRefusedMemo, "reason");
  }
}

}  // namespace tercel::shell
