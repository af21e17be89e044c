#pragma once

// What outlives a parse. The first parse of a program checks every function and leaves only these records.
// When a function is first called it is parsed again alone: its inner functions are skipped by their ranges,
// and what they capture is read from the ScopeInfos. So no character is parsed more than twice.

#include <cstdint>
#include <span>

#include "engine/syntax/names.h"

namespace tercel::syntax {

struct FunctionSummary;

// What declared a name.
enum class BindingKind : uint8_t {
  Var,
  // A function at the top of a function, script or eval, where it acts as a `var`.
  Function,
  Parameter,
  Arguments,
  // A function expression's own name. Assigning to it does nothing, or throws in strict code.
  FunctionName,
  // A catch parameter that is a lone name, which a `var` may redeclare.
  SimpleCatch,
  Let,
  Const,
  // A function in a block or at the top of a module.
  LexicalFunction,
  // A plain function in a block of sloppy code, which another of its kind may redeclare.
  SloppyBlockFunction,
  Import,
  // Holds the field's private symbol.
  PrivateField,
  // Holds the method. Instances are recognized by the class's Word::Brand, and the class as Word::StaticHome.
  PrivateMethod,
  // Holds the getter, if any; ScopeInfo::find_setter gives the binding that holds the setter.
  PrivateGetter,
  PrivateSetter,
  PrivateAccessor,
  // One of the hidden Words, a computed field key or a private setter.
  Hidden,
};

// Whether a `var` of the same name may not be hoisted into or past the binding's scope.
constexpr bool is_lexical(BindingKind kind) {
  return kind == BindingKind::Let || kind == BindingKind::Const || kind == BindingKind::LexicalFunction ||
         kind == BindingKind::SloppyBlockFunction || kind == BindingKind::Import;
}

constexpr bool is_private(BindingKind kind) {
  return kind == BindingKind::PrivateField || kind == BindingKind::PrivateMethod ||
         kind == BindingKind::PrivateGetter || kind == BindingKind::PrivateSetter ||
         kind == BindingKind::PrivateAccessor;
}

enum class ScopeKind : uint8_t {
  Script,
  Module,
  Eval,
  // The parameters and body of a function together.
  Function,
  // The two scopes of a function whose parameters contain expressions.
  Parameters,
  Body,
  Block,
  Switch,
  Catch,
  With,
  // A class's own name, which its heritage sees, and its hidden and private names, which it does not.
  ClassName,
  ClassBody,
  // An object literal whose methods use `super`.
  Object,
};

// The value of Binding::initialized_at for a binding that no position proves initialized.
constexpr uint32_t kNeverProven = UINT32_MAX;

// What is known of a declared name.
struct Binding {
  Name* name = nullptr;
  // Code that starts at or after this offset, and closures made there, cannot see it uninitialized.
  uint32_t initialized_at = 0;
  BindingKind kind = BindingKind::Var;
  // False if nothing but its own declaration writes it, at most once. A `var` reads as undefined before that.
  bool is_reassigned = false;
  // For a private name.
  bool is_static = false;
  bool is_exported = false;
};

// The layout of one environment. Only scopes with captured bindings have one.
struct ScopeInfo {
  // The environment around this one; null for the global scope.
  const ScopeInfo* outer = nullptr;
  const FunctionSummary* owner = nullptr;
  // The index is the slot. Those that start uninitialized come first; each part is ordered by name.
  std::span<const Binding> bindings;
  uint32_t lexical_count = 0;
  uint32_t start = 0;
  ScopeKind kind = ScopeKind::Block;
  // Whether Word::DynamicObject holds an object whose properties are variables: that of a `with`, or the one
  // that collects the `var`s of sloppy evals. The scope's own bindings, FunctionName apart, come before it.
  bool is_dynamic = false;

