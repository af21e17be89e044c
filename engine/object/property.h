#pragma once

// One property: its attributes, how it is stored, and its descriptor.

#include <optional>

#include "engine/value/property_key.h"

namespace tercel {

using Attributes = uint8_t;
constexpr Attributes kNoAttributes = 0;
constexpr Attributes kWritable = 1;
constexpr Attributes kEnumerable = 2;
constexpr Attributes kConfigurable = 4;
constexpr Attributes kAccessor = 8;  // The stored value is an Accessor cell.
constexpr Attributes kDefaultAttributes = kWritable | kEnumerable | kConfigurable;
constexpr Attributes kMethodAttributes = kWritable | kConfigurable;

// Where and how an object holds one property.
enum class Storage : uint8_t {
  kInline,   // Any value, in the object.
  kSpilled,  // Any value, in the object's out-of-line ValueArray.
  kInt32,    // The next four are raw fields of a packed object.
  kDouble,
  kObjectRef,    // An object's index, or 0 for null.
  kStringRef,    // A string's index, or 0 for null.
  kArrayLength,  // An array's unsigned length.
  kBinding,      // A Binding cell in the out-of-line array: a data property of a global object.
};
constexpr size_t kStorageCount = 8;

// How to read and write a field of one Storage. Every tier works from this.
struct StorageInfo {
  bool may_refer() const { return is_nullable || (tag == 0 && !is_double); }

  uint8_t size = sizeof(Value);
  uint32_t tag = 0;  // What its bits lack to be a Value, or 0.
  bool is_spilled = false;
  bool is_double = false;    // It takes only numbers, and converts them.
  bool is_nullable = false;  // Zero stands for null.
  bool is_unsigned = false;  // It may be too large for an int32.
  bool is_binding = false;   // It holds a Binding, which holds the value.
};

constexpr StorageInfo info_of(Storage storage) {
  switch (storage) {
    case Storage::kInline: return {};
    case Storage::kSpilled: return {.is_spilled = true};
    case Storage::kInt32: return {.size = 4, .tag = kInt32Tag};
    case Storage::kDouble: return {.is_double = true};
    case Storage::kObjectRef: return {.size = 4, .tag = kObjectTag, .is_nullable = true};
    case Storage::kStringRef: return {.size = 4, .tag = kStringTag, .is_nullable = true};
    case Storage::kArrayLength: return {.size = 4, .tag = kInt32Tag, .is_unsigned = true};
    case Storage::kBinding: return {.is_spilled = true, .is_binding = true};
  }
  __builtin_unreachable();
}

// Whether the field holds any Value, as it is.
constexpr bool is_boxed(Storage storage) {
  return storage == Storage::kInline || storage == Storage::kSpilled;
}

// What a shape records about one property.
struct Property {
  uint32_t offset;  // In bytes, from the start of the object or of its out-of-line array.
  Storage storage;
  Attributes attributes;
  // A property of a watched object that has been overwritten, and so is no longer taken for a constant.
  bool is_volatile;

  bool is_accessor() const { return attributes & kAccessor; }
  bool is_writable() const { return attributes & kWritable; }
};

// The getter and setter of a property, each a function or undefined. It never changes.
class Accessor : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kAccessor;
  static Accessor* create(Value getter, Value setter);
  void trace(Marker& marker) const { marker.mark_all(getter, setter); }

  Slot getter;
  Slot setter;
};

// The standard's Property Descriptor. An absent value, getter or setter is the hole.
struct PropertyDescriptor {
  Value value = Value::hole();
  Value getter = Value::hole();
  Value setter = Value::hole();
  Attributes attributes = 0;  // Of kWritable, kEnumerable and kConfigurable: those that are true...
  Attributes present = 0;     // ...and those that are stated.

  static PropertyDescriptor data(Value value, Attributes attributes = kDefaultAttributes) {
    return {.value = value, .attributes = attributes, .present = kDefaultAttributes};
  }
  static PropertyDescriptor accessor(Value getter, Value setter, Attributes attributes) {
    return {
        .getter = getter, .setter = setter, .attributes = attributes, .present = kEnumerable | kConfigurable};
  }

  bool is_accessor() const { return !getter.is_hole() || !setter.is_hole(); }
  bool is_data() const { return !value.is_hole() || has(kWritable); }
  bool has(Attributes attribute) const { return present & attribute; }
  bool is(Attributes attribute) const { return attributes & attribute; }
  void set(Attributes attribute, bool on) {
    present |= attribute;
    attributes = on ? attributes | attribute : attributes & ~attribute;
  }
};

// ECMA-262, IsCompatiblePropertyDescriptor. `current` is null when there is no such property.
bool is_compatible_descriptor(bool extensible, const PropertyDescriptor& wanted,
                              const PropertyDescriptor* current);

}  // namespace tercel
