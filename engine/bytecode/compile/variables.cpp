// Registers, scopes, and the variables in them.

#include <algorithm>

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/vm/realm.h"

namespace tercel::compile {
namespace {

using ast::Identifier;
using ast::ScopeKind;

// A register's number is 16 bits, and a range may be allocated on top of this many.
constexpr int kMaxRegisters = 32000;

// A module's captured variables are Binding cells, so its scope has no Environment.
bool is_real(const ScopeInfo* environment) { return environment->kind != ScopeKind::Module; }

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

}  // namespace

// Gives the lowest of `count` new registers.
Register FunctionCompiler::allocate(int count) {
  if (count > kMaxRegisters - used_) {
    fail("Too many variables and temporary values in a function (only 32000 allowed)");
    used_ = 0;
    count = std::min(count, kMaxRegisters);
  }
  used_ += count;
  most_used_ = std::max(most_used_, used_);
  if (std::cmp_less(locals_.size(), used_)) locals_.resize(used_);
  std::fill_n(locals_.begin() + used_ - count, count, nullptr);
  return static_cast<Register>(-used_);
}

Variable*& FunctionCompiler::variable_in(Register target) {
  return target < 0 ? locals_[-1 - target] : parameters_[target];
}

bool FunctionCompiler::is_temporary(Register target) {
  return target < 0 && (!variable_in(target) || target == initializing_);
}

void FunctionCompiler::place(Variable* variable, Register target) {
  variable->index = target;
  variable_in(target) = variable;
}

// Before its scope opens: lets a name that is being declared live in the register that holds its first value.
bool FunctionCompiler::adopt(Node* target, Register value) {
  if (!target->is(NodeKind::Identifier)) return false;
  const auto* name = target->as<Identifier>();
  if (name->access != ast::Access::Declare || name->variable->location != Location::Register) return false;
  place(name->variable, value);
  return true;
}

// The caller frees the registers that this allocates.
void FunctionCompiler::open_scope(ast::Scope* scope) {
  OpenScope open{scope};
  const ScopeInfo* environment = scope->environment;
  if (environment && is_real(environment)) {
    open.environment = allocate();
    out_.emit<op::NewEnvironment>(open.environment, environment_register(environment->outer)) = {
        static_cast<uint32_t>(environment->bindings.size()), environment->lexical_count};
    dynamic_scope_count_ += environment->is_dynamic;
  }
  scopes_.push_back(open);

  for (Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location != Location::Register || variable->index != kNoRegister) continue;
    const Register target = allocate();
    place(variable, target);
    if (variable->is_checked) {
      out_.load(target, Value::hole());
    } else if (variable->kind == BindingKind::Var && !variable->starts_as) {
      out_.start_undefined(target);
    }
  }
  const Temporaries temporaries(*this);
  if (scope->kind == ScopeKind::Body) {
    const Register spare = allocate();
    for (Variable* variable = scope->variables; variable; variable = variable->next) {
      if (variable->starts_as) write(variable, read(variable->starts_as, spare));
    }
  }
  if (environment && environment->is_dynamic && scope->kind != ScopeKind::With) {
    const Register object = allocate();
    out_.emit<op::NewBareObject>(object);
    store_slot(environment, environment->find(Word::DynamicObject), object);
  }
}

void FunctionCompiler::close_scope() {
  const ast::Scope* scope = scopes_.back().scope;
  if (scope->environment) dynamic_scope_count_ -= scope->environment->is_dynamic;
  for (Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location == Location::Register) variable->index = kNoRegister;
  }
  scopes_.pop_back();
}

void FunctionCompiler::hoist_functions(const ast::Scope* scope) {
  for (const ast::FunctionDeclaration* node = scope->functions; node; node = node->next) {
    const Temporaries temporaries(*this);
    Variable* variable = node->variable;
    const bool is_in_register = variable->location == Location::Register;
    if (is_in_register && !variable->is_used && !node->hoisted) continue;
    const Register function = is_in_register ? static_cast<Register>(variable->index) : allocate();
    closure(function, *node->summary, names().default_.as_string());
    out_.set_position(node->start);
    store_declared_function(variable, function, false);
  }
}

void FunctionCompiler::in_scope(ast::Scope* scope, Action body) {
  const Temporaries temporaries(*this);
  if (!scope || !scope->variables) return body();
  open_scope(scope);
  hoist_functions(scope);
  with_disposal(body);
  close_scope();
}

