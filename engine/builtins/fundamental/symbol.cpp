// ECMA-262, Symbol objects.

#include "engine/builtins/common/builtin.h"

namespace tercel {
namespace {

Result<Value> construct_symbol(Realm& realm, CallArgs args) {
  if (!args.new_target().is_undefined()) return throw_type_error(realm, "Symbol is not a constructor");
  return Symbol::create(args[0].is_undefined() ? nullptr : TRY(to_string(realm, args[0])));
}

Result<Value> symbol_for(Realm& realm, CallArgs args) {
  String* description = TRY(to_string(realm, args[0]));
  const PropertyKey key = PropertyKey::from_string(description);
  // The registry is an object without a prototype, keyed by description.
  Value& registry = runtime().symbol_registry;
  if (!registry.is_object()) registry = Object::create(static_cast<Object*>(nullptr));
  if (const Value known = TRY(registry.as_object()->get(realm, key)); known.is_symbol()) return known;
  Symbol* symbol = Symbol::create(description, Symbol::kRegistered);
  TRY(registry.as_object()->create_data_property_or_throw(realm, key, symbol));
  return symbol;
}

Result<Value> key_for(Realm& realm, CallArgs args) {
  if (!args[0].is_symbol()) return throw_type_error(realm, describe(args[0]) + " is not a symbol");
  const Symbol* symbol = args[0].as_symbol();
  return symbol->flags & Symbol::kRegistered ? symbol->description.get() : Value::undefined();
}

// ECMA-262, ThisSymbolValue
Result<Value> value_of(Realm& realm, CallArgs args) {
  if (args.receiver().is_symbol()) return args.receiver();
  return TRY(receiver_as<SymbolObject>(realm, args))->primitive.get();
}

Result<Value> get_description(Realm& realm, CallArgs args) {
  const String* description = TRY(value_of(realm, args)).as_symbol()->description;
  return description ? description : Value::undefined();
}

Result<Value> symbol_to_string(Realm& realm, CallArgs args) {
  String* description = TRY(value_of(realm, args)).as_symbol()->description;
  StringBuilder text;
  text.append("Symbol(");
  if (description) text.append(description);
  text.append(')');
  return text.finish();
}

constexpr Method kStatics[] = {
    {"for", 1, symbol_for},
    {"keyFor", 1, key_for},
};

constexpr Method kMethods[] = {
    {"toString", 0, symbol_to_string},
    {"valueOf", 0, value_of},
};

constexpr Getter kGetters[] = {{"description", get_description}};

}  // namespace

void install_symbol(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kSymbolPrototype);
  Object* constructor =
      define_constructor(realm, Intrinsic::kSymbol, {"Symbol", 0, construct_symbol}, prototype);
  define_methods(realm, constructor, kStatics);
#define V(name) \
  constructor->put(PropertyKey::from_text(#name), names().symbol_##name.as_symbol(), kNoAttributes);
  TERCEL_WELL_KNOWN_SYMBOLS(V)
#undef V

  define_methods(realm, prototype, kMethods);
  define_getters(realm, prototype, kGetters);
  define_to_string_tag(prototype, "Symbol");
  prototype->put(names().symbol_toPrimitive, create_method(realm, {"@@toPrimitive", 1, value_of}),
                 kConfigurable);
}

}  // namespace tercel
