// Machine code against the bytecode matcher, on random patterns and subjects.

#include "engine/regexp/native.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "engine/regexp/unicode.h"
#include "tiers/assembler/vectors.h"
#include "tiers/regexp/native_compiler.h"

namespace tercel::regexp {
namespace {

using Text = std::u16string;

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  uint32_t below(size_t limit) { return random_() % limit; }

  Text flags() { return pick({u"", u"", u"i", u"m", u"s", u"u", u"u", u"iu", u"msu", u"iv"}); }

  Text pattern(int depth) {
    Text text = sequence(depth);
    for (uint32_t more = below(3) != 0 ? 0 : 1 + below(depth == 0 ? 6 : 2); more > 0; --more)
      text += u"|" + sequence(depth);
    return text;
  }

  // A choice of many words, some of which are more than plain text.
  Text word_list() {
    Text text = pick({u"", u"", u"\\b", u"(?<!a)", u"a?", u"[ab]"}) + u"(?:";
    for (uint32_t words = 6 + below(12); words > 0; --words) {
      for (uint32_t letters = 1 + below(4); letters > 0; --letters)
        text += pick({u"a", u"b", u"c", u"e", u"t", u"o", u"k", u" ", u"é", u"β", u"😀"});
      text += (below(4) == 0 ? term(1) : u"") + (words > 1 ? u"|" : u")");
    }
    return text + (below(2) == 0 ? term(0) : u"");
  }

  // Some have long runs, which reach the scans by vectors.
  Text subject(bool wide) {
    const uint32_t longest_run = below(3) == 0 ? 24 : 1;
    Text text;
    for (uint32_t pieces = below(10); pieces > 0; --pieces) {
      const Text piece = wide && below(3) == 0
                             ? pick({u"😀", u"😁", u"\xd83d", u"\xde00", u"ſ", u"\u212a", u"β", u"\u2028",
                                     u"\u0161", u"\u8061", u"𐐀"})
                             : pick({u"a", u"a", u"b", u"c", u"ab", u"abcab", u"A", u"k", u"1", u" ", u"\n",
                                     u"é", u"á", u"ÿ", u"<", u"&", Text(1, 0)});
      for (uint32_t count = 1 + below(longest_run); count > 0; --count) text += piece;
    }
    return text;
  }

 private:
  Text pick(std::initializer_list<Text> choices) { return choices.begin()[below(choices.size())]; }

  Text sequence(int depth) {
    Text text;
    for (uint32_t terms = below(4) + (below(8) != 0); terms > 0; --terms) text += term(depth);
    return text;
  }

  Text term(int depth) {
    const uint32_t kind = below(depth > 0 ? 12 : 8);
    if (kind == 0) return pick({u"^", u"$", u"\\b", u"\\B"});
    if (kind == 8) return enclose(pick({u"(?=", u"(?!", u"(?<=", u"(?<!"}), depth);
    // A loop around a group is rarely unlimited, since loops in loops take exponential time.
    if (kind > 8) {
      const Text group = enclose(pick({u"(", u"(", u"(?:"}), depth);
      return group + pick({u"", u"", u"", u"?", u"??", u"{2}", u"{0,2}", u"{1,3}?", u"*", u"+", u"*?"});
    }
    const Text atom = kind < 4 ? pick({u"a", u"b", u"c", u"ab", u"abcab", u"k", u"<", u"é", u"β", u"😀",
                                       u"\\ud83d", u"\\1", u"\\2"})
                               : pick({u".", u"[^]", u"[]", u"\\w", u"\\W", u"\\s", u"\\S", u"\\d", u"[ab]",
                                       u"[^a]", u"[^<\\n]", u"[^<&1Ak]", u"[^\\0<&1A]", u"[<&1Ak]",
                                       u"[<&1Aéβ]", u"[^😀]", u"[😀-😁c]", u"\\p{L}", u"\\P{Ll}"});
    return below(2) == 0 ? atom
                         : atom + pick({u"*", u"+", u"?", u"*?", u"+?", u"{2}", u"{6}", u"{2,}", u"{1,3}",
                                        u"{0,20}", u"{1,3}?"});
  }

  Text enclose(const Text& opening, int depth) { return opening + pattern(depth - 1) + u")"; }

