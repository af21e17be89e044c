// Words the errors of failed property accesses and calls.

#include "engine/vm/diagnostics/property_errors.h"

#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {

namespace {

std::string quoted(PropertyKey key) { return '\'' + key.describe() + '\''; }

std::string mention(std::string_view verb, Value key) {
  if (key.is_object()) return "";
  const std::string text =
      key.is_string() ? PropertyKey::from_string(key.as_string()).describe() : describe(key);
  return " (" + std::string(verb) + " '" + text + "')";
}

}  // namespace

Thrown throw_nullish_read(Realm& realm, Value base, Value key) {
  return throw_type_error(realm, "Cannot read properties of " + describe(base) + mention("reading", key));
}

Thrown throw_nullish_write(Realm& realm, Value base, Value key) {
  return throw_type_error(realm, "Cannot set properties of " + describe(base) + mention("setting", key));
}

Thrown throw_cannot_set(Realm& realm, Value base, PropertyKey key) {
  if (!base.is_object()) {
    return throw_type_error(realm, "Cannot create property " + quoted(key) + " on " +
                                       type_of(base)->to_utf8() + ' ' + describe(base));
  }
  Object* object = base.as_object();
  for (Object* holder = object; holder; holder = holder->prototype()) {
    if (holder->kind() == CellKind::kProxy) {
      return throw_type_error(realm, "'set' on proxy: trap returned falsish for property " + quoted(key));
    }
    PropertyDescriptor descriptor;
    if (!holder->ordinary_get_own_property(key, descriptor)) continue;
    if (descriptor.is_accessor()) {
      return throw_type_error(realm, "Cannot set property " + key.describe() + " of " + describe(base) +
                                         " which has only a getter");
    }
    if (!descriptor.is(kWritable) || holder == object) object = nullptr;
    break;
  }
  if (object && !object->ordinary_is_extensible()) {
    return throw_type_error(realm, "Cannot add property " + key.describe() + ", object is not extensible");
  }
  return throw_type_error(
      realm, "Cannot assign to read only property " + quoted(key) + " of object '" + describe(base) + '\'');
}

Thrown throw_cannot_define(Realm& realm, Object* object, PropertyKey key) {
  if (object->kind() == CellKind::kProxy) {
    return throw_type_error(realm,
                            "'defineProperty' on proxy: trap returned falsish for property " + quoted(key));
  }
  PropertyDescriptor descriptor;
  if (!object->ordinary_is_extensible() && !object->ordinary_get_own_property(key, descriptor)) {
    return throw_type_error(realm, "Cannot define property " + key.describe() + ", object is not extensible");
  }
  return throw_type_error(realm, "Cannot redefine property: " + key.describe());
}

Thrown throw_culprit_is_not(Realm& realm, Value value, std::string_view what) {
  Activation top{};
  std::string culprit =
      StackWalker().next(top) && top.instruction ? culprit_of(top.code, top.instruction) : "";
  if (culprit.empty()) culprit = describe(value);
  return throw_type_error(realm, culprit + " is not " + std::string(what));
}

}  // namespace tercel
