// A parsed pattern. Flags are already applied: a letter under `i` is a set, and `^` knows whether it is
// multiline.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/regexp/char_set.h"
#include "engine/regexp/regexp.h"
#include "engine/regexp/unicode.h"

namespace tercel::regexp {

// An index into Tree::nodes. A node's children have smaller ids than it has.
using NodeId = uint32_t;

// The largest count or length. No subject is this long, so it also stands for "no limit".
inline constexpr uint32_t kUnbounded = INT32_MAX;

inline constexpr const char* kTooLarge = "Regular expression too large";
inline constexpr const char* kTooDeep = "Stack overflow";

// Whether the caller's frame is past the limit of the native stack.
[[gnu::always_inline]] inline bool is_stack_exhausted(uintptr_t stack_limit) {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_limit;
}

enum class NodeKind : uint8_t {
  kText,           // the code units of `text`
  kSet,            // one character of `set`
  kSequence,       // each child in turn
  kAlternation,    // the first child that leads to a match
  kGroup,          // the child, captured as group `first_group`
  kRepeat,         // the child, `min` to `max` times
  kLookaround,     // tests the child and consumes nothing
  kBackReference,  // the text of group `first_group`, or if `text` is a name, of named group `first_group`
  kInputStart,
  kInputEnd,
  kLineStart,
  kLineEnd,
  kWordBoundary,
};

// One construct of a pattern. Each kind uses the fields that it needs.
struct Node {
  NodeKind kind;
  bool greedy = true;
  bool negated = false;
  bool behind = false;
  CaseMode case_mode = CaseMode::kExact;
  uint32_t min = 0;
  uint32_t max = 0;
  // The groups inside a repeat or a lookaround are those from `first_group` up to `end_group`.
  uint32_t first_group = 0;
  uint32_t end_group = 0;
  std::vector<NodeId> children;
  std::u16string text;
  CharSet set;
};

// All the nodes of a pattern, in one array so that neither analysis nor destruction recurses.
struct Tree {
  NodeId add(Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }
  // A sequence or an alternation. A single child stands for itself.
  NodeId add_list(NodeKind kind, std::vector<NodeId> children) {
    return children.size() == 1 ? children[0] : add({.kind = kind, .children = std::move(children)});
  }

  PatternInfo info;
  std::vector<Node> nodes;
  NodeId root = 0;
  bool has_back_references = false;
};

// The characters that a node accepts, if it always matches exactly one.
inline std::optional<CharSet> as_single_character(const Node& node) {
  if (node.kind == NodeKind::kSet) return node.set;
  if (node.kind == NodeKind::kText && node.text.size() == 1) return CharSet(node.text[0], node.text[0]);
  return std::nullopt;
}

}  // namespace tercel::regexp
