// Flags, syntax checks and compiling: the ways into this folder.

#include "engine/regexp/regexp.h"

#include "engine/regexp/compiler.h"
#include "engine/regexp/parser.h"
#include "engine/regexp/unicode.h"

namespace tercel::regexp {
namespace {

// A message quotes no more of a pattern than a person would read.
constexpr size_t kMaxQuotedLength = 1000;

std::string describe_error(std::u16string_view source, Flags flags, const char* reason) {
  std::string message = "Invalid regular expression: /" + to_utf8(source.substr(0, kMaxQuotedLength));
  message += source.size() > kMaxQuotedLength ? ".../" : "/";
  return message + spell(flags) + ": " + reason;
}

}  // namespace

std::string spell(Flags flags) {
  std::string letters;
  for (size_t bit = 0; bit < kFlagLetters.size(); ++bit) {
    if ((flags.bits >> bit & 1) != 0) letters += kFlagLetters[bit];
  }
  return letters;
}

std::optional<Flags> parse_flags(std::u16string_view text) {
  Flags flags;
  for (const char16_t letter : text) {
    const size_t bit = letter < 128 ? kFlagLetters.find(static_cast<char>(letter)) : std::string_view::npos;
    if (bit == std::string_view::npos || (flags.bits >> bit & 1) != 0) return std::nullopt;
    flags.bits |= 1 << bit;
  }
  if (flags.has(Flag::kUnicode) && flags.has(Flag::kUnicodeSets)) return std::nullopt;
  return flags;
}

std::optional<std::string> check_syntax(std::u16string_view pattern, std::u16string_view flags,
                                        uintptr_t stack_limit) {
  const std::optional<Flags> parsed_flags = parse_flags(flags);
  if (!parsed_flags) return "Invalid regular expression flags";
  return check_syntax(pattern, *parsed_flags, stack_limit);
}

std::optional<std::string> check_syntax(std::u16string_view pattern, Flags flags, uintptr_t stack_limit) {
  Parser parser(pattern, flags, Parser::Goal::kCheck, stack_limit);
  if (const char* reason = parser.parse()) return describe_error(pattern, flags, reason);
  return std::nullopt;
}

std::optional<Pattern> Pattern::compile(std::u16string_view source, Flags flags, uintptr_t stack_limit,
                                        std::string& error) {
  Parser parser(source, flags, Parser::Goal::kTree, stack_limit);
  auto program = std::make_shared<Program>();
  const char* reason = parser.parse();
  if (reason == nullptr) reason = compile_tree(parser.tree(), stack_limit, *program);
  if (reason == nullptr) return Pattern(std::move(program));
  error = describe_error(source, flags, reason);
  return std::nullopt;
}

}  // namespace tercel::regexp
