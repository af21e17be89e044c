#pragma once

// The inside of a module. Its variables are Binding cells that exist as soon as it is compiled, and an import
// is the exporter's own cell, so linking only looks names up and reading an import costs no indirection.

#include <unordered_map>
#include <vector>

#include "engine/vm/async/async_call.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/modules/module.h"
#include "engine/vm/modules/module_entries.h"

namespace tercel {

// Lets a standard container take property keys, which its owner must keep alive.
struct PropertyKeyHash {
  size_t operator()(PropertyKey key) const { return key.pack().bits(); }
};

// ECMA-262, Source Text Module Record. A JSON or synthetic module is one with no code and no dependencies.
class Module : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kModule;

  enum class Status : uint8_t { kUnlinked, kLinked, kEvaluating, kEvaluatingAsync, kEvaluated };

  // A requested module, which is null until it has been loaded.
  struct Dependency {
    ModuleEntries::Request request;
    Ref<Module> module;
  };
  // An export of a dependency, or its namespace.
  struct Link {
    uint32_t dependency = 0;
    uint32_t position = 0;
    PropertyKey name;
    bool is_namespace = false;
  };
  struct Import {
    PropertyKey local_name;
    Link link;
  };
  // A variable of this module or, if `binding` is null, a link.
  struct Export {
    PropertyKey name;
    Ref<Binding> binding;
    Link link;
  };
  // The outcome of ResolveExport. The binding is null if the name is missing, circular or ambiguous.
  struct Resolution {
    Binding* binding = nullptr;
    bool is_ambiguous = false;
  };

  ~Module();

  // The module has been loaded, with all that it imports. These are ECMA-262's ResolveExport, Link and
  // Evaluate.
  Resolution resolve_export(PropertyKey export_name);
  Result<void> link();
  Result<Promise*> evaluate();
  // The constant that holds the namespace object.
  Binding* get_namespace_binding();

  // Gives the error a place in this module's source, and throws it.
  Thrown throw_at(uint32_t position, Intrinsic prototype, std::string_view message);
  // Charges the heap for the tables below, once they are filled.
  void charge_for_tables();
  void trace(Marker& marker) const;
  void save(Snapshot& snapshot);

  Field<Realm> realm;
  Field<String> name;
  Field<FunctionCode> code;
  Field<AsyncCall> body;
  Field<Binding> namespace_binding;
  Field<Object> meta;
  // The good module that had its name, until this one is known to be good too.
  Field<Module> replaced;

  std::vector<Dependency> dependencies;
  std::vector<Import> imports;
  std::vector<Export> exports;
  std::unordered_map<PropertyKey, uint32_t, PropertyKeyHash> export_indexes;
  std::vector<uint32_t> star_exports;
  bool has_top_level_await = false;

  Status status = Status::kUnlinked;
  Slot evaluation_error;
  bool has_failed = false;
  bool was_refused = false;  // Running it has failed, perhaps before it was evaluated.
  uint32_t dfs_ancestor_index = 0;
  uint32_t pending_dependencies = 0;
  // Zero unless the module has started, and not finished, to evaluate asynchronously.
  uint64_t async_order = 0;
  Field<Module> cycle_root;
  Field<Promise> top_level_promise;
  std::vector<Ref<Module>> async_parents;

 private:
  size_t charged_bytes_ = 0;
};

}  // namespace tercel
