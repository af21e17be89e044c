// The API's scripts and modules.

#include "engine/api/embedding.h"
#include "engine/api/programs.h"
#include "engine/syntax/summary.h"
#include "engine/vm/diagnostics/call_sites.h"
#include "engine/vm/modules/foreign_modules.h"
#include "engine/vm/operations/operations.h"
#include "engine/vm/operations/sources.h"

using namespace tercel;

namespace {

Result<String*> read_source(Embedding& embedding, Realm& realm, tercel_value handle) {
  const Value source = TRY(embedding.read(realm, handle));
  if (!source.is_string()) return throw_type_error(realm, "The source of a script must be a string");
  return source.as_string()->try_flatten();
}

// The cell behind an internal value, which must be of this kind.
Result<Value> read_internal(Embedding& embedding, Realm& realm, tercel_value handle, CellKind kind,
                            const std::string& expected) {
  const Value value = embedding.handles.get(handle);
  if (value.tag() == kCellTag && kind_of(value.as<Cell>()) == kind) return value;
  return throw_type_error(realm, "The host gave something other than " + expected);
}

Result<Module*> read_module(Embedding& embedding, Realm& realm, tercel_value handle) {
  return module_from_value(TRY(read_internal(embedding, realm, handle, CellKind::kModule, "a module")));
}

Result<ModuleRequest*> read_request(Embedding& embedding, Realm& realm, tercel_value handle) {
  auto* request = TRY(read_internal(embedding, realm, handle, ModuleRequest::kKind, "an import request"))
                      .as<ModuleRequest>();
  if (is_answered(*request)) return throw_type_error(realm, "The import has been answered already");
  return request;
}

Result<Value> run_script(Function* script) {
  Realm& realm = script->code()->realm();
  return call(realm, script, realm.global_object.get());
}

String* name_from_host(const char* name) { return String::from_utf8(name ? name : "<anonymous>"); }

Result<Function*> compile_text(Realm& realm, StringView text, String* name) {
  return compile_script(realm, TRY(source_for(realm, text, name, false)), name);
}

// A script whose value is a function with this body.
Result<Function*> compile_wrapped(Realm& realm, String* body, String* name, const std::string& parameters) {
  const StringView text = TRY(body->try_flatten())->view();
  const bool has_hashbang = text.length() >= 2 && text.substring(0, 2) == "#!";
  StringBuilder wrapped;
  wrapped.append(String::from_utf8("(function(" + parameters + "){"));
  const size_t body_start = wrapped.length();
  if (has_hashbang) wrapped.append("//");
  wrapped.append(text.substring(has_hashbang ? 2 : 0, text.length()));
  const size_t body_end = wrapped.length();
  wrapped.append("\n})");
  String* source = TRY(wrapped.finish());

  const Result<Function*> script = compile_text(realm, source->view(), name);
  if (script.threw()) {
    const Value thrown = TRY(runtime().catch_exception());
    const auto* error = thrown.try_as<ErrorObject>();
    const auto sites = error ? CallSite::unpack(error->frames.get()) : std::span<const CallSite>();
    // Only a syntax error has a place with no code.
    if (!sites.empty() && !sites[0].code() && sites[0].script()) sites[0].script()->hide(0, body_start);
    if (sites.empty() || sites[0].position() < body_end) return runtime().throw_value(thrown);
  } else if (script.value()->code()->parsed->functions.front()->end == source->length() - 1) {
    script.value()->code()->script->hide(0, body_start);
    return script;
  }
  // Its braces do not match. Alone, it gets the message that says so.
  TRY(compile_script(realm, body, name));
  return throw_syntax_error(realm, "Unexpected token '}'");
}

// Variables with the names and values of an object's properties.
Result<Object*> create_bindings(Realm& realm, Object* scope) {
  Object* bindings = Object::create(static_cast<Object*>(nullptr));
  ValueVector keys;
  TRY(list_enumerable_keys(realm, scope, keys));
  for (const Value packed : keys) {
    const PropertyKey key = PropertyKey::unpack(packed);
    if (!key.is_index())
      bindings->put(key, Value::cell(Binding::create(key, TRY(scope->get(realm, key)), false)));
  }
  return bindings;
}

}  // namespace

tercel_status tercel_eval(tercel_context* context, const char* source, size_t size, const char* name,
                          tercel_value* result) {
  return produce(on_clean_stack(context), result, [&](Embedding&, Realm& realm) -> Result<Value> {
    const std::string_view bytes(source, size);
    const bool is_plain = size <= String::kMaxLength && StringView(bytes).is_ascii();
    const StringView text = is_plain ? StringView(bytes) : TRY(string_from_host(realm, bytes))->view();
    return run_script(TRY(compile_text(realm, text, name_from_host(name))));
  });
}

