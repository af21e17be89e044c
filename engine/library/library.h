#pragma once

// The optional library: what scripts expect of a host, as far as it needs no I/O.

#include "engine/builtins/common/builtin.h"

namespace tercel::library {

// Each of these defines its properties on `globals`, an object that no script has seen.
void define_console(Realm& realm, Object* globals, bool color);
void define_timers(Realm& realm, Object* globals);
void define_text(Realm& realm, Object* globals);
void define_clone(Realm& realm, Object* globals);

// Calls a function of inspect.js, which gives a string.
Result<std::string> call_inspector(Realm& realm, const char* function, bool color, Values values);

// Stands for a DOMException: an Error with a name of its own.
Thrown throw_named_error(Realm& realm, const char* name, std::string_view message);

}  // namespace tercel::library
