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
// For an object whose shape is known, where no cache helps. Null, with nothing emitted, unless the property
// is a field of the object or a constant of a prototype.
Node* read_by_shape(Builder& b, Node* object, Name* name);
Node* read_property(Builder& b, const PropertyCache& cache, Node* base, Node* receiver);
void write_property(Builder& b, const PropertyCache& cache, Node* base, Node* value);
Node* has_property(Builder& b, const PropertyCache& cache, Node* base);
Node* visit_get_prototype(Builder& b);

}  // namespace tercel::ir
