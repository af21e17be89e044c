// Arrays, objects, templates and the other literals.

#include <algorithm>

#include "engine/bytecode/compile/function_compiler.h"
#include "engine/value/bigint.h"
#include "engine/vm/operations.h"

namespace tercel::compile {
namespace {

using ast::Property;

// An array literal is built from this many registers at a time.
constexpr size_t kElementsPerChunk = 32;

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

}  // namespace

bool is_anonymous_function(const Node* node) {
  if (node->is(NodeKind::Function)) return !node->as<ast::Function>()->summary->name;
  return node->is(NodeKind::Class) && !node->as<ast::Class>()->binding;
}

Register FunctionCompiler::evaluate_named(Node* node, Register to, String* name) {
  if (!is_anonymous_function(node)) return evaluate(node, to);
  if (node->is(NodeKind::Class)) {
    class_literal(node->as<ast::Class>(), to, name);
  } else {
    closure(to, *node->as<ast::Function>()->summary, name);
  }
  return to;
}

void FunctionCompiler::array_literal(NodeList elements, Register to) {
  const Temporaries temporaries(*this);
  const Register array = chunk_size(elements) == elements.size() ? to : scratch(to);
  for (bool exists = false; !exists || !elements.empty(); exists = true) {
    const Temporaries chunk(*this);
    const size_t count = chunk_size(elements);
    if (exists && count == 0) {
      Node* iterable = elements[0]->as<ast::Unary>()->operand;
      const Register value = operand(iterable);
      blame(iterable);
      out_.emit<op::AppendSpread>(array, value);
      elements = elements.subspan(1);
      continue;
    }
    const RangePayload range{allocate(static_cast<int>(count)), static_cast<uint16_t>(count)};
    evaluate_each(elements.first(count), range.first);
    if (exists) {
      out_.emit<op::AppendElements>(array) = range;
    } else {
      if (count > 0) out_.set_position(elements[0]->start);
      out_.emit<op::NewArray>(array) = {range, nullptr};
    }
    elements = elements.subspan(count);
  }
  out_.move(to, array);
}

// The text of a key that is not computed.
String* FunctionCompiler::key_text(const Node* key) {
  if (key->is(NodeKind::Number)) return out_.keep(number_to_string(key->as<ast::Number>()->value));
  return key->is(NodeKind::String) ? atom(key->as<ast::String>()->value)
                                   : atom(key->as<ast::Identifier>()->name);
}

// The key as a PropertyCache wants it, if it is a string literal and not an array index. Otherwise null.
String* FunctionCompiler::plain_name(const Node* key) {
  if (!key->is(NodeKind::String)) return nullptr;
  String* name = key_text(key);
  return PropertyKey::from_string(name).is_index() ? nullptr : name;
}

String* FunctionCompiler::method_name(const Property* property) {
  String* key = key_text(property->key);
  if (property->form == Property::Form::Method) return key;
  const std::u16string text =
      (property->form == Property::Form::Getter ? u"get " : u"set ") + key->view().to_utf16();
  return out_.keep(String::create(std::u16string_view(text)));
}

Register FunctionCompiler::evaluate_key(Node* key, Register to) {
  const Register value = evaluate(key, to);
  if (is_primitive(key)) return value;
  out_.set_position(key->start);
  out_.emit<op::ToPropertyKey>(to, value);
  return to;
}

// Makes an object with as many of the first properties as NewObject can take, and says how many that is.
size_t FunctionCompiler::create_object(NodeList properties, Register to) {
  const Temporaries temporaries(*this);
  Value keys[ObjectLiteralPayload::kMaxCount];
  size_t count = 0;
  for (; count < std::min(properties.size(), std::size(keys)); count++) {
    const auto* property = properties[count]->as<Property>();
    if (property->form != Property::Form::Value && property->form != Property::Form::Method) break;
    const String* name = plain_name(property->key);
    if (!name || std::find(keys, keys + count, Value(name)) != keys + count) break;
    keys[count] = name;
  }
  const RangePayload range{allocate(static_cast<int>(count)), static_cast<uint16_t>(count)};
  for (size_t i = 0; i < count; i++) {
    const Register slot = nth(range.first, i);
    out_.move(slot, evaluate_named(properties[i]->as<Property>()->value, slot, keys[i].as_string()));
  }
  const ValueArray* list = count == 0 ? nullptr : out_.keep(ValueArray::create(Values(keys, count), count));
  if (count > 0) out_.set_position(properties[0]->start);
  out_.emit<op::NewObject>(to) = {range, list, nullptr};
  return count;
}

void FunctionCompiler::object_literal(const ast::Object* node, Register to) {
  const NodeList properties = node->properties;
  const bool is_simple = !node->scope && properties.empty();
  const Register object = is_simple ? to : scratch(to);
  in_scope(node->scope, [&] {
    const size_t defined = create_object(properties, object);
    if (node->scope) write(node->scope->variables, object);
    for (const Node* property : properties.subspan(defined))
      define_property(object, property->as<Property>());
  });
  out_.move(to, object);
}

void FunctionCompiler::define_property(Register object, const Property* property) {
  const Temporaries temporaries(*this);
  switch (property->form) {
    case Property::Form::Spread: {
      const Register source = operand(property->value);
      out_.set_position(property->start);
      out_.emit<op::CopyProperties>(object, source) = {object, 0};
      return;
    }
    case Property::Form::Prototype: out_.emit<op::SetPrototype>(object, operand(property->value)); return;
    case Property::Form::Getter:
    case Property::Form::Setter: return define_method(object, property, true);
    default: return define_value(object, property->key, property->is_computed, property->value);
  }
}

// A data property or a field. `value` is null for a field without one.
void FunctionCompiler::define_value(Register object, Node* key, bool is_computed, Node* value) {
  String* name = plain_name(key);
  const Register key_value = name ? kNoRegister : protect(evaluate_key(key, allocate()), value);
  Register result = allocate();
  if (!value) {
    out_.load(result, Value());
  } else if (!is_anonymous_function(value)) {
    result = evaluate(value, result);
  } else if (name || !is_computed) {
    evaluate_named(value, result, key_text(key));
  } else if (value->is(NodeKind::Class)) {
    class_literal(value->as<ast::Class>(), result, nullptr, key_value);
  } else {
    evaluate(value, result);
    out_.emit<op::SetFunctionName>(result, key_value);
  }
  out_.set_position(key->start);
  if (name) {
    init_cache(out_.emit<op::DefineProperty>(object, result), name);
  } else {
    init_cache(out_.emit<op::DefineElement>(object, key_value, result));
  }
}

void FunctionCompiler::define_method(Register object, const Property* property, bool is_enumerable) {
  const Register key = evaluate_key(property->key, allocate());
  const Register function = allocate();
  closure(function, *property->value->as<ast::Function>()->summary,
          property->is_computed ? nullptr : method_name(property));
  out_.set_position(property->start);
  out_.emit<op::DefineMethod>(object, key, function) = {method_kind(property), is_enumerable,
                                                        property->is_computed};
}

void FunctionCompiler::template_literal(const ast::Template* node, Register to) {
  const Register result = scratch(to);
  const Register spare = allocate();
  bool is_started = false;
  // Calls `produce` with the register for the next part, and appends that.
  const auto append = [&](auto produce) {
    produce(is_started ? spare : result);
    if (std::exchange(is_started, true)) out_.emit<op::Add>(result, result, spare);
  };
  for (size_t i = 0; i < node->pieces.size(); i++) {
    const ast::Text text = node->pieces[i].cooked;
    if (text.length() != 0 || node->substitutions.empty())
      append([&](Register part) { out_.load(part, atom(text)); });
    if (i == node->substitutions.size()) break;
    append([&](Register part) {
      const Register value = evaluate(node->substitutions[i], part);
      out_.set_position(node->substitutions[i]->start);
      out_.emit<op::ToString>(part, value);
    });
  }
  out_.move(to, result);
}

// ECMA-262, GetTemplateObject. A function is compiled once, so the object is a constant of its code.
void FunctionCompiler::template_object(const ast::Template* node, Register to) {
  Realm& realm = code_->realm();
  ValueVector cooked;
  ValueVector raw;
  for (const ast::TemplatePiece& piece : node->pieces) {
    cooked.push_back(piece.is_cooked ? Value(atom(piece.cooked)) : Value());
    raw.push_back(atom(piece.raw));
  }
  Array* strings = Array::create(realm, cooked);
  Array* raw_strings = Array::create(realm, raw);
  strings->put(names().raw, raw_strings, kNoAttributes);
  has_thrown_ = raw_strings->set_integrity_level(realm, IntegrityLevel::kFrozen).threw() ||
                strings->set_integrity_level(realm, IntegrityLevel::kFrozen).threw();
  out_.load(to, strings);
}

void FunctionCompiler::regexp_literal(const ast::RegExp* node, Register to) {
  const ValueArray* literal = out_.keep(ValueArray::of({atom(node->pattern), atom(node->flags), Value()}));
  out_.set_position(node->start);
  out_.emit<op::NewRegExp>(to).values = literal;
}

void FunctionCompiler::bigint_literal(const ast::String* node, Register to) {
  const Result<BigInt*> value = BigInt::parse(view_of(node->value));
  has_thrown_ = value.threw();
  if (!has_thrown_) out_.load(to, value.value());
}

}  // namespace tercel::compile
