#pragma once

// Turns the tree of one function into bytecode, in one pass. doc/bytecode.md describes what it makes.
//
// Registers are allocated as a stack, downwards. An expression is given a destination. If that is a
// variable's register it is written only as the expression's last act, since the expression, or a handler,
// may read it.

#include <absl/functional/function_ref.h>

#include <optional>
#include <utility>

#include "engine/bytecode/compile/assembler.h"
#include "engine/syntax/ast.h"

namespace tercel::compile {

namespace ast = syntax;
using ast::BindingKind;
using ast::FunctionSummary;
using ast::Location;
using ast::Node;
using ast::NodeKind;
using ast::NodeList;
using ast::ScopeInfo;
using ast::Token;
using ast::Variable;
using ast::Word;

// Slot 0 of a frame is never an operand.
constexpr Register kNoRegister = 0;

inline StringView view_of(ast::Text text) {
  return text.is_wide() ? StringView(text.utf16()) : StringView(text.latin1().data(), text.length(), false);
}

// The code of a function literal, which gets its bytecode at its first call.
FunctionCode* create_code(Script* script, const FunctionSummary& function, String* name);

// Gives a variable a value until the end of the C++ scope.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

class FunctionCompiler {
 public:
  FunctionCompiler(FunctionCode* code, const ast::FunctionBody& body);

  // Gives the code its bytecode.
  Result<void> compile();

 private:
  using Action = absl::FunctionRef<void()>;

  // Frees the registers that are allocated while it exists.
  class Temporaries {
   public:
    explicit Temporaries(FunctionCompiler& compiler) : used_(compiler.used_, compiler.used_) {}

   private:
    Override<int> used_;
  };

  struct OpenScope {
    ast::Scope* scope;
    Register environment = kNoRegister;
    Register disposal = kNoRegister;
  };

  // A place that can be read and written, whose subexpressions have been evaluated.
  struct Reference {
    enum class Kind : uint8_t { kVariable, kProperty, kElement, kSuper, kPrivateMethod, kInvalid };

    Kind kind = Kind::kInvalid;
    Node* node = nullptr;
    // For a variable: the object that holds it or else undefined, if a dynamic scope may hide it.
    Register object = kNoRegister;
    Register key = kNoRegister;
    Register receiver = kNoRegister;
    String* name = nullptr;
  };

  // A `break`, a `continue`, or with no statement a `return`.
  struct Destination {
    bool operator==(const Destination&) const = default;

    const Node* statement = nullptr;
    bool is_continue = false;
  };
  // Code that cannot be left without running something first. Each way out jumps to a label past its end.
  struct Region {
    struct Exit {
      Destination destination;
      Label label;
    };

    Register value = kNoRegister;  // What is returned or thrown.
    std::vector<Exit> exits;
    Assembler::TryRange range;
  };
  // A label that a jump may go to, or a region that it must leave.
  struct Control {
    Destination destination;
    Label* label = nullptr;
    Region* region = nullptr;
  };

  struct Iteration {
    Register iterable;
    Register iterator;
    Register cursor;
  };

  // functions.cpp
  void compile_body();
  void bind_implicit_names();
  void bind_parameters();
  void compile_statements();
  void suspend_at_start();
  void finish_return(Register result);
  void closure(Register to, const FunctionSummary& function, String* name, String* display_name = nullptr);
  void await(Register to, Register operand);
  void yield(const ast::Unary* node, Register to);
  void fail(const char* message);
  bool can_descend();

  // arguments.cpp
  void bind_arguments();
  void create_arguments(Register to);
  Register materialize_arguments();
  bool is_deferred_arguments(const Node* node) const;
  bool read_arguments(Node* node, Register to);
  bool forward_arguments(const ast::Call* node, Register to, Register callee);

  // variables.cpp
  Register allocate(int count = 1);
  Variable*& variable_in(Register target);
  bool is_temporary(Register target);
  Register scratch(Register to) { return is_temporary(to) ? to : allocate(); }
  void place(Variable* variable, Register target);
  bool adopt(Node* target, Register value);
  void open_scope(ast::Scope* scope);
  void close_scope();
  void hoist_functions(const ast::Scope* scope);
  void in_scope(ast::Scope* scope, Action body);
  void declare_globals(const ast::Scope* scope);
  void declare_in_caller(const ast::Scope* scope);
  void store_declared_function(Variable* variable, Register function, bool is_from_block);
  const ScopeInfo* innermost_environment() const;
  Register environment_register(const ScopeInfo* environment) const;
  std::pair<Register, CapturedPayload> address_of(const ScopeInfo* environment, const ast::Binding* binding);
  void load_slot(Register to, const ScopeInfo* environment, const ast::Binding* binding);
  void store_slot(const ScopeInfo* environment, const ast::Binding* binding, Register value);
  void load_hidden(Register to, const ScopeInfo* from, Word word);
  std::vector<const ScopeInfo*> dynamic_scopes(const ast::Identifier* name) const;
  bool is_static(const ast::Identifier* name) const;
  Register find_holder(const ast::Identifier* name, Register receiver = kNoRegister);
  Register register_of(const Node* node) const;
  Register writable_register(const Node* target) const;
  bool needs_check(const ast::Identifier* name);
  void note_initialized(const Variable* variable);
  void check_initialized(const ast::Identifier* name, Register value);
  Register read(Variable* variable, Register to);
  void write(Variable* variable, Register value);
  void initialize(Variable* variable, Register value);
  Register load_variable(const ast::Identifier* name, Register to, bool for_typeof = false);
  Register load_variable_from(Register holder, const ast::Identifier* name, Register to,
                              bool for_typeof = false);
  void store_variable(const ast::Identifier* name, Register value);
  void store_variable_in(Register holder, const ast::Identifier* name, Register value);
  bool may_be_unresolvable(const Node* target);
  void delete_variable(const ast::Identifier* name, Register to);

