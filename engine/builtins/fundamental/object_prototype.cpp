// ECMA-262, Object.prototype, with its legacy accessors.

#include "engine/builtins/fundamental/object.h"
#include "engine/object/prototype_walk.h"
#include "engine/vm/feedback/cached_access.h"

namespace tercel {
namespace {

Result<Value> has_own_property(Realm& realm, CallArgs args) {
  if (const Value known = has_own_if_known(args.receiver(), args[0]); !known.is_hole()) return known;
  const PropertyKey key = TRY(to_property_key(realm, args[0]));
  return Value::boolean(TRY(TRY(to_object(realm, args.receiver()))->has_own_property(realm, key)));
}

Result<Value> is_prototype_of(Realm& realm, CallArgs args) {
  if (!args[0].is_object()) return Value::boolean(false);
  const Object* prototype = TRY(to_object(realm, args.receiver()));
  Object* link = args[0].as_object();
  PrototypeWalk walk;
  do {
    link = TRY(walk.next(realm, link));
  } while (link && link != prototype);
  return Value::boolean(link != nullptr);
}

Result<Value> property_is_enumerable(Realm& realm, CallArgs args) {
  const PropertyKey key = TRY(to_property_key(realm, args[0]));
  Object* object = TRY(to_object(realm, args.receiver()));
  PropertyDescriptor descriptor;
  return Value::boolean(TRY(object->get_own_property(realm, key, descriptor)) && descriptor.is(kEnumerable));
}

Result<Value> to_locale_string(Realm& realm, CallArgs args) {
  return invoke(realm, args.receiver(), names().toString);
}

Result<Value> value_of(Realm& realm, CallArgs args) { return to_object(realm, args.receiver()); }

// clang-format off
#define TERCEL_BUILTIN_TAGS(V) \
  V(Undefined) V(Null) V(Array) V(Arguments) V(Function) V(Error) V(Boolean) V(Number) V(String) V(Date) \
  V(RegExp) V(Object)
// clang-format on

enum class BuiltinTag : uint8_t {
#define V(Name) k##Name,
  TERCEL_BUILTIN_TAGS(V)
#undef V
};

constexpr const char* kBuiltinTagTexts[] = {
#define V(Name) "[object " #Name "]",
    TERCEL_BUILTIN_TAGS(V)
#undef V
};

Result<BuiltinTag> builtin_tag(Realm& realm, Object* object) {
  switch (object->kind()) {
    case CellKind::kArray: return BuiltinTag::kArray;
    case CellKind::kArguments:
    case CellKind::kMappedArguments: return BuiltinTag::kArguments;
    case CellKind::kError: return BuiltinTag::kError;
    case CellKind::kBooleanObject: return BuiltinTag::kBoolean;
    case CellKind::kNumberObject: return BuiltinTag::kNumber;
    case CellKind::kStringObject: return BuiltinTag::kString;
    case CellKind::kDate: return BuiltinTag::kDate;
    case CellKind::kRegExp: return BuiltinTag::kRegExp;
    case CellKind::kProxy:
      if (TRY(is_array(realm, object))) return BuiltinTag::kArray;
      break;
    default: break;
  }
  return object->is_callable() ? BuiltinTag::kFunction : BuiltinTag::kObject;
}

// Libraries test types by comparing these texts, so `toString` keeps them, interned, in captured(0).
Value builtin_tag_text(CallArgs args, BuiltinTag tag) {
  auto* texts = args.captured().as<ValueArray>();
  const auto index = static_cast<size_t>(tag);
  if (!texts->get(index).is_string()) texts->set(index, String::intern(kBuiltinTagTexts[index]));
  return texts->get(index);
}

Result<Value> object_to_string(Realm& realm, CallArgs args) {
  const Value receiver = args.receiver();
  if (receiver.is_nullish())
    return builtin_tag_text(args, receiver.is_null() ? BuiltinTag::kNull : BuiltinTag::kUndefined);
  if (receiver.is_string() || receiver.is_number() || receiver.is_boolean()) {
    // Only a getter of the tag could see the wrapper, and its prototype is one of the same kind.
    Object* prototype = primitive_shape(realm, receiver)->prototype;
    if (read_plain_data(realm, prototype, names().symbol_toStringTag.pack().payload()).is_undefined())
      return builtin_tag_text(args, TRY(builtin_tag(realm, prototype)));
  }
  Object* object = TRY(to_object(realm, receiver));
  const BuiltinTag fallback = TRY(builtin_tag(realm, object));
  const Value tag = TRY(get_property(realm, object, names().symbol_toStringTag));
  if (!tag.is_string()) return builtin_tag_text(args, fallback);
  StringBuilder text;
  text.append("[object ");
  text.append(tag.as_string());
  text.append(']');
  return text.finish();
}

Result<Value> get_proto(Realm& realm, CallArgs args) {
  return Value::object_or_null(TRY(TRY(to_object(realm, args.receiver()))->get_prototype_of(realm)));
}

Result<Value> set_proto(Realm& realm, CallArgs args) {
  const Value receiver = args.receiver();
  if (receiver.is_nullish())
    return throw_type_error(realm, "set Object.prototype.__proto__ called on null or undefined");
  if (receiver.is_object() && (args[0].is_object() || args[0].is_null()))
    TRY(set_prototype_or_throw(realm, receiver.as_object(),
                               args[0].is_null() ? nullptr : args[0].as_object()));
  return Value::undefined();
}

template <Value PropertyDescriptor::* kHalf>
Result<Value> define_accessor(Realm& realm, CallArgs args) {
  Object* object = TRY(to_object(realm, args.receiver()));
  auto descriptor = PropertyDescriptor::accessor(Value::hole(), Value::hole(), kEnumerable | kConfigurable);
  descriptor.*kHalf = TRY(require_callable(realm, args[1]));
  TRY(object->define_property_or_throw(realm, TRY(to_property_key(realm, args[0])), descriptor));
  return Value::undefined();
}

template <Value PropertyDescriptor::* kHalf>
Result<Value> lookup_accessor(Realm& realm, CallArgs args) {
  Object* object = TRY(to_object(realm, args.receiver()));
  const PropertyKey key = TRY(to_property_key(realm, args[0]));
  for (PrototypeWalk walk; object;) {
    PropertyDescriptor descriptor;
    if (TRY(object->get_own_property(realm, key, descriptor)))
      return descriptor.is_accessor() ? descriptor.*kHalf : Value::undefined();
    object = TRY(walk.next(realm, object));
  }
  return Value::undefined();
}

constexpr Method kMethods[] = {
    {"__defineGetter__", 2, define_accessor<&PropertyDescriptor::getter>},
    {"__defineSetter__", 2, define_accessor<&PropertyDescriptor::setter>},
    {"hasOwnProperty", 1, has_own_property, KnownBuiltin::kHasOwnProperty},
    {"__lookupGetter__", 1, lookup_accessor<&PropertyDescriptor::getter>},
    {"__lookupSetter__", 1, lookup_accessor<&PropertyDescriptor::setter>},
    {"isPrototypeOf", 1, is_prototype_of},
    {"propertyIsEnumerable", 1, property_is_enumerable},
    {"valueOf", 0, value_of},
    {"toLocaleString", 0, to_locale_string},
};

constexpr Getter kGetters[] = {{"__proto__", get_proto, set_proto}};

}  // namespace

NativeFunction* create_object_to_string(Realm& realm) {
  NativeFunction* to_string = create_method(realm, {"toString", 0, object_to_string});
  to_string->captured[0].set(to_string, Value::cell(ValueArray::create(std::size(kBuiltinTagTexts))));
  return to_string;
}

void fill_object_prototype(Realm& realm, Object* prototype) {
  define_methods(realm, prototype, kMethods);
  prototype->put(names().toString, create_object_to_string(realm), kMethodAttributes);
  define_getters(realm, prototype, kGetters);
}

}  // namespace tercel
