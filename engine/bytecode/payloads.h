#pragma once

// What follows an instruction's registers. Caches lie in the bytecode itself, so the interpreter finds them
// without a second pointer. Cells that a payload names are kept alive by Bytecode::constants; those that a
// cache learns are weak. A payload is aligned to at most four bytes.

#include "engine/object/environment.h"
#include "engine/object/property.h"
#include "engine/vm/frame.h"

namespace tercel {

class CacheList;
class Layout;
class Shape;

struct NoPayload {};

struct [[gnu::packed, gnu::aligned(4)]] ConstantPayload {
  uint64_t bits;
  Value value() const { return Value::from_bits(bits); }
};

struct CountPayload {
  uint32_t count;
};

struct NamePayload {
  Ref<String> name;
};

// Payloads that jump derive from this. The offset is in bytes, from the start of the instruction.
struct JumpPayload {
  int32_t offset;
};

struct BranchPayload : JumpPayload {
  bool sense;
};

enum class TypeName : uint8_t {
  kUndefined,
  kObject,
  kBoolean,
  kNumber,
  kString,
  kSymbol,
  kBigInt,
  kFunction
};

struct TypeTestPayload : BranchPayload {
  TypeName type;
};

struct LoopPayload : JumpPayload {
  // The heat of one iteration: the number of instructions in the loop, at least 1.
  int32_t weight;
};

struct SwitchPayload {
  int32_t lowest;
  uint32_t count;
  uint32_t first_target;  // In Bytecode::switch_offsets.
};

struct EnvironmentPayload {
  uint32_t size;
  uint32_t lexical_count;  // See Environment::create.
};

struct CapturedPayload {
  uint32_t slot;
  uint16_t depth;
  // Once the slot holds something other than the hole or undefined, it never changes.
  bool written_once;
};

struct GlobalPayload {
  Ref<String> name;
  Ref<Binding> binding;  // Starts as Runtime::unbound.
  bool for_typeof;       // A missing variable reads as undefined.
  bool strict;
};

struct ClosurePayload {
  Ref<FunctionCode> code;
};

// Payloads that read the registers `first`, `first + 1`... derive from this.
struct RangePayload {
  Register first;
  uint16_t count;
};

struct ObjectLiteralPayload : RangePayload {
  // More would not fit the object's inline slots.
  static constexpr uint16_t kMaxCount = 28;

  Ref<ValueArray> keys;  // Distinct atoms that are not array indexes; null if there are none.
  Ref<Layout> layout;
};

struct ArrayLiteralPayload : RangePayload {
  Ref<Cell> site;
};

struct CallPayload : RangePayload {
  enum class State : uint8_t { kUnreached, kOneFunction, kOneCode, kMany };

  Ref<Cell> target;  // The callee for kOneFunction, its FunctionCode for kOneCode.
  State state;
  // The instruction itself sets the receiver to undefined.
  bool no_receiver;
};

// What a cache does once its guard has passed.
enum class CacheAction : uint8_t {
  // The first eight read or write an own property, and equal its Storage.
  kInline,
  kSpilled,
  kInt32,
  kDouble,
  kObjectRef,
  kStringRef,
  kArrayLength,
  kBinding,
  kStringLength,
  kConstant,     // `target` is the value, an object.
  kHolderField,  // `target` holds the property, at `storage` and `offset`.
  kAbsent,
  kAccessor,     // `target` is the getter or setter.
  kOwnAccessor,  // The Accessor cell is at `storage` and `offset`.
  kAdd,          // `target` is the new shape, whose last property is at `storage` and `offset`.
  kUncacheable,
};

// One case of a property access, as all three tiers see it. Its only guard is the receiver's shape:
// what it assumes of prototypes is watched.
struct CacheEntry {
  Ref<Shape> shape;
  uint32_t offset;
  Ref<Cell> target;
  CacheAction action;
  Storage storage;
};

enum class CacheState : uint8_t { kUnreached, kMonomorphic, kPolymorphic, kMegamorphic };

struct PropertyCache {
  Ref<Name> name;  // For a keyed access, the one name seen so far.
  bool strict;
  CacheState state;
  CacheEntry first;
  Ref<CacheList> more;
};

// The kinds of indexed access that a site has seen.
struct ElementFeedback {
  // The lower bits are ElementModes.
  static constexpr uint32_t kString = 1U << 24;
  static constexpr uint32_t kOutOfBounds = 1U << 25;  // A hole, a read past the end, or an append.
  static constexpr uint32_t kDoubleKey = 1U << 26;
  static constexpr uint32_t kOther = 1U << 27;
  static constexpr uint32_t kModes = kString - 1;

  uint32_t seen;
};

struct KeyedCache : PropertyCache {
  ElementFeedback elements;
};

struct InstanceOfCache {
  // A constructor that has the default Symbol.hasInstance.
  Ref<Object> constructor;
  Ref<Object> prototype;  // Its `prototype`, which is watched.
  CacheState state;
};

}  // namespace tercel
