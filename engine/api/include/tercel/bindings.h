// Part of tercel.h: what a binding for another language needs besides. doc/c-api.md is the guide.

#pragma once

#include "tercel/tercel.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Handles

// From here until the scope is closed, new handles belong to it, as they do to a callback. Scopes nest.
TERCEL_API size_t tercel_open_scope(tercel_runtime* runtime);
// Releases them. It takes what tercel_open_scope gave.
TERCEL_API void tercel_close_scope(tercel_runtime* runtime, size_t scope);

// A handle that keeps nothing alive. It is undefined from the collection that frees its value.
TERCEL_API tercel_value tercel_new_weak(tercel_context* context, tercel_value value);
// As tercel_release, for a host that no longer has a context.
TERCEL_API void tercel_runtime_release_value(tercel_runtime* runtime, tercel_value value);
// Equal for the same object or symbol for as long as that lives, and different for any two that are alive.
// Zero for other values.
TERCEL_API uint32_t tercel_identity_hash(tercel_context* context, tercel_value value);

// ---- Data on a context

// `finalize` runs when the data is replaced, or else when the context is freed.
TERCEL_API void tercel_set_context_data(tercel_context* context, void* data, tercel_finalizer finalize);
TERCEL_API void* tercel_context_data(tercel_context* context);
// A value that lives and dies with the context, where no script sees it. `purpose` is any address. For the
// type of a class it is the class's prototype.
TERCEL_API tercel_status tercel_set_context_value(tercel_context* context, const void* purpose,
                                                  tercel_value value);
TERCEL_API tercel_value tercel_context_value(tercel_context* context, const void* purpose);

// ---- Strings, symbols and BigInts

// These two keep lone surrogates. The result of the second lasts until it is next called in the runtime.
TERCEL_API tercel_status tercel_new_string_utf16(tercel_context* context, const uint16_t* units, size_t count,
                                                 tercel_value* result);
TERCEL_API tercel_status tercel_to_utf16(tercel_context* context, tercel_value value, const uint16_t** units,
                                         size_t* count);
// An interned string, which is quicker as a property's key.
TERCEL_API tercel_status tercel_new_key(tercel_context* context, const char* text, size_t size,
                                        tercel_value* result);

// `Symbol(description)`. The description may be NULL.
TERCEL_API tercel_value tercel_new_symbol(tercel_context* context, const char* description);
// Such as `Symbol.iterator` for "iterator". Undefined for any other name.
TERCEL_API tercel_value tercel_well_known_symbol(tercel_context* context, const char* name);

// The words are the magnitude, with the lowest first.
TERCEL_API tercel_status tercel_new_bigint_words(tercel_context* context, bool is_negative,
                                                 const uint64_t* words, size_t count, tercel_value* result);
// `*count` comes as the room in `words`, and is set to how many the BigInt has.
TERCEL_API tercel_status tercel_get_bigint_words(tercel_context* context, tercel_value value,
                                                 bool* is_negative, uint64_t* words, size_t* count);

// ---- Kinds of object

// What an object is, whatever its prototype. Later versions may add kinds at the end.
typedef enum tercel_object_kind {
  TERCEL_OBJECT_NONE,  // It is no object.
  TERCEL_OBJECT_OTHER,
  TERCEL_OBJECT_PLAIN,
  TERCEL_OBJECT_ARRAY,
  TERCEL_OBJECT_FUNCTION,
  TERCEL_OBJECT_ERROR,
  TERCEL_OBJECT_PROMISE,
  TERCEL_OBJECT_DATE,
  TERCEL_OBJECT_REGEXP,
  TERCEL_OBJECT_MAP,
  TERCEL_OBJECT_SET,
  TERCEL_OBJECT_WEAK_MAP,
  TERCEL_OBJECT_WEAK_SET,
  TERCEL_OBJECT_PROXY,
  TERCEL_OBJECT_HOST,
  TERCEL_OBJECT_ARRAY_BUFFER,
  TERCEL_OBJECT_SHARED_ARRAY_BUFFER,
  TERCEL_OBJECT_DATA_VIEW,
  TERCEL_OBJECT_INT8_ARRAY,
  TERCEL_OBJECT_UINT8_ARRAY,
  TERCEL_OBJECT_UINT8_CLAMPED_ARRAY,
  TERCEL_OBJECT_INT16_ARRAY,
  TERCEL_OBJECT_UINT16_ARRAY,
  TERCEL_OBJECT_INT32_ARRAY,
  TERCEL_OBJECT_UINT32_ARRAY,
  TERCEL_OBJECT_FLOAT32_ARRAY,
  TERCEL_OBJECT_FLOAT64_ARRAY,
  TERCEL_OBJECT_FLOAT16_ARRAY,
  TERCEL_OBJECT_BIGINT64_ARRAY,
  TERCEL_OBJECT_BIGUINT64_ARRAY,
} tercel_object_kind;

