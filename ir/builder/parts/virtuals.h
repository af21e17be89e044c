#pragma once

// Escape analysis. An allocation first exists only in the builder, as a virtual object, whose loads and
// stores make no nodes. It is made on the path where it escapes, and a checkpoint describes it so that an
// exit can make it.
//
// In `const p = {x}; return rare ? p : p.x`, only the rare path allocates. A node that takes a virtual object
// as an input makes it real, so no lowering can forget to.

#include <absl/functional/function_ref.h>

#include "ir/builder/parts/path.h"

namespace tercel::ir {

class Virtuals {
 public:
  Virtuals(Builder& builder, Path& path) : b_(builder), path_(path) {}

  Node* create(VirtualObject contents);
  // The allocation that a virtual object has become; otherwise the node itself.
  Node* current(Node* node) { return path_.current(node); }
  // Null unless it is still virtual.
  const VirtualObject* contents_of(Node* node);
  void set_field(Node* object, MemoryAccess field, Node* value);
  Node* allocate(Node* value);
  // Makes all of them real if too many are in use.
  void begin_instruction();

  // For loops: makes the others real, and gives those that are left.
  std::vector<VirtualEntry> keep_only(absl::FunctionRef<bool(const Node*)> may_stay);
  // As contents_of, for an object that the path may have forgotten.
  const VirtualObject* if_still_virtual(const Node* object);

 private:
  Builder& b_;
  Path& path_;
  // Tells apart the objects that one instruction makes.
  uint32_t virtuals_made_ = 0;
};

}  // namespace tercel::ir
