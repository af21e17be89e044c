// Calls and constructions.

#include <algorithm>

#include "engine/bytecode/compile/function_compiler.h"

namespace tercel::compile {
namespace {

// More arguments go in an array, so that they need few registers.
constexpr size_t kMaxArgumentRegisters = 1024;
// How far the header of the callee's frame reaches below a call's range.
constexpr int kHeaderSlots = kCalleeRegister;

bool needs_list(const ast::Call* node) {
  return node->has_spread || node->arguments.size() > kMaxArgumentRegisters;
}

// Whether the only argument is spread, so that the call can iterate it with no array between.
bool is_lone_spread(const ast::Call* node) {
  return node->has_spread && node->arguments.size() == 1 && !node->may_be_eval;
}

int register_count(const ast::Call* node) {
  return needs_list(node) ? 0 : static_cast<int>(node->arguments.size());
}

}  // namespace

void FunctionCompiler::evaluate_each(NodeList nodes, Register first) {
  for (size_t i = 0; i < nodes.size(); i++) evaluate_into(nodes[i], nth(first, i));
}

Register FunctionCompiler::argument_list(NodeList arguments, bool is_iterable) {
  if (is_iterable) return operand(arguments[0]->as<ast::Unary>()->operand);
  const Register list = allocate();
  array_literal(arguments, list);
  return list;
}

void FunctionCompiler::emit_call(Opcode opcode, Register to, Register first, size_t count,
                                 bool has_receiver) {
  most_used_ = std::max(most_used_, kHeaderSlots - first);
  auto& payload = out_.emit(opcode, {to})->payload_as<CallPayload>();
  payload.first = first;
  payload.count = count;
  payload.no_receiver = !has_receiver;
}

// A call that the source does not spell out.
void FunctionCompiler::call_method(Register to, Register receiver,
                                   absl::FunctionRef<void(Register)> load_function, Register argument) {
  const Temporaries temporaries(*this);
  const int count = argument == kNoRegister ? 2 : 3;
  const Register first = allocate(count);
  load_function(first);
  out_.move(nth(first, 1), receiver);
  if (argument != kNoRegister) out_.move(nth(first, 2), argument);
  emit_call(Opcode::kCall, to == kNoRegister ? first : to, first, count);
}

void FunctionCompiler::set_call_position(const ast::Call* node) {
  const Node* callee = node->callee;
  Span culprit = node->is(NodeKind::SuperCall) ? Span{node->start, node->position} : span_of(callee);
  if (callee->is(NodeKind::Index) && !callee->is_parenthesized && !node->is_optional &&
      span_of(callee->as<ast::Member>()->object).begin == callee->start) {
    culprit = {callee->start, node->position};
  }
  uint32_t position = node->start;
  if (node->is(NodeKind::Call) && !callee->is(NodeKind::Identifier)) {
    const bool is_named = callee->is(NodeKind::Member) || callee->is(NodeKind::PrivateMember);
    position = is_named ? callee->as<ast::Member>()->position : node->position;
  }
  out_.set_position(position, culprit);
}

// Says whether it has set `receiver`; if not, that is to be undefined.
bool FunctionCompiler::load_callee(Node* callee, Register to, Register receiver) {
  const Temporaries temporaries(*this);
  if (is_member(callee)) {
    const Reference place = reference(callee, nullptr, receiver);
    load(place, to);
    out_.move(receiver, place.kind == Reference::Kind::kSuper ? place.receiver : place.object);
    return true;
  }
  if (callee->is(NodeKind::OptionalChain) && is_member(callee->as<ast::Unary>()->operand)) {
    optional_chain([&] { load_callee(callee->as<ast::Unary>()->operand, to, receiver); },
                   [&] {
                     out_.load(to, Value());
                     out_.load(receiver, Value());
                   });
    return true;
  }
  if (callee->is(NodeKind::Identifier) && !is_static(callee->as<ast::Identifier>())) {
    const auto* name = callee->as<ast::Identifier>();
    load_variable_from(find_holder(name, receiver), name, to);
    return true;
  }
  evaluate_into(callee, to);
  return false;
}

void FunctionCompiler::call_if_eval(const ast::Call* node, Register to, Register callee, Register source,
                                    Action otherwise) {
  if (!node->may_be_eval) return otherwise();
  Label is_other;
  Label done;
  out_.branch<op::JumpIfEval>(false, is_other, callee);
  if (node->arguments.empty()) {
    out_.load(to, Value());
  } else {
    const ScopeInfo* scope = innermost_environment();
    out_.emit<op::DirectEval>(to, environment_register(scope), source) = {
        {&function_, scope}, script_, is_strict_, needs_list(node)};
  }
  out_.jump(done);
  out_.bind(is_other);
  otherwise();
  out_.bind(done);
}

void FunctionCompiler::call(ast::Call* node, Register to) {
  const NodeList arguments = node->arguments;
  // In a builtin, the arguments of `$call` are a call's range as they stand.
  if (script_->is_builtin && node->callee->is(NodeKind::Identifier) && !node->has_spread &&
      view_of(node->callee->as<ast::Identifier>()->name->text) == "$call") {
    const Register first = allocate(static_cast<int>(arguments.size()));
    evaluate_each(arguments, first);
    out_.set_position(node->start);
    return emit_call(Opcode::kCall, to, first, arguments.size());
  }

  const Register callee = allocate(2 + register_count(node));
  const Register receiver = nth(callee, 1);
  const bool has_receiver = load_callee(node->callee, callee, receiver);
  if (node->is_optional) out_.branch<op::JumpIfNullish>(true, *chain_end_, callee);
  if (needs_list(node)) {
    if (!has_receiver) out_.load(receiver, Value());
    const Register list = argument_list(arguments, is_lone_spread(node));
    set_call_position(node);
    return call_if_eval(node, to, callee, list, [&] {
      out_.emit<op::CallSpread>(to, callee, receiver, list).count = is_lone_spread(node);
    });
  }
  if (forward_arguments(node, to, callee)) return;
  evaluate_each(arguments, nth(callee, 2));
  set_call_position(node);
  call_if_eval(node, to, callee, nth(callee, 2),
               [&] { emit_call(Opcode::kCall, to, callee, 2 + arguments.size(), has_receiver); });
}

// `first` holds new.target and the next register the callee.
void FunctionCompiler::finish_construct(const ast::Call* node, Register to, Register first) {
  if (needs_list(node)) {
    const Register list = argument_list(node->arguments, is_lone_spread(node));
    set_call_position(node);
    out_.emit<op::ConstructSpread>(to, nth(first, 1), first, list).count = is_lone_spread(node);
    return;
  }
  evaluate_each(node->arguments, nth(first, 3));
  set_call_position(node);
  emit_call(Opcode::kConstruct, to, first, 3 + node->arguments.size());
}

void FunctionCompiler::construct(ast::Call* node, Register to) {
  const Register first = allocate(3 + register_count(node));
  evaluate_into(node->callee, nth(first, 1));
  out_.move(first, nth(first, 1));
  finish_construct(node, to, first);
}

void FunctionCompiler::super_call(ast::SuperCall* node, Register to) {
  const Register instance = scratch(to);
  {
    const Temporaries temporaries(*this);
    const Register first = allocate(3 + register_count(node));
    evaluate_into(node->new_target, first);
    out_.emit<op::GetPrototype>(nth(first, 1), evaluate(node->callee, nth(first, 1)));
    finish_construct(node, instance, first);
  }
  Variable* receiver = node->receiver->variable;
  Label is_first;
  out_.branch<op::JumpIfHole>(true, is_first, read(receiver, allocate()));
  throw_error(Failure::kSuperCalledTwice);
  out_.bind(is_first);
  write(receiver, instance);
  note_initialized(receiver);
  initialize_instance(instance);
  out_.move(to, instance);
}

void FunctionCompiler::import_call(const ast::Call* node, Register to) {
  const Register first = allocate(2);
  evaluate_each(node->arguments, first);
  if (node->arguments.size() == 1) out_.load(nth(first, 1), Value());
  out_.set_position(node->start);
  out_.emit<op::Import>(to, first, nth(first, 1)).script = script_;
}

}  // namespace tercel::compile
