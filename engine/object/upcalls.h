#pragma once

// What objects need from the layers above, which define it. The language forces these calls upward: a getter
// runs, a length is converted, an error is thrown.

#include <string>
#include <string_view>

#include "engine/base/reasons.h"
#include "engine/value/property_key.h"
#include "engine/value/value_array.h"

namespace tercel {

class Function;
class Realm;
struct Dependent;
struct Fact;

// ECMA-262, Call. It throws TypeError if `callee` is not callable.
Result<Value> call(Realm& realm, Value callee, Value receiver, Values arguments = {});
inline Result<Value> call(Realm& realm, Value callee, Value receiver,
                          std::initializer_list<Value> arguments) {
  return call(realm, callee, receiver, Values(arguments));
}
// For a sloppy function's `arguments` and `caller`: the value of the property that has this getter. Otherwise
// the hole.
Value read_running_call(const Function& function, PropertyKey key, Value getter);

// The standard's operations of these names.
Result<double> to_number_slowly(Realm& realm, Value value);
inline Result<double> to_number(Realm& realm, Value value) {
  if (value.is_number()) [[likely]]
    return value.as_number();
  return to_number_slowly(realm, value);
}
Result<uint32_t> to_uint32(Realm& realm, Value value);
Result<BigInt*> to_bigint(Realm& realm, Value value);
Result<String*> to_string_slowly(Realm& realm, Value value);
inline Result<String*> to_string(Realm& realm, Value value) {
  if (value.is_string() && !value.as_string()->is_rope()) [[likely]]
    return value.as_string();
  return to_string_slowly(realm, value);
}
Result<Object*> to_object(Realm& realm, Value value);
String* type_of(Value value);
bool same_value(Value left, Value right);

[[gnu::cold]] Thrown throw_type_error(Realm& realm, std::string_view message);
[[gnu::cold]] Thrown throw_range_error(Realm& realm, std::string_view message);
// These two work out their cause without running any code.
[[gnu::cold]] Thrown throw_cannot_set(Realm& realm, Value base, PropertyKey key);
[[gnu::cold]] Thrown throw_cannot_define(Realm& realm, Object* object, PropertyKey key);
// A short text for a value in a message, found without running any code: `undefined`, `"abc"`, `#<Point>`.
std::string describe(Value value);

// A fact that a cache or optimized code relies on has ended, because `cause` has changed.
void notify_dependent(const Dependent& dependent, const Fact& fact, Reason what, const Fact& cause);

}  // namespace tercel
