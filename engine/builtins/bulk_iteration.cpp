// Makes room once, and leaves the iterator at its end, as its steps would have.

#include "engine/builtins/bulk_iteration.h"

#include "engine/builtins/collections/collection_iterator.h"
#include "engine/builtins/collections/iteration.h"
#include "engine/builtins/text/strings.h"

namespace tercel {
namespace {

Result<bool> append_characters(StringIterator* iterator, Array* array, uint32_t spare) {
  const StringView text = TRY(iterator->string->try_flatten())->view();
  if (iterator->position == text.length() ||
      !TRY(array->reserve_more(ElementMode::kValue, size_t{text.length()} - iterator->position + spare)))
    return false;
  while (iterator->position < text.length()) {
    TRY(runtime().poll());
    const uint32_t start = iterator->position;
    String* known = text.is_wide() ? nullptr : runtime().single_characters[text[start]].get();
    iterator->position += known ? 1 : code_unit_count(code_point_at(text, start));
    TRY(array->push(known ? known : String::create(text.substring(start, iterator->position))));
  }
  return true;
}

Result<bool> append_entries(Realm& realm, CollectionIterator* iterator, Array* array, uint32_t spare) {
  const Collection* collection = iterator->collection;
  if (!collection || iterator->cursor.table || collection->size() == 0) return false;
  const bool gives_keys = iterator->iteration == IterationKind::kKeys || collection->kind() == CellKind::kSet;
  const auto item_of = [&](const Collection::Entry* entry) -> Value {
    const Value value = gives_keys ? entry->key.get() : entry->value.get();
    return iterator->iteration == IterationKind::kEntries ? create_entry(realm, entry->key, value) : value;
  };
  Cursor cursor;
  const Value first = item_of(cursor.next(collection));
  if (!TRY(array->reserve_more(mode_for(first), size_t{collection->size()} + spare))) return false;
  TRY(array->push(first));
  while (const Collection::Entry* entry = cursor.next(collection)) {
    TRY(runtime().poll());
    TRY(array->push(item_of(entry)));
  }
  iterator->finish();
  return true;
}

}  // namespace

Result<bool> append_items(Realm& realm, Value iterator, Value next, Object* array, uint32_t spare) {
  const auto is_stepped_by = [&](CellKind kind, Intrinsic builtin) {
    return iterator.as_object()->kind() == kind && next.is_object() &&
           next.as_object() == realm.intrinsic_if_made(builtin);
  };
  if (is_stepped_by(StringIterator::kKind, Intrinsic::kStringIteratorNext))
    return append_characters(iterator.as<StringIterator>(), static_cast<Array*>(array), spare);
  if (is_stepped_by(MapIterator::kKind, Intrinsic::kMapIteratorNext) ||
      is_stepped_by(SetIterator::kKind, Intrinsic::kSetIteratorNext))
    return append_entries(realm, iterator.as<CollectionIterator>(), static_cast<Array*>(array), spare);
  return false;
}

}  // namespace tercel
