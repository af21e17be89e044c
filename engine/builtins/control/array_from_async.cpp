// Array.fromAsync, which is written in JavaScript.

#include "engine/builtins/control/array_from_async.h"

#include "engine/builtins/common/private_names.h"
#include "engine/vm/async/async_iteration.h"
#include "engine/vm/operations/sources.h"

namespace tercel {

namespace {

// ECMA-262, Array.fromAsync
constexpr const char* kFromAsync = R"js(function (items, mapper, thisArg) {
  const collect = async () => {
    if (mapper !== undefined && !$isCallable(mapper)) $throwNotCallable(mapper);
    const iterator = $findAsyncIterator(items);
    let array;
    let index = 0;
    if (iterator !== undefined) {
      array = $makesInstances(this) ? new this() : [];
      for await (const item of { [$Symbol.asyncIterator]: () => iterator }) {
        $defineElement(array, index, mapper === undefined ? item : await $call(mapper, thisArg, item, index));
        index++;
      }
    } else {
      const source = $toObject(items);
      const length = $toLength(source.length);
      array = $makesInstances(this) ? new this(length) : new $Array(length);
      for (; index < length; index++) {
        const item = await source[index];
        $defineElement(array, index, mapper === undefined ? item : await $call(mapper, thisArg, item, index));
      }
    }
    array.length = index;
    return array;
  };
  return collect();
})js";

constexpr Method kPrivateMethods[] = {
    {"$findAsyncIterator", 1,
     [](Realm& realm, CallArgs args) { return find_async_iterator(realm, args[0]); }},
    {"$makesInstances", 1,
     [](Realm&, CallArgs args) -> Result<Value> { return Value::boolean(is_constructor(args[0])); }},
};

}  // namespace

Object* control_array_from_async(Realm& realm) {
  return create_builtin_function(realm, String::intern("fromAsync"), 1, kFromAsync);
}

std::span<const Method> control_private_methods() { return kPrivateMethods; }

}  // namespace tercel
