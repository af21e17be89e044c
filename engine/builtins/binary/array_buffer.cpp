// ArrayBuffer and SharedArrayBuffer. Their members differ little, so most take the class as a parameter.

#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/binary/checks.h"
#include "engine/object/buffer_storage.h"

namespace tercel {
namespace {

struct Unshared {
  static constexpr bool kShared = false;
  static constexpr const char* kName = "ArrayBuffer";
  static constexpr Intrinsic kConstructor = Intrinsic::kArrayBuffer;
  static constexpr Intrinsic kPrototype = Intrinsic::kArrayBufferPrototype;
  static constexpr const char* kInvalidResize = "ArrayBuffer.prototype.resize: Invalid length parameter";
};

struct Shared {
  static constexpr bool kShared = true;
  static constexpr const char* kName = "SharedArrayBuffer";
  static constexpr Intrinsic kConstructor = Intrinsic::kSharedArrayBuffer;
  static constexpr Intrinsic kPrototype = Intrinsic::kSharedArrayBufferPrototype;
  static constexpr const char* kInvalidResize = "SharedArrayBuffer.prototype.grow: Invalid length parameter";
};

constexpr const char* kInvalidLength = "Invalid array buffer length";
constexpr const char* kInvalidMaxLength = "Invalid array buffer max length";

template <class Class>
Result<ArrayBuffer*> buffer_receiver(Realm& realm, CallArgs args) {
  auto* buffer = args.receiver().try_as<ArrayBuffer>();
  if (!buffer || buffer->is_shared != Class::kShared) return throw_incompatible_receiver(realm, args);
  return buffer;
}

Result<void> require_attached(Realm& realm, CallArgs args, const ArrayBuffer* buffer) {
  if (buffer->is_detached) return throw_detached(realm, "ArrayBuffer.prototype", args);
  return {};
}

Result<ArrayBuffer*> allocate(Realm& realm, size_t length, std::optional<size_t> max_length, bool shared,
                              Object* prototype = nullptr) {
  if (!shared && !max_length) return ArrayBuffer::create(realm, length, prototype);
  return ArrayBuffer::create_outside_heap(realm, length, max_length, shared, prototype);
}

template <class Class>
Result<Value> construct_buffer(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  const size_t length = TRY(to_index(realm, args[0], kInvalidLength));
  std::optional<size_t> max_length;
  if (args[1].is_object()) {
    const Value option = TRY(args[1].as_object()->get(realm, "maxByteLength"_key));
    if (!option.is_undefined()) max_length = TRY(to_index(realm, option, kInvalidMaxLength));
  }
  if (length > max_length.value_or(length)) return throw_range_error(realm, kInvalidMaxLength);
  Object* prototype = TRY(get_prototype_from_constructor(realm, args.new_target(), Class::kPrototype));
  return allocate(realm, length, max_length, Class::kShared, prototype);
}

Result<Value> is_view(Realm&, CallArgs args) {
  return Value::boolean(args[0].try_as<TypedArray>() || args[0].try_as<DataView>());
}

template <class Class>
Result<Value> byte_length(Realm& realm, CallArgs args) {
  return Value::integer(TRY(buffer_receiver<Class>(realm, args))->byte_length());
}

template <class Class>
Result<Value> max_byte_length(Realm& realm, CallArgs args) {
  return Value::integer(TRY(buffer_receiver<Class>(realm, args))->max_byte_length);
}

template <class Class>
Result<Value> resizable(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(buffer_receiver<Class>(realm, args))->is_resizable);
}

Result<Value> detached(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(buffer_receiver<Unshared>(realm, args))->is_detached);
}

// ECMA-262, ArrayBuffer.prototype.resize and SharedArrayBuffer.prototype.grow
template <class Class>
Result<Value> resize(Realm& realm, CallArgs args) {
  ArrayBuffer* buffer = TRY(buffer_receiver<Class>(realm, args));
  if (!buffer->is_resizable) return throw_incompatible_receiver(realm, args);
  const size_t length = TRY(to_index(realm, args[0], Class::kInvalidResize));
  TRY(require_attached(realm, args, buffer));
  if (length > buffer->max_byte_length || !TRY(buffer->resize(length))) {
    return throw_range_error(realm, Class::kInvalidResize);
  }
  return Value::undefined();
}

