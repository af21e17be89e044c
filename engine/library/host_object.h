#pragma once

// Objects that carry a host's data.

#include "engine/vm/core/runtime.h"

namespace tercel {

// An object that owns data of the host's, or of the library's.
class HostObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kHostObject;
  using Finalizer = void (*)(void* data);

  // `size` bytes are charged to the heap while it lives.
  static HostObject* create(Object* prototype, const void* type, void* data, size_t size,
                            Finalizer finalize) {
    // Past the limit the object is made all the same, and the script is stopped at its next poll.
    if (!Heap::current().try_charge(size)) Heap::current().charge(size);
    auto* object = create_as<HostObject>(prototype);
    object->type_ = type;
    object->data_ = data;
    object->size_ = size;
    object->finalize_ = finalize;
    return object;
  }
  ~HostObject() {
    Heap::current().refund(size_);
    if (finalize_) call_host(finalize_, data_);
  }

  // Null unless `value` is a host object of this type.
  static void* data_of(Value value, const void* type) {
    const auto* object = value.try_as<HostObject>();
    return object && object->type_ == type ? object->data_ : nullptr;
  }

 private:
  const void* type_ = nullptr;
  void* data_ = nullptr;
  size_t size_ = 0;
  Finalizer finalize_ = nullptr;
};

// Makes a new function a constructor, and returns its `prototype`.
inline Object* make_class(Realm& realm, NativeFunction* constructor) {
  Object* prototype = Object::create(realm);
  constructor->flags |= Object::kConstructor;
  constructor->put(names().prototype, prototype, kNoAttributes);
  prototype->put(names().constructor, constructor, kMethodAttributes);
  return prototype;
}

}  // namespace tercel
