#include <gtest/gtest.h>

#include "engine/regexp/regexp.h"
#include "engine/regexp/unicode.h"

namespace tercel::regexp {
namespace {

// The reason in the message of a syntax error, or "" for a valid pattern.
std::string reason(std::u16string_view pattern, std::u16string_view flags, uintptr_t stack_limit = 0) {
  const std::string message = check_syntax(pattern, flags, stack_limit).value_or(": ");
  return message.substr(message.rfind(": ") + 2);
}

std::string compile_error(std::u16string_view pattern, Flags flags, uintptr_t stack_limit = 0) {
  std::string error;
  return Pattern::compile(pattern, flags, stack_limit, error) ? "" : error.substr(error.rfind(": ") + 2);
}

std::u16string repeat(std::u16string_view text, size_t count) {
  std::u16string result;
  while (count-- > 0) result += text;
  return result;
}

struct SyntaxCase {
  const char16_t* pattern;
  const char16_t* flags;
  const char* reason;
};

constexpr SyntaxCase kCases[] = {
    {u"(", u"", "Unterminated group"},
    {u"a)", u"", "Unmatched ')'"},
    {u"[a", u"", "Unterminated character class"},
    {u"\\", u"", "\\ at end of pattern"},
    {u"a**", u"", "Nothing to repeat"},
    {u"{1}", u"", "Nothing to repeat"},
    {u"^*", u"", "Nothing to repeat"},
    {u"a{2,1}", u"", "numbers out of order in {} quantifier"},
    {u"a{99999999999,99999999998}", u"", "numbers out of order in {} quantifier"},
    {u"[b-a]", u"", "Range out of order in character class"},
    {u"(?<=a)*", u"", "Invalid quantifier"},
    // Annex B allows these without `u`.
    {u"(?=a)*]}{a{1,\\c\\8\\k\\p\\u{[\\d-a]", u"", ""},
    {u"(?=a)*", u"u", "Invalid quantifier"},
    {u"]", u"u", "Lone quantifier brackets"},
    {u"a{1,", u"u", "Incomplete quantifier"},
    {u"\\1", u"u", "Invalid escape"},
    {u"\\-", u"u", "Invalid escape"},
    {u"\\00", u"u", "Invalid decimal escape"},
    {u"\\u{110000}", u"u", "Invalid Unicode escape"},
    {u"[\\d-a]", u"u", "Invalid character class"},
    // Names
    {u"(?<a>.)|(?:(?<a>.)|(?<a>.))", u"", ""},
    {u"(?<\\u{1d4d0}>.)\\k<\U0001d4d0>", u"", ""},
    {u"(?<a>.)(?<a>.)", u"", "Duplicate capture group name"},
    {u"(?<a>|(?<a>.))", u"", "Duplicate capture group name"},
    {u"(?:(?<a>.)|b)(?:c|(?<a>.))", u"", "Duplicate capture group name"},
    {u"(?<1>.)", u"", "Invalid capture group name"},
    {u"\\k(?<a>.)", u"", "Invalid named reference"},
    {u"(?<a>.)\\k<b>", u"", "Invalid named capture referenced"},
    // Modifiers
    {u"(?i-ms:a)(?i-:b)", u"", ""},
    {u"(?-:a)", u"", "Invalid flag group"},
    {u"(?i-i:a)", u"", "Repeated flag in flag group"},
    {u"(?i)a", u"", "Invalid group"},
    // Properties
    {u"\\p{Lu}\\p{gc=digit}\\p{scx=Grek}\\P{Any}\\p{space}", u"u", ""},
    {u"\\p{lu}", u"u", "Invalid property name"},
    {u"\\p{WhiteSpace}", u"u", "Invalid property name"},
    {u"\\p{Greek}", u"u", "Invalid property name"},
    {u"\\p{Script=Blis}", u"u", "Invalid property name"},
    {u"\\p{Hyphen}", u"u", "Invalid property name"},
    {u"\\p{RGI_Emoji}", u"u", "Invalid property name"},
    {u"\\P{RGI_Emoji}", u"v", "Invalid property name"},
    // Sets
    {u"[^\\q{ab}&&a][^a--\\q{ab}][\\&\\-]", u"v", ""},
    {u"[^\\q{ab}--a]", u"v", "Negated character class may contain strings"},
    {u"[ab--c]", u"v", "Invalid set operation in character class"},
    {u"[a--b&&c]", u"v", "Invalid set operation in character class"},
    {u"[!!]", u"v", "Invalid set operation in character class"},
    {u"[(]", u"v", "Invalid character in character class"},
};

TEST(RegExpSyntax, CheckingAndCompilingGiveTheSameReason) {
  for (const SyntaxCase& test : kCases) {
    SCOPED_TRACE(to_utf8(test.pattern));
    EXPECT_EQ(reason(test.pattern, test.flags), test.reason);
    EXPECT_EQ(compile_error(test.pattern, parse_flags(test.flags).value_or(Flags{})), test.reason);
  }
}

TEST(RegExpSyntax, MessageQuotesThePattern) {
  EXPECT_EQ(check_syntax(u"é(", u"ig", 0), "Invalid regular expression: /é(/gi: Unterminated group");
}

TEST(RegExpSyntax, Flags) {
  EXPECT_EQ(check_syntax(u"", u"dgimsvy", 0), std::nullopt);
  for (const char16_t* flags : {u"gg", u"uv", u"x", u"\u0167"}) {
    EXPECT_EQ(check_syntax(u"", flags, 0), "Invalid regular expression flags");
  }
}

TEST(RegExpSyntax, NestingStopsAtTheStackLimit) {
  const uintptr_t limit = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - 100'000;
  EXPECT_EQ(reason(repeat(u"(?:", 100'000), u"", limit), "Stack overflow");
  EXPECT_EQ(reason(repeat(u"[", 100'000), u"v", limit), "Stack overflow");
  EXPECT_EQ(compile_error(repeat(u"(?:a", 10) + repeat(u")*", 10), {}, limit), "");
}

TEST(RegExpSyntax, SizeLimits) {
  EXPECT_EQ(reason(repeat(u"a", kMaxPatternLength), u""), "");
  EXPECT_EQ(reason(repeat(u"a", kMaxPatternLength + 1), u""), "Regular expression too large");
  EXPECT_EQ(reason(repeat(u"()", kMaxGroups), u""), "");
  EXPECT_EQ(reason(repeat(u"()", kMaxGroups + 1), u""), "Too many captures");
  const Flags unicode{static_cast<uint8_t>(Flag::kUnicode)};
  EXPECT_EQ(compile_error(repeat(u"\\p{Alpha}", 20'000), unicode), "Regular expression too large");
  EXPECT_EQ(compile_error(repeat(u"(?:|||||)", 40'000), {}), "Regular expression too large");
}

}  // namespace
}  // namespace tercel::regexp
