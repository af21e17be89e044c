#pragma once

// What test262's `$262` needs beyond the public API. This header is not installed.

#include <memory>

#include "tercel/tercel.h"

namespace tercel {

class BufferStorage;

// The memory of a SharedArrayBuffer, on its way to a runtime on another thread.
using SharedMemory = std::shared_ptr<BufferStorage>;

// Throws TypeError unless `buffer` is a SharedArrayBuffer.
tercel_status share_buffer(tercel_context* context, tercel_value buffer, SharedMemory* result);
tercel_value new_shared_buffer(tercel_context* context, const SharedMemory& memory);

// ECMA-262, DetachArrayBuffer. Throws TypeError unless `buffer` is an ArrayBuffer that is not shared.
tercel_status detach_buffer(tercel_context* context, tercel_value buffer);

// Gives `object` the property IsHTMLDDA. Its value is made when it is first read, since one such object slows
// `typeof` and `== null` in the whole runtime.
tercel_status define_html_dda(tercel_context* context, tercel_value object);

}  // namespace tercel
