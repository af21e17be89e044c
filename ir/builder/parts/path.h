#pragma once

// One way through the code so far, with what is known on it. A lowering may hold a path and hand it on, but
// only the parts of the Builder see inside, and each keeps to its own member. Flow alone copies and merges
// whole paths.

#include <memory>

#include "engine/object/object.h"
#include "ir/graph.h"

namespace tercel::ir {

struct Builder;

Node* find_field(const ObjectPlan& plan, const Inputs& values, MemoryAccess wanted);

struct VirtualObject {
  // Null if it has no such field.
  Node* find(MemoryAccess field) const { return find_field(plan, values, field); }
  void set(MemoryAccess field, Node* value);

  ObjectPlan plan;
  Inputs values;  // Unboxed, and perhaps virtual too.
};

struct VirtualEntry {
  Node* node;
  std::shared_ptr<const VirtualObject> contents;  // Paths share it, so a change makes a copy.
  Node* allocation = nullptr;
};

struct KnownShape {
  bool operator==(const KnownShape&) const = default;

  Node* object;
  uint32_t shape;
  Node* token;
};

class Path {
 public:
  bool is_reachable() const { return block != nullptr; }
  // Takes a value into the next merge.
  void carry(Node* value) { result = value; }

 private:
  friend class Checkpoints;
  friend class Counters;
  friend class Flow;
  friend class Registers;
  friend class Shapes;
  friend class Virtuals;

  VirtualEntry* find(const Node* node);
  Node* current(Node* node);
  void forget_unreachable_virtuals();

  Block* block = nullptr;
  Node* result = nullptr;
  std::vector<Node*> slots;  // Of all inlined frames; null where dead.
  std::vector<VirtualEntry> virtuals;
  std::vector<KnownShape> shapes;
  Node* checkpoint = nullptr;
  bool has_prepared_calls = false;
};

// The value that a node was narrowed from.
inline Node* original(Node* node) {
  while (node->is(Op::kUnbox)) node = node->inputs[0];
  return node;
}

template <class T>
T* constant_as(const Node* node) {
  return node->is_constant() && node->rep != Rep::kWord ? value_of(node).try_as<T>() : nullptr;
}

inline Object* constant_object(const Node* node) {
  return node->is_constant() && value_of(node).is_object() ? value_of(node).as_object() : nullptr;
}

constexpr uint64_t mix_key(uint64_t key, uint64_t part) {
  return (key ^ key >> 31 ^ part) * 0x9E3779B97F4A7C15 + 1;
}

}  // namespace tercel::ir
