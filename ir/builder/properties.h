#pragma once

// Named properties, built from the cases of their inline caches.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Type type_in(Storage storage);
Node* guard_shape(Builder& b, Node* object, const Shape* shape);
Node* read_field(Builder& b, Node* object, Name* name, Storage storage, uint32_t offset, Node* token);
Node* fit_field(Builder& b, Node* value, Storage storage);
Node* read_constant_property(Builder& b, Node* base, Name* name);
// For a name that the shape itself lacks. Null unless a prototype has it as a constant.
Node* read_inherited_constant(Builder& b, const Shape* shape, Name* name);
// False unless watches can vouch that neither the object nor its prototypes have the key.
bool assume_absent(Builder& b, Object* object, PropertyKey key);
// What `instanceof` looks for, if the constructor is a constant for which that is all it does. Otherwise
// null.
Node* prototype_to_find(Builder& b, Node* constructor);
// Null unless the key is a constant, and no index.
Name* constant_name(const Node* key);
// These four are for an object whose shape is known, where the site's cache does not help: a helper that
// many classes share has been inlined. Each gives null or false, with nothing emitted, unless the access is a
// plain one.
Node* read_by_shape(Builder& b, Node* object, Name* name);
Node* has_by_shape(Builder& b, Node* object, Name* name);
Node* inherits_by_shape(Builder& b, Node* object, const Object* ancestor);
bool write_by_shape(Builder& b, Node* object, Name* name, Node* value);
// Whether the present instruction does. Of the entries for writes it can use only those that add a property.
bool defines_property(Builder& b);
Node* read_property(Builder& b, const PropertyCache& cache, Node* base, Node* receiver);
// The same, but each of the site's cases goes on through `use` before their paths meet.
void read_property_for(Builder& b, const PropertyCache& cache, Node* base,
                       absl::FunctionRef<void(Node*)> use);
// Whether the site has found different functions for objects of different shapes.
bool finds_several_methods(const PropertyCache& cache);
void write_property(Builder& b, const PropertyCache& cache, Node* base, Node* value);
Node* has_property(Builder& b, const PropertyCache& cache, Node* base);
// That of the object's shape, which for a proxy is null.
Node* load_prototype(Builder& b, Node* object);
Node* visit_get_prototype(Builder& b);

}  // namespace tercel::ir
