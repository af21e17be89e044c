// Lookups in a path's virtual objects.

#include "ir/builder/parts/path.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace tercel::ir {

Node* find_field(const ObjectPlan& plan, const Inputs& values, MemoryAccess wanted) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (plan.fields[i].offset == wanted.offset && plan.fields[i].width == wanted.width) return values[i];
  }
  return nullptr;
}

void VirtualObject::set(MemoryAccess field, Node* value) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (plan.fields[i].offset != field.offset) continue;
    values[i] = value;
    return;
  }
  plan.fields.push_back(field);
  values.push_back(value);
}

VirtualEntry* Path::find(const Node* node) {
  const auto found = std::find_if(virtuals.rbegin(), virtuals.rend(),
                                  [&](const VirtualEntry& entry) { return entry.node == node; });
  return found == virtuals.rend() ? nullptr : &*found;
}

Node* Path::current(Node* node) {
  if (!node->is(Op::kVirtual)) return node;
  const VirtualEntry* entry = find(node);
  TERCEL_CHECK(entry != nullptr);
  return entry->allocation ? entry->allocation : node;
}

void Path::forget_unreachable_virtuals() {
  absl::flat_hash_set<const Node*> reached;
  for (std::vector<Node*> pending = slots; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (!node || !node->is(Op::kVirtual) || !reached.insert(node).second) continue;
    const VirtualEntry& entry = *find(node);
    if (!entry.allocation)
      pending.insert(pending.end(), entry.contents->values.begin(), entry.contents->values.end());
  }
  std::erase_if(virtuals, [&](const VirtualEntry& entry) { return !reached.contains(entry.node); });
}

}  // namespace tercel::ir
