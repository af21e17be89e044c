// The pool's entries are ranges of a few flat arrays, so that it takes few allocations.

#include "engine/bytecode/constant_pool.h"

#include <array>
#include <cstring>

namespace tercel {
namespace {

// Gives where the new items start.
template <class Item, class Range>
uint32_t append(std::vector<Item>& to, const Range& items) {
  to.insert(to.end(), items.begin(), items.end());
  return to.size() - items.size();
}

}  // namespace

Pooled ConstantPool::add(Entry entry) {
  entries_.push_back(entry);
  return {static_cast<uint32_t>(entries_.size())};
}

Pooled ConstantPool::add_number(double value) {
  const auto bytes = std::bit_cast<std::array<uint8_t, sizeof value>>(value);
  return add({Kind::kNumber, false, append(bytes_, bytes), sizeof value});
}

Pooled ConstantPool::add_text(Kind kind, syntax::Text text) {
  const uint32_t begin = text.is_wide() ? append(wide_text_, text.utf16()) : append(bytes_, text.latin1());
  return add({kind, text.is_wide(), begin, text.length()});
}

Pooled ConstantPool::add_items(Kind kind, std::span<const Literal> items) {
  return add({kind, false, append(items_, items), static_cast<uint32_t>(items.size())});
}

double ConstantPool::number_of(Pooled entry) const {
  double value = 0;
  std::memcpy(&value, &bytes_[at(entry).begin], sizeof value);
  return value;
}

syntax::Text ConstantPool::text_of(Pooled entry) const {
  const auto& [kind, is_wide, begin, size, hash] = at(entry);
  if (size == 0) return {};
  return is_wide ? syntax::Text(std::span(wide_text_).subspan(begin, size))
                 : syntax::Text(std::span(bytes_).subspan(begin, size));
}

std::span<const Literal> ConstantPool::items_of(Pooled entry) const {
  return std::span(items_).subspan(at(entry).begin, at(entry).size);
}

void ConstantPool::shrink() {
  entries_.shrink_to_fit();
  bytes_.shrink_to_fit();
  wide_text_.shrink_to_fit();
  items_.shrink_to_fit();
}

size_t ConstantPool::bytes() const {
  return std::span(entries_).size_bytes() + bytes_.size() + std::span(wide_text_).size_bytes() +
         std::span(items_).size_bytes();
}

}  // namespace tercel
