// Makes blocks, and merges what paths know. A virtual object survives a merge if it is alike on all.

#include "ir/builder/parts/flow.h"

#include <algorithm>

#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"

namespace tercel::ir {

namespace {

bool all_same(const Inputs& values) {
  return std::all_of(values.begin(), values.end(), [&](const Node* value) { return value == values[0]; });
}

}  // namespace

void Flow::begin() { path_.block = b_.graph.add_block(); }

Node* Flow::append(Node* node) {
  node->block = path_.block;
  return path_.block->nodes.emplace_back(node);
}

void Flow::resume(Path path) {
  TERCEL_ASSERT(!is_reachable() || path_.block->nodes.back()->has(kEnds));
  path_ = std::move(path);
}

void Flow::wait_at(const Instruction* target, Path path) {
  waiting_[{b_.cursor.body().level, target}].push_back(std::move(path));
}

std::vector<Path> Flow::take_waiting(const Instruction* target) {
  auto entry = waiting_.extract({b_.cursor.body().level, target});
  return entry ? std::move(entry.mapped()) : std::vector<Path>();
}

Block* Flow::begin_loop() {
  emit(b_, {.op = Op::kJump});
  b_.shapes.forget_all();
  b_.checkpoints.note_effect();
  return path_.block = start_block(path_.block);
}

void Flow::end_loop(Block* header) {
  emit(b_, {.op = Op::kJump});
  path_.block->successors.push_back(header);
  header->predecessors.push_back(path_.block);
  end();
}

void Flow::split_by_index(Node* index, std::span<const int32_t> cases,
                          absl::FunctionRef<void(int32_t, Path)> take) {
  emit(b_, {.op = Op::kSwitch, .inputs = {index}});
  Block* origin = path_.block;
  absl::flat_hash_map<int32_t, Block*> blocks;
  for (const int32_t each : cases) {
    if (Block* shared = blocks[each]) {
      origin->successors.push_back(shared);
      continue;
    }
    Path path = path_;
    blocks[each] = path.block = start_block(origin);
    take(each, std::move(path));
  }
  path_.block = start_block(origin);
}

// What `get(path)` stands for on each path. Empty if it is dead on any.
template <class Get>
Inputs Flow::collect(std::vector<Path>& paths, Get get) {
  Inputs values;
  for (Path& path : paths) {
    Node* value = get(path);
    if (!value) return {};
    values.push_back(path.current(value));
  }
  return values;
}

Inputs Flow::collect_field(std::vector<Path>& paths, const Node* object, size_t field) {
  return collect(paths, [&](Path& path) { return path.find(object)->contents->values[field]; });
}

// Whether it is dead on all paths, or holds the same real value. Most slots do.
bool Flow::agree_on_slot(const std::vector<Path>& paths, size_t slot) {
  const Node* first = paths[0].slots[slot];
  for (size_t i = 1; i < paths.size(); ++i) {
    if (paths[i].slots[slot] != first) return false;
  }
  return !first || !first->is(Op::kVirtual);
}

// Whether a virtual object has the same fields and shape on all paths.
bool Flow::is_alike(std::vector<Path>& paths, const Node* object) {
  const VirtualObject& first = *paths[0].find(object)->contents;
  for (Path& path : paths) {
    if (path.find(object)->contents->plan != first.plan) return false;
  }
  for (size_t i = 0; i < first.values.size(); ++i) {
    if (first.plan.fields[i].place == Place::kShape && !all_same(collect_field(paths, object, i)))
      return false;
  }
  return true;
}

Block* Flow::start_block(Block* predecessor) {
  Block* block = b_.graph.add_block();
  block->predecessors.push_back(predecessor);
  predecessor->successors.push_back(block);
  return block;
}

Path Flow::split(Node* condition, Likelihood likelihood) {
  if (condition->is_constant()) return condition->constant_bits() ? Path() : leave();
  emit(b_, {.op = Op::kBranch, .inputs = {condition}, .detail = likelihood});
  Path other = path_;
  path_.block = start_block(other.block);
  other.block = start_block(other.block);
  return other;
}

Path Flow::leave(Node* result) {
  path_.result = result;
  return std::exchange(path_, {});
}

Node* Flow::merge(std::vector<Path> paths) {
  std::erase_if(paths, [](const Path& path) { return !path.block; });
  if (paths.size() <= 1) {
    path_ = paths.empty() ? Path() : std::move(paths[0]);
    Node* result = std::exchange(path_.result, nullptr);
    return result ? path_.current(result) : undefined(b_);
  }
  allocate_differing(paths);

  Path merged;
  merged.block = b_.graph.add_block();
  merged.checkpoint = paths[0].checkpoint;
  std::vector<Node*> reached;
  const auto merge_place = [&](const Inputs& values) {
    Node* value = merge_values(paths, merged.block, values);
    if (value && value->is(Op::kVirtual) && std::find(reached.begin(), reached.end(), value) == reached.end())
      reached.push_back(value);
    return value;
  };
  Node* result = merge_place(collect(paths, [](const Path& path) { return path.result; }));
  // Each slot is read before it is written, so those of the first path can become the merged ones.
  for (size_t i = 0; i < paths[0].slots.size(); ++i) {
    if (!agree_on_slot(paths, i))
      paths[0].slots[i] = merge_place(collect(paths, [&](const Path& path) { return path.slots[i]; }));
  }
  merged.slots = std::move(paths[0].slots);
  for (size_t i = 0; i < reached.size(); ++i) {
    std::shared_ptr<const VirtualObject> contents = paths[0].find(reached[i])->contents;
    Inputs values;
    for (size_t field = 0; field < contents->values.size(); ++field)
      values.push_back(merge_place(collect_field(paths, reached[i], field)));
    if (values != contents->values)
      contents = std::make_shared<VirtualObject>(VirtualObject{contents->plan, values});
    merged.virtuals.push_back({reached[i], std::move(contents)});
  }
  // The instruction in progress, or an open loop, may still ask about objects that no register holds, or that
  // have become real meanwhile.
  for (const VirtualEntry& entry : paths[0].virtuals) {
    const Inputs allocations = collect(paths, [&](Path& path) {
      const VirtualEntry* other = path.find(entry.node);
      return other ? other->allocation : nullptr;
    });
    if (!allocations.empty()) {
      merged.virtuals.push_back({entry.node, entry.contents, merge_values(paths, merged.block, allocations)});
      continue;
    }
    const auto agrees = [&](Path& path) {
      const VirtualEntry* other = path.find(entry.node);
      return other && other->contents == entry.contents && other->allocation == entry.allocation;
    };
    if (!merged.find(entry.node) && std::all_of(paths.begin(), paths.end(), agrees))
      merged.virtuals.push_back(entry);
  }

  merged.shapes = std::move(paths[0].shapes);
  merged.has_prepared_calls = std::ranges::all_of(paths, &Path::has_prepared_calls);
  for (Path& path : paths) {
    if (&path != paths.data())
      std::erase_if(merged.shapes, [&](const KnownShape& known) {
        return std::ranges::find(path.shapes, known) == path.shapes.end();
      });
    if (path.checkpoint != merged.checkpoint) merged.checkpoint = nullptr;
    path_.block = path.block;
    emit(b_, {.op = Op::kJump});
    path.block->successors.push_back(merged.block);
    merged.block->predecessors.push_back(path.block);
  }
  path_ = std::move(merged);
  last_merge_ = {path_.block, path_.checkpoint};
  return result ? result : undefined(b_);
}

bool Flow::is_just_merged(const Node* value) const {
  return value->is(Op::kPhi) && value->block == path_.block && path_.block == last_merge_.block &&
         path_.checkpoint && path_.checkpoint == last_merge_.checkpoint;
}

Node* Flow::narrow_on_each_path(Node* phi, Type type, absl::FunctionRef<Node*(Node*)> narrow) {
  Block* const merged = phi->block;
  Inputs inputs;
  for (size_t i = 0; i < phi->inputs.size(); ++i) {
    path_.block = merged->predecessors[i];
    Node* const jump = path_.block->nodes.back();
    path_.block->nodes.pop_back();
    inputs.push_back(narrow(phi->inputs[i]));
    append(jump);
  }
  path_.block = merged;
  Node* narrowed = b_.graph.add(
      {.op = Op::kPhi, .rep = rep_for(type), .type = type, .inputs = std::move(inputs), .block = merged});
  return *merged->nodes.insert(merged->nodes.begin(), narrowed);
}

// A phi needs real objects. Making one may change what other values stand for, so this repeats.
void Flow::allocate_differing(std::vector<Path>& paths) {
  const auto has_virtual = [](const Path& path) {
    return std::ranges::any_of(path.virtuals, [](const VirtualEntry& entry) { return !entry.allocation; });
  };
  for (bool changed = std::ranges::any_of(paths, has_virtual); changed;) {
    changed = false;
    std::vector<Inputs> pending = {collect(paths, [](const Path& path) { return path.result; })};
    for (size_t i = 0; i < paths[0].slots.size(); ++i) {
      if (!agree_on_slot(paths, i))
        pending.push_back(collect(paths, [&](const Path& path) { return path.slots[i]; }));
    }
    absl::flat_hash_set<const Node*> visited;
    while (!pending.empty() && !changed) {
      const Inputs values = std::move(pending.back());
      pending.pop_back();
      if (std::none_of(values.begin(), values.end(),
                       [](const Node* value) { return value->is(Op::kVirtual); }))
        continue;
      if (all_same(values) && is_alike(paths, values[0])) {
        const size_t fields =
            visited.insert(values[0]).second ? paths[0].find(values[0])->contents->values.size() : 0;
        for (size_t i = 0; i < fields; ++i) pending.push_back(collect_field(paths, values[0], i));
        continue;
      }
      for (size_t i = 0; i < paths.size(); ++i) {
        std::swap(path_, paths[i]);
        b_.virtuals.allocate(values[i]);
        std::swap(path_, paths[i]);
      }
      changed = true;
    }
  }
}

Node* Flow::merge_values(std::vector<Path>& paths, Block* block, const Inputs& values) {
  if (values.empty()) return nullptr;
  if (all_same(values)) return values[0];
  if (std::all_of(values.begin(), values.end(),
                  [&](Node* value) { return original(value) == original(values[0]); })) {
    if (std::any_of(values.begin(), values.end(),
                    [&](const Node* value) { return value->type != values[0]->type; }))
      return original(values[0]);
  }
  Node phi{.op = Op::kPhi, .range = values[0]->range, .block = block};
  for (const Node* value : values) {
    phi.type |= value->type;
    phi.range = {std::min(phi.range.min, value->range.min), std::max(phi.range.max, value->range.max)};
  }
  phi.rep = values[0]->rep == Rep::kWord ? Rep::kWord : rep_for(phi.type);
  if (phi.rep == Rep::kDouble) phi.type = kNumberType;
  for (size_t i = 0; i < paths.size(); ++i) {
    std::swap(path_, paths[i]);
    phi.inputs.push_back(phi.rep == Rep::kWord ? values[i] : unbox(b_, values[i], phi.type));
    std::swap(path_, paths[i]);
  }
  return block->nodes.emplace_back(b_.graph.add(std::move(phi)));
}

}  // namespace tercel::ir
