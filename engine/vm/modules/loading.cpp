// Asking the host for a graph of modules, and then linking and evaluating it.

#include <unordered_set>

#include "engine/vm/async/protocol.h"
#include "engine/vm/core/host.h"
#include "engine/vm/diagnostics/call_sites.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/modules/foreign_modules.h"
#include "engine/vm/operations/operations.h"
#include "gc/snapshot.h"

namespace tercel {

namespace {

// Reads import attributes. Gives the complaint, or else an empty text.
std::string read_attributes(const std::vector<ImportAttribute>& attributes, ModuleType& type) {
  const auto utf8 = [](std::u16string_view text) { return StringView(text).to_utf8(); };
  for (const ImportAttribute& attribute : attributes) {
    if (attribute.key != u"type") return "Import attribute \"" + utf8(attribute.key) + "\" is not supported";
    if (attribute.value != u"json") return "Module type \"" + utf8(attribute.value) + "\" is not supported";
    type = ModuleType::kJson;
  }
  return {};
}

// One run_module or `import()`, from its first request to the settling of its promise.
class GraphLoad : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kAsyncState;

  static GraphLoad* create(Realm& realm, bool gives_namespace) {
    auto* load = Heap::current().make<GraphLoad>();
    load->promise_.set(load, Promise::create(realm));
    load->gives_namespace_ = gives_namespace;
    return load;
  }

  // The job that takes an answer which came after Host::load_module had returned.
  static Result<void> on_late_answer(Realm& realm, Value request, Value, Value) {
    const auto* answered = request.as<ModuleRequest>();
    auto* load = answered->waiter.as<ValueArray>()->get(kLoad).as<GraphLoad>();
    return load->proceed(realm, load->accept(answered));
  }

  Promise* promise() const { return promise_; }

  // The first module that is added is the root.
  void add(Module* module) {
    if (!seen_.insert(module).second) return;
    modules_.emplace_back(module);
    barrier();
  }

  // Asks the host for a dependency of `importer`, or for the root if that is null.
  Result<void> ask(Realm& realm, String* specifier, ModuleType type, String* referrer,
                   Module* importer = nullptr, uint32_t dependency = 0) {
    if (specifier->length() > String::kMaxQuotedLength)
      return throw_range_error(realm, "The module's specifier is too long");
    auto* request = Heap::current().make<ModuleRequest>();
    request->realm.set(request, &realm);
    request->specifier.set(request, specifier);
    request->referrer.set(request, referrer);
    request->type = type;
    request->answer.set(request, Value::hole());
    request->waiter.set(
        request, Value::cell(ValueArray::of({Value::cell(this), importer ? Value::cell(importer) : Value(),
                                             Value::integer(dependency)})));
    ++unanswered_;
    runtime().host->load_module(realm, request);
    if (runtime().is_stopping()) return Thrown{};
    request->is_deferred = request->answer.is_hole();
    return request->is_deferred ? Result<void>() : accept(request);
  }

  // Goes on as far as the host's answers allow, unless the last step has thrown.
  Result<void> proceed(Realm& realm, Result<void> last_step) {
    if (!last_step.threw() && promise_->state() != Promise::State::kPending) return {};
    if (last_step.threw() || ask_for_dependencies().threw()) return promise_->reject_with_exception(realm);
    if (unanswered_ == 0) runtime().jobs->enqueue(realm, link_and_evaluate, Value::cell(this));
    return {};
  }

  // Loads the whole graph at once, in place of proceed.
  Result<void> finish_now(Realm& realm) {
    // Once the promise has settled, late answers lead to nothing.
    promise_->mark_handled();
    promise_->reject(realm, Value());
    TRY(ask_for_dependencies());
    if (unanswered_ == 0) return {};
    return throw_type_error(realm, "A module cannot be required, since the host answers its imports late");
  }

  void trace(Marker& marker) const {
    marker.mark(promise_);
    for (const Ref<Module>& module : modules_) marker.mark(module);
  }
  void save(Snapshot& snapshot) {
    snapshot.keep_member(modules_);
    snapshot.keep_member(seen_);
  }

 private:
  // The parts of ModuleRequest::waiter.
  enum WaiterField : uint8_t { kLoad, kImporter, kDependency };

