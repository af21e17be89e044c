// Runs the emitter, and owns the code that it makes.

#include "tiers/optimizing/quick/quick_backend.h"

#include "tiers/assembler/code_memory.h"
#include "tiers/optimizing/quick/emitter.h"

namespace tercel {

namespace {

struct QuickCode final : MachineCode {
  CodeMemory memory;
};

class QuickBackend final : public Backend {
 public:
  std::unique_ptr<MachineCode> compile(const ir::Graph& graph, BackendOptions options,
                                       std::string& listing) override {
    masm::MacroAssembler masm(options.lists_assembly);
    auto code = std::make_unique<QuickCode>();
    code->memory =
        quick::Emitter(graph, masm, *code, options.has_few_registers ? quick::kFewRegs : quick::kAllocatable)
            .run();
    if (!code->memory) return nullptr;
    code->size = code->memory.size();
    code->entry = std::bit_cast<Entry>(code->memory.executable());
    code->exits.shrink_to_fit();
    code->locations.shrink_to_fit();
    listing += masm.listing();
    return code;
  }
};

}  // namespace

bool can_run_quick_code() { return masm::has_optional_operations(); }

Backend* create_quick_backend() { return new QuickBackend; }

}  // namespace tercel
