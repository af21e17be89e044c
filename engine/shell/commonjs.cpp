// Compiles, runs and caches CommonJS modules.

#include "engine/shell/commonjs.h"

#include "engine/shell/source_file.h"

namespace tercel::shell {
namespace {

using Format = FileTraits::Format;

constexpr const char* kVariables[] = {"exports", "require", "module", "__filename", "__dirname"};
constexpr const char* kParameters = "exports, require, module, __filename, __dirname";
enum Variable : uint8_t { kExports, kRequire, kModule, kFilename, kDirname };

// They run in a context of their own, whose builtins no script has changed.
constexpr std::string_view kHelpers = R"js(({
  cache: Object.create(null),
  remove(object, key) { delete object[key]; },

  // What an importer gets of `module.exports`.
  toImported(exports, isForBundler) {
    const named = Object.create(null);
    const isFunction = typeof exports === "function";
    const hasNames = Object(exports) === exports && !Array.isArray(exports) && !ArrayBuffer.isView(exports);
    for (const name of hasNames ? Object.getOwnPropertyNames(exports) : []) {
      const isOfFunctions = isFunction && ["length", "name", "prototype", "arguments", "caller"].includes(name);
      if (isOfFunctions && !Object.prototype.propertyIsEnumerable.call(exports, name)) continue;
      // A getter that throws costs only its own name.
      try { named[name] = exports[name]; } catch {}
    }
    if (!(isForBundler && named.__esModule && "default" in named)) named.default = exports;
    return named;
  },

  // What `require` gives for an ES module. Compiled code looks for the default export only behind `__esModule`.
  views: new WeakMap(),
  toRequired(namespace) {
    if ("module.exports" in namespace) return namespace["module.exports"];
    if (!("default" in namespace) || "__esModule" in namespace) return namespace;
    if (!this.views.has(namespace)) {
      const view = Object.create(null, { __esModule: { value: true }, [Symbol.toStringTag]: { value: "Module" } });
      for (const name of Object.keys(namespace)) {
        Object.defineProperty(view, name, { get: () => namespace[name], enumerable: true });
      }
      this.views.set(namespace, Object.freeze(view));
    }
    return this.views.get(namespace);
  },
}))js";

std::pair<uint32_t, uint32_t> position_of(tercel_context* context, tercel_value error) {
  const tercel_error& details = *tercel_describe_error(context, error);
  if (details.frame_count == 0) return {};
  return {details.frames[0].line, details.frames[0].column};
}

tercel_status read_specifier(tercel_context* context, tercel_value value, std::string& specifier) {
  if (tercel_kind_of(context, value) == TERCEL_KIND_STRING) return append_text(context, value, specifier);
  return throw_coded(context, TERCEL_TYPE_ERROR, "ERR_INVALID_ARG_TYPE", "A specifier must be a string");
}

}  // namespace

tercel_status throw_further(tercel_context* context, tercel_value first, tercel_value second) {
  return tercel_throw(context, position_of(context, second) > position_of(context, first) ? second : first);
}

tercel_status CommonJs::prepare(tercel_context* context) {
  if (is_prepared_) return TERCEL_OK;
  tercel_value helpers;
  TRY_STATUS(evaluate_apart(context, kHelpers, "tercel:commonjs", &helpers));
  TRY_STATUS(tercel_get(context, helpers, "cache", &cache_));
  cache_ = tercel_retain(context, cache_);
  helpers_ = tercel_retain(context, helpers);
  is_prepared_ = true;
  return TERCEL_OK;
}

tercel_value CommonJs::bind(tercel_context* context, const char* name, tercel_function function,
                            Owner owner) {
  return tercel_new_function(context, name, 1, function, new Owner(std::move(owner)), delete_data<Owner>);
}

// As under a bundler, the body also sees `global`. It is no real global, which would make others think of
// Node.
tercel_status CommonJs::compile_body(tercel_context* context, const std::string& file, tercel_value source,
                                     tercel_value* body) {
  const tercel_value scope = tercel_new_object(context);
  TRY_STATUS(put(context, scope, "global", tercel_global(context)));
  return tercel_compile_function(context, source, file.c_str(), kParameters, scope, body);
}

