// The Temporal namespace, and Temporal.Now.

#include "engine/builtins/temporal/classes.h"
#include "engine/builtins/time/time_zone.h"

namespace tercel {
namespace temporal {
namespace {

// It is as coarse as Date's, so it gives a script no finer timer.
Int128 system_epoch_ns() { return static_cast<int64_t>(current_time()) * Int128{kNsPerMillisecond}; }

Result<ZonedDateTime> now_in(Realm& realm, Value zone_like) {
  const TimeZone zone = zone_like.is_undefined() ? default_time_zone() : TRY(to_time_zone(realm, zone_like));
  return ZonedDateTime{system_epoch_ns(), zone};
}

Result<Value> time_zone_id(Realm& realm, CallArgs args) {
  return String::from_utf8(default_time_zone().identifier());
}

Result<Value> instant(Realm& realm, CallArgs args) { return create_instant(realm, system_epoch_ns()); }

Result<Value> plain_date_time(Realm& realm, CallArgs args) {
  return create<PlainDateTimeObject>(realm, date_time_of(TRY(now_in(realm, args[0]))));
}

Result<Value> zoned_date_time(Realm& realm, CallArgs args) {
  return create<ZonedDateTimeObject>(realm, TRY(now_in(realm, args[0])));
}

Result<Value> plain_date(Realm& realm, CallArgs args) {
  return create<PlainDateObject>(realm, date_of(TRY(now_in(realm, args[0]))));
}

Result<Value> plain_time(Realm& realm, CallArgs args) {
  return create<PlainTimeObject>(realm, time_of(TRY(now_in(realm, args[0]))));
}

constexpr Method kNowFunctions[] = {
    {"timeZoneId", 0, time_zone_id},          {"instant", 0, instant},
    {"plainDateTimeISO", 0, plain_date_time}, {"zonedDateTimeISO", 0, zoned_date_time},
    {"plainDateISO", 0, plain_date},          {"plainTimeISO", 0, plain_time},
};

Result<Value> value_of(Realm& realm, CallArgs args) {
  return throw_type_error(realm,
                          "A Temporal object has no primitive value: use compare(), equals() or toString()");
}

void define_class(Realm& realm, Object* temporal, const ClassDefinition& definition) {
  static constexpr Method kValueOf[] = {{"valueOf", 0, value_of}};
  const char* name = definition.constructor.name;
  Object* prototype = define_intrinsic_object(realm, definition.prototype_id);
  Object* constructor =
      define_constructor(realm, definition.constructor_id, definition.constructor, prototype);
  define_methods(realm, constructor, definition.functions);
  for (const std::span<const Getter> getters : definition.getters) define_getters(realm, prototype, getters);
  define_methods(realm, prototype, definition.methods);
  define_methods(realm, prototype, kValueOf);
  define_to_string_tag(prototype, (std::string("Temporal.") + name).c_str());
  temporal->put(PropertyKey::from_text(name), constructor, kMethodAttributes);
}

}  // namespace
}  // namespace temporal

void install_temporal(Realm& realm) {
  using namespace temporal;
  Object* object = define_intrinsic_object(realm, Intrinsic::kTemporal);
  define_to_string_tag(object, "Temporal");
  Object* now = Object::create(realm);
  now->make_watched();
  define_to_string_tag(now, "Temporal.Now");
  define_methods(realm, now, kNowFunctions);
  object->put("Now"_key, now, kMethodAttributes);
  for (const ClassDefinition* definition :
       {&kDurationClass, &kInstantClass, &kPlainDateClass, &kPlainDateTimeClass, &kPlainMonthDayClass,
        &kPlainTimeClass, &kPlainYearMonthClass, &kZonedDateTimeClass})
    define_class(realm, object, *definition);
}

}  // namespace tercel
