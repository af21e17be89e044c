// Making buffers and views, and the exotic methods of typed arrays.

#include "engine/object/typed_array.h"

#include <cmath>
#include <utility>

#include "engine/base/float_mode.h"
#include "engine/object/buffer_storage.h"
#include "engine/object/element_type.h"
#include "engine/object/realm.h"
#include "gc/snapshot.h"

namespace tercel {
namespace {

// A buffer up to this length lies in its object's cell, which saves two calls to the system's allocator.
constexpr size_t kMaxLengthInCell = 2048;

Thrown throw_allocation_failed(Realm& realm) {
  return throw_range_error(realm, "Array buffer allocation failed");
}

}  // namespace

Result<ArrayBuffer*> ArrayBuffer::create(Realm& realm, size_t length, Object* prototype) {
  if (length > kMaxLengthInCell) return create_outside_heap(realm, length, std::nullopt, false, prototype);
  if (!prototype) prototype = realm.intrinsic(Intrinsic::kArrayBufferPrototype);
  Shape* shape = root_shape(prototype, kKind, sizeof(ArrayBuffer), kInlineSlots);
  auto* buffer = Heap::current().make<ArrayBuffer>(sizeof(ArrayBuffer) + length);
  buffer->set_shape(shape);
  buffer->data = buffer->at<uint8_t>(sizeof(ArrayBuffer));
  buffer->fixed_length = buffer->max_byte_length = length;
  return buffer;
}

Result<ArrayBuffer*> ArrayBuffer::create_outside_heap(Realm& realm, size_t length,
                                                      std::optional<size_t> max_length, bool shared,
                                                      Object* prototype) {
  if (max_length.value_or(length) > kMaxByteLength) return throw_allocation_failed(realm);
  const size_t charge = BufferStorage::bytes_to_charge(length, max_length);
  if (!Heap::current().try_charge(charge)) return object_runtime().stop(StopReason::kMemoryLimit);
  BufferStorage* storage =
      BufferStorage::allocate(length, max_length, shared, object_runtime().reserved_space);
  if (!storage) {
    // Dead buffers may hold the address space, since what they only reserve is not charged.
    Heap::current().collect_all();
    storage = BufferStorage::allocate(length, max_length, shared, object_runtime().reserved_space);
  }
  if (!storage) {
    Heap::current().refund(charge);
    return throw_allocation_failed(realm);
  }
  ArrayBuffer* buffer = create_on(realm, storage, charge, prototype);
  storage->release();
  return buffer;
}

ArrayBuffer* ArrayBuffer::adopt(Realm& realm, BufferStorage* storage, Object* prototype) {
  const size_t charged_bytes = storage->belongs_to_host() ? 0 : storage->length();
  Heap::current().charge(charged_bytes);
  return create_on(realm, storage, charged_bytes, prototype);
}

ArrayBuffer* ArrayBuffer::create_on(Realm& realm, BufferStorage* storage, size_t charged_bytes,
                                    Object* prototype) {
  if (!prototype) {
    prototype = realm.intrinsic(storage->is_shared() ? Intrinsic::kSharedArrayBufferPrototype
                                                     : Intrinsic::kArrayBufferPrototype);
  }
  auto* buffer = create_as<ArrayBuffer>(prototype);
  storage->retain();
  buffer->storage = storage;
  buffer->data = storage->data();
  buffer->is_resizable = storage->is_resizable();
  buffer->is_shared = storage->is_shared();
  if (buffer->is_shared) object_runtime().break_invariant(Invariant::kNoSharedBuffers);
  buffer->fixed_length = storage->length();
  buffer->max_byte_length = storage->max_length();
  buffer->charged_bytes_ = charged_bytes;
  return buffer;
}

ArrayBuffer::~ArrayBuffer() { release_storage(); }

void ArrayBuffer::save(Snapshot& snapshot) {
  if (!storage) return;
  storage->retain();
  const std::shared_ptr<BufferStorage> saved(storage, [](BufferStorage* held) {
    const FloatMode::ForHost float_mode;
    held->release();
  });
  snapshot.before_rewind([this, saved, length = saved->length()] {
    if (!storage) saved->retain();
    if (!is_shared) saved->resize(length);
  });
  if (saved->belongs_to_host()) {
    snapshot.after_rewind([this] {
      if (storage->is_withdrawn()) detach();
    });
  } else if (!is_shared) {
    snapshot.keep_bytes(data, saved->length());
  }
}

void ArrayBuffer::release_storage() {
  if (!storage) return;
  Heap::current().refund(std::exchange(charged_bytes_, 0));
  const FloatMode::ForHost float_mode;
  std::exchange(storage, nullptr)->release();
}

size_t ArrayBuffer::resizable_length() const {
  if (is_shared) object_runtime().observers.note_impurity(Reason::kSharedBuffer);
  return storage ? storage->length() : 0;
}

void ArrayBuffer::detach() {
  if (object_runtime().holds(Invariant::kNoDetachedBuffers))
    object_runtime().break_invariant(Invariant::kNoDetachedBuffers);
  is_detached = true;
  data = nullptr;
  fixed_length = max_byte_length = 0;
  release_storage();
}

Result<bool> ArrayBuffer::resize(size_t length) {
  Heap& heap = Heap::current();
  const size_t charge = BufferStorage::bytes_to_charge(length, max_byte_length);
  if (charge > charged_bytes_) {
    if (!heap.try_charge(charge - charged_bytes_)) return object_runtime().stop(StopReason::kMemoryLimit);
    charged_bytes_ = charge;
  }
  if (!storage->resize(length)) return false;
  heap.refund(std::exchange(charged_bytes_, charge) - charge);
  return true;
}

Result<TypedArray*> TypedArray::create(Realm& realm, ElementMode type, size_t length, Object* prototype) {
  if (length * element_size(type) > ArrayBuffer::kMaxByteLength) {
    return throw_range_error(realm, "Invalid typed array length: " + std::to_string(length));
  }
  return create(realm, type, TRY(ArrayBuffer::create(realm, length * element_size(type))), 0, length,
                prototype);
}

TypedArray* TypedArray::create(Realm& realm, ElementMode type, ArrayBuffer* buffer, size_t byte_offset,
                               std::optional<size_t> length, Object* prototype) {
  auto* array = create_as<TypedArray>(prototype ? prototype : realm.intrinsic(typed_array_prototype(type)));
  array->buffer.set(array, buffer);
  array->data = buffer->data + byte_offset;
  array->byte_offset = byte_offset;
  array->type = type;
  array->tracks_length = !length && buffer->is_resizable;
  array->fixed_length = length ? *length : (buffer->byte_length() - byte_offset) / element_size(type);
  if (!buffer->is_resizable) array->set_element_mode(type);
  return array;
}

std::optional<size_t> TypedArray::length_on_resizable_buffer() const {
  const size_t buffer_length = buffer->byte_length();
  if (byte_offset > buffer_length) return std::nullopt;
  const size_t room = (buffer_length - byte_offset) >> std::countr_zero(element_size(type));
  if (tracks_length) return room;
  return fixed_length <= room ? std::optional(fixed_length) : std::nullopt;
}

Result<Value> TypedArray::to_element(Realm& realm, Value value) const {
  if (holds_bigints()) return to_bigint(realm, value);
  return value.is_number() ? value : Value::number(TRY(to_number(realm, value)));
}

Result<void> TypedArray::set_element(Realm& realm, size_t index, Value value) {
  const Value element = TRY(to_element(realm, value));
  if (index < length()) store_element(index, element);
  return {};
}

void TypedArray::note_read() const {
  if (object_runtime().observers.follow_pure_code() && buffer->is_shared) [[unlikely]]
    object_runtime().observers.note_impurity(Reason::kSharedBuffer);
}

Value TypedArray::load_element(size_t index) const {
  note_read();
  return visit_element_type(
      type, [&]<class E>(E) { return E::to_value(reinterpret_cast<const typename E::Raw*>(data)[index]); });
}

void TypedArray::store_element(size_t index, Value value) {
  visit_element_type(
      type, [&]<class E>(E) { reinterpret_cast<typename E::Raw*>(data)[index] = E::from_value(value); });
}

// ECMA-262, TypedArray Exotic Objects
namespace {

// Stands for a numeric key that is no index of any array, such as "-1" or "1.5".
constexpr size_t kNeverValid = SIZE_MAX;

// ECMA-262, CanonicalNumericIndexString
std::optional<size_t> numeric_index(PropertyKey key) {
  if (key.is_index()) return key.as_index();
  if (!key.is_string()) return std::nullopt;
  const StringView text = key.as_string()->view();
  if (text.empty()) return std::nullopt;
  const char16_t first = text[0];
  if ((first < '0' || first > '9') && first != '-' && first != 'I' && first != 'N') return std::nullopt;
  if (text == "-0") return kNeverValid;
  const double number = string_to_number(text);
  if (!number_to_string(number)->equals(key.as_string())) return std::nullopt;
  const bool is_index = number >= 0 && number <= kMaxSafeInteger && std::trunc(number) == number;
  return is_index ? static_cast<size_t>(number) : kNeverValid;
}

TypedArray* typed(Object* object) { return static_cast<TypedArray*>(object); }

Result<bool> get_own_property(Realm&, Object* object, PropertyKey key, PropertyDescriptor& descriptor) {
  const std::optional<size_t> index = numeric_index(key);
  if (!index) return object->ordinary_get_own_property(key, descriptor);
  if (*index >= typed(object)->length()) return false;
  descriptor = PropertyDescriptor::data(typed(object)->load_element(*index));
  return true;
}

Result<bool> define_own_property(Realm& realm, Object* object, PropertyKey key,
                                 const PropertyDescriptor& descriptor) {
  const std::optional<size_t> index = numeric_index(key);
  if (!index) return object->ordinary_define_own_property(realm, key, descriptor);
  const bool denies_an_attribute = descriptor.present & ~descriptor.attributes;
  if (*index >= typed(object)->length() || denies_an_attribute || descriptor.is_accessor()) return false;
  if (!descriptor.value.is_hole()) TRY(typed(object)->set_element(realm, *index, descriptor.value));
  return true;
}

Result<bool> has_property(Realm& realm, Object* object, PropertyKey key) {
  const std::optional<size_t> index = numeric_index(key);
  if (!index) return object->ordinary_has_property(realm, key);
  return *index < typed(object)->length();
}

Result<Value> get(Realm& realm, Object* object, PropertyKey key, Value receiver) {
  const std::optional<size_t> index = numeric_index(key);
  if (!index) return object->ordinary_get(realm, key, receiver);
  return *index < typed(object)->length() ? typed(object)->load_element(*index) : Value::undefined();
}

Result<bool> set(Realm& realm, Object* object, PropertyKey key, Value value, Value receiver) {
  if (const std::optional<size_t> index = numeric_index(key)) {
    if (receiver == object) TRY(typed(object)->set_element(realm, *index, value));
    if (receiver == object || *index >= typed(object)->length()) return true;
  }
  return object->ordinary_set(realm, key, value, receiver);
}

Result<bool> delete_property(Realm&, Object* object, PropertyKey key) {
  const std::optional<size_t> index = numeric_index(key);
  return index ? *index >= typed(object)->length() : object->ordinary_delete_property(key);
}

Result<void> own_keys(Realm& realm, Object* object, ValueVector& keys) {
  const size_t length = typed(object)->length();
  if (length > Elements::kMaxCapacity) return throw_range_error(realm, "Too many properties to enumerate");
  for (size_t index = 0; index < length; ++index) {
    TRY(object_runtime().poll());
    keys.push_back(PropertyKey::from_index(index).pack());
  }
  object->ordinary_own_keys(keys);
  return {};
}

// An array that could gain elements cannot promise not to.
Result<bool> prevent_extensions(Realm&, Object* object) {
  const TypedArray* array = typed(object);
  if (array->tracks_length || (array->buffer->is_resizable && !array->buffer->is_shared)) return false;
  object->ordinary_prevent_extensions();
  return true;
}

}  // namespace

const ExoticMethods kTypedArrayMethods = {
    .get_own_property = get_own_property,
    .define_own_property = define_own_property,
    .has_property = has_property,
    .get = get,
    .set = set,
    .delete_property = delete_property,
    .own_keys = own_keys,
    .prevent_extensions = prevent_extensions,
};

}  // namespace tercel
