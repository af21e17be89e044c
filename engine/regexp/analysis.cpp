// Works out what a part of a pattern can match, so that the compiler can choose cheaper code.

#include "engine/regexp/analysis.h"

#include <algorithm>

namespace tercel::regexp {
namespace {

uint32_t clamp_length(uint64_t length) { return std::min<uint64_t>(length, kUnbounded); }

uint32_t slot_of(char32_t c) { return std::min<uint32_t>(c, kWideSlot); }

Slots slots_of(const CharSet& set) {
  Slots slots;
  for (const Range range : set.ranges()) {
    const uint32_t first = slot_of(range.first);
    slots |= all_slots() >> (kSlotCount - 1 - (slot_of(range.last) - first)) << first;
    if (range.last > kMaxLatin1) break;
  }
  return slots;
}

Summary summarize_sequence(const Node& node, const std::vector<Summary>& summaries) {
  Summary result{.passing = all_slots()};
  for (const NodeId id : node.children) {
    const Summary& child = summaries[id];
    result.consuming |= result.passing & child.consuming;
    result.passing &= child.passing;
    // Whatever precedes `^` or follows `$` is empty in any match.
    result.begins_at_input_start |= child.begins_at_input_start;
    result.ends_at_input_end |= child.ends_at_input_end;
    result.min_length = clamp_length(uint64_t{result.min_length} + child.min_length);
    result.max_length = clamp_length(uint64_t{result.max_length} + child.max_length);
  }
  return result;
}

Summary summarize_alternation(const Node& node, const std::vector<Summary>& summaries) {
  Summary result = summaries[node.children[0]];
  for (const NodeId id : node.children) {
    const Summary& child = summaries[id];
    result.consuming |= child.consuming;
    result.passing |= child.passing;
    result.begins_at_input_start &= child.begins_at_input_start;
    result.ends_at_input_end &= child.ends_at_input_end;
    result.min_length = std::min(result.min_length, child.min_length);
    result.max_length = std::max(result.max_length, child.max_length);
  }
  return result;
}

Summary summarize_repeat(const Node& node, const Summary& body) {
  Summary result = body;
  result.min_length = clamp_length(uint64_t{body.min_length} * node.min);
  result.max_length = clamp_length(uint64_t{body.max_length} * node.max);
  if (node.min == 0) {
    result.passing = all_slots();
    result.begins_at_input_start = result.ends_at_input_end = false;
  }
  return result;
}

Summary summarize_lookaround(const Node& node, const Node& body, const Summary& summary) {
  if (node.behind) return {.passing = all_slots()};
  if (!node.negated) return {.passing = summary.before(all_slots())};
  // Only where the body is sure to match is the opposite sure to fail.
  if (!as_single_character(body)) return {.passing = all_slots()};
  return {.passing = (~summary.consuming).set(kWideSlot)};
}

Summary summarize_node(const Tree& tree, const Node& node, const std::vector<Summary>& summaries) {
  switch (node.kind) {
    case NodeKind::kText: {
      const uint32_t length = node.text.size();
      return {.consuming = Slots().set(slot_of(node.text[0])), .min_length = length, .max_length = length};
    }
    case NodeKind::kSet:
      return {.consuming = slots_of(node.set),
              .min_length = 1,
              .max_length = node.set.overlaps(kMaxCodeUnit + 1, kMaxCodePoint) ? 2U : 1U};
    case NodeKind::kSequence: return summarize_sequence(node, summaries);
    case NodeKind::kAlternation: return summarize_alternation(node, summaries);
    case NodeKind::kGroup: return summaries[node.children[0]];
    case NodeKind::kRepeat: return summarize_repeat(node, summaries[node.children[0]]);
    case NodeKind::kLookaround:
      return summarize_lookaround(node, tree.nodes[node.children[0]], summaries[node.children[0]]);
    case NodeKind::kBackReference:
      return {.consuming = all_slots(), .passing = all_slots(), .max_length = kUnbounded};
    case NodeKind::kInputStart: return {.passing = all_slots(), .begins_at_input_start = true};
    case NodeKind::kInputEnd: return {.passing = Slots().set(kEndSlot), .ends_at_input_end = true};
    case NodeKind::kLineEnd: return {.passing = Slots().set('\n').set('\r').set(kWideSlot).set(kEndSlot)};
    case NodeKind::kLineStart:
    case NodeKind::kWordBoundary: break;
  }
  return {.passing = all_slots()};
}

// Finds which units can be at each of the first few offsets of a match. A set of offsets is a bit mask.
class OffsetMarker {
 public:
  OffsetMarker(const Tree& tree, StartFilter& filter) : tree_(tree), filter_(filter) {}