  std::mt19937 random_;
};

// The bounds of every group, or just the status.
template <typename Char>
std::vector<int32_t> outcome(Matcher& matcher, const Pattern& pattern, const Text& subject, uint32_t start,
                             Search search) {
  const std::vector<Char> units(subject.begin(), subject.end());
  const MatchStatus status = matcher.match(pattern, std::span<const Char>(units), start, search);
  if (status != MatchStatus::kMatch) return {static_cast<int32_t>(status)};
  return {matcher.captures(), matcher.captures() + size_t{2} * pattern.info().group_count};
}

std::optional<Pattern> compile(const Text& source, const Text& flags = {}) {
  std::string error;
  return Pattern::compile(source, parse_flags(flags).value_or(Flags{}), 0, error);
}

class RegExpNative : public testing::Test {
  void SetUp() override {
    if (!masm::Vectors::are_supported()) GTEST_SKIP() << "There is no compiler for this processor";
  }
};

// --gtest_random_seed=N tries other cases.
TEST_F(RegExpNative, AgreesWithBytecode) {
  // With the flag set, the bytecode gives up on the few cases that take long.
  const InterruptFlag give_up = 1;
  const std::vector<int32_t> gave_up = {static_cast<int32_t>(MatchStatus::kInterrupted)};
  Matcher bytecode({.interrupt = &give_up});
  Matcher native({.translate = compile_native, .translates_at_once = true});
  Generator generator(GTEST_FLAG_GET(random_seed));
  size_t matches = 0;
  size_t translated = 0;
  size_t with_openings = 0;
  for (int round = 0; round < 5000; ++round) {
    const Text source = round % 5 == 4 ? generator.word_list() : generator.pattern(round % 3);
    const Text flags = generator.flags();
    const std::optional<Pattern> reference = compile(source, flags);
    const std::optional<Pattern> pattern = compile(source, flags);
    if (!reference || !pattern) continue;
    for (int trial = 0; trial < 24; ++trial) {
      const bool wide = trial % 2 != 0;
      const Text subject = generator.subject(wide);
      const uint32_t start = generator.below(3) == 0 ? generator.below(subject.size() + 1) : 0;
      const Search search = generator.below(5) == 0 ? Search::kOnlyAtStart : Search::kFromStart;
      const auto run = wide ? outcome<char16_t> : outcome<uint8_t>;
      const std::vector<int32_t> expected = run(bytecode, *reference, subject, start, search);
      if (expected == gave_up) continue;
      ASSERT_EQ(run(native, *pattern, subject, start, search), expected)
          << "/" << to_utf8(source) << "/" << to_utf8(flags) << " on \"" << to_utf8(subject) << "\" from "
          << start;
      matches += expected.size() > 1;
    }
    translated += pattern->info().memory_size > reference->info().memory_size;
    with_openings += !static_cast<const Program&>(pattern->info()).openings.empty();
  }
  EXPECT_GT(with_openings, 300U);
  EXPECT_GT(matches, 10'000U);
  EXPECT_GT(translated, 2000U);
}

TEST_F(RegExpNative, OnlyHotPatternsAreTranslated) {
  for (const Translator translate : {Translator{}, compile_native}) {
    Matcher matcher({.translate = translate});
    const std::optional<Pattern> pattern = compile(u"b+");
    if (!pattern) FAIL();
    const size_t size = pattern->info().memory_size;
    for (int count = 0; count < 5000; ++count) {
      ASSERT_EQ(outcome<uint8_t>(matcher, *pattern, u"abbc", 0, Search::kFromStart), (std::vector{1, 3}));
      if (count == 10) EXPECT_EQ(pattern->info().memory_size, size);
    }
    EXPECT_EQ(pattern->info().memory_size > size, translate != nullptr);
  }
}

TEST_F(RegExpNative, OneLongMatchIsTranslatedAndGrowsTheStack) {
  Matcher matcher({.translate = compile_native});
  const std::optional<Pattern> pattern = compile(u"^(?=(a|ab)*c)a");
  if (!pattern) FAIL();
  const size_t size = pattern->info().memory_size;
  EXPECT_EQ(outcome<uint8_t>(matcher, *pattern, Text(500'000, 'a') + u"bc", 0, Search::kFromStart),
            (std::vector{0, 1, 499'999, 500'001}));
  EXPECT_GT(pattern->info().memory_size, size);
}

TEST_F(RegExpNative, AHugePatternStaysBytecode) {
  Matcher matcher({.translate = compile_native, .translates_at_once = true});
  const Text text(50'000, 'a');
  const std::optional<Pattern> pattern = compile(text);
  if (!pattern) FAIL();
  const size_t size = pattern->info().memory_size;
  EXPECT_EQ(outcome<uint8_t>(matcher, *pattern, text, 0, Search::kFromStart), (std::vector{0, 50'000}));
  EXPECT_EQ(pattern->info().memory_size, size);
}

}  // namespace
}  // namespace tercel::regexp
