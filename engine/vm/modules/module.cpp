// Creating modules, and finding them again.

#include "engine/vm/async/protocol.h"
#include "engine/vm/core/host.h"
#include "engine/vm/diagnostics/call_sites.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/modules/foreign_modules.h"
#include "engine/vm/operations/operations.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

PropertyKey to_key(const std::u16string& text) { return PropertyKey::from_text(std::u16string_view(text)); }

// The prefix keeps the types apart, and keeps a name from being an array index.
PropertyKey registry_key(String* name, ModuleType type) {
  return to_key((type == ModuleType::kJson ? u"json:" : u"js:") + name->view().to_utf16());
}

Module* create_module(Realm& realm, String* name, ModuleType type) {
  auto* module = Heap::current().make<Module>();
  module->realm.set(module, &realm);
  module->name.set(module, name);
  Module* old = find_module(realm, name, type);
  if (old && old->replaced && old->status != Module::Status::kEvaluated) old = old->replaced;
  if (old) old->replaced.set(old, nullptr);
  if (old && !old->has_failed) module->replaced.set(module, old);
  if (realm.modules.is_undefined()) realm.modules.set(&realm, Object::create(static_cast<Object*>(nullptr)));
  realm.modules.as_object()->put(registry_key(name, type), Value::cell(module));
  return module;
}

void add_export(Module* module, const Module::Export& entry) {
  module->export_indexes.emplace(entry.name, module->exports.size());
  module->exports.push_back(entry);
  module->barrier();
}

void add_constant_export(Module* module, PropertyKey name, Value value) {
  // A Binding's name cannot be an array index, and no message ever shows this one's.
  add_export(module, {.name = name, .binding = Binding::create(names().default_, value, true)});
}

// An open module has no code, and so no `import.meta`. In that field it keeps an array of these.
enum OpenField : uint8_t { kRun, kIsLenient };

PropertyKey name_of_promises() { return "*promised*"_key; }

// Calls `visit(key, value)` for the properties of an object that no script has seen, but for symbols.
template <class Visit>
Result<void> for_each_export(Realm& realm, Object* snapshot, Visit visit) {
  ValueVector keys;
  snapshot->ordinary_own_keys(keys);
  for (const Value packed : keys) {
    const PropertyKey key = PropertyKey::unpack(packed);
    if (!key.is_symbol()) visit(key, TRY(snapshot->get(realm, key)));
  }
  return {};
}

void add_entries(Module* module, ModuleEntries& entries) {
  const NoCollection no_collection;
  for (ModuleEntries::Request& request : entries.requests) {
    module->dependencies.push_back({.request = std::move(request)});
  }
  std::unordered_map<PropertyKey, Module::Link, PropertyKeyHash> links;
  for (const ModuleEntries::Import& entry : entries.imports) {
    const Module::Import import{
        to_key(entry.local_name),
        {entry.request, entry.position, to_key(entry.import_name), entry.is_namespace}};
    module->imports.push_back(import);
    links.emplace(import.local_name, import.link);
  }
  for (const ModuleEntries::LocalExport& entry : entries.local_exports) {
    const PropertyKey local_name = to_key(entry.local_name);
    Module::Export exported{.name = to_key(entry.export_name)};
    if (const auto imported = links.find(local_name); imported != links.end()) {
      exported.link = imported->second;
    } else {
      exported.binding = module->code->script->bindings->peek(local_name).as<Binding>();
    }
    add_export(module, exported);
  }
  for (const ModuleEntries::IndirectExport& entry : entries.indirect_exports) {
    add_export(module,
               {.name = to_key(entry.export_name),
                .link = {entry.request, entry.position, to_key(entry.import_name), entry.is_namespace}});
  }
  module->star_exports = std::move(entries.star_exports);
  module->has_top_level_await = entries.has_top_level_await;
  module->barrier();
}

}  // namespace

Module::~Module() { Heap::current().refund(charged_bytes_); }

void Module::charge_for_tables() {
  Heap::current().refund(charged_bytes_);
  charged_bytes_ = dependencies.size() * sizeof(Dependency) + imports.size() * sizeof(Import) +
                   exports.size() * sizeof(Export);
  Heap::current().charge(charged_bytes_);
}

void Module::trace(Marker& marker) const {
  marker.mark_all(realm, name, code, body, namespace_binding, meta, replaced, evaluation_error, cycle_root,
                  top_level_promise);
  for (const Dependency& dependency : dependencies) marker.mark(dependency.module);
  for (const Import& entry : imports) marker.mark_all(entry.local_name, entry.link.name);
  for (const Export& entry : exports) marker.mark_all(entry.name, entry.binding, entry.link.name);
  for (const Ref<Module>& parent : async_parents) marker.mark(parent);
}

