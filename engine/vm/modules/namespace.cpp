// ECMA-262, module namespace exotic objects.

#include <algorithm>
#include <unordered_set>

#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/modules/module_record.h"
#include "engine/vm/operations/operations.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

extern const ExoticMethods kNamespaceMethods;

// It resolves each export on first use, so making one costs nothing, and never leads to making another.
// Its module keeps all the keys and bindings alive.
class ModuleNamespace : public Object {
 public:
  static constexpr CellKind kKind = CellKind::kModuleNamespace;
  static constexpr uint8_t kFlags = kExoticNames;
  static constexpr const void* kClientData = &kNamespaceMethods;

  // Null unless `key` names an export.
  Binding* find(PropertyKey key) {
    if (const auto known = bindings_.find(key); known != bindings_.end()) return known->second;
    Binding* binding = module->resolve_export(key).binding;
    if (binding) bindings_.emplace(key, binding);
    return binding;
  }

  void save(Snapshot& snapshot) { snapshot.keep_member(bindings_); }
  void trace(Marker& marker) const {
    Object::trace(marker);
    marker.mark(module);
  }

  Field<Module> module;

 private:
  std::unordered_map<PropertyKey, Binding*, PropertyKeyHash> bindings_;
};

Binding* find_export(Object* object, PropertyKey key) {
  return static_cast<ModuleNamespace*>(object)->find(key);
}

Result<Value> get(Realm& realm, Object* object, PropertyKey key, Value receiver) {
  if (key.is_symbol()) return object->ordinary_get(realm, key, receiver);
  const Binding* binding = find_export(object, key);
  if (!binding) return Value();
  if (!binding->value.is_hole()) return binding->value.get();
  return throw_reference_error(realm, "Cannot access '" + key.describe() + "' before initialization");
}

Result<bool> get_own_property(Realm& realm, Object* object, PropertyKey key, PropertyDescriptor& descriptor) {
  if (key.is_symbol()) return object->ordinary_get_own_property(key, descriptor);
  if (!find_export(object, key)) return false;
  descriptor = PropertyDescriptor::data(TRY(get(realm, object, key, object)), kWritable | kEnumerable);
  return true;
}

Result<bool> define_own_property(Realm& realm, Object* object, PropertyKey key,
                                 const PropertyDescriptor& wanted) {
  if (key.is_symbol()) return object->ordinary_define_own_property(realm, key, wanted);
  PropertyDescriptor current;
  if (!TRY(get_own_property(realm, object, key, current))) return false;
  if (wanted.is_accessor() || ((wanted.attributes ^ current.attributes) & wanted.present)) return false;
  return wanted.value.is_hole() || same_value(wanted.value, current.value);
}

Result<bool> has_property(Realm& realm, Object* object, PropertyKey key) {
  if (key.is_symbol()) return object->ordinary_has_property(realm, key);
  return find_export(object, key) != nullptr;
}

Result<bool> set(Realm&, Object*, PropertyKey, Value, Value) { return false; }

Result<bool> delete_property(Realm&, Object* object, PropertyKey key) {
  return key.is_symbol() ? object->ordinary_delete_property(key) : find_export(object, key) == nullptr;
}

// ECMA-262, GetExportedNames, with repeats, and with names that do not resolve
std::vector<PropertyKey> candidate_names(Module* root) {
  std::vector<PropertyKey> keys;
  std::vector<Module*> pending = {root};
  std::unordered_set<Module*> seen = {root};
  while (!pending.empty()) {
    const Module* module = pending.back();
    pending.pop_back();
    for (const Module::Export& entry : module->exports) keys.push_back(entry.name);
    for (const uint32_t star : module->star_exports) {
      Module* source = module->dependencies[star].module;
      if (seen.insert(source).second) pending.push_back(source);
    }
  }
  return keys;
}

Result<void> own_keys(Realm&, Object* object, ValueVector& keys) {
  std::vector<std::pair<std::u16string, PropertyKey>> exported;
  for (const PropertyKey key : candidate_names(static_cast<ModuleNamespace*>(object)->module)) {
    TRY(runtime().poll());
    if (find_export(object, key)) exported.emplace_back(key.to_value().as_string()->view().to_utf16(), key);
  }
  std::sort(exported.begin(), exported.end(),
            [](const auto& left, const auto& right) { return left.first < right.first; });
  exported.erase(std::unique(exported.begin(), exported.end()), exported.end());
  for (const auto& entry : exported) keys.push_back(entry.second.pack());
  keys.push_back(names().symbol_toStringTag.pack());
  return {};
}

const ExoticMethods kNamespaceMethods = {
    .get_own_property = get_own_property,
    .define_own_property = define_own_property,
    .has_property = has_property,
    .get = get,
    .set = set,
    .delete_property = delete_property,
    .own_keys = own_keys,
};

}  // namespace

Binding* Module::get_namespace_binding() {
  if (!namespace_binding) {
    auto* object = Object::create_as<ModuleNamespace>(static_cast<Object*>(nullptr));
    object->module.set(object, this);
    object->put(names().symbol_toStringTag, String::intern("Module"), kNoAttributes);
    object->ordinary_prevent_extensions();
    namespace_binding.set(this, Binding::create("*namespace*"_key, object, true));
  }
  return namespace_binding;
}

Result<Object*> module_namespace(Module* module) {
  if (module->status == Module::Status::kUnlinked) {
    return throw_type_error(*module->realm, "A module has no namespace until it has been linked");
  }
  return module->get_namespace_binding()->value.as_object();
}

}  // namespace tercel
