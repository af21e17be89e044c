// Finds sources by their text, and keeps the cache within its budget.

#include "engine/compiler/source_cache.h"

#include "engine/base/fork_guard.h"

namespace tercel::compile {

namespace {

constexpr size_t kHostBudget = size_t{32} << 20;
constexpr size_t kScriptBudget = size_t{2} << 20;
// So that a stream of small texts, each new, fills only a little memory.
constexpr size_t kMaxEntries = 512;
// A source is weighed only when it is asked for, so at first it is taken to grow to this many times its text.
constexpr size_t kExpectedGrowth = 4;

}  // namespace

// These are never destroyed, since other threads may still run scripts when the process exits.
SourceCache& SourceCache::of_hosts() {
  return *made_once([] { return new SourceCache(kHostBudget); });
}

SourceCache& SourceCache::of_scripts() {
  return *made_once([] { return new SourceCache(kScriptBudget); });
}

std::shared_ptr<Source> SourceCache::find(syntax::Text text, const SourceForm& form) {
  const std::span<const uint8_t> bytes = bytes_of(text);
  if (bytes.size() * kExpectedGrowth > budget_) return std::make_shared<Source>(text, form);
  Key key{absl::HashOf(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size())), text,
          form};
  const SharedForkGuard fork_guard;
  const std::lock_guard lock(mutex_);
  if (const auto found = places_.find(key); found != places_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
  } else {
    auto source = std::make_shared<Source>(text, form);
    key.text = source->text();
    places_[key] = entries_.insert(entries_.begin(), {key, std::move(source), 0});
  }
  std::shared_ptr<Source> source = entries_.front().source;
  weigh_newest();
  return source;
}

void SourceCache::weigh_newest() {
  Entry& newest = entries_.front();
  bytes_ -= newest.bytes;
  newest.bytes = std::max(newest.source->fixed_bytes() + newest.source->code_bytes(),
                          bytes_of(newest.key.text).size() * kExpectedGrowth);
  for (bytes_ += newest.bytes; bytes_ > budget_ || entries_.size() > kMaxEntries; entries_.pop_back()) {
    bytes_ -= entries_.back().bytes;
    places_.erase(entries_.back().key);
  }
}

}  // namespace tercel::compile
