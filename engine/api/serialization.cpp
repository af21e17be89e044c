// Values as bytes, for another runtime. The value is cloned first, which runs its getters and refuses what
// cannot be copied. So the writer meets only plain data, and runs no script.
//
// Each value is a tag and its parts. An object gets the next number when it starts, and is that number after.

#include <cstring>

#include "engine/api/embedding.h"
#include "engine/builtins/collections/hash_table.h"
#include "engine/builtins/date/date.h"
#include "engine/library/library.h"
#include "engine/object/element_type.h"
#include "engine/value/bigint.h"
#include "engine/vm/operations/regexp_object.h"

using namespace tercel;

namespace {

constexpr std::string_view kHeading = "tercel value " TERCEL_VERSION "\n";

enum class Tag : uint8_t {
  kUndefined,
  kNull,
  kFalse,
  kTrue,
  kNumber,
  kString,
  kBigInt,
  kKnown,
  kObject,
  kArray,
  kError,
  kMap,
  kSet,
  kDate,
  kRegExp,
  kWrapper,
  kBuffer,
  kDataView,
  kTypedArray,
};

constexpr Intrinsic kErrorPrototypes[] = {
    Intrinsic::kErrorPrototype,          Intrinsic::kEvalErrorPrototype,   Intrinsic::kRangeErrorPrototype,
    Intrinsic::kReferenceErrorPrototype, Intrinsic::kSyntaxErrorPrototype, Intrinsic::kTypeErrorPrototype,
    Intrinsic::kURIErrorPrototype};

class Writer {
 public:
  explicit Writer(Realm& realm) : realm_(realm) {}

  Result<void> write(Value value) {
    TRY(runtime().poll());
    TRY(runtime().check_native_stack());
    if (value.is_object()) return write_object(value.as_object());
    if (value.is_string()) {
      const StringView text = TRY(value.as_string()->try_flatten())->view();
      put(Tag::kString, text.is_wide());
      return put_bytes(text.latin1().data(), size_t{text.length()} << text.is_wide());
    }
    if (value.is_bigint()) {
      put(Tag::kBigInt, value.as_bigint()->is_negative());
      return put_bytes(value.as_bigint()->limbs().data(), value.as_bigint()->limbs().size_bytes());
    }
    if (value.is_number()) {
      put(Tag::kNumber, value.as_number());
    } else {
      put(value.is_undefined() ? Tag::kUndefined
          : value.is_null()    ? Tag::kNull
          : value.is_true()    ? Tag::kTrue
                               : Tag::kFalse);
    }
    return {};
  }

  std::string bytes{kHeading};

