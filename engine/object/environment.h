#pragma once

// Where variables live that outlast their frame: captured ones, and globals.

#include "engine/value/property_key.h"
#include "engine/value/value_array.h"

namespace tercel {

// The captured variables of one scope.
class Environment : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kEnvironment;
  static constexpr bool kIsRecord = true;
  static constexpr uint32_t kSlotsOffset = 16;

  // The first `lexical_count` slots start as the hole, and the rest as undefined.
  static Environment* create(Ref<Environment> parent, uint32_t size, uint32_t lexical_count);
  // A frame's registers hold environments in this form, also the null one.
  static Value to_value(Ref<Environment> environment) { return Value::tagged(kCellTag, environment.index()); }
  static Ref<Environment> from_value(Value value) { return std::bit_cast<Ref<Environment>>(value.payload()); }

  uint32_t size() const { return word; }
  Slot& slot(uint32_t index) const { return at<Slot>(kSlotsOffset)[index]; }
  Environment* ancestor(uint32_t depth) {
    Environment* environment = this;
    for (; depth > 0; --depth) environment = &*environment->parent;
    return environment;
  }
  void trace(Marker& marker) const {
    marker.mark(parent);
    for (uint32_t i = 0; i < size(); ++i) marker.mark(slot(i));
  }

  Ref<Environment> parent;
};

// A global or module variable. Each site finds its Binding once. The hole sends a site to its slow path:
// the variable is not yet initialized, or this cell no longer stands for the name.
class Binding : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kBinding;

  // In `mode`. Only a kMutable binding may be written without a call to write().
  enum class State : uint8_t {
    kUnset,     // Holds the hole, or the undefined that a `var` starts with.
    kConstant,  // Written once, so optimized code may fold it and watch it.
    kMutable,
  };

  static Binding* create(PropertyKey name, Value value, bool read_only);

  State state() const { return static_cast<State>(mode); }
  bool is_read_only() const { return flags != 0; }
  void set_read_only(bool read_only);
  // The value, which is made now if it is lazy.
  Value read();
  // Initializes or assigns, with no checks.
  void write(Value new_value);
  // Makes every site that holds this cell look its name up again.
  void retire();
  void trace(Marker& marker) const { marker.mark_all(value, name, lazy_realm); }

  Slot value;
  Field<Name> name;
  // For a global that is made on first touch: its realm, with the Intrinsic in `word`.
  Field<Cell> lazy_realm;
};

}  // namespace tercel
