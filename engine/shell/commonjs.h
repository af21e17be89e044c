#pragma once

// CommonJS: `require`, and how its modules look to `import`.

#include <array>
#include <functional>
#include <unordered_map>

#include "engine/shell/packages.h"
#include "engine/shell/system_module.h"

namespace tercel::shell {

// How an importer sees a CommonJS module.
enum class Interop : uint8_t {
  // The default export is `module.exports`, and a missing name is an error.
  kNode,
  // With `__esModule` the default export is `exports.default`, and a missing name is undefined.
  kBundler,
};

// The CommonJS modules of one context.
class CommonJs {
 public:
  CommonJs(Resolver& resolver, SystemModule& system) : resolver_(resolver), system_(system) {}

  // Finds out what a file is, by compiling it if need be. For an ES module it sets `module`, which the
  // context then knows as `name`. Anything else waits here until it is run. `reading` is why the file could
  // not be read.
  tercel_status compile(tercel_context* context, const std::string& file, const std::string& name,
                        FileTraits::Format format, std::optional<tercel_value>& module, Problem& reading);
  // A module to import that runs such a file in its turn. An empty path stands for an empty file.
  tercel_status wrap(tercel_context* context, const std::string& file, Interop interop, tercel_value* module);

  // Runs FILE.
  tercel_status run_main(tercel_context* context, const std::string& file, tercel_value source);
  // Gives a classic script `require` as a global, and those of `module`, `exports`, `__filename` and
  // `__dirname` for which `wants` is true.
  tercel_status define_globals(tercel_context* context, const std::string& file,
                               const std::function<bool(const char* name)>& wants);

 private:
  // What a function of ours is for.
  struct Owner {
    CommonJs* commonjs;
    std::string file;
    Interop interop = Interop::kNode;
  };
  // The arguments of a module's function, in the order of kVariables.
  using Variables = std::array<tercel_value, 5>;

  static tercel_status require(tercel_context* context, const tercel_call_info* call, tercel_value* result);
  static tercel_status resolve(tercel_context* context, const tercel_call_info* call, tercel_value* result);
  static tercel_status run_imported(tercel_context* context, const tercel_call_info* call,
                                    tercel_value* result);

  tercel_status prepare(tercel_context* context);
  tercel_value bind(tercel_context* context, const char* name, tercel_function function, Owner owner);
  tercel_status compile_body(tercel_context* context, const std::string& file, tercel_value source,
                             tercel_value* body);
  tercel_status create_variables(tercel_context* context, const std::string& file, bool is_main,
                                 Variables& variables);
  tercel_status find_cached(tercel_context* context, const std::string& file, tercel_value* module);
  tercel_status load(tercel_context* context, const std::string& file, const std::string& parent,
                     Problem& reading, tercel_value* exports);
  tercel_status run(tercel_context* context, const std::string& file, tercel_value body, tercel_value parent,
                    tercel_value* exports);
  tercel_status require_es_module(tercel_context* context, tercel_value module, tercel_value* exports);

  Resolver& resolver_;
  SystemModule& system_;
  // Files that have been compiled and not yet run: a function, or the value of JSON.
  std::unordered_map<std::string, tercel_value> waiting_;
  // Those that have thrown or been stopped. They leave the cache when it is next used, since a stop allows no
  // call.
  std::vector<std::string> failed_;
  // These are made on first need.
  bool is_prepared_ = false;
  tercel_value helpers_{};
  tercel_value cache_{};
  tercel_value main_{};
  tercel_value global_require_{};
};

// Throws whichever of two syntax errors lies further in the source: that reading is the one that the author
// meant.
tercel_status throw_further(tercel_context* context, tercel_value first, tercel_value second);

}  // namespace tercel::shell
