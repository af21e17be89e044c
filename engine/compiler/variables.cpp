// Registers, scopes, and the variables in them.

#include "engine/compiler/variables.h"

#include <algorithm>

#include "engine/compiler/arguments.h"
#include "engine/compiler/control_flow.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"

namespace tercel::compile {
namespace {

using ast::Identifier;
using ast::ScopeKind;

// Whether the variable is reached by its name, through LoadGlobal.
bool is_global(const Variable* variable) {
  return !variable || variable->location == Location::Global ||
         (variable->location == Location::Environment && variable->environment &&
          !is_real(variable->environment));
}

const ast::Binding* binding_of(const Variable* variable) {
  return &variable->environment->bindings[variable->index];
}

bool is_read_only(const Variable* variable) {
  return variable->kind == BindingKind::Const || variable->kind == BindingKind::Import ||
         variable->kind == BindingKind::FunctionName;
}

GlobalKind global_kind_of(const Variable* variable) {
  switch (variable->kind) {
    case BindingKind::Var: return variable->is_only_hoisted ? GlobalKind::kHoisted : GlobalKind::kVar;
    case BindingKind::Function: return GlobalKind::kFunction;
    case BindingKind::Const: return GlobalKind::kConst;
    default: return GlobalKind::kLet;
  }
}

// The binding that a `var` of a sloppy eval shares with the function that called it, or null.
const ast::Binding* find_in_caller(const ScopeInfo* scope, const Variable* variable) {
  const ast::Binding* binding = scope->find(variable->name);
  return binding && binding->kind != BindingKind::FunctionName ? binding : nullptr;
}

void check_initialized(Unit& unit, const ast::Identifier* name, Register value) {
  unit.out.set_position(name->start);
  if (name->name->word == Word::This) {
    Label is_initialized;
    unit.out.branch<op::JumpIfHole>(false, is_initialized, value);
    throw_error(unit, Failure::kThisBeforeSuper);
    unit.out.bind(is_initialized);
  } else {
    unit.out.emit<op::CheckInitialized>(value).name = unit.constants.text(name->name);
  }
  unit.checks.note_initialized(name->variable);
}

void store_variable(Unit& unit, const ast::Identifier* name, Register value) {
  Variable* variable = name->variable;
  if (name->access == ast::NameUse::Declare) return initialize(unit, variable, value);
  if (is_global(variable)) {
    if (variable && variable->kind == BindingKind::Import)
      return throw_error(unit, Failure::kAssignToConstant);
    Pooled key = unit.constants.text(name->name);
    unit.out.emit<op::StoreGlobal>(value) = {key, false, unit.is_strict};
    return;
  }
  if (unit.checks.is_needed(name)) {
    const Temporaries temporaries(unit.registers);
    check_initialized(unit, name, read(unit, variable, unit.registers.allocate()));
  }
  if (!is_read_only(variable)) return write(unit, variable, value);
  if (unit.is_strict || variable->kind != BindingKind::FunctionName)
    throw_error(unit, Failure::kAssignToConstant);
}

}  // namespace

bool adopt(Unit& unit, Node* target, Register value) {
  if (!target->is(NodeKind::Identifier)) return false;
  const auto* name = target->as<Identifier>();
  if (name->access != ast::NameUse::Declare || name->variable->location != Location::Register) return false;
  unit.registers.place(name->variable, value);
  return true;
}

void open_scope(Unit& unit, ast::Scope* scope) {
  Register own = kNoRegister;
  const ScopeInfo* environment = scope->environment;
  if (environment && is_real(environment)) {
    own = unit.registers.allocate();
    unit.out.emit<op::NewEnvironment>(own, unit.scopes.environment_register(environment->outer)) = {
        static_cast<uint32_t>(environment->bindings.size()), environment->lexical_count};
  }
  unit.scopes.enter(scope, own);

  for (Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location != Location::Register || variable->index != kNoRegister) continue;
    const Register target = unit.registers.allocate();
    unit.registers.place(variable, target);
    if (variable->is_checked) {
      unit.out.load(target, Literal::hole());
    } else if (variable->kind == BindingKind::Var && !variable->starts_as) {
      unit.out.start_undefined(target);
    }
  }
  const Temporaries temporaries(unit.registers);
  if (scope->kind == ScopeKind::Body) {
    const Register spare = unit.registers.allocate();
    for (Variable* variable = scope->variables; variable; variable = variable->next) {
      if (variable->starts_as) write(unit, variable, read(unit, variable->starts_as, spare));
    }
  }
  if (environment && environment->is_dynamic && scope->kind != ScopeKind::With) {
    const Register object = unit.registers.allocate();
    unit.out.emit<op::NewBareObject>(object);
    store_slot(unit, environment, environment->find(Word::DynamicObject), object);
  }
}

