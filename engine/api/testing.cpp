#include "engine/api/testing.h"

#include "engine/api/embedding.h"
#include "engine/object/buffer_storage.h"
#include "engine/object/typed_array.h"

namespace tercel {
namespace {

Result<ArrayBuffer*> read_buffer(Embedding& embedding, Realm& realm, tercel_value handle, bool shared) {
  const Value value = TRY(embedding.read(realm, handle));
  auto* buffer = value.try_as<ArrayBuffer>();
  if (buffer && buffer->is_shared == shared) return buffer;
  return throw_type_error(
      realm, describe(value) + (shared ? " is not a SharedArrayBuffer" : " is not an ArrayBuffer"));
}

Result<Value> get_html_dda(Realm& realm, CallArgs args) {
  auto* getter = static_cast<NativeFunction*>(args.callee());
  if (args.captured().is_undefined()) {
    runtime().break_invariant(Invariant::kNoUndetectableObjects);
    NativeFunction* object =
        NativeFunction::create(realm, [](Realm&, CallArgs) -> Result<Value> { return Value::null(); }, 0);
    object->flags |= Object::kUndetectable;
    getter->captured[0].set(getter, object);
  }
  return args.captured();
}

}  // namespace

tercel_status share_buffer(tercel_context* context, tercel_value buffer, SharedMemory* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    BufferStorage* storage = TRY(read_buffer(embedding, realm, buffer, true))->storage;
    storage->retain();
    *result = SharedMemory(storage, [](BufferStorage* shared) { shared->release(); });
    return {};
  });
}

tercel_value new_shared_buffer(tercel_context* context, const SharedMemory& memory) {
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    return embedding.handles.add(ArrayBuffer::adopt(realm, memory.get()));
  });
}

tercel_status detach_buffer(tercel_context* context, tercel_value buffer) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(read_buffer(embedding, realm, buffer, false))->detach();
    return {};
  });
}

tercel_status define_html_dda(tercel_context* context, tercel_value object) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    Object* target = TRY(embedding.read_object(realm, object));
    target->put_accessor("IsHTMLDDA"_key, NativeFunction::create(realm, get_html_dda, 0), Value::undefined());
    return {};
  });
}

}  // namespace tercel
