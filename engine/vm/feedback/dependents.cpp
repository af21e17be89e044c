// What the end of a watched fact does to the caches and the optimized code that rely on it.

#include "engine/object/watches.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/feedback/caches.h"

namespace tercel {

namespace {

Explanation explain(Fact fact, Reason what) {
  const Name* name = fact.name() != 0 ? cell_at<Name>(fact.name()) : nullptr;
  const CellKind kind = fact.subject != 0 ? kind_of(cell_at(fact.subject)) : CellKind::kObject;
  if (kind == CellKind::kBinding) name = cell_at<Binding>(fact.subject)->name;
  if (kind == CellKind::kString || kind == CellKind::kSymbol) name = cell_at<Name>(fact.subject);
  Explanation why(what, {name ? "`" + PropertyKey::from_name(name).describe() + "`" : "an object"});
  StackWalker walker;
  for (Activation call{}; runtime().options.trace_kinds != 0 && !why.culprit_code && walker.next(call);) {
    if (call.code && !call.code->script->is_builtin)
      std::tie(why.culprit_code, why.culprit) = std::pair(call.code, call.instruction);
  }
  return why;
}

}  // namespace

void notify_dependent(const Dependent& dependent, const Fact& fact, Reason what, const Fact& cause) {
  if (dependent.kind == Dependent::Kind::kOptimizedCode)
    return runtime().tiers->invalidate(dependent.detail, explain(cause, what));
  if (dependent.kind == Dependent::Kind::kMegamorphicCache) return runtime().megamorphic->forget(fact.detail);
  clear_cache(cell_at<FunctionCode>(dependent.cell)->bytecode->at(dependent.detail));
  runtime().watches->fire(Fact::cache(cell_at(dependent.cell), dependent.detail), what, cause);
}

}  // namespace tercel
