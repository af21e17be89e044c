// Destructuring.

#include "engine/compiler/patterns.h"

#include <algorithm>

#include "engine/compiler/assignments.h"
#include "engine/compiler/control_flow.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/literals.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {

using ast::Property;

namespace {

// `fetch` gets the value, after the target's own subexpressions have been evaluated.
void bind_element(Unit& unit, Node* element, absl::FunctionRef<void(Register)> fetch) {
  const Temporaries temporaries(unit.registers);
  const auto* with_default = element->is(NodeKind::Assign) ? element->as<ast::Binary>() : nullptr;
  Node* target = with_default ? with_default->left : element;
  Reference place;
  if (!is_pattern(target)) place = reference(unit, target, with_default ? with_default->right : nullptr);

  Register value = writable_register(unit, target);
  if (value != kNoRegister && with_default) {
    const auto* name = target->as<ast::Identifier>();
    if (name->access != ast::NameUse::Declare || name->variable->is_checked) value = kNoRegister;
  }
  if (value == kNoRegister) value = unit.registers.allocate();
  fetch(value);
  if (with_default) apply_default(unit, with_default, value);
  unit.out.set_position(target->start);
  is_pattern(target) ? bind(unit, target, value) : store(unit, place, value);
}

void bind_object(Unit& unit, const ast::Object* pattern, Register value) {
  const NodeList properties = pattern->properties;
  // Reading the first property makes the same check, if nothing can be seen to happen before that.
  const auto* first = properties.empty() ? nullptr : properties[0]->as<Property>();
  const Node* first_target = !first                               ? nullptr
                             : first->value->is(NodeKind::Assign) ? first->value->as<ast::Binary>()->left
                                                                  : first->value;
  if (!first || !first->key || first->is_computed || is_member(first_target) ||
      unit.scopes.has_dynamic_scope()) {
    Label is_coercible;
    unit.out.branch<op::JumpIfNullish>(false, is_coercible, value);
    throw_error(unit, Failure::kDestructureNullish);
    unit.out.bind(is_coercible);
  }

  const bool has_rest = first && properties.back()->as<Property>()->form == Property::Form::Spread;
  const size_t key_count = has_rest ? properties.size() - 1 : 0;
  const Register keys = unit.registers.allocate(static_cast<int>(std::max<size_t>(key_count, 1)));
  for (size_t i = 0; i < properties.size() && unit.limits.can_descend(); i++) {
    const auto* property = properties[i]->as<Property>();
    if (property->form == Property::Form::Spread) {
      return bind_element(unit, property->value, [&](Register to) {
        const Register rest = unit.registers.scratch(to);
        create_object(unit, {}, rest);
        unit.out.set_position(property->start);
        unit.out.emit<op::CopyProperties>(rest, value) = {keys, static_cast<uint16_t>(key_count)};
        unit.out.move(to, rest);
      });
    }
    Pooled name = plain_name(unit, property->key);
    const Register key = has_rest ? nth(keys, i) : keys;
    if (has_rest || !name) unit.out.move(key, evaluate_key(unit, property->key, key));
    bind_element(unit, property->value, [&](Register to) {
      unit.out.set_position(property->start);
      name ? get_property(unit, to, value, name)
           : init_cache(unit, unit.out.emit<op::GetElement>(to, value, key));
    });
  }
}

// The common pattern of plain local names, where only the iterator can throw.
void bind_array_of_registers(Unit& unit, const ast::Array* pattern, const Iteration& iteration) {
  const NodeList elements = pattern->elements;
  const Register skipped = unit.registers.allocate();
  const auto register_for = [&](const Node* element) {
    return element->is(NodeKind::Hole) ? skipped : writable_register(unit, element);
  };
  std::vector<Label> ended_at(elements.size());
  Label done;
  for (size_t i = 0; i < elements.size(); i++)
    step_iterator(unit, iteration, register_for(elements[i]), ended_at[i]);
  close_iterator(unit, iteration, false);
  unit.out.jump(done);
  for (size_t i = 0; i < elements.size(); i++) {
    unit.out.bind(ended_at[i]);
    unit.out.load(register_for(elements[i]), Literal::undefined());
  }
  unit.out.bind(done);
}

void bind_array(Unit& unit, const ast::Array* pattern, Register value) {
  const Iteration iteration = open_iterator(unit, value);
  const NodeList elements = pattern->elements;
  if (std::all_of(elements.begin(), elements.end(), [&](const Node* element) {
        return element->is(NodeKind::Hole) || writable_register(unit, element) != kNoRegister;
      })) {
    return bind_array_of_registers(unit, pattern, iteration);
  }

  // The hole once the iterator has ended or thrown, after which it is not closed.
  const Register item = constant_register(unit, Literal::undefined());
  const auto step = [&](Label& if_done) {
    unit.out.branch<op::JumpIfHole>(true, if_done, item);
    unit.out.load(item, Literal::hole());
    unit.out.set_position(pattern->start);
    step_iterator(unit, iteration, item, if_done);
  };
  const auto fetch_item = [&](Register to) {
    Label ended;
    Label done;
    step(ended);
    unit.out.move(to, item);
    unit.out.jump(done);
    unit.out.bind(ended);
    unit.out.load(to, Literal::undefined());
    unit.out.bind(done);
  };
  const auto fetch_rest = [&](Register to) {
    const Register rest = unit.registers.scratch(to);
    Label ended;
    array_literal(unit, {}, rest);
    const Assembler::LoopHeader header = unit.out.begin_loop();
    step(ended);
    unit.out.emit<op::AppendElements>(rest) = {item, 1};
    unit.out.end_loop(header);
    unit.out.bind(ended);
    unit.out.move(to, rest);
  };
  const auto close = [&](bool ignores_errors) {
    Label ended;
    unit.out.branch<op::JumpIfHole>(true, ended, item);
    close_iterator(unit, iteration, ignores_errors);
    unit.out.bind(ended);
  };

  Region region{unit.registers.allocate()};
  in_region(unit, region, [&] {
    for (Node* element : elements) {
      if (element->is(NodeKind::Hole)) {
        Label ended;
        step(ended);
        unit.out.bind(ended);
      } else if (element->is(NodeKind::Spread)) {
        bind_element(unit, element->as<ast::Unary>()->operand, fetch_rest);
      } else {
        bind_element(unit, element, fetch_item);
      }
    }
  });
  close(false);
  finish_region(unit, region, [&] { close(false); }, [&] { close(true); });
}

}  // namespace

