// Destructuring.

#include <algorithm>

#include "engine/bytecode/compile/function_compiler.h"

namespace tercel::compile {

using ast::Property;

// Assigns or initializes a target that has no default. Nothing in the target may write `value`.
void FunctionCompiler::bind(Node* target, Register value) {
  if (!can_descend()) return;
  const Temporaries temporaries(*this);
  if (target->is(NodeKind::Array)) return bind_array(target->as<ast::Array>(), value);
  if (target->is(NodeKind::Object)) return bind_object(target->as<ast::Object>(), value);
  const Reference place = reference(target);
  out_.set_position(target->start);
  store(place, value);
}

void FunctionCompiler::apply_default(const ast::Binary* element, Register value) {
  Label has_value;
  out_.branch<op::JumpIfUndefined>(false, has_value, value);
  out_.move(value, evaluate_for(element->left, element->right, value));
  out_.bind(has_value);
}

// `fetch` gets the value, after the target's own subexpressions have been evaluated.
void FunctionCompiler::bind_element(Node* element, absl::FunctionRef<void(Register)> fetch) {
  const Temporaries temporaries(*this);
  const auto* with_default = element->is(NodeKind::Assign) ? element->as<ast::Binary>() : nullptr;
  Node* target = with_default ? with_default->left : element;
  Reference place;
  if (!is_pattern(target)) place = reference(target, with_default ? with_default->right : nullptr);

  Register value = writable_register(target);
  if (value != kNoRegister && with_default) {
    const auto* name = target->as<ast::Identifier>();
    if (name->access != ast::Access::Declare || name->variable->is_checked) value = kNoRegister;
  }
  if (value == kNoRegister) value = allocate();
  fetch(value);
  if (with_default) apply_default(with_default, value);
  out_.set_position(target->start);
  is_pattern(target) ? bind(target, value) : store(place, value);
}

void FunctionCompiler::bind_object(const ast::Object* pattern, Register value) {
  const NodeList properties = pattern->properties;
  // Reading the first property makes the same check, if nothing can be seen to happen before that.
  const auto* first = properties.empty() ? nullptr : properties[0]->as<Property>();
  const Node* first_target = !first                               ? nullptr
                             : first->value->is(NodeKind::Assign) ? first->value->as<ast::Binary>()->left
                                                                  : first->value;
  if (!first || !first->key || first->is_computed || is_member(first_target) || dynamic_scope_count_ != 0) {
    Label is_coercible;
    out_.branch<op::JumpIfNullish>(false, is_coercible, value);
    throw_error(Failure::kDestructureNullish);
    out_.bind(is_coercible);
  }

  const bool has_rest = first && properties.back()->as<Property>()->form == Property::Form::Spread;
  const size_t key_count = has_rest ? properties.size() - 1 : 0;
  const Register keys = allocate(static_cast<int>(std::max<size_t>(key_count, 1)));
  for (size_t i = 0; i < properties.size() && can_descend(); i++) {
    const auto* property = properties[i]->as<Property>();
    if (property->form == Property::Form::Spread) {
      return bind_element(property->value, [&](Register to) {
        const Register rest = scratch(to);
        create_object({}, rest);
        out_.set_position(property->start);
        out_.emit<op::CopyProperties>(rest, value) = {keys, static_cast<uint16_t>(key_count)};
        out_.move(to, rest);
      });
    }
    String* name = plain_name(property->key);
    const Register key = has_rest ? nth(keys, i) : keys;
    if (has_rest || !name) out_.move(key, evaluate_key(property->key, key));
    bind_element(property->value, [&](Register to) {
      out_.set_position(property->start);
      name ? get_property(to, value, name) : init_cache(out_.emit<op::GetElement>(to, value, key));
    });
  }
}

FunctionCompiler::Iteration FunctionCompiler::open_iterator(Register iterable) {
  const Iteration iteration{iterable, allocate(), allocate()};
  out_.emit<op::IteratorOpen>(iteration.iterator, iterable);
  out_.emit<op::IteratorCursor>(iteration.cursor, iteration.iterator);
  return iteration;
}

void FunctionCompiler::step_iterator(const Iteration& iteration, Register item, Label& if_done) {
  out_.emit<op::IteratorStep>(item, iteration.iterable, iteration.iterator, iteration.cursor);
  out_.branch<op::JumpIfHole>(true, if_done, item);
  out_.emit<op::IteratorAdvance>(iteration.cursor, iteration.cursor);
}

void FunctionCompiler::close_iterator(const Iteration& iteration, bool ignores_errors) {
  out_.emit<op::IteratorClose>(iteration.iterable, iteration.iterator, iteration.cursor).count =
      ignores_errors;
}

// The common pattern of plain local names, where only the iterator can throw.
void FunctionCompiler::bind_array_of_registers(const ast::Array* pattern, const Iteration& iteration) {
  const NodeList elements = pattern->elements;
  const Register skipped = allocate();
  const auto register_for = [&](const Node* element) {
    return element->is(NodeKind::Hole) ? skipped : writable_register(element);
  };
  std::vector<Label> ended_at(elements.size());
  Label done;
  for (size_t i = 0; i < elements.size(); i++)
    step_iterator(iteration, register_for(elements[i]), ended_at[i]);
  close_iterator(iteration, false);
  out_.jump(done);
  for (size_t i = 0; i < elements.size(); i++) {
    out_.bind(ended_at[i]);
    out_.load(register_for(elements[i]), Value());
  }
  out_.bind(done);
}

void FunctionCompiler::bind_array(const ast::Array* pattern, Register value) {
  const Iteration iteration = open_iterator(value);
  const NodeList elements = pattern->elements;
  if (std::all_of(elements.begin(), elements.end(), [&](const Node* element) {
        return element->is(NodeKind::Hole) || writable_register(element) != kNoRegister;
      })) {
    return bind_array_of_registers(pattern, iteration);
  }

  // The hole once the iterator has ended or thrown, after which it is not closed.
  const Register item = constant_register(Value());
  const auto step = [&](Label& if_done) {
    out_.branch<op::JumpIfHole>(true, if_done, item);
    out_.load(item, Value::hole());
    out_.set_position(pattern->start);
    step_iterator(iteration, item, if_done);
  };
  const auto fetch_item = [&](Register to) {
    Label ended;
    Label done;
    step(ended);
    out_.move(to, item);
    out_.jump(done);
    out_.bind(ended);
    out_.load(to, Value());
    out_.bind(done);
  };
  const auto fetch_rest = [&](Register to) {
    const Register rest = scratch(to);
    Label ended;
    array_literal({}, rest);
    const Assembler::LoopHeader header = out_.begin_loop();
    step(ended);
    out_.emit<op::AppendElements>(rest) = {item, 1};
    out_.end_loop(header);
    out_.bind(ended);
    out_.move(to, rest);
  };
  const auto close = [&](bool ignores_errors) {
    Label ended;
    out_.branch<op::JumpIfHole>(true, ended, item);
    close_iterator(iteration, ignores_errors);
    out_.bind(ended);
  };

  Region region{allocate()};
  in_region(region, [&] {
    for (Node* element : elements) {
      if (element->is(NodeKind::Hole)) {
        Label ended;
        step(ended);
        out_.bind(ended);
      } else if (element->is(NodeKind::Spread)) {
        bind_element(element->as<ast::Unary>()->operand, fetch_rest);
      } else {
        bind_element(element, fetch_item);
      }
    }
  });
  close(false);
  finish_region(region, [&] { close(false); }, [&] { close(true); });
}

}  // namespace tercel::compile