void FunctionCompiler::declare_globals(const ast::Scope* scope) {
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
  ValueArray* declarations = out_.keep(ValueArray::create(2 * variables.size()));
  for (size_t i = 0; i < variables.size(); i++) {
    declarations->set(2 * i, atom(variables[i]->name));
    declarations->set(2 * i + 1, Value::int32(static_cast<int32_t>(global_kind_of(variables[i]))));
  }
  out_.emit<op::DeclareGlobals>() = {declarations, scope->kind == ScopeKind::Eval};
}

// ECMA-262, EvalDeclarationInstantiation
void FunctionCompiler::declare_in_caller(const ast::Scope* scope) {
  const ScopeInfo* target = ast::variable_scope(function_.outer);
  if (!target) return declare_globals(scope);
  const Temporaries temporaries(*this);
  const Register object = allocate();
  load_hidden(object, target, Word::DynamicObject);
  for (const Variable* variable = scope->variables; variable; variable = variable->next) {
    if (variable->location != Location::Caller || find_in_caller(target, variable)) continue;
    out_.emit<op::DeclareBinding>(object).name = atom(variable->name);
  }
}

// Stores a function in the variable that declares it, past whatever hides that.
void FunctionCompiler::store_declared_function(Variable* variable, Register function, bool is_from_block) {
  const bool is_callers = variable->location == Location::Caller;
  if (!is_callers && variable->location != Location::Global) return initialize(variable, function);
  const ScopeInfo* target = is_callers ? ast::variable_scope(function_.outer) : nullptr;
  String* name = atom(variable->name);
  if (!target && is_from_block) {
    out_.emit<op::StoreHoistedGlobal>(function).name = name;
  } else if (!target) {
    out_.emit<op::StoreGlobal>(function) = {name, runtime().unbound, false, false};
  } else if (const ast::Binding* binding = find_in_caller(target, variable)) {
    store_slot(target, binding, function);
  } else {
    const Register object = allocate();
    load_hidden(object, target, Word::DynamicObject);
    out_.emit<op::SetBinding>(object, function) = {name, false};
  }
}

const ScopeInfo* FunctionCompiler::innermost_environment() const {
  for (size_t i = scopes_.size(); i-- > 0;) {
    if (scopes_[i].scope->environment) return scopes_[i].scope->environment;
  }
  return function_.outer;
}

// The register of one of this function's environments; for any other, that of the closure's.
Register FunctionCompiler::environment_register(const ScopeInfo* environment) const {
  if (!environment || environment->owner != &function_ || !is_real(environment)) return kEnvironmentRegister;
  for (size_t i = scopes_.size(); i-- > 0;) {
    if (scopes_[i].scope->environment == environment) return scopes_[i].environment;
  }
  TERCEL_UNREACHABLE();
}

std::pair<Register, CapturedPayload> FunctionCompiler::address_of(const ScopeInfo* environment,
                                                                  const ast::Binding* binding) {
  const Register start = environment_register(environment);
  uint32_t depth = 0;
  if (start == kEnvironmentRegister) {
    for (const ScopeInfo* scope = function_.outer; scope != environment; scope = scope->outer) depth++;
  }
  if (depth > UINT16_MAX) fail("Scopes are nested too deeply (only 65535 allowed)");
  return {start, {environment->slot_of(binding), static_cast<uint16_t>(depth), !binding->is_reassigned}};
}

void FunctionCompiler::load_slot(Register to, const ScopeInfo* environment, const ast::Binding* binding) {
  const auto [start, payload] = address_of(environment, binding);
  out_.emit<op::LoadCaptured>(to, start) = payload;
}

void FunctionCompiler::store_slot(const ScopeInfo* environment, const ast::Binding* binding, Register value) {
  const auto [start, payload] = address_of(environment, binding);
  out_.emit<op::StoreCaptured>(start, value) = payload;
}

// Loads the nearest hidden binding of this name, starting at `from`.
void FunctionCompiler::load_hidden(Register to, const ScopeInfo* from, Word word) {
  while (!from->find(word)) from = from->outer;
  load_slot(to, from, from->find(word));
}

