#pragma once

// The syntax tree of one function. Inner functions appear only as their summaries.
//
// Patterns have no nodes of their own. A target is an Identifier, a member access, or an Array or Object
// whose elements are targets, each perhaps inside an Assign (which gives its default) or a Spread (the rest).
//
// Chains of operators, calls, member accesses, `else if` and `?:` nest without bound, since the parser builds
// them in loops. Whoever walks them must loop too, or check the stack.

#include <cstdint>
#include <span>

#include "engine/syntax/summary.h"

namespace tercel::syntax {

struct FunctionDeclaration;
struct Scope;

// Where a variable's value is.
enum class Location : uint8_t {
  Register,
  Environment,
  // Declared at the top of a script.
  Global,
  // A `var` or function at the top of a sloppy eval, which belongs to the variable_scope of the call.
  Caller,
};

// A binding as the function being compiled sees it.
struct Variable : Binding {
  // The declaring scope; null if that is outside the function.
  Scope* scope = nullptr;
  // The environment, for Location::Environment.
  const ScopeInfo* environment = nullptr;
  // The next variable of the scope, in source order.
  Variable* next = nullptr;
  // For a `var` in a Body scope: the parameter of the same name, whose value it starts with.
  Variable* starts_as = nullptr;
  // The slot in the environment. For a register it is the compiler's to set.
  int32_t index = 0;
  // Where it is first declared.
  uint32_t position = 0;
  Location location = Location::Register;
  bool is_used = false;
  // Whether some use in this function checks that it is initialized.
  bool is_checked = false;
  // A `var` that exists only because a function in a block is hoisted (Annex B).
  bool is_only_hoisted = false;

  // Working state of ScopeBuilder.
  bool has_initializer = false;
  // Whether some use does more than Identifier::only_counts.
  bool is_inspected = false;
  uint32_t last_var_position = 0;
  Variable* shadowed = nullptr;
};

// What a scope must do for its `using` declarations when it is left.
enum class Disposal : uint8_t { None, Sync, Async };

struct Scope {
  Variable* variables = nullptr;
  // The functions to create on entry, in source order.
  FunctionDeclaration* functions = nullptr;
  // The environment to create on entry, or null.
  const ScopeInfo* environment = nullptr;
  uint32_t start = 0;
  ScopeKind kind = ScopeKind::Block;
  Disposal disposal = Disposal::None;
};

// The comment on a kind names its struct where that is not the same word.
enum class NodeKind : uint8_t {
  Null,   // Node
  True,   // Node
  False,  // Node
  Number,
  BigInt,  // String: the digits, after any 0x, 0o or 0b
  String,
  RegExp,
  Template,
  TemplateObject,  // Template: the first argument of a tag, which is an ordinary Call
  Identifier,
  This,         // Identifier
  NewTarget,    // Identifier
  Super,        // Identifier of `this`: the object of a Member or Index
  PrivateName,  // Identifier: a key, or the left operand of `in`
  ImportMeta,   // Node
  Array,
  Hole,    // Node: an elision
  Spread,  // Unary
  Object,
  Function,
  Class,
  Member,
  Index,          // Member
  PrivateMember,  // Member
  Call,
  New,  // Call
  SuperCall,
  ImportCall,     // Call without a callee
  OptionalChain,  // Unary: how far the `?.`s inside it skip
  Unary,
  Prefix,     // Unary
  Postfix,    // Unary
  Await,      // Unary
  Yield,      // Unary: the operand may be null
  YieldStar,  // Unary
  Binary,
  Assign,  // Binary: `operation` is Token::Assign or the operator before the `=`
  Conditional,
  Sequence,
  ArrowHead,  // never in a finished tree

  Empty,                // Node
  Debugger,             // Node
  ExpressionStatement,  // Unary
  Return,               // Unary: the operand may be null
  Throw,                // Unary
  Declaration,
  FunctionDeclaration,
  Block,
  If,        // Conditional
  While,     // Loop
  DoWhile,   // Loop
  For,       // Loop
  ForIn,     // ForEach
  ForOf,     // ForEach
  Break,     // Jump
  Continue,  // Jump
  Labeled,   // Unary
  Switch,
  Try,
  With,
  Field,
  StaticBlock,  // Function
};

struct Node {
  NodeKind kind = NodeKind::Empty;
  Token operation = Token::End;
  bool is_parenthesized = false;
  uint32_t start = 0;

  bool is(NodeKind other) const { return kind == other; }
  template <typename T>
  T* as() {
    return static_cast<T*>(this);
  }
  template <typename T>
  const T* as() const {
    return static_cast<const T*>(this);
  }
};

using NodeList = std::span<Node* const>;

struct Number : Node {
  double value = 0;
};

struct String : Node {
  Text value;
};

struct RegExp : Node {
  Text pattern;
  Text flags;
};

struct TemplatePiece {
  Text cooked;
  Text raw;
  // False if a tagged piece has a bad escape, which makes its cooked value undefined.
  bool is_cooked = true;
};

struct Template : Node {
  // One more than the substitutions.
  std::span<const TemplatePiece> pieces;
  NodeList substitutions;
};

// What an occurrence of a name does to it.
enum class NameUse : uint8_t {
  Read,
  Write,
  // The target of a `var` declarator that runs at most once.
  VarInitializer,
  // Any other declaration.
  Declare,
};

struct Identifier : Node {
  Name* name = nullptr;
  // Null if no scope declares it.
  Variable* variable = nullptr;
  NameUse access = NameUse::Read;
  // Whether it may be in its temporal dead zone here.
  bool needs_check = false;
  // Whether it is the `arguments` of an `arguments.length` that is only read.
  bool only_counts = false;
};

struct Array : Node {
  NodeList elements;
  bool has_trailing_comma = false;
};

// A member of an object literal or class.
struct Property : Node {
  enum class Form : uint8_t { Value, Method, Getter, Setter, Spread, Prototype, Field };

