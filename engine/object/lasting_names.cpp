// Decides which properties may be folded, and ends the code that has folded one.

#include "engine/object/lasting_names.h"

#include "engine/object/object_runtime.h"

namespace tercel::lasting {

bool fold(const Object* object, Name* name) {
  // Builtins write some properties of other kinds in place, such as `lastIndex`.
  const bool is_ordinary = object->kind() == CellKind::kObject || object->kind() == CellKind::kFunction;
  if (!is_ordinary || (name->mode & (Name::kHasChanged | Name::kIsOverwritten))) return false;
  name->mode |= Name::kIsFolded;
  return true;
}

void report_change(Object* object, Name* name, Reason what) {
  if (object_runtime().watches->fire(Fact::property(object, PropertyKey::from_name(name)), what))
    name->mode |= Name::kHasChanged;
}

void allow_overwriting(Name* name) {
  if (try_to_allow_overwriting(name)) return;
  name->mode = (name->mode & ~Name::kIsFolded) | Name::kIsOverwritten;
  object_runtime().watches->fire(Fact::state_of(name), Reason::kOverwritten);
}

}  // namespace tercel::lasting