  // expressions.cpp
  // Gives the register that holds the result: `to`, or a variable's.
  Register evaluate(Node* node, Register to);
  void evaluate_into(Node* node, Register to) { out_.move(to, evaluate(node, to)); }
  // The same, in a new temporary if one is needed and `spare` is not one.
  Register operand(Node* node, Register spare = kNoRegister);
  // A register that keeps the result whatever statements follow.
  Register lasting_operand(Node* node);
  // `value`, or a copy of it if it is a variable that `later` may assign.
  Register protect(Register value, const Node* later);
  void discard(Node* node);
  Register constant_register(Value value);
  std::optional<Value> constant_of(const Node* node);
  Register unary(ast::Unary* node, Register to);
  Register type_of_operand(Node* node, Register spare);
  void binary(ast::Binary* node, Register to);
  void operate(const ast::Binary* node, Register to, Register left, Register right);
  void logical(ast::Binary* node, Register to);
  void conditional(Node* node, absl::FunctionRef<void(Node*)> arm);
  void delete_reference(Node* node, Register to);
  void optional_chain(Action chain, Action if_skipped);
  Register chain(Node* node, Register to);
  void throw_error(Failure failure, String* name = nullptr);
  String* atom(ast::Text text) { return out_.keep(String::intern(view_of(text))); }
  String* atom(const ast::Name* name) { return atom(name->text); }
  Span span_of(const Node* node) const;
  void blame(const Node* node) { out_.set_position(node->start, span_of(node)); }

  // conditions.cpp
  // Jumps if the truth of `node` equals `sense`.
  void branch(Node* node, bool sense, Label& target);
  void branch_on_logical(ast::Binary* node, bool sense, Label& target);
  bool branch_on_special_equality(ast::Binary* node, bool sense, Label& target);
  void branch_on_comparison(const ast::Binary* node, Register left, Register right, bool sense,
                            Label& target);
  void branch_if_short_circuit(Token operation, Register value, Label& target);
  void materialize(Register to, absl::FunctionRef<void(Label& if_false)> test);

  // assignments.cpp
  Reference reference(Node* target, const Node* later = nullptr, Register spare = kNoRegister);
  Reference super_reference(ast::Member* node);
  void convert_key_once(Reference& place);
  Register load(const Reference& place, Register to);
  void store(const Reference& place, Register value);
  Register assign(ast::Binary* node, Register to);
  Register assign_to(Node* target, Node* value, Register to);
  Register assign_logical(ast::Binary* node, Register to);
  Register update(ast::Unary* node, Register to);
  Register evaluate_for(const Node* target, Node* value, Register to);
  void get_property(Register to, Register object, String* name);
  void init_cache(PropertyCache& cache, String* name = nullptr) const;

  // patterns.cpp
  void bind(Node* target, Register value);
  void bind_element(Node* element, absl::FunctionRef<void(Register)> fetch);
  void apply_default(const ast::Binary* element, Register value);
  void bind_object(const ast::Object* pattern, Register value);
  void bind_array(const ast::Array* pattern, Register value);
  void bind_array_of_registers(const ast::Array* pattern, const Iteration& iteration);
  Iteration open_iterator(Register iterable);
  void step_iterator(const Iteration& iteration, Register item, Label& if_done);
  void close_iterator(const Iteration& iteration, bool ignores_errors);

  // calls.cpp
  void call(ast::Call* node, Register to);
  bool load_callee(Node* callee, Register to, Register receiver);
  void call_if_eval(const ast::Call* node, Register to, Register callee, Register source, Action otherwise);
  void construct(ast::Call* node, Register to);
  void super_call(ast::SuperCall* node, Register to);
  void finish_construct(const ast::Call* node, Register to, Register first);
  void import_call(const ast::Call* node, Register to);
  void evaluate_each(NodeList nodes, Register first);
  Register argument_list(NodeList arguments, bool is_iterable);
  void emit_call(Opcode opcode, Register to, Register first, size_t count, bool has_receiver = true);
  void call_method(Register to, Register receiver, absl::FunctionRef<void(Register)> load_function,
                   Register argument = kNoRegister);
  void set_call_position(const ast::Call* node);

