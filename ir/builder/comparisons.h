#pragma once

// Comparisons, `typeof` and `instanceof`.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

Node* visit_relation(Builder& b, Condition condition, Node* left, Node* right);
Node* visit_equality(Builder& b, bool is_strict);
Node* strictly_equal(Builder& b, Node* left, Node* right);
Node* type_test(Builder& b, Node* value, TypeName name);
Node* visit_type_of(Builder& b, Node* value);
Node* visit_instance_of(Builder& b, InstanceOfCache& cache);

}  // namespace tercel::ir
