#pragma once

// Every kind of cell in the heap.

#include "gc/cell.h"

namespace tercel {

// Every kind of cell. Each belongs to one C++ type, which names it as `kKind`.
enum class CellKind : uint8_t {
  kFree,
  kString,
  kSymbol,
  kBigInt,
  kValueArray,
  kBytes,
  kElements,
  kShape,
  kPropertyTable,
  kLayout,
  kAccessor,
  kBinding,
  kBindingTable,
  kEnvironment,
  kExecutable,
  kFunctionCode,
  kScript,
  kRealm,
  kCacheList,
  kModule,
  kScopeInfo,
  kHashTable,
  kWeakTable,
  kRegExpProgram,
  kRegExpCache,
  kPromiseReaction,
  kAsyncRequest,
  kAsyncState,
  kWaiter,

  // Objects, and nothing else, from here on.
  kObject,
  kArray,
  kFunction,
  kNativeFunction,
  kBoundFunction,
  kHostFunction,
  kProxy,
  kArguments,
  kMappedArguments,
  kError,
  kBooleanObject,
  kNumberObject,
  kStringObject,
  kSymbolObject,
  kBigIntObject,
  kDate,
  kRegExp,
  kRawJson,
  kMap,
  kSet,
  kWeakMap,
  kWeakSet,
  kWeakRef,
  kFinalizationRegistry,
  kArrayBuffer,
  kTypedArray,
  kDataView,
  kPromise,
  kGenerator,
  kAsyncFunctionState,
  kAsyncGenerator,
  kAsyncFromSyncIterator,
  kArrayIterator,
  kStringIterator,
  kMapIterator,
  kSetIterator,
  kRegExpStringIterator,
  kIteratorHelper,
  kWrappedIterator,
  kDisposableStack,
  kAsyncDisposableStack,
  kModuleNamespace,
  kImmutablePrototype,
  kHostObject,
};

constexpr bool is_object_kind(CellKind kind) { return kind >= CellKind::kObject; }

inline CellKind kind_of(const Cell* cell) { return static_cast<CellKind>(cell->cell_kind); }

}  // namespace tercel
