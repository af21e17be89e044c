#pragma once

// The payloads of language_opcodes.def.

#include "engine/bytecode/payloads.h"

namespace tercel {

class Script;
namespace syntax {
struct FunctionSummary;
struct ScopeInfo;
}  // namespace syntax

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

struct FailurePayload {
  Ref<String> name;  // For the message; may be null.
  Failure failure;
};

// A variable that is a property: of the object of a `with`, or of the one that holds an eval's `var`s.
struct BindingTestPayload : BranchPayload {
  bool is_with;
  Ref<String> name;
};
struct BindingPayload {
  Ref<String> name;
  bool strict;
};

// What the top level of a script or eval declares.
enum class GlobalKind : uint8_t { kHoisted, kFunction, kVar, kLet, kConst };
struct DeclarationsPayload {
  Ref<ValueArray> declarations;  // Pairs of a name and a GlobalKind, ordered by kind.
  bool is_eval;
};

struct InitializePayload {
  Ref<String> name;
  Ref<Object> bindings;  // Script::bindings or Realm::lexical_bindings.
};

struct [[gnu::packed, gnu::aligned(4)]] EvalCaller {
  const syntax::FunctionSummary* function;
  const syntax::ScopeInfo* scope;
};
struct EvalPayload {
  EvalCaller caller;
  Ref<Script> script;
  bool strict;
  bool has_spread;  // The input is an array of all the arguments, rather than the first.
};

struct ValuesPayload {
  Ref<ValueArray> values;
};

struct ScriptPayload {
  Ref<Script> script;
};

enum class MethodKind : uint8_t { kMethod, kGetter, kSetter };
struct MethodPayload {
  MethodKind kind;
  bool is_enumerable;
  bool needs_name;
};

}  // namespace tercel
