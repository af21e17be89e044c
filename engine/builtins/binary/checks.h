#pragma once

// The checks that the builtins on binary data share.

#include "engine/builtins/common/builtin.h"
#include "engine/object/typed_array.h"

namespace tercel {

// Throws TypeError for a buffer that is detached or a view that is out of bounds. The message names the
// running builtin as a member of `owner`, such as "DataView.prototype".
[[gnu::cold]] Thrown throw_detached(Realm& realm, std::string_view owner, CallArgs args);

// ECMA-262, ToIndex, with the message of its RangeError. A "%" in that stands for the value.
Result<size_t> to_index_slowly(Realm& realm, Value value, std::string_view message);
inline Result<size_t> to_index(Realm& realm, Value value, std::string_view message) {
  if (value.is_int32() && value.as_int32() >= 0) [[likely]]
    return value.as_int32();
  return to_index_slowly(realm, value, message);
}

// The receiver, if it is a typed array.
inline Result<TypedArray*> typed_array_receiver(Realm& realm, CallArgs args) {
  if (auto* array = args.receiver().try_as<TypedArray>()) [[likely]]
    return array;
  return throw_type_error(realm, "this is not a typed array.");
}

// The array's present length. It throws if the array is out of bounds.
inline Result<size_t> checked_length(Realm& realm, CallArgs args, const TypedArray* array) {
  if (array->is_out_of_bounds()) [[unlikely]]
    return throw_detached(realm, "%TypedArray%.prototype", args);
  return array->length();
}

struct ValidArray {
  TypedArray* array;
  size_t length;
};

// ECMA-262, ValidateTypedArray on the receiver.
inline Result<ValidArray> validate_receiver(Realm& realm, CallArgs args) {
  TypedArray* array = TRY(typed_array_receiver(realm, args));
  return ValidArray{array, TRY(checked_length(realm, args, array))};
}

// Throws TypeError unless both arrays hold numbers, or both BigInts.
Result<void> require_same_content(Realm& realm, const TypedArray* first, const TypedArray* second);

}  // namespace tercel
