// Loads and stores variables, and folds those that are known to be constant.

#include "ir/builder/variables.h"

#include "engine/vm/operations/globals.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

namespace {

MemoryAccess binding_value(const Binding* binding) {
  return {offsetof(Binding, value), Width::kWord,
          place_between(Place::kFirstBinding, Place::kCount, binding->index() * 0x9E3779B1U >> 16)};
}

// As for `typeof window`, in a host that has none.
bool assume_undeclared(Builder& b, Name* name) {
  const Script& script = *b.cursor.code().script;
  const PropertyKey key = PropertyKey::from_name(name);
  if (script.is_builtin || find_global(script, key)) return false;
  script.realm->lexical_bindings->make_watched();
  return assume_absent(b, script.realm->lexical_bindings, key) &&
         assume_absent(b, script.realm->global_object, key);
}

}  // namespace

Node* environment(Builder& b, Node* start, uint32_t depth) {
  Node* environment = unbox(b, start, kCellType, start->is(Op::kParameter) ? nullptr : anchor(b));
  for (; depth > 0; --depth) environment = load_cell(b, environment, field::kParent);
  return environment;
}

Node* visit_load_captured(Builder& b, const CapturedPayload& payload) {
  Node* owner = environment(b, b.registers.input(0), payload.depth);
  const MemoryAccess access = field::captured(payload.slot);
  if (const auto* known = payload.written_once ? constant_as<Environment>(owner) : nullptr) {
    const Value value = known->slot(payload.slot).get();
    if (!value.is_hole() && !value.is_undefined()) return constant(b, value);
  }
  if (payload.written_once && owner->is(Op::kAllocate)) {
    const auto field = std::find(owner->plan->fields.begin(), owner->plan->fields.end(), access);
    Node* value = field == owner->plan->fields.end() ? undefined(b)
                                                     : owner->inputs[field - owner->plan->fields.begin()];
    if (!(value->type & (kHoleType | kUndefinedType)))
      return value->is(Op::kBox)    ? value->inputs[0]
             : value->is_constant() ? constant(b, value_of(value))
                                    : value;
  }
  return load(b, owner, access, Rep::kValue, kAnyType);
}

Node* read_binding(Builder& b, const Binding& binding) {
  if (binding.value.is_hole()) return nullptr;
  b.assume(Fact::state_of(&binding));
  if (binding.state() == Binding::State::kConstant) return constant(b, binding.value.get());
  return load(b, cell(b, &binding), binding_value(&binding), Rep::kValue, kScriptType);
}

bool write_binding(Builder& b, const Binding& binding, Node* value) {
  if (binding.state() != Binding::State::kMutable) return false;
  b.assume(Fact::state_of(&binding));
  store(b, cell(b, &binding), binding_value(&binding), value);
  return true;
}

Node* visit_load_global(Builder& b, const GlobalPayload& payload) {
  const Binding* binding = &*payload.binding;
  if (exit_if_unreached(b, binding == &*runtime().unbound && !payload.has_run && !payload.for_typeof))
    return nullptr;
  if (payload.for_typeof && binding->value.is_hole() && assume_undeclared(b, payload.name))
    return undefined(b);
  Node* value = read_binding(b, *binding);
  return value ? value : generic(b);
}

void visit_store_global(Builder& b, const GlobalPayload& payload) {
  const Binding* binding = &*payload.binding;
  if (exit_if_unreached(b, !payload.has_run && binding->state() != Binding::State::kMutable)) return;
  if (!write_binding(b, *binding, b.registers.input(0))) generic(b);
}

void visit_check_initialized(Builder& b) {
  if (b.cursor.speculates()) {
    guard(b, invert(b, has_type(b, b.registers.input(0), kHoleType)), Reason::kHole);
  } else {
    generic(b);
  }
}

Node* visit_coerce_this(Builder& b) {
  Node* receiver = b.registers.input(0);
  if (receiver->type == kObjectType) return receiver;
  Node* global = constant(b, &*b.cursor.realm().global_object);
  if (is_within(receiver->type, kNullishType)) return global;
  if (!b.cursor.speculates() || !(receiver->type & kObjectType))
    return unbox(b, generic(b), kObjectType, anchor(b));
  if (!b.cursor.instruction().payload_as<ReachFeedback>().was_reached) return check(b, receiver, kObjectType);
  return choose(
      b, has_type(b, receiver, kNullishType), [&] { return global; },
      [&] { return check(b, receiver, kObjectType); });
}

}  // namespace tercel::ir
