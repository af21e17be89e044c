// Calls and constructions.

#include "engine/compiler/calls.h"

#include <algorithm>

#include "engine/compiler/arguments.h"
#include "engine/compiler/assignments.h"
#include "engine/compiler/classes.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/literals.h"
#include "engine/compiler/variables.h"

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

// Whether a few arguments come before the only one that is spread, which then needs no array either.
bool spreads_only_last(const ast::Call* node) {
  constexpr size_t kMaxLeadingArguments = 8;
  const NodeList arguments = node->arguments;
  return arguments.size() > 1 && arguments.size() <= kMaxLeadingArguments + 1 && !node->may_be_eval &&
         std::ranges::find_if(arguments, [](const Node* each) { return each->is(NodeKind::Spread); }) ==
             arguments.end() - 1;
}

void keep_site_if_array(Unit& unit, const ast::Call* node, Register first) {
  if (node->callee->is(NodeKind::Identifier) && node->arguments.size() <= 1 &&
      is_spelled(node->callee->as<ast::Identifier>()->name->text, "Array"))
    unit.out.emit<op::KeepArraySite>() = {{first, 0}};
}

int register_count(const ast::Call* node) {
  return needs_list(node) ? 0 : static_cast<int>(node->arguments.size());
}

Register argument_list(Unit& unit, NodeList arguments, bool is_iterable) {
  if (is_iterable) return operand(unit, arguments[0]->as<ast::Unary>()->operand);
  const Register list = unit.registers.allocate();
  array_literal(unit, arguments, list);
  return list;
}

// Says whether it has set `receiver`; if not, that is to be undefined.
bool load_callee(Unit& unit, Node* callee, Register to, Register receiver) {
  const Temporaries temporaries(unit.registers);
  if (is_member(callee)) {
    const Reference place = reference(unit, callee, nullptr, receiver);
    load(unit, place, to);
    unit.out.move(receiver, place.kind == Reference::Kind::kSuper ? place.receiver : place.object);
    return true;
  }
  if (callee->is(NodeKind::OptionalChain) && is_member(callee->as<ast::Unary>()->operand)) {
    optional_chain(
        unit, [&] { load_callee(unit, callee->as<ast::Unary>()->operand, to, receiver); },
        [&] {
          unit.out.load(to, Literal::undefined());
          unit.out.load(receiver, Literal::undefined());
        });
    return true;
  }
  if (callee->is(NodeKind::Identifier) && !unit.scopes.is_static(callee->as<ast::Identifier>())) {
    const auto* name = callee->as<ast::Identifier>();
    load_variable_from(unit, find_holder(unit, name, receiver), name, to);
    return true;
  }
  evaluate_into(unit, callee, to);
  return false;
}

void call_if_eval(Unit& unit, const ast::Call* node, Register to, Register callee, Register source,
                  Action otherwise) {
  if (!node->may_be_eval) return otherwise();
  Label is_other;
  Label done;
  unit.out.branch<op::JumpIfEval>(false, is_other, callee);
  if (node->arguments.empty()) {
    unit.out.load(to, Literal::undefined());
  } else {
    const ScopeInfo* scope = unit.scopes.innermost_environment();
    unit.out.emit<op::DirectEval>(to, unit.scopes.environment_register(scope), source) = {
        {&unit.function, scope}, unit.is_strict, needs_list(node)};
  }
  unit.out.jump(done);
  unit.out.bind(is_other);
  otherwise();
  unit.out.bind(done);
}

// The receiver is in the register after the callee.
void call_spreading_last(Unit& unit, const ast::Call* node, Register to, Register callee) {
  const NodeList leading = node->arguments.first(node->arguments.size() - 1);
  const RangePayload range{unit.registers.allocate(static_cast<int>(leading.size())),
                           static_cast<uint16_t>(leading.size())};
  evaluate_each(unit, leading, range.first);
  const Register iterable = argument_list(unit, node->arguments.last(1), true);
  set_call_position(unit, node);
  unit.out.emit<op::CallSpreadLast>(to, callee, nth(callee, 1), iterable) = range;
}

// `first` holds new.target and the next register the callee.
void finish_construct(Unit& unit, const ast::Call* node, Register to, Register first) {
  if (needs_list(node)) {
    const Register list = argument_list(unit, node->arguments, is_lone_spread(node));
    set_call_position(unit, node);
    unit.out.emit<op::ConstructSpread>(to, nth(first, 1), first, list).count = is_lone_spread(node);
    return;
  }
  evaluate_each(unit, node->arguments, nth(first, 3));
  set_call_position(unit, node);
  emit_call(unit, Opcode::kConstruct, to, first, 3 + node->arguments.size());
  if (!node->is(NodeKind::SuperCall)) keep_site_if_array(unit, node, first);
}

}  // namespace