void hoist_functions(Unit& unit, const ast::Scope* scope) {
  for (const ast::FunctionDeclaration* node = scope->functions; node; node = node->next) {
    const Temporaries temporaries(unit.registers);
    Variable* variable = node->variable;
    const bool is_in_register = variable->location == Location::Register;
    if (is_in_register && !variable->is_used && !node->hoisted) continue;
    const Register function =
        is_in_register ? static_cast<Register>(variable->index) : unit.registers.allocate();
    closure(unit, function, *node->summary, unit.constants.text("default"));
    unit.out.set_position(node->start);
    store_declared_function(unit, variable, function, false);
  }
}

void in_scope(Unit& unit, ast::Scope* scope, Action body) {
  const Temporaries temporaries(unit.registers);
  if (!scope || !scope->variables) return body();
  open_scope(unit, scope);
  hoist_functions(unit, scope);
  with_disposal(unit, body);
  unit.scopes.leave();
}

void declare_globals(Unit& unit, const ast::Scope* scope) {
  std::vector<const Variable*> variables;
  for (const Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location == Location::Global || variable->location == Location::Caller) {
      variables.push_back(variable);
    }
  }
  if (variables.empty()) return;
  std::sort(variables.begin(), variables.end(), [](const Variable* a, const Variable* b) {
    return std::pair(global_kind_of(a), a->position) < std::pair(global_kind_of(b), b->position);
  });
  std::vector<Literal> declarations;
  for (const Variable* variable : variables) {
    declarations.emplace_back(unit.constants.text(variable->name));
    declarations.push_back(Literal::int32(static_cast<int32_t>(global_kind_of(variable))));
  }
  unit.out.emit<op::DeclareGlobals>() = {unit.constants.list(declarations), scope->kind == ScopeKind::Eval};
}

void declare_in_caller(Unit& unit, const ast::Scope* scope) {
  const ScopeInfo* target = ast::variable_scope(unit.function.outer);
  if (!target) return declare_globals(unit, scope);
  const Temporaries temporaries(unit.registers);
  const Register object = unit.registers.allocate();
  load_hidden(unit, object, target, Word::DynamicObject);
  for (const Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location != Location::Caller || find_in_caller(target, variable)) continue;
    unit.out.emit<op::DeclareBinding>(object).name = unit.constants.text(variable->name);
  }
}

void store_declared_function(Unit& unit, Variable* variable, Register function, bool is_from_block) {
  const bool is_callers = variable->location == Location::Caller;
  if (!is_callers && variable->location != Location::Global) return initialize(unit, variable, function);
  const ScopeInfo* target = is_callers ? ast::variable_scope(unit.function.outer) : nullptr;
  Pooled name = unit.constants.text(variable->name);
  if (!target && is_from_block) {
    unit.out.emit<op::StoreHoistedGlobal>(function).name = name;
  } else if (!target) {
    unit.out.emit<op::StoreGlobal>(function) = {name, false, false};
  } else if (const ast::Binding* binding = find_in_caller(target, variable)) {
    store_slot(unit, target, binding, function);
  } else {
    const Register object = unit.registers.allocate();
    load_hidden(unit, object, target, Word::DynamicObject);
    unit.out.emit<op::SetBinding>(object, function) = {name, false};
  }
}

void load_slot(Unit& unit, Register to, const ScopeInfo* environment, const ast::Binding* binding) {
  const auto [start, payload] = unit.scopes.address_of(environment, binding);
  unit.out.emit<op::LoadCaptured>(to, start) = payload;
}

void store_slot(Unit& unit, const ScopeInfo* environment, const ast::Binding* binding, Register value) {
  const auto [start, payload] = unit.scopes.address_of(environment, binding);
  unit.out.emit<op::StoreCaptured>(start, value) = payload;
}

void load_hidden(Unit& unit, Register to, const ScopeInfo* from, Word word) {
  while (!from->find(word)) from = from->outer;
  load_slot(unit, to, from, from->find(word));
}

Register find_holder(Unit& unit, const Identifier* name, Register receiver) {
  const std::vector<const ScopeInfo*> scopes = unit.scopes.dynamic_scopes(name);
  if (scopes.empty()) return kNoRegister;
  const Register holder = unit.registers.allocate();
  Pooled key = unit.constants.text(name->name);
  Label found;
  unit.out.set_position(name->start);
  for (const ScopeInfo* scope : scopes) {
    const bool is_with = scope->kind == ScopeKind::With;
    load_hidden(unit, holder, scope, Word::DynamicObject);
    if (receiver != kNoRegister)
      is_with ? unit.out.move(receiver, holder) : unit.out.load(receiver, Literal::undefined());
    BindingTestOperand& test = unit.out.branch<op::JumpIfBinds>(true, found, holder);
    test.is_with = is_with;
    test.name = key;
  }
  unit.out.load(holder, Literal::undefined());
  if (receiver != kNoRegister) unit.out.load(receiver, Literal::undefined());
  unit.out.bind(found);
  return holder;
}