  // ECMA-262, FinishLoadingImportedModule
  Result<void> accept(const ModuleRequest* request) {
    --unanswered_;
    const auto* waiter = request->waiter.as<ValueArray>();
    auto* importer = waiter->get(kImporter).try_as<Module>();
    Module::Dependency* asked =
        importer ? &importer->dependencies[waiter->get(kDependency).as_int32()] : nullptr;
    if (request->has_failed) {
      // An error that was made with no script running belongs to the `import` declaration.
      auto* error = request->answer.get().try_as<ErrorObject>();
      if (asked && error && error->frames.get().is_list() && CallSite::unpack(error->frames.get()).empty())
        error->frames.set(error, frames_at(importer->code->script, asked->request.position));
      return runtime().throw_value(request->answer.get());
    }
    auto* module = request->answer.as<Module>();
    if (asked) {
      // Another load may have asked too. The first answer stands.
      Ref<Module>& dependency = asked->module;
      if (!dependency) dependency = module;
      importer->barrier();
      module = dependency;
    }
    add(module);
    return {};
  }

  // ECMA-262, InnerModuleLoading
  Result<void> ask_for_dependencies() {
    while (visited_ < modules_.size()) {
      Module* module = modules_[visited_++];
      if (module->status != Module::Status::kUnlinked) continue;
      for (uint32_t i = 0; i < module->dependencies.size(); ++i) TRY(ask_for_dependency(module, i));
    }
    return {};
  }

  Result<void> ask_for_dependency(Module* module, uint32_t index) {
    TRY(runtime().poll());
    const auto& [request, loaded] = module->dependencies[index];
    if (loaded) {
      add(loaded);
      return {};
    }
    ModuleType type = ModuleType::kJavaScript;
    if (const std::string complaint = read_attributes(request.attributes, type); !complaint.empty()) {
      return module->throw_at(request.position, Intrinsic::kSyntaxErrorPrototype, complaint);
    }
    return ask(*module->realm, String::create(std::u16string_view(request.specifier)), type, module->name,
               module, index);
  }

  // ECMA-262, ContinueDynamicImport
  static Result<void> link_and_evaluate(Realm& realm, Value load, Value, Value) {
    const auto* self = load.as<GraphLoad>();
    Module* root = self->modules_.front();
    if (root->link().threw()) return self->promise_->reject_with_exception(realm);
    TRY(root->evaluate())->when_settled(realm, on_evaluated, load);
    return {};
  }

  static Result<void> on_evaluated(Realm& realm, Value load, Value result, Value is_rejected) {
    const auto* self = load.as<GraphLoad>();
    if (is_rejected.is_true()) {
      self->promise_->reject(realm, result);
      return {};
    }
    return self->promise_->resolve(
        realm, self->gives_namespace_ ? TRY(module_namespace(self->modules_.front())) : Value());
  }

