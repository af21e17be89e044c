// Parses a pattern's alternatives, terms, groups and escapes. parser_class.cpp has its classes.

#include "engine/regexp/parser.h"

#include <algorithm>

#include "engine/regexp/prefixes.h"

namespace tercel::regexp {
namespace {

constexpr std::u32string_view kSyntaxCharacters = U"^$\\.*+?()[]{}|/";

bool is_octal_digit(char32_t c) { return c - '0' < 8; }

std::optional<char32_t> hex_value(char32_t c) {
  if (is_ascii_digit(c)) return c - '0';
  if ((c | 0x20) - 'a' < 6) return (c | 0x20) - 'a' + 10;
  return std::nullopt;
}

// Compares two runs of digits, which may be too long for any integer.
bool is_smaller_number(std::u16string_view a, std::u16string_view b) {
  a.remove_prefix(std::min(a.find_first_not_of(u'0'), a.size()));
  b.remove_prefix(std::min(b.find_first_not_of(u'0'), b.size()));
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

}  // namespace

Parser::Parser(std::u16string_view source, Flags flags, Goal goal, uintptr_t stack_limit)
    : source_(source), flags_(flags), goal_(goal), stack_limit_(stack_limit) {
  tree_.info.flags = flags;
}

const char* Parser::parse() {
  if (source_.size() > kMaxPatternLength) return kTooLarge;
  tree_.nodes.reserve(std::min<size_t>(source_.size() + 1, 256));
  tree_.root = parse_disjunction();
  if (!at_end()) fail("Unmatched ')'");
  if (tree_.has_back_references) resolve_names();
  return error_;
}

void Parser::fail(const char* reason) {
  if (error_ == nullptr) error_ = reason;
  source_ = {};
}

char32_t Parser::next_character(bool as_code_point) {
  if (at_end()) return 0;
  const char32_t c = source_[position_++];
  if (!as_code_point || !is_lead_surrogate(c) || !is_trail_surrogate(peek())) return c;
  return combine_surrogates(c, source_[position_++]);
}

CaseMode Parser::case_mode() const {
  if (!flags_.has(Flag::kIgnoreCase) || goal_ == Goal::kCheck) return CaseMode::kExact;
  return unicode() ? CaseMode::kFolded : CaseMode::kUpperCase;
}

const Parser::GroupCensus& Parser::census() {
  if (census_) return *census_;
  GroupCensus census;
  size_t class_depth = 0;
  for (size_t i = 0; i < source_.size(); ++i) {
    const char16_t c = source_[i];
    if (c == '\\') {
      ++i;
    } else if (c == '[') {
      if (class_depth == 0 || flags_.has(Flag::kUnicodeSets)) ++class_depth;
    } else if (c == ']') {
      if (class_depth > 0) --class_depth;
    } else if (c == '(' && class_depth == 0) {
      const std::u16string_view rest = source_.substr(i + 1);
      const bool named = rest.starts_with(u"?<") && !rest.starts_with(u"?<=") && !rest.starts_with(u"?<!");
      if (named || !rest.starts_with(u'?')) ++census.count;
      census.has_names |= named;
    }
  }
  return census_.emplace(census);
}

NodeId Parser::add_set(const CharSet& set) {
  CharSet members = unicode() ? set : set.intersect({0, kMaxCodeUnit});
  if (members.ranges().size() == 1) {
    const auto [first, last] = members.ranges()[0];
    // A lone surrogate stays a set, which reads whole code points and so never matches half a pair.
    if (first == last && !(unicode() && members.overlaps(kFirstSurrogate, kLastSurrogate))) {
      Node node{.kind = NodeKind::kText};
      append_code_point(node.text, first);
      return tree_.add(std::move(node));
    }
  }
  return tree_.add({.kind = NodeKind::kSet, .set = std::move(members)});
}

NodeId Parser::add_character(char32_t c) {
  const bool has_no_variants = case_mode() == CaseMode::kExact || (c < 128 && !is_ascii_letter(c));
  if (c >= kFirstSurrogate || !has_no_variants) return add_set(close({c, c}));
  return tree_.add({.kind = NodeKind::kText, .text = std::u16string(1, static_cast<char16_t>(c))});
}

// Joins neighbouring text into one node.
void Parser::append_term(std::vector<NodeId>& terms, NodeId term) {
  std::vector<Node>& nodes = tree_.nodes;
  if (terms.empty() || term + 1 != nodes.size() || nodes[term].kind != NodeKind::kText ||
      nodes[terms.back()].kind != NodeKind::kText) {
    terms.push_back(term);
    return;
  }
  nodes[terms.back()].text += nodes[term].text;
  nodes.pop_back();
}

// A choice among single characters is a set, which needs no backtracking.
NodeId Parser::add_alternation(std::vector<NodeId> alternatives) {
  if (alternatives.size() == 1) return alternatives[0];
  std::vector<Range> ranges;
  for (const NodeId id : alternatives) {
    const std::optional<CharSet> set = as_single_character(tree_.nodes[id]);
    if (!set) {
      if (goal_ == Goal::kTree && open_lookbehinds_ == 0) share_prefixes(tree_, alternatives);
      return tree_.add_list(NodeKind::kAlternation, std::move(alternatives));
    }
    charge(set->ranges().size());
    set->append_to(ranges);
  }
  return add_set(CharSet(std::move(ranges)));
}

NodeId Parser::parse_disjunction() {
  if (is_stack_exhausted(stack_limit_)) fail(kTooDeep);
  open_disjunctions_.push_back({position_, position_});
  std::vector<NodeId> alternatives;
  do {
    open_disjunctions_.back().alternative_start = position_;
    std::vector<NodeId> terms;
    while (!at_end() && peek() != '|' && peek() != ')') append_term(terms, parse_term());
    alternatives.push_back(tree_.add_list(NodeKind::kSequence, std::move(terms)));
  } while (eat('|'));
  open_disjunctions_.pop_back();
  return add_alternation(std::move(alternatives));
}

NodeId Parser::parse_term() {
  const bool multiline = flags_.has(Flag::kMultiline);
  if (eat('^')) return tree_.add({.kind = multiline ? NodeKind::kLineStart : NodeKind::kInputStart});
  if (eat('$')) return tree_.add({.kind = multiline ? NodeKind::kLineEnd : NodeKind::kInputEnd});
  if (const bool negated = peek(1) == 'B'; eat_pair('\\', negated ? 'B' : 'b')) {
    return tree_.add({.kind = NodeKind::kWordBoundary, .negated = negated, .case_mode = case_mode()});
  }
  const uint32_t first_group = tree_.info.group_count;
  if (peek() == '(' && peek(1) == '?') {
    const bool behind = peek(2) == '<';
    if (const char32_t sign = peek(behind ? 3 : 2); sign == '=' || sign == '!') {
      const NodeId lookaround = parse_lookaround(behind);
      const NodeId term = parse_quantifier(lookaround, first_group);
      if (term != lookaround && (behind || unicode())) fail("Invalid quantifier");
      return term;
    }
  }
  return parse_quantifier(parse_atom(), first_group);
}

NodeId Parser::parse_atom() {
  switch (peek()) {
    case '(': return parse_group();
    case '[': return add_class(parse_class());
    case '\\': return parse_atom_escape();
    case '.':
      ++position_;
      if (flags_.has(Flag::kDotAll)) return add_set({0, kMaxCodePoint});
      return add_set(CharSet({{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}).complement());
    case '*':
    case '+':
    case '?': fail("Nothing to repeat"); break;
    case '{':
      if (uint32_t min = 0, max = 0; parse_braces(min, max) || unicode()) fail("Nothing to repeat");
      break;
    case '}':
    case ']':
      if (unicode()) fail("Lone quantifier brackets");
      break;
    default: break;
  }
  return add_character(next_character(unicode()));
}

NodeId Parser::parse_quantifier(NodeId atom, uint32_t first_group) {
  uint32_t min = 0;
  uint32_t max = kUnbounded;
  if (eat('+')) {
    min = 1;
  } else if (eat('?')) {
    max = 1;
  } else if (!eat('*') && !parse_braces(min, max)) {
    if (peek() == '{' && unicode()) fail("Incomplete quantifier");
    return atom;
  }
  return tree_.add({.kind = NodeKind::kRepeat,
                    .greedy = !eat('?'),
                    .min = min,
                    .max = max,
                    .first_group = first_group,
                    .end_group = tree_.info.group_count,
                    .children = {atom}});
}

// Reads `{n}`, `{n,}` or `{n,m}`, or else stays where it is.
bool Parser::parse_braces(uint32_t& min, uint32_t& max) {
  if (peek() != '{' || !is_ascii_digit(peek(1))) return false;
  const size_t start = position_++;
  min = max = parse_decimal();
  const std::u16string_view min_digits = source_.substr(start + 1, position_ - start - 1);
  bool in_order = true;
  if (eat(',')) {
    const size_t max_start = position_;
    max = kUnbounded;
    if (is_ascii_digit(peek())) {
      max = parse_decimal();
      in_order = !is_smaller_number(source_.substr(max_start, position_ - max_start), min_digits);
    }
  }
  if (!eat('}')) {
    position_ = start;
    return false;
  }
  if (!in_order) fail("numbers out of order in {} quantifier");
  return true;
}

uint32_t Parser::parse_decimal() {
  uint64_t value = 0;
  while (is_ascii_digit(peek())) {
    value = std::min<uint64_t>(value * 10 + (source_[position_++] - '0'), kUnbounded);
  }
  return value;
}

NodeId Parser::parse_group_body() {
  const NodeId body = parse_disjunction();
  if (!eat(')')) fail("Unterminated group");
  return body;
}

NodeId Parser::parse_lookaround(bool behind) {
  position_ += behind ? 3 : 2;
  const bool negated = next_character(false) == '!';
  const uint32_t first_group = tree_.info.group_count;
  open_lookbehinds_ += behind;
  const NodeId body = parse_group_body();
  open_lookbehinds_ -= behind;
  return tree_.add({.kind = NodeKind::kLookaround,
                    .negated = negated,
                    .behind = behind,
                    .first_group = first_group,
                    .end_group = tree_.info.group_count,
                    .children = {body}});
}

NodeId Parser::parse_group() {
  ++position_;
  const uint32_t group = tree_.info.group_count;
  if (eat('?')) {
    if (!eat('<')) return parse_modified_group();
    declare_name(parse_group_name(), group);
  }
  if (tree_.info.group_count++ > kMaxGroups) fail("Too many captures");
  const NodeId body = parse_group_body();
  return tree_.add({.kind = NodeKind::kGroup, .first_group = group, .children = {body}});
}

// `(?ims-ims:...)`, of which `(?:...)` is the simplest case.
NodeId Parser::parse_modified_group() {
  const Flags outer = flags_;
  Flags seen;
  bool removing = false;
  while (error_ == nullptr && !eat(':')) {
    const char32_t c = next_character(false);
    if (c == '-') {
      if (removing) fail("Multiple dashes in flag group");
      removing = true;
    } else if (c == 'i' || c == 'm' || c == 's') {
      const Flag flag = c == 'i' ? Flag::kIgnoreCase : c == 'm' ? Flag::kMultiline : Flag::kDotAll;
      if (seen.has(flag)) fail("Repeated flag in flag group");
      seen.add(flag);
      removing ? flags_.remove(flag) : flags_.add(flag);
    } else {
      fail("Invalid group");
    }
  }
  if (removing && seen == Flags{}) fail("Invalid flag group");
  const NodeId body = parse_group_body();
  flags_ = outer;
  return body;
}

// Reads `name>`.
std::u16string Parser::parse_group_name() {
  std::u16string name;
  while (error_ == nullptr && (name.empty() || !eat('>'))) {
    const std::optional<char32_t> c = eat_pair('\\', 'u') ? parse_unicode_escape(true) : next_character(true);
    if (!c) {
      fail("Invalid Unicode escape");
    } else if (name.empty() ? is_name_start(*c) : is_name_part(*c)) {
      append_code_point(name, *c);
    } else {
      fail("Invalid capture group name");
    }
  }
  return name;
}

void Parser::declare_name(std::u16string name, uint32_t group) {
  std::vector<NamedGroup>& named_groups = tree_.info.named_groups;
  const auto [entry, is_new] =
      names_.try_emplace(name, NameEntry{static_cast<uint32_t>(named_groups.size()), position_});
  if (is_new) {
    named_groups.push_back({std::move(name), {group}});
    return;
  }
  // The last group of this name must lie in an earlier alternative of the innermost disjunction that holds
  // both. The ones before it were checked against it, so they cannot take part with this one either.
  const size_t previous = std::exchange(entry->second.last_position, position_);
  const auto inner = std::partition_point(open_disjunctions_.begin(), open_disjunctions_.end(),
                                          [&](OpenDisjunction open) { return open.start < previous; });
  if (previous > std::prev(inner)->alternative_start) fail("Duplicate capture group name");
  named_groups[entry->second.index].groups.push_back(group);
}

void Parser::resolve_names() {
  for (Node& node : tree_.nodes) {
    if (node.kind != NodeKind::kBackReference || node.text.empty()) continue;
    const auto entry = names_.find(node.text);
    if (entry == names_.end()) return fail("Invalid named capture referenced");
    node.first_group = entry->second.index;
  }
}

NodeId Parser::parse_atom_escape() {
  if (std::optional<ClassValue> value = parse_class_escape()) return add_class(std::move(*value));
  const size_t start = ++position_;
  Node reference{.kind = NodeKind::kBackReference, .case_mode = case_mode()};
  if (is_ascii_digit(peek()) && peek() != '0') {
    reference.first_group = parse_decimal();
    if (reference.first_group > census().count) {
      position_ = start;
      if (unicode()) fail("Invalid escape");
      return add_character(parse_character_escape(false));
    }
  } else if (peek() == 'k' && has_named_references()) {
    if (!eat_pair('k', '<')) fail("Invalid named reference");
    reference.text = parse_group_name();
  } else {
    return add_character(parse_character_escape(false));
  }
  tree_.has_back_references = true;
  return tree_.add(std::move(reference));
}

// Reads what follows a backslash, where it stands for one character.
char32_t Parser::parse_character_escape(bool in_class) {
  if (at_end()) fail("\\ at end of pattern");
  if (is_ascii_digit(peek()) && (peek() != '0' || is_ascii_digit(peek(1)))) {
    if (unicode()) fail("Invalid decimal escape");
    if (is_octal_digit(peek())) return parse_legacy_octal();
  }
  const char32_t c = next_character(unicode());
  switch (c) {
    case '0': return 0;
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'v': return '\v';
    case 'c':
      if (in_class && !unicode() ? is_ascii_word(peek()) : is_ascii_letter(peek())) {
        return next_character(false) % 32;
      }
      // Annex B: the backslash stands for itself, and the `c` is read again.
      --position_;
      if (unicode()) fail("Invalid Unicode escape");
      return '\\';
    case 'x':
      if (const std::optional<char32_t> value = parse_hex(2)) return *value;
      break;
    case 'u':
      if (const std::optional<char32_t> value = parse_unicode_escape(unicode())) return *value;
      if (unicode()) fail("Invalid Unicode escape");
      break;
    case 'k':
      if (has_named_references()) fail("Invalid escape");
      break;
    default: break;
  }
  if (unicode() && kSyntaxCharacters.find(c) == std::u32string_view::npos && !(in_class && c == '-')) {
    fail("Invalid escape");
  }
  return c;
}

char32_t Parser::parse_legacy_octal() {
  char32_t value = 0;
  for (int digits = 0; digits < 3 && value < 32 && is_octal_digit(peek()); ++digits) {
    value = value * 8 + (next_character(false) - '0');
  }
  return value;
}

// Reads exactly so many hexadecimal digits, or else stays where it is.
std::optional<char32_t> Parser::parse_hex(size_t digits) {
  char32_t value = 0;
  for (size_t i = 0; i < digits; ++i) {
    const std::optional<char32_t> digit = hex_value(peek(i));
    if (!digit) return std::nullopt;
    value = value * 16 + *digit;
  }
  position_ += digits;
  return value;
}

// Reads what follows `\u`.
std::optional<char32_t> Parser::parse_unicode_escape(bool as_code_point) {
  if (as_code_point && eat('{')) {
    std::optional<char32_t> value;
    while (const std::optional<char32_t> digit = parse_hex(1)) {
      value = value.value_or(0) * 16 + *digit;
      if (value > kMaxCodePoint) return std::nullopt;
    }
    return eat('}') ? value : std::nullopt;
  }
  const std::optional<char32_t> lead = parse_hex(4);
  if (!lead || !as_code_point || !is_lead_surrogate(*lead)) return lead;
  const size_t after_lead = position_;
  const std::optional<char32_t> trail = eat_pair('\\', 'u') ? parse_hex(4) : std::nullopt;
  if (trail && is_trail_surrogate(*trail)) return combine_surrogates(*lead, *trail);
  position_ = after_lead;
  return lead;
}

}  // namespace tercel::regexp
