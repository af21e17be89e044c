#include "tiers/template/template_code.h"

namespace tercel {

std::unique_ptr<TemplateCode> TemplateCode::compile(FunctionCode&) { return nullptr; }

Continuation TemplateCode::continue_at(const Instruction*) const { return {}; }

}  // namespace tercel
