#include "engine/vm/watches.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "engine/bytecode/function_code.h"
#include "engine/vm/caches.h"
#include "engine/vm/stack_trace.h"
#include "engine/vm/tiers.h"

namespace tercel {

namespace {

bool is_cell_index(uint32_t number) { return number >= kRegionBias >> kCellShift; }

void remove_duplicates(std::vector<Dependent>& dependents) {
  std::sort(dependents.begin(), dependents.end());
  dependents.erase(std::unique(dependents.begin(), dependents.end()), dependents.end());
}

Explanation explain(Fact fact, Reason what) {
  const Name* name = is_cell_index(fact.detail) ? cell_at<Name>(fact.detail) : nullptr;
  if (is_cell_index(fact.subject) && kind_of(cell_at(fact.subject)) == CellKind::kBinding) {
    name = cell_at<Binding>(fact.subject)->name;
  }
  Explanation why(what, {name ? "`" + PropertyKey::from_name(name).describe() + "`" : "an object"});
  StackWalker walker;
  for (Activation call{}; runtime().options.trace_kinds != 0 && !why.culprit_code && walker.next(call);) {
    if (call.code && !call.code->script->is_builtin)
      std::tie(why.culprit_code, why.culprit) = std::pair(call.code, call.instruction);
  }
  return why;
}

void notify(Fact fact, const std::vector<Dependent>& dependents, Reason what, Fact cause) {
  for (const Dependent& dependent : dependents) {
    switch (dependent.kind) {
      case Dependent::Kind::kCache:
        clear_cache(cell_at<FunctionCode>(dependent.cell)->bytecode->at(dependent.detail));
        runtime().watches->fire(Fact::cache(cell_at(dependent.cell), dependent.detail), what, cause);
        break;
      case Dependent::Kind::kMegamorphicCache: runtime().megamorphic->forget(fact.detail); break;
      case Dependent::Kind::kOptimizedCode:
        runtime().tiers->invalidate(dependent.detail, explain(cause, what));
        break;
      case Dependent::Kind::kProtocol: {
        auto* realm = cell_at<Realm>(dependent.cell);
        realm->broken_protocols[dependent.detail] = true;
        runtime().watches->fire(Fact::protocol(*realm, static_cast<Protocol>(dependent.detail)), what, cause);
        break;
      }
    }
  }
}

}  // namespace

struct Watches::Table : absl::flat_hash_map<uint32_t, absl::flat_hash_map<uint32_t, std::vector<Dependent>>> {
};

Watches::Watches() : table_(std::make_unique<Table>()) {}
Watches::~Watches() = default;

void Watches::add(Fact fact, Dependent dependent) {
  // A young collection does not sweep this table.
  for (const uint32_t index : {fact.subject, fact.detail, dependent.cell}) {
    if (is_cell_index(index)) Heap::current().tenure(cell_at(index));
  }
  std::vector<Dependent>& dependents = (*table_)[fact.subject][fact.detail];
  if (!dependents.empty() && dependents.back() == dependent) return;
  if (dependents.size() == dependents.capacity() && dependents.size() >= 8) {
    remove_duplicates(dependents);
    dependents.reserve(dependents.size() * 2);
  }
  dependents.push_back(dependent);
}

bool Watches::fire(Fact fact, Reason what, Fact cause) {
  const auto subject = table_->find(fact.subject);
  if (subject == table_->end()) return false;
  const auto watch = subject->second.extract(fact.detail);
  if (!watch) return false;
  const NoCollection no_collection;
  notify(fact, watch.mapped(), what, cause);
  return true;
}

void Watches::fire_all(const Cell* subject, Reason what) {
  const auto watches = table_->extract(subject->index());
  if (!watches) return;
  const NoCollection no_collection;
  for (const auto& [detail, dependents] : watches.mapped())
    notify({subject->index(), detail}, dependents, what, {subject->index(), detail});
}

void Watches::sweep(const Marker& marker) {
  const auto is_dead = [&](uint32_t index) { return is_cell_index(index) && marker.is_dead(index); };
  absl::erase_if(*table_, [&](auto& subject) {
    if (is_dead(subject.first)) return true;
    absl::erase_if(subject.second, [&](auto& watch) {
      std::erase_if(watch.second, [&](const Dependent& dependent) { return is_dead(dependent.cell); });
      return is_dead(watch.first) || watch.second.empty();
    });
    return subject.second.empty();
  });
}

}  // namespace tercel
