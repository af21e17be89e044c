// Sets up the parts of a compile, and collects its result.

#include "engine/compiler/compiler.h"

#include "engine/compiler/functions.h"

namespace tercel::compile {

Outcome compile_function(const syntax::FunctionBody& body, syntax::Text source, const Options& options) {
  auto code = std::make_unique<Code>();
  Unit unit(*code, body, source, options);
  if (unit.limits.can_descend()) compile_whole(unit);
  if (unit.limits.status() != Status::kDone) return {unit.limits.status(), unit.limits.message()};
  unit.out.finish();
  code->register_count = unit.registers.most_used();
  code->parameter_count = unit.registers.parameter_count();
  return {.code = std::move(code)};
}

}  // namespace tercel::compile
