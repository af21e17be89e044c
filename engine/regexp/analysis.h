// Facts about a tree that let the compiler leave out choices and let the search skip positions.
#pragma once

#include <bitset>
#include <vector>

#include "engine/regexp/program.h"
#include "engine/regexp/tree.h"

namespace tercel::regexp {

// Values of the next code unit, by slot. Such a set may hold too much, but never too little.
using Slots = std::bitset<kSlotCount>;

inline Slots all_slots() { return Slots().set(); }

// What holds for every match of a node, read from left to right.
struct Summary {
  // The next unit, where the node consumes something.
  Slots consuming;
  // The next unit, where it consumes nothing.
  Slots passing;
  // In code units.
  uint32_t min_length = 0;
  uint32_t max_length = 0;
  bool begins_at_input_start = false;
  bool ends_at_input_end = false;

  // The next unit, where this node matches and then something that needs `follow` does.
  Slots before(const Slots& follow) const { return consuming | (passing & follow); }
};

// Summarizes each node of a tree.
std::vector<Summary> summarize(const Tree& tree);

// Works out all of the filter but its leading class.
StartFilter make_start_filter(const Tree& tree, const std::vector<Summary>& summaries);

// The set of an unlimited run that opens the pattern, if the rest cannot tell where that run began.
std::optional<CharSet> find_leading_run(const Tree& tree);

}  // namespace tercel::regexp