  // A String, Number or PrivateName unless computed; null for a spread.
  Node* key = nullptr;
  // For a Field, which is listed only if its key is computed: the Identifier that is to hold the key.
  Node* value = nullptr;
  Form form = Form::Value;
  bool is_computed = false;
  bool is_static = false;

  bool is_function() const { return form == Form::Method || form == Form::Getter || form == Form::Setter; }
  // Whether the key is written as this name or string.
  bool is_named(std::string_view name) const {
    return !is_computed && key->is(NodeKind::String) && key->as<String>()->value == Text(name);
  }
};

struct Object : Node {
  // Each is a Property.
  NodeList properties;
  // Set if a method needs Word::Home.
  Scope* scope = nullptr;
  bool has_trailing_comma = false;
};

struct Function : Node {
  FunctionSummary* summary = nullptr;
};

struct Class : Node {
  // The binding inside the class; null if it is anonymous.
  Variable* binding = nullptr;
  Node* heritage = nullptr;
  Scope* name_scope = nullptr;
  Scope* body_scope = nullptr;
  FunctionSummary* constructor = nullptr;
  // Null if there is nothing to initialize.
  FunctionSummary* instance_initializer = nullptr;
  FunctionSummary* static_initializer = nullptr;
  // Each is a Property.
  NodeList members;
};

struct Member : Node {
  Node* object = nullptr;
  // A Member has the name; the other kinds have the key.
  Name* name = nullptr;
  Node* key = nullptr;
  // The offset of the name or bracket.
  uint32_t position = 0;
  bool is_optional = false;
};

struct Call : Node {
  Node* callee = nullptr;
  NodeList arguments;
  // The offset of the argument list.
  uint32_t position = 0;
  bool is_optional = false;
  bool has_spread = false;
  // A direct eval, if the callee turns out to be the realm's `eval`.
  bool may_be_eval = false;
  bool is_tagged = false;
};

// The callee is the Identifier of Word::Callee: the constructor whose prototype is called.
struct SuperCall : Call {
  Identifier* receiver = nullptr;
  Identifier* new_target = nullptr;
};

struct Unary : Node {
  Node* operand = nullptr;
};

struct Binary : Node {
  Node* left = nullptr;
  Node* right = nullptr;
  // The offset of the operator.
  uint32_t position = 0;
};

struct Conditional : Node {
  Node* test = nullptr;
  Node* consequent = nullptr;
  // Null for an `if` without `else`.
  Node* alternate = nullptr;
};

struct Sequence : Node {
  NodeList expressions;
};

// Also stands for a class declaration and for `export default` of an expression.
struct Declaration : Node {
  enum class Form : uint8_t { Var, Let, Const, Using, AwaitUsing };

  // Each is a Binary of a target and its value, which may be null.
  NodeList declarators;
  Form form = Form::Var;
};

struct FunctionDeclaration : Node {
  FunctionSummary* summary = nullptr;
  Variable* variable = nullptr;
  // The `var` that receives the function when the declaration is reached (Annex B), or null.
  Variable* hoisted = nullptr;
  FunctionDeclaration* next = nullptr;
};

struct Block : Node {
  Scope* scope = nullptr;
  NodeList statements;
};

// All but the body may be null.
struct Loop : Node {
  Scope* scope = nullptr;
  // A Declaration or an expression.
  Node* initializer = nullptr;
  Node* test = nullptr;
  Node* update = nullptr;
  Node* body = nullptr;
};

struct ForEach : Node {
  // Entered once, uninitialized, around the subject, and then afresh for each iteration. May be null.
  Scope* scope = nullptr;
  // A Declaration of one declarator, or an assignment target.
  Node* target = nullptr;
  Node* subject = nullptr;
  Node* body = nullptr;
  bool is_await = false;
};

struct Jump : Node {
  // A loop, a Switch or a Labeled.
  Node* target = nullptr;
};

struct Case : Node {
  // Null for `default`.
  Node* test = nullptr;
  NodeList statements;
};

struct Switch : Node {
  Node* subject = nullptr;
  Scope* scope = nullptr;
  // Each is a Case.
  NodeList cases;
};

// All but the block may be null.
struct Try : Node {
  Node* block = nullptr;
  Scope* catch_scope = nullptr;
  Node* parameter = nullptr;
  Node* handler = nullptr;
  Node* finalizer = nullptr;
};

struct With : Node {
  Node* object = nullptr;
  Scope* scope = nullptr;
  Node* body = nullptr;
};

// A statement of a class initializer.
struct Field : Node {
  // A String, a PrivateName, or the Identifier that holds a computed key.
  Node* key = nullptr;
  // May be null.
  Node* value = nullptr;
};

// The root of a tree.
struct FunctionBody {
  const FunctionSummary* summary = nullptr;
  Scope* scope = nullptr;
  // The same as `scope` unless that is of kind Parameters.
  Scope* body_scope = nullptr;
  // Targets, as in an array pattern.
  NodeList parameters;
  // An arrow's expression appears as a Return.
  NodeList statements;

  // The variables to set on entry; each is null unless it is used.
  Variable* receiver = nullptr;
  Variable* new_target = nullptr;
  Variable* callee = nullptr;
  Variable* own_name = nullptr;
  Variable* arguments = nullptr;
};

}  // namespace tercel::syntax
