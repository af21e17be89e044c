#pragma once

#include "engine/object/object.h"

namespace tercel {

class DateObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kDate;

  // [[DateValue]]: a whole number of milliseconds since 1970, or NaN.
  double time = 0;
};

}  // namespace tercel
