#pragma once

// The methods of Array that take a callback, written in JavaScript so that the optimizer inlines them with
// it.

#include "engine/builtins/common/builtin.h"

namespace tercel {

// clang-format off

// The source of a method whose `body` runs after the steps that they all begin with.
#define TERCEL_CALLBACK_METHOD(name, second_parameter, body)                                    \
  {name, 1, "function (callback, " second_parameter ") {"                                       \
            "  if (this === undefined || this === null)"                                        \
            "    $throwTypeError('Array.prototype." name " called on null or undefined');"      \
            "  const array = $toObject(this);"                                                  \
            "  const length = $toLength(array.length);"                                         \
            "  if (!$isCallable(callback)) $throwNotCallable(callback);" body "}"}

// Those of Array.prototype.
inline constexpr ScriptMethod kArrayCallbackMethods[] = {
    TERCEL_CALLBACK_METHOD("every", "thisArg", R"js(
      for (let i = 0; i < length; i++) {
        if (!(i in array)) i += $holesAfter(array, i, length);
        else if (!$call(callback, thisArg, array[i], i, array)) return false;
      }
      return true;
    )js"),
    TERCEL_CALLBACK_METHOD("filter", "thisArg", R"js(
      const result = $arraySpeciesCreate(array, 0);
      for (let i = 0, count = 0; i < length; i++) {
        if (i in array) {
          const item = array[i];
          if ($call(callback, thisArg, item, i, array)) $defineElement(result, count++, item);
        } else {
          i += $holesAfter(array, i, length);
        }
      }
      return result;
    )js"),
    TERCEL_CALLBACK_METHOD("find", "thisArg", R"js(
      for (let i = 0; i < length; i++) {
        const item = array[i];
        if ($call(callback, thisArg, item, i, array)) return item;
      }
    )js"),
    TERCEL_CALLBACK_METHOD("findIndex", "thisArg", R"js(
      for (let i = 0; i < length; i++) {
        if ($call(callback, thisArg, array[i], i, array)) return i;
      }
      return -1;
    )js"),
    TERCEL_CALLBACK_METHOD("findLast", "thisArg", R"js(
      for (let i = length - 1; i >= 0; i--) {
        const item = array[i];
        if ($call(callback, thisArg, item, i, array)) return item;
      }
    )js"),
    TERCEL_CALLBACK_METHOD("findLastIndex", "thisArg", R"js(
      for (let i = length - 1; i >= 0; i--) {
        if ($call(callback, thisArg, array[i], i, array)) return i;
      }
      return -1;
    )js"),
    TERCEL_CALLBACK_METHOD("flatMap", "thisArg", R"js(
      const result = $arraySpeciesCreate(array, 0);
      for (let i = 0, count = 0; i < length; i++) {
        if (i in array) count = $flattenItem(result, count, $call(callback, thisArg, array[i], i, array));
        else i += $holesAfter(array, i, length);
      }
      return result;
    )js"),
    TERCEL_CALLBACK_METHOD("forEach", "thisArg", R"js(
      for (let i = 0; i < length; i++) {
        if (i in array) $call(callback, thisArg, array[i], i, array);
        else i += $holesAfter(array, i, length);
      }
    )js"),
    TERCEL_CALLBACK_METHOD("map", "thisArg", R"js(
      const result = $arraySpeciesCreate(array, length);
      for (let i = 0; i < length; i++) {
        if (i in array) $defineElement(result, i, $call(callback, thisArg, array[i], i, array));
        else i += $holesAfter(array, i, length);
      }
      return result;
    )js"),
    TERCEL_CALLBACK_METHOD("reduce", "total", R"js(
      let i = 0;
      if (arguments.length < 2) {
        while (i < length && !(i in array)) i += 1 + $holesAfter(array, i, length);
        if (i === length) $throwTypeError('Reduce of empty array with no initial value');
        total = array[i++];
      }
      for (; i < length; i++) {
        if (i in array) total = callback(total, array[i], i, array);
        else i += $holesAfter(array, i, length);
      }
      return total;
    )js"),
    TERCEL_CALLBACK_METHOD("reduceRight", "total", R"js(
      let i = length - 1;
      if (arguments.length < 2) {
        while (i >= 0 && !(i in array)) i -= 1 + $holesAfter(array, i, -1);
        if (i < 0) $throwTypeError('Reduce of empty array with no initial value');
        total = array[i--];
      }
      for (; i >= 0; i--) {
        if (i in array) total = callback(total, array[i], i, array);
        else i -= $holesAfter(array, i, -1);
      }
      return total;
    )js"),
    TERCEL_CALLBACK_METHOD("some", "thisArg", R"js(
      for (let i = 0; i < length; i++) {
        if (!(i in array)) i += $holesAfter(array, i, length);
        else if ($call(callback, thisArg, array[i], i, array)) return true;
      }
      return false;
    )js"),
};

#undef TERCEL_CALLBACK_METHOD

// Those of the constructor.
inline constexpr ScriptMethod kArrayCallbackFunctions[] = {
    {"from", 1, R"js(function (items, mapper, thisArg) {
      if (mapper !== undefined && !$isCallable(mapper)) $throwNotCallable(mapper);
      const iterable = $toIterable(items, this);
      let result;
      let count = 0;
      if (iterable === undefined) {
        const source = $toObject(items);
        const length = $toLength(source.length);
        result = $constructArray(this, length);
        for (; count < length; count++) {
          const item = source[count];
          $defineElement(result, count, mapper === undefined ? item : $call(mapper, thisArg, item, count));
        }
      } else if (mapper === undefined && this === $Array) {
        return [...iterable];
      } else {
        result = $constructArray(this);
        for (const item of iterable) {
          $defineElement(result, count, mapper === undefined ? item : $call(mapper, thisArg, item, count));
          count++;
        }
      }
      result.length = count;
      return result;
    })js"},
};

// clang-format on

}  // namespace tercel
