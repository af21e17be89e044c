#pragma once

// The one object model. A shape describes an object's named properties, and its header the indexed ones.

#include "engine/object/elements.h"
#include "engine/object/property.h"

namespace tercel {

class Realm;
class Shape;

// The internal methods that an exotic object replaces; null members stay ordinary. A class names its
// table as `static constexpr const void* kClientData = &table`, and its objects set kExoticIndexes or
// kExoticNames through `kFlags`. A method may fall back on the object's ordinary_ methods.
struct ExoticMethods {
  Result<bool> (*get_own_property)(Realm&, Object*, PropertyKey, PropertyDescriptor&);
  Result<bool> (*define_own_property)(Realm&, Object*, PropertyKey, const PropertyDescriptor&);
  Result<bool> (*has_property)(Realm&, Object*, PropertyKey);
  Result<Value> (*get)(Realm&, Object*, PropertyKey, Value receiver);
  Result<bool> (*set)(Realm&, Object*, PropertyKey, Value value, Value receiver);
  Result<bool> (*delete_property)(Realm&, Object*, PropertyKey);
  Result<void> (*own_keys)(Realm&, Object*, ValueVector& keys);
  Result<Object*> (*get_prototype_of)(Realm&, Object*);
  Result<bool> (*set_prototype_of)(Realm&, Object*, Object* prototype);
  Result<bool> (*is_extensible)(Realm&, Object*);
  Result<bool> (*prevent_extensions)(Realm&, Object*);
};

enum class IntegrityLevel : uint8_t { kSealed, kFrozen };

// Every object. Its shape says where each named property lies, and its element mode says the same of indexes.
// A class with internal slots derives from it, names its kKind, and calls Object::trace from its own trace.
class Object : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kObject;
  static constexpr bool kIsRecord = true;

  // Bits of `flags`.
  static constexpr uint8_t kCallable = 1;
  static constexpr uint8_t kConstructor = 2;
  // ExoticMethods answer for indexes, and for strings that could be the text of a number.
  static constexpr uint8_t kExoticIndexes = 4;
  // ExoticMethods answer for every key but a private name.
  static constexpr uint8_t kExoticNames = 8;
  // An extensible Array with a writable length, whose prototype is a realm's own Array.prototype or that of a
  // subclass. Invariant::kNoInheritedElements speaks for its chain.
  static constexpr uint8_t kPlainArray = 16;
  static constexpr uint8_t kUndetectable = 32;    // [[IsHTMLDDA]]
  static constexpr uint8_t kPacked = 64;          // Raw fields lie where `spilled` and `elements` would.
  static constexpr uint8_t kMayHaveWindow = 128;  // See element_window.cpp.

  // What objects of a class are born with. A derived class may hide these.
  static constexpr uint8_t kFlags = 0;
  static constexpr uint32_t kInlineSlots = 0;

  // An ordinary object with room for a few properties. `prototype` may be null.
  static Object* create(Object* prototype);
  // The same, with the realm's Object.prototype.
  static Object* create(Realm& realm);
  // An ordinary object of this shape, whose fields the caller fills with initialize().
  static Object* create(Shape* shape);

  template <class T>
  static T* create_as(Object* prototype) {
    static_assert(sizeof(T) % sizeof(Value) == 0 || T::kInlineSlots == 0);
    return create_as<T>(root_shape(prototype, T::kKind, sizeof(T), T::kInlineSlots));
  }
  template <class T>
  static T* create_as(Shape* shape) {
    T* object = Heap::current().make<T>(sizeof(T) + T::kInlineSlots * sizeof(Value));
    object->set_shape(shape);
    object->flags = T::kFlags;
    if (T::kFlags & (kExoticIndexes | kExoticNames)) object->set_element_mode(ElementMode::kExotic);
    return object;
  }
  // The shape of an empty object whose inline slots start at byte `header_size`.
  static Shape* root_shape(Object* prototype, CellKind kind, uint32_t header_size, uint32_t inline_slots);

  CellKind kind() const { return kind_of(this); }
  template <class T>
  T* try_as() {
    return kind() == T::kKind ? static_cast<T*>(this) : nullptr;
  }
  bool is_callable() const { return flags & kCallable; }
  bool is_constructor() const { return flags & kConstructor; }
  bool is_exotic() const { return flags & (kExoticIndexes | kExoticNames); }
  bool is_exotic_for(PropertyKey key) const { return is_exotic() && exotic_methods_cover(key); }
  Shape* shape() const { return cell_at<Shape>(word); }
  void set_shape(const Shape* shape) {
    word = reinterpret_cast<const Cell*>(shape)->index();
    barrier();
  }
  // The shape's prototype, without asking a proxy.
  Object* prototype() const;

  // ECMA-262, the essential internal methods. Keys arrive in `keys` packed (PropertyKey::unpack).
  Result<Object*> get_prototype_of(Realm& realm);
  Result<bool> set_prototype_of(Realm& realm, Object* prototype);
  Result<bool> is_extensible(Realm& realm);
  Result<bool> prevent_extensions(Realm& realm);
  Result<bool> get_own_property(Realm& realm, PropertyKey key, PropertyDescriptor& descriptor);
  Result<bool> define_own_property(Realm& realm, PropertyKey key, const PropertyDescriptor& descriptor);
  Result<bool> has_property(Realm& realm, PropertyKey key);
  Result<Value> get(Realm& realm, PropertyKey key, Value receiver);
  Result<bool> set(Realm& realm, PropertyKey key, Value value, Value receiver);
  Result<bool> delete_property(Realm& realm, PropertyKey key);
  Result<void> own_keys(Realm& realm, ValueVector& keys);