  // Lookups compare text, so that eval code, which has its own names, can use them. Null if absent.
  const Binding* find(Text name) const;
  const Binding* find(const Name* name) const { return find(name->text); }
  const Binding* find(Word word) const { return find(spelling(word)); }
  const Binding* find_setter(const Name* private_name) const;
  uint32_t slot_of(const Binding* binding) const { return binding - bindings.data(); }
};

// The name of the hidden binding that holds the setter of a private name.
std::u16string setter_name(const Name* private_name);

// The scope that receives the `var`s of a sloppy eval called in `scope`; null for the global one.
const ScopeInfo* variable_scope(const ScopeInfo* scope);

enum class FunctionKind : uint8_t {
  Script,
  Module,
  Eval,
  Normal,
  Arrow,
  Method,
  Getter,
  Setter,
  BaseConstructor,
  DerivedConstructor,
  // Defines all the instance fields, or all the static fields and blocks, of one class on its receiver.
  ClassInitializer,
  StaticBlock,
};

// Where a class initializer finds one field or static block in the source.
struct FieldSummary {
  enum class Kind : uint8_t { Named, Private, Computed, StaticBlock };

  // The key; for Computed, the hidden binding that holds it.
  Name* name = nullptr;
  // The range of the value or block; empty, and at the key, for a field without a value.
  uint32_t start = 0;
  uint32_t end = 0;
  Kind kind = Kind::Named;
};

// All that is kept of a function, script, module or eval until it is compiled.
struct FunctionSummary {
  // The code that contains this function; for a direct eval, its caller.
  const FunctionSummary* parent = nullptr;
  // The environment that its closures capture.
  const ScopeInfo* outer = nullptr;
  // The name written after `function`, or null. The compiler names the others from their context.
  Name* name = nullptr;
  // Ordered by `head`.
  std::span<FunctionSummary* const> functions;
  // Ordered by `start`.
  std::span<ScopeInfo* const> scopes;
  std::span<const FieldSummary> fields;

  // The source text, which for a constructor is the whole class.
  uint32_t start = 0;
  uint32_t end = 0;
  // Where parsing starts again. No two functions with one parent share it.
  uint32_t head = 0;
  // Where it stops, which differs from `end` for a constructor.
  uint32_t body_end = 0;
  // The earliest offset in the parent at which a closure can exist and be called.
  uint32_t created_at = 0;
  // The `length` property, and the number of parameters without the rest parameter.
  uint16_t length = 0;
  uint16_t parameter_count = 0;

  FunctionKind kind = FunctionKind::Normal;
  bool is_strict : 1 = false;
  // For a module: it has a top-level `await`.
  bool is_async : 1 = false;
  bool is_generator : 1 = false;
  // A static member of a class, whose home object is Word::StaticHome rather than Word::Home in `outer`.
  bool is_static : 1 = false;
  bool binds_own_name : 1 = false;
  bool has_simple_parameters : 1 = true;
  // Whether `arguments` is used and must stay in step with the parameters, which are then all captured.
  bool has_mapped_arguments : 1 = false;
  // Whether the arguments object would come out the same if it were made at any later point of the call.
  bool can_defer_arguments : 1 = false;
  bool uses_home_object : 1 = false;
  bool is_default_constructor : 1 = false;
  // For a constructor: `outer` holds a Word::Initializer to run on each instance.
  bool has_initializer : 1 = false;
  // For an arrow: whether `in` is an operator in its expression body.
  bool allows_in : 1 = true;

  bool is_class_constructor() const {
    return kind == FunctionKind::BaseConstructor || kind == FunctionKind::DerivedConstructor;
  }
  bool is_top_level() const {
    return kind == FunctionKind::Script || kind == FunctionKind::Module || kind == FunctionKind::Eval;
  }
  // Whether `this`, `new.target` and `super` are those of the parent.
  bool borrows_receiver() const {
    return kind == FunctionKind::Arrow || (kind == FunctionKind::Eval && parent);
  }
  // The nearest function, starting with this one, that has a receiver of its own.
  const FunctionSummary* receiver_owner() const;

  // Null if there is none.
  FunctionSummary* find_function(uint32_t at_head) const;
  ScopeInfo* find_scope(uint32_t at_start, ScopeKind of_kind) const;
};

}  // namespace tercel::syntax
