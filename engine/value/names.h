#pragma once

// The names and symbols that the engine itself uses.

#include "engine/value/property_key.h"

namespace tercel {

// clang-format off
#define TERCEL_COMMON_NAMES(V)                                                                              \
  V(add) V(apply) V(arguments) V(bigint) V(boolean) V(callee) V(caller) V(cause) V(configurable)            \
  V(construct) V(constructor) V(defineProperty) V(deleteProperty) V(done) V(enumerable) V(exec) V(flags)    \
  V(function) V(get) V(getOwnPropertyDescriptor) V(getPrototypeOf) V(global) V(groups) V(has) V(index)      \
  V(indices) V(input) V(join) V(keys) V(lastIndex) V(length) V(message) V(name) V(next) V(null) V(number)   \
  V(object) V(ownKeys) V(prototype) V(raw) V(resolve) V(set) V(size) V(source) V(stack) V(stackTraceLimit)  \
  V(string) V(symbol) V(then) V(toJSON) V(toString) V(undefined) V(value) V(valueOf) V(writable)

// Names that are C++ keywords; their members end in an underscore.
#define TERCEL_KEYWORD_NAMES(V) V(default) V(false) V(return) V(throw) V(true)

#define TERCEL_WELL_KNOWN_SYMBOLS(V)                                                                        \
  V(asyncDispose) V(asyncIterator) V(dispose) V(hasInstance) V(isConcatSpreadable) V(iterator) V(match)     \
  V(matchAll) V(replace) V(search) V(species) V(split) V(toPrimitive) V(toStringTag) V(unscopables)
// clang-format on

// Keys that hot code needs, spelled as scripts spell them: `names().valueOf`, `names().symbol_iterator`.
struct Names {
#define V(name) PropertyKey name;
  TERCEL_COMMON_NAMES(V)
#undef V
#define V(name) PropertyKey name##_;
  TERCEL_KEYWORD_NAMES(V)
#undef V
#define V(name) PropertyKey symbol_##name;
  TERCEL_WELL_KNOWN_SYMBOLS(V)
#undef V
};

}  // namespace tercel
