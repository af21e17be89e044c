// The bytecode compiler alone. No runtime exists in this process, so any touch of a heap would crash.

#include "engine/compiler/compiler.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>

#include "engine/bytecode/liveness.h"
#include "engine/bytecode/printer.h"

namespace tercel {
namespace {

struct Compiled {
  bool operator==(const Compiled&) const = default;

  size_t functions = 0;
  size_t instructions = 0;
  size_t blocks = 0;
  std::string listing;
};

// Every function of a script, whose bytes are taken for Latin-1.
Compiled compile_all(const std::string& source) {
  syntax::Program program{
      syntax::Text(std::span(reinterpret_cast<const uint8_t*>(source.data()), source.size()))};
  Compiled all;
  std::vector<const syntax::FunctionSummary*> waiting;
  for (std::unique_ptr<syntax::Tree> tree = program.parse({});;) {
    const compile::Outcome outcome =
        tree->error ? compile::Outcome() : compile::compile_function(tree->function, program.source(), {});
    if (!outcome.code) {
      ADD_FAILURE() << "function " << all.functions << " did not compile";
      return all;
    }
    ++all.functions;
    all.instructions += outcome.code->instruction_count;
    all.blocks += outcome.code->liveness().blocks().size();
    all.listing += print_code(*outcome.code, [](uint32_t) { return std::string(); });
    for (const Code::InnerFunction& inner : outcome.code->functions) waiting.push_back(inner.summary);
    if (waiting.empty()) return all;
    tree = program.reparse(*waiting.back(), 0);
    waiting.pop_back();
  }
}

// TERCEL_SCRIPTS may name a folder of larger scripts than the project's own.
TEST(Compiler, CompilesWholeScriptsOnThreadsThatHaveNoRuntime) {
  const char* other_folder = std::getenv("TERCEL_SCRIPTS");
  size_t functions = 0;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(other_folder ? other_folder : OWN_SCRIPTS)) {
    if (file.path().extension() != ".js") continue;
    const std::string source = (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
    std::future<Compiled> first = std::async(std::launch::async, compile_all, source);
    std::future<Compiled> second = std::async(std::launch::async, compile_all, source);
    const Compiled compiled = first.get();
    EXPECT_TRUE(compiled == second.get()) << file.path();
    functions += compiled.functions;
  }
  EXPECT_GT(functions, other_folder ? 10'000U : 30U);
}

TEST(Compiler, NamesGlobalsAndConstantsWithoutLookingThemUp) {
  EXPECT_EQ(compile_all("total += price.net * 1.5").listing, R"(     0  r1 = LoadConstant undefined
    12  r2 = LoadGlobal `total`
    28  r3 = LoadGlobal `price`
    44  r3 = GetProperty r3 `net`
    80  r4 = LoadConstant 1.5
    92  r3 = Multiply r3, r4
   100  r2 = Add r2, r3
   108  StoreGlobal r2 `total`
   124  r1 = Move r2
   132  Return r1
)");
}

}  // namespace
}  // namespace tercel
