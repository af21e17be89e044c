// Making, growing and tracing arrays of values.

#include "engine/value/value_array.h"

#include <algorithm>

namespace tercel {

ValueArray* ValueArray::create(Values values, size_t size) {
  ValueArray* array = create(size);
  std::copy(values.begin(), values.end(), array->data());
  return array;
}

void ValueArray::trace_part(Marker& marker, size_t begin, size_t end) const {
  const size_t first = (std::max<size_t>(begin, kDataOffset) - kDataOffset) / sizeof(Value);
  const size_t last = std::min<size_t>(size(), (end - kDataOffset) / sizeof(Value));
  for (size_t i = first; i < last; ++i) marker.mark(get(i));
}

List List::create(Values items) {
  if (items.empty()) return {};
  const ValueArray* array = ValueArray::create(items, items.size());
  if (items.size() > kMaxLength) return List(Value::cell(array));
  return List(Value::tagged(kListTag | items.size(), array->index()));
}

void ValueVector::grow() {
  capacity_ *= 2;
  cell_ = ValueArray::create(*this, capacity_);
  data_ = cell_->data();
}

}  // namespace tercel