  // Marks the units of a node that begins at any of `offsets`, and returns the offsets where it can end.
  uint8_t mark(NodeId id, uint8_t offsets, uint32_t depth) {
    offsets &= (1U << filter_.width) - 1;
    if (offsets == 0) return 0;
    if (depth > kMaxDepth || ++visits_ > kMaxVisits) return mark_unknown(offsets);
    const Node& node = tree_.nodes[id];
    switch (node.kind) {
      case NodeKind::kText:
        for (size_t i = 0; i < node.text.size() && offsets != 0; ++i, offsets <<= 1) {
          filter_.masks[slot_of(node.text[i])] |= offsets;
        }
        return offsets;
      case NodeKind::kSet: return mark_set(node.set, offsets);
      case NodeKind::kGroup:
      case NodeKind::kSequence:
        for (const NodeId child : node.children) {
          offsets = mark(child, offsets, depth + 1);
          if (offsets == 0 || visits_ > kMaxVisits) return offsets == 0 ? 0 : mark_unknown(offsets);
        }
        return offsets;
      case NodeKind::kAlternation: {
        uint8_t ends = 0;
        for (const NodeId child : node.children) {
          ends |= mark(child, offsets, depth + 1);
          if (visits_ > kMaxVisits) return mark_unknown(offsets);
        }
        return ends;
      }
      case NodeKind::kRepeat: return mark_repeat(node, offsets, depth);
      case NodeKind::kBackReference: return mark_unknown(offsets);
      default: return offsets;
    }
  }

 private:
  // Nested repeats are visited many times over. Past these limits, anything is taken to be possible.
  static constexpr uint32_t kMaxDepth = 24;
  static constexpr uint32_t kMaxVisits = 4096;

  uint8_t mark_unknown(uint8_t offsets) {
    const uint8_t from_lowest = offsets | -offsets;
    for (uint8_t& mask : filter_.masks) mask |= from_lowest;
    return from_lowest;
  }

  uint8_t mark_set(const CharSet& set, uint8_t offsets) {
    for (const Range range : set.ranges()) {
      const uint32_t last = slot_of(range.last);
      for (uint32_t slot = slot_of(range.first); slot <= last; ++slot) filter_.masks[slot] |= offsets;
      if (last == kWideSlot) break;
    }
    if (!set.overlaps(kMaxCodeUnit + 1, kMaxCodePoint)) return offsets << 1;
    filter_.masks[kWideSlot] |= offsets << 1;
    return offsets << 1 | offsets << 2;
  }

  uint8_t mark_repeat(const Node& node, uint8_t offsets, uint32_t depth) {
    uint8_t ends = node.min == 0 ? offsets : 0;
    // The offsets run out or settle within as many rounds as a mask has bits.
    for (uint32_t count = 1; count <= node.max && offsets != 0; ++count) {
      const uint8_t previous = std::exchange(offsets, mark(node.children[0], offsets, depth + 1));
      if (offsets == previous) return ends | offsets;
      if (count > 2 * StartFilter::kMaxWidth) return ends | mark_unknown(previous);
      if (count >= node.min) ends |= offsets;
    }
    return ends;
  }

  const Tree& tree_;
  StartFilter& filter_;
  uint32_t visits_ = 0;
};

// The node that a match of the pattern begins with, looking through groups and sequences.
const Node& first_node(const Tree& tree) {
  const Node* node = &tree.nodes[tree.root];
  while ((node->kind == NodeKind::kGroup || node->kind == NodeKind::kSequence) && !node->children.empty()) {
    node = &tree.nodes[node->children[0]];
  }
  return *node;
}

}  // namespace

std::vector<Summary> summarize(const Tree& tree) {
  std::vector<Summary> summaries;
  summaries.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) summaries.push_back(summarize_node(tree, node, summaries));
  return summaries;
}

StartFilter make_start_filter(const Tree& tree, const std::vector<Summary>& summaries) {
  const Summary& whole = summaries[tree.root];
  StartFilter filter;
  filter.min_length = whole.min_length;
  filter.only_at_input_start = whole.begins_at_input_start;
  if (whole.ends_at_input_end) filter.max_distance_to_end = whole.max_length;
  filter.width = std::min(whole.min_length, StartFilter::kMaxWidth);
  if (filter.width == 0) return filter;

  OffsetMarker(tree, filter).mark(tree.root, 1, 0);
  const bool has_one_first_unit = whole.consuming.count() == 1;
  for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
    filter.masks[slot] &= (1U << filter.width) - (whole.consuming[slot] ? 1 : 2);
    if (has_one_first_unit && whole.consuming[slot] && slot <= kMaxLatin1) filter.first_unit = slot;
  }
  if (const Node& first = first_node(tree); first.kind == NodeKind::kText) filter.first_unit = first.text[0];
  return filter;
}

std::optional<CharSet> find_leading_run(const Tree& tree) {
  const Node& first = first_node(tree);
  if (tree.has_back_references || first.kind != NodeKind::kRepeat || first.max != kUnbounded)
    return std::nullopt;
  return as_single_character(tree.nodes[first.children[0]]);
}

}  // namespace tercel::regexp
