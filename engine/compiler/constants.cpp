// Literals that need more than an entry of the pool.

#include "engine/compiler/constants.h"

#include <cmath>

#include "engine/base/numbers.h"

namespace tercel::compile {

Pooled Constants::find_or_add(const Key& key) {
  // Most functions have a few, and growing the table to that would take several steps.
  if (texts_.empty()) texts_.reserve(14);
  Pooled& entry = texts_[key];
  if (!entry) entry = pool_.add_text(ConstantPool::Kind::kString, key.text);
  return entry;
}

Pooled Constants::text_of_number(double value) {
  NumberBuffer buffer;
  return pool_.add_text(ConstantPool::Kind::kString, format_number(value, buffer));
}

Literal Constants::number(double value) {
  const int32_t integer = wrap_to_int32(value);
  const bool is_exact =
      std::bit_cast<uint64_t>(static_cast<double>(integer)) == std::bit_cast<uint64_t>(value);
  return is_exact ? Literal::int32(integer) : pool_.add_number(value);
}

bool Constants::is_truthy(Literal value) const {
  if (value.is_int32()) return value.as_int32() != 0;
  if (value.kind() != Literal::Kind::kPooled) return value.kind() == Literal::Kind::kTrue;
  const Pooled entry = value.as_pooled();
  if (pool_.kind_of(entry) == ConstantPool::Kind::kString) return pool_.text_of(entry).length() != 0;
  return std::abs(pool_.number_of(entry)) > 0;
}

}  // namespace tercel::compile
