// Records who relies on each fact, and tells them when it ends.

#include "engine/object/watches.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>

#include "gc/snapshot.h"

namespace tercel {

namespace {

// What the tables and malloc take for each subject and each watch, apart from its dependents.
constexpr size_t kSubjectBytes = 320;
constexpr size_t kWatchBytes = 48;
// A prototype is watched for each name that is looked up through it.
constexpr size_t kUsualWatchCount = 8;
// Sorting drops repeats.
constexpr size_t kMaxUnsortedCount = 1024;

// Most facts have one or two.
using Dependents = absl::InlinedVector<Dependent, 2>;

// Tells apart the facts about one subject.
using Topic = std::pair<uint32_t, Fact::Kind>;
Topic topic_of(Fact fact) { return {fact.detail, fact.kind}; }
Fact fact_of(uint32_t subject, Topic topic) { return {subject, topic.first, topic.second}; }

void remove_duplicates(Dependents& dependents) {
  std::sort(dependents.begin(), dependents.end());
  dependents.erase(std::unique(dependents.begin(), dependents.end()), dependents.end());
}

void notify(Fact fact, const Dependents& dependents, Reason what, Fact cause) {
  for (const Dependent& dependent : dependents) {
    if (dependent.kind != Dependent::Kind::kProtocol) {
      notify_dependent(dependent, fact, what, cause);
      continue;
    }
    auto* realm = cell_at<Realm>(dependent.cell);
    realm->broken_protocols[dependent.detail] = true;
    object_runtime().watches->fire(Fact::protocol(*realm, static_cast<Protocol>(dependent.detail)), what,
                                   cause);
  }
}

using Topics = absl::flat_hash_map<Topic, Dependents>;

void shrink_if_sparse(auto& table) {
  if (table.size() < table.capacity() / 4) table.rehash(0);
}

// The watches on one subject. Many die with a short-lived realm, so they are sorted by topic only once
// something looks for one.
struct Subject {
  // Each gives the bytes that it has added.
  size_t add(Topic topic, Dependent dependent) {
    const size_t capacity = unsorted.capacity();
    const size_t sorted_bytes = unsorted.size() == kMaxUnsortedCount ? sort() : 0;
    unsorted.reserve(kUsualWatchCount);
    unsorted.emplace_back(topic, dependent);
    return sorted_bytes + (unsorted.capacity() - capacity) * sizeof unsorted[0];
  }

  size_t sort() {
    size_t bytes = 0;
    for (const auto& [topic, dependent] : unsorted) {
      const auto [watch, is_new] = topics.try_emplace(topic);
      Dependents& dependents = watch->second;
      if (!dependents.empty() && dependents.back() == dependent) continue;
      const size_t capacity = is_new ? 0 : dependents.capacity();
      if (dependents.size() == capacity && capacity >= 8) {
        remove_duplicates(dependents);
        dependents.reserve(dependents.size() * 2);
      }
      dependents.push_back(dependent);
      bytes += (is_new ? kWatchBytes : 0) + (dependents.capacity() - capacity) * sizeof(Dependent);
    }
    unsorted.clear();
    return bytes;
  }

  std::vector<std::pair<Topic, Dependent>> unsorted;
  Topics topics;
};

// Gives the bytes that the subject still takes, or zero if nothing watches it any more.
size_t sweep_subject(uint32_t subject, Subject& watches, const Marker& marker) {
  watches.sort();
  watches.unsorted.shrink_to_fit();
  Topics& topics = watches.topics;
  size_t bytes = kSubjectBytes;
  absl::erase_if(topics, [&](auto& watch) {
    const auto dead =
        std::ranges::remove_if(watch.second, [&](Dependent each) { return marker.is_dead(each.cell); });
    watch.second.erase(dead.begin(), dead.end());
    if (marker.is_dead(fact_of(subject, watch.first).name()) || watch.second.empty()) return true;
    bytes += kWatchBytes + watch.second.capacity() * sizeof(Dependent);
    return false;
  });
  shrink_if_sparse(topics);
  return topics.empty() ? 0 : bytes;
}

}  // namespace

struct Watches::Table : absl::flat_hash_map<uint32_t, Subject> {
  // Call before any change to a subject's watches but a sweep, which drops nothing of a savepoint.
  void will_change(uint32_t subject) {
    if (!saved || saved->contains(subject)) return;
    const auto found = find(subject);
    saved->emplace(subject, found == end() ? Subject() : found->second);
  }

