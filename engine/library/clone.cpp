// structuredClone, after HTML's structured serialization, done in one pass.

#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/collections/hash_table.h"
#include "engine/library/conversions.h"
#include "engine/library/dom_exception.h"
#include "engine/library/library.h"
#include "engine/library/library_host.h"
#include "engine/library/web.h"
#include "engine/object/element_type.h"
#include "engine/object/typed_array.h"
#include "engine/vm/operations/regexp_object.h"

namespace tercel::library {
namespace {

Thrown refuse(Realm& realm, const std::string& message) {
  return throw_named_error(realm, "DataCloneError", message);
}

// One cloning. It lives on the native stack.
class Cloner {
 public:
  explicit Cloner(Realm& realm)
      : realm_(realm), copies_(Object::create_as<MapObject>(static_cast<Object*>(nullptr))) {}

  Result<void> substitute(Value original, Value stand_in) {
    TRY(copies_->put(original, stand_in));
    return {};
  }

  Result<Value> clone(Value value) {
    if (value.is_symbol()) return refuse_value(value);
    if (!value.is_object()) return value;
    if (const auto* known = copies_->find(value)) return known->value.get();
    TRY(runtime().poll());
    TRY(runtime().check_native_stack());
    Object* source = value.as_object();
    Object* copy = TRY(create_like(source));
    TRY(copies_->put(source, copy));
    switch (source->kind()) {
      case CellKind::kObject:
      case CellKind::kImmutablePrototype:
      case CellKind::kArray: TRY(copy_properties(source, copy)); break;
      case CellKind::kMap:
      case CellKind::kSet:
        TRY(copy_entries(static_cast<Collection*>(source), static_cast<Collection*>(copy)));
        break;
      case CellKind::kError: TRY(copy_error_fields(source, copy)); break;
      default: break;
    }
    return copy;
  }

 private:
  Thrown refuse_value(Value value) { return refuse(realm_, describe(value) + " could not be cloned"); }

  // A copy that lacks only the values inside it.
  Result<Object*> create_like(Object* source) {
    if (interface_of(source).is_string()) return refuse_value(source);
    if (const auto fields = dom_exception_fields(source)) return create_dom_exception(realm_, *fields);
    switch (source->kind()) {
      case CellKind::kObject:
      case CellKind::kImmutablePrototype: return Object::create(realm_);
      case CellKind::kArray: return Array::create_with_length(realm_, static_cast<Array*>(source)->length);
      case CellKind::kMap: return Object::create_as<MapObject>(realm_.intrinsic(Intrinsic::kMapPrototype));
      case CellKind::kSet: return Object::create_as<SetObject>(realm_.intrinsic(Intrinsic::kSetPrototype));
      case CellKind::kBooleanObject: return to_object(realm_, static_cast<BooleanObject*>(source)->primitive);
      case CellKind::kNumberObject: return to_object(realm_, static_cast<NumberObject*>(source)->primitive);
      case CellKind::kStringObject: return to_object(realm_, static_cast<StringObject*>(source)->primitive);
      case CellKind::kBigIntObject: return to_object(realm_, static_cast<BigIntObject*>(source)->primitive);
      case CellKind::kDate: return construct(realm_, realm_.intrinsic(Intrinsic::kDate), {source});
      case CellKind::kRegExp:
        return RegExpObject::create(realm_, static_cast<RegExpObject*>(source)->program);
      case CellKind::kError: return create_error(realm_, TRY(error_prototype_for(source)), nullptr);
      case CellKind::kArrayBuffer: return copy_buffer(static_cast<ArrayBuffer*>(source));
      case CellKind::kTypedArray:
      case CellKind::kDataView: return copy_view(static_cast<BufferView*>(source));
      default: return refuse_value(source);
    }
  }

  Result<void> copy_properties(Object* source, Object* copy) {
    ValueVector keys;
    TRY(list_enumerable_keys(realm_, source, keys));
    for (const Value packed : keys) {
      TRY(runtime().poll());
      const PropertyKey key = PropertyKey::unpack(packed);
      // A getter may have deleted it.
      if (!TRY(source->has_own_property(realm_, key))) continue;
      TRY(copy->create_data_property_or_throw(realm_, key, TRY(clone(TRY(source->get(realm_, key))))));
    }
    return {};
  }

  Result<void> copy_entries(const Collection* source, Collection* copy) {
    // Cloning may run a getter that changes the collection.
    ValueVector items;
    Cursor cursor;
    while (const Collection::Entry* entry = cursor.next(source)) {
      TRY(runtime().poll());
      const Value key = entry->key;
      const Value value = source->kind() == CellKind::kMap ? entry->value.get() : Value();
      items.push_back(key);
      items.push_back(value);
    }
    for (size_t i = 0; i < items.size(); i += 2) {
      TRY(runtime().poll());
      const Value key = TRY(clone(items[i]));
      TRY(copy->put(key, TRY(clone(items[i + 1]))));
    }
    return {};
  }