template <class Class>
Result<Value> slice(Realm& realm, CallArgs args) {
  ArrayBuffer* buffer = TRY(buffer_receiver<Class>(realm, args));
  TRY(require_attached(realm, args, buffer));
  const size_t length = buffer->byte_length();
  const size_t begin = TRY(to_relative_index(realm, args[0], length, 0));
  const size_t end = std::max<size_t>(begin, TRY(to_relative_index(realm, args[1], length, length)));

  Object* species = TRY(species_constructor(realm, buffer, Class::kConstructor));
  auto* copy = TRY(construct(realm, species, {Value::integer(end - begin)}))->template try_as<ArrayBuffer>();
  const auto refuse = [&](const char* fault) {
    return throw_type_error(realm, std::string(Class::kName) + " subclass returned " + fault);
  };
  if (!copy || copy->is_shared != Class::kShared)
    return refuse("another kind of object from species constructor");
  TRY(require_attached(realm, args, copy));
  if (copy == buffer || (Class::kShared && copy->storage == buffer->storage)) {
    return refuse("this from species constructor");
  }
  if (copy->byte_length() < end - begin) return refuse("a buffer that is too short from species constructor");
  TRY(require_attached(realm, args, buffer));
  const size_t present_end = std::min(end, buffer->byte_length());
  if (begin < present_end) TRY(move_bytes(copy->data, buffer->data + begin, present_end - begin));
  return copy;
}

// ECMA-262, ArrayBufferCopyAndDetach
template <bool kKeepsResizability>
Result<Value> transfer(Realm& realm, CallArgs args) {
  ArrayBuffer* buffer = TRY(buffer_receiver<Unshared>(realm, args));
  const size_t length =
      args[0].is_undefined() ? buffer->byte_length() : TRY(to_index(realm, args[0], kInvalidLength));
  TRY(require_attached(realm, args, buffer));
  std::optional<size_t> max_length;
  if (kKeepsResizability && buffer->is_resizable) max_length = buffer->max_byte_length;
  if (length > max_length.value_or(length)) return throw_range_error(realm, kInvalidLength);

  if (max_length) TRY(buffer->resize(length));
  // The host's memory is copied, so that the host can always take it back from the buffer that it made.
  const bool can_move = buffer->storage && !buffer->storage->belongs_to_host() && !buffer->is_resizable;
  const bool keeps_storage = max_length || (can_move && length == buffer->byte_length());
  if (!keeps_storage) {
    ArrayBuffer* copy = TRY(ArrayBuffer::create(realm, length));
    TRY(move_bytes(copy->data, buffer->data, std::min(length, buffer->byte_length())));
    buffer->detach();
    return copy;
  }
  // Detaching comes first, so that the heap is never charged twice for the same bytes.
  BufferStorage* storage = buffer->storage;
  storage->retain();
  buffer->detach();
  ArrayBuffer* moved = ArrayBuffer::adopt(realm, storage);
  storage->release();
  return moved;
}

template <class Class>
Object* define_buffer_class(Realm& realm, std::span<const Getter> getters, std::span<const Method> methods) {
  Object* prototype = define_intrinsic_object(realm, Class::kPrototype);
  Object* constructor =
      define_constructor(realm, Class::kConstructor, {Class::kName, 1, construct_buffer<Class>}, prototype);
  define_species(realm, constructor);
  define_getters(realm, prototype, getters);
  define_methods(realm, prototype, methods);
  define_to_string_tag(prototype, Class::kName);
  return constructor;
}

}  // namespace

void install_array_buffer(Realm& realm) {
  static constexpr Getter kGetters[] = {
      {"byteLength", byte_length<Unshared>},
      {"maxByteLength", max_byte_length<Unshared>},
      {"resizable", resizable<Unshared>},
      {"detached", detached},
  };
  static constexpr Method kMethods[] = {
      {"slice", 2, slice<Unshared>},
      {"resize", 1, resize<Unshared>},
      {"transfer", 0, transfer<true>},
      {"transferToFixedLength", 0, transfer<false>},
  };
  static constexpr Method kStatics[] = {{"isView", 1, is_view}};
  define_methods(realm, define_buffer_class<Unshared>(realm, kGetters, kMethods), kStatics);
}

void install_shared_array_buffer(Realm& realm) {
  static constexpr Getter kGetters[] = {
      {"byteLength", byte_length<Shared>},
      {"maxByteLength", max_byte_length<Shared>},
      {"growable", resizable<Shared>},
  };
  static constexpr Method kMethods[] = {{"slice", 2, slice<Shared>}, {"grow", 1, resize<Shared>}};
  define_buffer_class<Shared>(realm, kGetters, kMethods);
}

}  // namespace tercel
