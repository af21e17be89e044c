#pragma once

// Splitting and merging paths. It alone makes blocks and their edges, and a merge makes a phi for each value
// that differs.
//
// There is one present path, to which nodes are added. The others are held by whoever split them off, or wait
// at the instruction that they jump to.

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <span>

#include "engine/vm/core/linked_instruction.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

class Flow {
 public:
  // In place of an instruction: the end of an inlined function.
  static constexpr const Instruction* kReturn = nullptr;

  Flow(Builder& builder, Path& path) : b_(builder), path_(path) {}

  bool is_reachable() const { return path_.is_reachable(); }
  void begin();
  Node* append(Node* node);
  // For a node that nothing uses.
  static void remove(Node* node) { std::erase(node->block->nodes, node); }
  // After a node that ends its block, and leads nowhere.
  void end() { path_ = {}; }

  // Goes on where the condition is true, and gives the path on which it is false.
  Path split(Node* condition, Likelihood likelihood = Likelihood::kEven);
  // Gives `take` a path for each different one of `cases`, and goes on where the index names none.
  void split_by_index(Node* index, std::span<const int32_t> cases,
                      absl::FunctionRef<void(int32_t, Path)> take);
  // Takes the present path away, with a result.
  Path leave(Node* result = nullptr);
  // What the present path was taken away with.
  Node* result() { return path_.current(path_.result); }
  // The present path has ended, or has been taken away.
  void resume(Path path);
  void swap(Path& other) { std::swap(path_, other); }
  // Goes on from all these paths, and gives their result.
  Node* merge(std::vector<Path> paths);
  // Whether the value is a phi of the last merge, and nothing has had a side effect since before its paths
  // split. A guard on the value may then be made on each of them instead.
  bool is_just_merged(const Node* value) const;
  // For such a phi: adds `narrow(input)` to the end of each path, and gives a phi of the results.
  Node* narrow_on_each_path(Node* phi, Type type, absl::FunctionRef<Node*(Node*)> narrow);

  // These two are for targets in the present function.
  void wait_at(const Instruction* target, Path path);
  std::vector<Path> take_waiting(const Instruction* target);

  // Starts a loop's header, where nothing is known that an iteration might change.
  Block* begin_loop();
  void end_loop(Block* header);

 private:
  template <class Get>
  static Inputs collect(std::vector<Path>& paths, Get get);
  static Inputs collect_field(std::vector<Path>& paths, const Node* object, size_t field);
  static bool is_alike(std::vector<Path>& paths, const Node* object);
  static bool agree_on_slot(const std::vector<Path>& paths, size_t slot);
  Block* start_block(Block* predecessor);
  void allocate_differing(std::vector<Path>& paths);
  Node* merge_values(std::vector<Path>& paths, Block* block, const Inputs& values);

  Builder& b_;
  Path& path_;
  struct {
    const Block* block = nullptr;
    const Node* checkpoint = nullptr;
  } last_merge_;
  // By Body::level and target.
  absl::flat_hash_map<std::pair<uint32_t, const Instruction*>, std::vector<Path>> waiting_;
};

}  // namespace tercel::ir
