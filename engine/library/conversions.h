#pragma once

// Between the values of scripts and those of C++, for the library and the API.

#include <optional>

#include "engine/object/typed_array.h"

namespace tercel {

struct BytesView {
  uint8_t* data;
  size_t size;
  bool is_shared;
};

// Null unless it is a typed array or a DataView.
BufferView* view_of(Value value);
// The memory of a buffer or a view, which is empty if that is detached. Nothing for any other value.
std::optional<BytesView> bytes_of(Value value);

// Stops the script unless this many more bytes would fit, for memory that is held only briefly.
Result<void> require_room(size_t bytes);

// A string from UTF-8 of any length. It fails like String::try_create.
Result<String*> string_from_host(Realm& realm, std::string_view text);
// The reverse. It stops the script if flattening a rope would pass the memory limit.
Result<std::string> string_to_host(String* string);

// The object's own enumerable keys that are not symbols, packed.
Result<void> list_enumerable_keys(Realm& realm, Object* object, ValueVector& keys);

}  // namespace tercel
