// The quick back end with three registers of each kind, against the interpreter.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <random>

#include "tests/unit/core/support.h"

namespace tercel {
namespace {

// A function that keeps many integers and doubles live across loops, branches, calls, allocations and exits.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string script() {
    std::vector<std::string> names;
    std::string text =
        "const bytes = new Int8Array(8), text = 'abc' + '\\u0394defgh'.repeat(3), kept = [{}, {}];\nfunction "
        "f(n) {\n";
    for (int i = 0; i < kVariables; ++i) {
      absl::StrAppend(&text, "let i", i, " = n + ", i, ", d", i, " = n * 0.25 + ", i, ";\n");
      names.push_back(absl::StrCat("i", i, ", d", i));
    }
    text += block(2);
    // The last call overflows, and so exits.
    return absl::StrCat(text, "return [", absl::StrJoin(names, ", "), ", kept[0].x, kept[1].y].join();\n}\n",
                        "[...Array(14).keys(), 2 ** 31 - 4].map(f).join('\\n')");
  }

 private:
  static constexpr int kVariables = 6;

  uint32_t below(uint32_t limit) { return random_() % limit; }

  // Each `I` and `D` becomes some integer or double variable.
  std::string fill(std::string_view pattern) {
    std::string text;
    for (const char letter : pattern)
      text += letter == 'I' || letter == 'D' ? absl::StrCat(letter == 'I' ? "i" : "d", below(kVariables))
                                             : std::string(1, letter);
    return text;
  }

  std::string statement(int depth) {
    constexpr const char* kSimple[] = {"I = (I + I) | 0;",
                                       "I = I - (I & 255) >> 1;",
                                       "I ^= I << (I & 7);",
                                       "I = (I & 1023) % ((I & 15) + 1);",
                                       "I = Math.max(I, I);",
                                       "I = (I & 63) * (I & 63);",
                                       "[I, I, I] = [I, I, I];",
                                       "[D, D] = [D, D];",
                                       "D = D * 0.5 - D;",
                                       "D = Math.min(D, D) + I;",
                                       "D = Math.sin(D) + D;",
                                       "I = D | 0;",
                                       "I = +(D < D && I > I);",
                                       "bytes[I & 7] = I; I += bytes[I & 7];",
                                       "I = text.charCodeAt(I & 15);",
                                       "kept[I & 1] = {x: I, y: D};",
                                       "I = String(I).length;"};
    switch (depth > 0 ? below(8) : 7) {
      case 0: return "for (let k = 0; k < 2; k++) {\n" + block(depth - 1) + "}";
      case 1: {
        const std::string head = fill("if (I & 1) {\n");
        const std::string first = block(depth - 1);
        return head + first + "} else {\n" + block(depth - 1) + "}";
      }
      default: return fill(kSimple[below(std::size(kSimple))]);
    }
  }

  std::string block(int depth) {
    std::string text;
    for (int i = 0; i < 2 + 3 * depth; ++i) text += statement(depth) + '\n';
    return text;
  }

  std::mt19937 random_;
};

struct Outcome {
  std::string result;
  ptrdiff_t instructions;
};

Outcome run(const std::string& script, RuntimeOptions options) {
  options.dump_kinds = kDumpAsm;
  options.dump_only = "f";
  const Engine engine(options);
  std::string result = engine.text(script);
  const std::string& dump = engine.dump;
  return {
      std::move(result),
      std::count(dump.begin() + std::min(dump.find("optimized code of f"), dump.size()), dump.end(), '\n')};
}

// --gtest_random_seed=N tries other programs.
TEST(Allocator, AgreesWithTheInterpreterWhenRegistersAreFew) {
  Generator generator(GTEST_FLAG_GET(random_seed));
  int spilled = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string script = generator.script();
    const Outcome expected = run(script, {.max_tier = Tier::kInterpreter});
    const Outcome many = run(script, {.eager = true});
    const Outcome few = run(script, {.eager = true, .stress_registers = true});
    ASSERT_EQ(many.result, expected.result) << script;
    ASSERT_EQ(few.result, expected.result) << script;
    ASSERT_EQ(run(script, {.eager = true, .stress_exits = true, .stress_registers = true}).result,
              expected.result)
        << script;
    spilled += few.instructions > many.instructions;
  }
  EXPECT_GT(spilled, 120);
}

}  // namespace
}  // namespace tercel
