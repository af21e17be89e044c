#pragma once

// Where a `break`, a `continue` or a `return` goes from the present point, and what it must leave on its way.

#include <algorithm>
#include <vector>

#include "engine/compiler/assembler.h"

namespace tercel::compile {

// A `break`, a `continue`, or with no statement a `return`.
struct Destination {
  bool operator==(const Destination&) const = default;

  const Node* statement = nullptr;
  bool is_continue = false;
};

// Code that cannot be left without running something first. Each way out jumps to a label past its end.
struct Region {
  struct Exit {
    Destination destination;
    Label label;
  };

  Label& exit_to(Destination destination) {
    const auto found = std::ranges::find(exits, destination, &Exit::destination);
    return (found != exits.end() ? *found : exits.emplace_back(destination)).label;
  }

  Register value = kNoRegister;  // What is returned or thrown.
  std::vector<Exit> exits;
  Assembler::TryRange range;
};

class JumpTargets {
 public:
  // The destination's own label, or a region that comes before it. With neither, the jump leaves the
  // function.
  struct Stop {
    Label* label = nullptr;
    Region* region = nullptr;
  };

  void with_label(Destination destination, Label& label, Action body) {
    with({destination, {.label = &label}}, body);
  }
  void with_region(Region& region, Action body) { with({{}, {.region = &region}}, body); }

  Stop first_stop(Destination destination) const {
    for (size_t i = entries_.size(); i-- > 0;) {
      if (entries_[i].stop.region || entries_[i].destination == destination) return entries_[i].stop;
    }
    return {};
  }

 private:
  struct Entry {
    Destination destination;
    Stop stop;
  };

  void with(Entry entry, Action body) {
    entries_.push_back(entry);
    body();
    entries_.pop_back();
  }

  std::vector<Entry> entries_;
};

}  // namespace tercel::compile
