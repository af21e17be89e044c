// DataView.

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/builtins/binary/checks.h"
#include "engine/object/element_type.h"

namespace tercel {
namespace {

constexpr const char* kOutsideView = "Offset is outside the bounds of the DataView";

// ECMA-262, GetViewByteLength. It throws if the view is out of bounds.
Result<size_t> view_length(Realm& realm, CallArgs args, const DataView* view) {
  const size_t buffer_length = view->buffer->byte_length();
  const size_t least_end = view->byte_offset + (view->tracks_length ? 0 : view->fixed_length);
  if (view->buffer->is_detached || least_end > buffer_length) [[unlikely]]
    return throw_detached(realm, "DataView.prototype", args);
  return view->tracks_length ? buffer_length - view->byte_offset : view->fixed_length;
}

// The buffer's present length, once the range is known to lie in it.
Result<size_t> check_range(Realm& realm, const ArrayBuffer* buffer, size_t offset, size_t length) {
  if (buffer->is_detached)
    return throw_type_error(realm, "Cannot perform DataView on a detached ArrayBuffer");
  const size_t buffer_length = buffer->byte_length();
  if (offset > buffer_length) {
    return throw_range_error(
        realm, "Start offset " + std::to_string(offset) + " is outside the bounds of the buffer");
  }
  if (offset + length > buffer_length) {
    return throw_range_error(realm, "Invalid DataView length " + std::to_string(length));
  }
  return buffer_length;
}

Result<Value> construct_data_view(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  auto* buffer = args[0].try_as<ArrayBuffer>();
  if (!buffer)
    return throw_type_error(realm, "First argument to DataView constructor must be an ArrayBuffer");
  const size_t offset = TRY(to_index(realm, args[1], "Start offset % is outside the bounds of the buffer"));
  const size_t room = TRY(check_range(realm, buffer, offset, 0)) - offset;
  const bool has_length = !args[2].is_undefined();
  const size_t length = has_length ? TRY(to_index(realm, args[2], "Invalid DataView length %")) : room;
  if (length > room) return throw_range_error(realm, "Invalid DataView length " + std::to_string(length));

  auto* view = TRY(
      ordinary_create_from_constructor<DataView>(realm, args.new_target(), Intrinsic::kDataViewPrototype));
  TRY(check_range(realm, buffer, offset, has_length ? length : 0));
  view->buffer.set(view, buffer);
  view->data = buffer->data + offset;
  view->byte_offset = offset;
  view->fixed_length = length;
  view->tracks_length = !has_length && buffer->is_resizable;
  return view;
}

Result<Value> buffer(Realm& realm, CallArgs args) {
  return TRY(receiver_as<DataView>(realm, args))->buffer.get();
}

Result<Value> byte_length(Realm& realm, CallArgs args) {
  const DataView* view = TRY(receiver_as<DataView>(realm, args));
  return Value::integer(TRY(view_length(realm, args, view)));
}

Result<Value> byte_offset(Realm& realm, CallArgs args) {
  const DataView* view = TRY(receiver_as<DataView>(realm, args));
  TRY(view_length(realm, args, view));
  return Value::integer(view->byte_offset);
}

// Converts between the machine's byte order and the one that the argument asks for.
template <class Raw>
Raw in_byte_order(Raw raw, Value little_endian) {
  const bool wants_little =
      little_endian.is_true() || (!little_endian.is_undefined() && to_boolean(little_endian));
  if (wants_little == (std::endian::native == std::endian::little)) return raw;
  auto bytes = std::bit_cast<std::array<uint8_t, sizeof(Raw)>>(raw);
  std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<Raw>(bytes);
}

// ECMA-262, GetViewValue
template <class E>
Result<Value> get_value(Realm& realm, CallArgs args) {
  const DataView* view = TRY(receiver_as<DataView>(realm, args));
  const size_t index = TRY(to_index(realm, args[0], kOutsideView));
  typename E::Raw raw;
  if (index + sizeof(raw) > TRY(view_length(realm, args, view)))
    return throw_range_error(realm, kOutsideView);
  std::memcpy(&raw, view->data + index, sizeof(raw));
  return E::to_value(in_byte_order(raw, args[1]));
}

// ECMA-262, SetViewValue
template <class E>
Result<Value> set_value(Realm& realm, CallArgs args) {
  const DataView* view = TRY(receiver_as<DataView>(realm, args));
  const size_t index = TRY(to_index(realm, args[0], kOutsideView));
  typename E::Raw raw;
  if constexpr (E::kIsBigInt) {
    raw = E::from_value(TRY(to_bigint(realm, args[1])));
  } else {
    raw = E::from_double(TRY(to_number(realm, args[1])));
  }
  raw = in_byte_order(raw, args[2]);
  if (index + sizeof(raw) > TRY(view_length(realm, args, view)))
    return throw_range_error(realm, kOutsideView);
  std::memcpy(view->data + index, &raw, sizeof(raw));
  return Value::undefined();
}

void define_access(Realm& realm, Object* prototype, ElementMode type, const Method& method) {
  NativeFunction* function = create_method(realm, method);
  function->captured[0].set(function, Value::int32(static_cast<int32_t>(type)));
  prototype->put(PropertyKey::from_text(method.name), function, kMethodAttributes);
}

}  // namespace

void install_data_view(Realm& realm) {
  static constexpr Getter kGetters[] = {
      {"buffer", buffer},
      {"byteLength", byte_length},
      {"byteOffset", byte_offset},
  };
  static constexpr struct {
    ElementMode type;
    Method get;
    Method set;
  } kAccesses[] = {
#define V(Name, Type)                                                      \
  {ElementMode::k##Name##Array,                                            \
   {"get" #Name, 1, get_value<Name##Element>, KnownBuiltin::kDataViewGet}, \
   {"set" #Name, 2, set_value<Name##Element>, KnownBuiltin::kDataViewSet}},
      TERCEL_TYPED_ARRAYS(V)
#undef V
  };

  Object* prototype = define_intrinsic_object(realm, Intrinsic::kDataViewPrototype);
  define_constructor(realm, Intrinsic::kDataView, {"DataView", 1, construct_data_view}, prototype);
  define_getters(realm, prototype, kGetters);
  for (const auto& access : kAccesses) {
    if (access.type == ElementMode::kUint8ClampedArray) continue;
    define_access(realm, prototype, access.type, access.get);
    define_access(realm, prototype, access.type, access.set);
  }
  define_to_string_tag(prototype, "DataView");
}

}  // namespace tercel
