// %TypedArray%, the constructors that inherit from it, and the ways in which other builtins make typed
// arrays.

#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/binary/typed_arrays.h"
#include "engine/object/element_type.h"
#include "engine/object/shape.h"

namespace tercel {
namespace {

constexpr const char* kInvalidLength = "Invalid typed array length: %";

Thrown throw_misaligned(Realm& realm, const char* what, ElementMode type) {
  return throw_range_error(realm, std::string(what) + " of " + typed_array_name(type) +
                                      " should be a multiple of " + std::to_string(element_size(type)));
}

// ECMA-262, InitializeTypedArrayFromArrayBuffer
Result<TypedArray*> create_on_buffer(Realm& realm, ElementMode type, Object* prototype, ArrayBuffer* buffer,
                                     Value offset_argument, Value length_argument) {
  const size_t size = element_size(type);
  const size_t offset =
      TRY(to_index(realm, offset_argument, "Start offset % is outside the bounds of the buffer"));
  if (offset & (size - 1)) return throw_misaligned(realm, "start offset", type);
  std::optional<size_t> length;
  if (!length_argument.is_undefined()) length = TRY(to_index(realm, length_argument, kInvalidLength));
  if (buffer->is_detached)
    return throw_type_error(realm, "Cannot perform Construct on a detached ArrayBuffer");

  const size_t buffer_length = buffer->byte_length();
  if (length) {
    if (offset + *length * size > buffer_length) {
      return throw_range_error(realm, "Invalid typed array length: " + std::to_string(*length));
    }
  } else if (!buffer->is_resizable && (buffer_length & (size - 1))) {
    return throw_misaligned(realm, "byte length", type);
  } else if (offset > buffer_length) {
    return throw_range_error(
        realm, "Start offset " + std::to_string(offset) + " is outside the bounds of the buffer");
  }
  return TypedArray::create(realm, type, buffer, offset, length, prototype);
}

// ECMA-262, InitializeTypedArrayFromTypedArray
Result<TypedArray*> create_copy(Realm& realm, ElementMode type, Object* prototype, TypedArray* source) {
  if (source->is_out_of_bounds()) {
    return throw_type_error(realm, "Cannot perform Construct on a detached or out-of-bounds ArrayBuffer");
  }
  const size_t length = source->length();
  TypedArray* array = TRY(TypedArray::create(realm, type, length, prototype));
  TRY(require_same_content(realm, array, source));
  TRY(copy_elements(realm, array, 0, source, length));
  return array;
}

// What a constructor or `from` takes its elements from: the items of an iterable, or else an array-like
// object.
class Items {
 public:
  // Reads the whole of an iterable, and the length of an array-like object. `borrow` promises that no script
  // runs before the items are read, so that an array of numbers need not be copied.
  Result<void> open(Realm& realm, Value source, bool borrow) {
    if (Array* array = if_plainly_iterable(realm, source)) {
      if (borrow && is_packed_with_numbers(array)) {
        array_like_ = array;
        length_ = array->length;
        return {};
      }
      TRY(iterable_to_list(realm, source, list_));
    } else if (const Value method = TRY(get_method(realm, source, names().symbol_iterator));
               !method.is_undefined()) {
      TRY(for_each_item(realm, TRY(get_iterator_from_method(realm, source, method)), [&](Value item) {
        list_.push_back(item);
        return runtime().poll();
      }));
    } else {
      array_like_ = TRY(to_object(realm, source));
      length_ = TRY(length_of_array_like(realm, array_like_));
      return {};
    }
    length_ = list_.size();
    return {};
  }

  size_t length() const { return length_; }

  // Stores the items in `target`, through `map` unless that is undefined.
  Result<void> copy_to(Realm& realm, TypedArray* target, Value map = {}, Value receiver = {}) const {
    if (array_like_ && map.is_undefined()) return copy_array_like(realm, target, 0, array_like_, length_);
    for (size_t index = 0; index < length_; ++index) {
      TRY(runtime().poll());
      Value item = array_like_ ? TRY(array_like_->get(realm, PropertyKey::from_index(index))) : list_[index];
      if (!map.is_undefined()) item = TRY(call(realm, map, receiver, {item, Value::integer(index)}));
      TRY(target->set_element(realm, index, item));
    }
    return {};
  }

