// Making environments, and the states of a global or module binding.

#include "engine/object/environment.h"

#include <algorithm>

#include "engine/object/watches.h"

namespace tercel {

Environment* Environment::create(Ref<Environment> parent, uint32_t size, uint32_t lexical_count) {
  auto* environment = Heap::current().make<Environment>(kSlotsOffset + size * sizeof(Value));
  environment->word = size;
  environment->parent = parent;
  auto* slots = environment->at<Value>(kSlotsOffset);
#pragma clang loop vectorize(disable) unroll(disable)
  for (uint32_t i = 0; i < size; ++i) slots[i] = i < lexical_count ? Value::hole() : Value::undefined();
  return environment;
}

Binding* Binding::create(PropertyKey name, Value value, bool read_only) {
  auto* binding = Heap::current().make<Binding>();
  binding->name.set(binding, name.as_name());
  binding->flags = read_only;
  binding->value.set(binding, value);
  if (!value.is_hole() && (read_only || !value.is_undefined()))
    binding->mode = static_cast<uint8_t>(State::kConstant);
  return binding;
}

void Binding::set_read_only(bool read_only) {
  if (read_only == is_read_only()) return;
  flags = read_only;
  if (state() == State::kMutable) mode = static_cast<uint8_t>(State::kConstant);
  object_runtime().watches->fire(Fact::state_of(this), Reason::kRedefined);
}

Value Binding::read() {
  if (lazy_realm) [[unlikely]]
    write(static_cast<Realm*>(lazy_realm.get())->intrinsic(static_cast<Intrinsic>(word)));
  return value.get();
}

void Binding::write(Value new_value) {
  if (state() == State::kConstant && new_value != value) {
    if (!is_read_only()) mode = static_cast<uint8_t>(State::kMutable);
    object_runtime().watches->fire(Fact::state_of(this), Reason::kReassigned);
  } else if (state() == State::kUnset && (!new_value.is_undefined() || is_read_only())) {
    mode = static_cast<uint8_t>(State::kConstant);
  }
  lazy_realm.set(this, nullptr);
  value.set(this, new_value);
}

void Binding::retire() {
  lazy_realm.set(this, nullptr);
  value.set(this, Value::hole());
  mode = static_cast<uint8_t>(State::kUnset);
  object_runtime().watches->fire(Fact::state_of(this), Reason::kDeleted);
}

}  // namespace tercel