 private:
  template <class... T>
  void put(const T&... parts) {
    (bytes.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
  }
  // One string may be named many times, so the bytes can be far more than the value.
  Result<void> put_bytes(const void* data, size_t size) {
    put(uint64_t{size});
    if (bytes.size() + size > bytes.capacity()) TRY(runtime().make_room_for(2 * (bytes.size() + size)));
    bytes.append(static_cast<const char*>(data), size);
    return {};
  }

  Result<void> write_object(Object* object) {
    const auto [place, is_new] = numbers_.try_emplace(object->index(), numbers_.size());
    if (!is_new) {
      put(Tag::kKnown, place->second);
      return {};
    }
    switch (object->kind()) {
      case CellKind::kObject: put(Tag::kObject); return write_properties(object);
      case CellKind::kArray:
        put(Tag::kArray, static_cast<Array*>(object)->length);
        return write_properties(object);
      case CellKind::kError: return write_error(object);
      case CellKind::kMap:
      case CellKind::kSet: return write_entries(static_cast<Collection*>(object));
      case CellKind::kDate:
        put(Tag::kDate);
        return write(Value::number(static_cast<DateObject*>(object)->time));
      case CellKind::kRegExp: {
        const RegExpProgram& program = *static_cast<RegExpObject*>(object)->program;
        put(Tag::kRegExp);
        TRY(write(program.source.get()));
        return write(String::from_utf8(regexp::spell(program.pattern_flags)));
      }
      case CellKind::kBooleanObject:
      case CellKind::kNumberObject:
      case CellKind::kStringObject:
      case CellKind::kBigIntObject:
        put(Tag::kWrapper);
        return write(static_cast<NumberObject*>(object)->primitive.get());
      case CellKind::kArrayBuffer: return write_buffer(static_cast<ArrayBuffer*>(object));
      case CellKind::kDataView:
      case CellKind::kTypedArray: return write_view(static_cast<BufferView*>(object));
      default: return refuse(object);
    }
  }

  Thrown refuse(Object* object) {
    return throw_type_error(realm_, describe(object) + " cannot be serialized");
  }

  // Keys and values, and then undefined.
  Result<void> write_properties(Object* object) {
    ValueVector keys;
    object->ordinary_own_keys(keys);
    for (const Value packed : keys) {
      const PropertyKey key = PropertyKey::unpack(packed);
      PropertyDescriptor own;
      if (key.is_symbol() || !object->ordinary_get_own_property(key, own) || !own.is(kConfigurable)) continue;
      TRY(write(key.to_value()));
      TRY(write(own.is_accessor() ? TRY(object->get(realm_, key)) : own.value));
    }
    return write(Value());
  }

  Result<void> write_error(Object* error) {
    const auto* type = std::ranges::find(kErrorPrototypes, error->prototype(),
                                         [&](Intrinsic id) { return realm_.intrinsic_if_made(id); });
    if (type == std::end(kErrorPrototypes)) return refuse(error);
    put(Tag::kError, static_cast<uint8_t>(type - kErrorPrototypes));
    TRY(write(TRY(error->get(realm_, names().stack))));
    return write_properties(error);
  }

  Result<void> write_entries(const Collection* collection) {
    const bool is_map = collection->kind() == CellKind::kMap;
    put(is_map ? Tag::kMap : Tag::kSet, collection->size());
    Cursor cursor;
    while (const Collection::Entry* entry = cursor.next(collection)) {
      TRY(write(entry->key.get()));
      if (is_map) TRY(write(entry->value.get()));
    }
    return {};
  }

  Result<void> write_buffer(ArrayBuffer* buffer) {
    if (buffer->is_shared) return refuse(buffer);
    put(Tag::kBuffer, buffer->is_resizable, uint64_t{buffer->max_byte_length});
    return put_bytes(buffer->data, buffer->byte_length());
  }

  Result<void> write_view(const BufferView* view) {
    view->kind() == CellKind::kDataView ? put(Tag::kDataView) : put(Tag::kTypedArray, view->type);
    TRY(write(view->buffer.get()));
    TRY(write(Value::integer(view->byte_offset)));
    return write(view->tracks_length ? Value() : Value::integer(view->fixed_length));
  }

  Realm& realm_;
  // The clone keeps its objects alive.
  absl::flat_hash_map<uint32_t, uint32_t> numbers_;
};

// It lives on the native stack.
class Reader {
 public:
  Reader(Realm& realm, std::string_view bytes) : realm_(realm), rest_(bytes) {}

  Result<Value> read_all() {
    if (TRY(take_bytes(kHeading.size())) != kHeading) return fail();
    const Value value = TRY(read());
    if (!rest_.empty()) return fail();
    return value;
  }

 private:
  Thrown fail() {
    return throw_type_error(realm_, "The bytes are not a value that this version has serialized");
  }