Register register_of(Unit& unit, const Node* node) {
  if (!node->is(NodeKind::Identifier) && !node->is(NodeKind::This) && !node->is(NodeKind::NewTarget)) {
    return kNoRegister;
  }
  const auto* name = node->as<Identifier>();
  if (!name->variable || name->variable->location != Location::Register || !unit.scopes.is_static(name))
    return kNoRegister;
  return name->variable == unit.deferred_arguments ? kNoRegister
                                                   : static_cast<Register>(name->variable->index);
}

Register writable_register(Unit& unit, const Node* target) {
  const Register result = register_of(unit, target);
  if (result == kNoRegister) return result;
  const auto* name = target->as<Identifier>();
  if (name->access == ast::NameUse::Declare) return result;
  return name->needs_check || is_read_only(name->variable) ? kNoRegister : result;
}

Register read(Unit& unit, Variable* variable, Register to) {
  if (variable == unit.deferred_arguments) return materialize_arguments(unit);
  if (variable->location == Location::Register) return static_cast<Register>(variable->index);
  load_slot(unit, to, variable->environment, binding_of(variable));
  return to;
}

void write(Unit& unit, Variable* variable, Register value) {
  if (variable->location == Location::Register)
    return unit.out.move(static_cast<Register>(variable->index), value);
  store_slot(unit, variable->environment, binding_of(variable), value);
}

void initialize(Unit& unit, Variable* variable, Register value) {
  if (!is_global(variable)) {
    write(unit, variable, value);
    if (variable->is_checked) unit.checks.note_initialized(variable);
    return;
  }
  Pooled name = unit.constants.text(variable->name);
  unit.out.emit<op::InitializeGlobal>(value) = {name};
}

Register load_variable(Unit& unit, const Identifier* name, Register to, bool for_typeof) {
  if (name->name->word == Word::This && unit.function.receiver_owner()->kind == ast::FunctionKind::Module) {
    unit.out.load(to, Literal::undefined());
    return to;
  }
  if (is_global(name->variable)) {
    Pooled key = unit.constants.text(name->name);
    unit.out.set_position(name->start);
    unit.out.emit<op::LoadGlobal>(to) = {key, for_typeof, unit.is_strict};
    return to;
  }
  if (!unit.checks.is_needed(name)) return read(unit, name->variable, to);
  const Temporaries temporaries(unit.registers);
  const Register value = read(unit, name->variable, unit.registers.scratch(to));
  check_initialized(unit, name, value);
  if (name->variable->location == Location::Register) return value;
  unit.out.move(to, value);
  return to;
}

Register load_variable_from(Unit& unit, Register holder, const Identifier* name, Register to,
                            bool for_typeof) {
  if (holder == kNoRegister) return load_variable(unit, name, to, for_typeof);
  Pooled key = unit.constants.text(name->name);
  Label is_declared;
  Label done;
  unit.out.branch<op::JumpIfUndefined>(true, is_declared, holder);
  unit.out.emit<op::GetBinding>(to, holder) = {key, unit.is_strict};
  unit.out.jump(done);
  unit.out.bind(is_declared);
  unit.out.move(to, load_variable(unit, name, to, for_typeof));
  unit.out.bind(done);
  return to;
}

void store_variable_in(Unit& unit, Register holder, const Identifier* name, Register value) {
  if (holder == kNoRegister) return store_variable(unit, name, value);
  Pooled key = unit.constants.text(name->name);
  Label is_declared;
  Label done;
  unit.out.branch<op::JumpIfUndefined>(true, is_declared, holder);
  unit.out.emit<op::SetBinding>(holder, value) = {key, unit.is_strict};
  unit.out.jump(done);
  unit.out.bind(is_declared);
  store_variable(unit, name, value);
  unit.out.bind(done);
}

bool may_be_unresolvable(Unit& unit, const Node* target) {
  if (!unit.is_strict || !target->is(NodeKind::Identifier)) return false;
  const auto* name = target->as<Identifier>();
  return !name->variable && unit.scopes.is_static(name);
}

void delete_variable(Unit& unit, const Identifier* name, Register to) {
  Label done;
  if (const Register holder = find_holder(unit, name); holder != kNoRegister) {
    Label is_declared;
    unit.out.branch<op::JumpIfUndefined>(true, is_declared, holder);
    unit.out.emit<op::DeleteElement>(to, holder, constant_register(unit, unit.constants.text(name->name)));
    unit.out.jump(done);
    unit.out.bind(is_declared);
  }
  if (is_global(name->variable)) {
    unit.out.emit<op::DeleteGlobal>(to).name = unit.constants.text(name->name);
  } else {
    unit.out.load(to, Literal::boolean(false));
  }
  unit.out.bind(done);
}

}  // namespace tercel::compile
