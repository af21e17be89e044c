// References, and the operators that write them.

#include "engine/bytecode/compile/function_compiler.h"

namespace tercel::compile {

using ast::Binary;
using ast::Identifier;
using ast::Member;

void FunctionCompiler::init_cache(PropertyCache& cache, String* name) const {
  cache.name = name;
  cache.strict = is_strict_;
}

void FunctionCompiler::get_property(Register to, Register object, String* name) {
  init_cache(out_.emit<op::GetProperty>(to, object), name);
}

// `later` will be evaluated before the reference is used. The object goes in `spare` if that is a temporary.
FunctionCompiler::Reference FunctionCompiler::reference(Node* target, const Node* later, Register spare) {
  using Kind = Reference::Kind;
  if (target->is(NodeKind::Identifier))
    return {Kind::kVariable, target, find_holder(target->as<Identifier>())};
  if (!is_member(target)) {
    discard(target);
    out_.set_position(target->start);
    throw_error(Failure::kAssignToCall);
    return {Kind::kInvalid, target};
  }

  auto* member = target->as<Member>();
  if (member->object->is(NodeKind::Super)) return super_reference(member);
  Reference place{Kind::kProperty, target};
  place.object = protect(protect(operand(member->object, spare), member->key), later);
  if (member->is_optional) out_.branch<op::JumpIfNullish>(true, *chain_end_, place.object);
  if (member->is(NodeKind::PrivateMember) &&
      member->key->as<Identifier>()->variable->kind != BindingKind::PrivateField) {
    place.kind = Kind::kPrivateMethod;
    return place;
  }
  place.name = member->key ? plain_name(member->key) : atom(member->name);
  if (!place.name) {
    place.kind = Kind::kElement;
    place.key = protect(operand(member->key), later);
  }
  return place;
}

FunctionCompiler::Reference FunctionCompiler::super_reference(Member* node) {
  Reference place{Reference::Kind::kSuper, node};
  place.receiver = operand(node->object);
  if (node->key) {
    place.key = lasting_operand(node->key);
  } else {
    place.name = atom(node->name);
  }
  const FunctionSummary& method = *function_.receiver_owner();
  place.object = allocate();
  load_hidden(place.object, method.outer, method.is_static ? Word::StaticHome : Word::Home);
  out_.emit<op::GetPrototype>(place.object, place.object);
  return place;
}

// For a reference that is both read and written: an object that is its key must be converted only once.
void FunctionCompiler::convert_key_once(Reference& place) {
  if (place.key == kNoRegister || is_primitive(place.node->as<Member>()->key)) return;
  const Register key = scratch(place.key);
  Label has_object;
  Label done;
  out_.move(key, place.key);
  place.key = key;
  out_.set_position(place.node->as<Member>()->position);
  out_.branch<op::JumpIfObject>(false, done, key);
  out_.branch<op::JumpIfNullish>(false, has_object, place.object);
  throw_error(Failure::kIndexNullish);
  out_.bind(has_object);
  out_.emit<op::ToPropertyKey>(key, key);
  out_.bind(done);
}

Register FunctionCompiler::load(const Reference& place, Register to) {
  using Kind = Reference::Kind;
  if (is_member(place.node)) out_.set_position(place.node->as<Member>()->position);
  switch (place.kind) {
    case Kind::kVariable: return load_variable_from(place.object, place.node->as<Identifier>(), to);
    case Kind::kProperty: get_property(to, place.object, place.name); break;
    case Kind::kElement: init_cache(out_.emit<op::GetElement>(to, place.object, place.key)); break;
    case Kind::kPrivateMethod: load_private_method(place, to); break;
    case Kind::kSuper:
      if (place.name) {
        init_cache(out_.emit<op::GetSuperProperty>(to, place.object, place.receiver), place.name);
      } else {
        out_.emit<op::GetSuperElement>(to, place.object, place.key, place.receiver);
      }
      break;
    case Kind::kInvalid: break;
  }
  return to;
}

// The caller has set the position.
void FunctionCompiler::store(const Reference& place, Register value) {
  using Kind = Reference::Kind;
  const Temporaries temporaries(*this);
  switch (place.kind) {
    case Kind::kVariable: store_variable_in(place.object, place.node->as<Identifier>(), value); break;
    case Kind::kProperty: init_cache(out_.emit<op::SetProperty>(place.object, value), place.name); break;
    case Kind::kElement: init_cache(out_.emit<op::SetElement>(place.object, place.key, value)); break;
    case Kind::kPrivateMethod: store_private_method(place, value); break;
    case Kind::kSuper: {
      const Register key = place.name ? constant_register(place.name) : place.key;
      out_.emit<op::SetSuperElement>(place.object, key, place.receiver, value).count = is_strict_;
      break;
    }
    case Kind::kInvalid: break;
  }
}

// Evaluates what is assigned to `target`, after which an anonymous function is named.
Register FunctionCompiler::evaluate_for(const Node* target, Node* value, Register to) {
  if (!is_anonymous_function(value)) return evaluate(value, to);
  if (target->is(NodeKind::Identifier) && !target->is_parenthesized) {
    const ast::Name* name = target->as<Identifier>()->name;
    return evaluate_named(value, to,
                          name->word == Word::DefaultExport ? String::intern("default") : atom(name));
  }
  const Span span = span_of(target);
  if (!value->is(NodeKind::Function) || span.begin == span.end) return evaluate(value, to);
  std::u16string path = script_->source->view().substring(span.begin, span.end).to_utf16();
  if (path.starts_with(u"this.")) path.erase(0, std::u16string_view(u"this.").size());
  constexpr std::u16string_view kPrototype = u".prototype.";
  if (const size_t found = path.find(kPrototype); found != std::u16string::npos) {
    path.erase(found, kPrototype.size() - 1);
  }
  closure(to, *value->as<ast::Function>()->summary, nullptr, String::create(std::u16string_view(path)));
  return to;
}

// This and the next three give the register of the result, which may be a new temporary.
Register FunctionCompiler::assign_to(Node* target, Node* value, Register to) {
  if (is_pattern(target)) {
    const Register source = lasting_operand(value);
    blame(value);
    bind(target, source);
    return source;
  }
  if (const Register own = writable_register(target); own != kNoRegister) {
    const auto* name = target->as<Identifier>();
    const bool is_declared = name->access == ast::Access::Declare;
    {
      const Override unread(initializing_, is_declared && !name->variable->is_checked ? own : initializing_);
      out_.move(own, evaluate_for(target, value, own));
    }
    if (is_declared) initialize(name->variable, own);
    return own;
  }
  const Reference place = reference(target, value);
  // It is too late if evaluating the value declares the name.
  String* doubtful = may_be_unresolvable(target) ? atom(target->as<Identifier>()->name) : nullptr;
  const Register is_declared = doubtful ? allocate() : kNoRegister;
  if (doubtful) out_.emit<op::HasGlobal>(is_declared).name = doubtful;
  const Register result = evaluate_for(target, value, scratch(to));
  out_.set_position(is_member(target) ? target->as<Member>()->position : target->start);
  if (doubtful) {
    Label can_store;
    out_.branch<op::JumpIfTruthy>(true, can_store, is_declared);
    throw_error(Failure::kNotDefined, doubtful);
    out_.bind(can_store);
  }
  store(place, result);
  return result;
}

Register FunctionCompiler::assign(Binary* node, Register to) {
  if (node->operation == Token::Assign) return assign_to(node->left, node->right, to);
  if (ast::is_short_circuit(node->operation)) return assign_logical(node, to);
  Reference place = reference(node->left, node->right);
  convert_key_once(place);
  const Register own = writable_register(node->left);
  const Register spare = scratch(to);
  const Register left = protect(load(place, spare), node->right);
  const Register result = own != kNoRegister ? own : spare;
  operate(node, result, left, operand(node->right, left == spare ? kNoRegister : spare));
  store(place, result);
  return result;
}

Register FunctionCompiler::assign_logical(Binary* node, Register to) {
  Reference place = reference(node->left, node->right);
  convert_key_once(place);
  const Register result = scratch(to);
  Label done;
  out_.move(result, load(place, result));
  branch_if_short_circuit(node->operation, result, done);
  out_.move(result, evaluate_for(node->left, node->right, result));
  out_.set_position(node->position);
  store(place, result);
  out_.bind(done);
  return result;
}

// `to` is kNoRegister if the result is unused.
Register FunctionCompiler::update(ast::Unary* node, Register to) {
  const Opcode opcode = node->operation == Token::Increment ? Opcode::kIncrement : Opcode::kDecrement;
  const bool gives_old_value = node->is(NodeKind::Postfix) && to != kNoRegister;
  Reference place = reference(node->operand);
  convert_key_once(place);
  const Register spare = scratch(to);
  Register old_value = load(place, spare);
  out_.set_position(node->start);
  if (gives_old_value) {
    out_.emit<op::ToNumeric>(spare, old_value);
    old_value = spare;
  }
  Register new_value = writable_register(node->operand);
  if (new_value == kNoRegister) new_value = gives_old_value ? allocate() : spare;
  out_.emit(opcode, {new_value, old_value});
  store(place, new_value);
  return gives_old_value ? old_value : new_value;
}

}  // namespace tercel::compile
