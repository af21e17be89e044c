// Each conversion asks for room first, since its size is a script's to choose.

#include "engine/library/conversions.h"

#include "engine/vm/core/runtime.h"

namespace tercel {

BufferView* view_of(Value value) {
  if (auto* array = value.try_as<TypedArray>()) return array;
  return value.try_as<DataView>();
}

std::optional<BytesView> bytes_of(Value value) {
  if (const auto* buffer = value.try_as<ArrayBuffer>()) {
    return BytesView{buffer->data, buffer->byte_length(), buffer->is_shared};
  }
  const BufferView* view = view_of(value);
  if (!view) return std::nullopt;
  size_t size = 0;
  if (const auto* array = value.try_as<TypedArray>()) {
    size = array->length() * element_size(array->type);
  } else if (const size_t whole = view->buffer->byte_length(); view->byte_offset <= whole) {
    const size_t rest = whole - view->byte_offset;
    size = view->tracks_length ? rest : view->fixed_length <= rest ? view->fixed_length : 0;
  }
  return BytesView{size ? view->data : nullptr, size, view->buffer->is_shared};
}

Result<void> require_room(size_t bytes) {
  if (!Heap::current().try_charge(bytes)) return runtime().stop(StopReason::kMemoryLimit);
  Heap::current().refund(bytes);
  return {};
}

Result<String*> string_from_host(Realm& realm, std::string_view text) {
  if (text.size() > String::kMaxLength) return throw_range_error(realm, "Invalid string length");
  if (StringView(text).is_ascii()) return String::try_create(text);
  // Decoding cannot fail, so ask first for the most that it may take.
  TRY(require_room(text.size() * sizeof(char16_t)));
  return String::from_utf8(text);
}

Result<std::string> string_to_host(String* string) { return TRY(string->try_flatten())->view().to_utf8(); }

Result<void> list_enumerable_keys(Realm& realm, Object* object, ValueVector& keys) {
  ValueVector all;
  TRY(object->own_keys(realm, all));
  for (const Value packed : all) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    PropertyDescriptor descriptor;
    if (!key.is_symbol() && TRY(object->get_own_property(realm, key, descriptor)) &&
        descriptor.is(kEnumerable)) {
      keys.push_back(packed);
    }
  }
  return {};
}

}  // namespace tercel
