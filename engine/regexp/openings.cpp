// Follows each way through the start of a pattern, until it has three units or comes to something unknown.

#include "engine/regexp/openings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tercel::regexp {
namespace {

// With fewer ways, the tests of single units rule out as much.
constexpr size_t kMinOpenings = 6;
// The table is no use if more than one in this many triples passes.
constexpr size_t kMinRarity = 8;
// Past these, anything is taken to be possible.
constexpr uint32_t kMaxDepth = 24;
constexpr size_t kMaxWork = 1 << 16;

// The units that one way has consumed, each as the set of its possible low bits.
struct Opening {
  std::array<uint32_t, kOpeningLength> units{UINT32_MAX, UINT32_MAX, UINT32_MAX};
  uint32_t length = 0;
};
using Openings = std::vector<Opening>;

uint32_t low_bits_of(const CharSet& set) {
  uint32_t bits = 0;
  for (const Range range : set.ranges()) {
    if (range.last - range.first >= kOpeningMask) return UINT32_MAX;
    for (char32_t unit = range.first; unit <= range.last; ++unit) bits |= 1U << (unit & kOpeningMask);
  }
  return bits;
}

class OpeningFinder {
 public:
  explicit OpeningFinder(const Tree& tree) : tree_(tree) {}

  Openings find() {
    Openings open(1);
    extend(tree_.root, open, 0);
    close(open);
    return std::move(closed_);
  }

 private:
  // Anything may come after these.
  void close(Openings& open) {
    closed_.insert(closed_.end(), open.begin(), open.end());
    open.clear();
  }

  void consume(uint32_t low_bits, Openings& open) {
    for (Opening& opening : open) opening.units[opening.length++] = low_bits;
    std::erase_if(open, [&](const Opening& opening) {
      if (opening.length == kOpeningLength) closed_.push_back(opening);
      return opening.length == kOpeningLength;
    });
  }

  void extend(NodeId id, Openings& open, uint32_t depth) {
    work_ += open.size();
    if (open.empty() || depth > kMaxDepth || work_ > kMaxWork) return close(open);
    const Node& node = tree_.nodes[id];
    switch (node.kind) {
      case NodeKind::kText:
        for (size_t i = 0; i < node.text.size() && !open.empty(); ++i)
          consume(1U << (node.text[i] & kOpeningMask), open);
        return;
      case NodeKind::kSet:
        return node.set.overlaps(kMaxCodeUnit + 1, kMaxCodePoint) ? close(open)
                                                                  : consume(low_bits_of(node.set), open);
      case NodeKind::kGroup:
      case NodeKind::kSequence:
        for (size_t i = 0; i < node.children.size() && !open.empty(); ++i)
          extend(node.children[i], open, depth + 1);
        return;
      case NodeKind::kAlternation: return extend_by_any(node, open, depth);
      case NodeKind::kRepeat: {
        Openings once = open;
        if (node.min > 0) open.clear();
        extend(node.children[0], once, depth + 1);
        if (node.max > 1) close(once);
        open.insert(open.end(), once.begin(), once.end());
        return;
      }
      case NodeKind::kBackReference: return close(open);
      default: return;
    }
  }

  void extend_by_any(const Node& alternation, Openings& open, uint32_t depth) {
    Openings before = std::exchange(open, {});
    for (const NodeId child : alternation.children) {
      if (work_ > kMaxWork) return close(before);
      Openings way = before;
      extend(child, way, depth + 1);
      open.insert(open.end(), way.begin(), way.end());
    }
  }

  const Tree& tree_;
  Openings closed_;
  size_t work_ = 0;
};

}  // namespace

std::vector<uint32_t> find_openings(const Tree& tree) {
  if (std::ranges::count(tree.nodes, NodeKind::kAlternation, &Node::kind) == 0) return {};
  const Openings openings = OpeningFinder(tree).find();
  const auto is_vague = [](const Opening& opening) { return opening.length == 0; };
  if (openings.size() < kMinOpenings || std::ranges::any_of(openings, is_vague)) return {};
  std::vector<uint32_t> rows(kOpeningRows);
  size_t passing = 0;
  for (const Opening& opening : openings) {
    for (uint32_t first = opening.units[0]; first != 0; first &= first - 1) {
      for (uint32_t second = opening.units[1]; second != 0; second &= second - 1) {
        uint32_t& row = rows[std::countr_zero(first) << kOpeningBits | std::countr_zero(second)];
        passing += std::popcount(opening.units[2] & ~row);
        row |= opening.units[2];
      }
    }
    if (passing * kMinRarity > kOpeningRows << kOpeningBits) return {};
  }
  return rows;
}

}  // namespace tercel::regexp
