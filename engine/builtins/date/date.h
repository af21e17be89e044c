#pragma once

// The Date object, and what its files share.

#include "engine/object/object.h"

namespace tercel {

class DateObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kDate;

  // [[DateValue]]: a whole number of milliseconds since 1970, or NaN.
  double time = 0;
};

}  // namespace tercel
