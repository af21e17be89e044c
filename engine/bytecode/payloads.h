#pragma once

// What follows an instruction's registers. It is plain data, aligned to at most four bytes.
//
// A "Payload" here is used as it stands. An "Operand" names constants by their place in the pool, or leaves
// room for feedback: when a realm first calls the function, the linker copies the code and puts a payload of
// the same size in each operand's place. So a jump, a handler or a position means the same in both.

#include "engine/bytecode/constant_pool.h"
#include "engine/bytecode/registers.h"

namespace tercel {

namespace syntax {
struct ScopeInfo;
}

struct NoPayload {};

struct CountPayload {
  uint32_t count;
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
  uint32_t first_target;  // In Code::switch_offsets.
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

// Payloads that read the registers `first`, `first + 1`... derive from this.
struct RangePayload {
  Register first;
  uint16_t count;
};

struct CallRange : RangePayload {
  // The instruction itself sets the receiver to undefined.
  bool no_receiver;
};

enum class MethodKind : uint8_t { kMethod, kGetter, kSetter };
struct MethodPayload {
  MethodKind kind;
  bool is_enumerable;
  bool needs_name;
};

// The errors that the compiler can tell will be thrown once some point is reached.
enum class Failure : uint8_t {
  kAssignToConstant,
  kAssignToCall,
  kConstructorWithoutNew,
  kDeleteSuper,
  kDestructureNullish,
  kIndexNullish,
  kNotDefined,
  kPrivateInPrimitive,
  kPrivateMethodWrite,
  kPrivateWithoutGetter,
  kPrivateWithoutSetter,
  kPrivateStaticReceiver,
  kSuperCalledTwice,
  kThisBeforeSuper,
};

// What the top level of a script or eval declares.
enum class GlobalKind : uint8_t { kHoisted, kFunction, kVar, kLet, kConst };
constexpr bool is_lexical(GlobalKind kind) { return kind == GlobalKind::kLet || kind == GlobalKind::kConst; }
struct [[gnu::packed, gnu::aligned(4)]] EvalCaller {
  const syntax::FunctionSummary* function;
  const syntax::ScopeInfo* scope;
};
template <size_t Bytes>
struct FeedbackRoom {
  uint32_t words[Bytes / sizeof(uint32_t)];
};

struct ConstantOperand {
  Literal value;
};

struct NameOperand {
  Pooled name;
};

struct GlobalOperand {
  Pooled name;
  bool for_typeof;  // A missing variable reads as undefined.
  bool strict;
  FeedbackRoom<4> room;
};

// It is as large as a ConstantOperand, since the linker may know the answer.
struct GlobalTestOperand {
  Pooled name;
  FeedbackRoom<4> room;
};

struct ClosureOperand {
  uint32_t function;  // In Code::functions.
};

struct ObjectLiteralOperand : RangePayload {
  // More would not fit the object's inline slots.
  static constexpr uint16_t kMaxCount = 28;

  Pooled keys;  // A list of distinct names that are not array indexes, or nothing.
  FeedbackRoom<4> room;
};

struct ArrayLiteralOperand : RangePayload {
  FeedbackRoom<4> room;
};

struct CallOperand : CallRange {
  FeedbackRoom<4> room;
};

struct PropertyOperand {
  Pooled name;  // Nothing for a keyed access.
  bool strict;
  FeedbackRoom<20> room;
};

struct KeyedOperand : PropertyOperand {
  FeedbackRoom<4> room_for_elements;
};

struct IterationOperand {
  FeedbackRoom<16> room;
};

struct IterableOperand {
  FeedbackRoom<4> room;
};

struct ReachOperand {
  FeedbackRoom<4> room;
};

struct InstanceOfOperand {
  FeedbackRoom<12> room;
};

struct FailureOperand {
  Pooled name;  // For the message; may be nothing.
  Failure failure;
};

struct SaveOperand : BranchPayload {
  FeedbackRoom<8> room;
};

// A variable that is a property: of the object of a `with`, or of the one that holds an eval's `var`s.

struct BindingTestOperand : BranchPayload {
  bool is_with;
  Pooled name;
};
struct BindingOperand {
  Pooled name;
  bool strict;
};

struct DeclarationsOperand {
  Pooled declarations;  // A list of pairs of a name and a GlobalKind, ordered by kind.
  bool is_eval;
};

struct InitializeOperand {
  Pooled name;
  FeedbackRoom<4> room;
};

struct EvalOperand {
  EvalCaller caller;
  bool strict;
  bool has_spread;  // The input is an array of all the arguments, rather than the first.
};

struct ValuesOperand {
  Pooled list;
};

struct ScriptOperand {
  FeedbackRoom<4> room;
};

}  // namespace tercel
