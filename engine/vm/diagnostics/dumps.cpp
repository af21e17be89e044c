// Choosing the functions to dump, and heading their listings.

#include "engine/vm/diagnostics/dumps.h"

#include <absl/strings/str_cat.h>

#include "engine/vm/core/runtime.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/source_quotes.h"

namespace tercel {

bool wants_dump(FunctionCode& code, uint8_t kind) {
  const RuntimeOptions& options = runtime().options;
  if (!(options.dump_kinds & kind)) return false;
  return options.dump_only.empty() ? !code.script->is_builtin
                                   : locate(&code, nullptr).function == options.dump_only;
}

std::string describe_code(FunctionCode& code) {
  const SourceLocation place = locate(&code, nullptr);
  return absl::StrCat(display_name(code), " at ", place.file, ":", place.line, ":", place.column);
}

std::string print_bytecode(FunctionCode& code) {
  const auto source_line = [&](uint32_t offset) { return describe_line(code, *code.bytecode->at(offset)); };
  return absl::StrCat("bytecode of ", describe_code(code), ", ", code.frame_size, " registers\n",
                      print_code(code.shared(), source_line));
}

}  // namespace tercel
