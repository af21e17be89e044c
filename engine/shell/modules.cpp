// Answers imports with ES modules, JSON or CommonJS, and fills `import.meta`.

#include "engine/shell/modules.h"

#include "engine/shell/source_file.h"
#include "engine/shell/source_hints.h"
#include "engine/shell/specifiers.h"

namespace tercel::shell {
namespace {

using Format = FileTraits::Format;
using Kind = Resolution::Kind;

// A module that Node would not take for one, in a package, was written for a bundler.
Interop interop_for(const FileTraits& importer) {
  return importer.is_in_dependency && importer.format != Format::kModule ? Interop::kBundler : Interop::kNode;
}

}  // namespace

Resolution ModuleLoader::place_of(const std::string& name) const {
  const auto known = places_.find(name);
  return known != places_.end() ? known->second
                                : Resolution{.file = module_name_of(name.empty() ? "-" : name)};
}

tercel_status ModuleLoader::import(tercel_context* context, const tercel_import& import) {
  const std::string specifier(import.specifier.data, import.specifier.size);
  const fs::path importer = place_of(import.referrer).file;
  const auto refuse = [&](const Refusal& refusal) {
    return refuse_module(context, specifier, importer, Via::kImport, refusal);
  };
  Resolution found;
  TRY_STATUS(resolver_.resolve(context, specifier, importer, Via::kImport, found));
  const bool wants_json = import.type == TERCEL_MODULE_JSON;
  if (wants_json && found.kind != Kind::kFile)
    return refuse({"ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", "it is not JSON"});

  tercel_value module;
  Problem reading;
  if (found.kind == Kind::kSystem) {
    TRY_STATUS(system_.load(context, &module));
  } else if (found.kind == Kind::kEmpty) {
    TRY_STATUS(commonjs_.wrap(context, "", Interop::kBundler, &module));
  } else if (wants_json) {
    TRY_STATUS(load_json(context, found, reading, &module));
  } else {
    FileTraits traits;
    TRY_STATUS(resolver_.traits_of(context, importer, traits));
    if (found.file.extension() == ".json" && !traits.is_in_dependency)
      return refuse({"ERR_IMPORT_ATTRIBUTE_MISSING", "a JSON file needs `with { type: \"json\" }`"});
    TRY_STATUS(load_code(context, found, traits, reading, &module));
  }
  return reading ? refuse(refusal_for(found.file, reading))
                 : tercel_resolve_import(context, import.request, module);
}

tercel_status ModuleLoader::load_json(tercel_context* context, const Resolution& found, Problem& reading,
                                      tercel_value* module) {
  const std::string name = found.file.native() + found.suffix;
  if (tercel_find_module(context, name.c_str(), TERCEL_MODULE_JSON, module)) return TERCEL_OK;
  std::string text;
  reading = read_file(found.file, text);
  if (reading) return reading.stop;
  tercel_value source;
  TRY_STATUS(new_string(context, text, &source));
  return name_file_in_error(context, found.file,
                            tercel_compile_module(context, source, name.c_str(), TERCEL_MODULE_JSON, module));
}

tercel_status ModuleLoader::load_code(tercel_context* context, const Resolution& found,
                                      const FileTraits& importer, Problem& reading, tercel_value* module) {
  FileTraits traits;
  TRY_STATUS(resolver_.traits_of(context, found.file, traits));
  if (!detects_commonjs_ && traits.format == Format::kEither) traits.format = Format::kModule;
  const std::string name = found.file.native() + found.suffix;
  places_.emplace(name, found);
  std::optional<tercel_value> es_module;
  TRY_STATUS(commonjs_.compile(context, found.file, name, traits.format, es_module, reading));
  if (reading) return TERCEL_OK;
  if (!es_module) return commonjs_.wrap(context, found.file, interop_for(importer), module);
  *module = *es_module;
  return found.replaces_commonjs && interop_for(importer) == Interop::kNode
             ? add_default_export(context, found.file, module)
             : TERCEL_OK;
}

// Under Node such a package has a default export, with all its names. If its `module` build has none, the
// namespace serves.
tercel_status ModuleLoader::add_default_export(tercel_context* context, const std::string& file,
                                               tercel_value* module) {
  const std::string name = file + " (with a default export)";
  if (tercel_find_module(context, name.c_str(), TERCEL_MODULE_JAVASCRIPT, module)) return TERCEL_OK;
  if (may_export_default(find_source(file, {}))) return TERCEL_OK;
  // Quotes, backslashes and line breaks are escaped in the URL.
  const std::string from = " from \"" + to_file_url(file) + "\";";
  tercel_value source;
  TRY_STATUS(new_string(context, "export *" + from + "export * as default" + from, &source));
  return tercel_compile_module(context, source, name.c_str(), TERCEL_MODULE_JAVASCRIPT, module);
}

tercel_status ModuleLoader::resolve(tercel_context* context, const tercel_call_info* call,
                                    tercel_value* result) {
  const Owner& owner = *static_cast<const Owner*>(call->data);
  std::string specifier;
  TRY_STATUS(append_text(context, call->arguments[0], specifier));
  std::string url;
  TRY_STATUS(owner.resolver->resolve_url(context, specifier, owner.file, url));
  return new_string(context, url, result);
}

tercel_status ModuleLoader::fill_import_meta(tercel_context* context, tercel_value meta,
                                             const std::string& module_name) {
  const Resolution place = place_of(module_name);
  TRY_STATUS(put(context, meta, "dirname", place.file.parent_path().native()));
  TRY_STATUS(put(context, meta, "filename", place.file.native()));
  TRY_STATUS(put(context, meta, "resolve",
                 tercel_new_function(context, "resolve", 1, resolve, new Owner{&resolver_, place.file},
                                     delete_data<Owner>)));
  return put(context, meta, "url", to_file_url(place.file.native()) + place.suffix);
}

}  // namespace tercel::shell
