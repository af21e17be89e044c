// Lookups in what is kept of a function's scopes.

#include "engine/syntax/summary.h"

#include <algorithm>

namespace tercel::syntax {

const Binding* ScopeInfo::find(Text name) const {
  for (const std::span<const Binding> part :
       {bindings.first(lexical_count), bindings.subspan(lexical_count)}) {
    const auto binding = std::partition_point(
        part.begin(), part.end(), [&](const Binding& other) { return other.name->text.precedes(name); });
    if (binding != part.end() && binding->name->text == name) return &*binding;
  }
  return nullptr;
}

std::u16string setter_name(const Name* private_name) { return u"set " + private_name->text.to_utf16(); }

const Binding* ScopeInfo::find_setter(const Name* private_name) const {
  const std::u16string units = setter_name(private_name);
  return find(std::u16string_view(units));
}

const ScopeInfo* variable_scope(const ScopeInfo* scope) {
  while (scope && (!scope->is_dynamic || scope->kind == ScopeKind::With)) scope = scope->outer;
  return scope;
}

const FunctionSummary* FunctionSummary::receiver_owner() const {
  const FunctionSummary* function = this;
  while (function->borrows_receiver()) function = function->parent;
  return function;
}

FunctionSummary* FunctionSummary::find_function(uint32_t at_head) const {
  const auto found =
      std::partition_point(functions.begin(), functions.end(),
                           [&](const FunctionSummary* other) { return other->head < at_head; });
  return found != functions.end() && (*found)->head == at_head ? *found : nullptr;
}

ScopeInfo* FunctionSummary::find_scope(uint32_t at_start, ScopeKind of_kind) const {
  auto found = std::partition_point(scopes.begin(), scopes.end(),
                                    [&](const ScopeInfo* other) { return other->start < at_start; });
  for (; found != scopes.end() && (*found)->start == at_start; ++found) {
    if ((*found)->kind == of_kind) return *found;
  }
  return nullptr;
}

}  // namespace tercel::syntax
