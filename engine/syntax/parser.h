#pragma once

// A recursive-descent parser with one token of lookahead. It is private to this folder: use Program.
//
// The first error turns the current token into the end of input, for good. Every loop stops there and every
// function still returns a node, so nothing checks for failure on the way out.
//
// Patterns and arrow parameters are parsed as expressions and checked once their role is known.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/syntax/lexer.h"
#include "engine/syntax/program.h"
#include "engine/syntax/scope_builder.h"

namespace tercel::syntax {

// The most arguments of a call, and parameters of a function. Counts are stored in 16 bits.
constexpr size_t kMaxArguments = 65535;

// Under a millisecond of parsing, and under a megabyte of tree.
constexpr uint32_t kTokensPerCheck = 8192;

// Sets a variable until the end of the block.
template <typename T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(variable) { variable = value; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

class Parser {
 public:
  // `reparsed` is null for the first parse of the program.
  Parser(Program& program, Tree& tree, const ParseOptions& options, const FunctionSummary* reparsed);

  void parse_program();
  void reparse_function();

 private:
  // A statement that `break` or `continue` can name.
  struct JumpTarget {
    JumpTarget* outer;
    Node* statement;
    // For a label: its name, where the statement after it starts, and that statement if it is a loop.
    Name* label = nullptr;
    uint32_t labeled_start = 0;
    Node* loop = nullptr;
  };

  // The state of the function being parsed. It is current for as long as it lives.
  struct Context {
    Context(Parser& parser, FunctionSummary& function);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { parser.context_ = outer; }

    Parser& parser;
    Context* outer;
    FunctionSummary& function;
    const FunctionSummary* receiver_owner;
    JumpTarget* targets = nullptr;
    uint32_t loop_depth = 0;
    uint32_t sloppy_evals = 0;
    // The ends of the latest `yield` or `await` operator, and of the latest `await` used as a name.
    uint32_t last_suspension = 0;
    uint32_t last_await_name = 0;
    // The first parameter that repeats another, or zero.
    uint32_t duplicate_parameter = 0;
    bool has_parameter_expressions = false;
    // Differs from the function's inside a class.
    bool is_strict;
    bool allows_in = true;
  };

  // What precedes `=>`.
  struct ArrowHead : Node {
    NodeList parameters;
    ScopeBuilder::Mark mark{};
    uint32_t sloppy_evals = 0;
    bool is_async = false;
    bool has_trailing_comma = false;
  };

  // An error in a literal that goes away if the literal is a pattern.
  struct CoverError {
    const char* message = nullptr;
    uint32_t position = 0;
  };

  // The modifiers and key of a member of an object literal or class.
  struct MemberHead {
    Property* property;
    // The token of the key.
    Lexeme key;
    uint32_t start;
    bool is_async = false;
    bool is_generator = false;
  };

  // The fields of one class initializer, as they are collected.
  struct Initializer {
    FunctionSummary* function = nullptr;
    std::vector<FieldSummary> fields;
    ScopeBuilder::Shelf shelf;
  };

  struct ClassState {
    Class* node;
    uint32_t body_start;
    Initializer instance;
    Initializer statics;
    uint32_t computed_keys = 0;
  };

  // Where a statement stands, which decides the declarations that it may be.
  enum class Placement : uint8_t { List, Case, LabeledInList, Nested };

  // Tokens and errors: parser.cpp.
  void advance() { seek(token_.end); }
  void seek(uint32_t position) {
    previous_end_ = position;
    if (--tokens_to_check_ == 0) [[unlikely]]
      check_progress();
    if (!failed_) [[likely]]
      lexer_.scan(position, token_);
  }
  // The token is a property's name, or a string that may serve as one.
  void note_property_name();
  Lexeme peek(const Lexeme& after) const;
  Lexeme peek() const { return peek(token_); }
  bool at(Token type) const { return token_.type == type; }
  bool at(Word word) const { return token_.word == word; }
  template <typename T>
  bool eat(T expected) {
    if (!at(expected)) return false;
    advance();
    return true;
  }
  template <typename T>
  void expect(T expected) {
    if (!eat(expected)) fail_unexpected();
  }
  // Whether a list that ends with `closer` goes on.
  bool before(Token closer) const { return !at(closer) && !at(Token::End); }
  bool at_statement_end() const;
  void expect_semicolon();
  [[gnu::cold]] Node* fail(uint32_t position, std::string_view message);
  // `message` has a `%` where the name goes.
  [[gnu::cold]] Node* fail(uint32_t position, std::string_view message, Text name);
  [[gnu::cold]] Node* fail_unexpected();
  [[gnu::cold]] Node* fail_too_deep();
  [[gnu::cold]] void check_progress();
  bool is_too_deep() const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < options_.stack_limit;
  }
  void finish(const FunctionSummary& function);

  // Nodes and lists. A list is built on top of `items_`, from a height noted at its start.
  template <typename T = Node>
  T* make(NodeKind kind, uint32_t start) {
    T* node = arena_.make<T>();
    node->kind = kind;
    node->start = start;
    return node;
  }
  Unary* make_unary(NodeKind kind, uint32_t start, Node* operand);
  Binary* make_binary(NodeKind kind, Token operation, Node* left, uint32_t position);
  String* make_string(uint32_t start, Text value);
  Identifier* make_identifier(NodeKind kind, Name* name, uint32_t start);
  Identifier* make_reference(NodeKind kind, Name* name, uint32_t start);
  NodeList take_list(size_t first);
  NodeList single(Node* node);
  // Whether the nodes being made will be compiled, rather than only checked.
  bool keeps_tree() const { return !context_->outer; }

  // Operators: parse_expression.cpp.
  Node* parse_expression();
  Node* parse_sequence(Node* first);
  Node* parse_enclosed_expression();
  Node* parse_assignment();
  Node* parse_assignment_or_pattern(bool* is_condition = nullptr);
  Node* parse_assignment_rest(Node* target);
  Node* parse_conditional(Node* test);
  Node* parse_yield();
  Node* parse_binary(int least_precedence);
  Node* parse_private_in(int least_precedence);
  Node* parse_unary();
  Node* parse_prefixed();
  Node* parse_subscripts(Node* base, bool allows_calls);
  Node* parse_member(Node* object, bool is_optional);
  Node* parse_index(Node* object, bool is_optional);
  Node* parse_call(Node* callee, bool is_optional);
  void parse_arguments(Call* call);
  void complete_call(Call* call, NodeList arguments);
  Node* parse_new();
  Node* parse_super(bool allows_call);
  Node* parse_import_expression(bool allows_call);
  bool is_await_operator() const;
  void note_await();
  void note_home_object_use();

  // Literals and names: parse_primary.cpp.
  Node* parse_primary();
  Node* parse_literal(bool needs_value);
  Node* parse_regexp();
  Node* parse_template(Node* tag);
  Node* parse_async_prefixed();
  Node* parse_parenthesized(Identifier* async_name);
  Node* parse_element();
  Node* parse_array();
  Node* parse_object();
  Property* parse_property();
  void parse_member_head(MemberHead& head, bool in_class);
  void parse_key(Property* property, bool in_class);
  void check_identifier(const Name* name, uint32_t position);
  Identifier* parse_identifier();
  Identifier* parse_reference();
  void add_reference(Identifier* node);

  // Targets and declarations: parse_pattern.cpp.
  void report_cover_error();
  static void note_changed(Node* target);
  void mark_simple_target(Node* target, const char* message, bool allows_call);
  void mark_target(Node* target, const char* message, bool allows_call);
  void mark_element(Node* element);
  template <typename Visit>
  void for_each_element(Node* pattern, Visit visit);
  Node* parse_binding_target();
  void check_binding_name(const Name* name, uint32_t position, bool is_strict);
  void declare_name(Identifier* name, BindingKind kind, NameUse access, uint32_t initialized_at);
  void declare_target(Node* target, BindingKind kind, NameUse access, uint32_t initialized_at);
  void declare_declarator(const Declaration* declaration, Binary* declarator, bool is_each);
  Declaration* parse_declaration(Declaration::Form form, bool in_for_head);
  Declaration* make_declaration(Identifier* name, Node* value, Declaration::Form form);

  // Statements: parse_statement.cpp.
  NodeList parse_directives_and_statements(Token closer);
  Node* parse_statement(Placement placement);
  Node* parse_word_statement(Placement placement);
  std::optional<Declaration::Form> declaration_ahead(bool in_for_head) const;
  Node* parse_declaration_statement(Declaration::Form form, Placement placement);
  Node* parse_expression_statement();
  Node* parse_labeled(Placement placement);
  Node* parse_block();
  Node* parse_condition();
  Node* parse_if();
  Node* parse_if_branch();
  Node* parse_loop_body(Node* loop);
  Node* parse_while();
  Node* parse_do_while();
  Node* parse_for();
  Node* parse_for_each(uint32_t start, Node* target, Scope* scope, bool is_await);
  Node* parse_jump();
  Node* parse_return();
  Node* parse_throw();
  Node* parse_switch();
  Node* parse_try();
  Node* parse_with();

  // Functions: parse_function.cpp.
  FunctionSummary* make_summary(FunctionKind kind, uint32_t start, uint32_t head);
  FunctionSummary* skip_function(uint32_t head);
  bool at_async_function() const;
  FunctionSummary* parse_function(bool is_expression, Identifier** declared_name);
  Node* parse_function_expression();
  Node* parse_function_declaration(bool is_default_export);
  Node* parse_method(const MemberHead& head, FunctionKind kind);
  void check_function(FunctionSummary& function);
  void parse_function_proper(FunctionBody& body);
  NodeList parse_parameters();
  void declare_parameters(FunctionBody& body);
  void parse_body(FunctionBody& body);
  void check_parameters();
  void fail_suspension_in_parameters();
  Node* parse_arrow(Node* head);
  Node* make_function(FunctionSummary* function);

  // Classes: parse_class.cpp.
  Class* parse_class(Identifier** declared_name, bool needs_name);
  Node* parse_class_declaration(bool is_default_export);
  void parse_class_member(ClassState& state);
  void parse_class_method(ClassState& state, const MemberHead& head);
  void parse_field(ClassState& state, const MemberHead& head);
  void parse_field_value(ClassState& state, bool is_static, FieldSummary field, bool has_value);
  void declare_private(const Property* property);
  Initializer& initializer_of(ClassState& state, bool is_static);
  FunctionSummary* finish_initializer(Initializer& initializer);
  void finish_class(ClassState& state);
  NodeList reparse_fields();

  // Modules: parse_module.cpp.
  NodeList parse_module_items();
  void parse_import();
  void add_import(Name* import_name, Identifier* local);
  Node* parse_export();
  Node* parse_default_export();
  void parse_export_list();
  Name* parse_module_name();
  Name* parse_string_name();
  uint32_t parse_request();
  void add_local_export(Name* export_name, Name* local_name, uint32_t position);
  void resolve_exports();

  Program& program_;
  Tree& tree_;
  Arena& arena_;
  NameTable& names_;
  const ParseOptions& options_;
  const FunctionSummary* reparsed_;
  ModuleSummary* module_;
  Lexer lexer_;
  ScopeBuilder scopes_;

  Lexeme token_;
  uint32_t previous_end_ = 0;
  uint32_t tokens_to_check_ = kTokensPerCheck;
  bool failed_ = false;
  Context* context_ = nullptr;
  CoverError cover_error_;
  std::vector<Node*> items_;
  std::vector<TemplatePiece> pieces_;
  // Whether names that are declared now are also exported.
  bool is_exporting_ = false;
  // For Goal::Function, until its parameters start.
  uint32_t required_parameters_end_ = 0;
};

}  // namespace tercel::syntax
