#pragma once

// The sources that the process has lately been given, so that the same text is not compiled again.

#include <list>

#include "engine/compiler/source.h"

namespace tercel::compile {

// It forgets the least recently used. Any thread may use it.
class SourceCache {
 public:
  // For scripts and modules, and the builtins.
  static SourceCache& of_hosts();
  // For `eval` and `Function`. It is apart, so that no script can push the host's bundles out.
  static SourceCache& of_scripts();

  explicit SourceCache(size_t budget) : budget_(budget) {}

  // The source for this text, which is new and unchecked unless it was in the cache. Not for a direct eval.
  std::shared_ptr<Source> find(syntax::Text text, const SourceForm& form);

 private:
  struct Key {
    bool operator==(const Key&) const = default;

    size_t hash;
    syntax::Text text;
    SourceForm form;
  };
  struct HashOfKey {
    size_t operator()(const Key& key) const { return key.hash; }
  };
  struct Entry {
    Key key;
    std::shared_ptr<Source> source;
    size_t bytes;
  };

  // Counts what the newest entry takes now, and drops the oldest until all fit.
  void weigh_newest();

  const size_t budget_;
  std::mutex mutex_;
  size_t bytes_ = 0;
  std::list<Entry> entries_;  // The newest first.
  absl::flat_hash_map<Key, std::list<Entry>::iterator, HashOfKey> places_;
};

}  // namespace tercel::compile
