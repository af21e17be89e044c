#include "ir/builder/builder.h"

namespace tercel::ir {

namespace {

Access binding_value(const Binding* binding) {
  return {offsetof(Binding, value), Width::kWord,
          place_between(Place::kFirstBinding, Place::kCount, binding->index() * 0x9E3779B1U >> 16)};
}

}  // namespace

Node* Builder::environment(Node* start, uint32_t depth) {
  Node* environment = unbox(start, kCellType, start->is(Op::kParameter) ? nullptr : anchor());
  for (; depth > 0; --depth) environment = load_cell(environment, field::kParent);
  return environment;
}

Node* Builder::visit_load_captured(const CapturedPayload& payload) {
  Node* owner = environment(input(0), payload.depth);
  const Access access = field::captured(payload.slot);
  if (const auto* known = payload.written_once ? constant_as<Environment>(owner) : nullptr) {
    const Value value = known->slot(payload.slot).get();
    if (!value.is_hole() && !value.is_undefined()) return constant(value);
  }
  if (payload.written_once && owner->is(Op::kAllocate)) {
    const auto field = std::find(owner->plan->fields.begin(), owner->plan->fields.end(), access);
    Node* value =
        field == owner->plan->fields.end() ? undefined() : owner->inputs[field - owner->plan->fields.begin()];
    if (!(value->type & (kHoleType | kUndefinedType)))
      return value->is(Op::kBox)    ? value->inputs[0]
             : value->is_constant() ? constant(value_of(value))
                                    : value;
  }
  return load(owner, access, Rep::kValue, kAnyType);
}

Node* Builder::visit_load_global(const GlobalPayload& payload) {
  const Binding* binding = &*payload.binding;
  if (exit_if_unreached(binding == &*runtime().unbound && !scope_->instruction->seen && !payload.for_typeof))
    return nullptr;
  if (binding->value.is_hole()) return generic();
  assume(Fact::state_of(binding));
  if (binding->state() == Binding::State::kConstant) return constant(binding->value.get());
  return load(cell(binding), binding_value(binding), Rep::kValue, kScriptType);
}

void Builder::visit_store_global(const GlobalPayload& payload) {
  const Binding* binding = &*payload.binding;
  if (exit_if_unreached(!scope_->instruction->seen && binding->state() != Binding::State::kMutable)) return;
  if (binding->state() != Binding::State::kMutable) {
    generic();
    return;
  }
  assume(Fact::state_of(binding));
  store(cell(binding), binding_value(binding), input(0));
}

void Builder::visit_check_initialized() {
  if (speculates()) {
    guard(invert(has_type(input(0), kHoleType)), Reason::kHole);
  } else {
    generic();
  }
}

Node* Builder::visit_coerce_this() {
  Node* receiver = input(0);
  if (receiver->type == kObjectType) return receiver;
  Node* global = constant(&*realm().global_object);
  if (is_within(receiver->type, kNullishType)) return global;
  if (!speculates() || !(receiver->type & kObjectType)) return unbox(generic(), kObjectType, anchor());
  if (!scope_->instruction->seen) return check(receiver, kObjectType);
  return choose(
      has_type(receiver, kNullishType), [&] { return global; }, [&] { return check(receiver, kObjectType); });
}

}  // namespace tercel::ir
