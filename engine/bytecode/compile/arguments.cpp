// `arguments`. Where the function allows, the object is not made until something needs it:
// `arguments.length`, `arguments[i]` and `f.apply(x, arguments)` read the frame instead.

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/vm/runtime.h"

namespace tercel::compile {

void FunctionCompiler::bind_arguments() {
  Variable* variable = body_.arguments;
  const bool is_in_register = variable->location == Location::Register;
  const Register object = is_in_register ? static_cast<Register>(variable->index) : allocate();
  if (function_.can_defer_arguments && is_in_register && variable->kind == BindingKind::Arguments &&
      !variable->is_reassigned && coroutine_ == kNoRegister) {
    deferred_arguments_ = variable;
    return out_.load(object, Value::hole());
  }
  create_arguments(object);
  write(variable, object);
}

void FunctionCompiler::create_arguments(Register to) {
  if (!function_.has_mapped_arguments || function_.parameter_count == 0) {
    out_.emit<op::NewArguments>(to).count = !function_.is_strict && function_.has_simple_parameters;
    return;
  }
  const ScopeInfo* environment = body_.scope->environment;
  if (!parameter_slots_) {
    parameter_slots_ = out_.keep(ValueArray::create(function_.parameter_count));
    std::vector<bool> is_mapped(environment->bindings.size());
    for (size_t i = function_.parameter_count; i-- > 0;) {
      const int32_t slot = body_.parameters[i]->as<ast::Identifier>()->variable->index;
      parameter_slots_->set(i, is_mapped[slot] ? Value() : Value::int32(slot));
      is_mapped[slot] = true;
    }
  }
  out_.emit<op::NewMappedArguments>(to, environment_register(environment)).values = parameter_slots_;
}

Register FunctionCompiler::materialize_arguments() {
  const auto object = static_cast<Register>(deferred_arguments_->index);
  Label exists;
  out_.branch<op::JumpIfHole>(false, exists, object);
  create_arguments(object);
  out_.bind(exists);
  return object;
}

bool FunctionCompiler::is_deferred_arguments(const Node* node) const {
  return deferred_arguments_ && node->is(NodeKind::Identifier) &&
         node->as<ast::Identifier>()->variable == deferred_arguments_ &&
         is_static(node->as<ast::Identifier>());
}

// Compiles a read of `arguments.length` or `arguments[key]`. False if this is neither.
bool FunctionCompiler::read_arguments(Node* node, Register to) {
  const auto* member = node->as<ast::Member>();
  const bool is_length = node->is(NodeKind::Member) && member->name->word == Word::Length;
  if (!is_deferred_arguments(member->object) || (!is_length && !node->is(NodeKind::Index))) return false;
  const auto object = static_cast<Register>(deferred_arguments_->index);
  const Register key = is_length ? kNoRegister : operand(member->key);
  const Register result = is_length ? to : scratch(to);
  Label exists;
  Label done;
  out_.set_position(member->position);
  if (deferred_arguments_->is_inspected) out_.branch<op::JumpIfHole>(false, exists, object);
  if (is_length) {
    out_.emit<op::ArgumentCount>(result);
    out_.jump(done);
    out_.bind(exists);
    get_property(result, object, names().length.as_string());
  } else {
    out_.emit<op::LoadArgument>(result, key);
    out_.branch<op::JumpIfHole>(false, done, result);
    create_arguments(object);
    out_.bind(exists);
    init_cache(out_.emit<op::GetElement>(result, object, key));
  }
  out_.bind(done);
  out_.move(to, result);
  return true;
}

// Compiles the rest of `f.apply(x, arguments)`, whose range has its callee and receiver. False for any other
// call.
bool FunctionCompiler::forward_arguments(const ast::Call* node, Register to, Register callee) {
  if (!node->callee->is(NodeKind::Member) || node->callee->as<ast::Member>()->name->word != Word::Apply ||
      node->arguments.size() != 2 || !is_deferred_arguments(node->arguments[1])) {
    return false;
  }
  Label is_other;
  Label done;
  evaluate_into(node->arguments[0], nth(callee, 2));
  set_call_position(node);
  out_.branch<op::JumpIfHole>(false, is_other, deferred_arguments_->index);
  out_.branch<op::JumpIfApply>(false, is_other, callee, nth(callee, 1));
  out_.emit<op::ForwardArguments>(to, nth(callee, 1), nth(callee, 2));
  out_.jump(done);
  out_.bind(is_other);
  out_.move(nth(callee, 3), materialize_arguments());
  emit_call(Opcode::kCall, to, callee, 4);
  out_.bind(done);
  return true;
}

}  // namespace tercel::compile
