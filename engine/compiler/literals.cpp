// Arrays, objects, templates and the other literals.

#include "engine/compiler/literals.h"

#include <algorithm>

#include "engine/base/numbers.h"
#include "engine/compiler/assignments.h"
#include "engine/compiler/calls.h"
#include "engine/compiler/classes.h"
#include "engine/compiler/expressions.h"
#include "engine/compiler/functions.h"
#include "engine/compiler/variables.h"

namespace tercel::compile {
namespace {

using ast::Property;

// An array literal is built from this many registers at a time.
constexpr size_t kElementsPerChunk = 32;

// A literal of constants is copied from the pool if its length lies between these. The optimizer keeps the
// elements of a shorter one apart, and a longer one might not fit under the memory limit.
constexpr size_t kMinCopiedElements = 31;
constexpr size_t kMaxCopiedElements = 8192;

// Nothing, unless the literal is to be copied.
Pooled constant_elements(Unit& unit, NodeList elements) {
  if (elements.size() < kMinCopiedElements || elements.size() > kMaxCopiedElements) return {};
  std::vector<Literal> items;
  for (const Node* element : elements) {
    const std::optional<Literal> item = constant_of(unit, element);
    if (!item) return {};
    items.push_back(*item);
  }
  return unit.constants.list(items);
}

// How many of the first elements go in one range.
size_t chunk_size(NodeList elements) {
  const NodeList most = elements.first(std::min(elements.size(), kElementsPerChunk));
  return std::find_if(most.begin(), most.end(), [](const Node* node) { return node->is(NodeKind::Spread); }) -
         most.begin();
}

MethodKind method_kind(const Property* property) {
  if (property->form == Property::Form::Method) return MethodKind::kMethod;
  return property->form == Property::Form::Getter ? MethodKind::kGetter : MethodKind::kSetter;
}

// The text of a key that is not computed.
Pooled key_text(Unit& unit, const Node* key) {
  if (key->is(NodeKind::Number)) return unit.constants.text_of_number(key->as<ast::Number>()->value);
  return key->is(NodeKind::String) ? unit.constants.text(key->as<ast::String>()->value)
                                   : unit.constants.text(key->as<ast::Identifier>()->name);
}

bool starts_with_spread(NodeList properties) {
  return !properties.empty() && properties[0]->as<Property>()->form == Property::Form::Spread;
}

// Gives the number of properties that it has dealt with.
size_t clone_object(Unit& unit, const Property* spread, Register object) {
  const Temporaries temporaries(unit.registers);
  const Register source = operand(unit, spread->value);
  unit.out.set_position(spread->start);
  unit.out.emit<op::CloneObject>(object, source);
  return 1;
}

void define_property(Unit& unit, Register object, const ast::Property* property) {
  const Temporaries temporaries(unit.registers);
  switch (property->form) {
    case Property::Form::Spread: {
      const Register source = operand(unit, property->value);
      unit.out.set_position(property->start);
      unit.out.emit<op::CopyProperties>(object, source) = {object, 0};
      return;
    }
    case Property::Form::Prototype:
      unit.out.emit<op::SetPrototype>(object, operand(unit, property->value));
      return;
    case Property::Form::Getter:
    case Property::Form::Setter: return define_method(unit, object, property, true);
    default: return define_value(unit, object, property->key, property->is_computed, property->value);
  }
}

}  // namespace

bool is_anonymous_function(const Node* node) {
  if (node->is(NodeKind::Function)) return !node->as<ast::Function>()->summary->name;
  return node->is(NodeKind::Class) && !node->as<ast::Class>()->binding;
}

Register evaluate_named(Unit& unit, Node* node, Register to, Pooled name) {
  if (!is_anonymous_function(node)) return evaluate(unit, node, to);
  if (node->is(NodeKind::Class)) {
    class_literal(unit, node->as<ast::Class>(), to, name);
  } else {
    closure(unit, to, *node->as<ast::Function>()->summary, name);
  }
  return to;
}

void array_literal(Unit& unit, NodeList elements, Register to) {
  if (const Pooled list = constant_elements(unit, elements)) {
    unit.out.set_position(elements[0]->start);
    unit.out.emit<op::NewConstantArray>(to).list = list;
    return;
  }
  const Temporaries temporaries(unit.registers);
  const Register array = chunk_size(elements) == elements.size() ? to : unit.registers.scratch(to);
  for (bool exists = false; !exists || !elements.empty(); exists = true) {
    const Temporaries chunk(unit.registers);
    const size_t count = chunk_size(elements);
    if (exists && count == 0) {
      Node* iterable = elements[0]->as<ast::Unary>()->operand;
      const Register value = operand(unit, iterable);
      blame(unit, iterable);
      elements = elements.subspan(1);
      unit.out.emit<op::AppendSpread>(array, value).count = chunk_size(elements);
      continue;
    }
    const RangePayload range{unit.registers.allocate(static_cast<int>(count)), static_cast<uint16_t>(count)};
    evaluate_each(unit, elements.first(count), range.first);
    if (exists) {
      unit.out.emit<op::AppendElements>(array) = range;
    } else {
      if (count > 0) unit.out.set_position(elements[0]->start);
      unit.out.emit<op::NewArray>(array) = {range};
    }
    elements = elements.subspan(count);
  }
  unit.out.move(to, array);
}

Pooled plain_name(Unit& unit, const Node* key) {
  if (!key->is(NodeKind::String)) return {};
  return parse_array_index(key->as<ast::String>()->value) ? Pooled() : key_text(unit, key);
}

Pooled method_name(Unit& unit, const Property* property) {
  Pooled key = key_text(unit, property->key);
  if (property->form == Property::Form::Method) return key;
  const std::u16string text =
      (property->form == Property::Form::Getter ? u"get " : u"set ") + unit.constants.text_of(key).to_utf16();
  return unit.constants.joined_text(text);
}

Register evaluate_key(Unit& unit, Node* key, Register to) {
  const Register value = evaluate(unit, key, to);
  if (is_primitive(key)) return value;
  unit.out.set_position(key->start);
  unit.out.emit<op::ToPropertyKey>(to, value);
  return to;
}

size_t create_object(Unit& unit, NodeList properties, Register to) {
  const Temporaries temporaries(unit.registers);
  Pooled keys[ObjectLiteralOperand::kMaxCount];
  size_t count = 0;
  for (; count < std::min(properties.size(), std::size(keys)); count++) {
    const auto* property = properties[count]->as<Property>();
    if (property->form != Property::Form::Value && property->form != Property::Form::Method) break;
    const Pooled name = plain_name(unit, property->key);
    if (!name || std::find(keys, keys + count, name) != keys + count) break;
    keys[count] = name;
  }
  const RangePayload range{unit.registers.allocate(static_cast<int>(count)), static_cast<uint16_t>(count)};
  for (size_t i = 0; i < count; i++) {
    const Register slot = nth(range.first, i);
    unit.out.move(slot, evaluate_named(unit, properties[i]->as<Property>()->value, slot, keys[i]));
  }
  const Pooled list = count == 0 ? Pooled() : unit.constants.list(std::vector<Literal>(keys, keys + count));
  if (count > 0) unit.out.set_position(properties[0]->start);
  unit.out.emit<op::NewObject>(to) = {range, list};
  return count;
}

void object_literal(Unit& unit, const ast::Object* node, Register to) {
  const NodeList properties = node->properties;
  const bool is_simple = !node->scope && properties.empty();
  const Register object = is_simple ? to : unit.registers.scratch(to);
  in_scope(unit, node->scope, [&] {
    const size_t defined = starts_with_spread(properties)
                               ? clone_object(unit, properties[0]->as<Property>(), object)
                               : create_object(unit, properties, object);
    if (node->scope) write(unit, node->scope->variables, object);
    for (const Node* property : properties.subspan(defined))
      define_property(unit, object, property->as<Property>());
  });
  unit.out.move(to, object);
}

void define_value(Unit& unit, Register object, Node* key, bool is_computed, Node* value) {
  Pooled name = plain_name(unit, key);
  const Register key_value =
      name ? kNoRegister : protect(unit, evaluate_key(unit, key, unit.registers.allocate()), value);
  Register result = unit.registers.allocate();
  if (!value) {
    unit.out.load(result, Literal::undefined());
  } else if (!is_anonymous_function(value)) {
    result = evaluate(unit, value, result);
  } else if (name || !is_computed) {
    evaluate_named(unit, value, result, key_text(unit, key));
  } else if (value->is(NodeKind::Class)) {
    class_literal(unit, value->as<ast::Class>(), result, {}, key_value);
  } else {
    evaluate(unit, value, result);
    unit.out.emit<op::SetFunctionName>(result, key_value);
  }
  unit.out.set_position(key->start);
  if (name) {
    init_cache(unit, unit.out.emit<op::DefineProperty>(object, result), name);
  } else {
    init_cache(unit, unit.out.emit<op::DefineElement>(object, key_value, result));
  }
}

void define_method(Unit& unit, Register object, const Property* property, bool is_enumerable) {
  const Register key = evaluate_key(unit, property->key, unit.registers.allocate());
  const Register function = unit.registers.allocate();
  closure(unit, function, *property->value->as<ast::Function>()->summary,
          property->is_computed ? Pooled() : method_name(unit, property));
  unit.out.set_position(property->start);
  unit.out.emit<op::DefineMethod>(object, key, function) = {method_kind(property), is_enumerable,
                                                            property->is_computed};
}

void template_literal(Unit& unit, const ast::Template* node, Register to) {
  const Register result = unit.registers.scratch(to);
  const Register spare = unit.registers.allocate();
  bool is_started = false;
  // Calls `produce` with the register for the next part, and appends that.
  const auto append = [&](auto produce) {
    produce(is_started ? spare : result);
    if (std::exchange(is_started, true)) unit.out.emit<op::Add>(result, result, spare);
  };
  for (size_t i = 0; i < node->pieces.size(); i++) {
    const ast::Text text = node->pieces[i].cooked;
    if (text.length() != 0 || node->substitutions.empty())
      append([&](Register part) { unit.out.load(part, unit.constants.text(text)); });
    if (i == node->substitutions.size()) break;
    append([&](Register part) {
      const Register value = evaluate(unit, node->substitutions[i], part);
      unit.out.set_position(node->substitutions[i]->start);
      unit.out.emit<op::ToString>(part, value);
    });
  }
  unit.out.move(to, result);
}

void template_object(Unit& unit, const ast::Template* node, Register to) {
  std::vector<Literal> texts;
  for (const ast::TemplatePiece& piece : node->pieces) {
    texts.push_back(piece.is_cooked ? unit.constants.text(piece.cooked) : Literal::undefined());
    texts.emplace_back(unit.constants.text(piece.raw));
  }
  unit.out.load(to, unit.constants.template_object(texts));
}

void regexp_literal(Unit& unit, const ast::RegExp* node, Register to) {
  const Literal values[] = {unit.constants.text(node->pattern), unit.constants.text(node->flags),
                            Literal::undefined()};
  unit.out.set_position(node->start);
  unit.out.emit<op::NewRegExp>(to).list = unit.constants.list(values);
}

}  // namespace tercel::compile
