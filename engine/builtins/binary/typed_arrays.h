#pragma once

// What the files that make up the typed array builtins need from each other.

#include "engine/builtins/binary/checks.h"

namespace tercel {

// Whether the species of `exemplar` is known, without running a script, to be its own type in this realm.
bool has_default_species(Realm& realm, const TypedArray* exemplar);
// ECMA-262, TypedArraySpeciesCreate: with a length, or with any arguments.
Result<TypedArray*> species_create(Realm& realm, TypedArray* exemplar, size_t length);
Result<TypedArray*> species_create(Realm& realm, TypedArray* exemplar, Values arguments);

// ECMA-262, TypedArrayGetElement
inline Value get_element(const TypedArray* array, size_t index) {
  return index < array->length() ? array->load_element(index) : Value::undefined();
}

// Stores the first `count` indexes of an array-like object from `offset` on, as assignments would.
Result<void> copy_array_like(Realm& realm, TypedArray* target, size_t offset, Object* source, size_t count);

// Fills %TypedArray%.prototype.
void define_typed_array_members(Realm& realm, Object* prototype);
// Adds the members that take a callback.
void define_typed_array_callback_methods(Realm& realm, Object* prototype);
// Adds the base64 and hex methods to Uint8Array.
void define_byte_encodings(Realm& realm, Object* constructor, Object* prototype);

}  // namespace tercel
