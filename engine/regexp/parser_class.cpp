// Character classes, class escapes, and the set expressions of the `v` flag.
//
// Under `i`, every operand is closed over case before it is combined or complemented. That gives the same
// matches as the standard, which folds the operands and then folds each character of the subject.
#include <algorithm>
#include <iterator>

#include "engine/regexp/parser.h"

namespace tercel::regexp {
namespace {

// `\p{L}` is five characters and 650 ranges, so the length of a pattern does not bound the time and memory
// that its sets take. This does, in ranges made or combined: it allows thousands of large properties.
constexpr size_t kMaxSetWork = 1 << 23;

// What one character of a class string, and one closure over case outside ASCII, cost in the same unit.
constexpr size_t kStringCharacterWork = 4;
constexpr size_t kMaxClosureWork = 256;

constexpr std::u32string_view kSetSyntaxCharacters = U"()[]{}/-|";
constexpr std::u32string_view kReservedWhenDoubled = U"&!#$%*+,.:;<=>?@^`~";
constexpr std::u32string_view kReservedPunctuators = U"&-!#%,:;<=>@`~";

constexpr const char* kUnterminated = "Unterminated character class";
constexpr const char* kInvalidOperation = "Invalid set operation in character class";
constexpr const char* kInvalidCharacter = "Invalid character in character class";
constexpr const char* kInvalidClass = "Invalid character class";
constexpr const char* kOutOfOrder = "Range out of order in character class";

bool is_one_of(char32_t c, std::u32string_view list) { return list.find(c) != std::u32string_view::npos; }

CharSet white_space() {
  return CharSet({{'\t', '\r'},
                  {' ', ' '},
                  {0xA0, 0xA0},
                  {0x1680, 0x1680},
                  {0x2000, 0x200A},
                  {0x2028, 0x2029},
                  {0x202F, 0x202F},
                  {0x205F, 0x205F},
                  {0x3000, 0x3000},
                  {0xFEFF, 0xFEFF}});
}

}  // namespace

void Parser::charge(size_t ranges) {
  set_work_ += ranges;
  if (set_work_ > kMaxSetWork) fail(kTooLarge);
}

CharSet Parser::close(const CharSet& set) {
  if (case_mode() == CaseMode::kExact) return set;
  size_t width = 0;
  for (const Range range : set.ranges()) width += range.last < 128 ? 0 : range.last - range.first;
  charge(std::min(width, kMaxClosureWork));
  return close_over_case(set, case_mode());
}

// ECMA-262, CompileAtom for a class: the longest strings first, then single characters, then the empty
// string.
NodeId Parser::add_class(ClassValue value) {
  if (value.strings.empty()) return add_set(value.characters);
  std::sort(value.strings.begin(), value.strings.end(),
            [](const std::u32string& a, const std::u32string& b) { return a.size() > b.size(); });
  std::vector<NodeId> alternatives;
  for (const std::u32string& string : value.strings) {
    std::vector<NodeId> terms;
    for (const char32_t c : string) append_term(terms, add_character(c));
    alternatives.push_back(tree_.add_list(NodeKind::kSequence, std::move(terms)));
  }
  alternatives.insert(alternatives.end() - (value.strings.back().empty() ? 1 : 0), add_set(value.characters));
  return tree_.add_list(NodeKind::kAlternation, std::move(alternatives));
}

// Reads `\d`, `\s`, `\w`, `\p{...}` or their opposites, if one is next.
std::optional<Parser::ClassValue> Parser::parse_class_escape() {
  if (peek() != '\\') return std::nullopt;
  const bool negated = (peek(1) & 0x20) == 0;
  CharSet set;
  switch (peek(1) | 0x20) {
    case 'd': set = CharSet('0', '9'); break;
    case 's': set = white_space(); break;
    case 'w': set = close(CharSet({{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}})); break;
    case 'p':
      if (!unicode()) return std::nullopt;
      position_ += 2;
      return parse_property(negated);
    default: return std::nullopt;
  }
  position_ += 2;
  return ClassValue{negated ? set.complement() : std::move(set)};
}

// Reads `{value}` or `{name=value}`.
Parser::ClassValue Parser::parse_property(bool negated) {
  const auto parse_word = [this] {
    std::string word;
    while (is_ascii_word(peek())) word += static_cast<char>(next_character(false));
    return word;
  };
  std::optional<Property> property;
  if (eat('{')) {
    std::string name;
    std::string value = parse_word();
    if (!value.empty() && eat('=')) name = std::exchange(value, parse_word());
    if (eat('}')) property = find_property(name, value);
  }
  const bool sets_mode = flags_.has(Flag::kUnicodeSets);
  if (!property || (property->has_strings && (negated || !sets_mode))) {
    fail("Invalid property name");
    return {};
  }
  ClassValue result{.may_contain_strings = property->has_strings};
  // Even a small property takes ICU a walk over all of Unicode.
  charge(kMaxClosureWork);
  if (goal_ == Goal::kCheck) return result;
  const CharSet members = property_members(*property, result.strings);
  charge(members.ranges().size());
  normalize_strings(result);
  // The one place where `u` and `v` differ in meaning: `u` complements before it folds.
  if (negated && !sets_mode) {
    result.characters = close(members.complement());
  } else {
    result.characters = negated ? close(members).complement() : close(members);
  }
  return result;
}

void Parser::normalize_strings(ClassValue& value) {
  for (std::u32string& string : value.strings) {
    charge(string.size() * kStringCharacterWork);
    for (char32_t& c : string) c = canonicalize(c, case_mode());
  }
  std::sort(value.strings.begin(), value.strings.end());
  value.strings.erase(std::unique(value.strings.begin(), value.strings.end()), value.strings.end());
}

// Reads `[...]` or `[^...]`.
Parser::ClassValue Parser::parse_class() {
  ++position_;
  if (is_stack_exhausted(stack_limit_)) fail(kTooDeep);
  const bool negated = eat('^');
  ClassValue value = flags_.has(Flag::kUnicodeSets) ? parse_set_expression() : parse_class_ranges();
  if (!eat(']')) fail(kUnterminated);
  if (negated) {
    if (value.may_contain_strings) fail("Negated character class may contain strings");
    value.characters = value.characters.complement();
  }
  charge(value.characters.ranges().size());
  return value;
}

Parser::ClassValue Parser::parse_class_ranges() {
  // Escapes are closed over case already, and keeping them apart spares `[^\s]` the case tables.
  std::vector<Range> escapes;
  std::vector<Range> literals;
  while (!at_end() && peek() != ']') {
    const std::optional<char32_t> first = parse_class_atom(escapes);
    if (first) literals.push_back({*first, *first});
    if (peek(1) == ']' || peek(1) == kEnd || !eat('-')) continue;
    const std::optional<char32_t> last = parse_class_atom(escapes);
    if (first && last) {
      if (*first > *last) fail(kOutOfOrder);
      literals.back().last = std::max(*first, *last);
      continue;
    }
    // Annex B: a dash beside a class escape stands for itself.
    if (unicode()) fail(kInvalidClass);
    literals.push_back({'-', '-'});
    if (last) literals.push_back({*last, *last});
  }
  close(CharSet(std::move(literals))).append_to(escapes);
  return {CharSet(std::move(escapes))};
}

// Returns a character, or adds the members of a class escape to `escapes`.
std::optional<char32_t> Parser::parse_class_atom(std::vector<Range>& escapes) {
  if (const std::optional<ClassValue> value = parse_class_escape()) {
    value->characters.append_to(escapes);
    return std::nullopt;
  }
  return eat('\\') ? parse_character_escape(true) : next_character(unicode());
}

// ECMA-262, ClassSetExpression
Parser::ClassValue Parser::parse_set_expression() {
  ClassValue result;
  std::vector<Range> nested;
  std::vector<Range> literals;
  size_t operands = 0;
  bool has_range = false;
  const auto at_operator = [this] { return (peek() == '-' || peek() == '&') && peek(1) == peek(); };
  for (; !at_end() && peek() != ']' && !at_operator(); ++operands) {
    if (std::optional<ClassValue> value = parse_nested_set()) {
      value->characters.append_to(nested);
      std::move(value->strings.begin(), value->strings.end(), std::back_inserter(result.strings));
      result.may_contain_strings |= value->may_contain_strings;
      if (peek() == '-' && !at_operator()) fail(kInvalidClass);
      continue;
    }
    const char32_t first = parse_set_character();
    char32_t last = first;
    if (!at_operator() && eat('-')) {
      has_range = true;
      last = parse_set_character();
      if (first > last) fail(kOutOfOrder);
    }
    literals.push_back({first, std::max(first, last)});
  }
  close(CharSet(std::move(literals))).append_to(nested);
  result.characters = CharSet(std::move(nested));
  normalize_strings(result);
  if (!at_operator()) return result;
  if (operands != 1 || has_range) fail(kInvalidOperation);
  return parse_set_operation(std::move(result));
}

// Reads a chain of `&&` or of `--`, given its first operand.
Parser::ClassValue Parser::parse_set_operation(ClassValue left) {
  const char32_t sign = peek();
  const bool intersects = sign == '&';
  while (!at_end() && eat_pair(sign, sign)) {
    if (intersects && peek() == '&') fail(kInvalidCharacter);
    std::optional<ClassValue> right = parse_nested_set();
    if (!right) {
      const char32_t c = parse_set_character();
      right = ClassValue{close({c, c})};
    }
    charge(left.characters.ranges().size() + left.strings.size());
    left.characters =
        left.characters.intersect(intersects ? right->characters : right->characters.complement());
    const std::vector<std::u32string>& others = right->strings;
    std::erase_if(left.strings, [&](const std::u32string& string) {
      return std::binary_search(others.begin(), others.end(), string) != intersects;
    });
    if (intersects) left.may_contain_strings &= right->may_contain_strings;
  }
  if (!at_end() && peek() != ']') fail(kInvalidOperation);
  return left;
}

// Reads an operand that is not a single character, if one is next.
std::optional<Parser::ClassValue> Parser::parse_nested_set() {
  if (peek() == '[') return parse_class();
  if (eat_pair('\\', 'q')) return parse_string_disjunction();
  return parse_class_escape();
}

// Reads what follows `\q`.
Parser::ClassValue Parser::parse_string_disjunction() {
  if (!eat('{')) fail("Invalid escape");
  ClassValue result;
  std::vector<Range> singles;
  do {
    std::u32string string;
    while (!at_end() && peek() != '|' && peek() != '}') string += parse_set_character();
    if (string.size() == 1) {
      singles.push_back({string[0], string[0]});
    } else {
      result.strings.push_back(std::move(string));
    }
  } while (eat('|'));
  if (!eat('}')) fail(kUnterminated);
  result.characters = close(CharSet(std::move(singles)));
  result.may_contain_strings = !result.strings.empty();
  normalize_strings(result);
  return result;
}

// ECMA-262, ClassSetCharacter
char32_t Parser::parse_set_character() {
  if (at_end()) fail(kUnterminated);
  if (eat('\\')) {
    return is_one_of(peek(), kReservedPunctuators) ? next_character(false) : parse_character_escape(true);
  }
  if (is_one_of(peek(), kSetSyntaxCharacters)) fail(kInvalidCharacter);
  if (is_one_of(peek(), kReservedWhenDoubled) && peek(1) == peek()) fail(kInvalidOperation);
  return next_character(true);
}

}  // namespace tercel::regexp
