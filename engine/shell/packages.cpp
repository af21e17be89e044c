// Node's resolution algorithms for `import` and `require`, with what a bundler adds to them: the `module` and
// `browser` fields, the conditions `module`, `worker` and `browser`, and guessing extensions inside packages.
//
// The shell is neither Node nor a browser, so where a package has a build for each it *surveys* them: it
// reads their files for signs that they need a DOM or Node's modules.

#include "engine/shell/packages.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "engine/shell/package_maps.h"
#include "engine/shell/source_file.h"
#include "engine/shell/source_hints.h"
#include "engine/shell/specifiers.h"
#include "engine/shell/system_module.h"

namespace tercel::shell {
namespace {

using Format = FileTraits::Format;
using Kind = Resolution::Kind;

// A build that needs Node or a DOM shows it in its first few files.
constexpr size_t kMaxSurveyedFiles = 64;
constexpr const char* kExtensions[] = {".js", ".json", ".mjs", ".cjs"};
constexpr const char* kNodeModuleCode = "ERR_UNKNOWN_BUILTIN_MODULE";

// A device or a pipe counts too.
bool is_file(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::exists(status) && !fs::is_directory(status);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// These three give an empty path if they find nothing.
fs::path with_extension(const fs::path& path) {
  if (!path.has_filename()) return {};
  if (is_file(path)) return path;
  for (const char* extension : kExtensions) {
    if (is_file(path.native() + extension)) return path.native() + extension;
  }
  return {};
}

fs::path file_or_index(const fs::path& path) {
  const fs::path file = with_extension(path);
  return file.empty() ? with_extension(path / "index") : file;
}

fs::path file_in(const Package& package, const std::string& name) {
  if (name.empty()) return {};
  const fs::path file = file_or_index((package.folder / fs::path(name).relative_path()).lexically_normal());
  return file.empty() ? file : fs::path(module_name_of(file));
}

// Reads a relative URL or a `file:` one. As in any URL, `..` is taken out before links are followed.
Resolution locate(std::string url, const fs::path& folder) {
  Resolution place;
  if (const size_t end = url.find_first_of("?#"); end != std::string::npos) {
    place.suffix = url.substr(end);
    url.resize(end);
  }
  std::ranges::replace(url, '\\', '/');
  if (is_url(url)) url.erase(0, url.find(':') + 1);
  if (url.starts_with("//")) {
    const std::string host = url.substr(2, url.find('/', 2) - 2);
    if (!host.empty() && !absl::EqualsIgnoreCase(host, "localhost"))
      throw Refusal{"ERR_INVALID_FILE_URL_HOST", "a file's URL cannot have a host"};
    url.erase(0, 2 + host.size());
  }
  for (const char* escape : {"%2f", "%2F", "%5c", "%5C", "%00"}) {
    if (absl::StrContains(url, escape))
      throw Refusal{"ERR_INVALID_MODULE_SPECIFIER", std::string("a path cannot hold ") + escape};
  }
  place.file = (folder / percent_decode(url)).lexically_normal();
  return place;
}

bool is_file_url(const std::string& specifier) { return absl::StartsWithIgnoreCase(specifier, "file:"); }

FileTraits find_traits(tercel_context* context, Manifests& manifests, const fs::path& file) {
  const Package* scope = manifests.scope_of(context, file.parent_path());
  FileTraits traits{.is_in_dependency = (scope && scope->is_dependency) ||
                                        absl::StrContains(file.native(), "/node_modules/")};
  const fs::path extension = file.extension();
  if (extension == ".json") {
    traits.format = Format::kJson;
  } else if (extension == ".cjs") {
    traits.format = Format::kCommonJs;
  } else if (extension == ".mjs" || (scope && scope->manifest.text_of("type") == "module")) {
    traits.format = Format::kModule;
  }
  return traits;
}

// The searches of one importer. They throw Refusal.
class Search {
 public:
  // One that is part of a survey starts no other, and takes each browser build at its word.
  Search(tercel_context* context, Manifests& manifests, fs::path importer, Via via, bool is_in_survey = false)
      : context_(context),
        manifests_(manifests),
        importer_(std::move(importer)),
        via_(via),
        is_in_survey_(is_in_survey) {}

  Resolution resolve(const std::string& specifier) {
    if (specifier.find('\0') != std::string::npos)
      throw Refusal{"ERR_INVALID_MODULE_SPECIFIER", "a path cannot hold NUL"};
    const fs::path folder = importer_.parent_path();
    if (is_path(specifier) || (via_ == Via::kImport && is_file_url(specifier)))
      return for_browsers(
          find_file(specifier, folder, find_traits(context_, manifests_, importer_).is_in_dependency));
    const Package* scope = manifests_.scope_of(context_, folder);
    if (specifier.starts_with('#')) return for_browsers(find_private(specifier, scope));
    if (std::optional<Resolution> replacement = replace_package(specifier, scope)) return *replacement;
    return for_browsers(find_package(specifier, folder));
  }

 private:
  enum class Need : uint8_t { kNode, kDom };

  // ---- Files

  Resolution find_file(const std::string& name, const fs::path& folder, bool guesses) {
    Resolution found =
        via_ == Via::kImport ? locate(name, folder) : Resolution{.file = (folder / name).lexically_normal()};
    if (!is_file(found.file)) {
      const Resolution guess = guess_file(found.file);
      if (guess.file.empty() || !(guesses || via_ == Via::kRequire)) refuse_missing(found.file, guess.file);
      found.file = guess.file;
      found.replaces_commonjs = guess.replaces_commonjs;
    }
    found.file = module_name_of(found.file);
    return found;
  }

  Resolution guess_file(const fs::path& path) {
    if (const fs::path file = with_extension(path); !file.empty()) return {.file = file};
    const fs::path folder = module_name_of(path);
    const Package* package = manifests_.package_at(context_, folder);
    return package ? find_entry(*package) : Resolution{.file = with_extension(folder / "index")};
  }

  [[noreturn]] void refuse_missing(const fs::path& path, const fs::path& guess) const {
    const bool is_a_folder = via_ == Via::kImport && is_folder(path);
    const std::string hint = guess.empty() ? "" : "; did you mean " + guess.string() + "?";
    throw Refusal{is_a_folder ? "ERR_UNSUPPORTED_DIR_IMPORT" : not_found_code(),
                  "cannot read " + path.string() + ": " +
                      Problem::from_error(is_a_folder ? EISDIR : ENOENT).text + hint};
  }

  const char* not_found_code() const {
    return via_ == Via::kImport ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
  }

  // ---- Packages

  Resolution find_package(const std::string& specifier, const fs::path& folder) {
    if (specifier == SystemModule::kName) return {.kind = Kind::kSystem};
    if (is_url(specifier)) {
      if (const auto advice = advice_on_node_module(specifier)) throw Refusal{kNodeModuleCode, *advice};
      throw Refusal{"ERR_UNSUPPORTED_ESM_URL_SCHEME",
                    "Tercel loads files, packages, and its own module tercel:sys"};
    }
    const size_t name_end = specifier.find('/', specifier.starts_with('@') ? specifier.find('/') + 1 : 0);
    const std::string name = specifier.substr(0, name_end);
    const std::string subpath = "." + specifier.substr(name.size());
    if (name.empty() || name.starts_with('.') || name.find_first_of("%\\") != std::string::npos)
      throw Refusal{"ERR_INVALID_MODULE_SPECIFIER",
                    "that is no package's name; a file's path starts with ./, ../ or /"};

    const Package* scope = manifests_.scope_of(context_, folder);
    if (scope && scope->field("exports") && scope->manifest.text_of("name") == name)
      return find_target(MapEntry::of_export(*scope, subpath), *scope);
    for (fs::path parent = folder;; parent = parent.parent_path()) {
      const fs::path place = parent / "node_modules" / name;
      if (is_folder(place)) return find_inside(module_name_of(place), subpath);
      if (const fs::path file = subpath == "." ? with_extension(place) : fs::path(); !file.empty())
        return {.file = module_name_of(file)};
      if (!parent.has_relative_path()) break;
    }
    if (const auto advice = advice_on_node_module(specifier))
      throw Refusal{is_in_survey_ ? kNodeModuleCode : not_found_code(), *advice};
    throw Refusal{not_found_code(), "there is no package '" + name +
                                        "' in node_modules; a file's path starts with ./, ../ or /"};
  }

  Resolution find_inside(const fs::path& folder, const std::string& subpath) {
    Package* package = manifests_.package_at(context_, folder);
    if (package) package->is_dependency = true;
    if (package && package->field("exports"))
      return find_target(MapEntry::of_export(*package, subpath), *package);
    if (subpath != ".") return find_file(subpath, folder, true);
    const Resolution entry = guess_file(folder / "");
    if (entry.file.empty()) refuse_missing(folder / "index.js", {});
    return entry;
  }

  Resolution find_private(const std::string& name, const Package* scope) {
    const MapEntry entry = MapEntry::of_import(scope, name);
    if (!scope) entry.expand(nullptr);
    return find_target(entry, *scope);
  }

  // The main file of a package without `exports`.
  Resolution find_entry(const Package& package) {
    fs::path main = file_in(package, package.manifest.text_of("main"));
    if (main.empty()) main = file_in(package, "index");
    const bool is_main_module =
        !main.empty() && find_traits(context_, manifests_, main).format == Format::kModule;
    // What `require` gets must have the shape that the CommonJS build has.
    const bool takes_module = via_ == Via::kImport || main.empty();
    const fs::path module = takes_module ? file_in(package, package.manifest.text_of("module")) : fs::path();
    if (!module.empty() && (main.empty() || prefers_module(package, module, main)))
      return {.file = module, .replaces_commonjs = !is_main_module && main != module};
    const fs::path browser = file_in(package, package.manifest.text_of("browser"));
    if (browser.empty() || main.empty()) return {.file = browser.empty() ? main : browser};
    return {.file =
                (is_main_module ? needs(Need::kNode, main) : suits_better(browser, main)) ? browser : main};
  }

  // ---- Choosing a build

  bool prefers_module(const Package& package, const fs::path& module, const fs::path& main) {
    if (is_in_survey_ || module == main) return true;
    // Bundlers let an ES module call `require`.
    if (assumes_require(find_source(module, {})) && !needs(Need::kNode, main)) return false;
    // A `browser` file is mostly a bundle for a script tag, so it comes second.
    return !package.field("browser") || !needs(Need::kNode, module);
  }

  Resolution find_target(const MapEntry& entry, const Package& package) {
    const auto choose = [&](std::string_view first = "", std::string_view second = "") {
      return entry.choose(
          {via_ == Via::kImport ? "import" : "require", "module", "module-sync", first, second});
    };
    const auto follow = [&](const Json* target) {
      const std::string name = entry.expand(target);
      if (!name.starts_with("./")) return find_package(name, package.folder);
      return Search(context_, manifests_, importer_, Via::kImport, is_in_survey_)
          .find_file(name, package.folder, true);
    };
    const Json* plain = choose();
    const bool has_plain = plain && plain->is_string();
    if (const Json* worker = choose("worker"); worker != plain && worker->is_string()) {
      // Some give workers and Node one build, for rendering on a server, and have another for everyone else.
      const Json* node = choose("node");
      const bool is_for_servers = has_plain && node->text == worker->text && node->text != plain->text;
      return follow(is_for_servers ? plain : worker);
    }
    const Json* browser = choose("worker", "browser");
    if (browser == plain || !browser->is_string()) return follow(plain);
    Resolution for_browser = follow(browser);
    const std::optional<Resolution> other = has_plain ? attempt([&] { return follow(plain); }) : std::nullopt;
    return !other || suits_better(for_browser.file, other->file) ? for_browser : *other;
  }

  // What the `browser` object of a file's package puts in its place.
  Resolution for_browsers(Resolution found) {
    Package* package =
        found.kind == Kind::kFile ? manifests_.scope_of(context_, found.file.parent_path()) : nullptr;
    const Json* map = package ? package->field("browser") : nullptr;
    if (!map) return found;
    if (!package->replaced_files) {
      package->replaced_files.emplace();
      for (const Json& member : map->members) {
        // A bare name is a package's.
        if (member.key.find_first_of("./") != std::string::npos)
          package->replaced_files->emplace(file_in(*package, member.key), &member);
      }
    }
    const auto entry = package->replaced_files->find(found.file);
    if (entry == package->replaced_files->end()) return found;
    Resolution replacement = find_replacement(*entry->second, *package);
    if (replacement.kind != Kind::kFile) return replacement;
    // A replacement may itself import what it replaces.
    return replacement.file != importer_ && suits_better(replacement.file, found.file) ? replacement : found;
  }

  // What the `browser` object of the importer's package puts in the place of another package.
  std::optional<Resolution> replace_package(const std::string& specifier, const Package* scope) {
    const Json* map = scope ? scope->field("browser") : nullptr;
    const Json* entry = map ? map->find(specifier) : nullptr;
    if (!entry && map && specifier.starts_with("node:"))
      entry = map->find(specifier.substr(specifier.find(':') + 1));
    if (!entry) return std::nullopt;
    // Browsers do without some packages because they have a DOM, or to save bytes. Neither is a reason here.
    if (!entry->is_string() && !is_in_survey_ && !advice_on_node_module(specifier)) {
      const auto original = attempt([&] { return for_browsers(find_package(specifier, scope->folder)); });
      if (original && !needs(Need::kNode, original->file)) return original;
    }
    return find_replacement(*entry, *scope);
  }

  Resolution find_replacement(const Json& entry, const Package& package) {
    if (!entry.is_string()) return {.kind = Kind::kEmpty};
    if (const fs::path file = file_in(package, entry.text); !file.empty()) return {.file = file};
    return is_path(entry.text) ? find_file(entry.text, package.folder, true)
                               : find_package(entry.text, package.folder);
  }

  bool suits_better(const fs::path& for_browser, const fs::path& other) {
    return for_browser == other || !needs(Need::kDom, for_browser) || needs(Need::kNode, other);
  }

  // Surveys a file and those that it imports.
  bool needs(Need need, const fs::path& entry) {
    if (is_in_survey_) return false;
    std::vector<fs::path> files = {entry};
    for (size_t i = 0; i < files.size() && i < kMaxSurveyedFiles; ++i) {
      const std::string source = find_source(files[i], {});
      if (need == Need::kDom ? assumes_global(source, "document") || assumes_global(source, "window")
                             : assumes_global(source, "Buffer")) {
        return true;
      }
      Search search(context_, manifests_, files[i], via_, true);
      for (const std::string_view specifier : mentioned_specifiers(source)) {
        // Another package's need of a DOM is settled when that is resolved.
        if (need == Need::kDom && !is_path(specifier)) continue;
        Refusal refusal;
        const auto found = attempt([&] { return search.resolve(std::string(specifier)); }, &refusal);
        if (need == Need::kNode && refusal.code == kNodeModuleCode) return true;
        if (found && files.size() < kMaxSurveyedFiles && std::ranges::count(files, found->file) == 0)
          files.push_back(found->file);
      }
    }
    return false;
  }

  // Nothing if `find` is refused. A stop goes on.
  template <class Find>
  static std::optional<Resolution> attempt(Find find, Refusal* reason = nullptr) {
    if (const tercel_status stop = wait_stop(); stop != TERCEL_OK) throw Refusal{.stop = stop};
    try {
      return find();
    } catch (const Refusal& refusal) {
      if (refusal.stop != TERCEL_OK) throw;
      if (reason) *reason = refusal;
      return std::nullopt;
    }
  }

  tercel_context* context_;
  Manifests& manifests_;
  fs::path importer_;
  Via via_;
  bool is_in_survey_;
};

}  // namespace

std::string module_name_of(const std::string& path) {
  std::error_code error;
  const fs::path name = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : name.string();
}

tercel_status Resolver::resolve(tercel_context* context, const std::string& specifier,
                                const fs::path& importer, Via via, Resolution& resolution) {
  try {
    resolution = Search(context, manifests_, importer, via).resolve(specifier);
    return TERCEL_OK;
  } catch (const Refusal& refusal) {
    return refuse_module(context, specifier, importer, via, refusal);
  }
}

tercel_status Resolver::resolve_url(tercel_context* context, const std::string& specifier,
                                    const fs::path& importer, std::string& url) {
  url = specifier;
  if (is_url(specifier) && !is_file_url(specifier)) return TERCEL_OK;
  try {
    Resolution found = is_path(specifier) || is_url(specifier)
                           ? locate(specifier, importer.parent_path())
                           : Search(context, manifests_, importer, Via::kImport).resolve(specifier);
    if (is_file(found.file)) found.file = module_name_of(found.file);
    if (found.kind == Kind::kFile) url = to_file_url(found.file.native()) + found.suffix;
    return TERCEL_OK;
  } catch (const Refusal& refusal) {
    return refuse_module(context, specifier, importer, Via::kImport, refusal);
  }
}

tercel_status Resolver::traits_of(tercel_context* context, const fs::path& file, FileTraits& traits) {
  try {
    traits = find_traits(context, manifests_, file);
    return TERCEL_OK;
  } catch (const Refusal& refusal) {
    TRY_STATUS(refusal.stop);
    return throw_coded(context, TERCEL_PLAIN_ERROR, refusal.code,
                       "Cannot load " + file.string() + ": " + refusal.why);
  }
}

Refusal refusal_for(const fs::path& unreadable, const Problem& problem) {
  return {problem.code(), "cannot read " + unreadable.string() + ": " + problem.text, problem.stop};
}

tercel_status refuse_module(tercel_context* context, const std::string& specifier, const fs::path& importer,
                            Via via, const Refusal& refusal) {
  TRY_STATUS(refusal.stop);
  const std::string asker = is_file(importer) ? importer.native() : importer.filename().native();
  const std::string shown = specifier.substr(0, specifier.find('\0'));
  return throw_coded(context, TERCEL_PLAIN_ERROR, refusal.code,
                     (via == Via::kImport ? "Cannot import '" : "Cannot require '") + shown + "' from " +
                         asker + ": " + refusal.why);
}

}  // namespace tercel::shell
