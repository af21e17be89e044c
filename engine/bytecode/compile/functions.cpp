// How a function starts, returns and suspends.

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/vm/errors.h"

namespace tercel::compile {
namespace {

using Kind = ast::FunctionKind;

// A register's number is 16 bits.
constexpr size_t kMaxParameters = 32000;
// A jump's offset is 32 bits; this leaves room for whatever one node may add.
constexpr uint32_t kMaxBytecodeSize = 1U << 30;

FunctionKind kind_of(const FunctionSummary& function) {
  if (function.is_top_level()) return FunctionKind::kTopLevel;
  switch (function.kind) {
    case Kind::Normal: return FunctionKind::kNormal;
    case Kind::Arrow: return FunctionKind::kArrow;
    case Kind::BaseConstructor: return FunctionKind::kBaseConstructor;
    case Kind::DerivedConstructor: return FunctionKind::kDerivedConstructor;
    default: return FunctionKind::kMethod;
  }
}

// Whether the statement, if it ends normally, replaces the completion value of those before it.
bool has_value(const Node* node) {
  switch (node->kind) {
    case NodeKind::Empty:
    case NodeKind::Debugger:
    case NodeKind::Declaration:
    case NodeKind::FunctionDeclaration:
    case NodeKind::Block:
    case NodeKind::Labeled: return false;
    default: return true;
  }
}

}  // namespace

FunctionCode* create_code(Script* script, const FunctionSummary& function, String* name) {
  FunctionCode* code = FunctionCode::create(script);
  code->parsed = &function;
  code->name.set(code, name);
  code->source_begin = function.start;
  code->source_end = function.end;
  code->length = function.length;
  code->kind = kind_of(function);
  code->is_strict = function.is_strict;
  code->is_async = function.is_async && !function.is_top_level();
  code->is_generator = function.is_generator;
  return code;
}

FunctionCompiler::FunctionCompiler(FunctionCode* code, const ast::FunctionBody& body)
    : code_(code),
      script_(code->script),
      body_(body),
      function_(*body.summary),
      is_strict_(function_.is_strict),
      parameters_(kFirstArgumentRegister + function_.parameter_count + 1) {
  for (const ScopeInfo* scope = function_.outer; scope; scope = scope->outer) {
    dynamic_scope_count_ += scope->is_dynamic;
  }
}

Result<void> FunctionCompiler::compile() {
  if (function_.parameter_count > kMaxParameters) {
    return throw_range_error(code_->realm(), "Too many parameters in a function (only 32000 allowed)");
  }
  code_->parameter_count = function_.kind == Kind::Module ? 1 : function_.parameter_count;
  out_.set_position(function_.start);
  if (function_.kind == Kind::Module) {
    coroutine_ = kFirstArgumentRegister;
    compile_body();
  } else if (function_.is_generator) {
    coroutine_ = allocate();
    compile_body();
  } else if (function_.is_async) {
    coroutine_ = allocate();
    out_.emit<op::NewAsyncCall>(coroutine_);
    try_catch([&] { compile_body(); },
              [&](Register error) {
                out_.emit<op::RejectAsyncCall>(error, coroutine_, error);
                out_.emit<op::Return>(error);
              });
  } else {
    compile_body();
  }
  if (has_thrown_) return Thrown{};
  if (limit_message_) return throw_range_error(code_->realm(), limit_message_);
  const NoCollection until_the_code_holds_its_constants;
  code_->set_bytecode(out_.finish(most_used_));
  return {};
}

void FunctionCompiler::fail(const char* message) {
  if (!limit_message_) limit_message_ = message;
}

bool FunctionCompiler::can_descend() {
  if (out_.size() > kMaxBytecodeSize) fail("A function is too large to compile");
  if (limit_message_ || has_thrown_) return false;
  has_thrown_ = runtime().check_native_stack().threw() || runtime().poll().threw();
  return !has_thrown_;
}

void FunctionCompiler::compile_body() {
  if (function_.is_class_constructor()) {
    Label is_construction;
    out_.branch<op::JumpIfUndefined>(false, is_construction, kNewTargetRegister);
    throw_error(Failure::kConstructorWithoutNew, code_->name);
    out_.bind(is_construction);
  }
  if (function_.kind == Kind::DerivedConstructor && function_.is_default_constructor) {
    return default_derived_constructor();
  }

  // What arrives in a register of the frame stays there, unless it is captured.
  const auto keep_in = [&](Variable* variable, Register target) {
    if (variable && variable->location == Location::Register) place(variable, target);
  };
  if (function_.kind != Kind::DerivedConstructor && (is_strict_ || function_.is_top_level())) {
    keep_in(body_.receiver, kReceiverRegister);
  }
  keep_in(body_.new_target, kNewTargetRegister);
  keep_in(body_.callee, kCalleeRegister);
  keep_in(body_.own_name, kCalleeRegister);
  for (size_t i = 0; i < function_.parameter_count; i++) {
    Node* target = body_.parameters[i];
    if (target->is(NodeKind::Assign)) target = target->as<ast::Binary>()->left;
    if (target->is(NodeKind::Identifier) && !target->as<ast::Identifier>()->variable->is_checked) {
      adopt(target, nth(kFirstArgumentRegister, i));
    }
  }

  open_scope(body_.scope);
  bind_implicit_names();
  bind_parameters();
  if (body_.body_scope != body_.scope) open_scope(body_.body_scope);
  if (function_.kind == Kind::Script) declare_globals(body_.scope);
  if (function_.kind == Kind::Eval && !is_strict_) declare_in_caller(body_.scope);
  hoist_functions(body_.body_scope);
  if (function_.is_generator || function_.kind == Kind::Module) suspend_at_start();
  compile_statements();
}

void FunctionCompiler::bind_implicit_names() {
  const Temporaries temporaries(*this);
  Variable* receiver = body_.receiver;
  if (receiver && function_.kind != Kind::DerivedConstructor && function_.kind != Kind::Module) {
    Register value = kReceiverRegister;
    if (!is_strict_ && !function_.is_top_level()) {
      value = receiver->location == Location::Register ? static_cast<Register>(receiver->index) : allocate();
      out_.emit<op::CoerceThis>(value, kReceiverRegister);
    }
    write(receiver, value);
  }
  if (body_.new_target) write(body_.new_target, kNewTargetRegister);
  if (body_.callee) write(body_.callee, kCalleeRegister);
  if (body_.own_name) write(body_.own_name, kCalleeRegister);
  if (body_.arguments) bind_arguments();
}

void FunctionCompiler::bind_parameters() {
  const Temporaries temporaries(*this);
  const size_t count = function_.parameter_count;
  Node* rest = count < body_.parameters.size() ? body_.parameters[count]->as<ast::Unary>()->operand : nullptr;
  Register rest_value = kNoRegister;
  if (rest) {
    rest_value = writable_register(rest);
    if (rest_value == kNoRegister || rest->as<ast::Identifier>()->variable->is_checked)
      rest_value = allocate();
    out_.emit<op::NewRest>(rest_value).count = count;
  }
  if (function_.kind == Kind::BaseConstructor) initialize_instance(kReceiverRegister);

  for (size_t i = 0; i < count; i++) {
    Node* target = body_.parameters[i];
    const Register argument = nth(kFirstArgumentRegister, i);
    if (target->is(NodeKind::Assign)) {
      apply_default(target->as<ast::Binary>(), argument);
      target = target->as<ast::Binary>()->left;
    }
    // Of parameters with one name, the last has the register already.
    if (writable_register(target) < kFirstArgumentRegister) bind(target, argument);
  }
  if (rest) bind(rest, rest_value);
}

void FunctionCompiler::compile_statements() {
  NodeList nodes = body_.statements;
  if (function_.kind != Kind::Script && function_.kind != Kind::Eval) {
    if (function_.kind == Kind::ClassInitializer && !function_.is_static) add_brand();
    with_disposal([&] { statements(nodes); });
    return finish_return(kNoRegister);
  }
  size_t unobserved = nodes.empty() ? 0 : nodes.size() - 1;
  while (unobserved > 0 && !has_value(nodes[unobserved])) --unobserved;
  statements(nodes.first(unobserved));
  completion_ = allocate();
  place(&completion_variable_, completion_);
  reset_completion();
  statements(nodes.subspan(unobserved));
  finish_return(completion_);
}

void FunctionCompiler::suspend_at_start() {
  const Temporaries temporaries(*this);
  Label start;
  if (function_.is_generator) out_.emit<op::NewGenerator>(coroutine_, kCalleeRegister);
  out_.branch<op::SaveFrame>(true, start, coroutine_);
  out_.emit<op::Return>(function_.is_generator ? coroutine_ : constant_register(Value()));
  out_.bind(start);
}

// Leaves the function, once every region has been left. kNoRegister stands for undefined.
void FunctionCompiler::finish_return(Register result) {
  if (!out_.is_reachable()) return;
  const Temporaries temporaries(*this);
  if (function_.kind == Kind::DerivedConstructor) {
    if (result != kNoRegister) {
      Label is_undefined;
      out_.branch<op::JumpIfUndefined>(true, is_undefined, result);
      out_.emit<op::Return>(result);
      out_.bind(is_undefined);
    }
    result = read(body_.receiver, allocate());
  }
  if (result == kNoRegister) result = constant_register(Value());
  if (function_.is_async && !function_.is_generator && function_.kind != Kind::Module) {
    const Register promise = allocate();
    out_.emit<op::ResolveAsyncCall>(promise, coroutine_, result);
    result = promise;
  }
  out_.emit<op::Return>(result);
}

void FunctionCompiler::closure(Register to, const FunctionSummary& function, String* name,
                               String* display_name) {
  if (!out_.is_reachable()) return;
  FunctionCode* code = out_.keep(create_code(script_, function, function.name ? atom(function.name) : name));
  code->display_name.set(code, display_name);
  out_.emit<op::NewClosure>(to, environment_register(function.outer)).code = code;
}

void FunctionCompiler::await(Register to, Register operand) {
  const Temporaries temporaries(*this);
  const Register result = scratch(to);
  Label resumed;
  out_.emit<op::Await>(result, coroutine_, operand);
  out_.branch<op::SaveFrame>(true, resumed, coroutine_);
  out_.emit<op::Return>(result);
  out_.bind(resumed);
  out_.emit<op::ResumedValueOrThrow>(to, coroutine_);
}

void FunctionCompiler::yield(const ast::Unary* node, Register to) {
  const Register spare = scratch(to);
  Register value = spare;
  if (node->operand) {
    value = evaluate(node->operand, spare);
  } else {
    out_.load(spare, Value());
  }
  out_.set_position(node->start);
  if (node->is(NodeKind::YieldStar)) {
    out_.set_position(node->start, span_of(node->operand));
    out_.emit<op::Delegate>(coroutine_, value);
    out_.load(spare, Value());
    value = spare;
  } else if (function_.is_async) {
    await(spare, value);
    value = spare;
  }

  Label resumed;
  Label is_next;
  out_.branch<op::SaveFrame>(true, resumed, coroutine_);
  out_.emit<op::Return>(value);
  out_.bind(resumed);
  out_.emit<op::ResumedMode>(spare, coroutine_);
  out_.branch<op::JumpIfTruthy>(false, is_next, spare);
  out_.emit<op::ResumedValueOrThrow>(spare, coroutine_);
  leave({}, spare);
  out_.bind(is_next);
  out_.emit<op::ResumedValue>(to, coroutine_);
}

}  // namespace tercel::compile
