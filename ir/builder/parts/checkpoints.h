#pragma once

// A checkpoint holds all that an exit needs to rebuild the interpreter's frames.
//
// A guard exits to the latest checkpoint: any earlier point since which nothing visible has happened. The
// interpreter redoes the work from there, and records the feedback that was missing. So an instruction does
// all its guards before its first side effect, and whatever has one must say so. In `p.x = a + b + c`, the
// guards of both additions and of p's shape share the checkpoint before the first addition, and the store
// ends it.

#include <absl/functional/function_ref.h>

#include "ir/builder/parts/path.h"

namespace tercel::ir {

class Checkpoints {
 public:
  Checkpoints(Builder& builder, Path& path) : b_(builder), path_(path) {}

  // The one for a guard here. If there is none, the new one is before the present instruction.
  Node* current();
  // The interpreter must not do again what has just been built.
  void note_effect() { path_.checkpoint = nullptr; }
  // The present instruction is over, and has given `result`.
  void resume_after(Node* result) { path_.checkpoint = capture(result); }
  // For stores that nothing can see.
  void without_effects(absl::FunctionRef<void()> build) {
    Node* const unchanged = path_.checkpoint;
    build();
    path_.checkpoint = unchanged;
  }

 private:
  Node* capture(Node* result);

  Builder& b_;
  Path& path_;
  // By the id of a node: its place in the last checkpoint that held it.
  std::vector<uint32_t> places_;
};

}  // namespace tercel::ir
