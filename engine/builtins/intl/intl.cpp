// ECMA-402, the Intl object.

#include "engine/builtins/intl/classes.h"
#include "engine/builtins/intl/locale_data.h"
#include "engine/builtins/intl/number_options.h"

namespace tercel::intl {
namespace {

constexpr const ClassDefinition* kClasses[] = {
    &kCollatorClass, &kDateTimeFormatClass, &kDisplayNamesClass, &kDurationFormatClass,     &kListFormatClass,
    &kLocaleClass,   &kNumberFormatClass,   &kPluralRulesClass,  &kRelativeTimeFormatClass, &kSegmenterClass,
};

Result<Value> get_canonical_locales(Realm& realm, CallArgs args) {
  return create_array_of(realm, TRY(canonicalize_locale_list(realm, args[0])));
}

Result<Value> supported_values_of(Realm& realm, CallArgs args) {
  static constexpr std::pair<std::string_view, NameList (*)(UErrorCode&)> kLists[] = {
      {"calendar", [](UErrorCode&) { return available_calendars(); }},
      {"collation", available_collations},
      {"currency", available_currencies},
      {"numberingSystem", available_numbering_systems},
      {"timeZone", [](UErrorCode&) { return available_time_zones(); }},
      {"unit", [](UErrorCode&) { return sanctioned_units(); }},
  };
  const std::string key = TRY(to_name(realm, args[0]));
  for (const auto& [name, list] : kLists) {
    if (name == key) return create_array_of(realm, TRY(with_icu(realm, list)));
  }
  return throw_range_error(realm, "Invalid key for Intl.supportedValuesOf: " + key);
}

constexpr Method kFunctions[] = {
    {"getCanonicalLocales", 1, get_canonical_locales},
    {"supportedValuesOf", 1, supported_values_of},
};

void define_class(Realm& realm, Object* intl, const ClassDefinition& definition) {
  static constexpr Method kServiceFunctions[] = {{"supportedLocalesOf", 1, supported_locales_of}};
  const std::string name = definition.constructor.name;
  Object* prototype = define_intrinsic_object(realm, definition.prototype);
  Object* constructor = define_constructor(realm, definition.id, definition.constructor, prototype);
  if (definition.id != Intrinsic::kIntlLocale) define_methods(realm, constructor, kServiceFunctions);
  define_methods(realm, prototype, definition.methods);
  define_getters(realm, prototype, definition.getters);
  define_to_string_tag(prototype, ("Intl." + name).c_str());
  intl->put(PropertyKey::from_text(std::string_view(name)), constructor, kMethodAttributes);
}

PropertyKey fallback_symbol(Realm& realm) {
  if (!realm.intl_fallback_symbol.is_symbol())
    realm.intl_fallback_symbol.set(&realm, Symbol::create(String::intern("IntlLegacyConstructedSymbol")));
  return realm.intl_fallback_symbol.as_symbol();
}

}  // namespace

Result<Value> chain_to_receiver(Realm& realm, CallArgs args, Intrinsic constructor, Value instance) {
  if (!args.new_target().is_undefined()) return instance;
  if (!TRY(ordinary_has_instance(realm, realm.intrinsic(constructor), args.receiver()))) return instance;
  TRY(args.receiver().as_object()->define_property_or_throw(
      realm, fallback_symbol(realm), PropertyDescriptor::data(instance, kNoAttributes)));
  return args.receiver();
}

Result<Value> unwrap_receiver(Realm& realm, CallArgs args, Intrinsic constructor) {
  if (!TRY(ordinary_has_instance(realm, realm.intrinsic(constructor), args.receiver())))
    return args.receiver();
  return args.receiver().as_object()->get(realm, fallback_symbol(realm));
}

}  // namespace tercel::intl

void tercel::install_intl(Realm& realm) {
  Object* object = define_intrinsic_object(realm, Intrinsic::kIntl);
  define_methods(realm, object, intl::kFunctions);
  define_to_string_tag(object, "Intl");
  for (const intl::ClassDefinition* definition : intl::kClasses)
    intl::define_class(realm, object, *definition);
  intl::define_segments_prototypes(realm);
}