  Result<std::string_view> take_bytes(uint64_t size) {
    if (size > rest_.size()) return fail();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  template <class T>
  Result<T> take() {
    T item;
    TRY(take_bytes(sizeof item)).copy(reinterpret_cast<char*>(&item), sizeof item);
    return item;
  }
  // A copy, since the host's bytes may have any alignment.
  template <class Unit>
  Result<void> take_units(std::vector<Unit>& units) {
    const std::string_view bytes = TRY(take_bytes(TRY(take<uint64_t>())));
    if (bytes.size() % sizeof(Unit) != 0 || bytes.size() / sizeof(Unit) > String::kMaxLength) return fail();
    units.resize(bytes.size() / sizeof(Unit));
    std::ranges::copy(bytes, reinterpret_cast<char*>(units.data()));
    return {};
  }
  template <class Unit>
  Result<Value> read_string() {
    std::vector<Unit> units;
    TRY(take_units(units));
    return String::try_create(std::basic_string_view<Unit>(units.data(), units.size()));
  }

  Result<Value> read() {
    TRY(runtime().poll());
    TRY(runtime().check_native_stack());
    switch (const auto tag = static_cast<Tag>(TRY(take<uint8_t>()))) {
      case Tag::kUndefined: return Value::undefined();
      case Tag::kNull: return Value::null();
      case Tag::kFalse:
      case Tag::kTrue: return Value::boolean(tag == Tag::kTrue);
      case Tag::kNumber: return Value::number(TRY(take<double>()));
      case Tag::kString: return TRY(take<uint8_t>()) ? read_string<char16_t>() : read_string<char>();
      case Tag::kBigInt: {
        const bool is_negative = TRY(take<uint8_t>());
        std::vector<uint64_t> limbs;
        TRY(take_units(limbs));
        return BigInt::from_words(limbs, is_negative);
      }
      case Tag::kKnown: {
        const uint32_t number = TRY(take<uint32_t>());
        if (number >= objects_.size() || !objects_[number].is_object()) return fail();
        return objects_[number];
      }
      default: {
        const size_t number = objects_.size();
        objects_.push_back({});
        Object* object = TRY(start_object(tag));
        objects_.set(number, object);
        TRY(fill(tag, object));
        return object;
      }
    }
  }

  // A constructor must be given nothing that could run a script.
  Result<Value> read_primitive() {
    const Value value = TRY(read());
    if (value.is_object()) return fail();
    return value;
  }

  Result<Object*> start_object(Tag tag) {
    switch (tag) {
      case Tag::kObject: return Object::create(realm_);
      case Tag::kArray: return Array::create_with_length(realm_, TRY(take<uint32_t>()));
      case Tag::kError: {
        const uint8_t type = TRY(take<uint8_t>());
        if (type >= std::size(kErrorPrototypes)) return fail();
        ErrorObject* error = create_error(realm_, realm_.intrinsic(kErrorPrototypes[type]), nullptr);
        error->stack.set(error, TRY(read_primitive()));
        return error;
      }
      case Tag::kMap: return Object::create_as<MapObject>(realm_.intrinsic(Intrinsic::kMapPrototype));
      case Tag::kSet: return Object::create_as<SetObject>(realm_.intrinsic(Intrinsic::kSetPrototype));
      case Tag::kDate: return construct(realm_, realm_.intrinsic(Intrinsic::kDate), {TRY(read_primitive())});
      case Tag::kRegExp:
        return construct(realm_, realm_.intrinsic(Intrinsic::kRegExp),
                         {TRY(read_primitive()), TRY(read_primitive())});
      case Tag::kWrapper: return to_object(realm_, TRY(read_primitive()));
      case Tag::kBuffer: return read_buffer();
      case Tag::kDataView: return read_view(Intrinsic::kDataView);
      case Tag::kTypedArray: {
        const auto type = static_cast<ElementMode>(TRY(take<uint8_t>()));
        if (type < ElementMode::kInt8Array || type > ElementMode::kBigUint64Array) return fail();
        return read_view(typed_array_constructor(type));
      }
      default: return fail();
    }
  }

  Result<Object*> read_buffer() {
    const bool is_resizable = TRY(take<uint8_t>());
    const uint64_t most = TRY(take<uint64_t>());
    const std::string_view bytes = TRY(take_bytes(TRY(take<uint64_t>())));
    if (is_resizable && most < bytes.size()) return fail();
    ArrayBuffer* buffer =
        TRY(is_resizable ? ArrayBuffer::create_outside_heap(realm_, bytes.size(), most, false)
                         : ArrayBuffer::create(realm_, bytes.size()));
    std::ranges::copy(bytes, buffer->data);
    return buffer;
  }

  Result<Object*> read_view(Intrinsic constructor) {
    const Value buffer = TRY(read());
    if (!buffer.try_as<ArrayBuffer>()) return fail();
    return construct(realm_, realm_.intrinsic(constructor),
                     {buffer, TRY(read_primitive()), TRY(read_primitive())});
  }

  Result<void> fill(Tag tag, Object* object) {
    if (tag == Tag::kMap || tag == Tag::kSet) {
      for (uint32_t count = TRY(take<uint32_t>()); count > 0; --count) {
        const Value key = TRY(read());
        TRY(static_cast<Collection*>(object)->put(key, tag == Tag::kMap ? TRY(read()) : Value()));
      }
    }
    if (tag != Tag::kObject && tag != Tag::kArray && tag != Tag::kError) return {};
    const Attributes attributes = tag == Tag::kError ? kMethodAttributes : kDefaultAttributes;
    for (Value key = TRY(read()); !key.is_undefined(); key = TRY(read())) {
      if (!key.is_string()) return fail();
      const PropertyKey name = PropertyKey::from_string(key.as_string());
      if (tag == Tag::kArray && name == names().length) return fail();
      TRY(object->define_property_or_throw(realm_, name, PropertyDescriptor::data(TRY(read()), attributes)));
    }
    return {};
  }

  Realm& realm_;
  std::string_view rest_;
  ValueVector objects_;
};

}  // namespace

tercel_status tercel_serialize(tercel_context* context, tercel_value value, tercel_text* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const RootedValue clone(TRY(library::clone_value(realm, TRY(embedding.read(realm, value)), {})));
    Writer writer(realm);
    TRY(writer.write(clone.value));
    embedding.write(std::move(writer.bytes), result);
    return {};
  });
}

tercel_status tercel_deserialize(tercel_context* context, const char* bytes, size_t size,
                                 tercel_value* result) {
  return produce(context, result,
                 [&](Embedding&, Realm& realm) { return Reader(realm, {bytes, size}).read_all(); });
}
