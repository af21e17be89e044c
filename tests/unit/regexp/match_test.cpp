#include <gtest/gtest.h>

#include <algorithm>

#include "engine/regexp/regexp.h"
#include "engine/regexp/unicode.h"
#include "tiers/regexp/native_compiler.h"

namespace tercel::regexp {
namespace {

// Describes a match as "start:group 0,group 1,...", with "~" for a group that took no part.
template <typename Char>
std::string run(Matcher& matcher, const Pattern& pattern, std::u16string_view subject, uint32_t start) {
  const std::vector<Char> units(subject.begin(), subject.end());
  const Search search = pattern.info().flags.has(Flag::kSticky) ? Search::kOnlyAtStart : Search::kFromStart;
  switch (matcher.match(pattern, std::span<const Char>(units), start, search)) {
    case MatchStatus::kNoMatch: return "none";
    case MatchStatus::kStackOverflow: return "overflow";
    case MatchStatus::kInterrupted: return "interrupted";
    case MatchStatus::kMatch: break;
  }
  const int32_t* bounds = matcher.captures();
  std::string result = std::to_string(bounds[0]);
  for (uint32_t group = 0; group < pattern.info().group_count; ++group, bounds += 2) {
    result += group == 0 ? ":" : ",";
    result += bounds[0] < 0 ? "~" : to_utf8(subject.substr(bounds[0], bounds[1] - bounds[0]));
  }
  return result;
}

struct MatchCase {
  const char16_t* pattern;
  const char16_t* flags;
  std::u16string subject;
  const char* expected;
  uint32_t start = 0;
};

// Runs each case as bytecode and as machine code, on a UTF-16 subject and, if it fits, on a Latin-1 one.
void expect_matches(std::initializer_list<MatchCase> cases, MatcherOptions options = {}) {
  for (const int policy : {0, 1, 2}) {
    options.translate = policy > 0 ? compile_native : nullptr;
    options.translates_at_once = policy == 2;
    Matcher matcher(options);
    for (const MatchCase& test : cases) {
      SCOPED_TRACE(to_utf8(test.pattern) + " under policy " + std::to_string(policy));
      std::string error;
      const auto pattern =
          Pattern::compile(test.pattern, parse_flags(test.flags).value_or(Flags{}), 0, error);
      if (!pattern) FAIL() << error;
      EXPECT_EQ(run<char16_t>(matcher, *pattern, test.subject, test.start), test.expected);
      if (std::ranges::all_of(test.subject, [](char16_t c) { return c <= kMaxLatin1; })) {
        EXPECT_EQ(run<uint8_t>(matcher, *pattern, test.subject, test.start), test.expected);
      }
    }
  }
}

TEST(RegExpMatch, Search) {
  expect_matches({
      {u"", u"", u"", "0:"},
      {u"needle", u"", u"a needy haystack with a needle", "24:needle"},
      {u"[0-9]{3}-x", u"", u"12-x 1234-x", "6:234-x"},
      {u"b", u"y", u"ab", "none"},
      {u"b", u"y", u"ab", "1:b", 1},
      {u"^a", u"", u"aa", "none", 1},
      {u"^b$", u"m", u"a\nb\u2028c", "2:b"},
      {u"a?b$", u"", u"ababab", "4:ab"},
      {u"\\w+@", u"", u"abc de@", "4:de@"},
      {u"(a+)b\\1$", u"", u"aaba", "1:aba,a"},
      {u"\\bb|\\Bc", u"", u"ab c ac", "6:c"},
      {u"if|in|int|for|do|", u"", u"int", "0:in"},
      {u"(?:if|in|int|for|do);", u"", u"x int;", "2:int;"},
  });
}

TEST(RegExpMatch, Repeats) {
  expect_matches({
      {u"(.*)b(.*?)c", u"", u"abxbycc", "0:abxbyc,abx,y"},
      {u"a{2,3}?", u"", u"aaaa", "0:aa"},
      {u"(?:ab){2,3}a", u"", u"ababab", "0:ababa"},
      {u"(?:(a)|(b))+", u"", u"ab", "0:ab,~,b"},
      {u"(a*)*", u"", u"b", "0:,~"},
      {u"(a*)+", u"", u"b", "0:,"},
      {u"(|a){0,2}b", u"", u"aab", "0:aab,a"},
      {u"(?:){2147483647}a", u"", u"a", "0:a"},
      {u"'(?:[^'\\\\]|\\\\.)*'", u"", u"x'a\\'b'c'", "1:'a\\'b'"},
  });
}

TEST(RegExpMatch, LookaroundAndReferences) {
  expect_matches({
      {u"(?=(a+))a*b\\1", u"", u"baaabac", "3:aba,a"},
      {u"(?=(a))b|a", u"", u"a", "0:a,~"},
      {u"(?=(a))ab|a", u"", u"ac", "0:a,~"},
      {u"(?!(a)b)a", u"", u"abac", "2:a,~"},
      {u"(?<=(\\d+)(\\d+))$", u"", u"1053", "4:,1,053"},
      {u"(?<=\\1(a))b", u"", u"ab aab", "5:b,a"},
      {u"(?<!a)b", u"", u"abb", "2:b"},
      {u"\\1(a\\1)", u"", u"aa", "0:a,a"},
      {u"(?:(?<x>a)|(?<x>b))\\k<x>", u"", u"abb", "1:bb,~,b"},
      {u"\\101\\c[\\c1]", u"", u"A\\c\x11", "0:A\\c\x11"},
  });
}

TEST(RegExpMatch, CodePoints) {
  expect_matches({
      {u"^.$", u"", u"😀", "none"},
      {u"^.$", u"u", u"😀", "0:😀"},
      {u"\\ude00", u"u", u"😀", "none"},
      {u"(.+)(.)", u"u", u"a😀😀", "0:a😀😀,a😀,😀"},
      {u"(?<=^.)a", u"u", u"😀a", "2:a"},
      {u".", u"uy", u"😀", "0:😀", 1},
      {u"(\\ud83d)x\\1", u"u", u"\xd83dx😀", "none"},
      {u"\\p{Script=Greek}+", u"u", u"aβγ", "1:βγ"},
      {u"[\\p{L}--[a-z]]", u"v", u"aé", "1:é"},
      {u"[\\q{a|abc|ab|}&&\\q{ab|a}]", u"v", u"abc", "0:ab"},
      {u"^\\p{RGI_Emoji}$", u"v", u"🇧🇪", "0:🇧🇪"},
  });
}

TEST(RegExpMatch, Case) {
  expect_matches({
      {u"é[a-c]", u"i", u"ÉB", "0:ÉB"},
      {u"µ", u"i", u"\u039c", "0:\u039c"},
      {u"k", u"i", u"\u212a", "none"},
      {u"k", u"iu", u"\u212a", "0:\u212a"},
      {u"\u1f80", u"i", u"\u1f88", "none"},
      {u"[\ufb05]", u"iu", u"\ufb06", "0:\ufb06"},
      {u"\\W", u"iu", u"sſ", "none"},
      {u"a\\b", u"iu", u"aſ", "none"},
      {u"\\P{Lu}", u"iu", u"A", "0:A"},
      {u"\\P{Lu}", u"iv", u"Aa", "none"},
      {u"[\\q{AB}--\\q{ab}]", u"iv", u"ab", "none"},
      {u"(𐐀)\\1", u"iu", u"𐐀𐐨", "0:𐐀𐐨,𐐀"},
      {u"(?i:a(?-i:b))c", u"", u"ABc AbC Abc", "8:Abc"},
  });
}

TEST(RegExpMatch, StackOverflowIsItsOwnResult) {
  expect_matches(
      {{u"(a|ab)*c", u"", std::u16string(1000, 'a'), "overflow"}, {u"(a|ab)*c", u"", u"ac", "0:ac,a"}},
      {.max_stack_bytes = 1024});
}

TEST(RegExpMatch, RunsAndUnambiguousLoopsNeedNoStack) {
  expect_matches({{u"^.*b", u"", std::u16string(1000, 'a'), "none"},
                  {u"^(?:aa|b)*c", u"", std::u16string(1000, 'a'), "none"}},
                 {.max_stack_bytes = 64});
}

TEST(RegExpMatch, LongMatchesAreInterrupted) {
  const InterruptFlag interrupt = 1;
  expect_matches({{u"(a*)*b", u"", std::u16string(64, 'a'), "interrupted"},
                  {u"^(?:(?=a*)a)*b", u"", std::u16string(10'000, 'a'), "interrupted"},
                  {u"a", u"", u"a", "0:a"}},
                 {.interrupt = &interrupt});
}

}  // namespace
}  // namespace tercel::regexp
