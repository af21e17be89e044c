// Looking things up in compiled code.

#include "engine/bytecode/code.h"

#include <algorithm>

#include "engine/bytecode/liveness.h"

namespace tercel {

Code::~Code() { delete liveness_.load(); }

const Code::Handler* Code::handler_for(uint32_t offset) const {
  for (const Handler& handler : handlers) {
    if (offset >= handler.begin && offset < handler.end) return &handler;
  }
  return nullptr;
}

const Code::Position* Code::position_of(uint32_t offset) const {
  const auto after = std::ranges::partition_point(
      positions, [&](const Position& position) { return position.offset <= offset; });
  return after == positions.begin() ? nullptr : &after[-1];
}

// Two threads may both compute it, and then the first to finish wins.
const Liveness& Code::liveness() const {
  const Liveness* known = liveness_.load();
  if (known) return *known;
  const auto* computed = new Liveness(*this);
  if (liveness_.compare_exchange_strong(known, computed)) return *computed;
  delete computed;
  return *known;
}

size_t Code::bytes() const {
  return sizeof(Code) + size() + constants.bytes() + std::span(functions).size_bytes() +
         std::span(handlers).size_bytes() + std::span(positions).size_bytes() +
         std::span(switch_offsets).size_bytes();
}

}  // namespace tercel