  // Their ordinary versions, for exotic objects to fall back on.
  bool ordinary_set_prototype_of(Object* prototype);
  bool ordinary_is_extensible() const;
  void ordinary_prevent_extensions();
  bool ordinary_get_own_property(PropertyKey key, PropertyDescriptor& descriptor);
  Result<bool> ordinary_define_own_property(Realm& realm, PropertyKey key,
                                            const PropertyDescriptor& descriptor);
  Result<bool> ordinary_has_property(Realm& realm, PropertyKey key);
  Result<Value> ordinary_get(Realm& realm, PropertyKey key, Value receiver);
  Result<bool> ordinary_set(Realm& realm, PropertyKey key, Value value, Value receiver);
  bool ordinary_delete_property(PropertyKey key);
  void ordinary_own_keys(ValueVector& keys);

  // ECMA-262, operations on objects.
  Result<Value> get(Realm& realm, PropertyKey key);
  Result<void> set_or_throw(Realm& realm, PropertyKey key, Value value);
  Result<bool> create_data_property(Realm& realm, PropertyKey key, Value value);
  Result<void> create_data_property_or_throw(Realm& realm, PropertyKey key, Value value);
  Result<void> define_property_or_throw(Realm& realm, PropertyKey key, const PropertyDescriptor& descriptor);
  Result<void> delete_property_or_throw(Realm& realm, PropertyKey key);
  Result<bool> has_own_property(Realm& realm, PropertyKey key);
  Result<bool> set_integrity_level(Realm& realm, IntegrityLevel level);
  Result<bool> test_integrity_level(Realm& realm, IntegrityLevel level);

  // Adds or replaces an own named property with no checks. With kAccessor, `value` is an Accessor cell.
  void put(PropertyKey key, Value value, Attributes attributes = kDefaultAttributes);
  void put_accessor(PropertyKey key, Value getter, Value setter, Attributes attributes = kConfigurable);

  // The own property that the shape lists: a name, a private name, or an index in kSparse mode.
  std::optional<Property> find_own(PropertyKey key);
  Value load(Property property) const;
  // Fills a field of an object that no script has seen. The value fits the storage.
  void initialize(Property property, Value value);
  // Overwrites an existing property, whatever its attributes. It may change the shape.
  void store(PropertyKey key, Property property, Value value);
  // The value of a data property here or up the chain, found without running any code; otherwise the hole.
  Value peek(PropertyKey key);

  // Gives this object a shape of its own and reports changes to it, so that caches may fold its properties.
  // Prototypes are watched on their own; this is for namespaces and constructors.
  void make_watched();

  ElementMode element_mode() const { return static_cast<ElementMode>(mode); }
  void set_element_mode(ElementMode new_mode) { mode = static_cast<uint8_t>(new_mode); }
  // The own dense element, or the hole.
  Value dense_element(uint32_t index) const {
    return is_dense(element_mode()) && index < elements->used ? elements->get(index) : Value::hole();
  }
  // Makes writable dense elements at least as wide as `wanted`, with room for `capacity`.
  Result<void> reserve_elements(ElementMode wanted, size_t capacity);
  // Whether put_element at this index leaves the elements dense.
  bool stays_dense_with(uint32_t index);
  // Adds or overwrites an own element with default attributes, and extends an array's length. No checks.
  Result<void> put_element(uint32_t index, Value value);

  void trace(Marker& marker) const;

  Field<ValueArray> spilled;
  Field<Elements> elements;

 private:
  bool exotic_methods_cover(PropertyKey key) const;
  const ExoticMethods& exotic_methods() const;
};

// An object whose one internal slot is a primitive: Boolean, Number, Symbol and BigInt objects.
template <CellKind Kind>
class PrimitiveObject : public Object {
 public:
  static constexpr CellKind kKind = Kind;
  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(primitive);
  }
  Slot primitive;
};
using BooleanObject = PrimitiveObject<CellKind::kBooleanObject>;
using NumberObject = PrimitiveObject<CellKind::kNumberObject>;
using SymbolObject = PrimitiveObject<CellKind::kSymbolObject>;
using BigIntObject = PrimitiveObject<CellKind::kBigIntObject>;

extern const ExoticMethods kStringObjectMethods;

class StringObject : public PrimitiveObject<CellKind::kStringObject> {
 public:
  static constexpr uint8_t kFlags = kExoticIndexes;
  static constexpr const void* kClientData = &kStringObjectMethods;
  // ECMA-262, StringCreate
  static StringObject* create(Object* prototype, String* string);
};

// Object.prototype, whose own prototype cannot change.
class ImmutablePrototype : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kImmutablePrototype;
};

// ECMA-262, CopyDataProperties. `excluded` holds packed keys.
Result<void> copy_data_properties(Realm& realm, Object* target, Value source, Values excluded = {});
// `{...source}`, if that can have the source's very shape. Otherwise null.
Object* clone_by_shape(Realm& realm, const Object* source);
// The object's own enumerable string keys, as strings, when they can be listed from its shape alone; the list
// is cached there. Otherwise the hole.
Value cached_enumerable_keys(Object* object);

inline bool is_callable(Value value) { return value.is_object() && value.as_object()->is_callable(); }
inline bool is_constructor(Value value) { return value.is_object() && value.as_object()->is_constructor(); }

}  // namespace tercel
