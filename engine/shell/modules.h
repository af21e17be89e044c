#pragma once

// The shell's module loader.

#include "engine/shell/commonjs.h"

namespace tercel::shell {

// Loads the modules of one context, from files and packages.
class ModuleLoader {
 public:
  // Unless it `detects_commonjs`, a `.js` file is always an ES module.
  ModuleLoader(SystemModule& system, bool detects_commonjs)
      : system_(system), detects_commonjs_(detects_commonjs) {}

  // The engine's hooks.
  tercel_status import(tercel_context* context, const tercel_import& import);
  tercel_status fill_import_meta(tercel_context* context, tercel_value meta, const std::string& module_name);

  CommonJs& commonjs() { return commonjs_; }

 private:
  // What `import.meta.resolve` is for.
  struct Owner {
    Resolver* resolver;
    fs::path file;
  };

  static tercel_status resolve(tercel_context* context, const tercel_call_info* call, tercel_value* result);

  // Where the module or script of this name is. Code that is in no file lies in the working folder.
  Resolution place_of(const std::string& name) const;
  tercel_status load_json(tercel_context* context, const Resolution& found, Problem& reading,
                          tercel_value* module);
  tercel_status load_code(tercel_context* context, const Resolution& found, const FileTraits& importer,
                          Problem& reading, tercel_value* module);
  tercel_status add_default_export(tercel_context* context, const std::string& file, tercel_value* module);

  SystemModule& system_;
  bool detects_commonjs_;
  Resolver resolver_;
  CommonJs commonjs_{resolver_, system_};
  // A module's name is its file's path, followed by the query and fragment that it was imported with.
  std::unordered_map<std::string, Resolution> places_;
};

}  // namespace tercel::shell