TERCEL_API tercel_object_kind tercel_object_kind_of(tercel_context* context, tercel_value value);
// `Array.isArray(value)`, but false for a revoked proxy.
TERCEL_API bool tercel_is_array(tercel_context* context, tercel_value value);

// `new Date(...arguments)`, `new Map(...arguments)` and so on, whatever scripts have done to those names. Any
// kind but the first two, a function and a host object will do.
TERCEL_API tercel_status tercel_new_builtin(tercel_context* context, tercel_object_kind kind,
                                            const tercel_value* arguments, size_t count,
                                            tercel_value* result);
// What such an object holds, with no script run. For a date, its time. For the rest, an array: a pattern's
// source and flags; a map's keys and values in turn; a set's items; a proxy's target and handler; a view's
// buffer, byte offset and byte length. Any other value is a TypeError.
TERCEL_API tercel_status tercel_get_contents(tercel_context* context, tercel_value value,
                                             tercel_value* result);
// Sets a map's entry, or adds the key to a set.
TERCEL_API tercel_status tercel_add_entry(tercel_context* context, tercel_value collection, tercel_value key,
                                          tercel_value value);

// ---- Records: many objects with the same keys

// An internal value that stands for these keys, in this order.
TERCEL_API tercel_status tercel_new_keys(tercel_context* context, const char* const* names, size_t count,
                                         tercel_value* keys);

// A string with this text, unless `text` is NULL; then `value`.
typedef struct tercel_item {
  tercel_value value;
  const char* text;
  size_t size;
} tercel_item;

// A plain object, with one item for each key.
TERCEL_API tercel_status tercel_new_record(tercel_context* context, tercel_value keys,
                                           const tercel_item* items, size_t count, tercel_value* result);

// ---- Reflection. A proxy's traps run.

// `key in object`, and `Object.hasOwn(object, key)`.
TERCEL_API tercel_status tercel_has(tercel_context* context, tercel_value object, tercel_value key,
                                    bool* result);
TERCEL_API tercel_status tercel_has_own(tercel_context* context, tercel_value object, tercel_value key,
                                        bool* result);
// `delete object[key]`, in strict mode.
TERCEL_API tercel_status tercel_delete(tercel_context* context, tercel_value object, tercel_value key);
// `Reflect.ownKeys(object)`
TERCEL_API tercel_status tercel_own_keys(tercel_context* context, tercel_value object, tercel_value* result);

// Bits of tercel_descriptor.flags.
enum { TERCEL_WRITABLE = 1, TERCEL_ENUMERABLE = 2, TERCEL_CONFIGURABLE = 4, TERCEL_ACCESSOR = 8 };

// With TERCEL_ACCESSOR it has a getter and a setter, and otherwise a value.
typedef struct tercel_descriptor {
  uint32_t flags;
  tercel_value value, getter, setter;
} tercel_descriptor;

// `*result` is filled in only if `*exists`.
TERCEL_API tercel_status tercel_get_descriptor(tercel_context* context, tercel_value object, tercel_value key,
                                               bool* exists, tercel_descriptor* result);
TERCEL_API tercel_status tercel_define_property(tercel_context* context, tercel_value object,
                                                tercel_value key, const tercel_descriptor* descriptor);

// As the functions of `Object` with these names, and as `instanceof`.
TERCEL_API tercel_status tercel_get_prototype(tercel_context* context, tercel_value object,
                                              tercel_value* result);
TERCEL_API tercel_status tercel_set_prototype(tercel_context* context, tercel_value object,
                                              tercel_value prototype);
TERCEL_API tercel_status tercel_freeze(tercel_context* context, tercel_value object);
TERCEL_API tercel_status tercel_instance_of(tercel_context* context, tercel_value value,
                                            tercel_value constructor, bool* result);

// ---- Between runtimes

// What `structuredClone` can copy, but for shared memory, as bytes for a runtime of the same version.
TERCEL_API tercel_status tercel_serialize(tercel_context* context, tercel_value value, tercel_text* result);
// Bytes that make no sense are a TypeError.
TERCEL_API tercel_status tercel_deserialize(tercel_context* context, const char* bytes, size_t size,
                                            tercel_value* result);

// ---- Statistics

typedef struct tercel_heap_entry {
  // Such as "strings" or "arrays". The last is "external": buffers, code and the sizes of host objects.
  const char* kind;
  size_t count;
  size_t bytes;
} tercel_heap_entry;

// Collects, and says what is left. It writes at most `room` entries, and gives how many there are.
TERCEL_API size_t tercel_heap_statistics(tercel_runtime* runtime, tercel_heap_entry* entries, size_t room);

#ifdef __cplusplus
}
#endif
