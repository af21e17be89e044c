#pragma once

// The optional library: what scripts expect of a host, as far as it needs no I/O.

#include "engine/builtins/common/builtin.h"

namespace tercel::library {

// Each of these defines its properties on `globals`, an object that no script has seen.
void define_console(Realm& realm, Object* globals, bool color);
void define_timers(Realm& realm, Object* globals);
void define_text(Realm& realm, Object* globals);
void define_clone(Realm& realm, Object* globals);
void define_immediates(Realm& realm, Object* globals);
// What these define is made on first touch.
void define_url(Realm& realm, Object* globals);
void define_crypto(Realm& realm, Object* globals);
void define_events(Realm& realm, Object* globals);
void define_messages(Realm& realm, Object* globals);

// A realm beside this one, whose builtins no script can reach or change. It is made on first need.
Realm& private_realm(Realm& realm);

// As structuredClone. `stand_ins` holds pairs of an object and what takes its place in the copy.
Result<Value> clone_value(Realm& realm, Value value, Values transferred, Values stand_ins = {});

// Calls a function of inspect.js, which gives a string.
Result<std::string> call_inspector(Realm& realm, const char* function, bool color, Values values);

}  // namespace tercel::library