  Result<Object*> error_prototype_for(Object* source) {
    static constexpr std::pair<const char*, Intrinsic> kTypes[] = {
        {"EvalError", Intrinsic::kEvalErrorPrototype},
        {"RangeError", Intrinsic::kRangeErrorPrototype},
        {"ReferenceError", Intrinsic::kReferenceErrorPrototype},
        {"SyntaxError", Intrinsic::kSyntaxErrorPrototype},
        {"TypeError", Intrinsic::kTypeErrorPrototype},
        {"URIError", Intrinsic::kURIErrorPrototype}};
    const Value name = TRY(source->get(realm_, names().name));
    for (const auto& [text, prototype] : kTypes) {
      if (name.is_string() && name.as_string()->view() == text) return realm_.intrinsic(prototype);
    }
    return realm_.intrinsic(Intrinsic::kErrorPrototype);
  }

  Result<void> copy_error_fields(Object* source, Object* copy) {
    for (const PropertyKey key : {names().message, names().cause}) {
      PropertyDescriptor own;
      if (!TRY(source->get_own_property(realm_, key, own)) || own.is_accessor()) continue;
      const Value value = key == names().message ? TRY(to_string(realm_, own.value)) : TRY(clone(own.value));
      copy->put(key, value, kMethodAttributes);
    }
    const Value stack = TRY(source->get(realm_, names().stack));
    return copy->set_or_throw(realm_, names().stack, stack.is_string() ? stack : Value());
  }

  Result<Object*> copy_buffer(ArrayBuffer* source) {
    if (source->is_detached) return refuse(realm_, "A detached ArrayBuffer could not be cloned");
    if (source->is_shared) return ArrayBuffer::adopt(realm_, source->storage);
    const size_t length = source->byte_length();
    ArrayBuffer* copy = TRY(source->is_resizable ? ArrayBuffer::create_outside_heap(
                                                       realm_, length, source->max_byte_length, false)
                                                 : ArrayBuffer::create(realm_, length));
    TRY(move_bytes(copy->data, source->data, length));
    return copy;
  }

  // The constructors check the range, which a getter may have moved out of a resizable buffer.
  Result<Object*> copy_view(BufferView* source) {
    const bool is_array = source->kind() == CellKind::kTypedArray;
    Object* constructor =
        realm_.intrinsic(is_array ? typed_array_constructor(source->type) : Intrinsic::kDataView);
    const Value buffer = TRY(clone(source->buffer.get()));
    const Value length = source->tracks_length ? Value() : Value::integer(source->fixed_length);
    return construct(realm_, constructor, {buffer, Value::integer(source->byte_offset), length});
  }

  Realm& realm_;
  MapObject* copies_;
};

Result<void> check_transfers(Realm& realm, Values transferred) {
  auto* seen = Object::create_as<SetObject>(static_cast<Object*>(nullptr));
  for (const Value item : transferred) {
    const auto* buffer = item.try_as<ArrayBuffer>();
    if (!buffer || buffer->is_shared || buffer->is_detached || seen->find(item)) {
      return refuse(realm, describe(item) + " could not be transferred");
    }
    TRY(seen->put(item));
  }
  return {};
}

Result<Value> structured_clone(Realm& realm, CallArgs args) {
  if (args.size() == 0) return throw_type_error(realm, "An argument is required");
  const Value list = TRY(read_option(realm, args[1], "transfer"_key));
  ValueVector transferred;
  if (!list.is_undefined()) TRY(iterable_to_list(realm, list, transferred));
  return clone_value(realm, args[0], transferred);
}

}  // namespace

Result<Value> clone_value(Realm& realm, Value value, Values transferred, Values stand_ins) {
  TRY(check_transfers(realm, transferred));
  Cloner cloner(realm);
  for (size_t i = 0; i + 1 < stand_ins.size(); i += 2) TRY(cloner.substitute(stand_ins[i], stand_ins[i + 1]));
  const Value copy = TRY(cloner.clone(value));
  for (const Value buffer : transferred) buffer.as<ArrayBuffer>()->detach();
  return copy;
}

void define_clone(Realm& realm, Object* globals) {
  static constexpr Method kFunctions[] = {{"structuredClone", 1, structured_clone}};
  define_methods(realm, globals, kFunctions);
}

}  // namespace tercel::library