tercel_status tercel_compile_script(tercel_context* context, tercel_value source, const char* name,
                                    tercel_value* script) {
  return produce(context, script, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    String* text = TRY(read_source(embedding, realm, source));
    // As an internal value, the function cannot reach a script.
    return Value::cell(TRY(compile_text(realm, text->view(), name_from_host(name))));
  });
}

tercel_status tercel_run_script(tercel_context* context, tercel_value script, tercel_value* result) {
  return produce(on_clean_stack(context), result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return run_script(
        TRY(read_internal(embedding, realm, script, Function::kKind, "a script")).as<Function>());
  });
}

tercel_status tercel_compile_function(tercel_context* context, tercel_value body, const char* name,
                                      const char* parameters, tercel_value scope, tercel_value* function) {
  return produce(context, function, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    String* text = TRY(read_source(embedding, realm, body));
    Function* maker = TRY(compile_wrapped(realm, text, name_from_host(name), parameters));
    if (const Value object = TRY(embedding.read(realm, scope)); object.is_object()) {
      Script* script = maker->code()->script;
      script->bindings.set(script, TRY(create_bindings(realm, object.as_object())));
    }
    return run_script(maker);
  });
}

tercel_status tercel_compile_module(tercel_context* context, tercel_value source, const char* name,
                                    tercel_module_type type, tercel_value* module) {
  return produce(context, module, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    String* text = TRY(read_source(embedding, realm, source));
    String* known_as = name_from_host(name);
    if (type == TERCEL_MODULE_JSON) return module_to_value(TRY(create_json_module(realm, text, known_as)));
    return module_to_value(
        TRY(create_source_module(realm, TRY(source_for(realm, text->view(), known_as, true)), known_as)));
  });
}

tercel_status tercel_new_module(tercel_context* context, const char* name, tercel_value exports,
                                tercel_value* module) {
  return produce(context, module, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Object* object = TRY(embedding.read_object(realm, exports));
    return module_to_value(TRY(create_synthetic_module(realm, object, name_from_host(name))));
  });
}

tercel_status tercel_new_open_module(tercel_context* context, const char* name, tercel_value run,
                                     bool is_lenient, tercel_value* module) {
  return produce(context, module, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Object* function = TRY(require_callable(realm, TRY(embedding.read(realm, run))));
    return module_to_value(create_open_module(realm, function, name_from_host(name), is_lenient));
  });
}

void tercel_forget_module(tercel_context* context, const char* name) {
  enter(context, [&](Embedding&, Realm& realm) { forget_module(realm, name_from_host(name)); });
}

bool tercel_find_module(tercel_context* context, const char* name, tercel_module_type type,
                        tercel_value* module) {
  return enter(context, [&](Embedding& embedding, Realm& realm) {
    Module* found = find_module(realm, name_from_host(name),
                                type == TERCEL_MODULE_JSON ? ModuleType::kJson : ModuleType::kJavaScript);
    if (found) embedding.write(module_to_value(found), module);
    return found != nullptr;
  });
}

tercel_status tercel_run_module(tercel_context* context, tercel_value module, tercel_value* promise) {
  return produce(on_clean_stack(context), promise, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Promise* outcome = TRY(run_module(realm, TRY(read_module(embedding, realm, module))));
    outcome->mark_handled();
    return outcome;
  });
}

tercel_status tercel_require_module(tercel_context* context, tercel_value module, tercel_value* exports) {
  return produce(context, exports, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    return require_module(realm, TRY(read_module(embedding, realm, module)));
  });
}

tercel_status tercel_module_exports(tercel_context* context, tercel_value module, tercel_value* result) {
  return produce(context, result, [&](Embedding& embedding, Realm& realm) -> Result<Value> {
    Module* record = TRY(read_module(embedding, realm, module));
    if (record->status == Module::Status::kUnlinked)
      return throw_type_error(realm, "The module has not been run");
    return module_namespace(record);
  });
}

tercel_status tercel_resolve_import(tercel_context* context, tercel_value request, tercel_value module) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(read_request(embedding, realm, request))->complete(TRY(read_module(embedding, realm, module)));
    return {};
  });
}

tercel_status tercel_reject_import(tercel_context* context, tercel_value request, tercel_value error) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    TRY(read_request(embedding, realm, request))->fail(TRY(embedding.read(realm, error)));
    return {};
  });
}
