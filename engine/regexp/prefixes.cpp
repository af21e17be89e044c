// Two alternatives that cannot start with the same character never both match, so their order does not
// matter. That lets each one move up to the last that starts as it does. It may not pass one that it overlaps
// in any other way.

#include "engine/regexp/prefixes.h"

#include <algorithm>
#include <map>

#include "engine/regexp/unicode.h"

namespace tercel::regexp {
namespace {

// Fewer are as quick to try in turn.
constexpr size_t kMinAlternatives = 6;
// Each level has a jump table for each prefix, and few words agree for longer.
constexpr int kMaxDepth = 3;
// Enough for the cases of one letter.
constexpr size_t kMaxHeadSize = 4;

// The characters that a node must start with, in order. Empty unless that is a literal or a very small set.
std::u32string head_of(const Tree& tree, NodeId id) {
  const Node* node = &tree.nodes[id];
  if (node->kind == NodeKind::kSequence && !node->children.empty()) node = &tree.nodes[node->children[0]];
  std::u32string head;
  if (node->kind == NodeKind::kText && !node->text.empty()) head = {node->text[0]};
  for (const Range range : node->set.ranges()) {
    if (head.size() + range.last - range.first >= kMaxHeadSize) return {};
    for (char32_t member = range.first; member <= range.last; ++member) head += member;
  }
  // A text has code units and a set has code points, so the two cannot be compared here.
  const auto is_unit = [](char32_t member) {
    return member < kFirstSurrogate || (member > kLastSurrogate && member <= kMaxCodeUnit);
  };
  return std::ranges::all_of(head, is_unit) ? head : std::u32string();
}

NodeId add_head(Tree& tree, const std::u32string& head) {
  if (head.size() == 1) return tree.add({.kind = NodeKind::kText, .text = {static_cast<char16_t>(head[0])}});
  std::vector<Range> ranges;
  for (const char32_t member : head) ranges.push_back({member, member});
  return tree.add({.kind = NodeKind::kSet, .set = CharSet(std::move(ranges))});
}

NodeId add_without_head(Tree& tree, NodeId id) {
  std::vector<NodeId> terms =
      tree.nodes[id].kind == NodeKind::kSequence ? tree.nodes[id].children : std::vector{id};
  if (const std::u16string& text = tree.nodes[terms[0]].text; text.size() > 1) {
    terms[0] = tree.add({.kind = NodeKind::kText, .text = text.substr(1)});
  } else {
    terms.erase(terms.begin());
  }
  return tree.add_list(NodeKind::kSequence, std::move(terms));
}

struct Group {
  std::u32string head;
  std::vector<NodeId> members;
};

std::vector<Group> group_by_head(const Tree& tree, const std::vector<NodeId>& alternatives) {
  std::vector<Group> groups;
  std::map<char32_t, size_t> open;  // For each character, the group that later alternatives may still join.
  for (const NodeId id : alternatives) {
    const std::u32string head = head_of(tree, id);
    if (const auto found = head.empty() ? open.end() : open.find(head[0]);
        found != open.end() && groups[found->second].head == head) {
      groups[found->second].members.push_back(id);
      continue;
    }
    if (head.empty() || std::ranges::any_of(head, [&](char32_t member) { return open.contains(member); }))
      open.clear();
    for (const char32_t member : head) open[member] = groups.size();
    groups.push_back({head, {id}});
  }
  return groups;
}

void share(Tree& tree, std::vector<NodeId>& alternatives, int depth) {
  if (alternatives.size() < kMinAlternatives || depth == kMaxDepth) return;
  std::vector<Group> groups = group_by_head(tree, alternatives);
  alternatives.clear();
  for (auto& [head, members] : groups) {
    if (members.size() == 1) {
      alternatives.push_back(members[0]);
      continue;
    }
    for (NodeId& member : members) member = add_without_head(tree, member);
    share(tree, members, depth + 1);
    const NodeId first = add_head(tree, head);
    alternatives.push_back(
        tree.add_list(NodeKind::kSequence, {first, tree.add_list(NodeKind::kAlternation, members)}));
  }
}

}  // namespace

void share_prefixes(Tree& tree, std::vector<NodeId>& alternatives) { share(tree, alternatives, 0); }

}  // namespace tercel::regexp
