// Binding each import to the variable that it names.

#include <algorithm>
#include <set>
#include <unordered_set>

#include "engine/vm/modules/foreign_modules.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

// The unlinked modules that `root` reaches, each after its dependencies but for cycles.
std::vector<Module*> unlinked_modules(Module* root) {
  struct Visit {
    Module* module;
    size_t next_dependency;
  };
  std::vector<Module*> order;
  std::unordered_set<Module*> seen = {root};
  std::vector<Visit> path = {{root, 0}};
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_dependency == visit.module->dependencies.size()) {
      order.push_back(visit.module);
      path.pop_back();
      continue;
    }
    Module* dependency = visit.module->dependencies[visit.next_dependency++].module;
    if (dependency->status == Module::Status::kUnlinked && seen.insert(dependency).second) {
      path.push_back({dependency, 0});
    }
  }
  return order;
}

using Questions = std::vector<std::pair<Module*, PropertyKey>>;

// The standard's recursion visits each pair of module and name once, and finds a name ambiguous when it
// reaches two variables. So the order does not matter, and a work list serves.
// `open_misses` receives the open modules that were asked for a name which they lack.
Module::Resolution search_export(Module* root, PropertyKey export_name, Questions* open_misses = nullptr) {
  Questions pending;
  std::set<std::pair<Module*, uint64_t>> seen;
  const auto search = [&](Module* module, PropertyKey key) {
    if (seen.emplace(module, key.pack().bits()).second) pending.emplace_back(module, key);
  };

  Binding* found = nullptr;
  for (search(root, export_name); !pending.empty();) {
    const auto [module, key] = pending.back();
    pending.pop_back();
    const auto index = module->export_indexes.find(key);
    if (index == module->export_indexes.end()) {
      if (open_misses && is_open(*module)) open_misses->emplace_back(module, key);
      if (key == names().default_) continue;
      for (const uint32_t star : module->star_exports) search(module->dependencies[star].module, key);
      continue;
    }
    const Module::Export& entry = module->exports[index->second];
    Binding* binding = entry.binding;
    if (!binding) {
      Module* source = module->dependencies[entry.link.dependency].module;
      if (!entry.link.is_namespace) {
        search(source, entry.link.name);
        continue;
      }
      binding = source->get_namespace_binding();
    }
    if (found && found != binding) return {.is_ambiguous = true};
    found = binding;
  }
  return {.binding = found};
}

// What stands for an export that only these open modules could have. Null if none of them can.
Binding* stand_in_for(const Questions& open_misses) {
  Binding* binding = nullptr;
  for (const auto& [module, name] : open_misses) {
    // The importers of one that has failed get its error.
    if (module->status != Module::Status::kEvaluated || module->has_failed)
      promise_export(module, name, binding);
  }
  if (binding || std::ranges::none_of(open_misses, [](const auto& miss) { return is_lenient(*miss.first); }))
    return binding;
  return Binding::create(names().default_, Value::undefined(), true);
}

Result<Binding*> follow(Module* module, const Module::Link& link) {
  TRY(runtime().poll());
  const Module::Dependency& dependency = module->dependencies[link.dependency];
  if (link.is_namespace) return dependency.module->get_namespace_binding();
  Questions open_misses;
  const Module::Resolution resolution = search_export(dependency.module, link.name, &open_misses);
  if (resolution.binding) return resolution.binding;
  if (Binding* binding = resolution.is_ambiguous ? nullptr : stand_in_for(open_misses)) return binding;
  return module->throw_at(link.position, Intrinsic::kSyntaxErrorPrototype,
                          "The requested module '" +
                              StringView(std::u16string_view(dependency.request.specifier)).to_utf8() +
                              (resolution.is_ambiguous ? "' contains conflicting star exports for name '"
                                                       : "' does not provide an export named '") +
                              link.name.describe() + "'");
}

// ECMA-262, the part of InitializeEnvironment that may fail. It can be repeated.
Result<void> bind_imports(Module* module) {
  for (const Module::Export& entry : module->exports) {
    if (!entry.binding) TRY(follow(module, entry.link));
  }
  for (const Module::Import& entry : module->imports) {
    module->code->script->bindings->put(entry.local_name, Value::cell(TRY(follow(module, entry.link))));
  }
  return {};
}

// Runs the body up to its first statement, which creates its hoisted functions.
Result<void> instantiate(Module* module) {
  if (!module->code || module->body) return {};
  AsyncCall* body = AsyncCall::create(*module->realm);
  TRY(call(*module->realm, Function::create(module->code, nullptr), Value(), {body}));
  module->body.set(module, body);
  return {};
}

}  // namespace

Module::Resolution Module::resolve_export(PropertyKey export_name) {
  return search_export(this, export_name);
}

Result<void> check_promised_imports(Module* module) {
  for (const Module::Export& entry : module->exports) {
    if (!entry.binding && is_open(*module->dependencies[entry.link.dependency].module))
      TRY(follow(module, entry.link));
  }
  for (const Module::Import& entry : module->imports) {
    if (is_promised(*module->code->script->bindings->peek(entry.local_name).as<Binding>()))
      TRY(follow(module, entry.link));
  }
  return {};
}

Result<void> Module::link() {
  if (status != Status::kUnlinked) return {};
  const std::vector<Module*> modules = unlinked_modules(this);
  for (Module* module : modules) TRY(bind_imports(module));
  for (Module* module : modules) TRY(instantiate(module));
  for (Module* module : modules) module->status = Status::kLinked;
  keep_alive(this);
  return {};
}

}  // namespace tercel
