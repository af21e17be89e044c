// Words explanations, and sends events to the host.

#include "engine/vm/core/trace_event.h"

#include <absl/strings/str_replace.h>

#include "engine/vm/core/function_code.h"
#include "engine/vm/core/runtime.h"
#include "engine/vm/core/stack_walker.h"

namespace tercel {

std::string Explanation::text() const {
  static constexpr const char* kTexts[] = {
#define REASON(Name, cause, text) text,
#include "engine/base/reasons.def"
  };
  const auto detail = [this](size_t index) { return index < details.size() ? details[index] : ""; };
  return absl::StrReplaceAll(kTexts[static_cast<size_t>(reason)],
                             {{"$0", detail(0)}, {"$1", detail(1)}, {"$2", detail(2)}});
}

void trace_event(const char* name, FunctionCode* code, const Instruction* instruction, const Explanation& why,
                 std::vector<TraceEvent::Field> fields) {
  SourceLocation place = locate(code, instruction);
  if (code->form == FunctionForm::kTopLevel) place.function = display_name(*code);
  fields.push_back({"reason", why.text()});
  fields.push_back({"cause", cause_of(why.reason)});
  if (why.culprit_code) {
    SourceLocation culprit = locate(why.culprit_code, why.culprit);
    fields.insert(fields.end(), {{"culprit_file", std::move(culprit.file)},
                                 {"culprit_line", culprit.line},
                                 {"culprit_column", culprit.column}});
  }
  if (instruction) {
    const SourceLocation start = locate(code, nullptr);
    fields.push_back({"function_line", start.line});
    fields.push_back({"function_column", start.column});
  }
  TraceEvent event{
      name, 0, std::move(place.function), std::move(place.file), place.line, place.column, std::move(fields)};
  runtime().trace(event);
}

}  // namespace tercel
