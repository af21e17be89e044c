// Which prelinked functions a runtime keeps, and for how long.

#include "engine/vm/core/prelinked.h"

#include <algorithm>

#include "engine/vm/core/runtime.h"

namespace tercel {

namespace {

// A full collection marks all their constants in one pause.
constexpr size_t kMaxBytes = size_t{4} << 20;
// They take no more than this share of a memory limit.
constexpr size_t kLimitShare = 32;

}  // namespace

size_t Prelinked::bytes() const {
  return 2 * sizeof *this + std::span(words).size_bytes() + std::span(constants).size_bytes() +
         std::span(left_offsets).size_bytes();
}

bool PrelinkedCodes::wants(const Script& script, const Code& code) {
  Runtime& self = runtime();
  // A rewind would free the constants.
  if (!script.is_repeated || self.heap.has_savepoint() || self.source_uses[&script.source()] < 2)
    return false;
  const size_t used = self.prelinked ? self.prelinked->bytes_ : 0;
  const size_t wanted = code.size() + code.constants.count() * sizeof(Value);
  return used + wanted <= std::min(kMaxBytes, self.heap.limit() / kLimitShare) &&
         self.heap.has_room_for(2 * wanted);
}

void PrelinkedCodes::keep(const FunctionCode& function, Prelinked&& prelinked) {
  Runtime& self = runtime();
  if (!self.prelinked) self.prelinked = std::make_shared<PrelinkedCodes>(self.heap);
  PrelinkedCodes& codes = *self.prelinked;
  // Young collections can then pass them by.
  for (const Value constant : prelinked.constants) {
    if (constant.is_cell()) self.heap.tenure(constant.as<Cell>());
  }
  const size_t bytes = prelinked.bytes();
  if (!codes.by_function_.try_emplace(function.parsed, std::move(prelinked)).second) return;
  codes.by_source_[&function.script->source()].push_back(function.parsed);
  codes.bytes_ += bytes;
  self.heap.charge(bytes);
}

Prelinked* PrelinkedCodes::find(const FunctionCode& function) {
  PrelinkedCodes* codes = runtime().prelinked.get();
  if (!codes) return nullptr;
  const auto found = codes->by_function_.find(function.parsed);
  return found == codes->by_function_.end() ? nullptr : &found->second;
}

void PrelinkedCodes::forget(const compile::Source& source) {
  const auto functions = by_source_.extract(&source);
  if (!functions) return;
  for (const syntax::FunctionSummary* function : functions.mapped()) {
    const size_t bytes = by_function_.extract(function).mapped().bytes();
    bytes_ -= bytes;
    Heap::current().refund(bytes);
  }
}

void PrelinkedCodes::trace(Marker& marker) {
  if (!marker.is_full()) return;
  for (const auto& [function, prelinked] : by_function_) {
    for (const Value constant : prelinked.constants) marker.mark(constant);
  }
}

}  // namespace tercel
