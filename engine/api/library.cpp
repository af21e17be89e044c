// The C API of the optional library.

#include "engine/library/library.h"

#include "engine/api/embedding.h"

using namespace tercel;

tercel_status tercel_install_library(tercel_context* context, uint32_t parts) {
  return attempt(context, [&](Embedding&, Realm& realm) -> Result<void> {
    Object* globals = Object::create(realm);
    if (parts & TERCEL_LIBRARY_CONSOLE) library::define_console(realm, globals, parts & TERCEL_LIBRARY_COLOR);
    if (parts & TERCEL_LIBRARY_TIMERS) library::define_timers(realm, globals);
    if (parts & TERCEL_LIBRARY_TEXT) library::define_text(realm, globals);
    if (parts & TERCEL_LIBRARY_CLONE) library::define_clone(realm, globals);
    if (parts & TERCEL_LIBRARY_URL) library::define_url(realm, globals);
    if (parts & TERCEL_LIBRARY_CRYPTO) library::define_crypto(realm, globals);
    if (parts & TERCEL_LIBRARY_EVENTS) library::define_events(realm, globals);
    if (parts & TERCEL_LIBRARY_MESSAGES) library::define_messages(realm, globals);
    if (parts & TERCEL_LIBRARY_IMMEDIATE) library::define_immediates(realm, globals);
    if (parts & TERCEL_LIBRARY_SELF) globals->put("self"_key, realm.global_object.get());
    // A script may have frozen the global object, or declared one of the names.
    ValueVector keys;
    TRY(globals->own_keys(realm, keys));
    for (const Value packed : keys) {
      const PropertyKey key = PropertyKey::unpack(packed);
      PropertyDescriptor descriptor;
      globals->ordinary_get_own_property(key, descriptor);
      descriptor.set(kEnumerable, false);
      TRY(realm.global_object->define_property_or_throw(realm, key, descriptor));
    }
    return {};
  });
}

tercel_status tercel_inspect(tercel_context* context, tercel_value handle, bool color, tercel_text* result) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const Value value = TRY(embedding.read(realm, handle));
    embedding.write(TRY(library::call_inspector(realm, "inspect", color, {&value, 1})), result);
    return {};
  });
}
