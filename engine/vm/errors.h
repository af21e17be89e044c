#pragma once

#include <string>
#include <string_view>

#include "engine/vm/realm.h"

namespace tercel {

// An object with [[ErrorData]].
class ErrorObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kError;
  static constexpr uint32_t kInlineSlots = 2;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(frames);
  }

  // Where it was made, as capture_frames gives it.
  Slot frames;
};

// An error with a UTF-8 message and the present stack. `prototype` is, say, Intrinsic::kTypeErrorPrototype.
ErrorObject* create_error(Realm& realm, Intrinsic prototype, std::string_view message);

[[gnu::cold]] Thrown throw_error(Realm& realm, Intrinsic prototype, std::string_view message);
[[gnu::cold]] Thrown throw_type_error(Realm& realm, std::string_view message);
[[gnu::cold]] Thrown throw_range_error(Realm& realm, std::string_view message);
[[gnu::cold]] Thrown throw_reference_error(Realm& realm, std::string_view message);
[[gnu::cold]] Thrown throw_syntax_error(Realm& realm, std::string_view message);

// A short text for a value in a message, found without running any code: `undefined`, `"abc"`, `#<Point>`.
std::string describe(Value value);

}  // namespace tercel
