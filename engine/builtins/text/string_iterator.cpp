// ECMA-262, String Iterator objects.

#include "engine/builtins/collections/iteration.h"
#include "engine/builtins/text/strings.h"
#include "engine/object/builtin_iterator.h"

namespace tercel {
namespace {

Result<Value> step(Realm& realm, Value receiver) {
  auto* iterator = receiver.try_as<StringIterator>();
  if (!iterator) return throw_incompatible_iterator(realm, receiver);
  const StringView text = iterator->string->view();
  const uint32_t start = iterator->position;
  if (start == text.length()) return Value::hole();
  iterator->position += code_unit_count(code_point_at(text, start));
  return String::create(text.substring(start, iterator->position));
}

}  // namespace

Result<Value> create_string_iterator(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  auto* iterator = Object::create_as<StringIterator>(realm.intrinsic(Intrinsic::kStringIteratorPrototype));
  iterator->string.set(iterator, string);
  return iterator;
}

void install_string_iterator(Realm& realm) {
  Object* prototype =
      define_intrinsic_object(realm, Intrinsic::kStringIteratorPrototype, Intrinsic::kIteratorPrototype);
  realm.set_intrinsic(Intrinsic::kStringIteratorNext, define_next<step>(realm, prototype));
  define_to_string_tag(prototype, "String Iterator");
}

}  // namespace tercel
