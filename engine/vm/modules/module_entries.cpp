// Copies what a module imports and exports out of the parser's summary.

#include "engine/vm/modules/module_entries.h"

#include "engine/syntax/program.h"
#include "engine/vm/operations/sources.h"

namespace tercel {
namespace {

void copy_entries(const syntax::ModuleSummary& module, ModuleEntries& entries) {
  const auto text = [](const syntax::Name* name) { return name ? name->text.to_utf16() : std::u16string(); };
  for (const auto& request : module.requests) {
    entries.requests.push_back({text(request.specifier), {}, request.position});
    for (const auto& attribute : request.attributes) {
      entries.requests.back().attributes.push_back({text(attribute.key), text(attribute.value)});
    }
  }
  for (const auto& entry : module.imports) {
    entries.imports.push_back(
        {entry.request, text(entry.import_name), text(entry.local_name), !entry.import_name, entry.position});
  }
  for (const auto& entry : module.local_exports) {
    entries.local_exports.push_back({text(entry.export_name), text(entry.local_name)});
  }
  for (const auto& entry : module.indirect_exports) {
    entries.indirect_exports.push_back({entry.request, text(entry.import_name), text(entry.export_name),
                                        !entry.import_name, entry.position});
  }
  for (const auto& entry : module.star_exports) entries.star_exports.push_back(entry.request);
}

}  // namespace

Result<FunctionCode*> compile_module(Realm& realm, std::shared_ptr<compile::Source> source, String* name,
                                     ModuleEntries& entries) {
  const syntax::ModuleSummary* summary = nullptr;
  FunctionCode* code = TRY(compile_module(realm, std::move(source), name, summary));
  copy_entries(*summary, entries);
  entries.has_top_level_await = code->parsed->is_async;
  return code;
}

}  // namespace tercel
