#pragma once

// DOMException, after Web IDL.

#include <optional>

#include "engine/builtins/common/builtin.h"

namespace tercel::library {

struct DomExceptionFields {
  String* name;
  String* message;
};

void define_dom_exception(Realm& realm, Object* globals);
Result<Object*> create_dom_exception(Realm& realm, DomExceptionFields fields);
// Nothing for any other object.
std::optional<DomExceptionFields> dom_exception_fields(Object* object);

// Throws a DOMException or, in a context that has not been given that class, an Error with this name.
Thrown throw_named_error(Realm& realm, const char* name, std::string_view message);

}  // namespace tercel::library