void Module::save(Snapshot& snapshot) {
  for (Dependency& dependency : dependencies) snapshot.keep(dependency.module);
  snapshot.keep_member(async_parents);
  if (!is_open(*this)) return;
  snapshot.keep_member(exports);
  snapshot.keep_member(export_indexes);
}

Thrown Module::throw_at(uint32_t position, Intrinsic prototype, std::string_view message) {
  ErrorObject* error = create_error(*realm, prototype, message);
  error->frames.set(error, frames_at(code->script, position));
  return runtime().throw_value(error);
}

Result<Module*> create_source_module(Realm& realm, std::shared_ptr<compile::Source> source, String* name) {
  ModuleEntries entries;
  FunctionCode* code = TRY(compile_module(realm, std::move(source), name, entries));
  Module* module = create_module(realm, name, ModuleType::kJavaScript);
  module->code.set(module, code);
  code->script->module.set(code->script, module);
  add_entries(module, entries);
  module->charge_for_tables();
  return module;
}

Result<Module*> create_json_module(Realm& realm, String* source, String* name) {
  const Value value = TRY(realm.builtins->parse_json(realm, source));
  Module* module = create_module(realm, name, ModuleType::kJson);
  add_constant_export(module, names().default_, value);
  return module;
}

Result<Module*> create_synthetic_module(Realm& realm, Object* exports, String* name) {
  // A getter that throws must leave no module behind.
  Object* values = Object::create(static_cast<Object*>(nullptr));
  TRY(copy_data_properties(realm, values, exports));
  Module* module = create_module(realm, name, ModuleType::kJavaScript);
  TRY(for_each_export(realm, values,
                      [&](PropertyKey key, Value value) { add_constant_export(module, key, value); }));
  module->charge_for_tables();
  return module;
}

Module* create_open_module(Realm& realm, Object* run, String* name, bool is_lenient) {
  Module* module = create_module(realm, name, ModuleType::kJavaScript);
  module->meta.set(module,
                   Array::create(realm, std::initializer_list<Value>{run, Value::boolean(is_lenient)}));
  return module;
}

bool is_open(const Module& module) { return !module.code && module.meta; }

bool is_lenient(const Module& module) { return module.meta->dense_element(kIsLenient).is_true(); }

void promise_export(Module* module, PropertyKey name, Binding*& binding) {
  if (!binding) binding = Binding::create(name_of_promises(), Value::undefined(), true);
  add_export(module, {.name = name, .binding = binding});
}

bool is_promised(const Binding& binding) {
  return PropertyKey::from_name(binding.name) == name_of_promises();
}

Result<void> run_open_module(Module* module) {
  Realm& realm = *module->realm;
  Object* values = Object::create(static_cast<Object*>(nullptr));
  TRY(copy_data_properties(realm, values, TRY(call(realm, module->meta->dense_element(kRun), Value()))));
  // Promises that are not kept stay in `exports`, which keeps their bindings alive, but can no longer be
  // found.
  const auto promises = std::exchange(module->export_indexes, {});
  TRY(for_each_export(realm, values, [&](PropertyKey key, Value value) {
    const auto promise = promises.find(key);
    Binding* binding = promise == promises.end() ? nullptr : module->exports[promise->second].binding.get();
    if (!binding || !binding->value.is_undefined()) return add_constant_export(module, key, value);
    binding->write(value);
    module->export_indexes.insert(*promise);
  }));
  module->charge_for_tables();
  return {};
}

Module* find_module(Realm& realm, String* name, ModuleType type) {
  if (realm.modules.is_undefined()) return nullptr;
  auto* module = realm.modules.as_object()->peek(registry_key(name, type)).try_as<Module>();
  return module && module->replaced && (module->has_failed || module->was_refused) ? module->replaced.get()
                                                                                   : module;
}

void forget_module(Realm& realm, String* name) {
  if (realm.modules.is_undefined()) return;
  for (const ModuleType type : {ModuleType::kJavaScript, ModuleType::kJson})
    realm.modules.as_object()->ordinary_delete_property(registry_key(name, type));
}

Value module_to_value(Module* module) { return Value::cell(module); }

Module* module_from_value(Value value) { return value.as<Module>(); }

Value import_meta(Realm& realm, Script* script) {
  auto* module = static_cast<Module*>(script->module.get());
  if (!module->meta) {
    module->meta.set(module, Object::create(static_cast<Object*>(nullptr)));
    runtime().host->initialize_import_meta(realm, module->meta, module->name);
  }
  return module->meta.get();
}

}  // namespace tercel
