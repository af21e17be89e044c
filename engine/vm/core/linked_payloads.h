#pragma once

// What the linker puts in the place of each operand of engine/bytecode/payloads.h: cells for its constants,
// and feedback. Caches lie in the linked code itself, so the interpreter finds them without a second pointer.
// Cells that a payload names are kept alive by LinkedCode::constants; those that a cache learns are weak.

#include "engine/bytecode/payloads.h"
#include "engine/object/builtin_iterator.h"
#include "engine/object/environment.h"
#include "engine/object/frame.h"
#include "engine/object/property.h"
#include "engine/vm/core/cache_entry.h"

namespace tercel {

class CacheList;
class Layout;
class Script;
class Shape;
struct ResumePoint;

struct [[gnu::packed, gnu::aligned(4)]] ConstantPayload {
  uint64_t bits;
  Value value() const { return Value::from_bits(bits); }
};

struct NamePayload {
  Ref<String> name;
};

struct GlobalPayload {
  Ref<String> name;
  Ref<Binding> binding;  // Starts as Runtime::unbound.
  bool for_typeof;
  bool strict;
  bool has_run;  // Though it may have found no binding that it could keep.
};

struct GlobalTestPayload {
  Ref<String> name;
  uint32_t unused;
};

struct ClosurePayload {
  Ref<FunctionCode> code;
};

struct ObjectLiteralPayload : RangePayload {
  Ref<ValueArray> keys;  // Distinct atoms that are not array indexes; null if there are none.
  Ref<Layout> layout;
};

struct ArrayLiteralPayload : RangePayload {
  Ref<Cell> site;
};

struct CallPayload : CallRange {
  enum class State : uint8_t { kUnreached, kOneFunction, kOneCode, kMany };

  State state;
  Ref<Cell> target;  // The callee for kOneFunction, its FunctionCode for kOneCode.
};

enum class CacheState : uint8_t { kUnreached, kMonomorphic, kPolymorphic, kMegamorphic };

struct PropertyCache {
  Ref<Name> name;  // For a keyed access, the one name seen so far.
  bool strict;
  CacheState state;
  bool has_overwritten;  // A property of a watched object.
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

// What one step of an iteration has met. `seen` is for arrays that it has counted through, and has kOther
// once there has been an iterator.
struct StepFeedback : ElementFeedback {
  // For iterators over arrays and typed arrays, as in `seen`.
  uint32_t seen_in_sources;
  // If all iterators were a BuiltinIterator of one kind and gave the same, or were generators of one
  // function; otherwise the kind is kObject.
  CellKind iterator_kind;
  IterationKind iteration;
  Ref<FunctionCode> generator;
};

// What a for-of or a pattern has gone through.
struct alignas(4) IterableFeedback {
  bool saw_array;  // One that it may count through, with no iterator.
  bool saw_iterator;
  CellKind kind;  // Of all those that had an iterator, if they were of one; otherwise kObject.
};

// For a handler, that it has run; for `this`, that it was no object.
struct alignas(4) ReachFeedback {
  bool was_reached;
};

struct InstanceOfCache {
  // A constructor that has the default Symbol.hasInstance.
  Ref<Object> constructor;
  Ref<Object> prototype;  // Its `prototype`, which is watched.
  CacheState state;
};

struct FailurePayload {
  Ref<String> name;  // For the message; may be null.
  Failure failure;
};

struct [[gnu::packed, gnu::aligned(4)]] SavePayload : BranchPayload {
  ResumePoint* point;  // Null until it has run.
};

struct BindingTestPayload : BranchPayload {
  bool is_with;
  Ref<String> name;
};
struct BindingPayload {
  Ref<String> name;
  bool strict;
};

struct DeclarationsPayload {
  Ref<ValueArray> declarations;  // Pairs of a name and a GlobalKind, ordered by kind.
  bool is_eval;
};

struct InitializePayload {
  Ref<String> name;
  Ref<Object> bindings;  // Script::bindings or Realm::lexical_bindings.
};

struct ValuesPayload {
  Ref<ValueArray> values;
};

struct ScriptPayload {
  Ref<Script> script;
};

template <class Plain>
struct LinkedForm {
  using Type = Plain;
};
// The type of a payload once it is linked.
template <class Plain>
using Linked = LinkedForm<Plain>::Type;

#define TERCEL_LINKS_TO(Operand, Payload)                                                      \
  template <>                                                                                  \
  struct LinkedForm<Operand> {                                                                 \
    static_assert(sizeof(Operand) == sizeof(Payload) && alignof(Operand) == alignof(Payload)); \
    using Type = Payload;                                                                      \
  };
TERCEL_LINKS_TO(ConstantOperand, ConstantPayload)
TERCEL_LINKS_TO(NameOperand, NamePayload)
TERCEL_LINKS_TO(GlobalOperand, GlobalPayload)
TERCEL_LINKS_TO(GlobalTestOperand, GlobalTestPayload)
TERCEL_LINKS_TO(ClosureOperand, ClosurePayload)
TERCEL_LINKS_TO(ObjectLiteralOperand, ObjectLiteralPayload)
TERCEL_LINKS_TO(ArrayLiteralOperand, ArrayLiteralPayload)
TERCEL_LINKS_TO(CallOperand, CallPayload)
TERCEL_LINKS_TO(PropertyOperand, PropertyCache)
TERCEL_LINKS_TO(KeyedOperand, KeyedCache)
TERCEL_LINKS_TO(IterationOperand, StepFeedback)
TERCEL_LINKS_TO(IterableOperand, IterableFeedback)
TERCEL_LINKS_TO(ReachOperand, ReachFeedback)
TERCEL_LINKS_TO(InstanceOfOperand, InstanceOfCache)
TERCEL_LINKS_TO(FailureOperand, FailurePayload)
TERCEL_LINKS_TO(SaveOperand, SavePayload)
TERCEL_LINKS_TO(BindingTestOperand, BindingTestPayload)
TERCEL_LINKS_TO(BindingOperand, BindingPayload)
TERCEL_LINKS_TO(DeclarationsOperand, DeclarationsPayload)
TERCEL_LINKS_TO(InitializeOperand, InitializePayload)
TERCEL_LINKS_TO(ValuesOperand, ValuesPayload)
TERCEL_LINKS_TO(ScriptOperand, ScriptPayload)
#undef TERCEL_LINKS_TO

}  // namespace tercel
