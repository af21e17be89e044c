// The plugin: LLVM's passes and code generator, and ORC's linker.

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/StackMapParser.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormattedStream.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tiers/optimizing/backend.h"
#include "tiers/optimizing/llvm/target.h"
#include "tiers/optimizing/llvm/translator.h"

namespace tercel {

namespace {

// The graph arrives with its values numbered and its invariants hoisted, so little is left to do. Branches
// stay branches: most are predictable, and a select would make each load that follows wait for the test.
constexpr char kShortPipeline[] =
    "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>,jump-threading,"
    "instsimplify)";
constexpr char kVectorPipeline[] = "default<O2>";

// Machine passes that cost more time than they win on such code.
constexpr const char* kLlvmOptions[] = {"tercel",
                                        "-enable-misched=false",
                                        "-disable-machine-licm",
                                        "-disable-machine-cse",
                                        "-disable-early-taildup",
                                        "-disable-tail-duplicate",
                                        "-disable-branch-fold",
                                        "-disable-constant-hoisting",
                                        "-disable-mergeicmps",
                                        "-enable-patchpoint-liveness=false"};

constexpr uint64_t kCompilesPerCleanUp = 256;

struct LlvmCode final : MachineCode {
  ~LlvmCode() override { llvm::consumeError(tracker->remove()); }

  llvm::orc::ResourceTrackerSP tracker;
};

// Re-encodes LLVM's stack map, whose records are far larger. Addresses are left relative to the entry.
void read_stack_map(llvm::ArrayRef<uint8_t> bytes, MachineCode& code) {
  using Parser = llvm::StackMapParser<llvm::endianness::little>;
  const Parser map(bytes);
  for (const auto& record : map.records()) {
    code.exits.push_back({record.getInstructionOffset() + kExitCallSize,
                          reinterpret_cast<const ir::FrameState*>(record.getID()),
                          static_cast<uint32_t>(code.locations.size())});
    for (const auto& location : record.locations()) {
      const auto machine_register = static_cast<uint8_t>(location.getDwarfRegNum());
      if (location.getKind() == Parser::LocationKind::Register) {
        code.locations.push_back({Location::Kind::kRegister, machine_register, 0});
      } else if (location.getKind() == Parser::LocationKind::Indirect) {
        code.locations.push_back({Location::Kind::kStack, machine_register, location.getOffset()});
      } else {
        code.locations.push_back({Location::Kind::kConstant, 0, static_cast<int32_t>(code.constants.size())});
        const bool is_small = location.getKind() == Parser::LocationKind::Constant;
        code.constants.push_back(is_small ? static_cast<int32_t>(location.getSmallConstant())
                                          : map.getConstant(location.getConstantIndex()).getValue());
      }
    }
  }
  std::sort(code.exits.begin(), code.exits.end(),
            [](const ExitPoint& a, const ExitPoint& b) { return a.return_address < b.return_address; });
}

// The object has one function, so the addresses are offsets in it.
void read_line_table(const llvm::object::ObjectFile& file, llvm::StringRef bytes, MachineCode& code) {
  llvm::DWARFDataExtractor data(bytes, file.isLittleEndian(), file.getBytesInAddress());
  llvm::DWARFDebugLine::LineTable table;
  uint64_t offset = 0;
  llvm::consumeError(
      table.parse(data, &offset, *llvm::DWARFContext::create(file), nullptr, llvm::consumeError));
  for (const llvm::DWARFDebugLine::Row& row : table.Rows) {
    if (row.Line != 0 && !row.EndSequence)
      code.lines.push_back({static_cast<uint32_t>(row.Address.Address), row.Line});
  }
}

// Puts each source line above the instructions that come from it.
class LineComments final : public llvm::AssemblyAnnotationWriter {
 public:
  explicit LineComments(const ir::Graph& graph) : graph_(graph) {}

  void write(uint32_t line, llvm::raw_ostream& text) {
    if (line != 0 && std::exchange(last_, line) != line) text << "; " << graph_.lines[line - 1] << '\n';
  }
  void emitInstructionAnnot(const llvm::Instruction* instruction,
                            llvm::formatted_raw_ostream& text) override {
    if (instruction->getDebugLoc()) write(instruction->getDebugLoc().getLine(), text);
  }

 private:
  const ir::Graph& graph_;
  uint32_t last_ = 0;
};

std::unique_ptr<llvm::TargetMachine> create_target() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  // Without a stream for errors, an option that this version lacks would end the process.
  llvm::cl::ParseCommandLineOptions(std::size(kLlvmOptions), kLlvmOptions, "", &llvm::nulls());
  llvm::orc::JITTargetMachineBuilder builder{llvm::Triple(llvm::sys::getProcessTriple())};
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  builder.setCPU(kBaselineProcessor).addFeatures(usable_features([&](const char* name) {
    return present.lookup(name);
  }));
  builder.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less)
      .setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small);
  builder.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return llvm::cantFail(builder.createTargetMachine());
}