tercel_status CommonJs::compile(tercel_context* context, const std::string& file, const std::string& name,
                                Format format, std::optional<tercel_value>& module, Problem& reading) {
  tercel_value value;
  if (tercel_find_module(context, name.c_str(), TERCEL_MODULE_JAVASCRIPT, &value)) {
    module = value;
    return TERCEL_OK;
  }
  if (format != Format::kModule) {
    TRY_STATUS(find_cached(context, file, &value));
    if (waiting_.contains(file) || tercel_to_boolean(context, value)) return TERCEL_OK;
  }
  std::string text;
  reading = read_file(file, text);
  if (reading) return reading.stop;
  tercel_value source{};
  tercel_status status = TERCEL_OK;
  if (format == Format::kJson) {
    TRY_STATUS(
        name_file_in_error(context, file, tercel_from_json(context, text.data(), text.size(), &value)));
  } else {
    TRY_STATUS(new_string(context, text, &source));
    std::string().swap(text);
    if (format == Format::kModule)
      return tercel_compile_module(context, source, name.c_str(), TERCEL_MODULE_JAVASCRIPT,
                                   &module.emplace());
    status = compile_body(context, file, source, &value);
  }
  if (status == TERCEL_OK) waiting_[file] = tercel_retain(context, value);
  if (status != TERCEL_EXCEPTION || format == Format::kCommonJs) return status;

  const tercel_value first_error = tercel_take_exception(context);
  status = tercel_compile_module(context, source, name.c_str(), TERCEL_MODULE_JAVASCRIPT, &module.emplace());
  return status == TERCEL_EXCEPTION ? throw_further(context, first_error, tercel_take_exception(context))
                                    : status;
}

tercel_status CommonJs::wrap(tercel_context* context, const std::string& file, Interop interop,
                             tercel_value* module) {
  const bool is_lenient = interop == Interop::kBundler;
  const std::string name = file + (is_lenient ? " (CommonJS, for bundlers)" : " (CommonJS)");
  if (tercel_find_module(context, name.c_str(), TERCEL_MODULE_JAVASCRIPT, module)) return TERCEL_OK;
  return tercel_new_open_module(context, name.c_str(),
                                bind(context, "import", run_imported, {this, file, interop}), is_lenient,
                                module);
}

tercel_status CommonJs::run_imported(tercel_context* context, const tercel_call_info* call,
                                     tercel_value* result) {
  const auto& [self, file, interop] = *static_cast<const Owner*>(call->data);
  TRY_STATUS(self->prepare(context));
  tercel_value exports = tercel_new_object(context);
  Problem reading;
  if (!file.empty()) TRY_STATUS(self->load(context, file, "", reading, &exports));
  TRY_STATUS(raise_problem(context, "read", file, reading));
  return call_method(context, self->helpers_, "toImported",
                     {exports, tercel_boolean(interop == Interop::kBundler)}, result);
}

tercel_status CommonJs::require(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  const Owner& owner = *static_cast<const Owner*>(call->data);
  CommonJs& self = *owner.commonjs;
  std::string specifier;
  TRY_STATUS(read_specifier(context, call->arguments[0], specifier));
  Resolution found;
  TRY_STATUS(self.resolver_.resolve(context, specifier, owner.file, Via::kRequire, found));
  if (found.kind == Resolution::Kind::kEmpty) {
    *result = tercel_new_object(context);
    return TERCEL_OK;
  }
  if (found.kind == Resolution::Kind::kSystem) {
    tercel_value module;
    TRY_STATUS(self.system_.load(context, &module));
    return self.require_es_module(context, module, result);
  }
  Problem reading;
  TRY_STATUS(self.load(context, found.file, owner.file, reading, result));
  return reading
             ? refuse_module(context, specifier, owner.file, Via::kRequire, refusal_for(found.file, reading))
             : TERCEL_OK;
}

tercel_status CommonJs::resolve(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  const Owner& owner = *static_cast<const Owner*>(call->data);
  std::string specifier;
  TRY_STATUS(read_specifier(context, call->arguments[0], specifier));
  Resolution found;
  TRY_STATUS(owner.commonjs->resolver_.resolve(context, specifier, owner.file, Via::kRequire, found));
  return new_string(context, found.kind == Resolution::Kind::kFile ? found.file.native() : specifier, result);
}

tercel_status CommonJs::require_es_module(tercel_context* context, tercel_value module,
                                          tercel_value* exports) {
  tercel_value names;
  TRY_STATUS(tercel_require_module(context, module, &names));
  return call_method(context, helpers_, "toRequired", {names}, exports);
}

// Undefined if the file has not been run or has failed, or a script has taken it out of the cache.
tercel_status CommonJs::find_cached(tercel_context* context, const std::string& file, tercel_value* module) {
  for (; !failed_.empty(); failed_.pop_back()) {
    tercel_value key;
    TRY_STATUS(new_string(context, failed_.back(), &key));
    TRY_STATUS(call_method(context, helpers_, "remove", {cache_, key}, nullptr));
  }
  *module = tercel_undefined();
  return is_prepared_ ? tercel_get(context, cache_, file.c_str(), module) : TERCEL_OK;
}

