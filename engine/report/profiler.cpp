// Asks for samples at a steady rate, and sums them by call path.

#include "engine/report/profiler.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <ctime>
#include <utility>

#include "engine/report/events.h"

namespace tercel::report {
namespace {

constexpr std::chrono::microseconds kPeriod(1000);

uint64_t thread_microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
}

}  // namespace

Sampler::Sampler(tercel_runtime* runtime)
    : last_us_(thread_microseconds()), thread_([this, runtime] {
        while (!is_done_) {
          tercel_request_sample(runtime);
          std::this_thread::sleep_for(kPeriod);
        }
      }) {}

Sampler::~Sampler() {
  is_done_ = true;
  thread_.join();
}

uint64_t Sampler::take_microseconds() {
  const uint64_t now = thread_microseconds();
  return now - std::exchange(last_us_, now);
}

void CallProfile::add(const tercel_sample& sample, uint64_t microseconds) {
  size_t node = 0;
  for (size_t i = sample.frame_count; i > 0; --i) {
    const tercel_location& frame = sample.frames[i - 1];
    const Call call{frame.function, frame.file, frame.line, frame.column};
    node = nodes_[node].children.try_emplace(call, nodes_.size()).first->second;
    if (node == nodes_.size()) nodes_.push_back({call});
  }
  // Some viewers count samples and ignore their times.
  const uint64_t count = std::max<uint64_t>(microseconds / kPeriod.count(), 1);
  nodes_[node].hits += count;
  samples_.insert(samples_.end(), count, {node, microseconds / count});
}

std::string CallProfile::to_json() const {
  std::string json = R"({"nodes":[)";
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const auto& [call, children, hits] = nodes_[i];
    // Ids count from 1, and lines and columns from 0.
    absl::StrAppend(
        &json, i ? ",\n" : "", R"({"id":)", i + 1, R"(,"hitCount":)", hits,
        R"(,"callFrame":{"functionName":)", json_string(call.function), R"(,"scriptId":"0","url":)",
        json_string(call.file), R"(,"lineNumber":)", int64_t{call.line} - 1, R"(,"columnNumber":)",
        int64_t{call.column} - 1, R"(},"children":[)",
        absl::StrJoin(children, ",",
                      [](std::string* out, const auto& child) { absl::StrAppend(out, child.second + 1); }),
        "]}");
  }
  // A sample lasts from its own time until the next one's.
  std::string ids;
  std::string deltas;
  uint64_t total = 0;
  uint64_t previous = 0;
  for (const auto& [node, microseconds] : samples_) {
    absl::StrAppend(&deltas, ids.empty() ? "" : ",", std::exchange(previous, microseconds));
    absl::StrAppend(&ids, ids.empty() ? "" : ",", node + 1);
    total += microseconds;
  }
  absl::StrAppend(&json, "],\n", R"("startTime":0,"endTime":)", total, R"(,"samples":[)", ids,
                  R"(],"timeDeltas":[)", deltas, "]}\n");
  return json;
}

}  // namespace tercel::report
