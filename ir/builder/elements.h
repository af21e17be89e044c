#pragma once

// Indexed properties of arrays, typed arrays and strings.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

// What dense elements of this mode can hold.
inline Type type_in(ElementMode mode) {
  return mode == ElementMode::kInt32 ? kInt32Type : mode == ElementMode::kDouble ? kNumberType : kAnyType;
}

using ModeBuilder = absl::FunctionRef<Node*(ElementMode, Node* token)>;

Node* dispatch_mode(Builder& b, Node* object, uint32_t modes, ModeBuilder build_case);
Node* to_index(Builder& b, Node* key, uint32_t seen);
Node* array_length(Builder& b, Node* array, Node* token);
Node* typed_length(Builder& b, Node* array, Node* token);
// The same on any buffer, but at most INT32_MAX.
Node* changing_length(Builder& b, Node* array);
Node* within(Builder& b, Node* index, Node* length, bool may_miss,
             absl::FunctionRef<Node*(Node* token)> inside, absl::FunctionRef<Node*()> outside);
Node* read_dense(Builder& b, Node* object, ElementMode mode, Node* index, bool may_miss, Node* token);
// The token shows the mode, and that the index is in bounds.
Node* read_typed_element(Builder& b, Node* array, ElementMode mode, Node* index, Node* token);
// For a number, once the mode and the bounds have been tested.
void write_typed_element(Builder& b, Node* array, ElementMode mode, Node* index, Node* number);
Node* character_code(Builder& b, Node* string, Node* index, Node* token);
Node* string_from_code(Builder& b, Node* code);
Node* is_surrogate(Builder& b, Node* code);
Node* fit_dense(Builder& b, Node* value, ElementMode mode);
// Where a store may find no element to overwrite. Each includes those before it, and kAtEnd needs room there.
enum class Absent : uint8_t { kNever, kHole, kAtEnd, kAnywhere };
void write_dense(Builder& b, Node* object, Node* index, Node* value, uint32_t modes, Absent absent);
Node* visit_get_element(Builder& b, const KeyedCache& cache);
void visit_set_element(Builder& b, const KeyedCache& cache, bool defines);
Node* visit_has_element(Builder& b, const KeyedCache& cache);
Node* data_view_intrinsic(Builder& b, const NativeFunction& function, const CallInfo& info);

}  // namespace tercel::ir
