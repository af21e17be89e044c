// Writes the report's page.

#include "engine/report/report.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

namespace tercel::report {
namespace {

using SiteEntry = decltype(RunSummary::sites)::value_type;
using FunctionEntry = decltype(RunSummary::functions)::value_type;

// These keep the page small enough to read, however large the program.
constexpr size_t kMaxFindings = 5;
constexpr size_t kMaxFunctions = 40;
constexpr size_t kMaxMarkedSites = 100;
constexpr size_t kMaxTextLength = 300;
constexpr uint32_t kContextLines = 2;
// The share of time that is added for a function whose own may be hidden in its callers, and for any other.
constexpr double kInlinedShare = 0.02;
constexpr double kLeastShare = 0.001;

constexpr const char* kTierNames[] = {"interpreter", "template", "optimizing"};

constexpr const char* kStyle = R"css(
:root { color-scheme: light dark; --interpreter: #8884; --template: #7fb2e5; --optimizing: #2e9e6b; --trouble: #d6452f }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; border-bottom: 1px solid #8885 }
h3 { font-size: 1rem; margin: 1.2rem 0 .3rem; overflow-wrap: anywhere }
p { margin: .3rem 0 } li { margin-bottom: 1rem } small, .number { color: #888 }
pre { font: 13px/1.4 ui-monospace, monospace; background: #8881; margin: .4rem 0; padding: .5rem; overflow-x: auto }
.mark { color: var(--trouble); font-weight: bold; display: inline-block; white-space: pre-wrap; max-width: 52ch }
table { width: 100%; border-collapse: collapse } th { text-align: left }
td, th { padding: .15rem .7rem .15rem 0; white-space: nowrap }
td:not(:first-child), th:not(:first-child, :last-child) { text-align: right }
td:first-child { max-width: 22rem; overflow: hidden; text-overflow: ellipsis } td:last-child { width: 100% }
.row { position: relative; height: 16px; min-width: 12rem; background: var(--interpreter) }
.row i { position: absolute; top: 0; bottom: 0; right: 0 }
.key i { display: inline-block; width: 1.2em; height: .8em; margin: 0 .3em 0 .8em }
.interpreter { background: var(--interpreter) } .template { background: var(--template) }
.optimizing { background: var(--optimizing) } .exit { background: var(--trouble) }
.osr { background: CanvasText } .gc { background: #b07d2b } i.exit, i.osr, i.gc { width: 2px }
)css";

// Whatever comes from a script passes through here.
std::string escape(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()},
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string shorten(std::string_view text) {
  if (text.size() <= kMaxTextLength) return escape(text);
  size_t end = kMaxTextLength;
  while ((text[end] & 0xC0) == 0x80) --end;
  return escape(text.substr(0, end)) + "...";
}

std::string name_of(const RunSummary::Function& function) {
  return function.name.empty() ? "(anonymous)" : shorten(function.name);
}

std::string describe_site(const SiteEntry& entry) {
  const RunSummary::Site& site = entry.second;
  return absl::StrCat(shorten(site.detail), site.count > 1 ? absl::StrCat(" (", site.count, " times)") : "");
}

class Page {
 public:
  Page(const RunSummary& summary, const RunOutcome& outcome, SourceFinder sources)
      : summary_(summary), outcome_(outcome), sources_(sources) {}

  std::string render() {
    const std::string title = shorten(outcome_.title);
    absl::StrAppend(&html_, "<!doctype html>\n<html lang=en><meta charset=utf-8>",
                    "<meta name=viewport content=\"width=device-width\"><title>", title, "</title><style>",
                    kStyle, "</style>\n<h1>", title, "</h1>\n");
    absl::StrAppendFormat(
        &html_,
        "<p>%s after %.1f ms. Functions compiled: %d. Collections: %d, taking %.1f ms in all and "
        "%.1f ms at most, with up to %.1f MiB alive.\n",
        outcome_.ending, outcome_.time_us / 1e3,
        std::ranges::count_if(summary_.functions,
                              [](const FunctionEntry& entry) { return !entry.second.tiers.empty(); }),
        summary_.collections.count, summary_.total_pause_us / 1e3, summary_.longest_pause_us / 1e3,
        summary_.most_live_bytes / 0x1p20);
    const std::vector<const SiteEntry*> sites = rank_sites();
    write_findings(sites);
    write_functions();
    write_sources(sites);
    return std::move(html_);
  }

 private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };

  double share_of(uint64_t time_us) const {
    return static_cast<double>(time_us) / std::max<uint64_t>(summary_.sampled_us, 1);
  }

  // Trouble matters in hot code, and the more if it repeats.
  std::vector<const SiteEntry*> rank_sites() const {
    std::vector<std::pair<double, const SiteEntry*>> ranked;
    for (const SiteEntry& entry : summary_.sites) {
      const RunSummary::Function& function = *entry.second.function;
      const bool is_optimized = std::ranges::any_of(
          function.tiers, [](const auto& each) { return each.second == TERCEL_TIER_OPTIMIZING; });
      const double share =
          share_of(function.total_us()) + (is_optimized || function.exits.count > 0 ? kInlinedShare : 0);
      const double repeats = 1 + std::log10(static_cast<double>(entry.second.count)) / 4;
      if (!function.tiers.empty())
        ranked.emplace_back((share + kLeastShare) * entry.first.second->weight * repeats, &entry);
    }
    std::ranges::sort(ranked, [](const auto& left, const auto& right) {
      return std::tie(right.first, left.second->first) < std::tie(left.first, right.second->first);
    });
    std::vector<const SiteEntry*> sites(std::min(ranked.size(), kMaxMarkedSites));
    for (size_t i = 0; i < sites.size(); ++i) sites[i] = ranked[i].second;
    return sites;
  }

  const std::vector<std::string_view>& lines_of(const std::string& name) {
    const auto [entry, is_new] = files_.try_emplace(name);
    File& file = entry->second;
    if (is_new) {
      file.text = sources_(name);
      file.lines = split_lines(file.text);
    }
    return file.lines;
  }

  // A line with its number. With a column, a caret and the note follow.
  void write_line(const std::string& file, uint32_t line, uint32_t column = 0, const std::string& note = "") {
    const auto& lines = lines_of(file);
    if (line > lines.size()) return;
    const Quote quote = quote_line(lines[line - 1], std::max(column, 1U));
    absl::StrAppendFormat(&html_, "<span class=number>%6d  </span>%s\n", line, escape(quote.text));
    if (column) absl::StrAppendFormat(&html_, "%8s%s<span class=mark>^ %s</span>\n", "", quote.indent, note);
  }

  void write_findings(std::span<const SiteEntry* const> sites) {
    html_ += "<h2>Findings</h2>\n";
    if (sites.empty()) html_ += "<p>Nothing held the compiled code back.\n";
    html_ += "<ol>";
    for (const SiteEntry* entry : sites.first(std::min(sites.size(), kMaxFindings))) {
      const RunSummary::Place& place = entry->first.first;
      const Advice& advice = *entry->first.second;
      const RunSummary::Function& function = *entry->second.function;
      absl::StrAppendFormat(
          &html_, "<li><b>%s</b> at %s:%d:%d <small>slowing %s, which takes %.0f%% of the time</small><pre>",
          advice.title, shorten(place.file), place.line, place.column, name_of(function),
          100 * share_of(function.total_us()));
      if (lines_of(place.file).empty()) html_ += describe_site(*entry);
      write_line(place.file, place.line, place.column, describe_site(*entry));
      absl::StrAppend(&html_, "</pre>", advice.text, "</li>\n");
    }
    html_ += "</ol>\n";
  }

  void write_marker(const char* kind, uint64_t time) {
    const double percent = std::min(100.0 * time / std::max<uint64_t>(outcome_.time_us, 1), 100.0);
    absl::StrAppendFormat(&html_, "<i class=%s style=\"left:%.2f%%\" title=\"%s at %.1f ms\"></i>", kind,
                          percent, kind, time / 1e3);
  }

  void write_functions() {
    std::vector<const FunctionEntry*> shown;
    shown.reserve(summary_.functions.size());
    for (const FunctionEntry& entry : summary_.functions) {
      if (entry.second.total_us() > 0 || !entry.second.tiers.empty()) shown.push_back(&entry);
    }
    std::ranges::sort(shown, std::greater(),
                      [](const FunctionEntry* entry) { return entry->second.total_us(); });
    const size_t count = shown.size();
    shown.resize(std::min(shown.size(), kMaxFunctions));
    html_ +=
        "<h2>Hot functions</h2>\n<p class=key><small>Each function's own share of the time, and the best "
        "code that it had over the run:"
        "<i class=interpreter></i>interpreter<i class=template></i>template<i class=optimizing></i>optimizing"
        "<i class=osr></i>a loop changed tier<i class=exit></i>exit<i class=gc></i>collection</small>\n"
        "<table><tr><th>Function<th>Time<th>Interpreter<th>Template<th>Optimizing<th>Compiling<th>Exits<th>"
        "Timeline\n";
    for (const FunctionEntry* entry : shown) {
      const RunSummary::Function& function = entry->second;
      const RunSummary::Place& place = entry->first;
      absl::StrAppendFormat(
          &html_, "<tr><td>%s <small title=\"%s\">%s:%d</small>", name_of(function), shorten(place.file),
          shorten(std::string_view(place.file).substr(place.file.rfind('/') + 1)), place.line);
      for (const uint64_t time :
           {function.total_us(), function.time_us[0], function.time_us[1], function.time_us[2]})
        html_ += time == 0 ? "<td>" : absl::StrFormat("<td>%.1f%%", 100 * share_of(time));
      absl::StrAppendFormat(&html_, "<td>%.2f ms<td>%d<td><div class=row>", function.compile_us / 1e3,
                            function.exits.count);
      for (const auto& [time, tier] : function.tiers) write_marker(kTierNames[tier], time);
      for (const uint64_t time : function.loop_entries.sample) write_marker("osr", time);
      for (const uint64_t time : function.exits.sample) write_marker("exit", time);
      html_ += "</div>\n";
    }
    html_ += "<tr><td colspan=7>Collections<td><div class=row>";
    for (const uint64_t time : summary_.collections.sample) write_marker("gc", time);
    html_ += "</div></table>\n";
    if (const size_t rest = count - shown.size()) {
      absl::StrAppend(&html_, "<p><small>And ", rest, " more.</small>\n");
    }
  }

  void write_sources(std::vector<const SiteEntry*> sites) {
    if (sites.empty()) return;
    std::ranges::sort(sites, {}, &SiteEntry::first);
    html_ += "<h2>Source</h2>\n";
    uint32_t written = 0;
    for (size_t i = 0; i < sites.size(); ++i) {
      const RunSummary::Place& place = sites[i]->first.first;
      if (i == 0 || sites[i - 1]->first.first.file != place.file) {
        absl::StrAppend(&html_, "<h3>", shorten(place.file), "</h3><pre>");
        if (lines_of(place.file).empty()) html_ += "The source is not in a file.";
        written = 0;
      }
      const uint32_t first = std::max(written + 1, place.line - std::min(place.line, kContextLines));
      if (written > 0 && first > written + 1) html_ += "\n";
      for (uint32_t line = first; line < place.line; ++line) write_line(place.file, line);
      write_line(place.file, place.line, place.column, describe_site(*sites[i]));

      const RunSummary::Place* next = i + 1 < sites.size() ? &sites[i + 1]->first.first : nullptr;
      const bool is_last = !next || next->file != place.file;
      written = place.line;
      while (written < place.line + kContextLines && (is_last || written + 1 < next->line))
        write_line(place.file, ++written);
      if (is_last) html_ += "</pre>\n";
    }
  }

  const RunSummary& summary_;
  const RunOutcome& outcome_;
  SourceFinder sources_;
  std::map<std::string, File> files_;
  std::string html_;
};

}  // namespace

std::string render_report(const RunSummary& summary, const RunOutcome& outcome, SourceFinder sources) {
  return Page(summary, outcome, sources).render();
}

}  // namespace tercel::report
