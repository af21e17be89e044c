#include "engine/api/handles.h"

namespace tercel {

Handles::Scope::~Scope() {
  --handles_.scope_depth_;
  while (handles_.scoped_.size() > first_) {
    handles_.release(handles_.scoped_.back());
    handles_.scoped_.pop_back();
  }
}

tercel_value Handles::add(Value value) {
  const tercel_value handle = add_lasting(value);
  if (scope_depth_ > 0 && value.is_cell()) scoped_.push_back(handle);
  return handle;
}

tercel_value Handles::add_lasting(Value value) {
  if (!value.is_cell()) return immediate(value);
  if (vacant_.empty()) {
    vacant_.push_back(entries_.size());
    entries_.emplace_back();
  }
  const uint32_t index = vacant_.back();
  vacant_.pop_back();
  entries_[index].value = value;
  return immediate(Value::tagged(kHandleTag | entries_[index].generation, index));
}

void Handles::release(tercel_value handle) {
  if (!get(handle).is_cell()) return;
  const uint32_t index = decode(handle).payload();
  entries_[index].value = Value::hole();
  ++entries_[index].generation;
  vacant_.push_back(index);
}

Value Handles::get(tercel_value handle) const {
  const Value bits = decode(handle);
  if (bits.is_number() || bits.is_nullish() || bits.is_boolean()) return bits;
  if (bits.payload() >= entries_.size()) return Value::hole();
  const Entry& entry = entries_[bits.payload()];
  return bits.tag() == (kHandleTag | entry.generation) ? entry.value : Value::hole();
}

void Handles::trace(Marker& marker) const {
  for (const Entry& entry : entries_) marker.mark(entry.value);
}

}  // namespace tercel