// The scopes whose objects may hide what the name would otherwise mean, innermost first.
std::vector<const ScopeInfo*> FunctionCompiler::dynamic_scopes(const Identifier* name) const {
  std::vector<const ScopeInfo*> found;
  const Variable* variable = name->variable;
  if (dynamic_scope_count_ == 0 || name->access == ast::Access::Declare) return found;
  if (variable && variable->kind >= BindingKind::PrivateField) return found;
  const auto visit = [&](const ScopeInfo* scope, bool declares) {
    if (scope && scope->is_dynamic && (!declares || variable->kind == BindingKind::FunctionName)) {
      found.push_back(scope);
    }
    return declares;
  };
  for (size_t i = scopes_.size(); i-- > 0;) {
    if (visit(scopes_[i].scope->environment, variable && variable->scope == scopes_[i].scope)) return found;
  }
  for (const ScopeInfo* scope = function_.outer; scope; scope = scope->outer) {
    if (visit(scope, variable && variable->environment == scope)) break;
  }
  return found;
}

bool FunctionCompiler::is_static(const Identifier* name) const { return dynamic_scopes(name).empty(); }

// Gives a new register with the object that binds the name, or undefined; kNoRegister if there can be none.
// Otherwise `receiver`, if given, gets the `this` of a call of the name.
Register FunctionCompiler::find_holder(const Identifier* name, Register receiver) {
  const std::vector<const ScopeInfo*> scopes = dynamic_scopes(name);
  if (scopes.empty()) return kNoRegister;
  const Register holder = allocate();
  String* key = atom(name->name);
  Label found;
  out_.set_position(name->start);
  for (const ScopeInfo* scope : scopes) {
    const bool is_with = scope->kind == ScopeKind::With;
    load_hidden(holder, scope, Word::DynamicObject);
    if (receiver != kNoRegister) is_with ? out_.move(receiver, holder) : out_.load(receiver, Value());
    BindingTestPayload& test = out_.branch<op::JumpIfBinds>(true, found, holder);
    test.is_with = is_with;
    test.name = key;
  }
  out_.load(holder, Value());
  if (receiver != kNoRegister) out_.load(receiver, Value());
  out_.bind(found);
  return holder;
}

// The register that `node` simply names, if any. It may hold the hole.
Register FunctionCompiler::register_of(const Node* node) const {
  if (!node->is(NodeKind::Identifier) && !node->is(NodeKind::This) && !node->is(NodeKind::NewTarget)) {
    return kNoRegister;
  }
  const auto* name = node->as<Identifier>();
  if (!name->variable || name->variable->location != Location::Register || !is_static(name))
    return kNoRegister;
  return name->variable == deferred_arguments_ ? kNoRegister : static_cast<Register>(name->variable->index);
}

// The register, if writing it is all that an assignment to `target` does.
Register FunctionCompiler::writable_register(const Node* target) const {
  const Register result = register_of(target);
  if (result == kNoRegister) return result;
  const auto* name = target->as<Identifier>();
  if (name->access == ast::Access::Declare) return result;
  return name->needs_check || is_read_only(name->variable) ? kNoRegister : result;
}

bool FunctionCompiler::needs_check(const Identifier* name) {
  if (!name->needs_check) return false;
  const auto found = std::find(checked_variables_.begin(), checked_variables_.end(), name->variable);
  return found == checked_variables_.end() ||
         !out_.knows(static_cast<int>(found - checked_variables_.begin()));
}

void FunctionCompiler::note_initialized(const Variable* variable) {
  // A variable of a block is uninitialized again when that is next entered, but then so is what is known of
  // it: facts do not flow along a Loop.
  auto found = std::find(checked_variables_.begin(), checked_variables_.end(), variable);
  if (found == checked_variables_.end()) {
    if (checked_variables_.size() == kFollowedFacts) return;
    found = checked_variables_.insert(found, variable);
  }
  out_.learn(static_cast<int>(found - checked_variables_.begin()));
}

void FunctionCompiler::check_initialized(const Identifier* name, Register value) {
  out_.set_position(name->start);
  if (name->name->word == Word::This) {
    Label is_initialized;
    out_.branch<op::JumpIfHole>(false, is_initialized, value);
    throw_error(Failure::kThisBeforeSuper);
    out_.bind(is_initialized);
  } else {
    out_.emit<op::CheckInitialized>(value).name = atom(name->name);
  }
  note_initialized(name->variable);
}

// These two are for variables that are not global, and check nothing.
Register FunctionCompiler::read(Variable* variable, Register to) {
  if (variable == deferred_arguments_) return materialize_arguments();
  if (variable->location == Location::Register) return static_cast<Register>(variable->index);
  load_slot(to, variable->environment, binding_of(variable));
  return to;
}

