#pragma once

// Most properties are never overwritten: the members of an enumeration, a namespace or a module's exports,
// and the static ones of a class. Optimized code that reads one from a known object takes it for a constant,
// and does not even check the object's shape.
//
// That needs word of every change. The runtime gives it, but a cache writes without telling anyone. So each
// name records whether some cache may overwrite a property of that name, on any object; until then the name
// is *lasting*. A watched object reports all its changes anyway, and does not count.

#include "engine/object/watches.h"

namespace tercel::lasting {

// Whether code may rely on an own data property of this name, on this object. If so, it must watch both
// Fact::property and Fact::state_of the name.
bool fold(const Object* object, Name* name);

void report_change(Object* object, Name* name, Reason what);
// Before the runtime overwrites, redefines or deletes a property of an object that is not watched.
inline void note_change(Object* object, PropertyKey key, Reason what) {
  if (!key.is_index() && (key.as_name()->mode & Name::kIsFolded)) [[unlikely]]
    report_change(object, key.as_name(), what);
}

// Lets properties of this name be overwritten unseen. The second gives up if that would invalidate code.
void allow_overwriting(Name* name);
inline bool try_to_allow_overwriting(Name* name) {
  if (!(name->mode & (Name::kIsFolded | Name::kIsOverwritten))) name->mode |= Name::kIsOverwritten;
  return name->mode & Name::kIsOverwritten;
}

}  // namespace tercel::lasting
