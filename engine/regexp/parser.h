#pragma once

// From a pattern's text to its tree.

#include <map>
#include <optional>
#include <string_view>

#include "engine/regexp/tree.h"

namespace tercel::regexp {

// Parses a pattern by recursive descent. The first error moves the cursor to the end, so that every loop
// stops and no caller needs to test for failure. Classes are in parser_class.cpp.
class Parser {
 public:
  // kCheck finds the same syntax errors, but skips case folding and property look-ups: its tree is useless.
  enum class Goal : uint8_t { kCheck, kTree };

  Parser(std::u16string_view source, Flags flags, Goal goal, uintptr_t stack_limit);

  // Returns the reason why the pattern is invalid, or null.
  const char* parse();
  const Tree& tree() const { return tree_; }

 private:
  // What `peek` gives past the end.
  static constexpr char32_t kEnd = kMaxCodePoint + 1;

  // The value of a class or of a part of one. It is closed over case, and its strings are folded.
  struct ClassValue {
    CharSet characters;
    // Sorted, distinct, and none of length one.
    std::vector<std::u32string> strings;
    // ECMA-262, MayContainStrings
    bool may_contain_strings = false;
  };

  // Where a disjunction that is still open, and its current alternative, begin.
  struct OpenDisjunction {
    size_t start;
    size_t alternative_start;
  };

  struct NameEntry {
    uint32_t index;
    size_t last_position;
  };

  // The groups of the whole pattern, which decide what `\1` and `\k` mean.
  struct GroupCensus {
    uint32_t count = 0;
    bool has_names = false;
  };

  bool at_end() const { return position_ >= source_.size(); }
  char32_t peek(size_t ahead = 0) const {
    return position_ + ahead < source_.size() ? source_[position_ + ahead] : kEnd;
  }
  bool eat(char32_t c) {
    if (peek() != c) return false;
    ++position_;
    return true;
  }
  bool eat_pair(char32_t first, char32_t second) { return peek(1) == second && eat(first) && eat(second); }
  char32_t next_character(bool as_code_point);
  void fail(const char* reason);
  bool unicode() const { return flags_.full_unicode(); }
  CaseMode case_mode() const;
  const GroupCensus& census();
  bool has_named_references() { return unicode() || census().has_names; }

  NodeId add_set(const CharSet& set);
  NodeId add_character(char32_t c);
  void append_term(std::vector<NodeId>& terms, NodeId term);
  NodeId add_alternation(std::vector<NodeId> alternatives);

  NodeId parse_disjunction();
  NodeId parse_term();
  NodeId parse_atom();
  NodeId parse_quantifier(NodeId atom, uint32_t first_group);
  bool parse_braces(uint32_t& min, uint32_t& max);
  uint32_t parse_decimal();
  NodeId parse_group_body();
  NodeId parse_lookaround(bool behind);
  NodeId parse_group();
  NodeId parse_modified_group();
  std::u16string parse_group_name();
  void declare_name(std::u16string name, uint32_t group);
  void resolve_names();
  NodeId parse_atom_escape();
  char32_t parse_character_escape(bool in_class);
  char32_t parse_legacy_octal();
  std::optional<char32_t> parse_hex(size_t digits);
  std::optional<char32_t> parse_unicode_escape(bool as_code_point);

  void charge(size_t ranges);
  CharSet close(const CharSet& set);
  NodeId add_class(ClassValue value);
  std::optional<ClassValue> parse_class_escape();
  ClassValue parse_property(bool negated);
  void normalize_strings(ClassValue& value);
  ClassValue parse_class();
  ClassValue parse_class_ranges();
  std::optional<char32_t> parse_class_atom(std::vector<Range>& escapes);
  ClassValue parse_set_expression();
  ClassValue parse_set_operation(ClassValue left);
  std::optional<ClassValue> parse_nested_set();
  ClassValue parse_string_disjunction();
  char32_t parse_set_character();

  std::u16string_view source_;
  size_t position_ = 0;
  // The flags in force here, after modifiers.
  Flags flags_;
  Goal goal_;
  uintptr_t stack_limit_;
  const char* error_ = nullptr;
  size_t set_work_ = 0;
  uint32_t open_lookbehinds_ = 0;
  Tree tree_;
  std::optional<GroupCensus> census_;
  std::vector<OpenDisjunction> open_disjunctions_;
  std::map<std::u16string, NameEntry> names_;
};

}  // namespace tercel::regexp
