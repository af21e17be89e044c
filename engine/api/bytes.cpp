// The API's buffers.

#include <cstring>
#include <memory>

#include "engine/api/embedding.h"
#include "engine/object/buffer_storage.h"
#include "engine/object/typed_array.h"

using namespace tercel;

namespace {

// Lets go of the host's memory when it is destroyed.
struct Owner {
  ~Owner() {
    if (finalize) finalize(data);
  }
  tercel_finalizer finalize;
  void* data;
};

Thrown throw_not_bytes(Realm& realm, Value value) {
  return throw_type_error(realm, describe(value) + " is not a buffer, a typed array or a DataView");
}

}  // namespace

tercel_status tercel_new_bytes(tercel_context* context, const void* data, size_t size, tercel_value* result) {
  return produce(context, result, [&](Embedding&, Realm& realm) -> Result<Value> {
    TypedArray* array = TRY(TypedArray::create(realm, ElementMode::kUint8Array, size));
    if (data && size) std::memcpy(array->data, data, size);
    return array;
  });
}

tercel_status tercel_wrap_bytes(tercel_context* context, const tercel_bytes* bytes, tercel_finalizer finalize,
                                void* owner_data, tercel_value* result) {
  auto owner = std::make_unique<Owner>(finalize, owner_data);
  return produce(context, result, [&](Embedding&, Realm& realm) -> Result<Value> {
    if (reinterpret_cast<uintptr_t>(bytes->data) % sizeof(double) != 0) {
      return throw_range_error(realm, "The host's bytes are not aligned to 8");
    }
    if (bytes->size > ArrayBuffer::kMaxByteLength)
      return throw_range_error(realm, "Invalid array buffer length");
    const auto release = [](void*, size_t, void* held) {
      const FloatMode::ForHost float_mode;
      delete static_cast<Owner*>(held);
    };
    BufferStorage* storage =
        BufferStorage::wrap(bytes->data, bytes->size, release, owner.release(), bytes->is_shared);
    ArrayBuffer* buffer = ArrayBuffer::adopt(realm, storage);
    storage->release();
    return TypedArray::create(realm, ElementMode::kUint8Array, buffer, 0, bytes->size);
  });
}

tercel_status tercel_get_bytes(tercel_context* context, tercel_value handle, tercel_bytes* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const Value value = TRY(embedding.read(realm, handle));
    const std::optional<BytesView> bytes = bytes_of(value);
    if (!bytes) return throw_not_bytes(realm, value);
    *result = {bytes->data, bytes->size, bytes->is_shared};
    return {};
  });
}

tercel_status tercel_detach_bytes(tercel_context* context, tercel_value handle) {
  // Not `attempt`: a host must be able to take its memory back while a script is being stopped.
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    const auto detach = [&]() -> Result<void> {
      const Value value = TRY(embedding.read(realm, handle));
      const BufferView* view = view_of(value);
      ArrayBuffer* buffer = view ? view->buffer.get() : value.try_as<ArrayBuffer>();
      if (!buffer) return throw_not_bytes(realm, value);
      if (buffer->is_shared) return throw_type_error(realm, "A SharedArrayBuffer cannot be detached");
      if (buffer->storage) buffer->storage->withdraw();
      buffer->detach();
      return {};
    };
    return detach().threw() ? embedding.catch_failure() : TERCEL_OK;
  });
}