 private:
  ValueVector list_;
  Object* array_like_ = nullptr;
  size_t length_ = 0;
};

ElementMode type_made_by(const Object* constructor) {
  return static_cast<ElementMode>(static_cast<const NativeFunction*>(constructor)->captured[0].as_int32());
}

// ECMA-262, TypedArray ( ...args )
Result<Value> construct_typed_array(Realm& realm, CallArgs args) {
  const ElementMode type = type_made_by(args.callee());
  const auto find_prototype = [&]() -> Result<Object*> {
    if (args.new_target() == args.callee()) return realm.intrinsic(typed_array_prototype(type));
    return get_prototype_from_constructor(realm, args.new_target(), typed_array_prototype(type));
  };
  TRY(require_new(realm, args));
  const Value source = args[0];
  if (!source.is_object()) {
    const size_t length = TRY(to_index(realm, source, kInvalidLength));
    return TypedArray::create(realm, type, length, TRY(find_prototype()));
  }
  Object* prototype = TRY(find_prototype());
  if (auto* buffer = source.try_as<ArrayBuffer>()) {
    return create_on_buffer(realm, type, prototype, buffer, args[1], args[2]);
  }
  if (auto* array = source.try_as<TypedArray>()) return create_copy(realm, type, prototype, array);
  Items items;
  TRY(items.open(realm, source, true));
  TypedArray* array = TRY(TypedArray::create(realm, type, items.length(), prototype));
  TRY(items.copy_to(realm, array));
  return array;
}

bool is_builtin_constructor(Value value) {
  const auto* function = value.try_as<NativeFunction>();
  return function && function->body == construct_typed_array;
}

// ECMA-262, TypedArrayCreateFromCtor
Result<TypedArray*> create_from_constructor(Realm& realm, Value constructor, Values arguments) {
  auto* array = TRY(construct(realm, constructor, arguments))->try_as<TypedArray>();
  if (!array) return throw_type_error(realm, "Derived TypedArray constructor did not create a typed array");
  if (array->is_out_of_bounds()) {
    return throw_type_error(realm,
                            "Derived TypedArray constructor created a detached or out-of-bounds array");
  }
  if (arguments.size() == 1 && array->length() < arguments[0].as_number()) {
    return throw_type_error(realm, "Derived TypedArray constructor created an array which was too small");
  }
  return array;
}

Result<TypedArray*> create_from_constructor(Realm& realm, Value constructor, size_t length) {
  const Value arguments[] = {Value::integer(length)};
  return create_from_constructor(realm, constructor, arguments);
}

Result<Value> construct_abstract(Realm& realm, CallArgs) {
  return throw_type_error(realm, "Abstract class TypedArray not directly constructable");
}

Result<Value> constructor_receiver(Realm& realm, CallArgs args) {
  if (is_constructor(args.receiver())) return args.receiver();
  return throw_type_error(realm, describe(args.receiver()) + " is not a constructor");
}

Result<Value> from(Realm& realm, CallArgs args) {
  const Value constructor = TRY(constructor_receiver(realm, args));
  const Value map = args[1];
  if (!map.is_undefined()) TRY(require_callable(realm, map));
  Items items;
  TRY(items.open(realm, args[0], map.is_undefined() && is_builtin_constructor(constructor)));
  TypedArray* array = TRY(create_from_constructor(realm, constructor, items.length()));
  TRY(items.copy_to(realm, array, map, args[2]));
  return array;
}

Result<Value> of(Realm& realm, CallArgs args) {
  TypedArray* array =
      TRY(create_from_constructor(realm, TRY(constructor_receiver(realm, args)), args.size()));
  for (size_t index = 0; index < args.size(); ++index) TRY(array->set_element(realm, index, args[index]));
  return array;
}

void install_element_type(Realm& realm, ElementMode type) {
  Object* prototype =
      define_intrinsic_object(realm, typed_array_prototype(type), Intrinsic::kTypedArrayPrototype);
  NativeFunction* constructor = define_constructor(realm, typed_array_constructor(type),
                                                   {typed_array_name(type), 3, construct_typed_array},
                                                   prototype, Intrinsic::kTypedArray);
  constructor->captured[0].set(constructor, Value::int32(static_cast<int32_t>(type)));
  for (Object* object : {static_cast<Object*>(constructor), prototype}) {
    object->put("BYTES_PER_ELEMENT"_key, Value::int32(element_size(type)), kNoAttributes);
  }
  if (type == ElementMode::kUint8Array) define_byte_encodings(realm, constructor, prototype);
  realm.guard(Protocol::kTypedArraySpecies, prototype, names().constructor);
  realm.guard(Protocol::kTypedArraySpecies, constructor, names().symbol_species);
}

}  // namespace

bool has_default_species(Realm& realm, const TypedArray* exemplar) {
  const Shape* shape = exemplar->shape();
  return realm.is_pristine(Protocol::kTypedArraySpecies) && !shape->is_dictionary() &&
         shape->property_count == 0 && shape->prototype &&
         shape->prototype.get() == realm.intrinsic_if_made(typed_array_prototype(exemplar->type));
}

Result<TypedArray*> species_create(Realm& realm, TypedArray* exemplar, Values arguments) {
  Object* constructor = TRY(species_constructor(realm, exemplar, typed_array_constructor(exemplar->type)));
  TypedArray* array = TRY(create_from_constructor(realm, constructor, arguments));
  TRY(require_same_content(realm, array, exemplar));
  return array;
}

Result<TypedArray*> species_create(Realm& realm, TypedArray* exemplar, size_t length) {
  if (has_default_species(realm, exemplar)) return TypedArray::create(realm, exemplar->type, length);
  const Value arguments[] = {Value::integer(length)};
  return species_create(realm, exemplar, arguments);
}

Result<void> copy_array_like(Realm& realm, TypedArray* target, size_t offset, Object* source, size_t count) {
  const auto* array = source->try_as<Array>();
  if (array && array->length == count && is_packed_with_numbers(array) && !target->holds_bigints() &&
      offset + count <= target->length()) {
    return copy_numbers(target, offset, array);
  }
  for (size_t index = 0; index < count; ++index) {
    TRY(runtime().poll());
    Value item = index < Elements::kMaxCapacity ? source->dense_element(index) : Value::hole();
    if (item.is_hole()) item = TRY(source->get(realm, PropertyKey::from_index(index)));
    TRY(target->set_element(realm, offset + index, item));
  }
  return {};
}

void install_typed_array(Realm& realm) {
  static constexpr Method kStatics[] = {{"of", 0, of}, {"from", 1, from}};
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kTypedArrayPrototype);
  Object* constructor =
      define_constructor(realm, Intrinsic::kTypedArray, {"TypedArray", 0, construct_abstract}, prototype);
  define_methods(realm, constructor, kStatics);
  define_species(realm, constructor);
  define_typed_array_members(realm, prototype);
  realm.guard(Protocol::kTypedArraySpecies, constructor, names().symbol_species);
}

