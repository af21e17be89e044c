#pragma once

// Arrays, objects, templates and the other literals.

#include "engine/compiler/unit.h"

namespace tercel::compile {

// Whether the function or class takes its name from where it stands.
bool is_anonymous_function(const Node* node);
Register evaluate_named(Unit& unit, Node* node, Register to, Pooled name);
void array_literal(Unit& unit, NodeList elements, Register to);
// The key as a named access wants it, if it is a string literal and not an array index. Otherwise nothing.
Pooled plain_name(Unit& unit, const Node* key);
Pooled method_name(Unit& unit, const ast::Property* property);
Register evaluate_key(Unit& unit, Node* key, Register to);
// Makes an object with as many of the first properties as NewObject can take, and says how many that is.
size_t create_object(Unit& unit, NodeList properties, Register to);
void object_literal(Unit& unit, const ast::Object* node, Register to);
// A data property or a field. `value` is null for a field without one.
void define_value(Unit& unit, Register object, Node* key, bool is_computed, Node* value);
void define_method(Unit& unit, Register object, const ast::Property* property, bool is_enumerable);
void template_literal(Unit& unit, const ast::Template* node, Register to);
void template_object(Unit& unit, const ast::Template* node, Register to);
void regexp_literal(Unit& unit, const ast::RegExp* node, Register to);

}  // namespace tercel::compile
