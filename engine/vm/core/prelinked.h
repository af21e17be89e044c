#pragma once

// A server runs one source in context after context of a runtime. Nearly all that linking puts into a
// function is the same each time, since atoms belong to the runtime. So once two scripts share a source, the
// runtime keeps a copy of each function that it links, from before that has any feedback. Later scripts copy
// it, and link only the few instructions that name their own realm, such as those that make closures.

#include <absl/container/flat_hash_map.h>

#include "engine/vm/core/function_code.h"

namespace tercel {

struct Prelinked {
  size_t bytes() const;

  std::shared_ptr<const Code> code;
  std::vector<uint32_t> words;
  // For each entry of the pool: no cell of any realm. They stay alive for as long as any script has the
  // source.
  std::vector<Value> constants;
  std::vector<uint32_t> left_offsets;  // Of the instructions that are not linked.
};

class PrelinkedCodes final : Root {
 public:
  explicit PrelinkedCodes(Heap& heap) : Root(heap) {}

  static bool wants(const Script& script, const Code& code);
  static void keep(const FunctionCode& function, Prelinked&& prelinked);
  // Null if there is none. It is good until the next `keep`.
  static Prelinked* find(const FunctionCode& function);
  // No script has it any more.
  void forget(const compile::Source& source);

 private:
  void trace(Marker& marker) override;

  absl::flat_hash_map<const syntax::FunctionSummary*, Prelinked> by_function_;
  absl::flat_hash_map<const compile::Source*, std::vector<const syntax::FunctionSummary*>> by_source_;
  size_t bytes_ = 0;
};

}  // namespace tercel