void install_int8_array(Realm& realm) { install_element_type(realm, ElementMode::kInt8Array); }
void install_uint8_array(Realm& realm) { install_element_type(realm, ElementMode::kUint8Array); }
void install_uint8_clamped_array(Realm& realm) {
  install_element_type(realm, ElementMode::kUint8ClampedArray);
}
void install_int16_array(Realm& realm) { install_element_type(realm, ElementMode::kInt16Array); }
void install_uint16_array(Realm& realm) { install_element_type(realm, ElementMode::kUint16Array); }
void install_int32_array(Realm& realm) { install_element_type(realm, ElementMode::kInt32Array); }
void install_uint32_array(Realm& realm) { install_element_type(realm, ElementMode::kUint32Array); }
void install_float32_array(Realm& realm) { install_element_type(realm, ElementMode::kFloat32Array); }
void install_float64_array(Realm& realm) { install_element_type(realm, ElementMode::kFloat64Array); }
void install_float16_array(Realm& realm) { install_element_type(realm, ElementMode::kFloat16Array); }
void install_bigint64_array(Realm& realm) { install_element_type(realm, ElementMode::kBigInt64Array); }
void install_biguint64_array(Realm& realm) { install_element_type(realm, ElementMode::kBigUint64Array); }

}  // namespace tercel