class LlvmBackend final : public Backend {
 public:
  LlvmBackend()
      : target_(create_target()),
        session_(llvm::cantFail(llvm::orc::SelfExecutorProcessControl::Create(
            nullptr, std::make_unique<llvm::orc::InPlaceTaskDispatcher>()))),
        linker_(session_),
        library_(session_.createBareJITDylib("code")) {
    session_.setErrorReporter(llvm::consumeError);
    // For the C library's functions, which LLVM may call in place of an instruction or a loop.
    library_.addGenerator(
        llvm::cantFail(llvm::orc::DynamicLibrarySearchGenerator::GetForCurrentProcess('\0')));
  }

  std::unique_ptr<MachineCode> compile(const ir::Graph& graph, BackendOptions options,
                                       std::string& listing) override {
    llvm::LLVMContext context;
    context.setDiscardValueNames(true);
    llvm::Module module("", context);
    module.setDataLayout(target_->createDataLayout());
    module.setTargetTriple(target_->getTargetTriple().str());
    const std::string name = "code" + std::to_string(++count_);
    llvm::Function* function = Translator(graph, module, name, options.has_wrapping_conversion).run();
    function->addFnAttr("tune-cpu", processor_);
    TERCEL_ASSERT(!llvm::verifyFunction(*function, &llvm::errs()));
    run_passes(module, graph.has_vectorizable_loop ? kVectorPipeline : kShortPipeline);
    llvm::raw_string_ostream text(listing);
    LineComments comments(graph);
    if (options.lists_llvm) function->print(text, &comments);
    if (options.lists_assembly) list_assembly(module, comments, text);
    if (graph.data->line_sites.empty()) llvm::StripDebugInfo(module);
    return link(llvm::cantFail(llvm::orc::SimpleCompiler(*target_)(module)), name);
  }

 private:
  void run_passes(llvm::Module& module, const char* pipeline) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graph;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder(target_.get());
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.run(module, modules);
  }

  void list_assembly(const llvm::Module& module, LineComments& comments, llvm::raw_ostream& text) {
    llvm::SmallString<0> assembly;
    llvm::raw_svector_ostream stream(assembly);
    llvm::legacy::PassManager passes;
    target_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
    passes.run(*llvm::CloneModule(module));
    for (llvm::StringRef line :
         llvm::split(assembly.str().split("\t.section\t.llvm_stackmaps").first, '\n')) {
      uint32_t number = 0;
      if (line.consume_front("\t.loc\t1 ")) {
        if (!line.consumeInteger(10, number)) comments.write(number, text);
      } else if (!line.starts_with(".Ltmp") && !line.starts_with("\t.file")) {
        text << line << '\n';
      }
    }
  }

  std::unique_ptr<MachineCode> link(std::unique_ptr<llvm::MemoryBuffer> object, const std::string& name) {
    auto code = std::make_unique<LlvmCode>();
    code->tracker = library_.createResourceTracker();
    const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(*object));
    for (const llvm::object::SectionRef& section : file->sections()) {
      if (section.isText()) code->size += section.getSize();
      if (llvm::cantFail(section.getName()) == ".llvm_stackmaps")
        read_stack_map(llvm::arrayRefFromStringRef(llvm::cantFail(section.getContents())), *code);
      if (llvm::cantFail(section.getName()) == ".debug_line")
        read_line_table(*file, llvm::cantFail(section.getContents()), *code);
    }
    llvm::cantFail(linker_.add(code->tracker, std::move(object)));
    auto symbol = session_.lookup({&library_}, name);
    // The pool keeps the names of freed code until it is told to look for them.
    if (count_ % kCompilesPerCleanUp == 0) session_.getSymbolStringPool()->clearDeadEntries();
    if (!symbol) {
      llvm::consumeError(symbol.takeError());
      return nullptr;
    }
    code->entry = reinterpret_cast<Entry>(symbol->getAddress().getValue());
    for (ExitPoint& exit : code->exits) exit.return_address += symbol->getAddress().getValue();
    return code;
  }

  std::unique_ptr<llvm::TargetMachine> target_;
  llvm::StringRef processor_ = llvm::sys::getHostCPUName();
  llvm::orc::ExecutionSession session_;
  llvm::orc::ObjectLinkingLayer linker_;
  llvm::orc::JITDylib& library_;
  uint64_t count_ = 0;
};

}  // namespace

extern "C" {

[[gnu::visibility("default")]] Backend* tercel_create_backend(const char* version) {
  return std::string_view(version) == TERCEL_VERSION ? new LlvmBackend : nullptr;
}

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the linker gives it this name.
int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
}

}  // namespace tercel
