// Finds the source text that a message or a trace quotes.

#include "engine/vm/diagnostics/source_quotes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

namespace {

// How far a quote reaches to each side, so that minified code gives short ones too.
constexpr uint32_t kQuoteReach = 60;
constexpr uint32_t kLineReach = 120;

bool is_word(char unit) {
  return absl::ascii_isalnum(unit) || unit == '_' || unit == '$' || unit == '#' || (unit & 0x80);
}
bool is_operator(char unit) { return std::string_view("+-*/%&|^<>=!~").find(unit) != std::string_view::npos; }

// The text of one line, on each side of a place.
struct Surroundings {
  std::string before;
  std::string after;
};

Surroundings surroundings_of(FunctionCode& code, const Instruction& instruction, uint32_t reach) {
  const Code::Position* position = code.bytecode->position_of(&instruction);
  const StringView source = code.script->text();
  const uint32_t middle = position ? position->source : code.source_begin;
  const auto is_break = [&](uint32_t index) { return source[index] == '\n' || source[index] == '\r'; };
  uint32_t begin = middle;
  uint32_t end = middle;
  while (begin > 0 && middle - begin < reach && !is_break(begin - 1)) --begin;
  while (end < source.length() && end - middle < reach && !is_break(end)) ++end;
  return {source.substring(begin, middle).to_utf8(), source.substring(middle, end).to_utf8()};
}

// Passes over names, dots and whole brackets, in either direction.
template <class Iterator>
Iterator skip_operand(Iterator at, const Iterator& end, std::string_view opening, std::string_view closing) {
  Iterator whole = at;
  for (int depth = 0; at != end; ++at) {
    if (opening.find(*at) != std::string_view::npos) {
      ++depth;
    } else if (depth > 0) {
      depth -= closing.find(*at) != std::string_view::npos;
    } else if (!is_word(*at) && *at != '.') {
      break;
    }
    if (depth == 0) whole = at + 1;
  }
  return whole;
}

}  // namespace

std::string quote_subject(FunctionCode* code, const Instruction* instruction, const char* otherwise) {
  if (instruction->opcode == Opcode::kNewArray || instruction->opcode == Opcode::kNewObject)
    return "an item of the literal";
  if (const std::string culprit = culprit_of(code, instruction); !culprit.empty()) return '`' + culprit + '`';
  if (code->script->is_builtin || instruction->opcode == Opcode::kLoop) return otherwise;
  const auto [before, after] = surroundings_of(*code, *instruction, kQuoteReach);
  const auto is_not_space = [](char unit) { return unit != ' '; };
  auto first = before.rbegin();
  auto last = after.begin();
  const bool is_at_operator = !after.empty() && is_operator(after[0]);
  // A write stands at its operator, or at the start of its target.
  const bool writes = instruction->info().outputs == 0 && (instruction->info().effects & kWrites);
  if (writes && is_at_operator && !after.starts_with("++") && !after.starts_with("--")) {
    first = std::find_if(first, before.rend(), is_not_space);
  } else if (writes) {
    last = skip_operand(std::find_if_not(last, after.end(), is_operator), after.end(), "([", ")]");
  } else if (is_at_operator) {
    first = std::find_if(first, before.rend(), is_not_space);
    last = std::find_if(std::find_if_not(last, after.end(), is_operator), after.end(), is_not_space);
    last = skip_operand(last, after.end(), "([", ")]");
  } else if (after.starts_with('[')) {
    last = skip_operand(last, std::min(after.end() - 1, std::ranges::find(after, ']')) + 1, "[", "]");
  } else {
    last = std::find_if_not(last + after.starts_with('.'), after.end(), is_word);
  }
  first = skip_operand(first, before.rend(), ")]", "([");
  const std::string text = std::string(first.base(), before.end()) + std::string(after.begin(), last);
  absl::string_view quote = absl::StripAsciiWhitespace(text);
  while (writes && !quote.empty() && is_operator(quote[0])) quote.remove_prefix(1);
  return quote.empty() ? otherwise : absl::StrCat("`", quote, "`");
}

std::string describe_line(FunctionCode& code, const Instruction& instruction) {
  if (code.script->is_builtin) return "the builtin " + display_name(code);
  const SourceLocation place = locate(&code, &instruction);
  const auto [before, after] = surroundings_of(code, instruction, kLineReach);
  return absl::StrCat(place.file, ":", place.line, "  ", absl::StripAsciiWhitespace(before + after));
}

std::string describe_briefly(Value value) {
  const NoCollection no_collection;
  if (value.is_hole()) return "a getter";
  if (const auto* function = value.try_as<Function>()) return '`' + display_name(*function->code()) + '`';
  if (const auto* native = value.try_as<NativeFunction>(); native && native->name)
    return '`' + native->name->to_utf8() + '`';
  return describe(value);
}

}  // namespace tercel
