#pragma once

// What the library's web interfaces share: the conventions of Web IDL, and being made on first touch.

#include "engine/builtins/common/builtin.h"

namespace tercel::library {

// Globals that are made together.
struct Part {
  // Gives an object that has them as properties.
  Result<Object*> (*create)(Realm&);
};

// That object. Each context makes it once.
Result<Object*> load_part(Realm& realm, const Part& part);
// Defines accessors that, when they are first used, give way to the part's values.
void define_lazily(Realm& realm, Object* globals, const Part& part, std::initializer_list<const char*> names);

// Runs a part that is written in JavaScript: one function, whose code then looks native. Like any such
// builtin it may have no free names. It is called with the private realm's global object, from which it takes
// what a script must not be able to change, and with an object of natives: these, and those that web.cpp
// gives to all.
Result<Object*> run_part(Realm& realm, const char* source, std::span<const Method> natives,
                         Value dependency = {});

// Gives the prototype.
Object* define_class(Realm& realm, Object* globals, const Method& constructor,
                     std::span<const Getter> getters, std::span<const Method> methods);
// The name of the interface, if this is an instance of one that is written in JavaScript. Otherwise
// undefined.
Value interface_of(Object* object);
// A member of a Web IDL dictionary, which may be left out.
Result<Value> read_option(Realm& realm, Value options, PropertyKey name);

}  // namespace tercel::library