void evaluate_each(Unit& unit, NodeList nodes, Register first) {
  for (size_t i = 0; i < nodes.size(); i++) evaluate_into(unit, nodes[i], nth(first, i));
}

void emit_call(Unit& unit, Opcode opcode, Register to, Register first, size_t count, bool has_receiver) {
  unit.registers.reach(first - kHeaderSlots);
  auto& payload = unit.out.emit(opcode, {to})->payload_as<CallOperand>();
  payload.first = first;
  payload.count = count;
  payload.no_receiver = !has_receiver;
}

void call_method(Unit& unit, Register to, Register receiver, absl::FunctionRef<void(Register)> load_function,
                 Register argument) {
  const Temporaries temporaries(unit.registers);
  const int count = argument == kNoRegister ? 2 : 3;
  const Register first = unit.registers.allocate(count);
  load_function(first);
  unit.out.move(nth(first, 1), receiver);
  if (argument != kNoRegister) unit.out.move(nth(first, 2), argument);
  emit_call(unit, Opcode::kCall, to == kNoRegister ? first : to, first, count);
}

void set_call_position(Unit& unit, const ast::Call* node) {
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
  unit.out.set_position(position, culprit);
}

void call(Unit& unit, ast::Call* node, Register to) {
  const NodeList arguments = node->arguments;
  // In a builtin, the arguments of `$call` are a call's range as they stand.
  if (unit.is_builtin && node->callee->is(NodeKind::Identifier) && !node->has_spread &&
      is_spelled(node->callee->as<ast::Identifier>()->name->text, "$call")) {
    const Register first = unit.registers.allocate(static_cast<int>(arguments.size()));
    evaluate_each(unit, arguments, first);
    unit.out.set_position(node->start);
    return emit_call(unit, Opcode::kCall, to, first, arguments.size());
  }

  const Register callee = unit.registers.allocate(2 + register_count(node));
  const Register receiver = nth(callee, 1);
  const bool has_receiver = load_callee(unit, node->callee, callee, receiver);
  if (node->is_optional) unit.out.branch<op::JumpIfNullish>(true, *unit.chain_end, callee);
  if (needs_list(node)) {
    if (!has_receiver) unit.out.load(receiver, Literal::undefined());
    if (spreads_only_last(node)) return call_spreading_last(unit, node, to, callee);
    const Register list = argument_list(unit, arguments, is_lone_spread(node));
    set_call_position(unit, node);
    return call_if_eval(unit, node, to, callee, list, [&] {
      unit.out.emit<op::CallSpread>(to, callee, receiver, list).count = is_lone_spread(node);
    });
  }
  if (forward_arguments(unit, node, to, callee)) return;
  evaluate_each(unit, arguments, nth(callee, 2));
  set_call_position(unit, node);
  call_if_eval(unit, node, to, callee, nth(callee, 2),
               [&] { emit_call(unit, Opcode::kCall, to, callee, 2 + arguments.size(), has_receiver); });
  keep_site_if_array(unit, node, callee);
}

void construct(Unit& unit, ast::Call* node, Register to) {
  const Register first = unit.registers.allocate(3 + register_count(node));
  evaluate_into(unit, node->callee, nth(first, 1));
  unit.out.move(first, nth(first, 1));
  finish_construct(unit, node, to, first);
}

void super_call(Unit& unit, ast::SuperCall* node, Register to) {
  const Register instance = unit.registers.scratch(to);
  {
    const Temporaries temporaries(unit.registers);
    const Register first = unit.registers.allocate(3 + register_count(node));
    evaluate_into(unit, node->new_target, first);
    unit.out.emit<op::GetPrototype>(nth(first, 1), evaluate(unit, node->callee, nth(first, 1)));
    finish_construct(unit, node, instance, first);
  }
  Variable* receiver = node->receiver->variable;
  Label is_first;
  unit.out.branch<op::JumpIfHole>(true, is_first, read(unit, receiver, unit.registers.allocate()));
  throw_error(unit, Failure::kSuperCalledTwice);
  unit.out.bind(is_first);
  write(unit, receiver, instance);
  unit.checks.note_initialized(receiver);
  initialize_instance(unit, instance);
  unit.out.move(to, instance);
}

void import_call(Unit& unit, const ast::Call* node, Register to) {
  const Register first = unit.registers.allocate(2);
  evaluate_each(unit, node->arguments, first);
  if (node->arguments.size() == 1) unit.out.load(nth(first, 1), Literal::undefined());
  unit.out.set_position(node->start);
  unit.out.emit<op::Import>(to, first, nth(first, 1));
}

}  // namespace tercel::compile