  Field<Promise> promise_;
  std::vector<Ref<Module>> modules_;
  std::unordered_set<Module*> seen_;
  // How many of `modules_` have had their dependencies asked for.
  size_t visited_ = 0;
  size_t unanswered_ = 0;
  bool gives_namespace_ = false;
};

void give_answer(ModuleRequest* request, Value answer, bool has_failed) {
  if (!request->answer.is_hole()) return;
  request->answer.set(request, answer);
  request->has_failed = has_failed;
  if (request->is_deferred)
    runtime().jobs->enqueue(*request->realm, GraphLoad::on_late_answer, Value::cell(request));
}

// The attributes in the second argument of `import()`.
Result<std::vector<ImportAttribute>> attributes_from_options(Realm& realm, Value options) {
  std::vector<ImportAttribute> attributes;
  if (options.is_undefined()) return attributes;
  if (!options.is_object())
    return throw_type_error(realm, "The second argument of import() must be an object");
  const Value with = TRY(options.as_object()->get(realm, "with"_key));
  if (with.is_undefined()) return attributes;
  if (!with.is_object()) return throw_type_error(realm, "The 'with' option must be an object");

  ValueVector keys;
  TRY(with.as_object()->own_keys(realm, keys));
  bool are_all_strings = true;
  for (const Value packed : keys) {
    TRY(runtime().poll());
    const PropertyKey key = PropertyKey::unpack(packed);
    PropertyDescriptor descriptor;
    if (key.is_symbol() || !TRY(with.as_object()->get_own_property(realm, key, descriptor))) continue;
    if (!descriptor.is(kEnumerable)) continue;
    const Value value = TRY(with.as_object()->get(realm, key));
    are_all_strings &= value.is_string();
    // A second attribute is always refused, so no more are kept.
    if (value.is_string() && attributes.size() < 2) {
      attributes.push_back(
          {key.to_value().as_string()->view().to_utf16(), value.as_string()->view().to_utf16()});
    }
  }
  if (!are_all_strings) return throw_type_error(realm, "Import attribute values must be strings");
  return attributes;
}

// ECMA-262, EvaluateImportCall
Result<void> ask_for_import(Realm& realm, GraphLoad* load, String* referrer, Value specifier, Value options) {
  String* text = TRY(to_string(realm, specifier));
  ModuleType type = ModuleType::kJavaScript;
  const std::string complaint = read_attributes(TRY(attributes_from_options(realm, options)), type);
  if (!complaint.empty()) return throw_type_error(realm, complaint);
  return load->ask(realm, text, type, referrer);
}

// With the code that Node gives it, by which tools know to try `import()` instead.
Thrown refuse_to_require(Realm& realm, const Module* root, const std::string& why, const char* code) {
  ErrorObject* error =
      create_error(realm, Intrinsic::kErrorPrototype, "Cannot require " + root->name->to_utf8() + ": " + why);
  error->put("code"_key, String::create(code));
  return runtime().throw_value(error);
}

// Throws unless evaluating a linked module would finish before it returns.
Result<void> check_evaluates_at_once(Realm& realm, Module* root) {
  std::vector<Module*> pending = {root};
  std::unordered_set<Module*> seen = {root};
  while (!pending.empty()) {
    const Module* module = pending.back();
    pending.pop_back();
    if (module->status == Module::Status::kEvaluated) {
      // The rest of its cycle may be waiting still.
      if (module->cycle_root && seen.insert(module->cycle_root).second) pending.push_back(module->cycle_root);
      continue;
    }
    if (module->status == Module::Status::kEvaluating) {
      return refuse_to_require(realm, root,
                               "that makes a cycle, since " + module->name->to_utf8() + " is running",
                               "ERR_REQUIRE_CYCLE_MODULE");
    }
    if (module->has_top_level_await) {
      return refuse_to_require(realm, root, module->name->to_utf8() + " has a top-level await; use import()",
                               "ERR_REQUIRE_ASYNC_MODULE");
    }
    for (const Module::Dependency& dependency : module->dependencies) {
      if (seen.insert(dependency.module).second) pending.push_back(dependency.module);
    }
  }
  return {};
}

}  // namespace

Result<Object*> require_module(Realm& realm, Module* module) {
  GraphLoad* load = GraphLoad::create(realm, false);
  load->add(module);
  TRY(load->finish_now(realm));
  TRY(module->link());
  TRY(check_evaluates_at_once(realm, module));
  const Promise* outcome = TRY(module->evaluate());
  if (outcome->state() == Promise::State::kRejected) return runtime().throw_value(outcome->result());
  return module_namespace(module);
}

void ModuleRequest::complete(Module* module) { give_answer(this, Value::cell(module), false); }

void ModuleRequest::fail(Value error) { give_answer(this, error, true); }

Result<Promise*> run_module(Realm& realm, Module* module) {
  GraphLoad* load = GraphLoad::create(realm, false);
  load->add(module);
  const auto end_replacement = [](Realm&, Value subject, Value, Value is_rejected) -> Result<void> {
    auto* replacement = subject.as<Module>();
    replacement->was_refused = is_rejected.is_true();
    if (!replacement->was_refused) replacement->replaced.set(replacement, nullptr);
    return {};
  };
  if (module->replaced) load->promise()->when_settled(realm, end_replacement, Value::cell(module));
  TRY(load->proceed(realm, {}));
  return load->promise();
}

Result<Value> import_dynamically(Realm& realm, Script* referrer, Value specifier, Value options) {
  // Dynamic code imports on behalf of the code that made it.
  while (referrer->maker) referrer = referrer->maker->script;
  GraphLoad* load = GraphLoad::create(realm, true);
  TRY(load->proceed(realm, ask_for_import(realm, load, referrer->name, specifier, options)));
  return load->promise();
}

}  // namespace tercel
