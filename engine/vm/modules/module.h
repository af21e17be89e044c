#pragma once

// Modules, as a host sees them. The engine asks Host::load_module for each import. The host turns the
// specifier into a name, takes the module of that name from find_module or else creates it, and completes the
// request.

#include "engine/vm/async/promise.h"

namespace tercel {

class Module;

// How an import wants its source to be read: its `type` attribute. The engine refuses any other type.
enum class ModuleType : uint8_t { kJavaScript, kJson };

// One question to the host. A host that answers later roots it, as Value::cell(request), until then.
class ModuleRequest : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kAsyncRequest;

  // The host calls one of these, once. Neither runs a script: loading goes on in a job, or when
  // Host::load_module returns.
  void complete(Module* module);
  void fail(Value error);

  void trace(Marker& marker) const { marker.mark_all(realm, specifier, referrer, waiter, answer); }

  Field<Realm> realm;
  Field<String> specifier;
  // The name of the importing script or module. It may be null.
  Field<String> referrer;
  ModuleType type = ModuleType::kJavaScript;

  // The rest is the loader's.
  bool is_deferred = false;
  bool has_failed = false;
  Slot waiter;
  Slot answer;
};

// These two throw SyntaxError. Each of the three also records its module for find_module.
Result<Module*> create_source_module(Realm& realm, std::shared_ptr<compile::Source> source, String* name);
Result<Module*> create_json_module(Realm& realm, String* source, String* name);
// A module whose exports are the present values of the own enumerable string keys of `exports`.
Result<Module*> create_synthetic_module(Realm& realm, Object* exports, String* name);

// The module that the realm last created with this name and type, or null. A synthetic one is kJavaScript.
// If it has failed, then the one that it replaced.
Module* find_module(Realm& realm, String* name, ModuleType type = ModuleType::kJavaScript);
void forget_module(Realm& realm, String* name);

// Loads, links and evaluates a module and all that it imports, as jobs run. The promise is for undefined.
Result<Promise*> run_module(Realm& realm, Module* module);
// ECMA-262, GetModuleNamespace, for a module that has been linked.
Result<Object*> module_namespace(Module* module);

// A module as a value that can be rooted, and back.
Value module_to_value(Module* module);
Module* module_from_value(Value value);

}  // namespace tercel