tercel_status CommonJs::load(tercel_context* context, const std::string& file, const std::string& parent,
                             Problem& reading, tercel_value* exports) {
  tercel_value module;
  TRY_STATUS(find_cached(context, file, &module));
  if (tercel_to_boolean(context, module)) return tercel_get(context, module, "exports", exports);

  FileTraits traits;
  TRY_STATUS(resolver_.traits_of(context, file, traits));
  std::optional<tercel_value> es_module;
  TRY_STATUS(compile(context, file, file, traits.format, es_module, reading));
  if (reading) return TERCEL_OK;
  if (es_module) return require_es_module(context, *es_module, exports);
  const tercel_value held = waiting_.extract(file).mapped();
  const tercel_value body = tercel_copy_handle(context, held);
  tercel_release(context, held);
  TRY_STATUS(find_cached(context, parent, &module));
  return run(context, file, body, module, exports);
}

tercel_status CommonJs::create_variables(tercel_context* context, const std::string& file, bool is_main,
                                         Variables& variables) {
  TRY_STATUS(prepare(context));
  const tercel_value module = variables[kModule] = tercel_new_object(context);
  if (is_main) main_ = tercel_retain(context, module);
  variables[kExports] = tercel_new_object(context);
  TRY_STATUS(new_string(context, file, &variables[kFilename]));
  TRY_STATUS(new_string(context, fs::path(file).parent_path().native(), &variables[kDirname]));

  const tercel_value function = variables[kRequire] = bind(context, "require", require, {this, file});
  TRY_STATUS(put(context, function, "resolve", bind(context, "resolve", resolve, {this, file})));
  TRY_STATUS(put(context, function, "main", main_));
  TRY_STATUS(put(context, function, "cache", cache_));

  TRY_STATUS(put(context, module, "id", variables[kFilename]));
  TRY_STATUS(put(context, module, "path", variables[kDirname]));
  TRY_STATUS(put(context, module, "exports", variables[kExports]));
  TRY_STATUS(put(context, module, "filename", variables[kFilename]));
  TRY_STATUS(put(context, module, "loaded", tercel_boolean(false)));
  return tercel_define(context, module, "require", function);
}

// The parent of FILE is null, and that of an imported module undefined.
tercel_status CommonJs::run(tercel_context* context, const std::string& file, tercel_value body,
                            tercel_value parent, tercel_value* exports) {
  Variables variables;
  TRY_STATUS(create_variables(context, file, tercel_kind_of(context, parent) == TERCEL_KIND_NULL, variables));
  const tercel_value module = variables[kModule];
  TRY_STATUS(tercel_define(context, module, "parent", parent));
  // It is in the cache while it runs, so that a cycle gets the exports that there are so far.
  TRY_STATUS(tercel_put_at(context, cache_, variables[kFilename], module));
  const tercel_status status =
      tercel_kind_of(context, body) == TERCEL_KIND_FUNCTION
          ? tercel_call(context, body, variables[kExports], variables.data(), variables.size(), nullptr)
          : put(context, module, "exports", body);
  if (status != TERCEL_OK) failed_.push_back(file);
  TRY_STATUS(status);
  TRY_STATUS(put(context, module, "loaded", tercel_boolean(true)));
  return tercel_get(context, module, "exports", exports);
}

tercel_status CommonJs::run_main(tercel_context* context, const std::string& file, tercel_value source) {
  tercel_value body;
  TRY_STATUS(compile_body(context, file, source, &body));
  return run(context, file, body, tercel_null(), nullptr);
}

tercel_status CommonJs::define_globals(tercel_context* context, const std::string& file,
                                       const std::function<bool(const char* name)>& wants) {
  const bool is_main = wants(kVariables[kModule]);
  Variables variables;
  TRY_STATUS(create_variables(context, file, is_main, variables));
  if (is_main) TRY_STATUS(tercel_put_at(context, cache_, variables[kFilename], variables[kModule]));
  const tercel_value global = tercel_global(context);
  for (size_t i = 0; i < variables.size(); ++i) {
    tercel_value present;
    TRY_STATUS(tercel_get(context, global, kVariables[i], &present));
    // An earlier script may have brought its own.
    const bool is_free = tercel_kind_of(context, present) == TERCEL_KIND_UNDEFINED ||
                         (i == kRequire && tercel_same_value(context, present, global_require_));
    if (!is_free || (i != kRequire && !wants(kVariables[i]))) continue;
    TRY_STATUS(tercel_set(context, global, kVariables[i], variables[i]));
    if (i == kRequire) global_require_ = variables[i];
  }
  return TERCEL_OK;
}

}  // namespace tercel::shell