  // After a savepoint: the subjects that have changed since, as they were.
  std::optional<absl::flat_hash_map<uint32_t, Subject>> saved;
};

Watches::Watches() : table_(std::make_unique<Table>()) {}
Watches::~Watches() = default;

void Watches::add(Fact fact, Dependent dependent) {
  // A young collection does not sweep this table.
  for (const uint32_t index : {fact.subject, fact.name(), dependent.cell}) {
    if (index != 0) Heap::current().tenure(cell_at(index));
  }
  table_->will_change(fact.subject);
  const auto [subject, is_new_subject] = table_->try_emplace(fact.subject);
  charge((is_new_subject ? kSubjectBytes : 0) + subject->second.add(topic_of(fact), dependent));
}

void Watches::charge(size_t bytes) {
  if (bytes == 0) return;
  charged_bytes_ += bytes;
  recounted_bytes_ += bytes;
  Heap::current().charge(bytes);
}

bool Watches::fire(Fact fact, Reason what, Fact cause) {
  const auto subject = table_->find(fact.subject);
  if (subject == table_->end()) return false;
  charge(subject->second.sort());
  if (!subject->second.topics.contains(topic_of(fact))) return false;
  table_->will_change(fact.subject);
  const auto watch = subject->second.topics.extract(topic_of(fact));
  const NoCollection no_collection;
  notify(fact, watch.mapped(), what, cause);
  return true;
}

void Watches::fire_all(const Cell* subject, Reason what) {
  if (!table_->contains(subject->index())) return;
  table_->will_change(subject->index());
  auto watches = table_->extract(subject->index());
  watches.mapped().sort();
  const NoCollection no_collection;
  for (const auto& [topic, dependents] : watches.mapped().topics) {
    const Fact fact = fact_of(subject->index(), topic);
    notify(fact, dependents, what, fact);
  }
}

void Watches::begin_sweep() {
  for (const auto& subject : *table_) unswept_.push_back(subject.first);
  recounted_bytes_ = 0;
}

bool Watches::sweep(const Marker& marker, Deadline& deadline) {
  for (size_t bytes = 0; !unswept_.empty(); unswept_.pop_back()) {
    if (!deadline.allows((kSubjectBytes + bytes) / sizeof(Dependent))) return false;
    const auto subject = table_->find(unswept_.back());
    if (subject == table_->end()) continue;
    bytes = marker.is_dead(subject->first) ? 0 : sweep_subject(subject->first, subject->second, marker);
    recounted_bytes_ += bytes;
    if (bytes == 0) table_->erase(subject);
  }
  shrink_if_sparse(*table_);
  if (auto& saved = table_->saved)
    absl::erase_if(*saved, [&](const auto& entry) { return marker.is_dead(entry.first); });
  const size_t freed = charged_bytes_ - std::min(charged_bytes_, recounted_bytes_);
  charged_bytes_ -= freed;
  Heap::current().refund(freed);
  return true;
}

void Watches::save(Snapshot& snapshot) {
  for (auto& subject : *table_) charge(subject.second.sort());
  snapshot.keep(charged_bytes_);
  snapshot.before_rewind([&table = *table_, &saved = table_->saved.emplace()] {
    for (auto& [subject, watches] : saved) {
      if (watches.topics.empty()) {
        table.erase(subject);
      } else {
        table[subject] = std::move(watches);
      }
    }
    saved.clear();
  });
}

}  // namespace tercel
