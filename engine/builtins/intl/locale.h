#pragma once

// The Intl.Locale object.

#include "engine/object/object.h"

namespace tercel::intl {

class LocaleObject : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kIntlLocale;

  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(tag);
  }

  // [[Locale]], which is canonical. The other slots are read from it.
  Field<String> tag;
};

}  // namespace tercel::intl
