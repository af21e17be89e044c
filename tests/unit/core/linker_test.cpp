// One compiled Code, linked into several runtimes.

#include "engine/vm/core/linker.h"

#include "engine/compiler/compiler.h"
#include "engine/vm/core/prelinked.h"
#include "tests/unit/core/support.h"

namespace tercel {
namespace {

TEST(Linker, GivesEachRealmItsOwnGlobalsAndFeedback) {
  const std::string source = "function f(p) { return p.x + step + `${[1, 2]}`.length; }";
  syntax::Program program{
      syntax::Text(std::span(reinterpret_cast<const uint8_t*>(source.data()), source.size()))};
  const syntax::FunctionSummary* summary = program.parse({})->function.summary->functions[0];
  const std::shared_ptr<const Code> code =
      compile::compile_function(program.reparse(*summary, 0)->function, program.source(), {}).code;
  const std::vector<uint32_t> words = code->words;

  const auto run = [&](const std::string& setup) {
    const Engine engine({.eager = true});
    FunctionCode& function = *engine.eval(source + "; f").as<Function>()->code();
    EXPECT_FALSE(link(function, code).threw());
    std::string result = engine.text(setup + "; for (let i = 0; i < 50; i++) f(p); f(p)");
    EXPECT_EQ(&function.shared(), code.get());
    EXPECT_NE(function.bytecode->words, words);
    return result;
  };
  EXPECT_EQ(run("var step = 1, p = {x: 2}"), "6");
  EXPECT_EQ(run("const step = '-', p = {y: 0, get x() { return 'a'; }}"), "a-3");
  EXPECT_EQ(code->words, words);
}

TEST(Linker, ReusesItsWorkOnceTwoScriptsShareASource) {
  const Engine engine;
  const std::string source =
      "(function (p) { return [p.unusualName, {onlyKey: 10n ** 20n}.onlyKey, () => 1].length; })";
  const auto linked = [&] {
    const Value function = engine.eval(source);
    EXPECT_EQ(call(engine.realm(), function, {}, {function}).value(), Value::int32(3));
    return function.as<Function>()->code();
  };
  const RootedValue first(Value::cell(linked()));
  EXPECT_EQ(PrelinkedCodes::find(*first.value.as<FunctionCode>()), nullptr);
  const RootedValue second(Value::cell(linked()));
  EXPECT_NE(PrelinkedCodes::find(*second.value.as<FunctionCode>()), nullptr);
  Heap::current().collect_all();
  // It holds only the code of its closure.
  EXPECT_EQ(linked()->bytecode->constants.size(), 1U);
}

}  // namespace
}  // namespace tercel