  // literals.cpp
  void array_literal(NodeList elements, Register to);
  void object_literal(const ast::Object* node, Register to);
  size_t create_object(NodeList properties, Register to);
  void define_property(Register object, const ast::Property* property);
  void define_value(Register object, Node* key, bool is_computed, Node* value);
  void define_method(Register object, const ast::Property* property, bool is_enumerable);
  Register evaluate_key(Node* key, Register to);
  String* key_text(const Node* key);
  String* plain_name(const Node* key);
  String* method_name(const ast::Property* property);
  Register evaluate_named(Node* node, Register to, String* name);
  void template_literal(const ast::Template* node, Register to);
  void template_object(const ast::Template* node, Register to);
  void regexp_literal(const ast::RegExp* node, Register to);
  void bigint_literal(const ast::String* node, Register to);

  // classes.cpp
  void class_literal(const ast::Class* node, Register to, String* name, Register computed_name = kNoRegister);
  void create_private_names(const ast::Class* node, String* class_name);
  void define_member(const ast::Property* member, Register home);
  void define_field(const ast::Field* field);
  void add_brand();
  void run_initializer(const FunctionSummary& initializer, Register receiver);
  void initialize_instance(Register instance);
  void default_derived_constructor();
  void check_brand(const Variable* name, Register object);
  void load_private_method(const Reference& place, Register to);
  void store_private_method(const Reference& place, Register value);
  void has_private(const ast::Binary* node, Register to);

  // statements.cpp
  void statement(Node* node);
  void statements(NodeList nodes);
  void declaration(const ast::Declaration* node);
  void add_disposable(ast::Declaration::Form form, Register value);
  void switch_statement(const ast::Switch* node);
  std::vector<Label*> jump_table(NodeList cases, std::span<Label> labels, Label& otherwise, int32_t& lowest);
  void with_statement(const ast::With* node);
  void return_statement(const ast::Unary* node);
  void reset_completion();

  // control_flow.cpp
  void leave(Destination destination, Register value = kNoRegister);
  Label* plain_jump_target(const Node* node) const;
  void with_target(Destination destination, Action body);
  void in_region(Region& region, Action body);
  void finish_region(Region& region, Action on_exit, Action on_throw);
  void try_catch(Action body, absl::FunctionRef<void(Register)> handler);
  void try_finally(Action body, Action finalizer, Register disposal = kNoRegister);
  void try_statement(const ast::Try* node);
  void with_disposal(Action body);

  // loops.cpp
  void loop(const ast::Loop* node);
  void iterate(const ast::Loop* node);
  Register loop_subject(const ast::ForEach* node);
  void loop_body(const ast::ForEach* node, Register item);
  void for_in(const ast::ForEach* node);
  void for_of(const ast::ForEach* node);
  void for_await(const ast::ForEach* node);

  FunctionCode* code_;
  Script* script_;
  const ast::FunctionBody& body_;
  const FunctionSummary& function_;
  Assembler out_;
  bool is_strict_;

  // Counts of registers: in use, and the most that were.
  int used_ = 0;
  int most_used_ = 0;
  // The variable in each register: those below the frame pointer, and those above.
  std::vector<Variable*> locals_;
  std::vector<Variable*> parameters_;
  // A variable that nothing can read until its initializer is done, so that it may serve as a temporary.
  Register initializing_ = kNoRegister;
  Register coroutine_ = kNoRegister;
  // The variable `arguments`, if it holds the hole until something needs the object.
  const Variable* deferred_arguments_ = nullptr;
  ValueArray* parameter_slots_ = nullptr;
  // Where the value of a script or eval collects; kNoRegister where that cannot matter.
  Register completion_ = kNoRegister;
  Variable completion_variable_;

  std::vector<OpenScope> scopes_;
  int dynamic_scope_count_ = 0;
  // The index of each is the number of the Assembler's fact that it is initialized.
  std::vector<const Variable*> checked_variables_;
  std::vector<Control> controls_;
  // Where a `?.` jumps.
  Label* chain_end_ = nullptr;
  // A link of a long chain of calls and accesses that has been evaluated already.
  const Node* finished_link_ = nullptr;
  Register finished_link_value_ = kNoRegister;

  // After a failure the walk runs out quickly, and what it emits is dropped.
  const char* limit_message_ = nullptr;
  bool has_thrown_ = false;
};

// Whether the function or class takes its name from where it stands.
bool is_anonymous_function(const Node* node);
bool is_comparison(Token operation);
// Whether the result is certain not to be an object.
bool is_primitive(const Node* node);
inline bool is_pattern(const Node* node) { return node->is(NodeKind::Array) || node->is(NodeKind::Object); }
inline bool is_member(const Node* node) {
  return node->is(NodeKind::Member) || node->is(NodeKind::Index) || node->is(NodeKind::PrivateMember);
}
// The register `index` places above `first`.
inline Register nth(Register first, size_t index) { return static_cast<Register>(first + index); }

}  // namespace tercel::compile
