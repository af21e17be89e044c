#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "gc/code_memory.h"
#include "tiers/control/heat.h"

namespace tercel {

// The machine code that the template compiler has made for one function.
class TemplateCode {
 public:
  // Null if the system refuses executable memory. It neither allocates cells nor collects.
  static std::unique_ptr<TemplateCode> compile(FunctionCode& code);

  Entry entry() const { return reinterpret_cast<Entry>(const_cast<uint8_t*>(memory_.executable())); }
  // Goes on at the target of a Loop or of a SaveFrame, with the frame as it stands.
  Continuation continue_at(const Instruction* target) const;
  // The bytes to charge to the memory limit.
  size_t size() const { return memory_.size(); }

 private:
  CodeMemory memory_;
  uint32_t continuation_offset_ = 0;
  // In order, with their offsets in the code.
  std::vector<std::pair<const Instruction*, uint32_t>> entrances_;
};

}  // namespace tercel
