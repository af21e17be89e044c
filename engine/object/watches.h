#pragma once

// Things that rarely change are watched instead of checked. A watch is one-shot: when its fact changes, the
// caches that rely on it are emptied and the optimized code that relies on it is invalidated.

#include <memory>
#include <vector>

#include "engine/object/realm.h"

namespace tercel {

// Something that can be watched: one property of a watched object or with a lasting name, or the state of
// some other cell.
struct Fact {
  // What `detail` is: the index of a name, or just a number.
  enum class Kind : uint8_t { kProperty, kOther };

  uint32_t subject;  // The index of a cell, or 0 for the runtime.
  uint32_t detail;
  Kind kind = Kind::kOther;

  static Fact property(const Object* object, PropertyKey key) {
    return {object->index(), key.as_name()->index(), Kind::kProperty};
  }
  // A Binding's value, a Layout's shape, an array site's mode, that a FunctionCode has one closure,
  // that a name is lasting, or a watched object's prototype.
  static Fact state_of(const Cell* cell) { return {cell->index(), 0}; }
  // That the cache of the instruction at this offset in a FunctionCode has not been emptied.
  static Fact cache(const Cell* code, uint32_t offset) { return {code->index(), 1 + offset}; }
  static Fact invariant(Invariant invariant) { return {0, static_cast<uint32_t>(invariant)}; }
  static Fact protocol(const Realm& realm, Protocol protocol) {
    return {realm.index(), 1 + static_cast<uint32_t>(protocol)};
  }

  // The index of the property's name, or 0.
  uint32_t name() const { return kind == Kind::kProperty ? detail : 0; }
};

struct Dependent {
  enum class Kind : uint8_t { kCache, kMegamorphicCache, kOptimizedCode, kProtocol };

  Kind kind;
  uint32_t cell;    // The FunctionCode, or for kProtocol the Realm.
  uint32_t detail;  // The instruction's offset, the optimized code's id, or the Protocol.

  auto operator<=>(const Dependent&) const = default;
};

class Watches {
 public:
  Watches();
  ~Watches();

  void add(Fact fact, Dependent dependent);
  // Returns whether anything was watching.
  bool fire(Fact fact, Reason what) { return fire(fact, what, fact); }
  // The same for a fact that ends because `cause` has changed.
  bool fire(Fact fact, Reason what, Fact cause);
  void fire_all(const Cell* subject, Reason what);
  void begin_sweep();
  // Says whether there was time to finish.
  bool sweep(const Marker& marker, Deadline& deadline);
  void save(Snapshot& snapshot);

 private:
  struct Table;
  void charge(size_t bytes);

  std::unique_ptr<Table> table_;
  // An estimate of the table's memory. What a fired watch held is refunded by the next sweep.
  size_t charged_bytes_ = 0;
  // In a sweep: the subjects that it has yet to look at, and what those before and any new watches take.
  std::vector<uint32_t> unswept_;
  size_t recounted_bytes_ = 0;
};

}  // namespace tercel
