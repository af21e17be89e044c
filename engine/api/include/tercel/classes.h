// Part of tercel.h: what binding a host's classes takes. doc/classes.md is the guide.

#pragma once

#include "tercel/tercel.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Host objects

typedef struct tercel_tracer tercel_tracer;

// All that a host object may have. Zero is the default for each member.
typedef struct tercel_host_object {
  // As for tercel_new_host_object.
  const void* type;
  void* data;
  size_t size;
  tercel_value prototype;

  // What the three hooks are given. They run in a collection, so the last two may call only tercel_trace_.
  void* owner;
  tercel_finalizer finalize;
  // Names the handles and contexts that the data holds. They then keep nothing alive unless this object is
  // alive, so a cycle through it is collected.
  void (*trace)(void* owner, tercel_tracer* tracer);
  // Whether the host can still reach the data by itself. Meanwhile what the data holds stays alive; and so
  // does this object, if scripts have changed it and the host holds its context.
  bool (*is_shared)(void* owner);

  // A value to keep alive, such as the object that the data is a member of.
  tercel_value parent;
  // tercel_find_host_object finds it, by its type or any base.
  bool is_unique;
  // tercel_writable_host_data does not give its data.
  bool is_read_only;
} tercel_host_object;

TERCEL_API tercel_value tercel_wrap_host_object(tercel_context* context, const tercel_host_object* object);
TERCEL_API void tercel_trace_value(tercel_tracer* tracer, tercel_value value);
// For one tercel_context_retain.
TERCEL_API void tercel_trace_context(tercel_tracer* tracer, tercel_context* context);

enum { TERCEL_MAX_INLINE_SIZE = 128 };
// A unique object whose data lies inside it, and so needs no finalizer. The data is zeroed and aligned to 8.
// It is NULL if it would be too large.
TERCEL_API tercel_value tercel_new_inline_object(tercel_context* context, tercel_value prototype,
                                                 const void* type, size_t size, void** data);

// False if the context has no living unique object for this data.
TERCEL_API bool tercel_find_host_object(tercel_context* context, const void* type, const void* data,
                                        tercel_value* result);
// As tercel_host_data, but NULL for an object that is read-only.
TERCEL_API void* tercel_writable_host_data(tercel_context* context, tercel_value value, const void* type);
// It is no longer read-only.
TERCEL_API void tercel_make_host_object_writable(tercel_context* context, tercel_value value);
// Fills in `type`, `data`, `owner`, `finalize` and `is_read_only`. False for any other value.
TERCEL_API bool tercel_describe_host_object(tercel_context* context, tercel_value value,
                                            tercel_host_object* result);
// Takes the data away from an object, and from those that have it as their parent. They then have no type.
TERCEL_API void tercel_detach_host_object(tercel_context* context, tercel_value value);
// Counts more or fewer bytes against the memory limit for as long as the object, or its last parent, lives.
TERCEL_API void tercel_resize_host_object(tercel_context* context, tercel_value value, ptrdiff_t change);

// Lets objects of `type` pass for those of `base`, in the whole runtime. Without `cast` their data is the
// same.
TERCEL_API void tercel_add_base(tercel_runtime* runtime, const void* type, const void* base,
                                void* (*cast)(void* data));

// ---- Interceptors

// Functions that answer for an object's properties, each called with the object as `this`. Any may be
// undefined. `get(key)` gives undefined if there is no such property. `set(key, value)` and `remove(key)`
// give false to refuse, which is a TypeError if `get` knows the key, and otherwise leaves it to the object's
// own properties.
typedef struct tercel_interceptors {
  // For strings, other than the members of the class.
  tercel_value get_name, set_name, remove_name;
  // For array indexes, which come as numbers.
  tercel_value get_index, set_index, remove_index;
  // Gives an array of all such keys.
  tercel_value keys;
} tercel_interceptors;

// For the objects of this type, or one derived from it, that tercel_wrap_host_object makes in the context
// from now on. Those that are not undefined replace any that it had.
TERCEL_API tercel_status tercel_intercept(tercel_context* context, const void* type,
                                          const tercel_interceptors* interceptors);
// An array to scripts, whose items and `length` are those of an object with interceptors. An object has one
// view.
TERCEL_API tercel_status tercel_array_view(tercel_context* context, tercel_value object,
                                           tercel_value* result);
// For a copy whose changes would be lost: a view of a plain object or array, and those in it, that throws
// when it is changed. Any other value is given as it is.
TERCEL_API tercel_status tercel_read_only_view(tercel_context* context, tercel_value value,
                                               tercel_value* result);

// ---- Direct calls

// A number, or a host object's data.
typedef union tercel_operand {
  double number;
  void* data;
} tercel_operand;

typedef struct tercel_parameter {
  const void* type;  // NULL for a number.
  bool is_written;   // A read-only object does not fit.
} tercel_parameter;

typedef enum tercel_result_kind {
  TERCEL_RESULT_UNDEFINED,
  TERCEL_RESULT_NUMBER,
  // A number that is 0 or 1.
  TERCEL_RESULT_BOOLEAN,
  // `result->data` comes as the data of a new inline object, to fill in.
  TERCEL_RESULT_OBJECT,
} tercel_result_kind;

typedef enum tercel_field_kind {
  TERCEL_FIELD_NONE,
  TERCEL_FIELD_DOUBLE,
  TERCEL_FIELD_FLOAT,
  TERCEL_FIELD_INT32,
} tercel_field_kind;

// A quick way into a host function, for calls whose arguments have just these types.
typedef struct tercel_direct_call {
  // Release the handles that you make in it.
  tercel_status (*function)(tercel_context* context, void* data, const tercel_operand* arguments,
                            tercel_operand* result);
  const tercel_parameter* parameters;
  uint16_t count;
  // The first parameter is `this`.
  bool has_receiver;
  tercel_result_kind result;
  const void* result_type;
  size_t result_size;
  // The function only reads this member of its receiver or, if it has a second parameter, writes it.
  // Optimized code then does that itself.
  tercel_field_kind field;
  uint32_t field_offset;
} tercel_direct_call;

// As tercel_new_function. `general` gets the calls that `direct` does not fit, and must otherwise do the
// same.
TERCEL_API tercel_value tercel_new_direct_function(tercel_context* context, const char* name,
                                                   const tercel_direct_call* direct, tercel_function general,
                                                   void* data, tercel_finalizer finalize);

#ifdef __cplusplus
}
#endif
