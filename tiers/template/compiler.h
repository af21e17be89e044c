#pragma once

// From bytecode to template code.

#include "tiers/template/template_code.h"

namespace tercel::templates {

// Code for a function's present feedback, with its entry at the start. The memory is empty on failure.
Version compile_version(FunctionCode& code, const TemplateCode* owner);

}  // namespace tercel::templates
