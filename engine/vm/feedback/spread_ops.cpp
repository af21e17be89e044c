// The opcodes of `...` in object literals and patterns.

#include <algorithm>

#include "engine/vm/feedback/cached_access.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

// As copy_data_properties, for a target that no script has seen.
Result<void> spread_into(Realm& realm, Object* target, Value source, Values excluded = {}) {
  if (!source.is_object() || source.as_object()->element_mode() != ElementMode::kNone ||
      (complete_shape(source.as_object())->flags & (Shape::kHasAccessors | Shape::kGlobal)))
    return copy_data_properties(realm, target, source, excluded);
  // No code can run, so the shape's table can be read in order; but strings come before symbols only in the
  // listing of keys, where the target sorts them again.
  const Object* from = source.as_object();
  PropertyTable* table = from->shape()->properties();
  const size_t count = table->entries().size();
  for (size_t i = 0; i < count; ++i) {
    TRY(runtime().poll());
    const PropertyTable::Entry entry = table->entries()[i];
    if (entry.state != PropertyTable::Entry::State::kName || !(entry.property.attributes & kEnumerable))
      continue;
    const PropertyKey key = entry.key();
    if (key.is_private() || std::ranges::find(excluded, key.pack()) != excluded.end()) continue;
    const Value value = read_field(from, entry.property.storage, entry.property.offset);
    if (!define_megamorphically(target, entry.id, value))
      TRY(define_data_property(realm, target, key, value));
  }
  return {};
}

}  // namespace

Result<Value> op_CloneObject(Realm& realm, op::CloneObject&, Value source) {
  if (Object* clone = source.is_object() ? clone_by_shape(realm, source.as_object()) : nullptr) return clone;
  Object* object = Object::create(realm);
  TRY(spread_into(realm, object, source));
  return object;
}

Result<Value> op_CopyProperties(Realm& realm, op::CopyProperties& instruction, Value target, Value source,
                                const Value* keys) {
  ValueVector excluded;
  for (const Value key : Values(keys, instruction.payload.count)) {
    excluded.push_back(TRY(to_property_key(realm, key)).pack());
  }
  TRY(spread_into(realm, target.as_object(), source, excluded));
  return Value();
}

}  // namespace tercel
