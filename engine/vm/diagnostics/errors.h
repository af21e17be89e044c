#pragma once

// Error objects, and throwing them.

#include <string>
#include <string_view>

#include "engine/vm/core/runtime.h"

namespace tercel {

struct SourceLocation;

// An object with [[ErrorData]].
class ErrorObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kError;
  static constexpr uint32_t kInlineSlots = 2;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark_all(frames, stack);
  }

  // Where it was made, as capture_frames gives it.
  Slot frames;
  // The value of its `stack` property, or the hole until that is first read.
  Slot stack;
};

// An error with the present stack, as capture_frames gives it for `below`. `message` may be null.
ErrorObject* create_error(Realm& realm, Object* prototype, String* message, Object* below = nullptr);
// ECMA-262, Error.prototype.toString
Result<String*> error_to_string(Realm& realm, Object* error);

// An error with a UTF-8 message and the present stack. `prototype` is, say, Intrinsic::kTypeErrorPrototype.
ErrorObject* create_error(Realm& realm, Intrinsic prototype, std::string_view message);

[[gnu::cold]] Thrown throw_error(Realm& realm, Intrinsic prototype, std::string_view message);
[[gnu::cold]] Thrown throw_reference_error(Realm& realm, std::string_view message);
[[gnu::cold]] Thrown throw_syntax_error(Realm& realm, std::string_view message);

}  // namespace tercel
