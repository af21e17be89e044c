#pragma once

// The node that each bytecode register holds on the present path. A dead register holds none, so that
// checkpoints and merges keep nothing for it.

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "ir/builder/parts/cursor.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

class Registers {
 public:
  Registers(Builder& builder, Path& path) : b_(builder), path_(path) {}

  // These are for the present function's registers, and give a virtual object's allocation if it has one.
  Node* get(Register index);
  Node* input(int index);
  void set(Register index, Node* value) { slot(index) = value; }
  void set_output(Node* value);
  // As it is held, or null if it is dead.
  Node* peek(const Body& body, int index) const { return path_.slots[body.origin + index]; }
  // From here on, registers that hold `value` hold `better`.
  Node* refine(Node* value, Node* better);
  void replace_each(absl::FunctionRef<Node*(Node*)> replace);
  void prune(const RegisterSet& live);
  void prune_for_call();

  size_t count() const { return path_.slots.size(); }
  // Makes this function's registers the last ones.
  void end_with(const Body& body) {
    path_.slots.resize(body.origin + kFirstArgumentRegister + body.argument_slots);
  }

  // A resident parameter keeps its value in its slot of the frame, so that exits need not write it.
  void make_resident(const Node* parameter);
  void end_residence(const Node* parameter) { resident_.erase(parameter); }
  // The slot of a value that is one.
  std::optional<int> home_of(Node* value) const;

 private:
  Node*& slot(Register index);

  Builder& b_;
  Path& path_;
  absl::flat_hash_set<const Node*> resident_;
};

}  // namespace tercel::ir