void bind(Unit& unit, Node* target, Register value) {
  if (!unit.limits.can_descend()) return;
  const Temporaries temporaries(unit.registers);
  if (target->is(NodeKind::Array)) return bind_array(unit, target->as<ast::Array>(), value);
  if (target->is(NodeKind::Object)) return bind_object(unit, target->as<ast::Object>(), value);
  const Reference place = reference(unit, target);
  unit.out.set_position(target->start);
  store(unit, place, value);
}

void apply_default(Unit& unit, const ast::Binary* element, Register value) {
  Label has_value;
  unit.out.branch<op::JumpIfUndefined>(false, has_value, value);
  unit.out.move(value, evaluate_for(unit, element->left, element->right, value));
  unit.out.bind(has_value);
}

Iteration open_iterator(Unit& unit, Register iterable) {
  const Iteration iteration{iterable, unit.registers.allocate(), unit.registers.allocate()};
  unit.out.emit<op::IteratorOpen>(iteration.iterator, iterable);
  unit.out.emit<op::IteratorCursor>(iteration.cursor, iteration.iterator);
  return iteration;
}

void step_iterator(Unit& unit, const Iteration& iteration, Register item, Label& if_done) {
  unit.out.emit<op::IteratorStep>(item, iteration.iterable, iteration.iterator, iteration.cursor);
  unit.out.branch<op::JumpIfHole>(true, if_done, item);
  unit.out.emit<op::IteratorAdvance>(iteration.cursor, iteration.cursor);
}

void close_iterator(Unit& unit, const Iteration& iteration, bool ignores_errors) {
  unit.out.emit<op::IteratorClose>(iteration.iterable, iteration.iterator, iteration.cursor).count =
      ignores_errors;
}

}  // namespace tercel::compile
