#include "tiers/optimizing/quick/quick_backend.h"

#include "gc/code_memory.h"
#include "tiers/optimizing/quick/emitter.h"

namespace tercel {

namespace {

struct QuickCode final : MachineCode {
  CodeMemory memory;
};

class QuickBackend final : public Backend, asmjit::ErrorHandler {
 public:
  std::unique_ptr<MachineCode> compile(const ir::Graph& graph, BackendOptions options,
                                       std::string& listing) override {
    asmjit::StringLogger logger;
    asmjit::CodeHolder holder;
    holder.init(asmjit::Environment::host());
    holder.setErrorHandler(this);
    if (options.lists_assembly) holder.setLogger(&logger);
    auto code = std::make_unique<QuickCode>();
    quick::Emitter(graph, holder, *code).run();
    TERCEL_CHECK(!holder.hasUnresolvedLinks() && !holder.hasRelocEntries());

    code->size = holder.codeSize();
    code->memory = CodeMemory::allocate(code->size);
    if (!code->memory) return nullptr;
    holder.copyFlattenedData(code->memory.writable(), code->memory.size());
    const auto start = reinterpret_cast<uintptr_t>(code->memory.executable());
    code->entry = reinterpret_cast<Entry>(start);
    for (ExitPoint& exit : code->exits) exit.return_address += start;
    code->exits.shrink_to_fit();
    code->locations.shrink_to_fit();
    listing += logger.data();
    return code;
  }

 private:
  void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
    check_failed(message, __FILE__, __LINE__);
  }
};

}  // namespace

bool can_run_quick_code() {
  if (asmjit::Environment::host().arch() != asmjit::Arch::kX64) return false;
  const auto& features = asmjit::CpuInfo::host().features().x86();
  return features.hasAVX() && features.hasBMI2() && features.hasLZCNT();
}

Backend* create_quick_backend() { return new QuickBackend; }

}  // namespace tercel