void FunctionCompiler::write(Variable* variable, Register value) {
  if (variable->location == Location::Register)
    return out_.move(static_cast<Register>(variable->index), value);
  store_slot(variable->environment, binding_of(variable), value);
}

void FunctionCompiler::initialize(Variable* variable, Register value) {
  if (!is_global(variable)) {
    write(variable, value);
    if (variable->is_checked) note_initialized(variable);
    return;
  }
  Object* bindings = script_->bindings ? script_->bindings.get() : code_->realm().lexical_bindings.get();
  String* name = atom(variable->name);
  out_.emit<op::InitializeGlobal>(value) = {name, bindings};
}

Register FunctionCompiler::load_variable(const Identifier* name, Register to, bool for_typeof) {
  if (name->name->word == Word::This && function_.receiver_owner()->kind == ast::FunctionKind::Module) {
    out_.load(to, Value());
    return to;
  }
  if (is_global(name->variable)) {
    String* key = atom(name->name);
    out_.set_position(name->start);
    out_.emit<op::LoadGlobal>(to) = {key, runtime().unbound, for_typeof, is_strict_};
    return to;
  }
  if (!needs_check(name)) return read(name->variable, to);
  const Temporaries temporaries(*this);
  const Register value = read(name->variable, scratch(to));
  check_initialized(name, value);
  if (name->variable->location == Location::Register) return value;
  out_.move(to, value);
  return to;
}

Register FunctionCompiler::load_variable_from(Register holder, const Identifier* name, Register to,
                                              bool for_typeof) {
  if (holder == kNoRegister) return load_variable(name, to, for_typeof);
  String* key = atom(name->name);
  Label is_declared;
  Label done;
  out_.branch<op::JumpIfUndefined>(true, is_declared, holder);
  out_.emit<op::GetBinding>(to, holder) = {key, is_strict_};
  out_.jump(done);
  out_.bind(is_declared);
  out_.move(to, load_variable(name, to, for_typeof));
  out_.bind(done);
  return to;
}

void FunctionCompiler::store_variable(const Identifier* name, Register value) {
  Variable* variable = name->variable;
  if (name->access == ast::Access::Declare) return initialize(variable, value);
  if (is_global(variable)) {
    if (variable && variable->kind == BindingKind::Import) return throw_error(Failure::kAssignToConstant);
    String* key = atom(name->name);
    out_.emit<op::StoreGlobal>(value) = {key, runtime().unbound, false, is_strict_};
    return;
  }
  if (needs_check(name)) {
    const Temporaries temporaries(*this);
    check_initialized(name, read(variable, allocate()));
  }
  if (!is_read_only(variable)) return write(variable, value);
  if (is_strict_ || variable->kind != BindingKind::FunctionName) throw_error(Failure::kAssignToConstant);
}

void FunctionCompiler::store_variable_in(Register holder, const Identifier* name, Register value) {
  if (holder == kNoRegister) return store_variable(name, value);
  String* key = atom(name->name);
  Label is_declared;
  Label done;
  out_.branch<op::JumpIfUndefined>(true, is_declared, holder);
  out_.emit<op::SetBinding>(holder, value) = {key, is_strict_};
  out_.jump(done);
  out_.bind(is_declared);
  store_variable(name, value);
  out_.bind(done);
}

// Whether this is a name that strict code may find undeclared. A global that cannot be deleted never is.
bool FunctionCompiler::may_be_unresolvable(const Node* target) {
  if (!is_strict_ || !target->is(NodeKind::Identifier)) return false;
  const auto* name = target->as<Identifier>();
  if (name->variable || !is_static(name)) return false;
  const PropertyKey key = PropertyKey::from_string(atom(name->name));
  const std::optional<Property> property = code_->realm().global_object->find_own(key);
  return !code_->realm().lexical_bindings->find_own(key) &&
         (!property || (property->attributes & kConfigurable));
}

void FunctionCompiler::delete_variable(const Identifier* name, Register to) {
  Label done;
  if (const Register holder = find_holder(name); holder != kNoRegister) {
    Label is_declared;
    out_.branch<op::JumpIfUndefined>(true, is_declared, holder);
    out_.emit<op::DeleteElement>(to, holder, constant_register(atom(name->name)));
    out_.jump(done);
    out_.bind(is_declared);
  }
  if (is_global(name->variable)) {
    out_.emit<op::DeleteGlobal>(to).name = atom(name->name);
  } else {
    out_.load(to, Value::boolean(false));
  }
  out_.bind(done);
}

}  // namespace tercel::compile
